//! The forms of schedules, trees and their nodes.

use super::form::{Form, Offer, has_any, is_at, row};
use super::inspector::{back_to_state, list_item};
use crate::chart::node_label;
use crate::commands::{Action, Command, command};
use crate::document::pointer::free_name;
use crate::document::{Edit, plain};
use crate::widgets::{from_right, heading, icon_button};
use botchart::format::{Content, Key, Record, Shape};
use botchart::outline::{Section, child, entries, items, key, parameter, split, texts, word};
use egui::Ui;
use serde_json::{Value, json};

/// Whether a node of a kind can have a key.
pub(super) fn takes(kind: &str, name: &str) -> bool {
    Record::Node.allows(name, &json!({ key::KIND: kind }), None)
}

/// The kinds of node, with the leaves first.
pub(super) fn kinds() -> Vec<&'static str> {
    let Some(Shape::Choice(words)) = Record::Node.key(key::KIND).map(|key| key.shape) else {
        return Vec::new();
    };
    let mut kinds = words.to_vec();
    kinds.sort_by_cached_key(|kind| (takes(kind, key::CHILDREN), *kind != word::TASK));
    kinds
}

/// A node of a kind, with what it must have.
fn new_node(kind: &str) -> Value {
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
        form.problems_where(|at| at == schedule || at == child(&schedule, key::STEPS));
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
                form.actions.push(add_tree(pointer));
            }
            if ui.button("+ Schedule").clicked() {
                form.actions.push(add_node(&child(&schedule, key::STEPS), 0, word::TASK));
            }
        });
    }
}

