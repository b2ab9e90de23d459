//! What a screen reader learns of the chart.

use super::View;
use botchart::outline::Pointer;
use egui::accesskit::Role;
use egui::{Rect, Sense, Ui, WidgetInfo};

/// Names the boxes and rows in sight.
pub(super) fn name_boxes(ui: &Ui, canvas: egui::Id, view: &View) {
    let is_anyone_listening = ui.ctx().has_accesskit_node(canvas);
    if !is_anyone_listening {
        return;
    }
    let View { camera, chart, composition, selection, .. } = view;
    let name = |rect: Rect, pointer: &Pointer, label: String| {
        let id = canvas.with((pointer, rect.top() as i32));
        let info =
            || WidgetInfo::selected(Role::TreeItem, true, selection.contains(pointer), &label);
        ui.interact(camera.transform * rect, id, Sense::hover()).widget_info(info);
    };
    let is_in_sight = |rect: Rect| camera.zoom() > 0.3 && camera.visible().intersects(rect);
    for node in chart.nodes.iter().filter(|node| is_in_sight(node.rect)) {
        let state = node.state.map(|state| &composition.states[state]);
        let label = match state.filter(|state| !state.path.is_empty()) {
            Some(state) => format!("State {}", state.path),
            None => format!("Box {}", node.card.title),
        };
        name(node.title_rect(), &node.pointer, label);
        node.card.rows.iter().for_each(|row| name(node.row_rect(row), &row.pointer, row.text()));
    }
}
