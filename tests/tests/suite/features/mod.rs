//! What each feature beyond the core does, as the manual tells it.

mod choices;
mod composition;
mod explanations;
mod messages;
mod meters;
mod misuse;
mod squads;
mod timing;
mod trees;
mod values;

use serde_json::{Value as Json, json};

/// The declarations of some inputs of one type.
fn inputs(ty: &str, names: &[&str]) -> Json {
    names.iter().map(|&name| (name, json!({ "type": ty, "role": "input" }))).collect()
}
