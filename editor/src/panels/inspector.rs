//! The form of whatever is selected.

use super::form::{Form, Offer, has_any, is_at, row};
use super::value::ValueEditor;
use crate::chart::transition_label;
use crate::commands::{Action, Command, Picker, command};
use crate::document::pointer::{self, free_name};
use crate::document::{Edit, Subject, plain};
use crate::project::Review;
use crate::project::templates::blank;
use crate::widgets::{color_picker, dim, entry, from_right, heading, icon_button};
use botchart::Role;
use botchart::format::{Key, Record, Shape};
use botchart::outline::{
    Declaration, Outline, OutlineState, ROOT, Section, child, entries, get, is_library, item,
    items, key, split, word,
};
use egui::{RichText, Ui};
use serde_json::{Value, json};

pub(crate) fn page(form: &mut Form, ui: &mut Ui) {
    if form.selection.len() > 1 {
        return several(form, ui);
    }
    let selected = form.selection.first().map_or("", |it| it);
    if pointer::is_borrowed(selected) {
        dim(ui, "This is written in another file, and is edited there.");
        return command::button(ui, "Open it there", Command::Enter, form.actions);
    }
    let (subject, pointer) = Subject::around(form.outline, selected);
    ui.push_id(form.id_of(pointer), |ui| match subject {
        Subject::File => file_form(form, ui),
        Subject::State if form.outline.state_at(pointer).is_some_and(|it| it.is_addition) => {
            addition_form(form, ui, pointer)
        }
        Subject::State => state_form(form, ui, pointer),
        Subject::Transition => transition_form(form, ui, pointer),
        Subject::Meter => super::meter::meter_form(form, ui, pointer),
        Subject::Query => query_form(form, ui, pointer),
        Subject::Node => super::trees::node_form(form, ui, pointer),
        Subject::Note => row(ui, "Text", "What the note says.", |ui| {
            form.paragraph(ui, &child(pointer, "text"), "Text")
        }),
        Subject::Declaration(section) => super::data::declaration_form(form, ui, section, pointer),
    });
    if matches!(subject, Subject::State | Subject::Note) {
        heading(ui, "Colour", |_| {});
        form.actions.extend(color_picker(ui, &[pointer.into()]).map(Action::from));
    }
}

fn several(form: &mut Form, ui: &mut Ui) {
    heading(ui, &format!("{} selected", form.selection.len()), |_| {});
    use Command::{Delete, Duplicate, MoveInto, Tidy, Wrap};
    ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
        command::menu(ui, &[&[Wrap, MoveInto, Tidy, Duplicate, Delete]], form.actions)
    });
    let mut boxes = form.selection.to_vec();
    boxes.retain(|pointer| form.outline.at(pointer).is_some());
    form.actions.extend(color_picker(ui, &boxes).map(Action::from));
}

fn file_form(form: &mut Form, ui: &mut Ui) {
    let document = form.document;
    let offer = |key: &Key| match key.name {
        key::SCHEMA | key::FORMAT | key::KIND => Offer::Elsewhere,
        key::ASSUME => Offer::field_if(document.get(key::RULES).is_some()),
        _ if matches!(key.shape, Shape::Map(_)) => Offer::Elsewhere,
        _ if !Record::File.allows(key.name, document, None) => Offer::Refused,
        _ => Offer::of(key),
    };
    form.fields(ui, "", Record::File, offer);
    form.problems_where(|at| is_at(at, "", &[key::FORMAT, key::KIND]));
    if form.document.get(key::BASE).is_some() {
        overrides(form, ui, &child("", key::PARAMS), "");
        replacements(form, ui);
        additions(form, ui);
    } else if !is_library(document) {
        heading(ui, "Root state", |_| {});
        state_form(form, ui, ROOT);
    }
}

