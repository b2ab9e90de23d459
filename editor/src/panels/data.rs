//! What a file declares: params, variables, conditions, events and the rest.

use super::fields::{self, Field};
use super::form::{Form, row};
use super::value::Look;
use crate::chart::node_label;
use crate::commands::Action;
use crate::commands::{Command, command};
use crate::document::Pointer;
use crate::document::plain;
use crate::document::pointer::{child, entries, free_name, items, split, within};
use crate::document::{Edit, texts};
use crate::project::Language;
use crate::widgets::{entry, heading, sign};
use botchart::Variable;
use egui::Ui;
use serde_json::{Value, json};

/// Each section's pointer, its title, what one entry is called, and whether it is shown while it is empty.
const SECTIONS: [(&str, &str, &str, bool); 9] = [
    ("/vars", "Variables", "variable", true),
    ("/conditions", "Conditions", "condition", true),
    ("/events", "Events", "event", true),
    ("/enums", "Enums", "Enum", false),
    ("/trees", "Named trees", "tree", false),
    ("/game/tasks", "The game's tasks", "task", false),
    ("/game/actions", "The game's actions", "action", false),
    ("/game/conditions", "The game's conditions", "question", false),
    ("/peers", "Variables of other bots", "peer", false),
];

/// A value with its name beside it, or above it where a slider needs the room.
pub(super) fn named_value(ui: &mut Ui, look: &Look, value: &Value) -> Option<Value> {
    if look.range.is_some() || *look.ty == botchart::Type::Vec3 {
        ui.add(egui::Label::new(look.name).truncate());
        return look.edit(ui, value);
    }
    ui.columns_const(|[left, right]| {
        left.add(egui::Label::new(look.name).truncate().halign(egui::Align::Min));
        look.edit(right, value)
    })
}

fn summary(section: &str, value: &Value) -> String {
    let list = |words: Vec<&str>| words.join(", ");
    match section {
        "/vars" => [&value["type"], &value["role"]]
            .iter()
            .filter_map(|word| word.as_str())
            .collect::<Vec<_>>()
            .join(" "),
        "/events" => list(entries(value).map(|(field, _)| field.as_str()).collect()),
        "/trees" => node_label(value),
        _ if section.starts_with("/game") => list(texts(&value["args"]).collect()),
        _ => plain(value),
    }
}

pub(crate) fn page(form: &mut Form, ui: &mut Ui) {
    if heading(ui, "Params", |ui| sign(ui, "+", "Add param")) {
        declare(
            form,
            "/vars",
            "param",
            json!({ "type": "float", "default": 1, "role": "param", "min": 0, "max": 10 }),
        );
    }
    for (name, variable) in
        entries(&form.document["vars"]).filter(|(_, variable)| variable["role"] == "param")
    {
        let at = child("/vars", name);
        if !listed(form, ui, "/vars", &at, variable["note"].as_str().unwrap_or_default()) {
            ui.indent(&at, |ui| default_value(form, ui, &at));
        }
    }
    let mut hidden = Vec::new();
    for (section, title, word, is_usual) in SECTIONS {
        let own: Vec<_> = entries(form.value(section))
            .filter(|(_, value)| section != "/vars" || value["role"] != "param")
            .collect();
        let shared: Vec<_> = form
            .review
            .vocabulary
            .section(section)
            .filter(|entry| entry.file != form.review.path)
            .collect();
        if !is_usual && own.is_empty() && shared.is_empty() {
            hidden.push((section, title, word));
            continue;
        }
        if heading(ui, title, |ui| sign(ui, "+", &format!("Add {}", word.to_lowercase()))) {
            declare(form, section, word, blank(section));
        }
        own.into_iter().for_each(|(name, value)| {
            _ = listed(form, ui, section, &child(section, name), &summary(section, value))
        });
        if !shared.is_empty() {
            egui::CollapsingHeader::new(format!("{} from other files", shared.len()))
                .id_salt(section)
                .show(ui, |ui| {
                    for shared in shared {
                        let hint = shared.value["note"]
                            .as_str()
                            .map_or_else(|| shared.file.display().to_string(), str::to_owned);
                        if entry(ui, &shared.name, &summary(section, &shared.value), false)
                            .on_hover_text(hint)
                            .clicked()
                        {
                            form.actions.push(Action::RevealIn(
                                shared.file.clone(),
                                child(section, &shared.name),
                            ));
                        }
                    }
                });
        }
    }
    if !hidden.is_empty() {
        ui.add_space(6.0);
        ui.menu_button("Declare more…", |ui| {
            hidden
                .into_iter()
                .filter(|(_, title, _)| ui.button(*title).clicked())
                .for_each(|(section, _, word)| declare(form, section, word, blank(section)));
        });
    }
}

fn declare(form: &mut Form, section: &str, word: &str, value: Value) {
    // `event` alone is a keyword.
    let at = child(
        section,
        free_name(&format!("new_{word}"), |name| form.value(section).get(name).is_some()),
    );
    form.edit_and_reveal(Edit::Set(at.clone(), value), at);
}

