//! The small widgets that the canvas, the panels and the menus share.

mod picker;

pub(crate) use picker::{Picker, PickerResponse};

use crate::chart::{COLORS, Palette};
use crate::document::Edit;
use botchart::outline::Pointer;
use egui::text::{CCursor, CCursorRange};
use egui::{Align, Context, Id, Layout, Response, RichText, TextEdit, Ui, Vec2};

/// Gives a text field the keyboard, with all its text selected.
pub(crate) fn focus_and_select(ui: &Ui, id: Id, text: &str) {
    set_cursor(ui.ctx(), id, everything(text));
    ui.memory_mut(|memory| memory.request_focus(id));
}

/// A field that Tab leads to has all its text selected, as in other forms.
pub(crate) fn select_after_tab(field: &Response, text: &str) {
    // Shift+Tab arrives a frame after its key.
    let is_tabbed = field.ctx.input(|input| {
        input.key_pressed(egui::Key::Tab)
            || input.modifiers.shift_only() && !input.pointer.any_down()
    });
    if field.gained_focus() && is_tabbed {
        set_cursor(&field.ctx, field.id, everything(text));
    }
}

/// Selects all that a field holds, also where that is not text until the field has the keyboard.
pub(crate) fn select_all(field: &Response) {
    // A cursor beyond the end is taken for the end.
    let all = CCursorRange::two(CCursor::new(0), CCursor::new(u32::MAX as usize));
    set_cursor(&field.ctx, field.id, all);
}

fn everything(text: &str) -> CCursorRange {
    CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))
}

pub(crate) fn set_cursor(ctx: &Context, id: Id, range: CCursorRange) {
    let mut state = TextEdit::load_state(ctx, id).unwrap_or_default();
    state.cursor.set_char_range(Some(range));
    state.store(ctx, id);
}

/// Notes a field whose text reaches the document only when it is left.
pub(crate) fn note_draft(ui: &Ui, id: Id) {
    ui.data_mut(|data| data.insert_temp(Id::unique("botchart draft"), id));
}

pub(crate) fn is_draft(ctx: &Context, id: Id) -> bool {
    ctx.data(|data| data.get_temp(Id::unique("botchart draft"))) == Some(id)
}

/// Gives widgets ids that do not depend on what stands before them, where a problem may appear at any time.
pub(crate) fn with_id<R>(ui: &mut Ui, id: Id, add: impl FnOnce(&mut Ui) -> R) -> R {
    ui.scope_builder(egui::UiBuilder::new().scope_id(id.with("stable")), add).inner
}

pub(crate) fn dim(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(egui::Label::new(RichText::new(text).color(Palette::of(ui).dim)).wrap())
}

/// A small button whose icon stands for these words.
pub(crate) fn icon_button(ui: &mut Ui, icon: impl Into<RichText>, words: &str) -> bool {
    ui.add(egui::Button::new(icon.into()).frame_when_inactive(false))
        .accessible_name(words)
        .on_hover_text(words)
        .clicked()
}

/// A row that is filled from the right, so that its last widget can take the room that is left.
pub(crate) fn from_right<R>(ui: &mut Ui, add: impl FnOnce(&mut Ui) -> R) -> R {
    let size = egui::vec2(ui.available_width(), ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Min), add).inner
}

/// A section's title, with buttons on its right.
pub(crate) fn heading<R>(ui: &mut Ui, title: &str, buttons: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(6.0);
    from_right(ui, |ui| {
        let result = buttons(ui);
        ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
            ui.label(RichText::new(title).strong().size(14.0))
        });
        result
    })
}

/// A line of a list that can be clicked, with a dim detail after its name.
pub(crate) fn entry(ui: &mut Ui, name: &str, detail: &str, is_selected: bool) -> Response {
    let (palette, mut job) = (Palette::of(ui), egui::text::LayoutJob::default());
    let format = |size: f32, color| egui::TextFormat {
        valign: Align::Center,
        ..egui::TextFormat::simple(egui::FontId::proportional(size), color)
    };
    job.append(&name.replace('\n', " "), 0.0, format(13.0, palette.text));
    job.append(
        &detail.replace('\n', " "),
        8.0,
        format(12.0, if is_selected { palette.text } else { palette.dim }),
    );
    let button = egui::Button::selectable(is_selected, (job, egui::Atom::grow())).truncate();
    ui.add(button.min_size(egui::vec2(ui.available_width(), 0.0))).accessible_name(name)
}

/// A row of colours to give these boxes.
pub(crate) fn color_picker(ui: &mut Ui, boxes: &[Pointer]) -> Option<Edit> {
    let choices = COLORS.iter().map(|(name, color)| (Some(*name), *color));
    let choices = choices.chain([(None, Palette::of(ui).title)]);
    let mut picked = None;
    ui.horizontal(|ui| {
        ui.spacing_mut().interact_size = Vec2::splat(16.0);
        for (name, color) in choices {
            let label = name.unwrap_or("no colour");
            let button = egui::Button::new(()).fill(color).min_size(Vec2::splat(16.0));
            if ui
                .add(button.corner_radius(8.0))
                .accessible_name(label)
                .on_hover_text(label)
                .clicked()
            {
                picked = Some(Edit::Style(boxes.to_vec(), "color", name.map(Into::into)));
            }
        }
    });
    picked
}
