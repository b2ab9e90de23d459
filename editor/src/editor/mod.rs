//! The widget: its state and its public interface.

mod actions;
mod breadcrumb;
mod breakpoints;
mod changes;
mod commands;
mod dialog;
mod files;
mod frame;
mod game;
mod input;
mod page;
mod params;
mod question;
mod search;
mod selection;
mod tab;
mod type_ahead;

use crate::action::Action;
use crate::panels::{Page, Picker};
use crate::running::Attachment;
use crate::workspace::{FileId, Storage, Workspace};
use crate::{Breakpoint, Live};
use dialog::Dialog;
use question::Question;
use std::path::{Path, PathBuf};
pub(crate) use tab::Tab;

/// The editor: keep one, and call [`Editor::show`] every frame.
#[derive(Default)]
pub struct Editor {
    pub(crate) workspace: Workspace,
    tabs: Vec<Tab>,
    current: Option<FileId>,
    live: Option<Live>,
    attachment: Option<Attachment>,
    breakpoints: Vec<Breakpoint>,
    page: Page,
    hides_panel: bool,
    /// Until the designer says, it depends on the room.
    shows_files: Option<bool>,
    shows_heat: bool,
    picker: Option<Picker>,
    /// What was picked waits a frame, since until then no field below the picker can take the keyboard.
    picked: Option<Action>,
    question: Option<Question>,
    dialog: Option<Dialog>,
    notice: Option<Notice>,
    input: input::Input,
    /// Where on the chart the mouse is.
    spot: Option<egui::Pos2>,
    /// The workspace's revision that the recovery copies have, and when they are next due.
    recovery: (u64, Option<f64>),
    may_close: bool,
    /// The context in which it was last shown, or one of its own before that.
    ctx: egui::Context,
    is_watching: bool,
    events: Vec<EditorEvent>,
}

/// A line at the bottom that says what has just happened.
struct Notice {
    text: String,
    is_error: bool,
}

/// What happened in the editor that its host may want to act on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EditorEvent {
    /// A file was written.
    Saved(PathBuf),
    /// A param's value was edited. The file changes only when it is saved.
    ParamChanged {
        /// The file that was edited.
        file: PathBuf,
        /// The param's name in the running machine, such as `movement.speed`.
        name: String,
        /// Its new value.
        value: serde_json::Value,
    },
    /// A file's params were edited. This is for a host that reloads its bots, where [`Self::ParamChanged`] is for one that sets them.
    Tuned {
        /// The file that was edited.
        file: PathBuf,
        /// The file as it is saved, but with the params as they are now.
        document: serde_json::Value,
    },
    /// The designer asked for the bots that are in a state.
    FindBots {
        /// The file that shows the state.
        file: PathBuf,
        /// The state's full path in the running machine.
        state: String,
    },
    /// [`Editor::breakpoints`] changed.
    BreakpointsChanged,
}

impl Editor {
    /// An editor with nothing open, which keeps nothing between runs.
    pub fn new() -> Self {
        Self::default()
    }

    /// An editor that keeps its recent files, and copies of unsaved edits, in a folder. It opens the files that a crash left copies of.
    ///
    /// Several editors may share the folder at once: each leaves the copies of the others alone.
    pub fn with_storage(folder: impl Into<PathBuf>) -> Self {
        let mut editor = Self::new();
        editor.workspace.storage = Storage::new(folder.into());
        for path in editor.workspace.storage.recoverable() {
            editor.open(path);
        }
        editor
    }

    /// The folder that the `botchart-editor` program keeps such things in.
    pub fn default_storage() -> Option<PathBuf> {
        eframe::storage_dir("botchart")
    }

    /// Opens a machine in a tab, or a folder in the project browser. SCXML and XState files are imported. A failure is shown in the editor.
    pub fn open(&mut self, path: impl AsRef<Path>) {
        self.perform(Action::Open(path.as_ref().to_owned()));
    }

    /// Counts a file outside the open folder, such as a scenario, as a part of the project, so that renames reach it.
    pub fn include(&mut self, file: impl AsRef<Path>) {
        self.workspace.included.push(crate::workspace::normalize(file.as_ref()));
    }

    /// Draws the editor in all the room that `ui` has left.
    pub fn show(&mut self, ui: &mut egui::Ui) -> Vec<EditorEvent> {
        self.ctx = ui.ctx().clone();
        self.frame(ui);
        std::mem::take(&mut self.events)
    }

    /// Shows a running game on the chart, or stops doing so.
    pub fn set_live(&mut self, live: Option<Live>) {
        self.live = live;
    }

    /// Where the designer wants the game to pause.
    pub fn breakpoints(&self) -> &[Breakpoint] {
        &self.breakpoints
    }

    /// Adds a breakpoint, as if the designer had set it.
    pub fn add_breakpoint(&mut self, mut breakpoint: Breakpoint) {
        let file = self.workspace.files.iter().find(|file| file.path == breakpoint.file);
        if let Some(document) = file.and_then(|file| file.document()) {
            breakpoint.follow(document, &crate::document::Outline::new(document));
        }
        self.breakpoints.push(breakpoint);
        self.events.push(EditorEvent::BreakpointsChanged);
    }

    /// Whether any tab has edits that are not saved.
    pub fn has_unsaved_edits(&self) -> bool {
        self.workspace.files.iter().any(|file| file.is_dirty())
    }

    /// Saves every file that has edits. A failure is shown in the editor.
    pub fn save_all(&mut self) {
        self.perform(crate::command::Command::SaveAll.into());
    }

    /// Shows a line of text at the bottom.
    pub fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_error: false });
    }

    /// Call this in every frame that is drawn, also without the editor, to have the window ask about unsaved edits before it closes.
    pub fn guard_close(&mut self, ctx: &egui::Context) {
        self.keep_edits_safe(ctx);
        if matches!(self.question, Some(Question::Quit)) {
            self.ask(ctx);
        }
    }

    /// Call this from eframe's `App::logic`, which also runs while the window is minimised or covered. It draws nothing.
    ///
    /// A window that is closed then comes back to the front, where [`Editor::guard_close`] asks.
    pub fn keep_edits_safe(&mut self, ctx: &egui::Context) {
        use egui::ViewportCommand::{CancelClose, Focus, Minimized};
        let viewport = ctx.input(|input| input.viewport().clone());
        let is_closing = viewport.close_requested() && !self.may_close;
        let is_hidden = viewport.visible() == Some(false);
        let is_behind = || self.recovery.0 != self.workspace.revision;
        if is_closing || is_hidden && is_behind() {
            // No later frame may come. This also drops the copies of edits that were undone.
            self.recovery = (self.workspace.revision, None);
            self.workspace.write_recovery();
            self.workspace.storage.flush();
        }
        if is_closing && self.has_unsaved_edits() {
            [CancelClose, Minimized(false), Focus]
                .into_iter()
                .for_each(|it| ctx.send_viewport_cmd(it));
            self.question = Some(Question::Quit);
        }
    }

    /// Whether keys go to the editor now, so that the host should leave them alone. They do after a click in it.
    pub fn has_keyboard(&self) -> bool {
        self.input.is_active || self.picker.is_some() || self.question.is_some()
    }

    /// Gives the editor the keyboard, as a click in it does.
    pub fn take_keyboard(&mut self) {
        self.input.is_active = true;
    }

    pub(crate) fn tab(&self) -> Option<&Tab> {
        self.tabs.iter().find(|tab| Some(tab.file) == self.current)
    }
}
