//! The list of problems.

use super::form::Form;
use super::{dim, entry};
use crate::action::Action;
use crate::chart::Palette;
use crate::project::fixes;
use crate::workspace::normalize;
use botchart::Problem;
use egui::{RichText, Ui};
use std::path::Path;

const MAX_SHOWN: usize = 100;

impl Form<'_> {
    /// `imported` is what an import could not carry over.
    pub(crate) fn problem_list(&mut self, ui: &mut Ui, imported: &[Problem]) {
        let problems = &self.review.checked.problems;
        if problems.is_empty() && imported.is_empty() {
            dim(ui, "No problems.");
        }
        for (index, problem) in problems.iter().enumerate().take(MAX_SHOWN) {
            let file = normalize(Path::new(&problem.file));
            let is_own = file == self.review.path;
            let state = self
                .outline
                .around(&problem.pointer)
                .map(|state| &self.outline.states[state].path)
                .filter(|path| is_own && !path.is_empty());
            let place = state
                .cloned()
                .unwrap_or_else(|| file.file_name().unwrap_or_default().display().to_string());
            ui.push_id(index, |ui| {
                if entry(ui, &place, &format!("line {}", problem.line), false)
                    .accessible_name(format!("Go to {place}"))
                    .clicked()
                {
                    self.actions.push(Action::Reveal(Some(file), problem.pointer.clone()));
                }
                describe(ui, problem);
                if is_own {
                    self.fixes(ui, problem);
                }
                ui.separator();
            });
        }
        if problems.len() > MAX_SHOWN {
            dim(ui, format!("and {} more", problems.len() - MAX_SHOWN));
        }
        for problem in imported.iter().take(MAX_SHOWN) {
            dim(
                ui,
                format!(
                    "Imported from {}, line {}",
                    Path::new(&problem.file).file_name().unwrap_or_default().display(),
                    problem.line
                ),
            );
            describe(ui, problem);
            ui.separator();
        }
    }

    pub(super) fn fixes(&mut self, ui: &mut Ui, problem: &Problem) {
        let fixes = fixes(problem, self.document, self.lookup);
        if !fixes.is_empty() {
            ui.horizontal_wrapped(|ui| {
                let taken = fixes.into_iter().filter(|(label, _)| ui.small_button(label).clicked());
                self.actions.extend(taken.map(|(_, edits)| Action::Edit(edits)));
            });
        }
    }
}

pub(super) fn describe(ui: &mut Ui, problem: &Problem) {
    ui.add(
        egui::Label::new(RichText::new(&problem.message).color(Palette::of(ui).severity(problem)))
            .wrap(),
    );
    if !problem.remedy.is_empty() {
        dim(ui, &problem.remedy);
    }
}
