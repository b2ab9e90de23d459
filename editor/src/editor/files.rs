//! Opening, importing, saving, exporting and closing.

use super::dialog::{Dialog, Purpose};
use super::question::Question;
use super::{Editor, EditorEvent, Tab};
use crate::ExportFormat;
use crate::action::{Action, FileAction};
use crate::command::Command;
use crate::document::pointer::free_name;
use crate::panels::{Page, Picker};
use crate::project::templates;
use crate::workspace::{Change, FileId, normalize};
use botchart::{Problems, files, import};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Recovery copies are written this many seconds after an edit.
const RECOVERY_DELAY: f64 = 1.0;

/// A notice has room for one problem.
pub(super) fn first(problems: &Problems) -> String {
    problems.first().map(ToString::to_string).unwrap_or_default()
}

impl Editor {
    /// Has a file open in a tab, without showing it.
    pub(super) fn add_tab(&mut self, path: &Path) -> FileId {
        let id = self.workspace.open(path);
        if !self.tabs.iter().any(|tab| tab.file == id) {
            self.tabs.push(Tab::new(id));
        }
        id
    }

    pub(super) fn open_path(&mut self, path: &Path) -> Result<(), String> {
        if path.is_dir() {
            self.workspace.open_folder(path);
        } else if let Some(text) = import::read(path)
            .ok()
            .filter(|text| self.workspace.find(path).is_none() && import::is_foreign(text))
        {
            self.import(path, &text)?;
        } else {
            self.current = Some(self.add_tab(path));
        }
        if path.exists() {
            self.workspace.storage.note_recent(path);
        }
        Ok(())
    }

    /// The result is a new file beside the original, which is never written.
    fn import(&mut self, path: &Path, text: &str) -> Result<(), String> {
        let imported =
            import::import(&path.to_string_lossy(), text).map_err(|problems| first(&problems))?;
        let beside = |stem: &str| path.with_file_name(format!("{stem}.json"));
        let is_taken =
            |stem: &str| beside(stem).exists() || self.workspace.find(&beside(stem)).is_some();
        let new =
            beside(&free_name(&path.file_stem().unwrap_or_default().to_string_lossy(), is_taken));
        self.create(&new, imported.machine)?;
        if !imported.warnings.is_empty() {
            self.page = Page::Problems;
        }
        self.open_file()?.tab.imported = imported.warnings.into();
        self.notify(format!("Imported. Saving writes {}.", new.display()));
        Ok(())
    }

    fn create(&mut self, path: &Path, document: Value) -> Result<(), String> {
        self.workspace.create(path, document)?;
        self.current = Some(self.add_tab(path));
        Ok(())
    }

    pub(super) fn descend(&mut self, name: &str) -> Result<(), String> {
        let file = self.open_file()?.file;
        let (from, path) = (file.id, normalize(&file.path.with_file_name(name)));
        self.open_path(&path)?;
        self.open_file()?.tab.opened_from = Some(from);
        Ok(())
    }

    fn current_path(&self) -> Option<&Path> {
        Some(&self.workspace.file(self.current?)?.path)
    }

    /// The folder in which new files go.
    fn home(&self) -> PathBuf {
        normalize(
            self.workspace
                .folder
                .as_deref()
                .or_else(|| self.current_path()?.parent())
                .unwrap_or(Path::new(".")),
        )
    }

    pub(super) fn file_command(&mut self, command: Command) -> Result<(), String> {
        let current = self.current.ok_or("Open a machine first.");
        match command {
            Command::New => self.picker = Some(self.templates()),
            Command::Open => self.ask_for_path(Purpose::Open)?,
            Command::OpenFolder => self.ask_for_path(Purpose::OpenFolder)?,
            Command::SaveAs => self.ask_for_path(Purpose::SaveAs(current?))?,
            Command::Export => self.ask_for_path(Purpose::Export(current?))?,
            Command::Save => self.save(self.workspace.saved_together(current?))?,
            Command::SaveAll => {
                self.save(self.workspace.files.iter().map(|file| file.id).collect())?
            }
            _ => self.file_action(FileAction::Close(current?))?,
        }
        Ok(())
    }

    fn ask_for_path(&mut self, purpose: Purpose) -> Result<(), String> {
        if self.dialog.is_some() {
            return Err("Close the file dialog that is open first.".to_owned());
        }
        let current = self.current_path();
        let folder = current.and_then(Path::parent).filter(|folder| folder.is_dir());
        let folder = folder.map_or_else(|| self.home(), Path::to_owned);
        let stem = current.and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
        self.dialog = Some(Dialog::new(purpose, folder, &stem, &self.ctx));
        Ok(())
    }

    fn templates(&self) -> Picker {
        let base = self
            .current_path()
            .map(|path| crate::workspace::relative(&self.home().join("new.json"), path));
        let variant = base
            .map(|base| ("Variant", "changes a part of the open machine", json!({ "base": base })));
        let choice = |(label, detail, template): (&str, &str, Value)| {
            let prompt = Picker::prompt("Name of the new file", "", move |name| {
                FileAction::Create(name, template.clone()).into()
            });
            (label.to_owned(), detail.to_owned(), Action::Pick(prompt))
        };
        Picker::list("New", templates::all().into_iter().chain(variant).map(choice).collect())
    }

    /// Tries every file, also after one has failed.
    pub(super) fn save(&mut self, ids: Vec<FileId>) -> Result<(), String> {
        let (mut saved, mut result) = (Vec::new(), Ok(()));
        for id in ids {
            match (self.workspace.save(id), self.workspace.file(id)) {
                (Ok(true), Some(file)) => {
                    saved.push(file.name());
                    self.events.push(EditorEvent::Saved(file.path.clone()));
                }
                (Err(error), _) => result = Err(error),
                _ => {}
            }
        }
        self.notify(if saved.is_empty() {
            "There is nothing to save.".to_owned()
        } else {
            format!("Saved {}.", saved.join(", "))
        });
        if !saved.is_empty() {
            result = result.and(self.push().map(drop));
        }
        result
    }

