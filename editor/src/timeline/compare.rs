//! What the designer's edits would have changed in a recording.

use super::Timeline;
use crate::chart::Palette;
use crate::commands::{Action, Command, command};
use crate::running::Finding;
use crate::widgets::{dim, entry};
use crate::workspace::file_name;
use egui::{CollapsingHeader, RichText, ScrollArea, Ui};
use std::time::Duration;

const MAX_LISTED: usize = 200;

pub(super) fn show(timeline: &mut Timeline, ui: &mut Ui) {
    let is_working = timeline.viewer.comparison.as_mut().is_some_and(|it| it.poll());
    ui.horizontal(|ui| {
        command::button(ui, "Play my edits over it", Command::Compare, timeline.actions);
        if timeline.viewer.file.is_some() {
            ui.checkbox(&mut timeline.viewer.compares_folder, "and over all in its folder");
        }
    });
    let Some(comparison) = &timeline.viewer.comparison else { return ui.take_available_space() };
    let mut chosen = None;
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        let count: usize = comparison.groups.iter().map(|group| group.1.len()).sum();
        let place = match comparison.recordings {
            1 => String::new(),
            several => format!(" in {several} recordings"),
        };
        if is_working {
            dim(ui, "Playing…");
            ui.ctx().request_repaint_after(Duration::from_millis(200));
        } else if comparison.recordings > 0 {
            ui.label(format!("{count} of {} bots{place} would have decided otherwise, or asked what was not recorded.", comparison.bots));
        }
        if count > 0 {
            dim(ui, "Each bot's replay is only valid up to the tick listed. After it the game would have gone another way.");
        }
        for remark in &comparison.remarks {
            ui.label(RichText::new(remark).color(Palette::of(ui).warning));
        }
        for (cause, findings) in &comparison.groups {
            let title = format!("{} ({})", cause.replace("->", "›"), findings.len());
            CollapsingHeader::new(title).id_salt(cause).default_open(findings.len() < 10).show(ui, |ui| {
                chosen = chosen.take().or(list(timeline, ui, findings));
            });
        }
    });
    let Some(Finding { file, difference }) = chosen else { return };
    match file.filter(|file| Some(file) != timeline.viewer.file.as_ref()) {
        Some(file) => {
            timeline.actions.push(Action::OpenRunAt(file, difference.entity, difference.tick))
        }
        None => timeline.go_to(difference.entity, difference.tick),
    }
    timeline.actions.extend(difference.origin.map(Action::RevealRunning));
}

/// Returns the one that was clicked.
fn list(timeline: &Timeline, ui: &mut Ui, findings: &[Finding]) -> Option<Finding> {
    let mut chosen = None;
    for finding @ Finding { file, difference } in findings.iter().take(MAX_LISTED) {
        let (entity, tick, debugger) = (difference.entity, difference.tick, &timeline.debugger);
        let other = file.as_ref().filter(|file| Some(*file) != timeline.viewer.file.as_ref());
        let name = match other {
            Some(file) => format!("Bot {entity} on tick {tick} of {}", file_name(file)),
            None => format!("{} at {}", debugger.name(entity), timeline.clock(tick)),
        };
        let detail = format!("{}, where it was {}", difference.new, difference.old);
        let detail =
            timeline.viewer.live.as_ref().map_or(detail.clone(), |live| live.with_names(&detail));
        let is_shown =
            other.is_none() && (debugger.watched(), debugger.tick()) == (Some(entity), tick);
        if entry(ui, &name, &detail, is_shown).on_hover_text(&detail).clicked() {
            chosen = Some(finding.clone());
        }
    }
    if findings.len() > MAX_LISTED {
        dim(ui, format!("And {} more.", findings.len() - MAX_LISTED));
    }
    chosen
}
