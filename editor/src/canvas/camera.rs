//! Which part of the chart the canvas shows.

use egui::emath::TSTransform;
use egui::{Pos2, Rect, Vec2};

const ZOOM_RANGE: (f32, f32) = (0.03, 3.0);
const MARGIN: f32 = 14.0;

pub(crate) struct Camera {
    /// From the chart to the screen.
    pub transform: TSTransform,
    /// The canvas on the screen.
    pub screen: Rect,
    /// Until the designer moves the camera, it keeps the whole chart in sight.
    is_fitting: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self { transform: TSTransform::IDENTITY, screen: Rect::ZERO, is_fitting: true }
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
        self.is_fitting = true;
    }

    /// Keeps the picture still, as it should be while the designer works on it with the mouse.
    pub(crate) fn hold(&mut self) {
        self.is_fitting = false;
    }

    pub(super) fn update(&mut self, screen: Rect, chart: Rect) {
        self.transform.translation += screen.min - self.screen.min;
        self.screen = screen;
        if self.is_fitting {
            let room = (screen.size() - Vec2::splat(2.0 * MARGIN)) / chart.size();
            self.transform.scaling = room.min_elem().clamp(ZOOM_RANGE.0, 1.0);
            self.transform.translation = (screen.center() - chart.center() * self.zoom()).round();
        }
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
        if shift != Vec2::ZERO && !self.is_fitting {
            self.pan(shift);
        }
    }
}
