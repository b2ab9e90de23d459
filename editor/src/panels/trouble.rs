//! What is amiss with a file: a change from outside, edits left by a crash, or text that is not JSON.

use crate::chart::Palette;
use crate::commands::{Action, FileAction};
use crate::workspace::File;
use botchart::Problems;
use egui::{Panel, RichText, Ui};

/// How many lines of a text that is not JSON are shown on each side of the fault.
const CONTEXT_LINES: usize = 4;

pub(crate) fn banners(ui: &mut Ui, file: &File, actions: &mut Vec<Action>) {
    let mut banner = |text: String, choices: [(&str, FileAction); 2]| {
        let fill = Palette::of(ui).panel.lerp_to_gamma(Palette::of(ui).warning, 0.25);
        Panel::top(choices[0].0).frame(egui::Frame::new().fill(fill).inner_margin(6)).show(
            ui,
            |ui| {
                ui.horizontal_wrapped(|ui| {
                    ui.label(text);
                    actions.extend(
                        choices
                            .into_iter()
                            .filter(|(label, _)| ui.button(*label).clicked())
                            .map(|(_, action)| action.into()),
                    );
                });
            },
        );
    };
    if file.has_conflict {
        let choices = [
            ("Keep my edits", FileAction::KeepEdits(file.id)),
            ("Take the other version", FileAction::Reload(file.id)),
        ];
        banner(format!("Another program has changed {}.", file.name()), choices);
    }
    if file.recovered.is_some() && file.fault.is_none() {
        let choices = [
            ("Restore them", FileAction::Recover(file.id)),
            ("Discard them", FileAction::DiscardRecovery(file.id)),
        ];
        banner(format!("The editor ended with unsaved edits to {}.", file.name()), choices);
    }
}

/// Text that is not JSON: the cause, and the lines around it.
pub(crate) fn show_fault(ui: &mut Ui, fault: &Problems, text: &str) {
    let palette = Palette::of(ui);
    for problem in fault.iter().take(3) {
        ui.add(egui::Label::new(RichText::new(problem.to_string()).color(palette.error)).wrap());
        let lines = text.lines().zip(1_usize..).filter(|(_, number)| {
            problem.line > 0 && number.abs_diff(problem.line as usize) <= CONTEXT_LINES
        });
        for (line, number) in lines {
            let (is_at_fault, skipped) =
                (number == problem.line as usize, (problem.column as usize).saturating_sub(60));
            let line: String = line.chars().skip(skipped).take(120).collect();
            ui.add(
                egui::Label::new(
                    RichText::new(format!("{number:>5}  {line}"))
                        .monospace()
                        .color(if is_at_fault { palette.text } else { palette.dim }),
                )
                .truncate(),
            );
            if is_at_fault {
                ui.label(
                    RichText::new(format!(
                        "{:>width$}",
                        "^",
                        width = 7 + problem.column as usize - skipped
                    ))
                    .monospace()
                    .color(palette.error),
                );
            }
        }
    }
    ui.add_space(8.0);
    ui.label(
        "Mend it in a text editor, and it opens here. Until then this editor does not write to it.",
    );
}
