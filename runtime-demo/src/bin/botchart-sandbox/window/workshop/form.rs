//! The form of the selected thing.

use botchart::Role;
use botchart::json::pointer;
use egui::{Align, Button, Id, Label, Layout, RichText, Ui, UiBuilder, vec2};
use serde_json::{Map, Value};

use super::controls::{self, Number};
use crate::draft::{Control, Draft, Field, Item, Need, Part, Review};

const LABEL_WIDTH: f32 = 128.0;

/// What a row asks for.
enum Change {
    Set(Value),
    /// Leave the key out.
    Reset,
}

struct Form<'a> {
    draft: &'a mut Draft,
    review: &'a Review,
    item: Item,
    /// The item, as it was when the frame began, and where the file has it.
    value: Value,
    at: String,
}

pub(super) fn show(ui: &mut Ui, draft: &mut Draft, review: &Review) {
    let item = draft.selection();
    let (value, at) = (item.value(draft.value()).clone(), item.pointer(draft.value()));
    let mut form = Form { draft, review, item, value, at: at.unwrap_or_default() };
    ui.spacing_mut().item_spacing.y = 5.0;
    form.heading(ui);
    if form.draft.selection() != item {
        return;
    }
    form.name(ui);
    for field in item.part.fields() {
        form.field(ui, &field);
        if matches!(field.control, Control::Machine) {
            form.params(ui);
        }
    }
    if item.part == Part::Route {
        form.waypoints(ui);
    }
}

