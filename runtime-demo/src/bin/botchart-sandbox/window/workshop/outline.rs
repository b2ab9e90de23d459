//! The list of all that a scenario has.

use egui::collapsing_header::CollapsingState;
use egui::{Align, Button, Layout, RichText, Ui};

use super::site::Site;
use crate::draft::{Draft, Item, Part, Review};

pub(super) fn show(ui: &mut Ui, draft: &mut Draft, review: &Review, site: &Site) {
    ui.add_space(4.0);
    for part in Part::SINGLE {
        row(ui, draft, review, Item { part, index: 0 });
    }
    let id = ui.scope_id().with("selection");
    let is_new = ui.data(|data| data.get_temp(id)) != Some(draft.selection());
    ui.data_mut(|data| data.insert_temp(id, draft.selection()));
    for part in Part::LISTED {
        let ((_, noun, title), count) = (part.words(), part.items(draft.value()).count());
        // These are many and alike, and are picked in the world.
        let is_open = !matches!(part, Part::Pickup | Part::Block | Part::Cover | Part::Ramp);
        let state = CollapsingState::load_with_default_open(ui.ctx(), id.with(part), is_open);
        let header = state.show_header(ui, |ui| {
            let mut text = RichText::new(title).strong();
            let is_here = |item: &Option<Item>| item.is_some_and(|item| item.part == part);
            if let Some((_, problem)) = review.problems.iter().find(|(item, _)| is_here(item)) {
                text = text.color(super::colour(ui, problem));
            }
            ui.label(text);
            ui.weak(count.to_string());
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let words = format!("Add a {noun}");
                if ui.small_button("+").accessible_name(&words).on_hover_text(&words).clicked() {
                    draft.add(part, draft.fresh(part, site.middle()), None);
                }
            });
        });
        header.body(|ui| {
            for item in part.items(draft.value()) {
                let row = row(ui, draft, review, item);
                if is_new && item == draft.selection() {
                    row.scroll_to_me(None);
                }
            }
        });
    }
}

fn row(ui: &mut Ui, draft: &mut Draft, review: &Review, item: Item) -> egui::Response {
    let mut text = RichText::new(item.title(draft.value()));
    if let Some((_, problem)) = review.problems.iter().find(|(other, _)| *other == Some(item)) {
        text = text.color(super::colour(ui, problem));
    }
    let button =
        Button::selectable(draft.selection() == item, (text, egui::Atom::grow())).truncate();
    let row = ui.add(button.min_size(egui::vec2(ui.available_width(), 0.0)));
    if row.clicked() {
        draft.select(item);
    }
    row
}
