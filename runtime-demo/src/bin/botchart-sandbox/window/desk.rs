//! The editor beside the match, and what it is told of it.

use std::path::PathBuf;

use botchart_editor::{Editor, Live};
use botchart_sandbox::{Brains, CharacterId, World};
use egui::Ui;

use super::action::Action;
use super::breakpoints::Breakpoints;
use crate::game::Game;

pub(super) struct Desk {
    pub(super) editor: Editor,
    pub(super) breakpoints: Breakpoints,
    /// The crowd whose machine is shown, by its index in the world.
    live: Option<(usize, Live)>,
    /// Its file. After a rewind another machine may take its index.
    file: String,
    /// The file to show in the editor, once nobody types there.
    to_open: Option<PathBuf>,
    /// Ticks up to this one are in the heat map already, and are not counted again after a rewind.
    counted: u64,
}

impl Desk {
    pub(super) fn new(editor: Editor) -> Self {
        Self {
            editor,
            breakpoints: Breakpoints::default(),
            live: None,
            file: String::new(),
            to_open: None,
            counted: 0,
        }
    }

    pub(super) fn open_project(&mut self, game: &Game) {
        self.live = None;
        if let Some(folder) = game.reloader.folders.first() {
            self.editor.open(folder);
        }
        game.reloader.folders.scenario_path().inspect(|path| self.editor.include(path));
    }

    /// Opens the watched bot's machine, unless it is the one that is followed already.
    pub(super) fn follow(&mut self, game: &Game) {
        let world = game.session.world();
        let Some(mind) = game.session.watched().and_then(|id| world.character(id)?.mind) else {
            return;
        };
        let brains = world.crowds()[mind.crowd];
        if self.file != brains.file
            || self.live.as_ref().is_none_or(|(crowd, _)| *crowd != mind.crowd)
        {
            let mut live = Live::new(brains.crowd.machine());
            live.folder = folder_of(game, brains.file);
            (self.live, self.counted) = (Some((mind.crowd, live)), 0);
            brains.file.clone_into(&mut self.file);
            self.to_open = game.reloader.folders.path_of(brains.file);
        }
    }

    pub(super) fn before_step(&mut self, game: &Game) {
        self.breakpoints
            .arm(self.editor.breakpoints(), game.session.world(), |file| folder_of(game, file));
    }

    /// Takes in a step that has just been played.
    pub(super) fn record(&mut self, world: &World) {
        let Some((crowd, live)) = &mut self.live else { return };
        let Some(brains) = world.crowds().get(*crowd).copied() else { return };
        if world.tick() > self.counted || live.machine != *brains.crowd.machine() {
            self.counted = world.tick();
            live.record(brains.crowd);
        } else {
            live.show(brains.crowd.trace());
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, game: &Game, actions: &mut Vec<Action>) {
        if game.reloader.folders.first().is_none() {
            return offer_copy(ui, actions);
        }
        if let Some(path) = self.to_open.take_if(|_| !ui.ctx().text_edit_focused()) {
            self.editor.open(path);
        }
        let live = self.live_at(game.session.world(), game.session.watched());
        self.editor.set_live(live);
        actions.extend(self.editor.show(ui).into_iter().map(Action::Editor));
    }

    /// The bots of the followed machine that are in a state.
    pub(super) fn bots_in(&self, world: &World, path: &str) -> Vec<CharacterId> {
        let crowd = self.live.as_ref().map(|(crowd, _)| *crowd);
        let followed = world
            .characters()
            .iter()
            .filter(|character| character.mind.map(|mind| mind.crowd) == crowd);
        let is_there = |id: &CharacterId| {
            world.bot_of(*id).is_some_and(|(brains, bot)| {
                brains.crowd.active(bot).into_iter().flatten().any(|state| state.path == path)
            })
        };
        followed.map(|character| character.id).filter(is_there).collect()
    }

    /// The chart as of the tick that is shown, which may have been reached by scrubbing.
    pub(super) fn live_at(&mut self, world: &World, watched: Option<CharacterId>) -> Option<Live> {
        let (crowd, live) = self.live.as_mut()?;
        let Brains { crowd, first_tick, .. } = *world.crowds().get(*crowd)?;
        live.first_tick = first_tick;
        live.bot = watched.and_then(|id| Some(world.character(id)?.name.to_string()));
        live.show(watched.and_then(|id| world.trace(id)));
        if live.machine == *crowd.machine() {
            live.counts = live.machine.states().iter().map(|state| crowd.count(state.id)).collect();
        }
        Some(live.clone())
    }
}

/// What the names in a machine are relative to.
fn folder_of(game: &Game, file: &str) -> PathBuf {
    game.reloader.folders.folder_of(file).map(PathBuf::from).unwrap_or_default()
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
