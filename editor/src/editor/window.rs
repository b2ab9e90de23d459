//! A pane in a window of its own. Where the host can open no other window, it floats over the editor.

use crate::commands::{Action, Command};
use crate::widgets::is_draft;
use egui::{
    CentralPanel, Context, Event, Id, Key, Ui, ViewportBuilder, ViewportClass, ViewportCommand,
    ViewportId,
};

#[derive(Default)]
pub(super) struct Window {
    pub is_open: bool,
    /// Its widget that has the keyboard. Each window has its own.
    focused: Option<Id>,
    /// What the keyboard did in this frame.
    pub handover: Option<Handover>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Handover {
    /// It is on its way from the chart to this window.
    Taken,
    /// It went to another of this window's widgets, or the mouse let go of one.
    Moved,
    /// It is on its way back.
    Returned,
}

impl Window {
    /// With `wants_keys` it comes to the front, since one of its fields was asked for.
    pub(super) fn show(
        &mut self,
        ctx: &Context,
        (title, size): (&str, [f32; 2]),
        wants_keys: bool,
        actions: &mut Vec<Action>,
        contents: impl FnOnce(&mut Ui, &mut Vec<Action>),
    ) {
        let (home, mut contents) = (ctx.viewport_id(), Some(contents));
        let builder = ViewportBuilder::default().with_title(title).with_inner_size(size);
        let builder = builder.with_min_inner_size([280.0, 160.0]);
        ctx.show_viewport_immediate(ViewportId::from_hash_of(title), builder, |ui, class| {
            let (is_apart, earlier) = (class == ViewportClass::Immediate, actions.len());
            let is_done = ui.input(|it| it.key_pressed(Key::Enter) || it.key_pressed(Key::Escape));
            let pressed = if is_apart { take_commands(ui) } else { Vec::new() };
            super::style(ui);
            if let Some(contents) = contents.take() {
                CentralPanel::default_margins().show(ui, |ui| contents(ui, actions));
            }
            if !is_apart {
                return;
            }
            let goes_on = actions[earlier..].iter().any(|it| matches!(it, Action::Reveal(_)));
            actions.extend(pressed.into_iter().map(Action::Run));
            self.is_open = !ui.input(|input| input.viewport().close_requested());
            let focused = ui.memory(|memory| memory.focused());
            let has_moved = std::mem::replace(&mut self.focused, focused) != focused;
            if wants_keys && !ui.input(|input| input.focused) {
                ui.ctx().send_viewport_cmd(ViewportCommand::Focus);
                self.handover = Some(Handover::Taken);
            } else if is_done && focused.is_none() && !goes_on || !self.is_open {
                ui.ctx().send_viewport_cmd_to(home, ViewportCommand::Focus);
                self.handover = Some(Handover::Returned);
            } else if has_moved || ui.input(|input| input.pointer.any_released()) {
                self.handover = Some(Handover::Moved);
            }
        });
    }
}

/// Takes the shortcuts that work wherever the keyboard is.
fn take_commands(ui: &Ui) -> Vec<Command> {
    let draft = ui.memory(|memory| memory.focused()).filter(|id| is_draft(ui.ctx(), *id));
    let mut commands = Vec::new();
    ui.input_mut(|input| {
        input.events.retain(|event| {
            let Event::Key { key, modifiers, pressed: true, .. } = event else { return true };
            let command = Command::of_key(*key, *modifiers).filter(|it| it.is_global());
            let command = command
                .filter(|it| draft.is_none() || !matches!(it, Command::Undo | Command::Redo));
            commands.extend(command);
            command.is_none()
        })
    });
    if let Some(id) = draft.filter(|_| !commands.is_empty()) {
        // Leaving the field puts its text in the document before the command runs.
        ui.memory_mut(|memory| memory.surrender_focus(id));
    }
    commands
}