impl Form<'_> {
    fn heading(&mut self, ui: &mut Ui) {
        let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            let title = RichText::new(self.item.title(self.draft.value())).heading();
            if self.item.part.is_listed() {
                if ui.button("Remove").on_hover_text("Delete").clicked() {
                    self.draft.remove();
                }
                if ui.button("Duplicate").on_hover_text("Ctrl+D").clicked() {
                    self.draft.duplicate();
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(title).truncate())
            });
        });
        ui.separator();
    }

    fn name(&mut self, ui: &mut Ui) {
        let Some(name) = self.item.name(self.draft.value()).map(str::to_owned) else { return };
        let id = self.id("name");
        let mut refusal = ui.data(|data| data.get_temp::<Option<String>>(id)).flatten();
        self.row(ui, "name", "Name", "Whatever uses the name follows it.", false, |form, ui| {
            if let Some(new) = controls::text(ui, id, "Name", &name, false) {
                refusal = form.draft.rename(new.trim(), Some(id.value())).err();
            }
            None
        });
        let refusal = refusal.filter(|_| ui.memory(|memory| memory.has_focus(id)));
        refusal.iter().for_each(|cause| drop(ui.colored_label(super::picture::FAULTY, cause)));
        ui.data_mut(|data| data.insert_temp(id, refusal));
    }

    fn field(&mut self, ui: &mut Ui, field: &Field) {
        let Field { key, label, control, need, help } = *field;
        let own = self.value.get(key).filter(|value| !value.is_null()).cloned();
        let can_reset = own.is_some() && !matches!(need, Need::Required);
        let parsed = |text: &str| text.parse().unwrap_or_default();
        let change = self.row(ui, key, label, help, can_reset, |form, ui| {
            let shown = match (own, need, control) {
                (Some(own), ..) => own,
                (_, Need::Off(words, _), Control::Choice(_)) => words.into(),
                (_, Need::Off(words, start), _) => {
                    let button = ui.button(words).accessible_name(format!("Set {label}"));
                    let is_clicked = button.on_hover_text("Click to set one").clicked();
                    if is_clicked && matches!(control, Control::Number(_) | Control::Count) {
                        controls::give_keys(ui.ctx(), label);
                    }
                    return is_clicked.then(|| Change::Set(parsed(start)));
                }
                (_, Need::Usual(usual), _) => parsed(usual),
                (_, Need::Required, _) => Value::Null,
            };
            let new = form.control(ui, field, &shown)?;
            let is_empty = new == "" || new.as_array().is_some_and(Vec::is_empty);
            Some(if is_empty && !matches!(need, Need::Required) {
                Change::Reset
            } else {
                Change::Set(new)
            })
        });
        self.apply(change, key, |keys, change| set(keys, key, change));
    }

    fn control(&self, ui: &mut Ui, field: &Field, shown: &Value) -> Option<Value> {
        let (id, label, words) =
            (self.id(field.key), field.label, shown.as_str().unwrap_or_default());
        match field.control {
            Control::Text => controls::text(ui, id, label, words, false).map(Value::from),
            Control::Guard => controls::text(ui, id, label, words, true).map(Value::from),
            Control::Names => {
                let names: Vec<_> = shown.as_array()?.iter().filter_map(Value::as_str).collect();
                let typed = controls::text(ui, id, label, &names.join(", "), false)?;
                Some(typed.split(',').map(str::trim).filter(|name| !name.is_empty()).collect())
            }
            Control::Machine => {
                let mut picked = None;
                let menu = ui.menu_button("Choose…", |ui| {
                    long_menu(ui, |ui| {
                        for file in &self.review.choices {
                            if ui.selectable_label(file == words, file).clicked() {
                                picked = Some(file.clone());
                            }
                        }
                    })
                });
                menu.response.accessible_name("Choose a machine");
                controls::text(ui, id, label, words, false).or(picked).map(Value::from)
            }
            Control::Choice(choices) => {
                controls::choice(ui, label, words, &choices(self.draft.spec()))
            }
            Control::Flag => controls::flag(ui, label, shown),
            Control::Count => Number { range: 0.0..=1e6, is_whole: true, ..Number::new(label, "") }
                .show(ui, shown),
            Control::Number(unit) => Number::new(label, unit).show(ui, shown),
            Control::Numbers(names) => controls::numbers(ui, label, names, shown),
            Control::Colour => controls::colour(ui, label, shown),
        }
    }

    /// Those that the spawn sets, and a menu of its machine's others.
    fn params(&mut self, ui: &mut Ui) {
        let machine = self.value["machine"].as_str().and_then(|it| self.review.machines.get(it));
        let variables = machine.into_iter().flat_map(|machine| machine.variables());
        let params: Vec<_> = variables.filter(|variable| variable.role == Role::Param).collect();
        let own = self.value["params"].as_object().cloned().unwrap_or_default();
        let mut changes = Vec::new();
        let help = "Values for this group alone, in place of the machine's defaults.";
        self.row(ui, "params", "Params", help, false, |_, ui| {
            let unset: Vec<_> = params.iter().filter(|it| !own.contains_key(&it.name)).collect();
            ui.add_enabled_ui(!unset.is_empty(), |ui| {
                ui.menu_button("Set a param…", |ui| {
                    long_menu(ui, |ui| {
                        for param in unset {
                            let default = param.default.to_json();
                            let row = Button::new(&param.name).right_text(default.to_string());
                            if ui.add(row).accessible_name(&param.name).clicked() {
                                changes.push((param.name.clone(), Change::Set(default)));
                            }
                        }
                    })
                })
            });
            None
        });
        for (name, value) in own {
            let (key, param) = (pointer("params", &name), params.iter().find(|it| it.name == name));
            let help = param
                .map_or(name.clone(), |it| format!("{name}: {} by default", it.default.to_json()));
            let change =
                self.row(ui, &key, &format!("  {name}"), &help, true, |form, ui| match param {
                    Some(param) => {
                        controls::param(ui, form.id(&key), param, &value).map(Change::Set)
                    }
                    None => {
                        ui.label(value.to_string());
                        None
                    }
                });
            changes.extend(change.map(|change| (name, change)));
        }
        for (name, change) in changes {
            self.apply(Some(change), &name, |spawn, change| {
                let mut params =
                    spawn.get("params").and_then(Value::as_object).cloned().unwrap_or_default();
                set(&mut params, &name, change);
                let all =
                    if params.is_empty() { Change::Reset } else { Change::Set(params.into()) };
                set(spawn, "params", all);
            });
        }
    }

    fn waypoints(&mut self, ui: &mut Ui) {
        let points = self.value.as_array().cloned().unwrap_or_default();
        for (index, point) in points.iter().enumerate() {
            let (key, label) = (index.to_string(), format!("Waypoint {}", index + 1));
            let change = self.row(ui, &key, &label, "Drag it in the level.", true, |_, ui| {
                controls::numbers(ui, &label, &["x", "y", "z"], point).map(Change::Set)
            });
            let Some(change) = change else { continue };
            self.draft.change(self.item, Some(self.id(&key).value()), |route| match change {
                Change::Set(point) => route[index] = point,
                Change::Reset => drop(route.as_array_mut().map(|points| points.remove(index))),
            });
        }
        ui.weak("To add waypoints, choose Route above the level and click, or drag the small dot between two.");
        let name = self.item.name(self.draft.value());
        if !self.draft.spec().spawns.iter().any(|spawn| spawn.route.as_deref() == name) {
            ui.weak("No spawn has this route yet. Choose it under Route in a spawn's form.");
        }
    }

    /// A label, a control and a button to reset it. A problem colours the label, so that no row moves.
    fn row(
        &mut self,
        ui: &mut Ui,
        key: &str,
        label: &str,
        help: &str,
        can_reset: bool,
        control: impl FnOnce(&mut Self, &mut Ui) -> Option<Change>,
    ) -> Option<Change> {
        let at = format!("{}/{key}", self.at);
        let mut problems = self.review.problems.iter().filter(|(item, _)| item.is_some());
        let problem = problems.find(|(_, problem)| problem.pointer == at).map(|(_, it)| it);
        let (text, help) = match problem {
            Some(it) => (RichText::new(label).color(super::colour(ui, it)), super::describe(it)),
            None => (RichText::new(label), help.to_owned()),
        };
        let height = ui.spacing().interact_size.y + 2.0;
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
        let (left, rest) = rect.split_left_right_at_x(rect.left() + LABEL_WIDTH);
        let (middle, right) = rest.split_left_right_at_x(rest.right() - 24.0);
        let mut cell = |rect, name: &str| {
            let cell = UiBuilder::new().scope_id(self.id(key).with(name)).max_rect(rect);
            ui.new_child(cell.layout(Layout::left_to_right(Align::Center)))
        };
        let (mut left, mut middle, mut right) =
            (cell(left, "label"), cell(middle, "control"), cell(right, "reset"));
        left.add(Label::new(text).truncate().show_tooltip_when_elided(false)).on_hover_text(help);
        let change = control(self, &mut middle);
        let words = format!("Clear {}", label.trim());
        let reset = || right.add(Button::new("×").frame_when_inactive(false));
        let reset =
            can_reset.then(reset).map(|it| it.accessible_name(&words).on_hover_text(&words));
        change.or(reset.filter(egui::Response::clicked).map(|_| Change::Reset))
    }

    fn apply(
        &mut self,
        change: Option<Change>,
        key: &str,
        edit: impl FnOnce(&mut Map<String, Value>, Change),
    ) {
        let Some(change) = change else { return };
        self.draft.change(self.item, Some(self.id(key).value()), |thing| {
            thing.as_object_mut().map(|keys| edit(keys, change)).unwrap_or_default()
        });
    }

    fn id(&self, key: &str) -> Id {
        Id::unique(("scenario form", self.item, key))
    }
}

fn set(keys: &mut Map<String, Value>, key: &str, change: Change) {
    match change {
        Change::Set(value) => keys.insert(key.to_owned(), value),
        Change::Reset => keys.shift_remove(key),
    };
}

fn long_menu(ui: &mut Ui, entries: impl FnOnce(&mut Ui)) {
    ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
    egui::ScrollArea::vertical().max_height(420.0).show(ui, entries);
}
