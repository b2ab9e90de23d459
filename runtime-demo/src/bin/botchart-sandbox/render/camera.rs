//! An orbit camera, and the mapping between the world and the screen.

use egui::{PointerButton, Pos2, Rect, Response, Vec2};
use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec3, Vec3Swizzles, vec3};

const FIELD_OF_VIEW: f32 = 0.62;
const NEAREST: f32 = 3.0;
const FARTHEST: f32 = 2000.0;
/// Around a whole level, in points. The score stands above it, and the watched bot's bar below.
const MARGIN: Vec2 = Vec2::new(8.0, 48.0);

/// Looks at `focus` from `distance` metres away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    pub(crate) focus: Vec3,
    pub(crate) distance: f32,
    /// Radians around the vertical; at 0 the camera looks along -Z.
    yaw: f32,
    /// Radians above the horizon.
    pitch: f32,
}

impl Camera {
    /// The closest view that shows all of a box, with its long side along the long side of the screen.
    pub(crate) fn framing(low: Vec3, high: Vec3, rect: Rect) -> Self {
        let size = high - low;
        let turned = (size.x >= size.z) != (rect.aspect_ratio() >= 1.0);
        let yaw = if turned { -std::f32::consts::FRAC_PI_2 } else { 0.0 };
        let focus = low.midpoint(high).with_y(low.y.max(0.0).min(high.y));
        let mut camera = Self { focus, distance: NEAREST, yaw, pitch: 1.0 };
        let corners = std::array::from_fn(|corner| {
            Vec3::select(glam::BVec3::from([1, 2, 4].map(|axis| corner & axis > 0)), high, low)
        });
        // Perspective makes the near half the larger, so the middle of the box is not that of its picture.
        let picture = camera.back_off(corners, rect);
        camera.pan(Vec2::new(0.0, rect.center().y - picture.center().y), rect.height());
        camera.back_off(corners, rect);
        camera
    }

    /// Goes as near as shows all the corners, and returns the part of the screen that they span.
    fn back_off(&mut self, corners: [Vec3; 8], rect: Rect) -> Rect {
        let screen = rect.shrink2(MARGIN.min(rect.size() / 8.0));
        self.distance = NEAREST;
        while self.distance < FARTHEST {
            let lens = self.lens(rect);
            let points: Option<Vec<_>> =
                corners.iter().map(|&corner| lens.project(corner)).collect();
            match points.map(|points| Rect::from_points(&points)) {
                Some(picture) if screen.contains_rect(picture) => return picture,
                _ => self.distance *= 1.015,
            }
        }
        rect
    }

    /// Follows the mouse over a view: the wheel zooms, and the middle button pans too. Returns whether it panned.
    pub(crate) fn steer(
        &mut self,
        view: &Response,
        orbits: Option<PointerButton>,
        pans: PointerButton,
    ) -> bool {
        if view.hovered() {
            self.zoom(
                view.ctx.input(|it| it.zoom_delta() * (it.smooth_scroll_delta().y * 0.004).exp()),
            );
        }
        let is_panning = view.dragged_by(pans) || view.dragged_by(PointerButton::Middle);
        if is_panning {
            self.pan(view.drag_delta(), view.rect.height());
        } else if orbits.is_some_and(|button| view.dragged_by(button)) {
            self.orbit(view.drag_delta());
        }
        is_panning
    }

    /// Turns around the focus by a drag, in points.
    fn orbit(&mut self, drag: Vec2) {
        self.yaw -= drag.x * 0.006;
        self.pitch = (self.pitch + drag.y * 0.006).clamp(0.08, 1.55);
    }

    /// Slides over the ground, so that it follows a drag in a view `height` points high.
    fn pan(&mut self, drag: Vec2, height: f32) {
        let metres_per_point = 2.0 * self.distance * (FIELD_OF_VIEW / 2.0).tan() / height;
        let (right, ahead) = self.ground_axes();
        self.focus +=
            (ahead * drag.y / self.pitch.sin().max(0.3) - right * drag.x) * metres_per_point;
    }

    fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance / factor).clamp(NEAREST, FARTHEST);
    }

    fn ground_axes(&self) -> (Vec3, Vec3) {
        let (sin, cos) = self.yaw.sin_cos();
        (vec3(cos, 0.0, -sin), vec3(-sin, 0.0, -cos))
    }

    pub(crate) fn lens(&self, rect: Rect) -> Lens {
        let back = -self.ground_axes().1 * self.pitch.cos() + Vec3::Y * self.pitch.sin();
        let eye = self.focus + back * self.distance;
        let aspect = rect.width().max(1.0) / rect.height().max(1.0);
        let projection = directx::perspective(
            FIELD_OF_VIEW,
            aspect,
            self.distance * 0.05,
            self.distance * 6.0 + 200.0,
        );
        let to_clip = projection * view::look_at_mat4(eye, self.focus, Vec3::Y);
        Lens { rect, eye, focus: self.focus, to_clip }
    }
}

