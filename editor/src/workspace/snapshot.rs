//! The files as the designer sees them: those on disk, with the unsaved edits over them.

use super::file::load;
use super::normalize;
use botchart::outline::ResolvedOutline;
use botchart::{Disk, Problem, Sources, files};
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

    /// The same files, but for one.
    pub(crate) fn with(&self, path: &Path, document: Value) -> Self {
        let others = self.0.iter().filter(|(other, _)| *other != path);
        let others = others.map(|(path, document)| (path.clone(), document.clone()));
        Self(others.chain([(path.to_owned(), document)]).collect())
    }

    /// The [resolver](crate::document::Resolver) of the file at `path`.
    pub(crate) fn resolver<'a>(
        &'a self,
        path: &'a Path,
    ) -> impl Fn(&Value) -> ResolvedOutline + 'a {
        |document| ResolvedOutline::new(document, &path.to_string_lossy(), self)
    }

    pub(crate) fn check(&self, path: &Path) -> botchart::Checked {
        botchart::check(&path.to_string_lossy(), self)
    }
}

impl Sources for Snapshot {
    fn read(&self, name: &str) -> Result<String, Problem> {
        self.0
            .get(&normalize(Path::new(name)))
            .map_or_else(|| files::read(name), |document| Ok(botchart::format::to_text(document)))
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        Disk.resolve(from, path)
    }
}
