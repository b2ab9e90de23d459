//! The editor beside the match, and what it is told of it.

use botchart_editor::Editor;
use egui::Ui;

use super::action::Action;
use crate::game::Game;

/// Ties the editor to a game whose files may be other ones than before.
pub(super) fn open_project(editor: &mut Editor, game: &Game) {
    let folders = game.reloader.folders.clone();
    folders.first().inspect(|folder| editor.open(folder));
    folders.scenario_path().inspect(|path| editor.include(path));
    editor.begin_game(move |file| folders.folder_of(file).cloned().unwrap_or_default());
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, game: &mut Game, actions: &mut Vec<Action>) {
    if game.reloader.folders.first().is_none() {
        return offer_copy(ui, actions);
    }
    actions
        .extend(editor.show_game(ui, &mut game.session.debugger).into_iter().map(Action::Editor));
}

fn offer_copy(ui: &mut Ui, actions: &mut Vec<Action>) {
    egui::CentralPanel::default_margins().show(ui, |ui| {
        ui.vertical_centered(|ui| {
            ui.add_space(ui.available_height() * 0.35);
            ui.heading("These bots are built in");
            ui.label("To see how they think, and to change them while they play, copy them out.");
            ui.add_space(12.0);
            if ui.button("Copy the machines out").clicked() {
                actions.push(Action::CopyOut);
            }
            let folder = std::env::current_dir().unwrap_or_default();
            ui.weak(format!("Makes `machines` and `scenarios` in {}", folder.display()));
        });
    });
}
