//! The list of rules, each with its verdict.

use crate::chart::Palette;
use crate::commands::Action;
use crate::project::{Review, Standing, Verdicts};
use crate::widgets::dim;
use crate::workspace::normalize;
use botchart::prove::{self, Options, Verdict};
use botchart::{Machine, Rule};
use egui::{Button, Label, RichText, Ui};
use std::path::Path;

const MAX_SHOWN: usize = 200;

pub(crate) fn title(ui: &Ui, verdicts: &Verdicts) -> RichText {
    match verdicts.broken() {
        0 => RichText::new("Rules"),
        count => RichText::new(format!("Rules {count}")).color(Palette::of(ui).error),
    }
}

pub(crate) fn page(ui: &mut Ui, review: &Review, verdicts: &Verdicts, actions: &mut Vec<Action>) {
    let Some(machine) = &review.checked.machine else {
        dim(ui, "Rules are searched in a machine that has no errors.");
        return;
    };
    if machine.rules().is_empty() {
        dim(
            ui,
            "A rule says what a bot must never do. Add one on the Data page, under Declare more.",
        );
        return;
    }
    for rule in machine.rules().iter().take(MAX_SHOWN) {
        ui.push_id(&rule.name, |ui| row(ui, machine, rule, verdicts.of(&rule.name), actions));
        ui.separator();
    }
    if machine.rules().len() > MAX_SHOWN {
        dim(ui, format!("and {} more", machine.rules().len() - MAX_SHOWN));
    }
    ui.collapsing("What a proof assumes", |ui| {
        prove::assumptions(machine, &Options::default()).into_iter().for_each(|it| _ = dim(ui, it))
    });
}

fn row(
    ui: &mut Ui,
    machine: &Machine,
    rule: &Rule,
    standing: Option<&Standing>,
    actions: &mut Vec<Action>,
) {
    let palette = Palette::of(ui);
    let (word, color) = match standing {
        None => ("searching".to_owned(), palette.dim),
        Some(Standing::Searching(share)) => {
            (format!("searching, {:.0}%", 100.0 * share), palette.dim)
        }
        Some(Standing::Decided(verdict @ Verdict::Proved)) => {
            (verdict.word().to_owned(), palette.active)
        }
        Some(Standing::Decided(verdict @ Verdict::Broken(_))) => {
            (verdict.word().to_owned(), palette.error)
        }
        Some(Standing::Decided(verdict)) => (verdict.word().to_owned(), palette.warning),
    };
    let button = Button::selectable(false, RichText::new(&rule.name).strong())
        .right_text(RichText::new(&word).color(color));
    let line = ui.add(button.truncate().min_size([ui.available_width(), 0.0].into()));
    let is_clicked = line.accessible_name(format!("{}: {word}", rule.name)).clicked();
    ui.add(Label::new(RichText::new(prove::wording(machine, rule)).monospace()).wrap());
    let reveal = || {
        Action::RevealIn(
            normalize(Path::new(&*rule.origin.file)),
            rule.origin.pointer.clone().into(),
        )
    };
    match standing {
        Some(Standing::Decided(Verdict::Broken(script))) => {
            let ticks: usize = script.lines().iter().map(|line| line.ticks as usize).sum();
            ui.horizontal_wrapped(|ui| {
                let plays = ui
                    .small_button("Play")
                    .accessible_name(format!("Play how {} breaks", rule.name))
                    .clicked();
                actions.extend((plays || is_clicked).then(|| Action::Play(script.clone())));
                actions.extend(
                    ui.small_button("Edit")
                        .accessible_name(format!("Edit {}", rule.name))
                        .clicked()
                        .then(reveal),
                );
                dim(ui, format!("It breaks on tick {ticks}."));
            });
            return;
        }
        Some(Standing::Decided(Verdict::Unknown(why))) => {
            _ = dim(ui, format!("Not decided: {why}."))
        }
        _ => {}
    }
    actions.extend(is_clicked.then(reveal));
}
