//! What the editor keeps between runs: the recent files, and copies of unsaved edits.

use super::file::load;
use super::writer::Writer;
use crate::document::texts;
use botchart::Problem;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
const MAX_RECENT: usize = 10;

#[derive(Default)]
pub(crate) struct Storage {
    /// The folder, unless nothing is kept.
    kept: Option<(PathBuf, Writer)>,
    pub recent: Vec<PathBuf>,
}

fn read(path: &Path) -> Option<Value> {
    load(path).ok()?.filter(|stored| stored["version"] == VERSION)
}

/// Where the copy of the file at `path` is kept.
fn recovery_path(folder: &Path, path: &Path) -> PathBuf {
    // FNV-1a, because the name must be the same in every build.
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3)
    });
    folder.join(format!("recovery/{hash:016x}.json"))
}

impl Storage {
    pub(crate) fn new(folder: PathBuf) -> Self {
        let stored = read(&folder.join("recent.json")).unwrap_or_default();
        Self {
            recent: texts(&stored["files"]).map(PathBuf::from).collect(),
            kept: Some((folder, Writer::new())),
        }
    }

    pub(crate) fn is_kept(&self) -> bool {
        self.kept.is_some()
    }

    /// Waits until all is written.
    pub(crate) fn flush(&self) {
        self.kept.iter().for_each(|(_, writer)| writer.wait());
    }

    /// Why something could not be written, if that has happened since the last call.
    pub(crate) fn failure(&self) -> Option<Problem> {
        self.kept.as_ref()?.1.failure()
    }

    pub(crate) fn note_recent(&mut self, path: &Path) {
        if self.recent.first().is_some_and(|first| first == path) {
            return;
        }
        self.recent.retain(|other| other != path);
        self.recent.insert(0, path.to_owned());
        self.recent.truncate(MAX_RECENT);
        if let Some((folder, writer)) = &self.kept {
            let files: Vec<_> = self.recent.iter().map(|path| path.to_string_lossy()).collect();
            writer.write(folder.join("recent.json"), json!({ "version": VERSION, "files": files }));
        }
    }

    pub(super) fn keep_recovery(&self, path: &Path, document: &Value) {
        if let Some((folder, writer)) = &self.kept {
            writer.write(
                recovery_path(folder, path),
                json!({ "version": VERSION, "path": path.to_string_lossy(), "document": document }),
            );
        }
    }

    pub(super) fn recovery(&self, path: &Path) -> Option<Value> {
        let copy =
            Some(recovery_path(&self.kept.as_ref()?.0, path)).filter(|copy| copy.exists())?;
        // It may be about to go.
        self.flush();
        Some(read(&copy)?["document"].take()).filter(Value::is_object)
    }

    pub(crate) fn forget_recovery(&self, path: &Path) {
        if let Some((folder, writer)) = &self.kept {
            writer.remove(recovery_path(folder, path));
        }
    }

    /// The files that have a recovery copy.
    pub(crate) fn recoverable(&self) -> Vec<PathBuf> {
        let copies = self
            .kept
            .iter()
            .flat_map(|(folder, _)| super::Listing::of(&folder.join("recovery")).files);
        copies.filter_map(|copy| Some(PathBuf::from(read(&copy)?["path"].as_str()?))).collect()
    }
}
