//! Asks about unsaved edits before a tab or the window closes.

use super::{Editor, Notice};
use crate::workspace::FileId;
use egui::{Context, Id, ViewportCommand};

#[derive(Clone, Copy)]
pub(super) enum Question {
    Close(FileId),
    Quit,
}

impl Editor {
    /// Asks whether to save before closing. After a failed save nothing closes.
    pub(super) fn ask(&mut self, ctx: &Context) {
        let Some(question) = self.question else { return };
        // It could not take the keyboard under the question.
        self.picker = None;
        let ids: Vec<FileId> = match question {
            Question::Close(id) => vec![id],
            Question::Quit => self
                .workspace
                .files
                .iter()
                .filter(|file| file.is_dirty())
                .map(|file| file.id)
                .collect(),
        };
        let names: Vec<String> =
            ids.iter().filter_map(|id| Some(self.workspace.file(*id)?.name())).collect();
        let shown = egui::Modal::new(Id::unique("botchart question")).show(ctx, |ui| {
            ui.set_width(340.0);
            ui.label(format!("Save the edits to {}?", names.join(", ")));
            ui.add_space(8.0);
            let [save, discard, cancel] = ui
                .horizontal(|ui| ["Save", "Discard", "Cancel"].map(|label| ui.button(label)))
                .inner;
            if ![&save, &discard, &cancel].iter().any(|button| button.has_focus()) {
                save.request_focus();
            }
            [save, discard, cancel].map(|button| button.clicked())
        });
        let [saves, discards, cancels] = shown.inner;
        if saves || discards || cancels || shown.should_close() {
            self.question = None;
        }
        let together = ids.iter().flat_map(|id| self.workspace.saved_together(*id)).collect();
        if saves && let Err(text) = self.save(together) {
            self.notice = Some(Notice { text, is_error: true });
        } else if saves || discards {
            ids.into_iter().for_each(|id| self.close(id));
            if matches!(question, Question::Quit) {
                self.may_close = true;
                self.workspace.storage.flush();
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }
}
