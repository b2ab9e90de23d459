//! The forms of schedules, trees and their nodes.

use super::form::{Form, Offer, has_any, is_at, row};
use super::inspector::{back_to_state, list_item};
use crate::chart::node_label;
use crate::commands::{Action, Command, command};
use crate::document::{Edit, plain};
use crate::widgets::{heading, icon_button};
use botchart::format::{Content, Key, Record, Shape};
use botchart::outline::{Section, child, entries, items, key, split, word};
use egui::Ui;
use serde_json::{Value, json};

/// Whether a node of a kind can have a key.
fn takes(kind: &str, name: &str) -> bool {
    Record::Node.allows(name, &json!({ key::KIND: kind }), None)
}

/// The kinds of node, with the leaves first.
fn kinds() -> Vec<&'static str> {
    let Some(Shape::Choice(words)) = Record::Node.key(key::KIND).map(|key| key.shape) else {
        return Vec::new();
    };
    let mut kinds = words.to_vec();
    kinds.sort_by_cached_key(|kind| (takes(kind, key::CHILDREN), *kind != word::TASK));
    kinds
}

/// A node of a kind, with what it must have.
pub(super) fn new_node(kind: &str) -> Value {
    let blanks = json!({ key::TASK: "", key::WHEN: "true", key::SECONDS: 1 });
    converted(&blanks, json!({ key::KIND: kind }))
}

/// The node `new`, with all of `node` that its kind can use.
fn converted(node: &Value, mut new: Value) -> Value {
    let kind = plain(&new[key::KIND]);
    let kept = entries(node).filter(|(name, _)| *name != key::KIND && takes(&kind, name));
    kept.for_each(|(name, value)| new[name] = value.clone());
    new
}

/// A menu of kinds of node, which gives the one that is picked.
fn kind_menu(ui: &mut Ui, text: &str, name: &str, only_parents: bool) -> Option<&'static str> {
    let shown = ui.menu_button(text, |ui| {
        let kinds = kinds().into_iter().filter(|kind| !only_parents || takes(kind, key::CHILDREN));
        kinds.filter(|kind| ui.button(*kind).clicked()).last()
    });
    shown.response.accessible_name(name);
    shown.inner.flatten()
}

/// A state's schedule or tree, or buttons that give it one.
pub(super) fn work(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let (state, schedule, tree) =
        (form.value(pointer), child(pointer, key::SCHEDULE), child(pointer, key::TREE));
    if state.get(key::SCHEDULE).is_some() {
        if heading(ui, "Schedule", |ui| icon_button(ui, "×", "Remove the schedule")) {
            form.edit(Edit::Remove(schedule.clone()));
        }
        form.problems_where(ui, |at| at == schedule || at == child(&schedule, key::STEPS));
        nodes(form, ui, &child(&schedule, key::STEPS), "Steps");
        nodes(form, ui, &child(&schedule, key::FALLBACK), "If a step fails");
        interrupts(form, ui, &child(&schedule, key::INTERRUPTS));
    }
    if let Some(root) = state.get(key::TREE) {
        heading(ui, "Behaviour tree", |_| {});
        list_item(form, ui, &tree, &node_label(root), "");
    }
    if !has_any(state, &[key::SCHEDULE, key::TREE, key::TASK, key::STATES, key::MACHINE]) {
        heading(ui, "Work", |ui| {
            if ui.button("+ Tree").clicked() {
                // Without a child it would be an error.
                let root = json!({ "kind": "selector", "children": [new_node("wait")] });
                form.actions
                    .push(Action::Edit(vec![Edit::Set(tree.clone(), root), Edit::Select(tree)]));
            }
            if ui.button("+ Schedule").clicked() {
                form.append(&child(&schedule, key::STEPS), "".into(), None);
            }
        });
    }
}

fn interrupts(form: &mut Form, ui: &mut Ui, list: &str) {
    let count = items(form.value(list)).len();
    if heading(ui, "Interrupts", |ui| icon_button(ui, "+", "Add interrupt")) {
        form.append(list, json!({}), Some(key::WHEN));
    }
    for at in (0..count).map(|index| child(list, index)) {
        ui.group(|ui| {
            form.fields(ui, &at, Record::Interrupt, Offer::of);
            form.problems_where(ui, |other| other == at);
            if ui.small_button("Remove interrupt").clicked() {
                form.edit(Edit::Remove(at.clone()));
            }
        });
    }
}

/// A list of nodes, with a menu that adds one.
fn nodes(form: &mut Form, ui: &mut Ui, list: &str, title: &str) {
    let count = items(form.value(list)).len();
    if let Some(kind) =
        heading(ui, title, |ui| kind_menu(ui, "+ Add", &format!("Add to {title}"), false))
    {
        add_node(form, list, count, kind);
    }
    for (index, node) in items(form.value(list)).iter().enumerate() {
        list_item(form, ui, &child(list, index), &node_label(node), "");
    }
}

fn add_node(form: &mut Form, list: &str, index: usize, kind: &str) {
    let node = if kind == word::TASK { "".into() } else { new_node(kind) };
    form.edit_and_reveal(Edit::Insert(list.into(), index, node), child(list, index));
}

pub(super) fn node_form(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let (node, (container, key)) = (form.value(pointer), split(pointer));
    let index = key.parse::<usize>().ok().filter(|_| form.value(container).is_array());
    back_to_state(form, ui, pointer, |form, ui| {
        if index.is_some() {
            command::button(ui, "Lower", Command::Lower, form.actions);
            command::button(ui, "Raise", Command::Raise, form.actions);
        }
    });
    if container == Section::Trees.pointer() {
        row(ui, "Name", "", |ui| form.name(ui, pointer, "Name", &key));
    }
    let kind = node[key::KIND].as_str().unwrap_or(word::TASK);
    let focus = form.focus.take();
    if let Some(kind) =
        row(ui, "Kind", "", |ui| form.pick(ui, &child(pointer, key::KIND), "Kind", kind, &kinds()))
    {
        form.edit(Edit::Set(pointer.into(), converted(node, new_node(kind))));
    }
    form.focus = focus;
    let offer = |key: &Key| match key.name {
        key::KIND => Offer::Elsewhere,
        name if takes(kind, name) => Offer::of(key),
        _ => Offer::Refused,
    };
    if node.is_object() {
        form.fields(ui, pointer, Record::Node, offer);
    } else {
        form.text_row(ui, pointer, "Task", Content::Task);
    }
    form.problems_where(ui, |at| is_at(at, pointer, &[key::KIND, key::CHILDREN]));
    ui.horizontal_wrapped(|ui| {
        if let Some(index) = index
            && let Some(kind) = kind_menu(ui, "Add after…", "Add after…", false)
        {
            add_node(form, container, index + 1, kind);
        }
        if let Some(kind) = kind_menu(ui, "Wrap in…", "Wrap in…", true) {
            let mut parent = new_node(kind);
            parent[key::CHILDREN] = json!([node]);
            form.edit(Edit::Set(pointer.into(), parent));
        }
        if let [only] = items(&node[key::CHILDREN])
            && ui.button("Unwrap").clicked()
        {
            form.edit(Edit::Set(pointer.into(), only.clone()));
        }
        command::button(ui, "Delete", Command::Delete, form.actions);
    });
    if takes(kind, key::CHILDREN) || node.get(key::CHILDREN).is_some() {
        nodes(form, ui, &child(pointer, key::CHILDREN), "Children");
    }
}
