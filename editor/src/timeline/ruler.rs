//! Where ticks lie on the screen: the scale, the marks across all lanes, and the mouse on them.

use super::{Timeline, clock};
use crate::chart::{COLORS, Palette};
use botchart::debug::{Debugger, Mark};
use egui::{
    Align2, Color32, FontId, Painter, PointerButton, Rangef, Rect, Response, Ui, pos2, vec2,
};
use std::ops::RangeInclusive;

/// The fewest ticks in view.
const NARROWEST: f64 = 20.0;

#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub across: Rangef,
    pub start: f64,
    pub span: f64,
}

impl Axis {
    pub(super) fn x(self, tick: u64) -> f32 {
        self.across.min + ((tick as f64 - self.start) / self.span) as f32 * self.across.span()
    }

    pub(super) fn tick(self, x: f32) -> u64 {
        (self.start + f64::from((x - self.across.min) / self.across.span()) * self.span) as u64
    }

    pub(super) fn ticks(self) -> RangeInclusive<u64> {
        self.start as u64..=(self.start + self.span) as u64
    }
}

pub(super) fn paint_scale(ui: &Ui, painter: &Painter, axis: Axis, debugger: &Debugger) {
    let (rect, colour) = (painter.clip_rect(), ui.visuals().weak_text_color());
    let [start, end] =
        [axis.ticks().start(), axis.ticks().end()].map(|it| debugger.run.seconds(*it));
    let least = (end - start) * 48.0 / f64::from(axis.across.span().max(48.0));
    let steps = [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0];
    let step =
        steps.into_iter().find(|step| *step > least).unwrap_or((least / 600.0).ceil() * 600.0);
    for seconds in ((start / step).ceil() as u64..=(end / step) as u64).map(|it| it as f64 * step) {
        let x = axis.x(debugger.tick_at(seconds));
        painter.vline(x, rect.bottom() - 10.0..=rect.bottom(), (1.0, colour));
        let (at, font) = (pos2(x + 3.0, rect.bottom()), FontId::proportional(11.0));
        let tenths = format!(".{}", (seconds * 10.0).round() as u64 % 10);
        let text = clock(seconds) + if step < 1.0 { &tenths } else { "" };
        painter.text(at, Align2::LEFT_BOTTOM, text, font, colour);
    }
}

/// The marked stretch, the ticks of note, and the tick that is shown.
pub(super) fn paint_marks(ui: &Ui, painter: &Painter, axis: Axis, timeline: &Timeline) {
    let (rect, palette) = (painter.clip_rect(), Palette::of(ui));
    if let Some(stretch) = &timeline.viewer.stretch {
        let across = axis.x(*stretch.start())..=axis.x(stretch.end() + 1);
        let band = Rect::from_x_y_ranges(across, rect.y_range());
        painter.rect_filled(band, 0.0, palette.selected.gamma_multiply(0.1));
        painter.rect_filled(band.with_max_y(rect.top() + 4.0), 0.0, palette.selected);
    }
    let mark = |tick: u64, width: f32, colour: Color32| {
        painter.vline(axis.x(tick), rect.y_range(), (width, colour));
        let head = Rect::from_center_size(pos2(axis.x(tick), rect.top() + 3.0), vec2(7.0, 6.0));
        painter.rect_filled(head, 2.0, colour);
    };
    for (tick, kind) in
        timeline.debugger.marks().into_iter().filter(|it| axis.ticks().contains(&it.0))
    {
        match kind {
            Mark::Reload => mark(tick, 1.0, palette.selected),
            Mark::Difference => mark(tick, 2.5, COLORS[6].1),
            Mark::Fault => mark(tick, 1.0, palette.error),
            _ => mark(tick, 1.0, palette.dim),
        }
    }
    mark(timeline.debugger.tick(), 1.5, palette.text);
}

/// A drag moves in time, or with Shift marks a stretch. A right-drag pans, and the wheel zooms.
pub(super) fn follow_mouse(
    timeline: &mut Timeline,
    ui: &Ui,
    axis: Axis,
    track: Rect,
    response: &Response,
) {
    let (viewer, ticks) = (&mut *timeline.viewer, timeline.debugger.run.ticks());
    let tick_at = |x: f32| axis.tick(x).clamp(*ticks.start(), *ticks.end());
    let (origin, is_marking, is_primary) = ui.input(|input| {
        let is_primary = input.pointer.primary_down() || input.pointer.primary_released();
        (input.pointer.press_origin(), input.modifiers.shift, is_primary)
    });
    if response.dragged_by(PointerButton::Secondary) {
        viewer.start -= f64::from(response.drag_delta().x / axis.across.span()) * axis.span;
    } else if let Some(tick) =
        response.interact_pointer_pos().filter(|_| is_primary).map(|at| tick_at(at.x))
    {
        match origin.map(|origin| tick_at(origin.x)) {
            Some(from) if is_marking => {
                viewer.stretch = (from != tick).then(|| from.min(tick)..=from.max(tick))
            }
            _ if is_marking => {}
            _ if tick == timeline.debugger.tick() => timeline.debugger.playback.pause(None),
            _ => timeline.debugger.seek(tick),
        }
        ui.ctx().request_repaint();
    }
    if ui.rect_contains_pointer(track) {
        let wheel = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y));
        let factor = f64::from(ui.input(|input| input.zoom_delta()) * (wheel * 0.004).exp());
        let widest = ((ticks.end() - ticks.start()) as f64 * 1.05).max(viewer.span);
        let span = (viewer.span / factor).min(widest).max(NARROWEST);
        viewer.start +=
            (timeline.debugger.tick() as f64 - viewer.start) * (1.0 - span / viewer.span);
        viewer.fits_run &= factor == 1.0;
        viewer.span = span;
    }
}
