//! The bots at the tick that is shown: which to watch, and which to give lanes.

use super::Timeline;
use crate::widgets::{dim, entry};
use botchart::Entity;
use egui::{ScrollArea, TextEdit, Ui};

/// More lanes than of this many bots would not fit a screen.
const MAX_PINNED: usize = 64;

pub(super) fn show(timeline: &mut Timeline, ui: &mut Ui) {
    let listed = listed(timeline);
    let debugger = &mut *timeline.debugger;
    ui.horizontal(|ui| {
        if ui.button("Pin these").on_hover_text("Gives each listed bot lanes").clicked() {
            listed.iter().take(MAX_PINNED).for_each(|entity| debugger.pin(*entity, true));
        }
        if ui.button("Pin none").clicked() {
            debugger.pinned().to_vec().into_iter().for_each(|entity| debugger.pin(entity, false));
        }
        let field = TextEdit::singleline(&mut timeline.viewer.bot_filter);
        ui.add(field.hint_text("A name or a state").desired_width(f32::INFINITY))
            .accessible_name("Filter the bots");
    });
    if listed.is_empty() {
        dim(ui, "No such bot is there on this tick.");
    }
    let height = ui.spacing().interact_size.y;
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show_rows(
        ui,
        height,
        listed.len(),
        |ui, rows| {
            for &entity in &listed[rows] {
                let (name, frame) = (debugger.name(entity), debugger.run.frame());
                let states = frame.leaves(entity).into_iter().map(|leaf| leaf.name.as_str());
                let states = states.collect::<Vec<_>>().join(", ");
                drop(frame);
                ui.horizontal(|ui| {
                    let mut is_pinned = debugger.pinned().contains(&entity);
                    if ui
                        .checkbox(&mut is_pinned, ())
                        .accessible_name(format!("Pin {name}"))
                        .changed()
                    {
                        debugger.pin(entity, is_pinned);
                    }
                    if entry(ui, &name, &states, debugger.watched() == Some(entity)).clicked() {
                        debugger.watch(Some(entity));
                    }
                });
            }
        },
    );
}

/// The bots whose name, or the path of one of whose states, holds what is typed.
fn listed(timeline: &Timeline) -> Vec<Entity> {
    let (frame, sought) =
        (timeline.debugger.run.frame(), timeline.viewer.bot_filter.trim().to_lowercase());
    let holds = |text: &str| text.to_lowercase().contains(&sought);
    let mut entities = frame.entities();
    entities.retain(|&entity| {
        let is_in = |(crowd, bot): (&dyn botchart::debug::Inspect, _)| {
            crowd.active(bot).iter().any(|state| holds(&state.path))
        };
        sought.is_empty()
            || holds(&timeline.debugger.name(entity))
            || frame.bot(entity).is_some_and(is_in)
    });
    entities
}
