//! The open files, their shared undo history, and what happens on disk. Knows no window.

mod file;
pub(crate) mod links;
mod listing;
mod neighbours;
mod recovery_folder;
mod snapshot;
mod storage;
mod text;
mod writer;

pub(crate) use botchart::files::normalize;
pub(crate) use file::{File, FileId, file_name, file_stem};
pub(crate) use links::relative;
pub(crate) use listing::Listing;
pub(crate) use neighbours::Neighbours;
pub(crate) use snapshot::Snapshot;
pub(crate) use storage::Storage;
pub(crate) use text::is_script;

use crate::document::{Patch, identical};
use crate::error::{Error, Result};
use botchart::outline::Pointer;
use botchart::watch::Watcher;
use listing::{Lister, is_json};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Undo forgets steps beyond this many.
const MAX_STEPS: usize = 1000;

/// New contents for one or more files, to be undone as one.
#[derive(Default)]
pub(crate) struct Change {
    /// The first is the file in which the designer made the change.
    pub documents: Vec<(FileId, Value)>,
    /// What was selected there.
    pub selection: Vec<Pointer>,
    /// Changes in a row with the same key, such as keystrokes in one field, become one step.
    pub merge: Option<u64>,
}

struct Step {
    patches: Vec<(FileId, Patch)>,
    selection: Vec<Pointer>,
    merge: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Workspace {
    pub files: Vec<File>,
    pub folder: Option<PathBuf>,
    /// The JSON files below `folder`.
    pub listing: Listing,
    /// Files elsewhere that the host counts as a part of the project.
    pub included: Vec<PathBuf>,
    /// Files that the host has built in. Each counts as saved for as long as its path has no file.
    pub built_in: BTreeMap<PathBuf, Value>,
    pub storage: Storage,
    /// Counts changes to any file, open or not.
    pub revision: u64,
    undo: Vec<Step>,
    redo: Vec<Step>,
    watcher: Option<Watcher>,
    lister: Option<Lister>,
    wake: Option<Arc<dyn Fn() + Send + Sync>>,
    opened: u64,
}

impl Workspace {
    pub(crate) fn file(&self, id: FileId) -> Option<&File> {
        self.files.iter().find(|file| file.id == id)
    }

    pub(crate) fn file_mut(&mut self, id: FileId) -> Option<&mut File> {
        self.files.iter_mut().find(|file| file.id == id)
    }

    pub(crate) fn find(&self, path: &Path) -> Option<&File> {
        self.files.iter().find(|file| file.path == path)
    }

    /// All files as the designer sees them now.
    pub(crate) fn snapshot(&self) -> Snapshot {
        let built_in = self.built_in.iter().filter(|(path, _)| !path.exists());
        let edited = self.files.iter().filter_map(|file| Some((&file.path, file.edits()?)));
        Snapshot(built_in.chain(edited).map(|(path, it)| (path.clone(), it.clone())).collect())
    }

    pub(crate) fn open(&mut self, path: &Path) -> FileId {
        match (self.find(path), self.built_in.get(path).filter(|_| !path.exists()).cloned()) {
            (Some(file), _) => file.id,
            (None, Some(document)) => self.add(|id| File::built_in(id, path, document)),
            (None, None) => self.add(|id| File::open(id, path)),
        }
    }

    /// Opens a file that is not on disk yet.
    pub(crate) fn create(&mut self, path: &Path, document: Value) -> Result<FileId> {
        if path.exists() || self.find(path).is_some() {
            return Err(Error::FileExists(path.to_owned()));
        }
        Ok(self.add(|id| File::unsaved(id, path, document)))
    }

    fn add(&mut self, make: impl FnOnce(FileId) -> File) -> FileId {
        self.opened += 1;
        self.revision += 1;
        let mut file = make(FileId(self.opened));
        file.recovered = self
            .storage
            .recovery(&file.path)
            .filter(|copy| !file.document().is_some_and(|now| identical(now, copy)));
        self.watch(&file.path);
        self.files.push(file);
        FileId(self.opened)
    }

