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
        let panel = Panel::top(choices[0].0).frame(egui::Frame::new().fill(fill).inner_margin(6));
        let line = |ui: &mut Ui| {
            ui.label(text);
            let picked = choices.into_iter().filter(|(label, _)| ui.button(*label).clicked());
            actions.extend(picked.map(|(_, action)| action.into()));
        };
        panel.show(ui, |ui| ui.horizontal_wrapped(line));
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
            let line = RichText::new(format!("{number:>5}  {line}")).monospace();
            let color = if is_at_fault { palette.text } else { palette.dim };
            ui.add(egui::Label::new(line.color(color)).truncate());
            if is_at_fault {
                let width = 7 + problem.column as usize - skipped;
                ui.label(
                    RichText::new(format!("{:>width$}", "^")).monospace().color(palette.error),
                );
            }
        }
    }
    ui.add_space(8.0);
    ui.label(
        "Mend it in a text editor, and it opens here. Until then this editor does not write to it.",
    );
}
