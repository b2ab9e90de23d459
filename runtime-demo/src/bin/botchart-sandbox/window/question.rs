//! The question before a scenario's edits would be lost.

use egui::{Context, Id, Modal};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    Save,
    Discard,
    Cancel,
}

pub(super) fn ask(context: &Context, scenario: &str) -> Option<Answer> {
    let choices = [
        ("Save the scenario", Answer::Save),
        ("Discard its edits", Answer::Discard),
        ("Keep editing", Answer::Cancel),
    ];
    let shown = Modal::new(Id::unique("scenario question")).show(context, |ui| {
        ui.label(format!("The scenario {scenario} has edits that are not saved."));
        ui.add_space(8.0);
        ui.horizontal(|ui| choices.map(|(label, it)| ui.button(label).clicked().then_some(it)))
            .inner
    });
    let is_dismissed = shown.should_close();
    shown.inner.into_iter().flatten().next().or(is_dismissed.then_some(Answer::Cancel))
}
