//! Finds the files that a command is to work on.

use std::path::{Path, PathBuf};

use botchart::{Problem, Problems};
use serde_json::Value as Json;
use walkdir::{DirEntry, WalkDir};

use crate::read;

/// The files in `folder` and below with that extension, sorted, without hidden ones.
pub(crate) fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>, Problem> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let unreadable = |error: walkdir::Error| {
            let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
            Problem::error("unreadable", format!("cannot read the folder: {cause}"))
                .remedy("check the path")
                .in_file(error.path().unwrap_or(folder).display().to_string())
        };
        let path = entry.map_err(unreadable)?.into_path();
        if path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) && path.is_file()
        {
            found.push(path);
        }
    }
    Ok(found)
}

/// The JSON files in `folder` and below, but for those that are clearly no machine, such as scenarios.
pub(crate) fn machines_in(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    let mut found = files_in(folder, "json")?;
    found.retain(|path| {
        read::document(path).map_or(true, |document| may_be_machine(document.value()))
    });
    Ok(found)
}

/// One whose `root` is missing or misspelt must not be passed over.
fn may_be_machine(file: &Json) -> bool {
    botchart::format::is_machine_file(file)
        || (file["format"].is_number()
            && file["name"].is_string()
            && !botchart::format::is_scenario(file))
}

pub(crate) fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"))
}

/// `paths`, with each folder replaced by the machines in it.
pub(crate) fn expand(paths: &[PathBuf], problems: &mut Problems) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in paths {
        match if path.is_dir() { machines_in(path) } else { Ok(vec![path.clone()]) } {
            Ok(files) if files.is_empty() => problems.push(
                Problem::error("no-files", "there is no machine in this folder")
                    .remedy("name a folder with .json machines")
                    .in_file(path.display().to_string()),
            ),
            Ok(files) => found.extend(files),
            Err(problem) => problems.push(problem),
        }
    }
    found
}
