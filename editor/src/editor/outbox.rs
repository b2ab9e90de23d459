//! What the editor has to say: a notice to the designer, and events to the host.

use crate::chart::Palette;
use egui::{Align, Layout, Panel, RichText, Ui};
use std::path::PathBuf;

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
    /// [`Editor::breakpoints`](super::Editor::breakpoints) changed.
    BreakpointsChanged,
}

/// A line at the bottom that says what has just happened.
struct Notice {
    text: String,
    is_error: bool,
}

#[derive(Default)]
pub(super) struct Outbox {
    notice: Option<Notice>,
    pub events: Vec<EditorEvent>,
}

impl Outbox {
    pub(super) fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_error: false });
    }

    pub(super) fn warn(&mut self, error: impl ToString) {
        self.notice = Some(Notice { text: error.to_string(), is_error: true });
    }

    pub(super) fn dismiss(&mut self) {
        self.notice = None;
    }

    pub(super) fn shows_error(&self) -> bool {
        self.notice.as_ref().is_some_and(|notice| notice.is_error)
    }

    pub(super) fn show(&mut self, ui: &mut Ui) {
        self.notice.take_if(|notice| Panel::bottom("notice").show(ui, |ui| notice.show(ui)).inner);
    }
}

impl Notice {
    /// Says whether it was dismissed.
    fn show(&self, ui: &mut Ui) -> bool {
        let color = if self.is_error { Palette::of(ui).error } else { Palette::of(ui).dim };
        let line = |ui: &mut Ui| {
            let is_dismissed = ui.small_button("×").accessible_name("Dismiss").clicked();
            ui.vertical(|ui| {
                ui.add(egui::Label::new(RichText::new(&self.text).color(color)).wrap())
            });
            is_dismissed
        };
        ui.allocate_ui_with_layout(
            egui::vec2(ui.available_width(), 18.0),
            Layout::right_to_left(Align::Min),
            line,
        )
        .inner
    }
}
