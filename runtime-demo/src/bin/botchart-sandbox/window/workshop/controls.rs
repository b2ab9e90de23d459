//! The widgets of a form. Each shows a JSON value, and returns a new one when the user changes it.

use std::ops::RangeInclusive;

use botchart::{Type, Variable};
use egui::text::{CCursor, CCursorRange};
use egui::{ComboBox, Context, DragValue, Id, TextEdit, Ui};
use serde_json::Value;

use crate::draft::number;

pub(super) const ANY: RangeInclusive<f64> = -1e6..=1e6;

/// Has the field with that label take the keyboard when it is next shown.
pub(super) fn give_keys(context: &Context, label: &str) {
    context.data_mut(|data| data.insert_temp(Id::unique(("wants keys", label)), true));
}

/// A click in the same frame would take them away again.
fn takes_keys(ui: &Ui, label: &str) -> bool {
    !ui.input(|input| input.pointer.any_click())
        && ui.data_mut(|data| data.remove_temp::<bool>(Id::unique(("wants keys", label)))).is_some()
}

/// A field keeps what is typed while it has the keyboard, since the document may not take it as it stands.
pub(super) fn text(ui: &mut Ui, id: Id, label: &str, shown: &str, is_code: bool) -> Option<String> {
    let typed = ui.data(|data| data.get_temp::<String>(id));
    let typed = typed.filter(|_| ui.memory(|memory| memory.has_focus(id)));
    let mut text = typed.unwrap_or_else(|| shown.to_owned());
    if takes_keys(ui, label) {
        let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        let all = CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()));
        state.cursor.set_char_range(Some(all));
        state.store(ui.ctx(), id);
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let field = TextEdit::singleline(&mut text).id(id).desired_width(ui.available_width());
    let field = if is_code { field.font(egui::TextStyle::Monospace) } else { field };
    let is_changed = ui.add(field).accessible_name(label).changed();
    ui.data_mut(|data| data.insert_temp(id, text.clone()));
    is_changed.then_some(text)
}

pub(super) fn choice(ui: &mut Ui, label: &str, shown: &str, choices: &[String]) -> Option<Value> {
    let mut picked = None;
    let menu = ComboBox::from_id_salt(label).selected_text(shown).height(400.0).truncate();
    let menu = menu.width(ui.available_width().min(200.0)).show_ui(ui, |ui| {
        for choice in choices {
            if ui.selectable_label(choice == shown, choice).clicked() {
                picked = Some(choice.as_str().into());
            }
        }
        if choices.is_empty() {
            ui.weak("The scenario has none yet");
        }
    });
    menu.response.accessible_name(label);
    picked
}

pub(super) fn flag(ui: &mut Ui, label: &str, shown: &Value) -> Option<Value> {
    let mut is_on = *shown == true;
    ui.checkbox(&mut is_on, "").accessible_name(label).changed().then_some(is_on.into())
}

pub(super) struct Number<'a> {
    pub(super) label: &'a str,
    pub(super) prefix: &'a str,
    pub(super) unit: &'a str,
    pub(super) range: RangeInclusive<f64>,
    pub(super) is_whole: bool,
}

impl<'a> Number<'a> {
    pub(super) fn new(label: &'a str, unit: &'a str) -> Self {
        Self { label, prefix: "", unit, range: ANY, is_whole: false }
    }

    pub(super) fn show(self, ui: &mut Ui, shown: &Value) -> Option<Value> {
        let before = shown.as_f64().unwrap_or_default();
        let (mut value, speed) = (before, (before.abs() * 0.005).max(0.05));
        let field = DragValue::new(&mut value).prefix(self.prefix).suffix(self.unit).speed(speed);
        // Showing a value must not change it, even if it is out of range.
        let field = field.range(self.range).clamp_existing_to_range(false);
        let field = field.custom_formatter(|value, _| value.to_string());
        let field = if self.is_whole { field.fixed_decimals(0) } else { field.max_decimals(2) };
        if takes_keys(ui, self.label) {
            ui.memory_mut(|memory| memory.request_focus(ui.next_auto_id()));
        }
        ui.add(field).accessible_name(self.label);
        let value = if self.is_whole && value != before { value.round() } else { value };
        (value != before && value.is_finite()).then(|| number(value))
    }
}

pub(super) fn numbers(ui: &mut Ui, label: &str, names: &[&str], shown: &Value) -> Option<Value> {
    let mut parts: Vec<_> =
        (0..names.len()).map(|index| shown.get(index).cloned().unwrap_or(0.into())).collect();
    let mut is_changed = false;
    for (name, part) in names.iter().zip(&mut parts) {
        let (label, prefix) = (format!("{label} {name}"), format!("{name} "));
        if let Some(new) = (Number { prefix: &prefix, ..Number::new(&label, "") }).show(ui, part) {
            (*part, is_changed) = (new, true);
        }
    }
    is_changed.then(|| parts.into())
}

pub(super) fn colour(ui: &mut Ui, label: &str, shown: &Value) -> Option<Value> {
    let mut colour: [u8; 3] = serde_json::from_value(shown.clone()).unwrap_or_default();
    let button = ui.color_edit_button_srgb(&mut colour).accessible_name(label);
    button.changed().then(|| colour.to_vec().into())
}

/// The control for a machine's param.
pub(super) fn param(ui: &mut Ui, id: Id, param: &Variable, shown: &Value) -> Option<Value> {
    let (label, words) = (param.name.as_str(), shown.as_str().unwrap_or_default());
    match &param.ty {
        Type::Bool => flag(ui, label, shown),
        Type::Vec3 => numbers(ui, label, &["x", "y", "z"], shown),
        Type::Text => text(ui, id, label, words, false).map(Value::from),
        Type::Enum(kind) => {
            let choices: Vec<_> = kind.values.iter().map(|it| it.as_str().to_owned()).collect();
            choice(ui, label, words, &choices)
        }
        ty => {
            let unit = param.unit.as_ref().map_or(String::new(), |unit| format!(" {unit}"));
            let end = |end: Option<f32>| botchart::Value::Float(end?).to_json().as_f64();
            let range = end(param.min).unwrap_or(-1e9)..=end(param.max).unwrap_or(1e9);
            let is_whole = *ty != Type::Float;
            Number { range, is_whole, ..Number::new(label, &unit) }.show(ui, shown)
        }
    }
}