/// The states of its base that a variant has its own version of.
fn replacements(form: &mut Form, ui: &mut Ui) {
    let Some(base) = &form.review.scope.base else { return };
    if heading(ui, "Replaced states", |ui| icon_button(ui, "+", "Replace a state of the base")) {
        let choice = |state: OutlineState| {
            let at = child(&child("", key::REPLACE), &state.path);
            let copy = Edit::Set(at.clone(), get(base, &state.pointer).clone());
            (state.path, String::new(), Action::Edit(vec![copy, Edit::Select(at)]))
        };
        let states = Outline::new(base).states.into_iter().skip(1);
        let states = states.filter(|state| form.document[key::REPLACE].get(&state.path).is_none());
        form.actions.push(Picker::list("State to replace", states.map(choice)).into());
    }
    for (path, _) in entries(&form.document[key::REPLACE]) {
        list_item(form, ui, &child(&child("", key::REPLACE), path), path, "");
    }
}

/// The states of its base to which a variant adds.
fn additions(form: &mut Form, ui: &mut Ui) {
    let (Some(base), all) = (&form.review.scope.base, child("", key::ADD)) else { return };
    if heading(ui, "Additions", |ui| icon_button(ui, "+", "Add to a state of the base")) {
        let states = Outline::new(base).states.into_iter().filter(|state| !state.is_history);
        let choices = states.map(|state| {
            let path = format!("/{}", state.path);
            let at = child(&all, &path);
            let made =
                form.document.pointer(&at).is_none().then(|| Edit::Set(at.clone(), json!({})));
            let detail = if state.is_parallel { "takes layers" } else { "" };
            (
                path,
                detail.to_owned(),
                Action::Edit(made.into_iter().chain([Edit::Select(at)]).collect()),
            )
        });
        let picker = Picker::list("State to add to", choices);
        form.actions.push(picker.into());
    }
    for (path, _) in entries(form.value(&all)) {
        list_item(form, ui, &child(&all, path), path, "");
    }
}

fn addition_form(form: &mut Form, ui: &mut Ui, pointer: &str) {
    dim(ui, format!("What this variant adds to {} of its base.", split(pointer).1));
    form.fields(ui, pointer, Record::Addition, Offer::of);
    form.problems_where(|at| is_at(at, pointer, &[key::STATES]));
    transitions(form, ui, pointer);
    if heading(ui, "States", |ui| icon_button(ui, "+", "Add a state or a layer")) {
        form.actions.push(Action::AddState { parent: pointer.into(), at: None, link: None });
    }
    for (index, state) in items(&form.value(pointer)[key::STATES]).iter().enumerate() {
        list_item(form, ui, &item(pointer, key::STATES, index), &plain(&state[key::NAME]), "");
    }
}

fn state_form(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let (state, is_root) = (form.value(pointer), pointer == ROOT);
    if !is_root {
        row(ui, "Name", "Renaming it updates every use, in all files.", |ui| {
            form.name(ui, pointer, "Name", state[key::NAME].as_str().unwrap_or_default())
        });
    }
    form.problems_where(|at| is_at(at, pointer, &[key::NAME, key::UID, key::STATES]));
    let parent = (!is_root).then(|| form.value(split(split(pointer).0).0));
    let is_history = form.outline.state_at(pointer).is_some_and(|it| it.is_history);
    let has_tokens = form.review.scope.section(Section::Tokens).next().is_some();
    let allows = |key: &Key| Record::State.allows(key.name, state, parent);
    let offer = |key: &Key| match key.name {
        key::NAME | key::UID => Offer::Elsewhere,
        key::KIND => Offer::Field,
        key::INITIAL => Offer::field_if(is_history),
        _ if is_root && !allows(key) && state.get(key.name).is_none() => Offer::Refused,
        key::WHEN | key::WEIGHT | key::SCORE | key::MARGIN | key::INPUTS => {
            Offer::field_if(allows(key))
        }
        key::CLAIM => Offer::field_if(has_tokens && allows(key)),
        key::MODULE => Offer::field_if(allows(key) && state.get(key::MACHINE).is_some()),
        _ if is_root || is_history => Offer::Menu,
        key::TASK | key::FOLLOW => {
            Offer::field_if(!has_any(state, &[key::TREE, key::SCHEDULE, key::MACHINE, key::STATES]))
        }
        _ => Offer::of(key),
    };
    form.fields(ui, pointer, Record::State, offer);
    if state.get(key::MACHINE).or(state.get(key::PARAMS)).is_some() {
        let prefix = format!("{}.", plain(&state[key::NAME]));
        overrides(form, ui, &child(pointer, key::PARAMS), &prefix);
    }
    if is_history {
        return;
    }
    transitions(form, ui, pointer);
    super::trees::work(form, ui, pointer);
    declarations(
        form,
        ui,
        pointer,
        Section::Queries,
        ["Queries", "query", key::QUERIES, key::FROM],
    );
    declarations(form, ui, pointer, Section::Meters, ["Meters", "meter", key::METERS, key::WHILE]);
    if state[key::CHOOSE] == word::FIRST {
        heading(ui, "Order of choice", |_| {});
        for (index, choice) in items(&state[key::STATES]).iter().enumerate() {
            let (at, guard) = (item(pointer, key::STATES, index), choice[key::WHEN].as_str());
            list_item(form, ui, &at, &plain(&choice[key::NAME]), guard.unwrap_or_default());
        }
    }
}