/// A camera applied to a rectangle of the screen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lens {
    pub(crate) rect: Rect,
    pub(crate) eye: Vec3,
    pub(super) focus: Vec3,
    pub(super) to_clip: Mat4,
}

impl Lens {
    /// The screen's right and up, laid on the ground.
    pub(crate) fn ground_axes(&self) -> (Vec3, Vec3) {
        let ahead = (self.focus - self.eye).with_y(0.0).normalize_or(Vec3::NEG_Z);
        (ahead.cross(Vec3::Y), ahead)
    }

    /// Where a point appears, unless it is behind the camera.
    pub(crate) fn project(&self, point: Vec3) -> Option<Pos2> {
        let clip = self.to_clip * point.extend(1.0);
        (clip.w > 0.0).then(|| {
            self.rect.center() + Vec2::new(clip.x, -clip.y) / clip.w * self.rect.size() / 2.0
        })
    }

    /// The unit direction from the eye through a point of the screen.
    pub(crate) fn ray(&self, at: Pos2) -> Vec3 {
        let offset =
            (at - self.rect.center()) / (self.rect.height() / 2.0) * (FIELD_OF_VIEW / 2.0).tan();
        let ahead = (self.focus - self.eye).normalize();
        let right = ahead.cross(Vec3::Y).normalize();
        (ahead + right * offset.x - right.cross(ahead) * offset.y).normalize()
    }

    /// Where the ray through a point of the screen meets the level plane at `height`.
    pub(crate) fn on_plane(&self, at: Pos2, height: f32) -> Option<Vec3> {
        let ray = self.ray(at);
        let along = (height - self.eye.y) / ray.y;
        (along > 0.0 && along < FARTHEST).then(|| self.eye + ray * along)
    }

    /// How many points one metre covers at a place.
    pub(crate) fn points_per_metre(&self, at: Vec3) -> f32 {
        self.rect.height() / (2.0 * self.eye.distance(at).max(0.1) * (FIELD_OF_VIEW / 2.0).tan())
    }

    /// The sun's view, covering as little of the level as the camera needs, so that shadows sharpen on zooming in.
    pub(super) fn sun_to_clip(&self, sun: Vec3, low: Vec3, high: Vec3, texels: u32) -> (Mat4, f32) {
        let whole = low.distance(high) / 2.0 + 1.0;
        let needed = 2f32.powf((self.eye.distance(self.focus) * 1.1).log2().ceil());
        let (centre, radius) =
            if needed < whole { (self.focus, needed) } else { (low.midpoint(high), whole) };
        let turn = view::look_at_mat4(sun, Vec3::ZERO, Vec3::Y);
        let centre = turn.transform_point3(centre);
        let texel = 2.0 * radius / texels as f32;
        // Moving by whole texels keeps the edges of shadows from crawling.
        let middle = (centre.xy() / texel).round() * texel;
        let (from, to, depth) = (middle - radius, middle + radius, 2.0 * whole + radius);
        (
            directx::orthographic(from.x, to.x, from.y, to.y, -centre.z - depth, -centre.z + depth)
                * turn,
            texel,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shipped_level_is_whole_and_large_in_a_view_of_any_shape() {
        use botchart_sandbox::{Folders, Scenario, shipped_scenarios};
        for name in shipped_scenarios() {
            let scenario = Scenario::load(&Folders::new(name, None).unwrap()).unwrap();
            let (level, (low, high)) = (scenario.level(), scenario.level().bounds());
            for size in [[735.0, 685.0], [1600.0, 500.0], [320.0, 900.0]] {
                let rect = Rect::from_min_size(Pos2::new(0.0, 25.0), size.into());
                let lens = Camera::framing(low, high, rect).lens(rect);
                let corners = level.triangles().iter().flat_map(|triangle| triangle.corners);
                let points: Vec<_> = corners.map(|corner| lens.project(corner).unwrap()).collect();
                let picture = Rect::from_points(&points);
                let share = (picture.size() / rect.size()).max_elem();
                assert!(
                    rect.contains_rect(picture) && share > 0.7,
                    "{name} in {size:?}: {picture}"
                );
            }
        }
    }

    #[test]
    fn a_click_lands_on_the_point_that_is_drawn_there() {
        let rect = Rect::from_min_size(Pos2::new(40.0, 30.0), Vec2::new(900.0, 600.0));
        let mut camera = Camera::framing(vec3(-30.0, 0.0, -20.0), vec3(30.0, 4.0, 20.0), rect);
        camera.orbit(Vec2::new(130.0, -40.0));
        let lens = camera.lens(rect);
        let point = vec3(7.0, 2.0, -5.0);
        let back = lens.on_plane(lens.project(point).unwrap(), point.y).unwrap();
        assert!(back.distance(point) < 0.01, "{back}");
    }
}
