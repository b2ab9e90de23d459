//! The files as the designer sees them: those on disk, with the unsaved edits over them.

use super::file::load;
use super::normalize;
use botchart::{Disk, Problem, Sources, files, json};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The edited documents, by their paths.
#[derive(Clone, Default)]
pub(crate) struct Snapshot(pub BTreeMap<PathBuf, Value>);

impl Snapshot {
    pub(crate) fn document(&self, path: &Path) -> Option<Value> {
        self.0.get(path).cloned().or_else(|| load(path).ok()?)
    }

    pub(crate) fn check(&self, path: &Path) -> botchart::Checked {
        botchart::check(&path.to_string_lossy(), self)
    }
}

impl Sources for Snapshot {
    fn read(&self, name: &str) -> Result<String, Problem> {
        self.0
            .get(&normalize(Path::new(name)))
            .map_or_else(|| files::read(name), |document| Ok(json::format(document)))
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        Disk.resolve(from, path)
    }
}
