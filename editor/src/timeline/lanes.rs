//! The rows of the timeline: all lanes of the watched bot, and the states of the pinned ones.

use super::ruler::{self, Axis};
use super::{Timeline, colour_of, duration};
use crate::chart::Palette;
use crate::commands::{Action, Command, command};
use crate::running::{Live, describe};
use botchart::debug::{Bar, Debugger, Lane, LaneKind, Span, Spans, Track};
use botchart::{Delivery, Entity};
use egui::accesskit::Role;
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{
    Align2, Color32, FontId, Painter, PopupCloseBehavior, Rect, Response, ScrollArea, Sense,
    StrokeKind, Ui, WidgetInfo, pos2, vec2,
};
use std::collections::BTreeSet;

const NAMES_WIDTH: f32 = 165.0;
const LANE: f32 = 18.0;
const THIN_LANE: f32 = 15.0;
const PLOT: f32 = 34.0;
const EVENT_ROWS: usize = 8;
const EVENTS_IN_TIP: usize = 10;
/// The radius of a single event.
const DOT: f32 = 3.5;

pub(super) fn show(timeline: &mut Timeline, ui: &mut Ui) {
    let area = ui.available_rect_before_wrap();
    let names = NAMES_WIDTH.min(area.width() * 0.4);
    let track = area.with_min_x(area.left() + names).with_max_x(area.right() - 10.0);
    if track.width() < 10.0 {
        return;
    }
    let axis =
        Axis { across: track.x_range(), start: timeline.viewer.start, span: timeline.viewer.span };
    let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let buttons = ui.horizontal(|ui| {
        MenuButton::new("Plot…").config(stays_open).ui(ui, |ui| choose_plots(timeline, ui));
        if timeline.viewer.can_save_test {
            command::button(ui, "Keep as test…", Command::SaveTest, timeline.actions);
        }
    });
    let scale = track.with_max_y(buttons.response.rect.bottom());
    let response = ui.interact(track, ui.scope_id().with("ruler"), Sense::CLICK | Sense::DRAG);
    ruler::paint_scale(ui, &ui.painter_at(scale), axis, timeline.debugger);
    // Before the lanes, whose scroll area would take the wheel.
    let wheel = ui
        .rect_contains_pointer(track)
        .then(|| ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta)));
    let (debugger, live) = (&*timeline.debugger, timeline.viewer.live.as_ref());
    let mut rows = Rows { axis, debugger, live, response, chosen: None, opened: None };
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| rows.show(ui));
    let Rows { response, chosen, opened, .. } = rows;
    wheel.inspect(|wheel| ui.input_mut(|input| input.smooth_scroll_delta = *wheel));
    ruler::paint_marks(ui, &ui.painter_at(track), axis, timeline);
    ruler::follow_mouse(timeline, ui, axis, track, &response);
    chosen.inspect(|entity| timeline.debugger.watch(Some(*entity)));
    if let Some((entity, stay)) = opened {
        timeline.go_to(entity, stay.first);
        timeline.viewer.stretch = Some(stay.first..=stay.last);
        let frame = timeline.debugger.run.frame();
        let state = frame.bot(entity).and_then(|(crowd, _)| crowd.machine().find(stay.value.state));
        timeline.actions.extend(state.map(|state| Action::RevealRunning(state.origin.clone())));
    }
}

fn choose_plots(timeline: &mut Timeline, ui: &mut Ui) {
    let Some(live) = &timeline.viewer.live else { return };
    ScrollArea::vertical().max_height(400.0).show(ui, |ui| {
        let variables = live.machine.variables().iter();
        for variable in variables.filter(|variable| Track::plottable(variable.default).is_some()) {
            let mut is_on = timeline.debugger.plotted().contains(&variable.name);
            if ui.checkbox(&mut is_on, &variable.name).changed() {
                timeline.debugger.plot(&variable.name, is_on);
            }
        }
    });
}

