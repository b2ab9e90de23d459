//! What an editor can know of a document, however broken it is.
//!
//! | Question | Ask |
//! |---|---|
//! | Which states are there, and where? | [`Outline`] |
//! | Where does this path lead, and how is that state best named from here? | [`ResolvedOutline`] |
//! | What do its base and its sub-machines bring, and how do its modules work together? | [`Composition`] |
//! | Which texts are there, and which names stand in each? | [`all_texts`], [`names`] and [`Uses`] |
//! | What can this file name, and of what type is it? | [`Scope`] |
//! | Which declaration does each name mean, and what type has each expression? | [`resolve`](crate::resolve) |
//!
//! ```
//! use botchart::outline::{ResolvedOutline, Section, Uses};
//!
//! // The guard is unfinished, and `range` is not declared.
//! let document = serde_json::json!({ "root": { "states": [
//!     { "name": "idle", "transitions": [{ "when": "range <", "to": "aim" }] },
//!     { "name": "fight", "states": [{ "name": "aim" }] },
//! ] } });
//! let outline = ResolvedOutline::alone(&document);
//! let idle = outline.at("/root/states/0").unwrap();
//! let target = outline.target(idle, "aim").unwrap();
//! assert_eq!(outline.states[target.state].path, "fight/aim");
//! assert!(Uses::of(&document).contains(Section::Variables, "range"));
//! ```

mod composition;
mod keys;
mod names;
mod pointer;
mod resolved;
mod scope;
mod states;
#[cfg(all(test, feature = "files"))]
mod tests;
mod ties;

pub use composition::{Change, ComposedState, Composition, Part};
pub use keys::{key, word};
pub use names::{
    DONE, Name, NameKind, TextAt, Uses, all_texts, escape, matches_event, names, parameter,
    unescape,
};
pub use pointer::{Pointer, child, entries, get, item, items, outward, split, texts, within};
pub use resolved::{ResolvedOutline, Target, active_state, spell};
pub use scope::{Declaration, Scope, Section, TYPES};
pub use states::{Outline, OutlineState, ROOT, is_library};
pub use ties::{Tie, TieKind};
