//! What the editor has to say: a notice to the designer, and events to the host.

use crate::chart::Palette;
use egui::{Align2, Area, Frame, Rect, RichText, Ui, vec2};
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

/// A notice that is no error goes after so many seconds.
const NOTICE_SECONDS: f64 = 10.0;

/// A line at the bottom of the chart that says what has just happened.
struct Notice {
    text: String,
    is_error: bool,
    /// When it was first shown.
    since: Option<f64>,
}

#[derive(Default)]
pub(super) struct Outbox {
    notice: Option<Notice>,
    pub events: Vec<EditorEvent>,
}

impl Outbox {
    pub(super) fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_error: false, since: None });
    }

    pub(super) fn warn(&mut self, error: impl ToString) {
        self.notice = Some(Notice { text: error.to_string(), is_error: true, since: None });
    }

    pub(super) fn dismiss(&mut self) {
        self.notice = None;
    }

    pub(super) fn shows_error(&self) -> bool {
        self.notice.as_ref().is_some_and(|notice| notice.is_error)
    }

    /// The notice lies over the lower edge of `room`, so that nothing moves when it comes.
    pub(super) fn show(&mut self, ui: &Ui, room: Rect) {
        let Some(notice) = &mut self.notice else { return };
        if !notice.is_error {
            let now = ui.input(|input| input.time);
            let left = *notice.since.get_or_insert(now) + NOTICE_SECONDS - now;
            if left <= 0.0 {
                return self.dismiss();
            }
            ui.ctx().request_repaint_after_secs(left as f32);
        }
        // An area keeps its size, so each text has its own.
        let area = Area::new(ui.scope_id().with(("notice", &notice.text))).fade_in(false);
        let area = area.pivot(Align2::LEFT_BOTTOM).fixed_pos(room.left_bottom() + vec2(8.0, -8.0));
        let shown = area.movable(false).show(ui.ctx(), |inner| {
            inner.set_style(ui.style().clone());
            inner.set_max_width((room.width() - 16.0).clamp(120.0, 720.0));
            Frame::popup(ui.style()).show(inner, |ui| notice.show(ui)).inner
        });
        self.notice.take_if(|_| shown.inner);
    }
}

impl Notice {
    /// Says whether it was dismissed.
    fn show(&self, ui: &mut Ui) -> bool {
        let color = if self.is_error { Palette::of(ui).error } else { Palette::of(ui).text };
        let line = |ui: &mut Ui| {
            let is_dismissed = ui.small_button("×").accessible_name("Dismiss").clicked();
            ui.add(egui::Label::new(RichText::new(&self.text).color(color)).wrap());
            is_dismissed
        };
        ui.horizontal_top(line).inner
    }
}
