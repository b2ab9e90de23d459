//! The controls of a game that the editor is attached to.

use super::run::Running;
use super::{entry, heading};
use crate::action::GameAction;
use crate::command::{self, Command};
use crate::running::Attachment;
use egui::Ui;

impl Running<'_> {
    pub(super) fn attached(&mut self, ui: &mut Ui, game: &Attachment) {
        heading(ui, &format!("Game on port {}", game.port), |ui| {
            command::button(ui, "Detach", Command::Detach, self.actions)
        });
        ui.horizontal_wrapped(|ui| {
            command::button(
                ui,
                if game.client.is_paused() { "Resume" } else { "Pause" },
                Command::Pause,
                self.actions,
            );
            command::button(ui, "Step", Command::Step, self.actions);
            command::button(ui, "Push edits", Command::Push, self.actions);
            if ui.button("Watch a bot…").clicked() {
                self.actions.push(GameAction::ListBots(None).into());
            }
        });
        for (index, crowd) in game.client.crowds().iter().enumerate() {
            if entry(
                ui,
                crowd.machine.name(),
                &format!("{} bots, tick {}", crowd.bots, crowd.ticks),
                index == game.followed,
            )
            .clicked()
            {
                self.actions.push(GameAction::Follow(index).into());
            }
        }
    }
}
