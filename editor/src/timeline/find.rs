//! Ways to a bot and a tick in the whole run: a search, the faults, and the longest stays.

use super::{Timeline, duration};
use crate::chart::Palette;
use crate::commands::Action;
use crate::running::Nest;
use crate::widgets::{dim, entry, heading};
use botchart::debug::Search;
use egui::{Key, RichText, ScrollArea, TextEdit, Ui};

const MAX_FAULTS: usize = 20;
const MAX_STAYS: usize = 50;

pub(super) fn show(timeline: &mut Timeline, ui: &mut Ui) {
    let field = TextEdit::singleline(&mut timeline.viewer.expression).code_editor();
    let field =
        field.hint_text("Search with a guard, such as health < 20").desired_width(f32::INFINITY);
    let field = ui.add(field).accessible_name("Search the run");
    let sought = timeline.viewer.expression.trim();
    if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) || sought.is_empty() {
        timeline.debugger.set_search(Some(sought).filter(|sought| !sought.is_empty()));
    }
    if timeline.debugger.search().is_some() {
        return matches(timeline, ui);
    }
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        faults(timeline, ui);
        stays(timeline, ui);
    });
}

/// Says how far the work has got, unless it is done.
fn progress(timeline: &Timeline, next: u64) -> Option<String> {
    let ticks = timeline.debugger.run.ticks();
    let done = next.saturating_sub(*ticks.start()) * 100 / (ticks.end() - ticks.start() + 1);
    (done < 99).then(|| format!("{done}% of the run so far"))
}

fn matches(timeline: &mut Timeline, ui: &mut Ui) {
    let Some(search) = timeline.debugger.search() else { return };
    if let Some(problem) = search.problems().and_then(|problems| problems.first()) {
        let text = RichText::new(format!("{}; {}", problem.message, problem.remedy));
        return drop(ui.label(text.color(Palette::of(ui).error)));
    }
    let count = match search.matches.len() {
        1 => "1 match".to_owned(),
        Search::MOST => format!("The first {} matches", Search::MOST),
        count => format!("{count} matches"),
    };
    dim(ui, progress(timeline, search.next).map_or(count.clone(), |it| format!("{count} in {it}")));
    let (height, mut chosen) = (ui.spacing().interact_size.y, None);
    let list =
        ScrollArea::vertical().id_salt("matches").auto_shrink(false).min_scrolled_height(0.0);
    list.show_rows(ui, height, search.matches.len(), |ui, rows| {
        for found in &search.matches[rows] {
            let (debugger, run) = (&timeline.debugger, &timeline.debugger.run);
            let length = duration(run.seconds(found.last + 1) - run.seconds(found.first));
            let name =
                format!("{} at {}", debugger.name(found.entity), timeline.clock(found.first));
            let is_shown =
                debugger.watched() == Some(found.entity) && debugger.tick() == found.first;
            if entry(ui, &name, &format!("for {length}"), is_shown).clicked() {
                chosen = Some(*found);
            }
        }
    });
    if let Some(found) = chosen {
        timeline.go_to(found.entity, found.first);
        timeline.viewer.stretch = Some(found.first..=found.last);
    }
}

fn faults(timeline: &mut Timeline, ui: &mut Ui) {
    let incidents = &timeline.debugger.survey().incidents;
    let incidents = incidents[..incidents.len().min(MAX_FAULTS)].to_vec();
    if !incidents.is_empty() {
        heading(ui, "Faults and broken rules", |_| {});
    }
    for (tick, incident) in incidents {
        let name =
            format!("{} at {}", timeline.debugger.name(incident.entity), timeline.clock(tick));
        if entry(ui, &name, &incident.message, false).on_hover_text(&incident.message).clicked() {
            timeline.go_to(incident.entity, tick);
        }
    }
}

fn stays(timeline: &mut Timeline, ui: &mut Ui) {
    heading(ui, "Longest stays", |ui| {
        let field = TextEdit::singleline(&mut timeline.viewer.stay_filter);
        ui.add(field.hint_text("in any state").desired_width(120.0))
            .accessible_name("Filter the stays");
    });
    progress(timeline, timeline.debugger.survey().next).map(|progress| dim(ui, progress));
    let sought = timeline.viewer.stay_filter.trim();
    let listed = timeline.viewer.stays().iter().filter(|it| it.stay.state.contains(sought));
    for Nest { stay, title } in listed.take(MAX_STAYS).cloned().collect::<Vec<_>>() {
        let name = format!("{} in {title}", timeline.debugger.name(stay.entity));
        let (length, usual) = (duration(stay.seconds), duration(stay.usual));
        let end = if stay.goes_on { " on" } else { "" };
        let detail = format!("{length} from {}{end}; usually {usual}", timeline.clock(stay.first));
        let is_shown = timeline.debugger.watched() == Some(stay.entity)
            && timeline.viewer.stretch == Some(stay.first..=stay.last);
        if entry(ui, &name, &detail, is_shown).on_hover_text(&stay.state).clicked() {
            timeline.go_to(stay.entity, stay.first);
            timeline.viewer.stretch = Some(stay.first..=stay.last);
            let frame = timeline.debugger.run.frame();
            let states =
                frame.bot(stay.entity).map_or(&[][..], |(crowd, _)| crowd.machine().states());
            let found = states.iter().find(|state| state.path == stay.state);
            timeline.actions.extend(found.map(|state| Action::RevealRunning(state.origin.clone())));
        }
    }
}
