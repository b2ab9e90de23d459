//! A curve's form: a plot whose points are placed and dragged with the mouse, and their numbers.

use super::form::{Form, row};
use crate::chart::Palette;
use crate::document::Edit;
use crate::widgets::{dim, icon_button, with_id};
use botchart::outline::items;
use egui::accesskit::Role;
use egui::emath::RectTransform;
use egui::{
    Align2, DragValue, FontId, Pos2, Rangef, Rect, Response, Sense, Stroke, Ui, WidgetInfo, pos2,
    vec2,
};
use serde_json::{Value, json};

const HEIGHT: f32 = 150.0;
/// The room around the plot, for its numbers and for points on its edge.
const MARGIN: f32 = 14.0;
/// How near the mouse must be to a point to take it.
const REACH: f32 = 9.0;

/// A drag. The plot keeps its scale meanwhile, so that the point stays under the mouse.
#[derive(Clone, Copy)]
struct Grip {
    point: usize,
    bounds: Rect,
}

pub(super) fn curve_form(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let point = |row: &Value| match items(row) {
        [x, y] => Some(pos2(x.as_f64()? as f32, y.as_f64()? as f32)).filter(|it| it.is_finite()),
        _ => None,
    };
    let stored: Option<Vec<Pos2>> = items(form.value(pointer)).iter().map(point).collect();
    let Some(stored) = stored.filter(|points| !points.is_empty()) else {
        if ui.button("Start over with a straight line").clicked() {
            form.edit(Edit::Set(pointer.into(), json!([[0, 0], [1, 1]])));
        }
        return;
    };
    let mut points = stored.clone();
    with_id(ui, form.id_of(pointer), |ui| {
        plot(ui, &mut points);
        dim(ui, "Click or drag to add a point, drag one to move it, and right-click to remove it.");
        stretch(ui, &mut points);
        numbers(ui, &mut points);
    });
    if points != stored {
        // Through text, so that 0.1 is stored as 0.1.
        let number = |it: f32| super::form::formula(&(it + 0.0).to_string());
        form.adjust(
            pointer,
            Some(points.iter().map(|it| json!([number(it.x), number(it.y)])).collect()),
        );
    }
}

/// What the plot shows: all points, and the heights from 0 to 1.
fn bounds(points: &[Pos2]) -> Rect {
    let around = Rect::from_points(points);
    let width = if around.width() > 0.0 { around.width() } else { 1.0 };
    Rect::from_x_y_ranges(
        around.min.x..=around.min.x + width,
        around.min.y.min(0.0)..=around.max.y.max(1.0),
    )
}

/// The power of ten that is about a hundredth of `range`.
fn grain(range: Rangef) -> f64 {
    10_f64.powf((f64::from(range.span()) / 50.0).log10().floor())
}

fn snap(value: f32, range: Rangef) -> f32 {
    ((f64::from(value) / grain(range)).round() * grain(range)) as f32
}

/// Moves a point, but not to or past its neighbours.
fn place(points: &mut [Pos2], index: usize, to: Pos2) {
    let is_between = points[..index].last().is_none_or(|left| left.x < to.x)
        && points.get(index + 1).is_none_or(|right| to.x < right.x);
    if to.is_finite() {
        points[index] = pos2(if is_between { to.x } else { points[index].x }, to.y);
    }
}

/// The index of the point at `at.x`, which is added if there is none.
fn insert(points: &mut Vec<Pos2>, at: Pos2) -> usize {
    let index = points.partition_point(|point| point.x < at.x);
    if points.get(index).is_none_or(|point| point.x != at.x) {
        points.insert(index, at);
    }
    index
}

fn plot(ui: &mut Ui, points: &mut Vec<Pos2>) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Plot of the curve"));
    let grip = ui
        .data(|data| data.get_temp::<Grip>(response.id))
        .filter(|it| response.dragged() && it.point < points.len());
    let bounds = grip.map_or_else(|| bounds(points), |grip| grip.bounds);
    let frame = rect.shrink(MARGIN);
    // The numbers stand clear of points in the corners.
    let numbered = frame.shrink2(vec2(7.0, 0.0));
    // Upwards on the screen is downwards in its coordinates.
    let to_screen =
        RectTransform::from_to(bounds, Rect::from_min_max(frame.left_bottom(), frame.right_top()));
    let held = follow_mouse(ui, &response, to_screen, grip, points);
    ui.data_mut(|data| match held.filter(|_| response.dragged()) {
        Some(point) => drop(data.insert_temp(response.id, Grip { point, bounds })),
        None => data.remove::<Grip>(response.id),
    });

    let (palette, painter) = (Palette::of(ui), ui.painter_at(rect));
    painter.rect_filled(rect, 3.0, palette.field);
    let rule = Stroke::new(1.0, palette.border.gamma_multiply(0.5));
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let at = frame.lerp_inside([share; 2]);
        painter.hline(frame.x_range(), at.y, rule);
        painter.vline(at.x, frame.y_range(), rule);
    }
    let label = |at, anchor, text: String| {
        painter.text(at, anchor, text, FontId::proportional(10.0), palette.dim)
    };
    label(numbered.left_top(), Align2::LEFT_BOTTOM, bounds.max.y.to_string());
    label(numbered.left_bottom(), Align2::LEFT_TOP, format!("{}, {}", bounds.min.x, bounds.min.y));
    label(numbered.right_bottom(), Align2::RIGHT_TOP, bounds.max.x.to_string());
    if let Some(point) = held.and_then(|index| points.get(index)) {
        label(numbered.right_top(), Align2::RIGHT_BOTTOM, format!("{}, {}", point.x, point.y));
    }
    let dots: Vec<Pos2> = points.iter().map(|&point| to_screen * point).collect();
    // Beyond its ends a curve is level.
    let ends = [pos2(rect.left(), dots[0].y), pos2(rect.right(), dots[dots.len() - 1].y)];
    painter.line([&ends[..1], &dots, &ends[1..]].concat(), Stroke::new(2.0, palette.event));
    for (index, dot) in dots.into_iter().enumerate() {
        painter.circle_filled(dot, if held == Some(index) { 6.0 } else { 4.0 }, palette.text);
    }
}