struct Rows<'a> {
    axis: Axis,
    debugger: &'a Debugger,
    live: Option<&'a Live>,
    /// That of all rows together, for scrubbing.
    response: Response,
    /// The bot whose name was clicked.
    chosen: Option<Entity>,
    /// The bar that was double-clicked.
    opened: Option<(Entity, Span<Bar>)>,
}

/// A row whose background and name are drawn.
struct Row {
    painter: Painter,
    response: Response,
    /// The tick under the mouse.
    hovered: Option<u64>,
}

impl Rows<'_> {
    fn show(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 2.0;
        let (debugger, pinned) = (self.debugger, self.debugger.pinned());
        let unpinned = debugger.watched().filter(|watched| !pinned.contains(watched));
        for entity in unpinned.into_iter().chain(pinned.iter().copied()) {
            let top = ui.cursor().left_top();
            debugger.track(entity).inspect(|track| self.bot(ui, entity, track));
            ui.add_space((top.y + LANE - ui.cursor().top()).max(0.0) + 4.0);
            self.name(ui, entity, top);
        }
    }

    fn name(&mut self, ui: &Ui, entity: Entity, top: egui::Pos2) {
        let rect = Rect::from_min_size(top, vec2((self.axis.across.min - top.x) * 0.55, LANE));
        let (name, palette) = (self.debugger.name(entity), Palette::of(ui));
        let is_watched = self.debugger.watched() == Some(entity);
        let colour = if is_watched { palette.active } else { palette.text };
        let font = FontId::proportional(12.5);
        ui.painter_at(rect).text(rect.left_center(), Align2::LEFT_CENTER, &name, font, colour);
        let response = ui.interact(rect, ui.scope_id().with(entity), Sense::CLICK);
        if response.accessible_name(format!("Lanes of {name}")).on_hover_text(name).clicked() {
            self.chosen = Some(entity);
        }
    }

    fn bot(&mut self, ui: &mut Ui, entity: Entity, track: &Track) {
        let is_watched = self.debugger.watched() == Some(entity);
        let has_tree = |lane: &Lane| {
            track.lanes.iter().any(|it| it.layer == lane.layer && it.kind == LaneKind::Node(0))
        };
        for lane in &track.lanes {
            if is_watched
                || lane.kind == LaneKind::State
                || lane.kind == LaneKind::Task && has_tree(lane)
            {
                self.lane(ui, entity, track, lane);
            }
        }
        if is_watched {
            self.events(ui, entity, track);
            for name in self.debugger.plotted() {
                track.plots.get(name).inspect(|plot| self.plot(ui, entity, name, plot));
            }
        }
    }

    fn row(&mut self, ui: &mut Ui, entity: Entity, name: &str, height: f32) -> Row {
        let (id, whole) = ui.allocate_space(vec2(ui.available_width(), height));
        let (track, palette) =
            (Rect::from_x_y_ranges(self.axis.across, whole.y_range()), Palette::of(ui));
        let names = whole.with_max_x(track.left() - 5.0);
        let font = FontId::proportional(11.5);
        ui.painter_at(names).text(
            names.right_center(),
            Align2::RIGHT_CENTER,
            name,
            font,
            palette.dim,
        );
        let painter = ui.painter_at(track);
        painter.rect_filled(track, 2.0, palette.field);
        let label = format!("Lane {name} of {}", self.debugger.name(entity));
        let response = ui.interact(track, id.with("lane"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, &label));
        self.response |= response.clone();
        Row { painter, hovered: response.hover_pos().map(|at| self.axis.tick(at.x)), response }
    }

    fn lane(&mut self, ui: &mut Ui, entity: Entity, track: &Track, lane: &Lane) {
        let layer = lane.layer.as_str().rsplit('/').next().filter(|name| !name.is_empty());
        let (name, height) = match lane.kind {
            LaneKind::State => (layer.unwrap_or("state"), LANE),
            LaneKind::Node(0) => ("tree", THIN_LANE),
            LaneKind::Node(_) => ("", THIN_LANE),
            LaneKind::Task => ("task", THIN_LANE),
        };
        let Row { painter, response, hovered } = self.row(ui, entity, name, height);
        let mut painted = f32::NEG_INFINITY;
        for stay in
            lane.bars.within(self.axis.ticks()).filter(|_| ui.is_rect_visible(response.rect))
        {
            let (left, right) = (self.axis.x(stay.first), self.axis.x(stay.last + 1));
            if right < painted {
                continue;
            }
            painted = right.max(left + 1.0);
            let across = left.max(self.axis.across.min - 4.0)..=(right - 1.0).max(left + 1.0);
            let rect = Rect::from_x_y_ranges(across, response.rect.y_range());
            painter.rect_filled(rect, 2.0, colour_of(stay.value.state));
            let room = rect.intersect(response.rect);
            if room.width() > 22.0 {
                let (at, font) = (room.left_center() + vec2(3.0, 0.0), FontId::proportional(11.0));
                let text = self.label(lane, &stay.value);
                painter.with_clip_rect(room).text(
                    at,
                    Align2::LEFT_CENTER,
                    text,
                    font,
                    Color32::WHITE,
                );
            }
        }
        let Some(stay) = hovered.and_then(|tick| lane.bars.at(tick)) else { return };
        if response.double_clicked() {
            self.opened = Some((entity, stay.clone()));
        }
        response.on_hover_text_at_pointer(self.tip(track, lane, stay));
    }

    fn label(&self, lane: &Lane, bar: &Bar) -> String {
        match lane.kind {
            LaneKind::Task => describe::call(bar.name.as_str(), &bar.args, self.live),
            _ => bar.name.to_string(),
        }
    }

    /// How long a bar is, and how it began and ended.
    fn tip(&self, track: &Track, lane: &Lane, stay: &Span<Bar>) -> String {
        let run = &self.debugger.run;
        let length = duration(run.seconds(stay.last + 1) - run.seconds(stay.first));
        let label = self.label(lane, &stay.value);
        let mut lines = vec![format!("{label}: {length}, ticks {} to {}", stay.first, stay.last)];
        if let Some(live) = self.live {
            let choices = track.notes.get(&stay.first).into_iter().flat_map(|notes| &notes.choices);
            let picked = choices.filter(|choice| choice.picked == Some(stay.value.state));
            lines.extend(picked.map(|choice| describe::choice(choice, live)));
            let endings = track.notes.get(&(stay.last + 1)).into_iter().flat_map(|it| &it.endings);
            let mut endings = endings.filter(|(node, _)| *node == stay.value.state);
            lines.extend(
                endings
                    .next()
                    .map(|(_, ending)| format!("Then {}.", describe::ending(*ending, live))),
            );
        }
        lines.join("\n")
    }

    /// Each kind of event has a row, as far as there is room.
    fn events(&mut self, ui: &mut Ui, entity: Entity, track: &Track) {
        let all = track.notes.values().flat_map(|notes| &notes.events);
        let names = Vec::from_iter(BTreeSet::from_iter(all.map(|event| event.name.as_str())));
        let own = if names.len() > EVENT_ROWS { &names[..EVENT_ROWS - 1] } else { &names };
        let notes = track.notes.range(self.axis.ticks());
        let events = notes.flat_map(|(tick, notes)| notes.events.iter().map(move |it| (*tick, it)));
        for name in own {
            let events = events.clone().filter(|it| it.1.name.as_str() == *name);
            self.event_row(ui, entity, &format!("on {name}"), &Vec::from_iter(events));
        }
        if own.is_empty() || own.len() < names.len() {
            let events = events.filter(|it| !own.contains(&it.1.name.as_str()));
            let name = if own.is_empty() { "events" } else { "other events" };
            self.event_row(ui, entity, name, &Vec::from_iter(events));
        }
    }

    /// Events that would touch are one bar, with their number. One that no transition took is hollow.
    fn event_row(&mut self, ui: &mut Ui, entity: Entity, name: &str, events: &[(u64, &Delivery)]) {
        let Row { painter, response, hovered } = self.row(ui, entity, name, THIN_LANE);
        let (axis, palette) = (self.axis, Palette::of(ui));
        for burst in events.chunk_by(|a, b| axis.x(b.0) - axis.x(a.0) < 2.0 * DOT + 3.0) {
            let across = axis.x(burst[0].0) - DOT..=axis.x(burst[burst.len() - 1].0) + DOT;
            let half = if burst.len() == 1 { DOT } else { THIN_LANE / 2.0 - 1.5 };
            let middle = response.rect.center().y;
            let rect = Rect::from_x_y_ranges(across, middle - half..=middle + half);
            let taken = burst.iter().filter(|it| it.1.is_taken).count();
            let (fill, ink) = match taken {
                0 => (Color32::TRANSPARENT, palette.text),
                _ if taken < burst.len() => (palette.event.gamma_multiply(0.35), palette.text),
                _ => (palette.event, palette.field),
            };
            painter.rect(rect, DOT, fill, (1.0, palette.event), StrokeKind::Inside);
            if burst.len() == 1 {
                continue;
            }
            let count = burst.len().to_string();
            let count = painter.layout_no_wrap(count, FontId::proportional(10.0), ink);
            if count.size().x + 2.0 <= rect.width() {
                painter.galley(rect.center() - count.size() / 2.0, count, ink);
            }
            let id = response.id.with(burst[0].0);
            let label = format!("{} {name}, {taken} taken", burst.len());
            ui.interact(rect, id, Sense::hover()).accessible_name(label);
        }
        let Some(hovered) = hovered else { return };
        let is_near = |it: &&(u64, &Delivery)| (axis.x(it.0) - axis.x(hovered)).abs() < 5.0;
        let lines = events.iter().filter(is_near).map(|(tick, event)| {
            let fate = if event.is_taken { "" } else { " (nothing took it)" };
            format!("tick {tick}: {}{fate}", describe::event(event, self.live))
        });
        let rest = events.iter().filter(is_near).count().saturating_sub(EVENTS_IN_TIP);
        let rest = (rest > 0).then(|| format!("and {rest} more: zoom in to part them"));
        let tip = lines.take(EVENTS_IN_TIP).chain(rest).reduce(|text, line| text + "\n" + &line);
        tip.map(|tip| response.on_hover_text_at_pointer(tip));
    }

    fn plot(&mut self, ui: &mut Ui, entity: Entity, variable: &str, plot: &Spans<f32>) {
        let (axis, levels): (_, Vec<_>) = (self.axis, plot.within(self.axis.ticks()).collect());
        let high = levels.iter().map(|level| level.value).fold(0.0, f32::max);
        let low = levels.iter().map(|level| level.value).fold(0.0, f32::min);
        let value_at =
            |tick| Some(format!("{variable} {}", (plot.at(tick)?.value * 100.0).round() / 100.0));
        let name = value_at(self.debugger.tick()).unwrap_or(variable.to_owned());
        let Row { painter, response, hovered } = self.row(ui, entity, &name, PLOT);
        let rect = response.rect.shrink(3.0);
        let y = |value: f32| {
            rect.bottom() - (value - low) / (high - low).max(f32::EPSILON) * rect.height()
        };
        for run in levels.chunk_by(|a, b| a.last + 1 == b.first) {
            // Of the levels that begin in one pixel, the extremes are enough.
            let pixels = run.chunk_by(|a, b| axis.x(a.first).floor() == axis.x(b.first).floor());
            let points = pixels.flat_map(|pixel| {
                let (left, last) = (axis.x(pixel[0].first), pixel[pixel.len() - 1]);
                let values = pixel.iter().map(|level| level.value);
                let ends =
                    [values.clone().fold(last.value, f32::min), values.fold(last.value, f32::max)];
                let before = [ends[0], ends[1], last.value].map(|value| pos2(left, y(value)));
                before.into_iter().chain([pos2(axis.x(last.last + 1), y(last.value))])
            });
            let mut points: Vec<_> = points.collect();
            points.dedup();
            painter.line(points, (1.2, Palette::of(ui).constant));
        }
        hovered.and_then(value_at).map(|tip| response.on_hover_text_at_pointer(tip));
    }
}
