//! The list of problems.

use super::form::Form;
use crate::chart::Palette;
use crate::commands::Action;
use crate::project::fixes;
use crate::widgets::{dim, entry};
use crate::workspace::{file_name, normalize};
use botchart::Problem;
use botchart::script::Script;
use egui::{RichText, Ui};
use std::path::Path;

const MAX_SHOWN: usize = 100;

/// `imported` is what an import could not carry over.
pub(crate) fn page(form: &mut Form, ui: &mut Ui, imported: &[Problem]) {
    let problems = &form.review.checked.problems;
    if problems.is_empty() && imported.is_empty() {
        dim(ui, "No problems.");
    }
    for (index, problem) in problems.iter().enumerate().take(MAX_SHOWN) {
        let file = normalize(Path::new(&problem.file));
        let is_own = file == form.review.path;
        let state =
            form.outline.state_around(&problem.pointer).filter(|it| is_own && !it.path.is_empty());
        let place = state.map_or_else(|| file_name(&file), |state| state.path.clone());
        ui.push_id(index, |ui| {
            let line = entry(ui, &place, &format!("line {}", problem.line), false);
            if line.accessible_name(format!("Go to {place}")).clicked() {
                form.actions.push(Action::RevealIn(file, problem.pointer.clone().into()));
            }
            describe(ui, problem);
            if is_own {
                fix_buttons(form, ui, problem);
            }
            if !problem.script.is_empty() && ui.small_button("Play how").clicked() {
                form.actions.extend(Script::parse("", &problem.script).ok().map(Action::Play));
            }
            ui.separator();
        });
    }
    if problems.len() > MAX_SHOWN {
        dim(ui, format!("and {} more", problems.len() - MAX_SHOWN));
    }
    for problem in imported.iter().take(MAX_SHOWN) {
        let file = file_name(Path::new(&problem.file));
        dim(ui, format!("Imported from {file}, line {}", problem.line));
        describe(ui, problem);
        ui.separator();
    }
}

pub(super) fn fix_buttons(form: &mut Form, ui: &mut Ui, problem: &Problem) {
    let fixes = fixes(problem, form.document, form.outline);
    if !fixes.is_empty() {
        ui.horizontal_wrapped(|ui| {
            let taken = fixes.into_iter().filter(|(label, _)| ui.small_button(label).clicked());
            form.actions.extend(taken.map(|(_, edits)| Action::Edit(edits)));
        });
    }
}

pub(super) fn describe(ui: &mut Ui, problem: &Problem) {
    let message = RichText::new(&problem.message).color(Palette::of(ui).severity(problem));
    ui.add(egui::Label::new(message).wrap());
    if !problem.remedy.is_empty() {
        dim(ui, &problem.remedy);
    }
}