/// Returns the point that is held or pointed at.
fn follow_mouse(
    ui: &Ui,
    response: &Response,
    to_screen: RectTransform,
    grip: Option<Grip>,
    points: &mut Vec<Pos2>,
) -> Option<usize> {
    let bounds = *to_screen.from();
    let value_at = |mouse: Pos2| {
        let value = to_screen.inverse() * response.rect.clamp(mouse);
        // Just beside an edge is meant to be on it, so that 0 and 1 are easy to hit.
        let inside = if response.rect.contains(mouse) { bounds.clamp(value) } else { value };
        pos2(snap(inside.x, bounds.x_range()), snap(inside.y, bounds.y_range()))
    };
    let near = |points: &[Pos2], mouse: Pos2| {
        let distances = points.iter().map(|&point| (to_screen * point).distance(mouse)).enumerate();
        distances.filter(|it| it.1 <= REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    };
    let mouse = response.interact_pointer_pos().or(response.hover_pos())?;
    if response.secondary_clicked() && points.len() > 1 {
        points.remove(near(points, mouse)?);
        return None;
    }
    let is_drawing = response.dragged_by(egui::PointerButton::Primary);
    if !is_drawing && !response.clicked() {
        return near(points, mouse);
    }
    let start = ui.input(|input| input.pointer.press_origin()).unwrap_or(mouse);
    let held = grip.map(|grip| grip.point).or(near(points, start));
    let index = held.unwrap_or_else(|| insert(points, value_at(start)));
    if is_drawing || held.is_none() {
        place(points, index, value_at(mouse));
    }
    Some(index)
}

/// Fields for the x of the first point and of the last. Those between keep their shares of the way.
fn stretch(ui: &mut Ui, points: &mut [Pos2]) {
    let old = Rect::from_points(points).x_range();
    let (mut new, speed) = (old, grain(bounds(points).x_range()));
    row(ui, "From, to", "Stretches the whole curve.", |ui| {
        ui.horizontal(|ui| {
            for (end, name) in [(&mut new.min, "From x"), (&mut new.max, "To x")] {
                ui.add(DragValue::new(end).speed(speed).update_while_editing(false))
                    .accessible_name(name);
            }
        })
    });
    let moved: Vec<f32> = points.iter().map(|point| egui::remap(point.x, old, new)).collect();
    if new != old && moved.iter().all(|x| x.is_finite()) && moved.is_sorted_by(|a, b| a < b) {
        points.iter_mut().zip(moved).for_each(|(point, x)| point.x = x);
    }
}

/// A row for each point, for exact numbers and for the keyboard.
fn numbers(ui: &mut Ui, points: &mut Vec<Pos2>) {
    let (bounds, mut removed) = (bounds(points), None);
    for index in 0..points.len() {
        let (mut point, name) = (points[index], format!("Point {}", index + 1));
        row(ui, &name, "", |ui| {
            ui.horizontal(|ui| {
                for (value, axis, range) in
                    [(&mut point.x, "x", bounds.x_range()), (&mut point.y, "y", bounds.y_range())]
                {
                    let field =
                        DragValue::new(value).speed(grain(range)).update_while_editing(false);
                    ui.add(field).accessible_name(format!("{name} {axis}"));
                }
                if points.len() > 1 && icon_button(ui, "×", &format!("Remove {name}")) {
                    removed = Some(index);
                }
            })
        });
        place(points, index, point);
    }
    if let Some(index) = removed {
        points.remove(index);
    } else if row(ui, "", "", |ui| ui.small_button("Add a point")).clicked() {
        // In the widest gap, where it changes nothing.
        let widest =
            points.windows(2).max_by(|a, b| (a[1].x - a[0].x).total_cmp(&(b[1].x - b[0].x)));
        let new = widest.map_or(points[0] + vec2(1.0, 0.0), |pair| pair[0].lerp(pair[1], 0.5));
        insert(points, new);
    }
}
