//! What a screen reader learns of the chart.

use crate::canvas::View;
use egui::accesskit::Role;
use egui::{Rect, Sense, Ui, WidgetInfo};

/// Names the boxes and rows in sight.
pub(super) fn name_boxes(ui: &Ui, canvas: egui::Id, view: &View) {
    let is_anyone_listening = ui.ctx().has_accesskit_node(canvas);
    if !is_anyone_listening {
        return;
    }
    let View { camera, chart, outline, selection, .. } = view;
    let name = |rect: Rect, pointer: &str, label: &dyn Fn() -> String| {
        let response = ui.interact(
            camera.transform * rect,
            canvas.with((pointer, rect.top() as i32)),
            Sense::hover(),
        );
        response.widget_info(|| {
            WidgetInfo::selected(
                Role::TreeItem,
                true,
                selection.iter().any(|other| other == pointer),
                label(),
            )
        });
    };
    for node in chart
        .nodes
        .iter()
        .filter(|node| camera.zoom() > 0.3 && camera.visible().intersects(node.rect))
    {
        let state = outline
            .at(&node.pointer)
            .map(|state| &outline.states[state].path)
            .filter(|path| !path.is_empty());
        name(node.title_rect(), &node.pointer, &|| {
            state.map_or_else(|| format!("Box {}", node.card.title), |path| format!("State {path}"))
        });
        node.card
            .rows
            .iter()
            .for_each(|row| name(node.row_rect(row), &row.pointer, &|| row.text()));
    }
}
