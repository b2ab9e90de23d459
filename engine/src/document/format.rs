//! The format of machine files as data, for editors and other tools. The built-in functions are in [`syntax`](crate::syntax).
//!
//! A file is a [`Record::File`]. Each [`Record`] lists its [`Key`]s; a key has a [`Shape`], and its texts a [`Content`].
//!
//! ```
//! use botchart::format::{Content, Record, key_at};
//! use serde_json::json;
//!
//! // The fields of a form for this node.
//! let node = json!({ "kind": "wait" });
//! let keys = Record::Node.keys().iter().filter(|key| Record::Node.allows(key.name, &node, None));
//! assert_eq!(keys.map(|key| key.name).collect::<Vec<_>>(), ["kind", "name", "args", "seconds", "note", "allow"]);
//!
//! // What to complete at this place.
//! let (key, _) = key_at("/root/states/0/transitions/1/to/0").unwrap();
//! assert_eq!((key.label, key.content), ("To", Content::State));
//! ```

pub use crate::document::model::{
    Content, Key, Record, Shape, is_machine_file, is_scenario, key_at, synonym, to_text,
};