/// A line of a section, which opens into a form when it is selected. Says whether it did.
fn listed(form: &mut Form, ui: &mut Ui, section: &str, pointer: &str, detail: &str) -> bool {
    let is_selected = form.selection.first().is_some_and(|selected| within(selected, pointer))
        && section != "/trees";
    let response = entry(ui, &split(pointer).1, detail, is_selected);
    if let Some(problem) = form.review.problems_in(pointer).next() {
        ui.painter().circle_filled(
            response.rect.right_center() - egui::vec2(6.0, 0.0),
            3.5,
            crate::chart::Palette::of(ui).severity(problem),
        );
    }
    if response.clicked() {
        form.actions.push(if section == "/trees" {
            Action::Reveal(pointer.into())
        } else {
            Edit::Select(if is_selected { Pointer::default() } else { pointer.into() }).into()
        });
    }
    if is_selected {
        ui.push_id(form.id_of(pointer), |ui| {
            ui.group(|ui| declaration_form(form, ui, section, pointer))
        });
    }
    is_selected
}

pub(super) fn declaration_form(form: &mut Form, ui: &mut Ui, section: &str, pointer: &str) {
    let alone = |label, kind| Field { key: "", label, kind, hint: "", is_usual: true };
    row(ui, "Name", "Renaming it updates every use, in all files.", |ui| {
        form.name(ui, pointer, "Name", &split(pointer).1)
    });
    match section {
        "/vars" => variable_form(form, ui, pointer),
        "/conditions" | "/peers" => {
            let (label, language) = if section == "/peers" {
                ("Type", Language::Type)
            } else {
                ("Means", Language::Expression)
            };
            if let Some(text) =
                row(ui, label, "", |ui| form.code(ui, pointer, None, label, language)).text
            {
                form.adjust(pointer, Some(text.into()));
            }
            form.problems(ui, pointer);
        }
        "/events" => form.field(ui, pointer, &alone("Fields", fields::Kind::Map(Language::Type))),
        "/enums" => {
            row(ui, "Values", "The first is the default.", |ui| enum_values(form, ui, pointer));
            form.problems(ui, pointer);
        }
        _ => form.fields(ui, pointer, fields::GAME_FUNCTION, &[]),
    }
    ui.horizontal(|ui| {
        command::button(ui, "Find uses", Command::FindUses, form.actions);
        command::button(ui, "Delete", Command::Delete, form.actions);
    });
}

fn variable_form(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let (variable, at) = (form.value(pointer), child(pointer, "type"));
    let enums = form.review.vocabulary.section("/enums").map(|entry| entry.name.as_str());
    let types: Vec<&str> =
        ["bool", "int", "float", "vec3", "entity", "text"].into_iter().chain(enums).collect();
    if let Some(ty) = row(ui, fields::TYPE.label, fields::TYPE.hint, |ui| {
        form.pick(ui, &at, "Type", &plain(&variable["type"]), &types)
    }) {
        let keeps_default = ty == "float" && variable["default"].is_number();
        let dropped = (!keeps_default).then(|| Edit::Remove(child(pointer, "default")));
        form.actions.push(Action::Edit(
            [Edit::Set(at.clone(), ty.into())].into_iter().chain(dropped).collect(),
        ));
    }
    row(ui, "Default", "Its value at spawn.", |ui| default_value(form, ui, pointer));
    form.problems_where(ui, |other| {
        other == pointer || other == at || within(other, &child(pointer, "default"))
    });
    let is_slider =
        variable["role"] == "param" && (variable["type"] == "float" || variable["type"] == "int");
    let suit = |field: &Field| Field {
        is_usual: field.is_usual || (is_slider && ["min", "max", "unit"].contains(&field.key)),
        ..*field
    };
    form.fields(
        ui,
        pointer,
        &fields::VARIABLE.iter().map(suit).collect::<Vec<_>>(),
        &["type", "default"],
    );
}

fn default_value(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let (name, at) = (split(pointer).1, child(pointer, "default"));
    let Some(variable) = checked_variable(form, &name) else {
        if form.document.pointer(&at).is_some() && ui.button("Remove the default").clicked() {
            form.edit(Edit::Remove(at));
        }
        return;
    };
    let value = form
        .document
        .pointer(&at)
        .cloned()
        .unwrap_or_else(|| variable.ty.default_value().to_json());
    if let Some(value) = Look::of(variable).edit_as(ui, form.id_of(&at), &value) {
        form.adjust(&at, Some(value));
    }
}

/// Just after a rename the review still has the old name, in the same place.
fn checked_variable<'a>(form: &Form<'a>, name: &str) -> Option<&'a Variable> {
    let review = form.review;
    let named = |name: &str| review.checked.variables.iter().find(|it| it.name == name);
    named(name).or_else(|| {
        let place = entries(&form.document["vars"]).position(|(own, _)| own == name)?;
        let old = review.vocabulary.section("/vars").nth(place)?;
        named(&old.name).filter(|_| {
            old.file == review.path && old.value["type"] == form.document["vars"][name]["type"]
        })
    })
}

fn enum_values(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let values = items(form.value(pointer));
    for (index, value) in values.iter().enumerate() {
        crate::widgets::from_right(ui, |ui| {
            if values.len() > 1 && sign(ui, "×", &format!("Remove {}", plain(value))) {
                form.edit(Edit::Remove(child(pointer, index)));
            }
            form.name(ui, &child(pointer, index), &format!("Value {}", index + 1), &plain(value));
        });
    }
    if ui.small_button("Add value").clicked() {
        let value = free_name("value", |name| values.iter().any(|value| value == name));
        form.edit_and_reveal(
            Edit::Insert(pointer.into(), usize::MAX, value.into()),
            child(pointer, values.len()),
        );
    }
}

fn blank(section: &str) -> Value {
    match section {
        "/vars" => json!({ "type": "bool" }),
        "/conditions" => "true".into(),
        "/enums" => json!(["value"]),
        "/trees" => super::trees::new_node("sequence"),
        "/peers" => "float".into(),
        _ => json!({}),
    }
}