    pub(crate) fn open_folder(&mut self, folder: &Path) {
        (self.folder, self.listing) = (Some(folder.to_owned()), Listing::of(folder));
        self.start_listing();
    }

    fn start_listing(&mut self) {
        self.lister = self
            .folder
            .clone()
            .zip(self.wake.clone())
            .map(|(folder, wake)| Lister::start(folder, self.listing.clone(), move || wake()));
    }

    /// Never a folder: the watcher would read all that is below it before it returns.
    fn watch(&mut self, file: &Path) {
        if let Some(watcher) = self.watcher.as_mut().filter(|_| !file.is_dir()) {
            watcher.watch(file);
        }
    }

    /// Watches the files that a machine uses, which need not be open or in the project.
    pub(crate) fn watch_used(&mut self, names: &[String]) {
        // A name that is still being typed is left out.
        let is_likely = |path: &PathBuf| is_json(path) && path.parent().is_some_and(Path::is_dir);
        for path in names.iter().map(|name| normalize(Path::new(name))).filter(is_likely) {
            self.watch(&path);
        }
    }

    /// Has changes on disk noticed, and calls `wake` when [`Self::look_at_disk`] has news.
    pub(crate) fn start_watching(&mut self, wake: impl Fn() + Clone + Send + Sync + 'static) {
        self.wake = Some(Arc::new(wake.clone()));
        self.start_listing();
        self.watcher.insert(Watcher::new()).on_change(wake);
        let paths: Vec<PathBuf> = self.files.iter().map(|file| file.path.clone()).collect();
        paths.iter().for_each(|path| self.watch(path));
    }

    pub(crate) fn is_watching(&self) -> bool {
        self.watcher.is_some()
    }

    pub(crate) fn has_unsaved_edits(&self) -> bool {
        self.files.iter().any(File::is_dirty)
    }

    pub(crate) fn look_at_disk(&mut self) {
        if let Some(listing) = self.lister.as_ref().and_then(Lister::changed) {
            self.listing = listing;
            self.revision += 1;
        }
        let changed = self.watcher.as_mut().map(Watcher::changed).unwrap_or_default();
        if changed.is_empty() {
            return;
        }
        self.revision += 1;
        let ids: Vec<FileId> = self
            .files
            .iter()
            .filter(|file| changed.contains(&file.path))
            .map(|file| file.id)
            .collect();
        ids.into_iter().for_each(|id| self.notice_change(id));
    }

    /// Takes in a change from outside, unless there are edits: then the designer must choose.
    pub(crate) fn notice_change(&mut self, id: FileId) {
        let Some(file) = self.file_mut(id) else { return };
        let has_changed = file.has_changed_on_disk();
        file.has_conflict = has_changed && file.is_dirty();
        if has_changed && !file.has_conflict {
            self.reload(id);
        }
    }

    /// Takes the version on disk. Undo brings back what was there before.
    pub(crate) fn reload(&mut self, id: FileId) {
        self.revision += 1;
        if let Some(document) = self.file_mut(id).and_then(File::read_again) {
            self.commit(Change { documents: vec![(id, document)], ..Change::default() });
        }
    }

    pub(crate) fn commit(&mut self, change: Change) {
        let merges = change.merge.is_some()
            && self.redo.is_empty()
            && self.undo.last().is_some_and(|step| step.merge == change.merge);
        let mut earlier = if merges { self.undo.pop() } else { None };
        let mut patches = Vec::new();
        for (id, document) in change.documents {
            let Some(file) = self.file_mut(id) else { continue };
            file.edit(|current| {
                let undone = earlier
                    .iter_mut()
                    .flat_map(|step| &mut step.patches)
                    .filter(|(other, _)| *other == id);
                undone.for_each(|(_, patch)| patch.swap(current));
                patches.push((id, Patch::between(&document, current)));
                *current = document;
            });
        }
        self.revision += 1;
        if patches.iter().any(|(_, patch)| !patch.is_empty()) {
            self.redo.clear();
            self.undo.push(Step { patches, selection: change.selection, merge: change.merge });
            self.undo.drain(..self.undo.len().saturating_sub(MAX_STEPS));
        }
    }

