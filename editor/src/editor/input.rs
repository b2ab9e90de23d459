//! Who has the keyboard, and what its keys do.

use super::Editor;
use super::type_ahead::TypeAhead;
use crate::action::Action;
use crate::canvas::keys;
use crate::command::Command;
use crate::panels::{Picker, is_draft};
use egui::{Event, Id, Ui};

#[derive(Default)]
pub(super) struct Input {
    /// Whether the last click was in the editor.
    pub is_active: bool,
    /// Whether the keyboard should go to the side panel, if a key asked for it.
    pub wants_panel: bool,
    /// Whether the project browser is shown.
    pub has_files: bool,
    /// Whether a chart is shown.
    pub has_chart: bool,
    focused: Option<Id>,
}

impl Editor {
    /// Takes the events that are the editor's own. The rest are left for the widgets.
    pub(super) fn read_keys(&mut self, ui: &Ui, canvas: Id) -> Vec<Action> {
        let (pressed_at, is_released) = ui.input(|input| {
            (
                input.pointer.interact_pos().filter(|_| input.pointer.any_pressed()),
                input.pointer.any_released(),
            )
        });
        if let Some(position) = pressed_at.filter(|position| {
            ui.ctx().layer_id_at(*position).is_none_or(|layer| layer == ui.layer_id())
        }) {
            let was_active =
                std::mem::replace(&mut self.input.is_active, ui.max_rect().contains(position));
            if was_active && !self.input.is_active {
                ui.memory_mut(|memory| memory.surrender_focus(canvas));
            }
        }
        let focused = ui.memory(|memory| memory.focused());
        self.input.is_active |= focused == Some(canvas);
        if std::mem::replace(&mut self.input.focused, focused) != focused || is_released {
            self.workspace.end_merging();
            self.tabs
                .iter_mut()
                .filter_map(|tab| tab.trial.as_mut())
                .for_each(|trial| trial.end_adjusting());
        }
        if !self.input.is_active || self.picker.is_some() || self.question.is_some() {
            return Vec::new();
        }
        let is_on_canvas = focused == Some(canvas) && !egui::Popup::is_any_open(ui.ctx());
        let draft = focused.filter(|id| is_draft(ui.ctx(), *id));
        let mut actions = Vec::new();
        let mut events = ui.input_mut(|input| std::mem::take(&mut input.events));
        events.retain(|event| {
            let action = self.action_of(event, is_on_canvas, draft.is_some());
            let is_left = action.is_none();
            actions.extend(action);
            is_left
        });
        ui.input_mut(|input| input.events = events);
        if let Some(id) = draft.filter(|_| !actions.is_empty()) {
            // Leaving the field puts its text in the document before the command runs.
            ui.memory_mut(|memory| memory.surrender_focus(id));
        }
        actions
    }

    fn action_of(
        &mut self,
        event: &Event,
        is_on_canvas: bool,
        is_drafting: bool,
    ) -> Option<Action> {
        match event {
            Event::Copy if is_on_canvas => Some(Command::Copy.into()),
            Event::Cut if is_on_canvas => Some(Command::Cut.into()),
            Event::Paste(text) if is_on_canvas => Some(Action::Paste(text.clone())),
            Event::Key { key, modifiers, pressed: true, .. } => {
                match Command::of_key(*key, *modifiers) {
                    Some(Command::Copy | Command::Cut | Command::Paste) => None,
                    Some(Command::Undo | Command::Redo) if is_drafting => None,
                    Some(command) => (is_on_canvas || command.is_global()).then(|| command.into()),
                    None if is_on_canvas => {
                        keys::press(&mut self.open_file().ok()?.tab.view, *key, *modifiers)
                    }
                    None => None,
                }
            }
            _ => None,
        }
    }

    /// The keyboard falls back to the canvas whenever no widget has it.
    pub(super) fn keep_keyboard(&self, ui: &Ui, canvas: Id) {
        let is_free = ui.memory(|memory| memory.focused().is_none())
            && !egui::Popup::is_any_open(ui.ctx())
            && !ui.input(|input| input.pointer.any_down());
        if self.input.is_active && is_free && self.picker.is_none() && self.question.is_none() {
            ui.memory_mut(|memory| memory.request_focus(canvas));
        }
        if self.has_keyboard() {
            let focused = ui.memory(|memory| memory.focused());
            let is_moving =
                focused != self.input.focused || self.is_keyboard_wanted(focused == Some(canvas));
            TypeAhead::note(ui.ctx(), focused == Some(canvas), is_moving);
        }
    }

    /// Whether something that is not shown yet is going to take the keyboard.
    fn is_keyboard_wanted(&self, is_on_canvas: bool) -> bool {
        let view = self.tab().map(|tab| &tab.view);
        let has_field = view.is_some_and(|view| {
            view.focus.is_some() && !self.hides_panel || view.renaming.is_some() && is_on_canvas
        });
        let has_picker = self.picked.is_some() || self.picker.as_ref().is_some_and(Picker::is_new);
        self.question.is_none() && (has_field || has_picker)
    }
}