fn transitions(form: &mut Form, ui: &mut Ui, state: &str) {
    heading(ui, "Transitions", |ui| {
        command::button(ui, "+ Reaction", Command::AddReaction, form.actions);
        command::button(ui, "+ To…", Command::Connect, form.actions);
    });
    for (index, transition) in items(&form.value(state)[key::TRANSITIONS]).iter().enumerate() {
        let target =
            transition.get(key::TO).map(|to| format!("to {}", plain(to))).unwrap_or_default();
        let at = item(state, key::TRANSITIONS, index);
        list_item(form, ui, &at, &transition_label(transition), &target);
    }
}

/// A state's meters or queries: their title, the word for one, their key, and the key that a line shows.
fn declarations(
    form: &mut Form,
    ui: &mut Ui,
    state: &str,
    section: Section,
    [title, word, key, shown]: [&str; 4],
) {
    let list = child(state, key);
    if heading(ui, title, |ui| icon_button(ui, "+", &format!("Add {word}"))) {
        form.actions.push(add_declaration(form.document, form.review, &list, section, word));
    }
    for (name, declared) in entries(form.value(&list)) {
        list_item(
            form,
            ui,
            &child(&list, name),
            name,
            declared[shown].as_str().unwrap_or_default(),
        );
    }
}

/// Adds a meter or a query to a state's list, and asks for its name.
pub(super) fn add_declaration(
    document: &Value,
    review: &Review,
    list: &str,
    section: Section,
    word: &str,
) -> Action {
    let (variables, own) = (&review.checked.variables, Declaration::all_in(document));
    let is_taken = |name: &str| {
        variables.iter().any(|it| it.name.split('.').next() == Some(name))
            || own.iter().any(|it| it.name == name)
    };
    let at = child(list, free_name(word, is_taken));
    Action::Create(Edit::Set(at.clone(), blank(section)), at)
}

fn query_form(form: &mut Form, ui: &mut Ui, pointer: &str) {
    back_to_state(form, ui, pointer, |form, ui| {
        command::button(ui, "Find uses", Command::FindUses, form.actions)
    });
    let name = split(pointer).1;
    row(ui, "Query", "Renaming it updates every use, in all files.", |ui| {
        form.name(ui, pointer, "Name", &name)
    });
    form.fields(ui, pointer, Record::Query, Offer::of);
    form.problems_where(|at| at == pointer);
    if let Some(list) = form.review.scope.list_of(form.value(pointer)) {
        heading(ui, "Fields", |_| {});
        dim(
            ui,
            format!(
                "Write it.FIELD for an item here. Elsewhere write {name}.FIELD for the pick, and found({name}) to ask whether there is one."
            ),
        );
        for (field, ty) in entries(&list.value[key::ITEM]) {
            row(ui, field, "", |ui| ui.label(plain(ty)));
        }
    }
}

