//! The bars above the chart: the menus, the tabs and the breadcrumb.

use super::Tabs;
use crate::commands::{Action, Command, FileAction, command};
use crate::workspace::file_stem;
use egui::{Align, Layout, Ui};

pub(super) fn menus(ui: &mut Ui, tabs: &Tabs, actions: &mut Vec<Action>) {
    use Command::*;
    egui::MenuBar::new().ui(ui, |ui| {
        ui.menu_button("File", |ui| {
            command::menu(ui, &[&[New, Open, OpenFolder]], actions);
            ui.menu_button("Recent", |ui| {
                let recent = tabs.workspace.storage.recent.iter();
                let picked = recent.filter(|path| ui.button(path.to_string_lossy()).clicked());
                actions.extend(picked.map(|path| Action::Open(path.clone())));
            });
            command::menu(ui, &[&[], &[Save, SaveAs, SaveAll, Export], &[Close]], actions);
        });
        let edit: &[&[Command]] = &[
            &[Undo, Redo],
            &[Cut, Copy, Paste, Duplicate, Delete, SelectAll],
            &[SetField, Declare, Fix],
            &[Rename, FindUses, Search, Palette],
        ];
        let chart: &[&[Command]] = &[
            &[AddState, AddChild, AddLayer, Connect, AddReaction, AddNote],
            &[MakeInitial, Wrap, MoveInto, Extract, Raise, Lower],
            &[Tidy],
        ];
        let view: &[&[Command]] = &[
            &[Fit, Follow, ZoomIn, ZoomOut],
            &[Collapse, Enter, Leave],
            &[ToggleFiles, TogglePanel, ToggleTheme],
            &[MovePanel, MoveTimeline],
        ];
        let run: &[&[Command]] = &[
            &[Try, Attach, Push, Detach],
            &[Pause, Step, StepBack, NextChange, PreviousChange, Breakpoint],
            &[ListBots, FindBots, FindInRun, ToggleMap, ToggleHeat],
            &[Compare, SaveTest],
        ];
        for (title, groups) in [("Edit", edit), ("Chart", chart), ("View", view), ("Debug", run)] {
            ui.menu_button(title, |ui| command::menu(ui, groups, actions));
        }
        ui.separator();
        egui::ScrollArea::horizontal()
            .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden)
            .show(ui, |ui| tab_bar(ui, tabs, actions));
    });
}

fn tab_bar(ui: &mut Ui, tabs: &Tabs, actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing.x = 0.0;
    for file in tabs.list.iter().filter_map(|tab| tabs.workspace.file(tab.file)) {
        let is_current = tabs.current == Some(file.id);
        let mark = if file.is_dirty() || file.recovered.is_some() { " •" } else { "" };
        let label = file.name() + mark;
        let response =
            ui.selectable_label(is_current, label).on_hover_text(file.path.to_string_lossy());
        let shown = ui.scope_id().with("current tab");
        if is_current
            && ui.data_mut(|data| data.get_temp_mut_or(shown, None).replace(file.id))
                != Some(file.id)
        {
            response.scroll_to_me(None);
        }
        if ui.button("×").accessible_name(format!("Close {}", file.name())).clicked()
            || response.middle_clicked()
        {
            actions.push(FileAction::Close(file.id).into());
        } else if response.clicked() {
            actions.push(FileAction::Show(file.id).into());
        }
        ui.add_space(8.0);
    }
}

/// The way back out of what is opened, and the commonest commands.
pub(super) fn breadcrumb(ui: &mut Ui, tabs: &Tabs, actions: &mut Vec<Action>) {
    let Some(tab) = tabs.tab() else { return };
    let (view, workspace, tabs) = (&tab.view, &tabs.workspace, &tabs.list);
    let hosts = std::iter::successors(tab.opened_from, |id| {
        tabs.iter().find(|tab| tab.file == *id)?.opened_from
    })
    .take(tabs.len() - 1);
    let stem = |id| workspace.file(id).map(|file| file_stem(&file.path)).unwrap_or_default();
    let states = view.outline.ancestors(view.top_state()).map(|index| {
        let state = &view.outline.states[index];
        let name = if index == 0 { stem(tab.file) } else { state.name.clone() };
        (name, Action::OpenState(state.pointer.clone()))
    });
    let crumbs: Vec<(String, Action)> =
        states.chain(hosts.map(|id| (stem(id), FileAction::Show(id).into()))).collect();
    let size = egui::vec2(ui.available_width(), 22.0);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        let trial = if tab.trial.is_some() { "Stop trying" } else { "Try" };
        let tools = [
            (trial, Command::Try),
            ("Fit", Command::Fit),
            ("Tidy", Command::Tidy),
            ("+ Layer", Command::AddLayer),
            ("+ State", Command::AddState),
        ];
        tools.into_iter().for_each(|(text, command)| command::button(ui, text, command, actions));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            for (place, (name, action)) in crumbs.into_iter().rev().enumerate() {
                if place > 0 {
                    ui.label("›");
                }
                let button = egui::Button::new(&name).frame_when_inactive(false).truncate();
                if ui.add(button).accessible_name(format!("Back to {name}")).clicked() {
                    actions.push(action);
                }
            }
        });
    });
}