    /// Ends a run of changes that merge.
    pub(crate) fn end_merging(&mut self) {
        if let Some(step) = self.undo.last_mut() {
            step.merge = None;
        }
    }

    /// The file in which the next undo, or redo, was made.
    pub(crate) fn next_step(&self, is_redo: bool) -> Option<FileId> {
        Some(if is_redo { &self.redo } else { &self.undo }.last()?.patches.first()?.0)
    }

    /// Undoes or redoes a step, and swaps the selection of its file.
    pub(crate) fn step(&mut self, is_redo: bool, selection: &mut Vec<Pointer>) {
        let Some(mut step) = if is_redo { &mut self.redo } else { &mut self.undo }.pop() else {
            return;
        };
        for (id, patch) in &mut step.patches {
            if let Some(file) = self.file_mut(*id) {
                file.edit(|document| patch.swap(document));
            }
        }
        std::mem::swap(selection, &mut step.selection);
        step.merge = None;
        self.revision += 1;
        if is_redo { &mut self.undo } else { &mut self.redo }.push(step);
    }

    /// This file after the unsaved ones that a step changed along with it: saving one alone would break the others.
    pub(crate) fn saved_together(&self, id: FileId) -> Vec<FileId> {
        let shares_step = |other: FileId| {
            let mut steps = self.undo.iter().chain(&self.redo);
            steps.any(|step| {
                [id, other].iter().all(|id| step.patches.iter().any(|(file, _)| file == id))
            })
        };
        let others = self
            .files
            .iter()
            .filter(|file| file.id != id && file.is_dirty() && shares_step(file.id));
        others.map(|file| file.id).chain([id]).collect()
    }

    /// Writes a file, if it has edits, and says whether it did.
    pub(crate) fn save(&mut self, id: FileId) -> Result<bool> {
        self.end_merging();
        self.notice_change(id);
        let Some(file) =
            self.files.iter_mut().find(|file| file.id == id).filter(|file| file.is_dirty())
        else {
            return Ok(false);
        };
        if file.has_conflict {
            return Err(Error::Conflict(file.name()));
        }
        file.write()?;
        self.storage.forget_recovery(&file.path);
        Ok(true)
    }

    pub(crate) fn save_as(&mut self, id: FileId, path: &Path) -> Result {
        if self.find(path).is_some_and(|other| other.id != id) {
            return Err(Error::OpenElsewhere(path.to_owned()));
        }
        let file = self.file_mut(id).ok_or(Error::Closed)?;
        let mut moved = file.document().ok_or(Error::NotSavable)?.clone();
        if file.path.parent() != path.parent() {
            links::make_absolute(&mut moved, &file.path);
            links::make_relative(&mut moved, path);
        }
        let mut copy = File::unsaved(id, path, moved.clone());
        copy.write()?;
        let old_path = std::mem::replace(&mut file.path, path.to_owned());
        file.read_again();
        self.commit(Change { documents: vec![(id, moved)], ..Change::default() });
        self.storage.forget_recovery(&old_path);
        self.watch(path);
        self.revision += 1;
        Ok(())
    }

    /// Closes a file and drops its edits.
    pub(crate) fn close(&mut self, id: FileId) {
        for file in
            self.files.extract_if(.., |file| file.id == id).filter(|file| file.recovered.is_none())
        {
            self.storage.forget_recovery(&file.path);
        }
        for steps in [&mut self.undo, &mut self.redo] {
            steps.iter_mut().for_each(|step| step.patches.retain(|(file, _)| *file != id));
            steps.retain(|step| !step.patches.is_empty());
        }
        self.revision += 1;
    }

    /// Keeps a copy of each file's unsaved edits, for after a crash.
    pub(crate) fn write_recovery(&self) {
        for file in &self.files {
            match file.edits() {
                Some(document) => self.storage.keep_recovery(&file.path, document),
                None if file.recovered.is_none() => self.storage.forget_recovery(&file.path),
                None => {}
            }
        }
    }
}
