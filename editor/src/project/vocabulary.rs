//! The names that a file can use: its own, its libraries' and its base's.

use crate::document::pointer::{entries, get};
use crate::document::{DECLARATIONS, texts};
use crate::workspace::{Snapshot, normalize};
use botchart::Checked;
use serde_json::Value;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub(crate) struct Entry {
    /// Such as `/vars`.
    pub section: &'static str,
    pub name: String,
    pub value: Value,
    pub file: PathBuf,
}

#[derive(Default)]
pub(crate) struct Vocabulary {
    entries: Vec<Entry>,
    /// The file that a variant changes.
    pub base: Option<Value>,
    libraries: Vec<PathBuf>,
}

impl Vocabulary {
    pub(super) fn new(path: &Path, files: &Snapshot, checked: &Checked) -> Self {
        let mut vocabulary = Self::default();
        let mut paths = vec![path.to_owned()];
        let mut next = 0;
        while let Some(path) = paths.get(next).cloned() {
            next += 1;
            let Some(document) = files.document(&path) else { continue };
            vocabulary.add(&path, &document, &DECLARATIONS);
            // A later library overrides an earlier one.
            let libraries: Vec<&str> = texts(&document["use"]).collect();
            for named in libraries.into_iter().rev().chain(texts(&document["base"])) {
                let named = normalize(&path.with_file_name(named));
                if !paths.contains(&named) {
                    paths.push(named);
                }
            }
            if next > 1 && document["kind"] == "library" {
                vocabulary.libraries.push(path);
            } else if next > 1 && document.get("root").is_some() {
                vocabulary.base.get_or_insert(document);
            }
        }
        // Events and enums are the whole bot's.
        for path in checked
            .files
            .iter()
            .map(|name| normalize(Path::new(name)))
            .filter(|path| !paths.contains(path))
        {
            vocabulary.add(
                &path,
                &files.document(&path).unwrap_or_default(),
                &["/events", "/enums"],
            );
        }
        let mut seen = HashSet::new();
        vocabulary.entries.retain(|entry| seen.insert((entry.section, entry.name.clone())));
        vocabulary
    }

    /// Asks the engine now, where a review may be behind.
    pub(crate) fn of(path: &Path, files: &Snapshot) -> (Self, Checked) {
        let checked = botchart::resolve(&path.to_string_lossy(), files);
        (Self::new(path, files, &checked), checked)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter()
    }

    fn add(&mut self, file: &Path, document: &Value, sections: &[&'static str]) {
        for section in sections {
            let entry = |(name, value): (&String, &Value)| Entry {
                section,
                name: name.clone(),
                value: value.clone(),
                file: file.to_owned(),
            };
            self.entries.extend(entries(get(document, section)).map(entry));
        }
    }

    pub(crate) fn section<'a>(&'a self, section: &'a str) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().filter(move |entry| entry.section == section)
    }

    /// The libraries that declare any of these names.
    pub(crate) fn libraries_of(&self, names: &HashSet<String>) -> Vec<&PathBuf> {
        let is_needed = |library: &&PathBuf| {
            self.entries.iter().any(|entry| entry.file == **library && names.contains(&entry.name))
        };
        self.libraries.iter().rev().filter(is_needed).collect()
    }

    /// The section in which an expression's word is declared.
    pub(crate) fn section_of(&self, name: &str) -> Option<&'static str> {
        self.entries
            .iter()
            .find(|entry| entry.name == name && entry.section != "/events")
            .map(|entry| entry.section)
    }
}
