//! Reads the files that commands work on.

use std::path::Path;

use botchart::json::Document;
use botchart::script::Script;
use botchart::{Problem, Problems, files};

pub(crate) fn script(path: &Path) -> Result<Script, Problems> {
    Script::parse(&path.display().to_string(), &files::read(path)?)
}

pub(crate) fn document(path: &Path) -> Result<Document, Problems> {
    Document::parse(&path.display().to_string(), &files::read(path)?)
}

/// A file that may have errors, but is an object in a version of the format that we know.
pub(crate) fn machine_document(path: &Path) -> Result<Document, Problems> {
    let document = document(path)?;
    let mut problem = [match document.value()["format"].as_f64() {
        Some(version) if version > 1.0 => Problem::error(
            "newer-format",
            format!("the file has format {version}, which is newer than this botchart"),
        )
        .remedy("update botchart")
        .at("/format"),
        _ if document.value().is_object() => return Ok(document),
        _ => Problem::error("wrong-type", "this is not a machine")
            .remedy("a machine is a JSON object"),
    }];
    document.locate(&mut problem);
    Err(problem.into_iter().collect())
}
