//! A small map of the whole chart, shown while some of it is out of sight.

use crate::canvas::View;
use crate::chart::{Marks, Palette};
use egui::emath::TSTransform;
use egui::{Mesh, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

pub(super) fn minimap(ui: &mut Ui, view: &mut View, marks: &Marks) {
    let (bounds, screen, palette) = (view.chart.bounds(), view.camera.screen, Palette::of(ui));
    let id = ui.make_persistent_id("minimap");
    if view.camera.visible().contains_rect(bounds) && !ui.ctx().is_being_dragged(id) {
        return;
    }
    let scale = (vec2(150.0, 110.0) / bounds.size()).min_elem();
    let corner = screen.max - vec2(10.0, 10.0);
    let map = Rect::from_min_max(corner - bounds.size() * scale, corner);
    let transform = TSTransform::new(map.min.to_vec2(), scale);
    let response = ui.interact(map, id, Sense::CLICK | Sense::DRAG);
    response
        .widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Image, true, "Minimap"));
    if let Some(position) = response.interact_pointer_pos() {
        view.camera.pan(
            screen.center() - view.camera.transform * (transform.inverse() * map.clamp(position)),
        );
    }

    let painter = ui.painter_at(map.expand(4.0));
    painter.rect(
        map.expand(3.0),
        4.0,
        palette.canvas,
        Stroke::new(1.0, palette.border),
        StrokeKind::Inside,
    );
    let (mut boxes, pixel) = (Mesh::default(), Vec2::splat(1.0 / ui.pixels_per_point()));
    for (index, node) in view.chart.nodes.iter().enumerate().skip(1) {
        let color = match marks.get((index, None)) {
            _ if node.is_open() => palette.border.gamma_multiply(0.25),
            mark if mark.is_selected => palette.selected,
            mark if mark.is_active => palette.active,
            _ => palette.border,
        };
        let rect = transform * node.rect;
        boxes.add_colored_rect(Rect::from_min_size(rect.min, rect.size().max(pixel)), color);
    }
    painter.add(boxes);
    painter.rect_stroke(
        (transform * view.camera.visible()).intersect(map),
        2.0,
        Stroke::new(1.0, palette.selected),
        StrokeKind::Outside,
    );
}
