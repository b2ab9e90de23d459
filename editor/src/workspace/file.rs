//! One open file: what is being edited, and what was last seen on disk.

use super::text;
use crate::document::identical;
use crate::error::{Error, Result};
use botchart::json::Document;
use botchart::{Problem, Problems, files};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FileId(pub(super) u64);

pub(crate) struct File {
    pub id: FileId,
    pub path: PathBuf,
    /// Counts changes to the document.
    pub revision: u64,
    /// Why the text on disk cannot be edited. While this is set, the file is not written.
    pub fault: Option<Problems>,
    /// The file changed on disk while it had edits.
    pub has_conflict: bool,
    /// Edits that an earlier run left unsaved, until the designer takes or drops them.
    pub recovered: Option<Value>,
    /// The text that was last read or written.
    pub disk_text: Option<String>,
    document: Value,
    saved: Option<Value>,
    is_dirty: bool,
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The document of a text. An empty text has none yet.
fn parse(path: &Path, text: &str) -> Result<Option<Value>, Problems> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let name = path.display().to_string();
    if text::is_script(path) {
        return text::parse_script(&name, text).map(Some);
    }
    let value = Document::parse(&name, text)?.into_value();
    let not_an_object =
        || Problem::error("type", "a machine is a JSON object, and this is not one").in_file(name);
    if value.is_object() { Ok(Some(value)) } else { Err(not_an_object().into()) }
}

pub(super) fn load(path: &Path) -> Result<Option<Value>, Problems> {
    parse(path, &files::read(path)?)
}

impl File {
    pub(super) fn unsaved(id: FileId, path: &Path, document: Value) -> Self {
        let path = path.to_owned();
        Self {
            id,
            path,
            revision: 1,
            fault: None,
            has_conflict: false,
            recovered: None,
            disk_text: None,
            document,
            saved: None,
            is_dirty: true,
        }
    }

    /// A file that is not on disk, and need not be saved until it is edited.
    pub(super) fn built_in(id: FileId, path: &Path, document: Value) -> Self {
        Self { saved: Some(document.clone()), is_dirty: false, ..Self::unsaved(id, path, document) }
    }

    /// A file that is missing or empty starts as a blank machine.
    pub(super) fn open(id: FileId, path: &Path) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut file = Self::unsaved(id, path, json!({ "format": 1, "name": name, "root": {} }));
        if let Some(document) = file.read_again() {
            file.edit(|current| *current = document);
        }
        file
    }

    pub(crate) fn name(&self) -> String {
        file_name(&self.path)
    }

    pub(crate) fn document(&self) -> Option<&Value> {
        self.fault.is_none().then_some(&self.document)
    }

    pub(crate) fn is_dirty(&self) -> bool {
        self.is_dirty && self.fault.is_none()
    }

    /// The document, if it has edits that are not saved.
    pub(super) fn edits(&self) -> Option<&Value> {
        self.is_dirty().then_some(&self.document)
    }

    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Value)) {
        change(&mut self.document);
        self.revision += 1;
        self.is_dirty = !self.saved.as_ref().is_some_and(|saved| identical(saved, &self.document));
    }

    pub(super) fn has_changed_on_disk(&self) -> bool {
        match files::read(&self.path) {
            // A save keeps the file's own line ends.
            Ok(text) => self.disk_text.as_ref().is_none_or(|seen| seen.lines().ne(text.lines())),
            Err(_) => self.disk_text.is_some() || self.path.is_file(),
        }
    }

    /// Notes what is on disk now, and gives its document if it has one.
    pub(super) fn read_again(&mut self) -> Option<Value> {
        let text = self.path.exists().then(|| files::read(&self.path));
        self.disk_text = text.clone().and_then(Result::ok);
        let read = text.map_or(Ok(None), |text| parse(&self.path, &text?));
        (self.fault, self.has_conflict) = (read.as_ref().err().cloned(), false);
        self.saved = read.ok().flatten();
        self.edit(|_| {});
        self.saved.clone()
    }

    /// Settles a conflict in favour of the edits, which the next save writes.
    pub(crate) fn keep_edits(&mut self) -> Result {
        if self.path.exists() && load(&self.path).is_err() {
            return Err(Error::OtherVersionBroken);
        }
        self.read_again();
        Ok(())
    }

    pub(super) fn write(&mut self) -> Result {
        let document = self.document().ok_or(Error::NotSavable)?;
        // Scripts and scenarios keep the layout that their writer gave them.
        let written = self
            .disk_text
            .as_ref()
            .filter(|_| text::is_script(&self.path) || botchart::format::is_scenario(document));
        let text = written
            .map(|written| text::replace_strings(&self.path, written, document))
            .filter(|text| {
                parse(&self.path, text).is_ok_and(|read| read.as_ref() == Some(document))
            })
            .unwrap_or_else(|| text::format(&self.path, document));
        let is_built_in = self.disk_text.is_none() && self.saved.is_some();
        if let Some(folder) = self.path.parent().filter(|_| is_built_in) {
            // If this fails, so does the save, which says why.
            std::fs::create_dir_all(folder).ok();
        }
        files::save(&self.path, &text)
            .map_err(|problem| Error::NotSaved { file: self.name(), problem: problem.into() })?;
        (self.disk_text, self.saved) = (Some(text), Some(self.document.clone()));
        (self.is_dirty, self.has_conflict) = (false, false);
        Ok(())
    }
}
