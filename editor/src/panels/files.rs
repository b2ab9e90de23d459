//! The project browser, and the page that is shown while nothing is open.

use crate::commands::{Action, Command, command};
use crate::widgets::{dim, entry, heading, icon_button};
use crate::workspace::{Workspace, file_name, file_stem};
use egui::Ui;
use std::path::{Path, PathBuf};

/// Among more files than this, folders start closed.
const UNFOLDED: usize = 100;

pub(crate) fn browser(
    ui: &mut Ui,
    workspace: &Workspace,
    current: Option<&Path>,
    actions: &mut Vec<Action>,
) {
    let title = workspace.folder.as_deref().map_or("No folder".to_owned(), file_name);
    if heading(ui, &title, |ui| icon_button(ui, "+", Command::New.label())) {
        actions.push(Command::New.into());
    }
    let Some(folder) = &workspace.folder else {
        return command::button(ui, "Open folder…", Command::OpenFolder, actions);
    };
    if workspace.listing.is_cut {
        dim(ui, "This folder is too large to list in full. Open the one that holds the machines.");
    }
    egui::ScrollArea::vertical()
        .auto_shrink(false)
        .show(ui, |ui| level(ui, folder, &workspace.listing.files, current, actions));
}

/// Lists files that are all below `folder`, those of each subfolder together.
fn level(
    ui: &mut Ui,
    folder: &Path,
    paths: &[PathBuf],
    current: Option<&Path>,
    actions: &mut Vec<Action>,
) {
    let first_part =
        |path: &PathBuf| Some(folder.join(path.strip_prefix(folder).ok()?.iter().next()?));
    for group in paths.chunk_by(|a, b| first_part(a) == first_part(b)) {
        let Some(path) = first_part(&group[0]) else { continue };
        if path != group[0] {
            let header = egui::CollapsingHeader::new(file_name(&path));
            let header = header.default_open(paths.len() <= UNFOLDED);
            header.show(ui, |ui| level(ui, &path, group, current, actions));
        } else if entry(ui, &file_stem(&path), "", current == Some(&path)).clicked() {
            actions.push(Action::Open(path));
        }
    }
}

pub(crate) fn start_page(ui: &mut Ui, workspace: &Workspace, actions: &mut Vec<Action>) {
    ui.set_max_width(ui.available_width().min(520.0));
    ui.add_space(24.0);
    ui.heading("botchart");
    ui.horizontal(|ui| {
        [Command::New, Command::Open, Command::OpenFolder]
            .map(|command| command::button(ui, command.label(), command, actions))
    });
    dim(ui, "Open also takes SCXML and XState files.");
    if !workspace.storage.recent.is_empty() {
        heading(ui, "Recent", |_| {});
    }
    for path in &workspace.storage.recent {
        let folder = path.parent().unwrap_or(path).to_string_lossy();
        if entry(ui, &file_name(path), &folder, false).clicked() {
            actions.push(Action::Open(path.clone()));
        }
    }
}
