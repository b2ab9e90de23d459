//! The forms of schedules, trees and their nodes.

use super::fields::{INTERRUPT, NODES};
use super::form::{Form, row};
use crate::chart::node_label;
use crate::commands::Action;
use crate::commands::{Command, command};
use crate::document::Edit;
use crate::document::pointer::{child, entries, items, split};
use crate::project::Language;
use crate::widgets::{heading, sign};
use egui::Ui;
use serde_json::{Value, json};

/// A node of a kind, with what it must have.
pub(super) fn new_node(kind: &str) -> Value {
    match kind {
        "task" => json!({ "kind": kind, "task": "" }),
        "condition" => json!({ "kind": kind, "when": "true" }),
        "wait" | "timeout" | "cooldown" => json!({ "kind": kind, "seconds": 1 }),
        _ => json!({ "kind": kind }),
    }
}

/// A node as another kind, with all that the new kind can use.
fn converted(node: &Value, kind: &str) -> Value {
    let mut new = new_node(kind);
    let Some((_, has_children, fields)) = NODES.iter().find(|(name, ..)| *name == kind) else {
        return new;
    };
    let is_kept = |key: &str| {
        fields.iter().any(|field| field.key == key) || (*has_children && key == "children")
    };
    entries(node).filter(|(key, _)| is_kept(key)).for_each(|(key, value)| new[key] = value.clone());
    new
}

/// A menu of kinds of node, which gives the one that is picked.
fn kind_menu(ui: &mut Ui, text: &str, name: &str, only_parents: bool) -> Option<&'static str> {
    let kinds = NODES.iter().filter(|(_, has_children, _)| *has_children || !only_parents);
    let shown = ui.menu_button(text, |ui| {
        kinds.map(|(kind, ..)| *kind).filter(|kind| ui.button(*kind).clicked()).last()
    });
    shown.response.accessible_name(name);
    shown.inner.flatten()
}

/// A state's schedule or tree, or buttons that give it one.
pub(super) fn work(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let (state, schedule, tree) =
        (form.value(pointer), child(pointer, "schedule"), child(pointer, "tree"));
    if state.get("schedule").is_some() {
        if heading(ui, "Schedule", |ui| sign(ui, "×", "Remove the schedule")) {
            form.edit(Edit::Remove(schedule.clone()));
        }
        form.problems_where(ui, |at| at == schedule || at == child(&schedule, "steps"));
        nodes(form, ui, &child(&schedule, "steps"), "Steps");
        nodes(form, ui, &child(&schedule, "fallback"), "If a step fails");
        interrupts(form, ui, &child(&schedule, "interrupts"));
    }
    if let Some(root) = state.get("tree") {
        heading(ui, "Behaviour tree", |_| {});
        super::inspector::item(form, ui, &tree, &node_label(root), "");
    }
    if ["schedule", "tree", "task", "states", "machine"].iter().all(|key| state.get(key).is_none())
    {
        heading(ui, "Work", |ui| {
            if ui.button("+ Tree").clicked() {
                // Without a child it would be an error.
                let root = json!({ "kind": "selector", "children": [new_node("wait")] });
                form.actions
                    .push(Action::Edit(vec![Edit::Set(tree.clone(), root), Edit::Select(tree)]));
            }
            if ui.button("+ Schedule").clicked() {
                form.edit_and_reveal(
                    Edit::Set(schedule.clone(), json!({ "steps": [""] })),
                    format!("{schedule}/steps/0").into(),
                );
            }
        });
    }
}

fn interrupts(form: &mut Form, ui: &mut Ui, list: &str) {
    let count = items(form.value(list)).len();
    if heading(ui, "Interrupts", |ui| sign(ui, "+", "Add interrupt")) {
        form.edit_and_reveal(
            Edit::Insert(list.into(), count, json!({})),
            format!("{list}/{count}/when").into(),
        );
    }
    for at in (0..count).map(|index| child(list, index)) {
        ui.group(|ui| {
            form.fields(ui, &at, INTERRUPT, &[]);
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
        super::inspector::item(
            form,
            ui,
            &child(list, index),
            &format!("{}  {}", index + 1, node_label(node)),
            "",
        );
    }
}

fn add_node(form: &mut Form, list: &str, index: usize, kind: &str) {
    let node = if kind == "task" { "".into() } else { new_node(kind) };
    form.edit_and_reveal(Edit::Insert(list.into(), index, node), child(list, index));
}

pub(super) fn node_form(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let (node, (container, key)) = (form.value(pointer), split(pointer));
    let index = key.parse::<usize>().ok().filter(|_| form.value(container).is_array());
    super::inspector::back_to_state(form, ui, pointer, |form, ui| {
        if index.is_some() {
            command::button(ui, "Lower", Command::Lower, form.actions);
            command::button(ui, "Raise", Command::Raise, form.actions);
        }
    });
    if container == "/trees" {
        row(ui, "Name", "", |ui| form.name(ui, pointer, "Name", &key));
    }
    let kind = node["kind"].as_str().unwrap_or("task");
    let focus = form.focus.take();
    if let Some(kind) = row(ui, "Kind", "", |ui| {
        form.pick(ui, &child(pointer, "kind"), "Kind", kind, &NODES.map(|(kind, ..)| kind))
    }) {
        form.edit(Edit::Set(pointer.into(), converted(node, kind)));
    }
    form.focus = focus;
    let (has_children, fields) = NODES
        .iter()
        .find(|(name, ..)| *name == kind)
        .map_or((true, &[][..]), |(_, has_children, fields)| (*has_children, fields));
    if node.is_object() {
        form.fields(ui, pointer, fields, &["kind", "children"]);
    } else if let Some(text) = row(ui, "Task", "The call of a task of the game.", |ui| {
        form.code(ui, pointer, None, "Task", Language::Task)
    })
    .text
    {
        form.adjust(pointer, Some(text.into()));
    }
    form.problems_where(ui, |at| {
        at == pointer || at == child(pointer, "kind") || at == child(pointer, "children")
    });
    ui.horizontal_wrapped(|ui| {
        if let Some(index) = index
            && let Some(kind) = kind_menu(ui, "Add after…", "Add after…", false)
        {
            add_node(form, container, index + 1, kind);
        }
        if let Some(kind) = kind_menu(ui, "Wrap in…", "Wrap in…", true) {
            let mut parent = new_node(kind);
            parent["children"] = json!([node]);
            form.edit(Edit::Set(pointer.into(), parent));
        }
        if let [only] = items(&node["children"])
            && ui.button("Unwrap").clicked()
        {
            form.edit(Edit::Set(pointer.into(), only.clone()));
        }
        command::button(ui, "Delete", Command::Delete, form.actions);
    });
    if has_children || node.get("children").is_some() {
        nodes(form, ui, &child(pointer, "children"), "Children");
    }
}
