//! Draws a large chart from afar, as one mesh of whole pixels. Smooth edges and tiny letters would cost several times as much.

use super::screen::Screen;
use crate::chart::{LEGIBLE, Surface, Type, code_ems, title_ems};
use egui::{Color32, Mesh, Pos2, Rect, Shape, Stroke, Vec2, pos2, vec2};

/// Room for this many rectangles is set aside, since growing a mesh copies it.
const RESERVED: usize = 16_384;

pub(super) struct Sketch<'a> {
    screen: &'a Screen,
    pixels_per_point: f32,
    mesh: Mesh,
    texts: Vec<Shape>,
}

/// `trunc`, which unlike this is a call to the maths library.
fn whole(number: f32) -> f32 {
    number as i32 as f32
}

impl<'a> Sketch<'a> {
    pub(super) fn new(screen: &'a Screen) -> Self {
        let pixels_per_point = screen.painter.pixels_per_point();
        let mut mesh = Mesh::default();
        mesh.reserve_vertices(4 * RESERVED);
        mesh.reserve_triangles(2 * RESERVED);
        Self { screen, pixels_per_point, mesh, texts: Vec::new() }
    }

    pub(super) fn finish(self) {
        self.screen.painter.add(self.mesh);
        self.screen.painter.extend(self.texts);
    }

    /// The corner of the pixel that a point of the chart falls in.
    fn on_screen(&self, point: Pos2) -> Pos2 {
        let pixels = (self.screen.transform * point) * self.pixels_per_point;
        pos2(whole(pixels.x), whole(pixels.y)) / self.pixels_per_point
    }

    /// A stroke on the screen: whole pixels wide, and fainter if it should be less than one.
    fn pen(&self, stroke: Stroke) -> Stroke {
        let pixels = stroke.width * self.screen.transform.scaling * self.pixels_per_point;
        let color = if pixels < 1.0 { stroke.color.gamma_multiply(pixels) } else { stroke.color };
        Stroke::new(whole(pixels + 0.5).max(1.0) / self.pixels_per_point, color)
    }

    fn fill(&mut self, rect: Rect, color: Color32) {
        if color != Color32::TRANSPARENT && self.screen.painter.clip_rect().intersects(rect) {
            self.mesh.add_colored_rect(rect, color);
        }
    }

    fn segment(&mut self, from: Pos2, to: Pos2, pen: Stroke) {
        self.fill(
            Rect::from_min_max(from.min(to), from.max(to) + Vec2::splat(pen.width)),
            pen.color,
        );
    }
}

impl Surface for Sketch<'_> {
    const IS_ROUGH: bool = true;

    fn rect(&mut self, rect: Rect, _: f32, fill: Color32, stroke: Stroke) {
        let rect = Rect::from_min_max(self.on_screen(rect.min), self.on_screen(rect.max));
        if stroke.is_empty() {
            return self.fill(rect, fill);
        }
        let pen = self.pen(stroke);
        if fill.is_opaque() {
            let width = Vec2::splat(pen.width);
            self.fill(Rect::from_min_max(rect.min, rect.max + width), pen.color);
            return self.fill(Rect::from_min_max(rect.min + width, rect.max), fill);
        }
        self.fill(rect, fill);
        for corner in [rect.right_top(), rect.left_bottom()] {
            self.segment(rect.min, corner, pen);
            self.segment(corner, rect.max, pen);
        }
    }

    fn line(&mut self, points: &[Pos2], stroke: Stroke) {
        let pen = self.pen(stroke);
        for ends in points.windows(2) {
            self.segment(self.on_screen(ends[0]), self.on_screen(ends[1]), pen);
        }
    }

    fn triangle(&mut self, corners: [Pos2; 3], fill: Color32) {
        let first = self.mesh.vertices.len() as u32;
        for corner in corners {
            self.mesh.colored_vertex(self.screen.transform * corner, fill);
        }
        self.mesh.add_triangle(first, first + 1, first + 2);
    }

    fn text(&mut self, at: Pos2, font: Type, spans: &[(&str, Color32)]) {
        let (size, ems): (f32, fn(&str) -> f32) = match font {
            Type::Title(size) => (size, title_ems),
            Type::Code(size) => (size, code_ems),
        };
        if size * self.screen.transform.scaling >= LEGIBLE.floor() {
            let (corner, galley) = self.screen.lay_out(at, font, spans);
            return self.texts.push(Shape::galley(corner, galley, Color32::WHITE));
        }
        let mut end = at;
        for (text, color) in spans {
            end += vec2(ems(text) * size, 0.0);
            let start = end - vec2(ems(text.trim_start()) * size, 0.0);
            self.line(&[start, end], Stroke::new(0.3 * size, color.gamma_multiply(0.6)));
        }
    }
}