fn interrupts(form: &mut Form, ui: &mut Ui, list: &str) {
    let count = items(form.value(list)).len();
    if heading(ui, "Interrupts", |ui| icon_button(ui, "+", "Add interrupt")) {
        form.actions.push(add_interrupt(list, count, key::WHEN));
    }
    for at in (0..count).map(|index| child(list, index)) {
        ui.group(|ui| {
            form.fields(ui, &at, Record::Interrupt, Offer::of);
            form.problems_where(|other| other == at);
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
        form.actions.push(add_node(list, count, kind));
    }
    for (index, node) in items(form.value(list)).iter().enumerate() {
        list_item(form, ui, &child(list, index), &node_label(node), "");
    }
}

pub(super) fn add_node(list: &str, index: usize, kind: &str) -> Action {
    let node = if kind == word::TASK { "".into() } else { new_node(kind) };
    Action::Create(Edit::Insert(list.into(), index, node), child(list, index))
}

/// The keyboard goes to its `field`.
pub(super) fn add_interrupt(list: &str, index: usize, field: &str) -> Action {
    Action::Create(Edit::Insert(list.into(), index, json!({})), child(&child(list, index), field))
}

pub(super) fn add_tree(state: &str) -> Action {
    // Without a child it would be an error.
    let (tree, root) =
        (child(state, key::TREE), json!({ "kind": "selector", "children": [new_node("wait")] }));
    Action::Edit(vec![Edit::Set(tree.clone(), root), Edit::Select(tree)])
}

/// Puts a node inside a new one of a kind.
pub(super) fn wrap(node: &Value, pointer: &str, kind: &str) -> Action {
    let (mut parent, mut inner) = (new_node(kind), node.clone());
    hand_over_parameters(&mut inner, &mut parent);
    parent[key::CHILDREN] = json!([inner]);
    Action::Create(Edit::Set(pointer.into(), parent), pointer.into())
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
    let is_top = container == Section::Trees.pointer();
    if is_top {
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
        key::ARGS if is_top => Offer::Elsewhere,
        key::ARGS => Offer::Refused,
        key::WITH if kind == word::SUBTREE => Offer::Elsewhere,
        name if takes(kind, name) => Offer::of(key),
        _ => Offer::Refused,
    };
    if node.is_object() {
        form.fields(ui, pointer, Record::Node, offer);
    } else {
        form.text_row(ui, pointer, "Task", Content::Task);
        if row(ui, "Follow", "Whether its task restarts when the arguments change.", |ui| {
            ui.checkbox(&mut false, "").accessible_name("Follow").changed()
        }) {
            let mut node = long_form(node);
            node[key::FOLLOW] = true.into();
            form.edit(Edit::Set(pointer.into(), node));
        }
    }
    if kind == word::SUBTREE {
        arguments(form, ui, pointer);
    }
    if is_top {
        row(ui, "Arguments", "Each subtree node that runs this tree gives them.", |ui| {
            parameters(form, ui, pointer)
        });
        form.problems(&child(pointer, key::ARGS));
    }
    form.problems_where(|at| is_at(at, pointer, &[key::KIND, key::CHILDREN]));
    ui.horizontal_wrapped(|ui| {
        if let Some(index) = index
            && let Some(kind) = kind_menu(ui, "Add after…", "Add after…", false)
        {
            form.actions.push(add_node(container, index + 1, kind));
        }
        if let Some(kind) = kind_menu(ui, "Wrap in…", "Wrap in…", true) {
            form.actions.push(wrap(node, pointer, kind));
        }
        if let [only] = items(&node[key::CHILDREN])
            && ui.button("Unwrap").clicked()
        {
            let mut only = only.clone();
            hand_over_parameters(&mut node.clone(), &mut only);
            form.edit(Edit::Set(pointer.into(), only));
        }
        command::button(ui, "Delete", Command::Delete, form.actions);
    });
    if takes(kind, key::CHILDREN) || node.get(key::CHILDREN).is_some() {
        nodes(form, ui, &child(pointer, key::CHILDREN), "Children");
    }
}

/// A node as an object, which can take more keys.
pub(super) fn long_form(node: &Value) -> Value {
    if node.is_object() { node.clone() } else { json!({ key::KIND: word::TASK, key::TASK: node }) }
}

/// A tree's `args` stay on whichever node is at its top.
fn hand_over_parameters(from: &mut Value, to: &mut Value) {
    if let Some(args) = from.as_object_mut().and_then(|node| node.shift_remove(key::ARGS)) {
        *to = long_form(to);
        to[key::ARGS] = args;
    }
}

/// The name and the type of each argument of the named tree at `tree`.
fn parameters(form: &mut Form, ui: &mut Ui, tree: &str) {
    let (list, types) = (child(tree, key::ARGS), Vec::from_iter(form.review.scope.types()));
    let types: Vec<&str> = types.iter().map(String::as_str).collect();
    let declared: Vec<_> = items(form.value(&list))
        .iter()
        .map(|it| parameter(it.as_str().unwrap_or_default()))
        .collect();
    for (index, &(name, ty)) in declared.iter().enumerate() {
        let at = child(&list, index);
        from_right(ui, |ui| {
            if icon_button(ui, "×", &format!("Remove {name}")) {
                form.edit(Edit::Remove(at.clone()));
            }
            let focus = form.focus.take();
            if let Some(ty) = form.pick(ui, &at, &format!("Type of {name}"), ty, &types) {
                form.edit(Edit::Set(at.clone(), format!("{name}: {ty}").into()));
            }
            form.focus = focus;
            form.name(ui, &at, &format!("Name of {name}"), name);
        });
    }
    if ui.small_button("Add").accessible_name("Add argument").clicked() {
        let name = free_name("argument", |name| declared.iter().any(|it| it.0 == name));
        form.edit(Edit::Set(tree.into(), long_form(form.value(tree))));
        form.append(&list, format!("{name}: float").into());
    }
}

/// A field for each argument of the tree that the `subtree` node at `pointer` runs.
fn arguments(form: &mut Form, ui: &mut Ui, pointer: &str) {
    let (node, with) = (form.value(pointer), child(pointer, key::WITH));
    let tree = form.review.scope.find(Section::Trees, node[key::TREE].as_str().unwrap_or_default());
    let declared: Vec<_> =
        tree.iter().flat_map(|tree| texts(&tree.value[key::ARGS])).map(parameter).collect();
    for (name, ty) in &declared {
        form.formula_row(ui, &child(&with, name), name, &format!("An expression of type {ty}."));
    }
    for (name, value) in
        entries(&node[key::WITH]).filter(|it| declared.iter().all(|known| known.0 != it.0))
    {
        form.stray(ui, &child(&with, name), value);
    }
}
