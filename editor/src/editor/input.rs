//! Who has the keyboard, and what its keys do.

use super::Editor;
use super::type_ahead::TypeAhead;
use crate::action::Action;
use crate::canvas::keys;
use crate::command::Command;
use crate::panels::{Picker, is_draft};
use egui::{Event, Id, Key, Ui};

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
    /// The name that is being typed in the panel, and its field.
    pub draft: Option<(Id, String)>,
    /// Whether there was such a name at the start of this frame.
    was_in_panel: bool,
    focused: Option<Id>,
    /// The last widget that had the keyboard.
    holder: Option<Id>,
    /// Whether the keys are meant for something beside the chart, even if that has gone.
    is_for_field: bool,
    /// For how many more frames a field that goes has been left on purpose.
    frames_to_leave: u8,
    /// The field that was left only so that its text is saved too.
    interrupted: Option<Id>,
}

/// A field that is closed is gone within this many frames.
const FRAMES_TO_LEAVE: u8 = 3;

/// Whether an event says that the designer is done with a field, or goes on with it.
fn is_done_with_field(event: &Event) -> Option<bool> {
    match event {
        Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. } => Some(true),
        Event::Key { key: Key::Tab, pressed: true, .. } => Some(false),
        Event::Key { key, modifiers, pressed: true, .. } => {
            let command =
                Command::of_key(*key, *modifiers).filter(|command| command.is_global())?;
            Some(!matches!(command, Command::Undo | Command::Redo))
        }
        Event::PointerButton { .. } | Event::AccessKitActionRequest(_) => Some(true),
        Event::Text(_) => Some(false),
        _ => None,
    }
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
        self.follow_keyboard(ui, focused, canvas);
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
            let saves = actions.iter().all(|action| matches!(action, Action::Run(Command::Save)));
            self.input.interrupted =
                self.input.draft.as_ref().map(|draft| draft.0).filter(|_| saves);
        }
        actions
    }

    /// Notes whom the keys are meant for. A field can go at any time: by an edit, an undo, or a file that changes.
    fn follow_keyboard(&mut self, ui: &Ui, focused: Option<Id>, canvas: Id) {
        let input = &mut self.input;
        input.was_in_panel = input.draft.is_some();
        input.frames_to_leave = input.frames_to_leave.saturating_sub(1);
        if let Some(id) = focused {
            input.is_for_field = id != canvas;
            if input.holder.replace(id) != Some(id) {
                input.frames_to_leave = 0;
            }
        }
        let is_done = ui.input(|input| input.events.iter().rev().find_map(is_done_with_field));
        if let Some(is_done) = is_done {
            input.frames_to_leave = if is_done { FRAMES_TO_LEAVE } else { 0 };
        }
        let is_typing =
            ui.input(|input| input.events.iter().any(|it| matches!(it, Event::Text(_))));
        let is_lost = input.is_active && input.is_for_field && focused.is_none();
        if is_typing && is_lost && self.notice.as_ref().is_none_or(|notice| !notice.is_error) {
            self.notify("The field has gone. Esc gives the keys back to the chart.");
        }
    }

    /// A field that was asked for will not come, and what is typed for it must not become commands.
    pub(super) fn hold_keys(&mut self) {
        (self.input.is_for_field, self.input.frames_to_leave) = (true, 0);
        self.ctx.memory_mut(|memory| memory.stop_text_input());
    }

    /// A name that is refused at Enter stays in its field, to be mended.
    pub(super) fn reopen_name(&mut self, pointer: String, name: String) {
        let is_entered = self.ctx.input(|input| input.key_pressed(Key::Enter));
        let Some(id) = self.input.focused.filter(|_| is_entered) else { return };
        self.ctx.memory_mut(|memory| memory.request_focus(id));
        if self.input.was_in_panel {
            self.input.draft = Some((id, name));
        } else if let Ok(open) = self.open_file() {
            open.tab.view.renaming = Some((pointer, name));
        }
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

    /// The keyboard falls back to the canvas once the designer has left a field, and no other widget has it.
    pub(super) fn keep_keyboard(&mut self, ui: &Ui, canvas: Id) {
        if let Some(id) = self.input.interrupted.take() {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let is_free = ui.memory(|memory| memory.focused().is_none())
            && !egui::Popup::is_any_open(ui.ctx())
            && !ui.input(|input| input.pointer.any_down());
        self.input.is_for_field &= !(is_free && self.input.frames_to_leave > 0);
        let is_free = is_free && !self.input.is_for_field;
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
