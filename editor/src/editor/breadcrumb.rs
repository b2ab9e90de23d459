//! The bar above the canvas: the way back out of what is opened, and the commonest commands.

use super::Tab;
use crate::action::{Action, FileAction};
use crate::command::{self, Command};
use crate::workspace::Workspace;
use egui::{Align, Layout, Ui};

pub(super) fn breadcrumb(
    ui: &mut Ui,
    tabs: &[Tab],
    index: usize,
    workspace: &Workspace,
    actions: &mut Vec<Action>,
) {
    let (tab, view) = (&tabs[index], &tabs[index].view);
    let hosts = std::iter::successors(tab.opened_from, |id| {
        tabs.iter().find(|tab| tab.file == *id)?.opened_from
    })
    .take(tabs.len() - 1);
    let stem = |id| {
        workspace
            .file(id)
            .and_then(|file| file.path.file_stem())
            .unwrap_or_default()
            .display()
            .to_string()
    };
    let states = view.outline.lineage(view.top_state()).map(|state| {
        (
            if state == 0 { stem(tab.file) } else { view.outline.states[state].name.clone() },
            Action::OpenState(state),
        )
    });
    let crumbs: Vec<(String, Action)> =
        states.chain(hosts.map(|id| (stem(id), FileAction::Show(id).into()))).collect();
    ui.allocate_ui_with_layout(
        egui::vec2(ui.available_width(), 22.0),
        Layout::right_to_left(Align::Center),
        |ui| {
            let trial = if tab.trial.is_some() { "Stop trying" } else { "Try" };
            let tools = [
                (trial, Command::Try),
                ("Fit", Command::Fit),
                ("Tidy", Command::Tidy),
                ("+ Layer", Command::AddLayer),
                ("+ State", Command::AddState),
            ];
            tools
                .into_iter()
                .for_each(|(text, command)| command::button(ui, text, command, actions));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                for (place, (name, action)) in crumbs.into_iter().rev().enumerate() {
                    if place > 0 {
                        ui.label("›");
                    }
                    if ui
                        .add(egui::Button::new(&name).frame_when_inactive(false).truncate())
                        .accessible_name(format!("Back to {name}"))
                        .clicked()
                    {
                        actions.push(action);
                    }
                }
            });
        },
    );
}
