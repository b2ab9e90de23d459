//! What the camera follows of a running bot, and the button that turns that on and off.

use super::Camera;
use crate::chart::{Chart, Marks};
use crate::commands::{Action, Command};
use egui::{Button, Rect, Ui, vec2};

/// The rectangle around the innermost boxes that the watched bot is in. A layer without states is always active, and so tells nothing.
pub(super) fn active_area(chart: &Chart, marks: &Marks) -> Option<Rect> {
    let is_active = |node: usize| marks.get((node, None)).is_active;
    let is_innermost = |node: &usize| !chart.nodes[*node].children.iter().any(|it| is_active(*it));
    let active = || (0..chart.nodes.len()).filter(|node| is_active(*node)).filter(is_innermost);
    let rect = |node: usize| chart.nodes[node].rect;
    let states = active().filter(|node| !chart.is_layer(*node)).map(rect).reduce(Rect::union);
    states.or_else(|| active().map(rect).reduce(Rect::union))
}

pub(super) fn button(ui: &mut Ui, camera: &Camera, actions: &mut Vec<Action>) {
    let size = vec2(94.0, 20.0);
    let rect = Rect::from_min_size(camera.screen.right_top() + vec2(-size.x - 6.0, 6.0), size);
    let response = ui.place(rect, Button::new("Follow states").selected(camera.is_following()));
    if response.on_hover_text(Command::Follow.label()).clicked() {
        actions.push(Command::Follow.into());
    }
}
