//! Seeded random machines, and random edits of them.
//!
//! Each machine uses only some of the features, so that the simple ones reach the engine's fast paths.

mod damage;
mod dice;
mod render;
mod sketch;
mod squad;
mod text;
mod transitions;
mod work;

pub use damage::{damage, garble};
pub use dice::Dice;
pub use sketch::{Feature, Reach, Sketch};

use std::collections::BTreeMap;

use botchart::{Machine, Problems};
use serde_json::Value as Json;

/// The name of the file that a generated machine starts from.
pub const MAIN: &str = "main.json";

/// Loads a machine from an object that maps the names of files to their content.
pub fn load(files: &Json) -> Result<Machine, Problems> {
    load_from(MAIN, files)
}

/// Like [`load`], but starts from another file.
pub fn load_from(main: &str, files: &Json) -> Result<Machine, Problems> {
    let files = files.as_object().into_iter().flatten();
    let sources: BTreeMap<String, String> =
        files.map(|(name, file)| (name.clone(), file.to_string())).collect();
    Machine::from_sources(main, &sources)
}
