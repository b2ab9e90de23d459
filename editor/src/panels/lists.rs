//! Fields that hold several texts.

use super::form::{Form, formula};
use super::{from_right, sign};
use crate::action::Action;
use crate::document::Edit;
use crate::document::pointer::{child, entries, free_name};
use crate::project::Language;
use egui::Ui;
use serde_json::Value;

impl Form<'_> {
    /// A line for each item and an empty one for the next. An item that is left empty goes.
    pub(super) fn list(
        &mut self,
        ui: &mut Ui,
        pointer: &str,
        label: &str,
        language: Language,
        may_be_one: bool,
    ) {
        let value = self.value(pointer);
        let items = match value {
            Value::Array(items) => items.clone(),
            Value::Null => Vec::new(),
            one => vec![one.clone()],
        };
        let next = child(pointer, items.len());
        if self.focus.as_ref() == Some(&next) {
            self.revealed.insert(next.clone());
        }
        let has_spare = !may_be_one || items.is_empty() || self.revealed.contains(&next);
        let mut removed = None;
        for index in 0..items.len() + usize::from(has_spare) {
            let place = child(pointer, index);
            let at = if index == 0 && !value.is_array() { pointer } else { &place };
            let label =
                if index == 0 { label.to_owned() } else { format!("{label} {}", index + 1) };
            let typed = from_right(ui, |ui| {
                if may_be_one && sign(ui, "+", &format!("Add to {label}")) {
                    self.actions.push(Action::Reveal(None, next.clone()));
                }
                self.code(ui, at, Some(&place), &label, language)
            });
            let mut changed = items.clone();
            match typed.text {
                Some(text) if index == items.len() => changed.push(text.into()),
                Some(text) if text.is_empty() && index + 1 == items.len() => {
                    self.revealed.insert(place);
                    changed.pop();
                }
                Some(text) => changed[index] = text.into(),
                None if typed.response.lost_focus()
                    && !typed.is_open
                    && items.get(index).is_some_and(|item| item == "") =>
                {
                    changed.remove(index);
                    removed = Some(index);
                }
                None => {}
            }
            if typed.is_entered
                && !may_be_one
                && index < changed.len()
                && language == Language::Statement
            {
                self.actions.push(Action::Reveal(None, child(pointer, index + 1)));
            }
            if changed != items {
                let whole = if may_be_one && changed.len() == 1 {
                    changed.pop()
                } else {
                    (!changed.is_empty()).then(|| changed.into())
                };
                self.adjust(pointer, whole);
            }
        }
        // The line that has the keyboard moves up.
        let has_keyboard =
            |index: &usize| ui.memory(|it| it.has_focus(self.id_of(&child(pointer, index))));
        if let Some(index) =
            removed.and_then(|removed| (removed + 1..=items.len()).find(has_keyboard))
        {
            self.actions.push(Action::Reveal(None, child(pointer, index - 1)));
        }
    }

    /// Names, each with a type or an expression.
    pub(super) fn map(&mut self, ui: &mut Ui, pointer: &str, label: &str, language: Language) {
        let map = self.value(pointer);
        for (name, _) in entries(map) {
            let at = child(pointer, name);
            from_right(ui, |ui| {
                if sign(ui, "×", &format!("Remove {name}")) {
                    self.edit(Edit::Remove(at.clone()));
                }
                ui.vertical(|ui| {
                    ui.columns_const(|[left, right]| {
                        self.name(left, &at, &format!("Name of {name}"), name);
                        if let Some(text) = self.code(right, &at, None, name, language).text {
                            self.adjust(
                                &at,
                                Some(if language == Language::Type {
                                    text.into()
                                } else {
                                    formula(&text)
                                }),
                            );
                        }
                    });
                });
            });
        }
        let add = ui.small_button("Add").accessible_name(format!("Add to {label}"));
        if self.takes_focus(pointer) {
            add.request_focus();
        }
        if add.clicked() {
            let at = child(pointer, free_name("name", |name| map.get(name).is_some()));
            self.edit_and_reveal(
                Edit::Set(
                    at.clone(),
                    if language == Language::Type { "float".into() } else { 0.into() },
                ),
                at,
            );
        }
    }
}
