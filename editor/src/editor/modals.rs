//! What stands over the editor and waits for an answer: a picker, a file dialog, or the question about unsaved edits.

use super::Tabs;
use super::dialog::{Dialog, Purpose};
use crate::commands::{Action, Picker};
use crate::error::{Error, Result};
use crate::widgets::PickerResponse;
use crate::workspace::FileId;
use egui::{Context, Id, Ui};
use std::path::Path;
use std::task::Poll;

/// What waits for the designer to say whether edits are saved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Question {
    Close(FileId),
    Quit,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    Save,
    Discard,
}

#[derive(Default)]
pub(super) struct Modals {
    pub picker: Option<Picker>,
    /// What was picked waits a frame, since until then no field below the picker can take the keyboard.
    picked: Option<Action>,
    pub question: Option<Question>,
    dialog: Option<Dialog>,
}

impl Modals {
    pub(super) fn has_keyboard(&self) -> bool {
        self.picker.is_some() || self.question.is_some()
    }

    /// Whether a picker, or what was picked, may take the keyboard in the next frame.
    pub(super) fn wants_keyboard(&self) -> bool {
        self.picked.is_some() || self.picker.as_ref().is_some_and(Picker::is_new)
    }

    pub(super) fn ask_for_path(&mut self, purpose: Purpose, tabs: &Tabs, ctx: &Context) -> Result {
        if self.dialog.is_some() {
            return Err(Error::DialogOpen);
        }
        let current = tabs.file().map(|file| file.path.as_path());
        let folder = current.and_then(Path::parent).filter(|folder| folder.is_dir());
        let folder = folder.map_or_else(|| tabs.home(), Path::to_owned);
        let stem = current.and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
        self.dialog = Some(Dialog::new(purpose, folder, &stem, ctx));
        Ok(())
    }

    /// What the file dialog has ended in, if it has.
    pub(super) fn poll_dialog(&mut self) -> Option<Action> {
        let Poll::Ready(action) = self.dialog.as_mut()?.poll() else { return None };
        self.dialog = None;
        action
    }

    /// Gives what was picked in the frame before.
    pub(super) fn show_picker(&mut self, ui: &Ui, id: Id) -> Option<Action> {
        let earlier = self.picked.take();
        match self.picker.as_mut().map(|picker| picker.show(ui, id)) {
            None | Some(PickerResponse::Waiting) => return earlier,
            Some(PickerResponse::Picked(action)) => self.picked = Some(action),
            Some(PickerResponse::Cancelled) => {}
        }
        self.picker = None;
        ui.ctx().request_repaint();
        earlier
    }

    /// Asks whether to save the files with these names.
    pub(super) fn show_question(&mut self, ctx: &Context, names: &[String]) -> Option<Answer> {
        // It could not take the keyboard under the question.
        self.picker = None;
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
        saves.then_some(Answer::Save).or(discards.then_some(Answer::Discard))
    }
}
