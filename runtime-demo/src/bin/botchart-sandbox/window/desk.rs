//! The editor beside the match, and what it is told of it.

use botchart::files::normalize;
use botchart_editor::Editor;
use egui::{Panel, Ui};

use super::action::Action;
use crate::game::Game;
use crate::home::{Home, Homes};

pub(super) struct Desk {
    home: Home,
    /// What to say of machines that are not the user's own copies.
    offer: Option<&'static str>,
}

impl Desk {
    /// Ties the editor to a game whose files may be other ones than before. A built-in machine is saved to `home`.
    pub(super) fn new(editor: &mut Editor, game: &Game, homes: &Homes) -> Self {
        let home = homes.first();
        let (folders, machines) = (game.reloader.folders.clone(), home.machines.clone());
        // A new machine belongs among the others, and not among the scenarios.
        let mut projects =
            folders.searched().iter().filter(|it| normalize(it) != normalize(&home.scenarios));
        let project = projects.next().or(folders.searched().first());
        project.inspect(|folder| editor.open(folder));
        let is_project =
            |it: &Home| project.is_some_and(|at| normalize(at) == normalize(&it.machines));
        let offer = if game.has_built_in_machines() {
            Some("These bots are built in. Copies, and edits that you save, go to")
        } else {
            let words = "These bots, and new ones, are in the program's folder. Copies go to";
            homes.0[1..].iter().any(is_project).then_some(words)
        };
        folders.scenario_path().inspect(|path| editor.include(path));
        editor.begin_game(move |file| folders.folder_of(file).unwrap_or(&machines).clone());
        Self { home: home.clone(), offer }
    }

    pub(super) fn show(
        &self,
        ui: &mut Ui,
        editor: &mut Editor,
        game: &mut Game,
        actions: &mut Vec<Action>,
    ) {
        if let Some(words) = self.offer {
            Panel::top("built in").show(ui, |ui| self.offer_copies(ui, words, actions));
        }
        let events = editor.show_game(ui, &mut game.session.debugger);
        actions.extend(events.into_iter().map(Action::Editor));
    }

    fn offer_copies(&self, ui: &mut Ui, words: &str, actions: &mut Vec<Action>) {
        ui.horizontal_wrapped(|ui| {
            let help = "Writes all shipped machines and scenarios, and replaces no file";
            if ui.button("Make editable copies").on_hover_text(help).clicked() {
                actions.push(Action::CopyOut);
            }
            ui.label(format!("{words} {}.", normalize(&self.home.machines).display()));
        });
    }
}
