//! The open files, each in a tab: opening, changing, saving and closing them.

use super::params::{self, ParamValues};
use super::{EditorEvent, Outbox, Tab};
use crate::document::Edit;
use crate::document::pointer::free_name;
use crate::error::{Error, Result};
use crate::export::ExportFormat;
use crate::project::rename::Rewritten;
use crate::project::{moves, templates};
use crate::running::Live;
use crate::workspace::{Change, File, FileId, Workspace, file_stem, normalize, relative};
use botchart::json::Document;
use botchart::outline::Pointer;
use botchart::{files, import};
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(crate) struct Tabs {
    pub workspace: Workspace,
    pub list: Vec<Tab>,
    pub current: Option<FileId>,
    /// The current file's params before the changes that the host has not heard of yet.
    unreported: Option<ParamValues>,
}

/// The file that is being edited, with its view up to date.
pub(super) struct Editing<'a> {
    pub workspace: &'a Workspace,
    pub file: &'a File,
    pub document: &'a Value,
    pub tab: &'a mut Tab,
}

impl Tabs {
    pub(crate) fn tab(&self) -> Option<&Tab> {
        self.list.iter().find(|tab| Some(tab.file) == self.current)
    }

    pub(super) fn trial_mut(&mut self) -> Option<&mut crate::running::Trial> {
        self.list.iter_mut().find(|tab| Some(tab.file) == self.current)?.trial.as_mut()
    }

    pub(super) fn file(&self) -> Option<&File> {
        self.workspace.file(self.current?)
    }

