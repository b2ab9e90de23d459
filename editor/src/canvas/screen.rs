//! Draws a chart with egui's painter.

use super::sketch::Sketch;
use crate::chart::{Arrow, Picture, Surface, Type};
use egui::emath::TSTransform;
use egui::text::LayoutJob;
use egui::{
    Color32, FontId, Galley, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, TextFormat, vec2,
};
use std::sync::Arc;

/// A chart of more boxes than this is only sketched below this zoom, where many are in sight.
const MANY_BOXES: usize = 100;
const SKETCH_ZOOM: f32 = 0.75;

pub(super) struct Screen {
    pub painter: Painter,
    pub transform: TSTransform,
}

impl Screen {
    /// Draws the boxes and arrows of a picture that pass these tests.
    pub(super) fn draw(
        &mut self,
        picture: &Picture,
        has_node: impl Fn(usize) -> bool,
        has_arrow: impl Fn(&Arrow) -> bool,
    ) {
        if picture.chart.nodes.len() > MANY_BOXES && picture.zoom < SKETCH_ZOOM {
            let mut sketch = Sketch::new(self);
            picture.draw_part(&mut sketch, has_node, has_arrow);
            sketch.finish();
        } else {
            picture.draw_part(self, has_node, has_arrow);
        }
    }

    pub(super) fn draw_all(&mut self, picture: &Picture) {
        self.draw(picture, |_| true, |_| true);
    }

    /// A text, and where on the screen its corner goes.
    pub(super) fn lay_out(
        &self,
        at: Pos2,
        font: Type,
        spans: &[(&str, Color32)],
    ) -> (Pos2, Arc<Galley>) {
        // Text is laid out at its size on the screen, to be sharp, and in few sizes, to keep the glyph atlas small.
        let on_screen = |size: f32| ((size * self.transform.scaling * 4.0).floor() / 4.0).max(1.0);
        let font_id = match font {
            Type::Title(size) => FontId::proportional(on_screen(size)),
            Type::Code(size) => FontId::monospace(on_screen(size)),
        };
        let mut job = LayoutJob::default();
        spans.iter().for_each(|(text, color)| {
            job.append(text, 0.0, TextFormat::simple(font_id.clone(), *color))
        });
        let galley = self.painter.layout_job(job);
        (self.transform * at - vec2(0.0, galley.size().y / 2.0), galley)
    }

    fn stroke(&self, stroke: Stroke) -> Stroke {
        Stroke::new(stroke.width * self.transform.scaling, stroke.color)
    }
}

impl Surface for Screen {
    fn rect(&mut self, rect: Rect, radius: f32, fill: Color32, stroke: Stroke) {
        let (rect, radius) = (self.transform * rect, radius * self.transform.scaling);
        if 2.01 * radius >= rect.size().max_elem() {
            self.painter.circle(rect.center(), radius, fill, self.stroke(stroke));
        } else {
            self.painter.rect(rect, radius, fill, self.stroke(stroke), StrokeKind::Middle);
        }
    }

    fn line(&mut self, points: &[Pos2], stroke: Stroke) {
        self.painter.line(
            points.iter().map(|point| self.transform * *point).collect(),
            self.stroke(stroke),
        );
    }

    fn dashes(&mut self, points: &[Pos2], stroke: Stroke) {
        let points: Vec<Pos2> = points.iter().map(|point| self.transform * *point).collect();
        let scale = self.transform.scaling.max(0.7);
        self.painter.extend(Shape::dashed_line(
            &points,
            self.stroke(stroke),
            6.0 * scale,
            4.0 * scale,
        ));
    }

    fn triangle(&mut self, corners: [Pos2; 3], fill: Color32) {
        self.painter.add(Shape::convex_polygon(
            corners.map(|corner| self.transform * corner).to_vec(),
            fill,
            Stroke::NONE,
        ));
    }

    fn text(&mut self, at: Pos2, font: Type, spans: &[(&str, Color32)]) {
        let (corner, galley) = self.lay_out(at, font, spans);
        if matches!(font, Type::Title(_)) {
            // egui's own font has only a light weight, and a second coat makes a name stand out.
            self.painter.galley(corner, galley.clone(), Color32::WHITE);
        }
        self.painter.galley(corner, galley, Color32::WHITE);
    }
}
