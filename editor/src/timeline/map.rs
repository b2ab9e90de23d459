//! The entities from above, where the game says that they were.

use super::{Timeline, colour_of};
use crate::chart::Palette;
use crate::widgets::dim;
use botchart::record::Figure;
use egui::emath::RectTransform;
use egui::{
    Align2, Color32, FontId, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, pos2, vec2,
};

/// How near to a dot the mouse has to be.
const REACH: f32 = 10.0;

pub(super) fn show(timeline: &mut Timeline, ui: &mut Ui) {
    let mut places = timeline.debugger.run.places();
    places.retain(|(_, place)| place.iter().all(|it| it.is_finite()));
    let figures = timeline.debugger.run.figures();
    if places.is_empty() && figures.is_empty() {
        dim(ui, "The game has given no places for this tick.");
        return ui.take_available_space();
    }
    let bounds = figures.iter().filter_map(bounds).filter(Rect::is_finite);
    timeline.viewer.ground = bounds.fold(timeline.viewer.ground, Rect::union);
    places.iter().for_each(|(_, place)| timeline.viewer.ground.extend_with(flatten(*place)));
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
    let (response, palette) = (response.accessible_name("Places"), Palette::of(ui));
    painter.rect_filled(response.rect, 2.0, palette.field);
    let to_screen = look(timeline, ui, &response);
    for figure in &figures {
        let Some(rect) = self::bounds(figure).filter(Rect::is_finite) else { continue };
        let (rect, stroke) = (to_screen.transform_rect(rect), Stroke::new(1.0, palette.border));
        match *figure {
            Figure::Line(from, to) => {
                painter.line_segment([from, to].map(|it| to_screen * flatten(it)), stroke)
            }
            Figure::Circle(..) => painter.circle_stroke(rect.center(), rect.width() / 2.0, stroke),
            _ => painter.rect_stroke(rect, 0.0, stroke, StrokeKind::Middle),
        };
    }

    let dots: Vec<_> =
        places.iter().map(|(entity, place)| (*entity, to_screen * flatten(*place))).collect();
    let near = |at: Pos2| {
        let dots = dots.iter().filter(|dot| dot.1.distance(at) < REACH);
        dots.min_by(|a, b| a.1.distance(at).total_cmp(&b.1.distance(at))).map(|dot| dot.0)
    };
    let (hovered, debugger) = (response.hover_pos().and_then(near), &mut *timeline.debugger);
    let frame = debugger.run.frame();
    for &(entity, at) in dots.iter().filter(|dot| response.rect.contains(dot.1)) {
        let colour = frame.leaves(entity).first().map(|leaf| colour_of(leaf.id));
        painter.circle(at, 4.0, colour.unwrap_or(Color32::TRANSPARENT), (1.0, palette.dim));
    }
    for &(entity, at) in &dots {
        let is_watched = debugger.watched() == Some(entity);
        let colour = if is_watched { palette.active } else { palette.text };
        if is_watched || hovered == Some(entity) || debugger.pinned().contains(&entity) {
            painter.circle_stroke(at, 6.5, (1.5, colour));
            let (at, font) = (at - vec2(0.0, 8.0), FontId::proportional(11.0));
            painter.text(at, Align2::CENTER_BOTTOM, debugger.name(entity), font, colour);
        }
    }
    let clicked = hovered.filter(|entity| response.clicked() && frame.bot(*entity).is_some());
    drop(frame);
    match clicked {
        Some(entity) if ui.input(|input| input.modifiers.shift) => {
            debugger.pin(entity, !debugger.pinned().contains(&entity))
        }
        Some(entity) => debugger.watch(Some(entity)),
        None => {}
    }
}

fn flatten([x, _, z]: [f32; 3]) -> Pos2 {
    pos2(x, z)
}

fn bounds(figure: &Figure) -> Option<Rect> {
    match *figure {
        Figure::Line(a, b) | Figure::Box(a, b) => Some(Rect::from_two_pos(flatten(a), flatten(b))),
        Figure::Circle(centre, radius) => {
            Some(Rect::from_pos(flatten(centre)).expand(radius.abs()))
        }
        _ => None,
    }
}

/// A drag pans and the wheel zooms. Until then, and after a double click, all is in view.
fn look(timeline: &mut Timeline, ui: &Ui, response: &Response) -> RectTransform {
    let (viewer, screen) = (&mut *timeline.viewer, response.rect);
    viewer.map_view.take_if(|_| response.double_clicked());
    let wanted = viewer.map_view.unwrap_or(viewer.ground.scale_from_center(1.15).expand(1.0));
    let scale = (wanted.size() / screen.size().max(vec2(1.0, 1.0))).max_elem();
    let mut view = Rect::from_center_size(wanted.center(), screen.size() * scale);
    let wheel =
        if response.hovered() { ui.input(|input| input.smooth_scroll_delta.y) } else { 0.0 };
    if wheel != 0.0 || response.dragged() {
        let pivot =
            RectTransform::from_to(screen, view) * response.hover_pos().unwrap_or(screen.center());
        let factor = (-wheel * 0.004).exp();
        view = Rect::from_min_size(pivot + (view.min - pivot) * factor, view.size() * factor)
            .translate(-response.drag_delta() * scale);
        viewer.map_view = Some(view);
    }
    RectTransform::from_to(view, screen)
}
