//! Who has the keyboard, and what its keys do.

use super::type_ahead::TypeAhead;
use super::{Modals, Outbox, Tabs};
use crate::canvas::keys;
use crate::commands::{Action, Command};
use crate::panels::Draft;
use crate::widgets::is_draft;
use botchart::outline::Pointer;
use egui::{Context, Event, Id, Key, Ui};

#[derive(Default)]
pub(super) struct Keyboard {
    /// Whether the last click was in the editor.
    pub is_active: bool,
    /// The name that is being typed in the panel.
    pub draft: Option<Draft>,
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

impl Keyboard {
    /// Takes the events that are the editor's own. The rest are left for the widgets.
    pub(super) fn read(
        &mut self,
        ui: &Ui,
        canvas: Id,
        tabs: &mut Tabs,
        modals: &Modals,
        outbox: &mut Outbox,
    ) -> Vec<Action> {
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
                std::mem::replace(&mut self.is_active, ui.max_rect().contains(position));
            if was_active && !self.is_active {
                ui.memory_mut(|memory| memory.surrender_focus(canvas));
            }
        }
        let focused = ui.memory(|memory| memory.focused());
        self.is_active |= focused == Some(canvas);
        self.follow(ui, focused, canvas, outbox);
        if std::mem::replace(&mut self.focused, focused) != focused || is_released {
            tabs.end_merging();
        }
        if !self.is_active || modals.has_keyboard() {
            return Vec::new();
        }
        let is_on_canvas = focused == Some(canvas) && !egui::Popup::is_any_open(ui.ctx());
        let draft = focused.filter(|id| is_draft(ui.ctx(), *id));
        let mut actions = Vec::new();
        let mut events = ui.input_mut(|input| std::mem::take(&mut input.events));
        events.retain(|event| {
            let action = action_of(event, tabs, is_on_canvas, draft.is_some());
            let is_left = action.is_none();
            actions.extend(action);
            is_left
        });
        ui.input_mut(|input| input.events = events);
        if let Some(id) = draft.filter(|_| !actions.is_empty()) {
            // Leaving the field puts its text in the document before the command runs.
            ui.memory_mut(|memory| memory.surrender_focus(id));
            let saves = actions.iter().all(|action| matches!(action, Action::Run(Command::Save)));
            self.interrupted = self.draft.as_ref().map(|draft| draft.field).filter(|_| saves);
        }
        actions
    }

    /// Notes whom the keys are meant for. A field can go at any time: by an edit, an undo, or a file that changes.
    fn follow(&mut self, ui: &Ui, focused: Option<Id>, canvas: Id, outbox: &mut Outbox) {
        self.was_in_panel = self.draft.is_some();
        self.frames_to_leave = self.frames_to_leave.saturating_sub(1);
        if let Some(id) = focused {
            self.is_for_field = id != canvas;
            if self.holder.replace(id) != Some(id) {
                self.frames_to_leave = 0;
            }
        }
        let is_done = ui.input(|input| input.events.iter().rev().find_map(is_done_with_field));
        if let Some(is_done) = is_done {
            self.frames_to_leave = if is_done { FRAMES_TO_LEAVE } else { 0 };
        }
        let is_typing =
            ui.input(|input| input.events.iter().any(|it| matches!(it, Event::Text(_))));
        let is_lost = self.is_active && self.is_for_field && focused.is_none();
        if is_typing && is_lost && !outbox.shows_error() {
            outbox.notify("The field has gone. Esc gives the keys back to the chart.");
        }
    }

    /// A field that was asked for will not come, and what is typed for it must not become commands.
    pub(super) fn hold(&mut self, ctx: &Context) {
        (self.is_for_field, self.frames_to_leave) = (true, 0);
        ctx.memory_mut(|memory| memory.stop_text_input());
    }

    /// The designer is done with a field in another window, so the keys are the chart's again.
    pub(super) fn release(&mut self) {
        (self.is_active, self.is_for_field) = (true, false);
    }

    /// A name that is refused at Enter stays in its field, to be mended.
    pub(super) fn reopen_name(
        &mut self,
        target: Pointer,
        text: String,
        tabs: &mut Tabs,
        ctx: &Context,
    ) {
        let is_entered = ctx.input(|input| input.key_pressed(Key::Enter));
        let Some(id) = self.focused.filter(|_| is_entered) else { return };
        ctx.memory_mut(|memory| memory.request_focus(id));
        if self.was_in_panel {
            self.draft = Some(Draft { field: id, target, text, is_changed: true });
        } else if let Ok(open) = tabs.editing() {
            open.tab.view.renaming = Some((target, text));
        }
    }

    /// Takes the name that is being typed, in the panel or on the canvas, as the rename that leaving its field would be.
    pub(super) fn take_name(&mut self, tabs: &mut Tabs) -> Option<Action> {
        let in_panel = self.draft.take_if(|it| it.is_changed).map(|it| (it.target, it.text));
        let (target, text) = in_panel.or_else(|| tabs.editing().ok()?.tab.view.renaming.take())?;
        Some(Action::Rename { target, name: text.trim().to_owned() })
    }

    /// The keyboard falls back to the canvas once the designer has left a field, and no other widget has it.
    pub(super) fn settle(
        &mut self,
        ui: &Ui,
        canvas: Id,
        tabs: &Tabs,
        modals: &Modals,
        shows_panel: bool,
    ) {
        if let Some(id) = self.interrupted.take() {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let is_free = ui.memory(|memory| memory.focused().is_none())
            && !egui::Popup::is_any_open(ui.ctx())
            && !ui.input(|input| input.pointer.any_down());
        self.is_for_field &= !(is_free && self.frames_to_leave > 0);
        let is_free = is_free && !self.is_for_field;
        if self.is_active && is_free && !modals.has_keyboard() {
            ui.memory_mut(|memory| memory.request_focus(canvas));
        }
        if self.is_active || modals.has_keyboard() {
            let focused = ui.memory(|memory| memory.focused());
            let is_on_canvas = focused == Some(canvas);
            // Something that is not shown yet may be about to take the keyboard.
            let has_field = tabs.tab().map(|tab| &tab.view).is_some_and(|view| {
                view.focus.is_some() && shows_panel || view.renaming.is_some() && is_on_canvas
            });
            let is_wanted = modals.question.is_none() && (has_field || modals.wants_keyboard());
            TypeAhead::note(ui.ctx(), is_on_canvas, focused != self.focused || is_wanted);
        }
    }
}

fn action_of(
    event: &Event,
    tabs: &mut Tabs,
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
                    keys::press(&mut tabs.editing().ok()?.tab.view, *key, *modifiers)
                }
                None => None,
            }
        }
        _ => None,
    }
}
