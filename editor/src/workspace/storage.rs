//! What the editor keeps between runs: the recent files, and copies of unsaved edits.

use super::file::load;
use crate::document::texts;
use botchart::{Problem, files, json};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
const MAX_RECENT: usize = 10;

#[derive(Default)]
pub(crate) struct Storage {
    folder: Option<PathBuf>,
    pub recent: Vec<PathBuf>,
}

fn read(path: &Path) -> Option<Value> {
    load(path).ok()?.filter(|stored| stored["version"] == VERSION)
}

fn write(path: &Path, value: &Value) -> Result<(), Problem> {
    // If the folder cannot be made, the save says why.
    path.parent().map(std::fs::create_dir_all);
    files::save(path, &json::format(value))
}

impl Storage {
    pub(crate) fn new(folder: PathBuf) -> Self {
        let stored = read(&folder.join("recent.json")).unwrap_or_default();
        Self { recent: texts(&stored["files"]).map(PathBuf::from).collect(), folder: Some(folder) }
    }

    pub(crate) fn is_kept(&self) -> bool {
        self.folder.is_some()
    }

    pub(crate) fn note_recent(&mut self, path: &Path) {
        if self.recent.first().is_some_and(|first| first == path) {
            return;
        }
        self.recent.retain(|other| other != path);
        self.recent.insert(0, path.to_owned());
        self.recent.truncate(MAX_RECENT);
        if let Some(folder) = &self.folder {
            let files: Vec<_> = self.recent.iter().map(|path| path.to_string_lossy()).collect();
            // The list is a convenience, and not worth a message.
            write(&folder.join("recent.json"), &json!({ "version": VERSION, "files": files })).ok();
        }
    }

    fn recovery_path(&self, path: &Path) -> Option<PathBuf> {
        // FNV-1a, because the name must be the same in every build.
        let bytes = path.as_os_str().as_encoded_bytes().iter();
        let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3)
        });
        Some(self.folder.as_ref()?.join(format!("recovery/{hash:016x}.json")))
    }

    pub(super) fn keep_recovery(&self, path: &Path, document: &Value) -> Result<(), Problem> {
        let copy =
            json!({ "version": VERSION, "path": path.to_string_lossy(), "document": document });
        self.recovery_path(path).map_or(Ok(()), |stored| write(&stored, &copy))
    }

    pub(super) fn recovery(&self, path: &Path) -> Option<Value> {
        Some(read(&self.recovery_path(path)?)?["document"].take()).filter(Value::is_object)
    }

    pub(crate) fn forget_recovery(&self, path: &Path) {
        self.recovery_path(path).map(std::fs::remove_file);
    }

    /// The files that have a recovery copy.
    pub(crate) fn recoverable(&self) -> Vec<PathBuf> {
        let copies =
            self.folder.iter().flat_map(|folder| super::json_files(&folder.join("recovery")));
        copies.filter_map(|copy| Some(PathBuf::from(read(&copy)?["path"].as_str()?))).collect()
    }
}
