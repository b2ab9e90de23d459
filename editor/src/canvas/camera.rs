//! Which part of the chart the canvas shows.

use crate::chart::ROWS_ZOOM;
use egui::emath::TSTransform;
use egui::{Pos2, Rect, Vec2};

const ZOOM_RANGE: (f32, f32) = (0.03, 3.0);
const MARGIN: f32 = 14.0;

/// The closest that the camera goes when it follows a bot, which is close enough for every row to be whole.
const FOLLOWING_ZOOM: f32 = 0.8;
/// It draws back at once for a state that is out of sight, but closes in only after so many seconds without a move.
const CALM: f64 = 2.5;
/// The share of the way to its goal that is left after a second.
const GLIDE: f32 = 0.001;

pub(crate) struct Camera {
    /// From the chart to the screen.
    pub transform: TSTransform,
    /// The canvas on the screen.
    pub screen: Rect,
    mode: Mode,
    /// While it follows a bot: the part of the chart that it shows or glides to, and the time at which that was chosen.
    goal: Option<(Rect, f64)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Keeps the watched bot's states in sight, and the whole chart if that can be read or there is no bot.
    Following,
    /// Keeps the whole chart in sight.
    Fitting,
    /// Stays where the designer has put it.
    Held,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            transform: TSTransform::IDENTITY,
            screen: Rect::ZERO,
            mode: Mode::Following,
            goal: None,
        }
    }
}

impl Camera {
    pub(crate) fn zoom(&self) -> f32 {
        self.transform.scaling
    }

    pub(crate) fn to_chart(&self, position: Pos2) -> Pos2 {
        self.transform.inverse() * position
    }

    pub(crate) fn visible(&self) -> Rect {
        self.transform.inverse() * self.screen
    }

    pub(crate) fn fit(&mut self) {
        (self.mode, self.goal) = (Mode::Fitting, None);
    }

    pub(crate) fn follow(&mut self) {
        (self.mode, self.goal) = (Mode::Following, None);
    }

    pub(crate) fn is_following(&self) -> bool {
        self.mode == Mode::Following
    }

    pub(crate) fn toggle_following(&mut self) {
        if self.is_following() { self.fit() } else { self.follow() }
    }

    /// Keeps the picture still, as it should be while the designer works on it with the mouse.
    pub(crate) fn hold(&mut self) {
        (self.mode, self.goal) = (Mode::Held, None);
    }

    fn zoom_for(&self, rect: Rect) -> f32 {
        let room = (self.screen.size() - Vec2::splat(2.0 * MARGIN)) / rect.size();
        room.min_elem().clamp(ZOOM_RANGE.0, 1.0)
    }

    fn show(&mut self, centre: Pos2, zoom: f32) {
        self.transform = TSTransform::new((self.screen.center() - centre * zoom).round(), zoom);
    }

    /// `active` holds the states that the watched bot is in.
    pub(super) fn update(
        &mut self,
        ctx: &egui::Context,
        screen: Rect,
        chart: Rect,
        active: Option<Rect>,
    ) {
        self.transform.translation += screen.min - self.screen.min;
        let is_resized = std::mem::replace(&mut self.screen, screen).size() != screen.size();
        let whole = self.zoom_for(chart);
        match active.filter(|_| self.is_following() && whole < ROWS_ZOOM) {
            Some(active) => self.track(ctx, chart, active, is_resized),
            None if self.mode == Mode::Held => {}
            None => {
                self.goal = None;
                self.show(chart.center(), whole)
            }
        }
    }

    /// Moves as seldom as it can: a picture that never rests cannot be read.
    fn track(&mut self, ctx: &egui::Context, chart: Rect, active: Rect, is_resized: bool) {
        let (now, step, is_pressed) =
            ctx.input(|it| (it.time, it.stable_dt, it.pointer.any_down()));
        let closest =
            self.zoom_for(active.expand(MARGIN)).min(FOLLOWING_ZOOM).max(self.zoom_for(chart));
        let zoom_of = |goal: Rect| self.screen.width() / goal.width();
        let zoom = match self.goal.filter(|_| !is_resized) {
            Some(_) if is_pressed => None,
            Some((goal, since)) if closest > 1.3 * zoom_of(goal) && now - since > CALM => {
                Some(closest)
            }
            Some((goal, _)) if goal.contains_rect(active) => None,
            Some((goal, _)) => Some(closest.min(zoom_of(goal))),
            None => Some(closest),
        };
        if let Some(zoom) = zoom {
            // No room is spent beyond the chart.
            let size = self.screen.size() / zoom;
            let leeway = (chart.size() + Vec2::splat(2.0 * MARGIN / zoom) - size).max(Vec2::ZERO);
            let centre = Rect::from_center_size(chart.center(), leeway).clamp(active.center());
            self.goal = Some((Rect::from_center_size(centre, size), now));
        }
        let Some((goal, _)) = self.goal else { return };
        let (from, zoom) = (self.visible(), self.screen.width() / goal.width());
        let distance = (from.min - goal.min).abs().max((from.max - goal.max).abs()).max_elem();
        if is_resized || distance * zoom < 8.0 {
            return self.show(goal.center(), zoom);
        }
        let next = from.lerp_towards(&goal, 1.0 - GLIDE.powf(step.max(0.015)));
        self.show(next.center(), self.screen.width() / next.width());
        ctx.request_repaint();
    }

    pub(crate) fn pan(&mut self, by: Vec2) {
        self.transform.translation += by;
        self.hold();
    }

    pub(crate) fn zoom_by(&mut self, factor: f32, around: Pos2) {
        let anchor = self.to_chart(around);
        self.transform.scaling = (self.zoom() * factor).clamp(ZOOM_RANGE.0, ZOOM_RANGE.1);
        self.pan(around - self.transform * anchor);
    }

    /// Pans no further than it takes to show a rectangle, or its top left corner if it is too large.
    pub(super) fn reveal(&mut self, rect: Rect) {
        let (wanted, room) = (self.transform * rect, self.screen.shrink(MARGIN - 2.0));
        let shift = (room.max - wanted.max).min(Vec2::ZERO).max(room.min - wanted.min);
        if shift != Vec2::ZERO && (self.mode == Mode::Held || self.goal.is_some()) {
            self.pan(shift);
        }
    }
}
