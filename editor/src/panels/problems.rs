//! The list of problems.

use super::form::Form;
use crate::chart::Palette;
use crate::commands::{Action, Picker};
use crate::project::{Fix, Review, fixes, wording};
use crate::widgets::{dim, entry};
use crate::workspace::{file_name, normalize};
use botchart::Problem;
use botchart::format::key_at;
use botchart::outline::{ResolvedOutline, within};
use botchart::script::Script;
use egui::{RichText, Ui};
use serde_json::Value;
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
            let field = key_at(&problem.pointer).map_or("", |(key, _)| key.label);
            let line = entry(ui, &place, field, false);
            if line.accessible_name(format!("Go to {place}")).clicked() {
                form.actions.push(Action::RevealIn(file, problem.pointer.clone().into()));
            }
            explain(form, ui, problem, None, |form, ui| {
                if is_own {
                    fix_buttons(form, ui, problem);
                } else {
                    play_button(form, ui, problem);
                }
            });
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

/// Every fix of the file's problems, those of the selection first.
pub(crate) fn picker(
    document: &Value,
    outline: &ResolvedOutline,
    review: &Review,
    selected: &str,
) -> Picker {
    let mut problems = Vec::from_iter(review.own_problems());
    problems.sort_by_key(|it| (!within(&it.pointer, selected), it.severity));
    let choices = problems.into_iter().take(MAX_SHOWN).flat_map(|problem| {
        let [message, _] = wording::of(problem, review, outline);
        let fixes = fixes(problem, review, document, outline).into_iter();
        fixes.map(move |fix| (fix.label(), message.clone(), Action::Fix(fix)))
    });
    Picker::list("Fix", choices)
}

pub(super) fn fix_buttons(form: &mut Form, ui: &mut Ui, problem: &Problem) {
    let fixes = fixes(problem, form.review, form.document, form.outline);
    if fixes.is_empty() && problem.script.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        let mut is_declaring = false;
        for fix in fixes {
            let text = match &fix {
                Fix::Edits(label, _) => label,
                Fix::Variable(_, role) => {
                    if !std::mem::replace(&mut is_declaring, true) {
                        ui.label("Declare as");
                    }
                    role.unwrap_or("variable")
                }
            };
            if ui.small_button(text).accessible_name(fix.label()).clicked() {
                form.actions.push(Action::Fix(fix));
            }
        }
        play_button(form, ui, problem);
    });
}

fn play_button(form: &mut Form, ui: &mut Ui, problem: &Problem) {
    if !problem.script.is_empty() && ui.small_button("Play how").clicked() {
        form.actions.extend(Script::parse("", &problem.script).ok().map(Action::Play));
    }
}

/// A problem of a machine in the editor's words, after the label of its field: the message, the buttons and the remedy.
pub(super) fn explain(
    form: &mut Form,
    ui: &mut Ui,
    problem: &Problem,
    field: Option<&str>,
    buttons: impl FnOnce(&mut Form, &mut Ui),
) {
    let [message, remedy] = wording::of(problem, form.review, form.outline);
    let message = field.map_or(String::new(), |field| format!("{field}: ")) + &message;
    ui.add(
        egui::Label::new(RichText::new(message).color(Palette::of(ui).severity(problem))).wrap(),
    );
    buttons(form, ui);
    if !remedy.is_empty() {
        dim(ui, remedy);
    }
}

/// A problem in the engine's own words.
pub(super) fn describe(ui: &mut Ui, problem: &Problem) {
    let message = RichText::new(&problem.message).color(Palette::of(ui).severity(problem));
    ui.add(egui::Label::new(message).wrap());
    if !problem.remedy.is_empty() {
        dim(ui, &problem.remedy);
    }
}