    pub(super) fn close(&mut self, id: FileId) {
        let index = self.tabs.iter().position(|tab| tab.file == id).unwrap_or(0);
        self.events.extend(self.workspace.file(id).and_then(super::params::untuned));
        self.workspace.close(id);
        self.tabs.retain(|tab| tab.file != id);
        self.tabs.iter_mut().for_each(|tab| _ = tab.opened_from.take_if(|from| *from == id));
        if self.current == Some(id) {
            self.current = self.tabs.get(index.saturating_sub(1)).map(|tab| tab.file);
        }
    }

    pub(super) fn file_action(&mut self, action: FileAction) -> Result<(), String> {
        const GONE: &str = "That file is no longer open.";
        match action {
            FileAction::Show(id) => self.current = Some(id),
            FileAction::OpenFolder(path) if path.is_dir() => self.open_path(&normalize(&path))?,
            FileAction::OpenFolder(path) => {
                return Err(format!("There is no folder called {}.", path.display()));
            }
            FileAction::Close(id) if self.workspace.file(id).ok_or(GONE)?.is_dirty() => {
                self.question = Some(Question::Close(id))
            }
            FileAction::Close(id) => self.close(id),
            FileAction::Create(name, template) => {
                let path = normalize(
                    &self.home().join(format!("{}.json", name.trim_end_matches(".json"))),
                );
                self.create(
                    &path,
                    templates::named(
                        &template,
                        &path.file_stem().unwrap_or_default().to_string_lossy(),
                    ),
                )?;
            }
            FileAction::SaveAs(id, path) => {
                let path = normalize(&path);
                self.workspace.save_as(id, &path)?;
                self.workspace.storage.note_recent(&path);
                self.notify(format!("Saved {}.", path.display()));
                self.events.push(EditorEvent::Saved(path));
            }
            FileAction::Export(id, path)
                if path.extension().is_some_and(|ending| ending == "scxml") =>
            {
                let machine = self
                    .workspace
                    .snapshot()
                    .check(&self.workspace.file(id).ok_or(GONE)?.path)
                    .machine;
                let text = import::to_scxml(
                    &machine.ok_or("Only a machine without errors can be written as SCXML.")?,
                );
                self.write(&path, &text.map_err(|problems| first(&problems))?)?;
            }
            FileAction::Export(id, path) => {
                let format = ExportFormat::of_path(&path)
                    .ok_or("Give the file a name that ends in .svg, .mmd, .dot or .scxml.")?;
                let (file, files) =
                    (self.workspace.file(id).ok_or(GONE)?, self.workspace.snapshot());
                let text = format.write_on(file.document().ok_or(GONE)?, &files.site(&file.path));
                self.write(&path, &text)?;
            }
            FileAction::SaveScript(name) => {
                let open = self.open_file()?;
                let script = open.tab.trial.as_ref().ok_or("Start a trial first.")?.script();
                let path = open
                    .file
                    .path
                    .with_extension(format!("{}.jsonl", name.replace(['/', '\\'], "-")));
                if path.exists() {
                    return Err(format!("There is already a test called {}.", path.display()));
                }
                self.write(&path, &script)?;
                if self.has_unsaved_edits() {
                    self.notify(format!(
                        "Wrote {}. It may need your edits, so save them too.",
                        path.display()
                    ));
                }
            }
            FileAction::Settle(id, true) => {
                self.workspace.file_mut(id).ok_or(GONE)?.keep_edits()?
            }
            FileAction::Settle(id, false) => self.workspace.reload(id),
            FileAction::Recover(id, takes_copy) => {
                let copy = self
                    .workspace
                    .file_mut(id)
                    .ok_or(GONE)?
                    .recovered
                    .take()
                    .filter(|_| takes_copy);
                self.workspace.commit(Change {
                    documents: copy.map(|copy| (id, copy)).into_iter().collect(),
                    ..Change::default()
                });
            }
        }
        Ok(())
    }

    fn write(&mut self, path: &Path, text: &str) -> Result<(), String> {
        files::save(path, text)
            .map_err(|problem| format!("{}: {}", path.display(), problem.message))?;
        self.notify(format!("Wrote {}.", path.display()));
        Ok(())
    }

    /// Takes in changes from outside, and keeps the recovery copies fresh.
    pub(super) fn tend_files(&mut self) -> Result<(), String> {
        if !std::mem::replace(&mut self.is_watching, true) {
            let ctx = self.ctx.clone();
            self.workspace.start_watching(move || ctx.request_repaint());
        }
        self.workspace.look_at_disk();
        if let Some(problem) = self.workspace.storage.failure() {
            return Err(format!(
                "Recovery copies cannot be kept in {}: {}",
                problem.file, problem.message
            ));
        }
        let now = self.ctx.input(|input| input.time);
        if self.recovery.0 == self.workspace.revision || !self.workspace.storage.is_kept() {
            return Ok(());
        }
        let wait = *self.recovery.1.get_or_insert(now + RECOVERY_DELAY) - now;
        if wait > 0.05 {
            self.ctx.request_repaint_after_secs(wait as f32);
            return Ok(());
        }
        self.recovery = (self.workspace.revision, None);
        self.workspace.write_recovery();
        // One more frame shows it if the copy cannot be written.
        self.ctx.request_repaint_after_secs(RECOVERY_DELAY as f32);
        Ok(())
    }
}
