//! The strip beside a form, with its problems or else the help for a field. It is always there, so that no field moves when a problem comes.

use super::form::Form;
use super::problems::{explain, fix_buttons};
use crate::commands::Command;
use crate::widgets::{dim, with_id};
use botchart::Problem;
use botchart::format::key_at;
use botchart::outline::{Pointer, within};
use egui::{Frame, Margin, Panel, Rect, ScrollArea, Ui, UiBuilder};

const MAX_PROBLEMS: usize = 12;

/// What a form has noted while it was drawn.
#[derive(Default)]
pub(crate) struct Remarks<'a> {
    pub(super) problems: Vec<&'a Problem>,
    /// The field that has the keyboard.
    pub(super) field: Option<Pointer>,
    /// For that one, or for the one under the mouse.
    pub(super) help: Option<String>,
}

/// Takes the strip's room from `ui`, before the form is drawn in the rest.
pub(crate) fn reserve(ui: &mut Ui) -> Rect {
    let room = ui.available_size();
    let (panel, size, side, margin) = if room.x > 2.0 * room.y {
        (Panel::right("remarks beside"), room.x * 0.36, room.x, Margin { left: 8, ..Margin::ZERO })
    } else {
        let height = (room.y * 0.22).clamp(70.0, 130.0);
        (Panel::bottom("remarks"), height, room.y, Margin { top: 6, ..Margin::ZERO })
    };
    let panel = panel.frame(Frame::NONE.inner_margin(margin)).resizable(true).default_size(size);
    let taken = panel.size_range(40.0..=(side * 0.6).max(40.0)).show(ui, |ui| {
        let room = ui.available_rect_before_wrap();
        ui.take_available_space();
        room
    });
    taken.inner
}

/// The problems of the field that was last typed in come first.
pub(crate) fn show(form: &mut Form, ui: &mut Ui, room: Rect) {
    let Remarks { mut problems, field, help } = std::mem::take(&mut form.remarks);
    // It is remembered, so that the order stays while a fix is clicked.
    let last = ui.data_mut(|data| {
        let last = data.get_temp_mut_or_default::<Option<Pointer>>(form.id.with("last field"));
        *last = field.or(last.take());
        last.clone()
    });
    problems
        .sort_by_key(|it| (!last.as_ref().is_some_and(|at| within(&it.pointer, at)), it.severity));
    let mut ui = ui.new_child(UiBuilder::new().id_salt("strip").max_rect(room));
    ui.set_clip_rect(room);
    let area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
    area.show(&mut ui, |ui| {
        if problems.is_empty() {
            let [field, declare] =
                [Command::SetField, Command::Declare].map(|it| it.shortcut_text(ui.ctx()));
            let keys = || {
                format!(
                    "{field} goes to any field by its name, and {declare} declares something new."
                )
            };
            dim(ui, help.unwrap_or_else(keys));
        }
        for (index, problem) in problems.into_iter().take(MAX_PROBLEMS).enumerate() {
            if index > 0 {
                ui.separator();
            }
            let field = key_at(&problem.pointer)
                .map(|(key, _)| key.label)
                .filter(|_| problem.span.is_some());
            with_id(ui, form.id.with(("remark", index)), |ui| {
                explain(form, ui, problem, field, |form, ui| fix_buttons(form, ui, problem))
            });
        }
    });
}
