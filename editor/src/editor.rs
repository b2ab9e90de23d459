//! The widget.

use crate::{Breakpoint, Live};
use std::path::{Path, PathBuf};

/// The editor: keep one, and call [`Editor::show`] every frame.
#[derive(Default)]
pub struct Editor {
    opened: Option<PathBuf>,
    live: Option<Live>,
    breakpoints: Vec<Breakpoint>,
}

/// What happened in the editor that its host may want to act on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EditorEvent {
    /// A file was written.
    Saved(PathBuf),
    /// A param's slider moved. The file changes only when it is saved.
    ParamChanged {
        /// The file that declares the param.
        file: PathBuf,
        /// The param's name.
        name: String,
        /// Its new default.
        value: serde_json::Value,
    },
    /// The designer asked for the bots that are in a state.
    FindBots {
        /// The file of the running machine.
        file: PathBuf,
        /// The state's full path.
        state: String,
    },
    /// [`Editor::breakpoints`] changed.
    BreakpointsChanged,
}

impl Editor {
    /// An editor with nothing open.
    pub fn new() -> Self {
        Self::default()
    }

    /// Opens a machine in a tab, or a folder in the project browser. A failure is shown in the editor.
    pub fn open(&mut self, path: impl AsRef<Path>) {
        self.opened = Some(path.as_ref().to_owned());
    }

    /// Draws the editor in all the room that `ui` has left.
    pub fn show(&mut self, ui: &mut egui::Ui) -> Vec<EditorEvent> {
        ui.label(format!("{:?} {:?}", self.opened, self.live));
        Vec::new()
    }

    /// Shows a running game on the chart, or stops doing so.
    pub fn set_live(&mut self, live: Option<Live>) {
        self.live = live;
    }

    /// Where the designer wants the game to pause.
    pub fn breakpoints(&self) -> &[Breakpoint] {
        &self.breakpoints
    }

    /// Whether any tab has edits that are not saved.
    pub fn has_unsaved_edits(&self) -> bool {
        false
    }

    /// Call this every frame to have the window ask about unsaved edits before it closes.
    pub fn guard_close(&mut self, _ctx: &egui::Context) {}

    /// Whether keys go to the editor now, so that the host should leave them alone.
    pub fn has_keyboard(&self) -> bool {
        false
    }
}
