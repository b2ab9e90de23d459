//! The form of whatever is selected.

use super::fields::{self, Field};
use super::form::{Form, row};
use super::value::Look;
use super::{Picker, dim, entry, from_right, heading, sign};
use crate::action::Action;
use crate::canvas::color_picker;
use crate::chart::{plain, transition_label};
use crate::command::{self, Command};
use crate::document::pointer::{self, child, entries, free_name, get, items, split};
use crate::document::{Edit, Outline, Subject};
use botchart::Role;
use egui::{RichText, Ui};
use serde_json::{Value, json};

/// The keys of a file that other forms, or none, look after.
const ELSEWHERE: &[&str] = &[
    "$schema",
    "format",
    "kind",
    "params",
    "enums",
    "vars",
    "peers",
    "events",
    "conditions",
    "game",
    "trees",
    "replace",
    "root",
    "layout",
];
/// The keys of a state that are not plain fields.
const PARTS: &[&str] =
    &["name", "uid", "params", "meters", "schedule", "tree", "transitions", "states"];
/// The fields that only a state with a parent can use.
const NOT_FOR_ROOT: &[&str] = &["module", "when", "weight", "score", "cooldown", "commit"];

impl Form<'_> {
    pub(crate) fn inspector(&mut self, ui: &mut Ui) {
        if self.selection.len() > 1 {
            return self.several(ui);
        }
        let (subject, pointer) =
            Subject::around(self.outline, self.selection.first().map_or("", String::as_str));
        ui.push_id(self.id_of(pointer), |ui| match subject {
            Subject::File => self.file(ui),
            Subject::State => self.state(ui, pointer),
            Subject::Transition => self.transition(ui, pointer),
            Subject::Meter => self.meter(ui, pointer),
            Subject::Node => self.node(ui, pointer),
            Subject::Note => self.fields(ui, pointer, fields::STICKY_NOTE, &["x", "y", "color"]),
            Subject::Declaration(section) => self.declaration(ui, section, pointer),
        });
        if matches!(subject, Subject::State | Subject::Note) {
            heading(ui, "Colour", |_| {});
            self.actions.extend(color_picker(ui, &[pointer.to_owned()]));
        }
    }

    fn several(&mut self, ui: &mut Ui) {
        heading(ui, &format!("{} selected", self.selection.len()), |_| {});
        use Command::{Delete, Duplicate, MoveInto, Tidy, Wrap};
        ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
            command::menu(ui, &[&[Wrap, MoveInto, Tidy, Duplicate, Delete]], self.actions)
        });
        let boxes: Vec<String> = self
            .selection
            .iter()
            .filter(|pointer| self.outline.at(pointer).is_some())
            .cloned()
            .collect();
        self.actions.extend(color_picker(ui, &boxes));
    }

    fn file(&mut self, ui: &mut Ui) {
        let is_library = self.document["kind"] == "library";
        let own: Vec<Field> = fields::FILE
            .iter()
            .copied()
            .filter(|field| !is_library || ["name", "use", "note"].contains(&field.key))
            .collect();
        self.fields(ui, "", &own, ELSEWHERE);
        self.problems_where(ui, |at| ["", "/format", "/kind"].contains(&at));
        if self.document.get("base").is_some() {
            self.overrides(ui, "/params", "");
            self.replacements(ui);
        } else if !is_library {
            heading(ui, "Root state", |_| {});
            self.state(ui, "/root");
        }
    }

    /// The states of its base that a variant has its own version of.
    fn replacements(&mut self, ui: &mut Ui) {
        let Some(base) = &self.review.vocabulary.base else { return };
        if heading(ui, "Replaced states", |ui| sign(ui, "+", "Replace a state of the base")) {
            let choice = |state: crate::document::OutlineState| {
                let at = child("/replace", &state.path);
                (
                    state.path,
                    String::new(),
                    Action::Edit(vec![
                        Edit::Set(at.clone(), get(base, &state.pointer).clone()),
                        Edit::Select(at),
                    ]),
                )
            };
            let states = Outline::new(base)
                .states
                .into_iter()
                .skip(1)
                .filter(|state| self.document["replace"].get(&state.path).is_none());
            self.actions
                .push(Action::Pick(Picker::list("State to replace", states.map(choice).collect())));
        }
        for (path, _) in entries(&self.document["replace"]) {
            self.item(ui, &child("/replace", path), path, "");
        }
    }

    fn state(&mut self, ui: &mut Ui, pointer: &str) {
        let (state, is_root) = (self.value(pointer), pointer == "/root");
        if !is_root {
            row(ui, "Name", "Renaming it updates every use, in all files.", |ui| {
                self.name(ui, pointer, "Name", state["name"].as_str().unwrap_or_default())
            });
        }
        self.problems_where(ui, |at| {
            matches!(at.strip_prefix(pointer), Some("" | "/name" | "/uid" | "/states"))
        });
        let parent = self.value(split(split(pointer).0).0);
        let is_history = state["kind"].as_str().is_some_and(|kind| kind.ends_with("history"));
        let suit = |field: &Field| {
            let is_usual = match field.key {
                "kind" => true,
                "initial" => is_history,
                "when" => parent.get("choose").is_some(),
                "weight" => parent["choose"] == "random",
                "score" => parent["choose"] == "best",
                "margin" => state["choose"] == "best",
                "module" | "inputs" => {
                    state.get("machine").is_some()
                        && (field.key == "inputs" || parent["kind"] == "parallel")
                }
                "task" => {
                    !is_root
                        && !is_history
                        && ["tree", "schedule", "machine", "states"]
                            .iter()
                            .all(|key| state.get(key).is_none())
                }
                _ => field.is_usual && !is_history && !is_root,
            };
            Field { is_usual, ..*field }
        };
        let offered =
            fields::STATE.iter().filter(|field| !is_root || !NOT_FOR_ROOT.contains(&field.key));
        self.fields(ui, pointer, &offered.map(suit).collect::<Vec<_>>(), PARTS);
        if state.get("machine").or(state.get("params")).is_some() {
            self.overrides(ui, &child(pointer, "params"), &format!("{}.", plain(&state["name"])));
        }
        if is_history {
            return;
        }
        self.transitions(ui, pointer);
        self.work(ui, pointer);
        self.meters(ui, pointer);
        if state["choose"] == "first" {
            heading(ui, "Order of choice", |_| {});
            for (index, choice) in items(&state["states"]).iter().enumerate() {
                self.item(
                    ui,
                    &format!("{pointer}/states/{index}"),
                    &format!("{}  {}", index + 1, plain(&choice["name"])),
                    choice["when"].as_str().unwrap_or_default(),
                );
            }
        }
    }

    fn transitions(&mut self, ui: &mut Ui, state: &str) {
        heading(ui, "Transitions", |ui| {
            command::button(ui, "+ Reaction", Command::AddReaction, self.actions);
            command::button(ui, "+ To…", Command::Connect, self.actions);
        });
        for (index, transition) in items(&self.value(state)["transitions"]).iter().enumerate() {
            let target =
                transition.get("to").map(|to| format!("to {}", plain(to))).unwrap_or_default();
            self.item(
                ui,
                &format!("{state}/transitions/{index}"),
                &format!("{}  {}", index + 1, transition_label(transition)),
                &target,
            );
        }
    }

    fn meters(&mut self, ui: &mut Ui, state: &str) {
        let list = child(state, "meters");
        if heading(ui, "Meters", |ui| sign(ui, "+", "Add meter")) {
            let is_taken = |name: &str| {
                self.review.checked.variables.iter().any(|variable| variable.name == name)
            };
            let at = child(
                &list,
                free_name("meter", |name| is_taken(name) || self.value(&list).get(name).is_some()),
            );
            self.edit_and_reveal(Edit::Set(at.clone(), json!({ "while": "true" })), at);
        }
        for (name, meter) in entries(self.value(&list)) {
            self.item(ui, &child(&list, name), name, meter["while"].as_str().unwrap_or_default());
        }
    }

    /// A line that selects something, with buttons that move and remove it.
    pub(super) fn item(&mut self, ui: &mut Ui, pointer: &str, name: &str, detail: &str) {
        let (list, key) = split(pointer);
        let place = self
            .value(list)
            .as_array()
            .and_then(|list| Some((key.parse::<usize>().ok()?, list.len())));
        let kept = Edit::Select(self.selection.first().cloned().unwrap_or_default());
        from_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            if sign(ui, "×", &format!("Remove {name}")) {
                self.actions
                    .push(Action::Edit(vec![Edit::Delete(vec![pointer.to_owned()]), kept.clone()]));
            }
            if let Some((index, _)) = place.filter(|(_, count)| *count > 1)
                && ui
                    .add_enabled_ui(index > 0, |ui| {
                        sign(ui, RichText::new("↑").monospace(), &format!("Raise {name}"))
                    })
                    .inner
            {
                self.actions
                    .push(Action::Edit(vec![Edit::Reorder(pointer.to_owned(), index - 1), kept]));
            }
            if ui.vertical(|ui| entry(ui, name, detail, false)).inner.clicked() {
                self.edit(Edit::Select(pointer.to_owned()));
            }
        });
    }

    fn transition(&mut self, ui: &mut Ui, pointer: &str) {
        let Some((source, index)) = pointer::as_transition(pointer) else { return };
        let count = items(&self.value(source)["transitions"]).len();
        self.back_to_state(ui, source, |this, ui| {
            ui.add_enabled_ui(index + 1 < count, |ui| {
                command::button(ui, "Lower", Command::Lower, this.actions)
            });
            ui.add_enabled_ui(index > 0, |ui| {
                command::button(ui, "Raise", Command::Raise, this.actions)
            });
            ui.label(format!("Priority {} of {count}", index + 1));
        });
        let has_work = ["task", "tree", "schedule", "machine"]
            .iter()
            .any(|key| self.value(source).get(key).is_some());
        let suit = |field: &Field| Field {
            is_usual: field.is_usual && (field.key != "result" || has_work),
            ..*field
        };
        self.fields(ui, pointer, &fields::TRANSITION.iter().map(suit).collect::<Vec<_>>(), &[]);
        self.problems_where(ui, |at| at == pointer);
    }

    /// A link to the state that holds what is shown, and buttons on its right.
    pub(super) fn back_to_state(
        &mut self,
        ui: &mut Ui,
        inside: &str,
        buttons: impl FnOnce(&mut Self, &mut Ui),
    ) {
        let outline = self.outline;
        from_right(ui, |ui| {
            buttons(self, ui);
            let Some(state) = outline
                .around(inside)
                .map(|state| &outline.states[state])
                .filter(|state| !state.pointer.is_empty())
            else {
                return;
            };
            let name = if state.name.is_empty() { "root" } else { &state.name };
            if ui.vertical(|ui| entry(ui, &format!("‹ {name}"), "", false)).inner.clicked() {
                self.edit(Edit::Select(state.pointer.clone()));
            }
        });
    }

    /// The params of a sub-machine or a base, whose names start with `prefix`, each with the value that it gets here.
    fn overrides(&mut self, ui: &mut Ui, pointer: &str, prefix: &str) {
        let given = self.value(pointer);
        let params =
            self.review.checked.variables.iter().filter(|variable| variable.role == Role::Param);
        let params: Vec<_> = params
            .filter_map(|variable| Some((variable.name.strip_prefix(prefix)?, variable)))
            .collect();
        heading(ui, "Params", |_| {});
        if params.is_empty() {
            dim(ui, "It has none.");
        }
        for (name, variable) in &params {
            let at = child(pointer, name);
            from_right(ui, |ui| {
                if ui
                    .add_enabled_ui(given.get(name).is_some(), |ui| {
                        sign(ui, "×", &format!("Reset {name}"))
                    })
                    .inner
                {
                    self.edit(Edit::Remove(at.clone()));
                }
                let value = given.get(name).cloned().unwrap_or_else(|| variable.default.to_json());
                if let Some(value) = ui
                    .vertical(|ui| {
                        super::data::named_value(ui, &Look { name, ..Look::of(variable) }, &value)
                    })
                    .inner
                {
                    self.adjust(&at, Some(value));
                }
            });
            self.problems(ui, &at);
        }
        let strays: Vec<(&String, &Value)> =
            entries(given).filter(|(key, _)| !params.iter().any(|(name, _)| name == key)).collect();
        strays.into_iter().for_each(|(key, value)| self.stray(ui, &child(pointer, key), value));
    }
}
