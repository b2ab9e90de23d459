//! Charts of other tools as machines, and machines as SCXML. `docs/import.md` tells how each part is carried over.
//!
//! Each reader fills in a [`Draft`](draft::Draft), which knows no foreign format and writes the machine.

mod draft;
mod encoding;
mod export;
mod scxml;
mod xstate;

use serde_json::Value as Json;

use crate::document::json::Document;
use crate::{Problem, Problems};

pub use encoding::decode;
pub use export::to_scxml;

/// A chart that has become a machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The machine, which loads without errors. Save it with [`format::to_text`](crate::format::to_text).
    pub machine: Json,
    /// Each part of the original that was not carried over as it stood, with its line there.
    pub warnings: Problems,
}

/// Reads a chart's file, in the way of [`decode`].
#[cfg(feature = "files")]
pub fn read(path: impl AsRef<std::path::Path>) -> Result<String, Problem> {
    decode(
        &path.as_ref().display().to_string(),
        &crate::document::files::read_bytes(path.as_ref())?,
    )
}

/// Imports SCXML, or the JSON of XState 4 or 5. It reads nothing but `text`; `file` names that in problems.
///
/// ```
/// let chart = r#"{ "id": "door", "initial": "shut", "states": { "shut": { "on": { "push": "open" } }, "open": {} } }"#;
/// let imported = botchart::import::import("door.json", chart)?;
/// let machine = botchart::Machine::from_json(&botchart::format::to_text(&imported.machine))?;
/// assert!(machine.event("push").is_ok());
/// # Ok::<(), botchart::Problems>(())
/// ```
pub fn import(file: &str, text: &str) -> Result<Imported, Problems> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let (machine, mut problems);
    if is_xml(text) {
        (machine, problems) = scxml::read(file, text);
    } else {
        let document = Document::parse(file, text)?;
        if crate::format::is_machine_file(document.value()) {
            let problem = Problem::error("import", "this is a botchart machine already");
            return Err(problem.remedy("use it as it is").in_file(file).into());
        }
        (machine, problems) = xstate::read(&document);
    }
    problems.sort_by_key(|problem| (problem.line, problem.column));
    problems.dedup();
    let problems: Problems = problems.into_iter().map(|problem| problem.in_file(file)).collect();
    if problems.has_errors() { Err(problems) } else { Ok(Imported { machine, warnings: problems }) }
}

/// Whether `text` is a chart for [`import`], and not a machine, whole or broken.
pub fn is_foreign(text: &str) -> bool {
    is_xml(text)
        || Document::parse("", text)
            .is_ok_and(|document| crate::document::model::is_xstate(document.value()))
}

fn is_xml(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with('<')
}

/// The name for a machine whose chart gives none.
fn stem(file: &str) -> &str {
    std::path::Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or("imported")
}
