//! The watched bot over time: a lane for each layer, its events, and plots of chosen variables.

mod controls;
mod lanes;

use std::ops::RangeInclusive;
use std::time::Instant;

use botchart_sandbox::{Change, Entry, Journal, Session, TICK_RATE};
pub(super) use controls::controls;
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{
    Align2, Color32, FontId, Painter, PopupCloseBehavior, Rangef, Rect, ScrollArea, Sense, Ui,
    pos2, vec2,
};
use lanes::Lanes;

use super::action::Action;
use super::stage::GHOST;

const SECOND: u64 = TICK_RATE as u64;
const NAMES_WIDTH: f32 = 92.0;

pub(super) struct Timeline {
    /// The first tick in view, and how many there are.
    start: f64,
    span: f64,
    plotted: Vec<String>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { start: 0.0, span: 20.0 * SECOND as f64, plotted: vec!["health".to_owned()] }
    }
}

/// Where ticks lie on the screen.
#[derive(Clone, Copy)]
struct Axis {
    across: Rangef,
    start: f64,
    span: f64,
}

impl Axis {
    fn x(self, tick: u64) -> f32 {
        self.across.min + ((tick as f64 - self.start) / self.span) as f32 * self.across.span()
    }

    fn tick(self, x: f32) -> u64 {
        (self.start + f64::from((x - self.across.min) / self.across.span()) * self.span) as u64
    }
}

impl Timeline {
    /// Works out the ticks in view that the bot was not watched on. Returns whether that is done.
    pub(super) fn catch_up(&mut self, session: &mut Session, deadline: Option<Instant>) -> bool {
        let tick = session.tick() as f64;
        self.start = self.start.clamp(tick - self.span * 0.97, tick - self.span * 0.03).max(0.0);
        session.fill_journal(self.ticks(), deadline)
    }

    pub(super) fn show(&mut self, ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
        let area = ui.available_rect_before_wrap();
        let track = area.with_min_x(area.left() + NAMES_WIDTH);
        let axis = Axis { across: track.x_range(), start: self.start, span: self.span };
        let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let (plot, _) =
            MenuButton::new("Plot…").config(stays_open).ui(ui, |ui| self.choose_plots(ui, session));
        let ruler = track.with_max_y(plot.rect.bottom());
        let mut response =
            ui.interact(ruler, ui.scope_id().with("ruler"), Sense::CLICK | Sense::DRAG);
        paint_ruler(ui, &ui.painter_at(ruler), axis);
        if ui.rect_contains_pointer(track) {
            let wheel = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y));
            let factor = f64::from(ui.input(|input| input.zoom_delta()) * (wheel * 0.004).exp());
            let span = (self.span / factor).clamp(SECOND as f64, Journal::LONGEST as f64);
            self.start += (session.tick() as f64 - self.start) * (1.0 - span / self.span);
            self.span = span;
        }
        ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            if let Some(journal) = session.journal() {
                let entries = journal
                    .entries
                    .range(self.ticks())
                    .map(|(&tick, entry)| (tick, entry))
                    .collect();
                response |= Lanes { axis, entries, now: session.tick() }.show(ui, &self.plotted);
            }
        });
        paint_marks(&ui.painter_at(track), axis, session);
        if let Some(pointer) = response.interact_pointer_pos() {
            actions.push(Action::Seek(axis.tick(pointer.x)));
        }
    }

    fn ticks(&self) -> RangeInclusive<u64> {
        self.start as u64..=(self.start + self.span) as u64
    }

    fn choose_plots(&mut self, ui: &mut Ui, session: &Session) {
        let Some((brains, _)) = session.watched().and_then(|id| session.world().bot_of(id)) else {
            return;
        };
        let variables = brains.crowd.machine().variables().iter();
        ScrollArea::vertical().max_height(400.0).show(ui, |ui| {
            for variable in
                variables.filter(|variable| Entry::plottable(variable.default).is_some())
            {
                let mut on = self.plotted.contains(&variable.name);
                if ui.checkbox(&mut on, &variable.name).changed() {
                    self.plotted.retain(|name| *name != variable.name);
                    self.plotted.extend(on.then(|| variable.name.clone()));
                }
            }
        });
    }
}

/// Minutes and seconds.
fn clock(tick: u64) -> String {
    format!("{}:{:02}", tick / SECOND / 60, tick / SECOND % 60)
}

fn paint_ruler(ui: &Ui, painter: &Painter, axis: Axis) {
    let (rect, colour) = (painter.clip_rect(), ui.visuals().weak_text_color());
    let has_room = |&ticks: &u64| axis.x(ticks) - axis.x(0) > 44.0;
    let step = [1, 2, 5, 10, 30, 60]
        .map(|seconds| seconds * SECOND)
        .into_iter()
        .find(has_room)
        .unwrap_or(120 * SECOND);
    for tick in (axis.start as u64 / step..=(axis.start + axis.span) as u64 / step)
        .map(|index| index * step)
    {
        painter.vline(axis.x(tick), rect.bottom() - 10.0..=rect.bottom(), (1.0, colour));
        painter.text(
            pos2(axis.x(tick) + 3.0, rect.bottom()),
            Align2::LEFT_BOTTOM,
            clock(tick),
            FontId::proportional(11.0),
            colour,
        );
    }
}

/// The reloads, the first difference from the old run, and the tick that is shown.
fn paint_marks(painter: &Painter, axis: Axis, session: &Session) {
    let rect = painter.clip_rect();
    let mark = |tick: u64, width: f32, colour: Color32| {
        painter.vline(axis.x(tick), rect.y_range(), (width, colour));
        painter.rect_filled(
            Rect::from_center_size(pos2(axis.x(tick), rect.top() + 3.0), vec2(7.0, 6.0)),
            2.0,
            colour,
        );
    };
    for cue in session.tape().cues.iter().filter(|cue| matches!(cue.change, Change::Reload(_))) {
        mark(cue.tick, 1.0, Color32::from_rgb(90, 162, 255));
    }
    if let Some(difference) = session.ghost().and_then(|ghost| ghost.difference.as_ref()) {
        mark(difference.tick, 2.5, GHOST);
    }
    mark(session.tick(), 1.5, Color32::WHITE);
}