/// A line that selects something, with buttons that move and remove it. An item of a list is numbered.
pub(super) fn list_item(form: &mut Form, ui: &mut Ui, pointer: &str, name: &str, detail: &str) {
    let (list, key) = split(pointer);
    let index = key.parse::<usize>().ok().filter(|_| form.value(list).is_array());
    let name = &index.map_or_else(|| name.to_owned(), |index| format!("{}  {name}", index + 1));
    let kept = Edit::Select(form.selection.first().cloned().unwrap_or_default());
    from_right(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        if icon_button(ui, "×", &format!("Remove {name}")) {
            form.actions.push(Action::Edit(vec![Edit::Delete(vec![pointer.into()]), kept.clone()]));
        }
        let raise =
            |ui: &mut Ui| icon_button(ui, RichText::new("↑").monospace(), &format!("Raise {name}"));
        if let Some(index) = index.filter(|_| items(form.value(list)).len() > 1)
            && ui.add_enabled_ui(index > 0, raise).inner
        {
            form.actions.push(Action::Edit(vec![Edit::Reorder(pointer.into(), index - 1), kept]));
        }
        if ui.vertical(|ui| entry(ui, name, detail, false)).inner.clicked() {
            form.edit(Edit::Select(pointer.into()));
        }
    });
}

fn transition_form(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let Some((source, index)) = pointer::as_transition(pointer) else { return };
    let count = items(&form.value(source)[key::TRANSITIONS]).len();
    back_to_state(form, ui, source, |form, ui| {
        ui.add_enabled_ui(index + 1 < count, |ui| {
            command::button(ui, "Lower", Command::Lower, form.actions)
        });
        ui.add_enabled_ui(index > 0, |ui| {
            command::button(ui, "Raise", Command::Raise, form.actions)
        });
        ui.label(format!("Priority {} of {count}", index + 1));
    });
    let has_work =
        has_any(form.value(source), &[key::TASK, key::TREE, key::SCHEDULE, key::MACHINE]);
    let offer = |key: &Key| Offer::field_if(key.is_common && (key.name != key::RESULT || has_work));
    form.fields(ui, pointer, Record::Transition, offer);
    if form.new_arrow.is_some() && form.value(pointer).get(key::RESULT).is_some() {
        let help = "It is taken when the state's work succeeds. A guard, an event or a time that you type now takes the place of that.";
        form.remarks.help = Some(help.to_owned());
    }
    form.problems_where(|at| at == pointer);
}

/// A link to the state that holds what is shown, and buttons on its right.
pub(super) fn back_to_state(
    form: &mut Form,
    ui: &mut Ui,
    inside: &str,
    buttons: impl FnOnce(&mut Form, &mut Ui),
) {
    let outline = form.outline;
    from_right(ui, |ui| {
        buttons(form, ui);
        let Some(state) = outline.state_around(inside).filter(|it| !it.pointer.is_empty()) else {
            return;
        };
        let name = if state.name.is_empty() { "root" } else { &state.name };
        if ui.vertical(|ui| entry(ui, &format!("‹ {name}"), "", false)).inner.clicked() {
            form.edit(Edit::Select(state.pointer.clone()));
        }
    });
}

/// The params of a sub-machine or a base, whose names start with `prefix`, each with the value that it gets here.
fn overrides(form: &mut Form, ui: &mut Ui, pointer: &str, prefix: &str) {
    let given = form.value(pointer);
    let params = form.review.checked.variables.iter().filter(|it| it.role == Role::Param);
    let params: Vec<_> =
        params.filter_map(|it| Some((it.name.strip_prefix(prefix)?, it))).collect();
    heading(ui, "Params", |_| {});
    if params.is_empty() {
        dim(ui, "It has none.");
    }
    for (name, variable) in &params {
        let at = child(pointer, name);
        from_right(ui, |ui| {
            let reset = |ui: &mut Ui| icon_button(ui, "×", &format!("Reset {name}"));
            if ui.add_enabled_ui(given.get(name).is_some(), reset).inner {
                form.edit(Edit::Remove(at.clone()));
            }
            let value = given.get(name).cloned().unwrap_or_else(|| variable.default.to_json());
            let editor = ValueEditor { name, ..ValueEditor::of(variable) };
            if let Some(value) = ui.vertical(|ui| editor.labelled(ui, &value)).inner {
                form.adjust(&at, Some(value));
            }
        });
        form.problems(&at);
    }
    let strays = entries(given).filter(|(key, _)| !params.iter().any(|(name, _)| name == key));
    strays.for_each(|(key, value)| form.stray(ui, &child(pointer, key), value));
}
