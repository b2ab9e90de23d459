//! Widgets for a value of any type.

use botchart::{Type, Variable};
use egui::{DragValue, Response, Slider, SliderClamping, Ui};
use serde_json::{Value, json};
use std::cell::Cell;

/// The widget for a value of one type.
pub(super) struct ValueEditor<'a> {
    pub name: &'a str,
    pub ty: &'a Type,
    pub range: Option<(f32, f32)>,
    pub unit: Option<&'a str>,
    /// Whether its first field is yet to take the keyboard.
    pub wants_keys: Cell<bool>,
}

impl<'a> ValueEditor<'a> {
    pub(super) fn of(variable: &'a Variable) -> Self {
        let range = variable.max.map(|max| (variable.min.unwrap_or(0.0), max));
        Self { range, unit: variable.unit.as_deref(), ..Self::plain(&variable.name, &variable.ty) }
    }

    pub(super) fn plain(name: &'a str, ty: &'a Type) -> Self {
        Self { name, ty, range: None, unit: None, wants_keys: Cell::new(false) }
    }

    /// Names a field, and gives it the keyboard if that is wanted.
    fn named(&self, field: Response, name: &str) -> Response {
        if self.wants_keys.take() {
            field.request_focus();
            crate::widgets::select_all(&field);
        }
        if field.gained_focus() {
            field.scroll_to_me(None);
        }
        field.accessible_name(name)
    }

    /// With its name beside it, or above it where a slider needs the room. Gives the new value when the designer changes it.
    pub(super) fn labelled(&self, ui: &mut Ui, value: &Value) -> Option<Value> {
        let (label, id) = (egui::Label::new(self.name).truncate(), ui.scope_id().with(self.name));
        if self.range.is_some() || *self.ty == Type::Vec3 {
            ui.add(label);
            return self.edit(ui, id, value);
        }
        ui.columns_const(|[left, right]| {
            left.add(label.halign(egui::Align::Min));
            self.edit(right, right.scope_id().with(self.name), value)
        })
    }

    /// Without the name, under an id that can outlast it.
    pub(super) fn edit(&self, ui: &mut Ui, id: egui::Id, value: &Value) -> Option<Value> {
        let changed =
            crate::widgets::with_id(ui, id, |ui| ui.horizontal(|ui| self.widget(ui, value)).inner);
        changed.filter(|changed| changed != value)
    }

    fn widget(&self, ui: &mut Ui, value: &Value) -> Option<Value> {
        match self.ty {
            Type::Bool => {
                let mut is_on = *value == true;
                self.named(ui.checkbox(&mut is_on, ""), self.name).changed().then(|| is_on.into())
            }
            Type::Int | Type::Float => self.number(ui, self.name, value),
            Type::Vec3 => {
                let mut parts = [0, 1, 2].map(|axis| value.get(axis).cloned().unwrap_or(0.into()));
                let axes = ["x", "y", "z"].iter().zip(&mut parts);
                let changes = axes.filter_map(|(axis, part)| {
                    self.number(ui, &format!("{}.{axis}", self.name), part).map(|new| *part = new)
                });
                (changes.count() > 0).then(|| json!(parts))
            }
            Type::Entity => {
                let mut number = value.as_i64().unwrap_or(-1);
                let nobody = |number: f64, _| {
                    if number < 0.0 { "none".to_owned() } else { format!("#{number}") }
                };
                let widget = DragValue::new(&mut number)
                    .range(-1..=i64::MAX)
                    .speed(0.1)
                    .custom_formatter(nobody);
                let widget = widget.custom_parser(|text| {
                    Some(text.trim_start_matches('#').parse().unwrap_or(-1.0))
                });
                self.named(ui.add(widget), self.name)
                    .changed()
                    .then(|| json!(u64::try_from(number).ok()))
            }
            Type::Enum(of) => {
                let current =
                    value.as_str().or(of.values.first().map(|it| it.as_str())).unwrap_or_default();
                let pick = |ui: &mut Ui| {
                    let words = of.values.iter().map(|word| word.as_str());
                    words
                        .filter(|word| ui.selectable_label(*word == current, *word).clicked())
                        .last()
                };
                let shown =
                    egui::ComboBox::from_id_salt("value").selected_text(current).show_ui(ui, pick);
                self.named(shown.response, self.name);
                shown.inner.flatten().map(Value::from)
            }
            _ => {
                let mut text = value.as_str().unwrap_or_default().to_owned();
                let field = self.named(ui.text_edit_singleline(&mut text), self.name);
                crate::widgets::select_after_tab(&field, &text);
                field.changed().then(|| text.into())
            }
        }
    }

    fn number(&self, ui: &mut Ui, label: &str, value: &Value) -> Option<Value> {
        let (before, is_int) = (value.as_f64().unwrap_or(0.0), *self.ty == Type::Int);
        let mut number = before;
        let step = if is_int { 0.2 } else { (before.abs() / 100.0).clamp(0.01, 1.0) };
        let mut is_changed = false;
        if let Some((low, high)) = self.range.filter(|_| *self.ty != Type::Vec3) {
            ui.spacing_mut().slider_width = (ui.available_width() - 72.0).clamp(40.0, 220.0);
            let slider = Slider::new(&mut number, f64::from(low)..=f64::from(high))
                .clamping(SliderClamping::Never)
                .trailing_fill(true)
                .show_value(false);
            is_changed = ui
                .add(if is_int { slider.integer() } else { slider })
                .accessible_name(format!("{label} slider"))
                .changed();
        }
        let mut widget = DragValue::new(&mut number)
            .speed(step)
            .update_while_editing(false)
            .custom_formatter(|number, _| format!("{}", (number * 1e4).round() / 1e4));
        if let Some(unit) = self.unit {
            widget = widget.suffix(format!(" {unit}"));
        }
        is_changed |= self.named(ui.add(widget), label).changed();
        let number = if is_int {
            number.round().clamp(i32::MIN.into(), i32::MAX.into())
        } else {
            (number * 1e6).round() / 1e6
        };
        let is_whole = number.fract() == 0.0 && number.abs() < 1e15;
        (is_changed && number != before && number.is_finite())
            .then(|| if is_whole { json!(number as i64) } else { json!(number) })
    }
}
