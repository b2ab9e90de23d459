//! The bar at the top: which match, and what to show of it.

use std::path::Path;

use botchart_sandbox::shipped_scenarios;
use clap::ValueEnum;
use egui::containers::menu::{MenuBar, MenuButton, MenuConfig};
use egui::{Align, DragValue, Layout, PopupCloseBehavior, Ui};

use super::action::{Action, Subject};
use crate::arguments::{Overlay, Play};
use crate::game::Game;

const HELP: [(&str, &str); 10] = [
    ("Click a bot", "watch it in the editor"),
    ("Point at a bot", "see its tag and its senses"),
    ("Drag a bot or cover", "move it"),
    ("Right-click", "spawn, remove, or play as a character"),
    ("Drag, right-drag, wheel", "orbit, pan, zoom"),
    ("Space", "pause and play"),
    ("Left, Right", "step by a tick"),
    ("Shift with them", "step by a change of state"),
    ("Drag, wheel on the timeline", "scrub, zoom"),
    ("Rewind, edit, save, play", "compare with the old run"),
];

/// What the window shows.
pub(super) struct Shown<'a> {
    pub(super) overlays: &'a mut Vec<Overlay>,
    pub(super) editor: &'a mut bool,
    /// The name of the scenario that is being edited.
    pub(super) workshop: Option<&'a str>,
    pub(super) has_scenario_edits: bool,
}

pub(super) fn show(
    ui: &mut Ui,
    game: &Game,
    options: &Play,
    shown: Shown,
    actions: &mut Vec<Action>,
) {
    MenuBar::new().ui(ui, |ui| {
        // A recording and a lockstep link are both about one match.
        ui.add_enabled_ui(!game.is_recording() && game.lockstep.is_none(), |ui| {
            choose_match(ui, game, options, shown.workshop, actions);
            let label =
                if shown.has_scenario_edits { "Edit scenario •" } else { "Edit scenario" };
            if ui.selectable_label(shown.workshop.is_some(), label).clicked() {
                let edit = Action::Edit(Subject::Current);
                actions.push(if shown.workshop.is_some() { Action::ShowMatch } else { edit });
            }
        });
        if shown.workshop.is_some() {
            return actions
                .extend(ui.button("Back to the match").clicked().then_some(Action::ShowMatch));
        }
        ui.separator();
        let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        MenuButton::new("Overlays")
            .config(stays_open)
            .ui(ui, |ui| choose_overlays(ui, shown.overlays));
        ui.toggle_value(shown.editor, "Editor");
        ui.menu_button("Help", |ui| {
            egui::Grid::new("help").show(ui, |ui| {
                for (gesture, effect) in HELP {
                    ui.strong(gesture);
                    ui.label(effect);
                    ui.end_row();
                }
            });
        });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if game.is_recording() {
                ui.colored_label(ui.visuals().error_fg_color, "Recording");
            }
            let status = game.lockstep.as_ref().map(|lockstep| lockstep.status());
            ui.add(
                egui::Label::new(
                    status.as_ref().unwrap_or(&game.session.world().scenario().spec().about),
                )
                .truncate(),
            );
        });
    });
}

fn choose_match(
    ui: &mut Ui,
    game: &Game,
    options: &Play,
    edited: Option<&str>,
    actions: &mut Vec<Action>,
) {
    let seed = game.session.tape().seed;
    let name = &game.session.world().scenario().spec().name;
    ui.menu_button(format!("Scenario: {}", edited.unwrap_or(name)), |ui| {
        for name in shipped_scenarios() {
            if ui.selectable_label(options.scenario == Path::new(name), name).clicked() {
                actions.push(Action::Open(name.into(), None));
            }
        }
        ui.separator();
        for file in options.homes.own_scenarios() {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            if ui.selectable_label(options.scenario == file, name).clicked() {
                actions.push(Action::Open(file, None));
            }
        }
        let copy = format!("Edit a copy of {name}");
        for (label, subject) in [("New scenario", Subject::Blank), (&copy, Subject::Copy)] {
            actions.extend(ui.button(label).clicked().then_some(Action::Edit(subject)));
        }
        if ui.button("Open a file…").clicked() {
            let file = rfd::FileDialog::new().add_filter("Scenario", &["json"]).pick_file();
            actions.extend(file.map(|file| Action::Open(file, None)));
        }
    });
    if options.replay.is_none() {
        let id = ui.scope_id().with(("seed", seed));
        let mut next = ui.data(|data| data.get_temp(id)).unwrap_or(seed);
        ui.add(DragValue::new(&mut next).prefix("seed "))
            .on_hover_text("Decides the match after the next restart");
        ui.data_mut(|data| data.insert_temp(id, next));
        if ui.button("Restart").clicked() {
            ui.data_mut(|data| data.remove::<u64>(id));
            actions.push(Action::Open(options.scenario.clone(), Some(next)));
        }
    }
}

fn choose_overlays(ui: &mut Ui, shown: &mut Vec<Overlay>) {
    for &overlay in Overlay::value_variants() {
        let mut on = shown.contains(&overlay);
        let help =
            overlay.to_possible_value().and_then(|value| Some(value.get_help()?.to_string()));
        if ui
            .checkbox(&mut on, format!("{overlay:?}"))
            .on_hover_text(help.unwrap_or_default())
            .changed()
        {
            shown.retain(|&other| other != overlay);
            shown.extend(on.then_some(overlay));
        }
    }
}
