//! What a file declares: params, variables, conditions, events and the rest.

use super::form::{Form, Offer, row};
use super::value::Look;
use crate::chart::node_label;
use crate::commands::Action;
use crate::commands::{Command, command};
use crate::document::Edit;
use crate::document::plain;
use crate::document::pointer::free_name;
use crate::widgets::{entry, heading, sign, steady};
use botchart::Variable;
use botchart::format::{Content, Key, Record};
use botchart::outline::{Pointer, Section, child, entries, items, key, split, texts, within, word};
use egui::Ui;
use serde_json::{Value, json};
use std::path::Path;

/// Each section, its title, what one entry is called, and whether it is shown while it is empty.
const SECTIONS: [(Section, &str, &str, bool); 9] = [
    (Section::Variables, "Variables", "variable", true),
    (Section::Conditions, "Conditions", "condition", true),
    (Section::Events, "Events", "event", true),
    (Section::Enums, "Enums", "Enum", false),
    (Section::Trees, "Named trees", "tree", false),
    (Section::GameTasks, "The game's tasks", "task", false),
    (Section::GameActions, "The game's actions", "action", false),
    (Section::GameConditions, "The game's conditions", "question", false),
    (Section::Peers, "Variables of other bots", "peer", false),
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

fn summary(section: Section, value: &Value) -> String {
    let list = |words: Vec<&str>| words.join(", ");
    match section {
        Section::Variables => [&value[key::TYPE], &value[key::ROLE]]
            .iter()
            .filter_map(|word| word.as_str())
            .collect::<Vec<_>>()
            .join(" "),
        Section::Events => list(entries(value).map(|(field, _)| field.as_str()).collect()),
        Section::Trees => node_label(value),
        _ if section.is_of_game() => list(texts(&value[key::ARGS]).collect()),
        _ => plain(value),
    }
}

pub(crate) fn page(form: &mut Form, ui: &mut Ui) {
    if heading(ui, "Params", |ui| sign(ui, "+", "Add param")) {
        declare(
            form,
            Section::Variables,
            "param",
            json!({ "type": "float", "default": 1, "role": "param", "min": 0, "max": 10 }),
        );
    }
    for (name, variable) in entries(&form.document[key::VARS])
        .filter(|(_, variable)| variable[key::ROLE] == word::PARAM)
    {
        let at = Section::Variables.at(name);
        if !listed(
            form,
            ui,
            Section::Variables,
            &at,
            variable[key::NOTE].as_str().unwrap_or_default(),
        ) {
            ui.indent(&at, |ui| default_value(form, ui, &at));
        }
    }
    let mut hidden = Vec::new();
    for (section, title, word, is_usual) in SECTIONS {
        let own: Vec<_> = entries(form.value(section.pointer()))
            .filter(|(_, value)| section != Section::Variables || value[key::ROLE] != word::PARAM)
            .collect();
        let shared: Vec<_> = form
            .review
            .scope
            .section(section)
            .filter(|entry| Path::new(&entry.file) != form.review.path)
            .collect();
        if !is_usual && own.is_empty() && shared.is_empty() {
            hidden.push((section, title, word));
            continue;
        }
        if heading(ui, title, |ui| sign(ui, "+", &format!("Add {}", word.to_lowercase()))) {
            declare(form, section, word, blank(section));
        }
        own.into_iter().for_each(|(name, value)| {
            _ = listed(form, ui, section, &section.at(name), &summary(section, value))
        });
        if !shared.is_empty() {
            egui::CollapsingHeader::new(format!("{} from other files", shared.len()))
                .id_salt(section)
                .show(ui, |ui| {
                    for shared in shared {
                        let hint = shared.value[key::NOTE]
                            .as_str()
                            .map_or_else(|| shared.file.clone(), str::to_owned);
                        if entry(ui, &shared.name, &summary(section, &shared.value), false)
                            .on_hover_text(hint)
                            .clicked()
                        {
                            form.actions.push(Action::RevealIn(
                                shared.file.clone().into(),
                                section.at(&shared.name),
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

fn declare(form: &mut Form, section: Section, word: &str, value: Value) {
    // `event` alone is a keyword.
    let at = section.at(&free_name(&format!("new_{word}"), |name| {
        form.value(section.pointer()).get(name).is_some()
    }));
    form.edit_and_reveal(Edit::Set(at.clone(), value), at);
}

/// A line of a section, which opens into a form when it is selected. Says whether it did.
fn listed(form: &mut Form, ui: &mut Ui, section: Section, pointer: &str, detail: &str) -> bool {
    let is_selected = form.selection.first().is_some_and(|selected| within(selected, pointer))
        && section != Section::Trees;
    let response = entry(ui, &split(pointer).1, detail, is_selected);
    if let Some(problem) = form.review.problems_in(pointer).next() {
        ui.painter().circle_filled(
            response.rect.right_center() - egui::vec2(6.0, 0.0),
            3.5,
            crate::chart::Palette::of(ui).severity(problem),
        );
    }
    if response.clicked() {
        form.actions.push(if section == Section::Trees {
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

pub(super) fn declaration_form(form: &mut Form, ui: &mut Ui, section: Section, pointer: &str) {
    row(ui, "Name", "Renaming it updates every use, in all files.", |ui| {
        form.name(ui, pointer, "Name", &split(pointer).1)
    });
    match section {
        Section::Variables => variable_form(form, ui, pointer),
        Section::Conditions | Section::Peers => {
            let (label, content) = if section == Section::Peers {
                ("Type", Content::Type)
            } else {
                ("Means", Content::Expression)
            };
            if let Some(text) =
                row(ui, label, "", |ui| form.code(ui, pointer, None, label, content)).text
            {
                form.adjust(pointer, Some(text.into()));
            }
            form.problems(ui, pointer);
        }
        Section::Events => {
            steady(ui, form.id_of(pointer), |ui| {
                row(ui, "Fields", "", |ui| form.map(ui, pointer, "Fields", Content::Type))
            });
            form.problems(ui, pointer);
        }
        Section::Enums => {
            row(ui, "Values", "The first is the default.", |ui| enum_values(form, ui, pointer));
            form.problems(ui, pointer);
        }
        _ => form.fields(ui, pointer, Record::GameFunction, Offer::of),
    }
    ui.horizontal(|ui| {
        command::button(ui, "Find uses", Command::FindUses, form.actions);
        command::button(ui, "Delete", Command::Delete, form.actions);
    });
}

fn variable_form(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let (variable, at) = (form.value(pointer), child(pointer, key::TYPE));
    let types: Vec<String> = form.review.scope.types().collect();
    let types: Vec<&str> = types.iter().map(String::as_str).collect();
    let hint = Record::Variable.key(key::TYPE).map_or("", |key| key.help);
    if let Some(ty) =
        row(ui, "Type", hint, |ui| form.pick(ui, &at, "Type", &plain(&variable[key::TYPE]), &types))
    {
        let keeps_default = ty == "float" && variable[key::DEFAULT].is_number();
        let dropped = (!keeps_default).then(|| Edit::Remove(child(pointer, key::DEFAULT)));
        form.actions.push(Action::Edit(
            [Edit::Set(at.clone(), ty.into())].into_iter().chain(dropped).collect(),
        ));
    }
    row(ui, "Default", "Its value at spawn.", |ui| default_value(form, ui, pointer));
    form.problems_where(ui, |other| {
        other == pointer || other == at || within(other, &child(pointer, key::DEFAULT))
    });
    let is_slider = variable[key::ROLE] == word::PARAM
        && (variable[key::TYPE] == "float" || variable[key::TYPE] == "int");
    let offer = |key: &Key| match key.name {
        key::TYPE => Offer::Elsewhere,
        key::MIN | key::MAX | key::UNIT => Offer::field_if(is_slider),
        _ => Offer::of(key),
    };
    form.fields(ui, pointer, Record::Variable, offer);
}

fn default_value(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let (name, at) = (split(pointer).1, child(pointer, key::DEFAULT));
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
        let place = entries(&form.document[key::VARS]).position(|(own, _)| own == name)?;
        let old = review.scope.section(Section::Variables).nth(place)?;
        named(&old.name).filter(|_| {
            Path::new(&old.file) == review.path
                && old.value[key::TYPE] == form.document[key::VARS][name][key::TYPE]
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

fn blank(section: Section) -> Value {
    match section {
        Section::Variables => json!({ "type": "bool" }),
        Section::Conditions => "true".into(),
        Section::Enums => json!(["value"]),
        Section::Trees => super::trees::new_node("sequence"),
        Section::Peers => "float".into(),
        _ => json!({}),
    }
}