    pub(super) fn editing(&mut self) -> Result<Editing<'_>> {
        let workspace = &self.workspace;
        let tab = self.list.iter_mut().find(|tab| Some(tab.file) == self.current);
        let tab = tab.ok_or(Error::NothingOpen)?;
        let file = workspace.file(tab.file).ok_or(Error::NothingOpen)?;
        let document = file.document().ok_or(Error::NotEditable)?;
        tab.view.update(file, workspace);
        Ok(Editing { workspace, file, document, tab })
    }

    /// Has the current tab catch up with its document, the checker and the game.
    pub(super) fn update(&mut self, game: Option<&Live>, ctx: &egui::Context) {
        if let Some(tab) = self.list.iter_mut().find(|tab| Some(tab.file) == self.current) {
            tab.update(&mut self.workspace, game, ctx);
        }
    }

    /// Shows the tab that is so many places to the right, going round.
    pub(super) fn cycle(&mut self, step: isize) {
        let index = self.list.iter().position(|tab| Some(tab.file) == self.current).unwrap_or(0);
        let next = (index as isize + step).rem_euclid(self.list.len().max(1) as isize);
        self.current = self.list.get(next as usize).map(|tab| tab.file);
    }

    /// Has a file open in a tab, without showing it.
    fn add(&mut self, path: &Path) -> FileId {
        let id = self.workspace.open(path);
        if !self.list.iter().any(|tab| tab.file == id) {
            self.list.push(Tab::new(id));
        }
        id
    }

    /// Opens a file or a folder. Says whether it was an import that left something out.
    pub(super) fn open(&mut self, path: &Path, outbox: &mut Outbox) -> Result<bool> {
        let is_foreign =
            |text: &String| self.workspace.find(path).is_none() && import::is_foreign(text);
        let mut has_warnings = false;
        if path.is_dir() {
            self.workspace.open_folder(path);
        } else if let Some(text) = import::read(path).ok().filter(is_foreign) {
            has_warnings = self.import(path, &text, outbox)?;
        } else {
            self.current = Some(self.add(path));
        }
        if path.exists() {
            self.workspace.storage.note_recent(path);
        }
        Ok(has_warnings)
    }

    /// The result is a new file beside the original, which is never written.
    fn import(&mut self, path: &Path, text: &str, outbox: &mut Outbox) -> Result<bool> {
        let imported =
            import::import(&path.to_string_lossy(), text).map_err(Error::NotConverted)?;
        let beside = |stem: &str| path.with_file_name(format!("{stem}.json"));
        let is_taken =
            |stem: &str| beside(stem).exists() || self.workspace.find(&beside(stem)).is_some();
        let new = beside(&free_name(&file_stem(path), is_taken));
        self.create(&new, imported.machine)?;
        outbox.notify(format!("Imported. Saving writes {}.", new.display()));
        let tab = self.editing()?.tab;
        tab.imported = imported.warnings.into();
        Ok(!tab.imported.is_empty())
    }

    /// Opens a running machine. Files that the game has built in open as new ones.
    pub(super) fn open_running(&mut self, live: &Live, outbox: &mut Outbox) -> Result {
        let path = |name: &str| normalize(&live.folder.join(name));
        for (name, text) in live.machine.files() {
            if let Ok(document) = Document::parse("", text)
                && self.workspace.create(&path(name), document.into_value()).is_ok()
            {
                self.add(&path(name));
            }
        }
        let main = live.machine.files().next().ok_or(Error::Gone)?.0;
        self.open(&path(main), outbox).map(drop)
    }

    /// Opens the machine of a game that embeds the editor. Files that it has built in count as saved.
    pub(super) fn open_hosted(&mut self, live: &Live, outbox: &mut Outbox) -> Result {
        for (name, text) in live.machine.files() {
            let path = normalize(&live.folder.join(name));
            if let (false, Ok(document)) = (path.exists(), Document::parse("", text)) {
                self.workspace.built_in.insert(path, document.into_value());
            }
        }
        self.open(&live.main_file(), outbox).map(drop)
    }

    fn create(&mut self, path: &Path, document: Value) -> Result {
        self.workspace.create(path, document)?;
        self.current = Some(self.add(path));
        Ok(())
    }

    pub(super) fn create_from(&mut self, template: &Value, name: &str) -> Result {
        let path = normalize(&self.home().join(format!("{}.json", name.trim_end_matches(".json"))));
        self.create(&path, templates::named(template, &file_stem(&path)))
    }

    /// The folder in which new files go.
    pub(super) fn home(&self) -> PathBuf {
        let folder = self.workspace.folder.as_deref().or_else(|| self.file()?.path.parent());
        normalize(folder.unwrap_or(Path::new(".")))
    }

    /// Applies edits as one step of undo, along with what they need of other files.
    pub(super) fn edit(
        &mut self,
        edits: &[Edit],
        merge: Option<u64>,
        outbox: &mut Outbox,
    ) -> Result {
        let Editing { file, document, .. } = self.editing()?;
        let (path, mut document) = (file.path.clone(), document.clone());
        let (mut all, mut selection) = (Rewritten::default(), None);
        for edit in edits {
            let files = || {
                let mut files = self.workspace.snapshot();
                files.0.extend(all.documents.clone());
                files
            };
            let outcome = if edit.may_move_states() {
                let (files, neighbours) =
                    (files().with(&path, document), self.workspace.neighbours(&path));
                let (mut rewritten, outcome) = moves::move_states(files, &neighbours, &path, edit)?;
                document = rewritten.documents.remove(&path).unwrap_or_default();
                all.documents.extend(rewritten.documents);
                all.unsearched.extend(rewritten.unsearched);
                outcome
            } else {
                edit.apply(&mut document, &|it| files().resolver(&path)(it))?
            };
            selection = outcome.selection.or(selection);
        }
        all.documents.insert(path, document);
        self.commit(all, selection, merge, outbox)
    }

    /// The one way in which an edit changes documents.
    pub(super) fn commit(
        &mut self,
        Rewritten { mut documents, unsearched, mut remarks }: Rewritten,
        selection: Option<Vec<Pointer>>,
        merge: Option<u64>,
        outbox: &mut Outbox,
    ) -> Result {
        let Editing { file, document, tab, .. } = self.editing()?;
        let (id, path, before, params) =
            (file.id, file.path.clone(), tab.view.selection.clone(), ParamValues::of(document));
        let own = documents.remove(&path).unwrap_or_else(|| document.clone());
        let others: Vec<_> =
            documents.into_iter().map(|(path, document)| (self.add(&path), document)).collect();
        let count = others.len();
        self.workspace.commit(Change {
            documents: [(id, own)].into_iter().chain(others).collect(),
            selection: before,
            merge,
        });
        if count > 0 {
            let files = if count == 1 { "file" } else { "files" };
            let remark =
                format!("This also changed {count} other {files}. They are saved together.");
            remarks.insert(0, remark);
        }
        if !unsearched.is_empty() {
            let names: Vec<String> =
                unsearched.iter().map(|other| relative(&path, other)).collect();
            let names = names.iter().map(|name| if name.is_empty() { "." } else { name });
            remarks.push(format!(
                "These could not be searched, and may still have the old name: {}.",
                names.collect::<Vec<_>>().join(", ")
            ));
        }
        match (remarks.is_empty(), unsearched.is_empty()) {
            (true, _) => outbox.dismiss(),
            (false, true) => outbox.notify(remarks.join(" ")),
            (false, false) => outbox.warn(remarks.join(" ")),
        }
        self.unreported.get_or_insert(params);
        if let Some(mut selection) = selection {
            selection.retain(|pointer| !pointer.is_empty());
            self.editing()?.tab.view.select(selection);
        }
        Ok(())
    }

    pub(super) fn undo(&mut self, is_redo: bool, outbox: &mut Outbox) -> Result {
        let nothing = if is_redo { Error::NothingToRedo } else { Error::NothingToUndo };
        self.current = Some(self.workspace.next_step(is_redo).ok_or(nothing)?);
        let Editing { document, tab, .. } = self.editing()?;
        let (params, mut selection) =
            (ParamValues::of(document), std::mem::take(&mut tab.view.selection));
        tab.view.renaming = None;
        self.workspace.step(is_redo, &mut selection);
        self.unreported.get_or_insert(params);
        outbox.dismiss();
        let Editing { document, tab, .. } = self.editing()?;
        selection.retain(|pointer| document.pointer(pointer).is_some());
        tab.view.selection = selection;
        Ok(())
    }

    /// The current file and its params as they were, if it was changed since the last call.
    pub(super) fn take_change(&mut self) -> Option<(ParamValues, Editing<'_>)> {
        Some((self.unreported.take()?, self.editing().ok()?))
    }

    /// Ends a run of keystrokes or slider moves, so that the next is a step of its own.
    pub(super) fn end_merging(&mut self) {
        self.workspace.end_merging();
        self.list.iter_mut().flat_map(|tab| &mut tab.trial).for_each(|trial| trial.end_adjusting());
    }

    pub(super) fn recover(&mut self, id: FileId, takes_copy: bool) -> Result {
        let copy = self.workspace.file_mut(id).ok_or(Error::Closed)?.recovered.take();
        let documents = Vec::from_iter(copy.filter(|_| takes_copy).map(|copy| (id, copy)));
        self.workspace.commit(Change { documents, ..Change::default() });
        Ok(())
    }

    /// Tries every file, also after one has failed. Says whether any was written.
    pub(super) fn save(&mut self, ids: Vec<FileId>, outbox: &mut Outbox) -> (bool, Result) {
        let (mut saved, mut result) = (Vec::new(), Ok(()));
        for id in ids {
            match (self.workspace.save(id), self.workspace.file(id)) {
                (Ok(true), Some(file)) => {
                    saved.push(file.name());
                    outbox.events.push(EditorEvent::Saved(file.path.clone()));
                }
                (Err(error), _) => result = Err(error),
                _ => {}
            }
        }
        outbox.notify(if saved.is_empty() {
            "There is nothing to save.".to_owned()
        } else {
            format!("Saved {}.", saved.join(", "))
        });
        (!saved.is_empty(), result)
    }

    pub(super) fn save_as(&mut self, id: FileId, path: PathBuf, outbox: &mut Outbox) -> Result {
        self.workspace.save_as(id, &path)?;
        self.workspace.storage.note_recent(&path);
        outbox.notify(format!("Saved {}.", path.display()));
        outbox.events.push(EditorEvent::Saved(path));
        Ok(())
    }

    pub(super) fn export(&self, id: FileId, path: &Path, outbox: &mut Outbox) -> Result {
        let (file, files) =
            (self.workspace.file(id).ok_or(Error::Closed)?, self.workspace.snapshot());
        let text = if path.extension().is_some_and(|ending| ending == "scxml") {
            let machine = files.check(&file.path).machine.ok_or(Error::NotExportable)?;
            import::to_scxml(&machine).map_err(Error::NotConverted)?
        } else {
            let format = ExportFormat::of_path(path).ok_or(Error::UnknownExport)?;
            format.write_on(file.document().ok_or(Error::NotEditable)?, &file.path, &files)
        };
        write(path, &text, outbox)
    }

    /// Writes a script beside its machine.
    pub(super) fn save_script(
        &self,
        machine: &Path,
        name: &str,
        script: &str,
        outbox: &mut Outbox,
    ) -> Result {
        let path = machine.with_extension(format!("{}.jsonl", name.replace(['/', '\\'], "-")));
        if path.exists() {
            return Err(Error::TestExists(path));
        }
        write(&path, script, outbox)?;
        if self.workspace.has_unsaved_edits() {
            let path = path.display();
            outbox.notify(format!("Wrote {path}. It may need your edits, so save them too."));
        }
        Ok(())
    }

    pub(super) fn close(&mut self, id: FileId, outbox: &mut Outbox) {
        let index = self.list.iter().position(|tab| tab.file == id).unwrap_or(0);
        outbox.events.extend(self.workspace.file(id).and_then(params::untuned));
        self.workspace.close(id);
        self.list.retain(|tab| tab.file != id);
        self.list.iter_mut().for_each(|tab| _ = tab.opened_from.take_if(|from| *from == id));
        if self.current == Some(id) {
            self.current = self.list.get(index.saturating_sub(1)).map(|tab| tab.file);
        }
    }
}

fn write(path: &Path, text: &str, outbox: &mut Outbox) -> Result {
    files::save(path, text)
        .map_err(|it| Error::NotWritten { path: path.to_owned(), problem: it.into() })?;
    outbox.notify(format!("Wrote {}.", path.display()));
    Ok(())
}
