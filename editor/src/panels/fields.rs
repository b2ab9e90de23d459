//! A list of all that the selection's form can do, so that any field is reached by typing its name.

use super::form::{choose, has_any, has_field, hint, name_guard, no_value};
use super::{data, inspector, trees};
use crate::commands::{Action, Picker};
use crate::document::{Edit, Subject};
use crate::project::Review;
use botchart::format::{Content, Key, Record, Shape, key_at};
use botchart::outline::{Outline, ROOT, Section, child, get, is_library, items, key, split, word};
use serde_json::Value;

struct Choices<'a> {
    document: &'a Value,
    review: &'a Review,
    list: Vec<(String, String, Action)>,
}

pub(crate) fn picker(
    document: &Value,
    outline: &Outline,
    review: &Review,
    selected: &str,
) -> Picker {
    let (subject, pointer) = Subject::around(outline, selected);
    let mut choices = Choices { document, review, list: Vec::new() };
    match subject {
        Subject::File => {
            choices.record("", Record::File, None);
            if !is_library(document) && document.get(key::BASE).is_none() {
                choices.state(ROOT);
            }
        }
        Subject::State if outline.state_at(pointer).is_some_and(|it| !it.is_addition) => {
            choices.state(pointer)
        }
        Subject::Node => choices.node(pointer),
        _ => {
            let record = key_at(pointer).and_then(|(_, shape)| shape.record());
            record.into_iter().for_each(|record| choices.record(pointer, record, None));
        }
    }
    Picker::list("Set or add", choices.list)
}

impl Choices<'_> {
    fn add(&mut self, label: impl Into<String>, detail: &str, action: impl Into<Action>) {
        self.list.push((label.into(), detail.to_owned(), action.into()));
    }

    fn record(&mut self, pointer: &str, record: Record, parent: Option<&Value>) {
        let object = get(self.document, pointer);
        for key in record.keys() {
            let is_elsewhere = match record {
                Record::File => {
                    [key::SCHEMA, key::FORMAT, key::KIND].contains(&key.name)
                        || matches!(key.shape, Shape::Map(_))
                }
                Record::Node => [key::KIND, key::ARGS, key::WITH].contains(&key.name),
                _ => key.name == key::UID,
            };
            let is_default = record == Record::Variable && key.name == key::DEFAULT;
            let is_allowed =
                object.get(key.name).is_some() || record.allows(key.name, object, parent);
            if (has_field(key) || is_default) && is_allowed && !is_elsewhere {
                self.key(pointer, record, key);
            }
        }
    }

    /// A flag and a word from a list are set at once. Any other field gets the keyboard.
    fn key(&mut self, pointer: &str, record: Record, key: &Key) {
        let (at, help) = (child(pointer, key.name), hint(key));
        let value = get(self.document, &at);
        match key.shape {
            Shape::Flag if *value == true => {
                self.add(format!("{}: no", key.label), &help, Edit::Remove(at))
            }
            Shape::Flag => self.add(key.label, &help, Edit::Set(at, true.into())),
            Shape::Choice(words) => {
                for word in words.iter().copied().map(Some).chain([None]) {
                    let label = format!(
                        "{}: {}",
                        key.label,
                        word.unwrap_or(no_value(key)).replace('_', " ")
                    );
                    self.add(label, &help, choose(&at, word));
                }
            }
            _ if record == Record::Variable && key.content == Content::Type => {
                for ty in self.review.scope.types() {
                    let retype = data::retype(get(self.document, pointer), pointer, &ty);
                    self.add(format!("{}: {ty}", key.label), "", retype);
                }
            }
            Shape::List(_) => {
                self.add(key.label, &help, Action::Reveal(child(&at, items(value).len())))
            }
            _ => self.add(key.label, &help, Action::Reveal(at)),
        }
        if key.content == Content::Guard && value.is_string() {
            self.add(
                format!("{}: name this guard", key.label),
                "",
                name_guard(&child(pointer, key.name)),
            );
        }
    }

    fn state(&mut self, pointer: &str) {
        let state = get(self.document, pointer);
        let parent = (pointer != ROOT).then(|| get(self.document, split(split(pointer).0).0));
        self.record(pointer, Record::State, parent);
        for (section, key, word) in
            [(Section::Queries, key::QUERIES, "query"), (Section::Meters, key::METERS, "meter")]
        {
            if Record::State.allows(key, state, parent) {
                let add = inspector::add_declaration(
                    self.document,
                    self.review,
                    &child(pointer, key),
                    section,
                    word,
                );
                self.add(format!("Add {word}"), "", add);
            }
        }
        if has_any(state, &[key::TREE, key::TASK, key::STATES, key::MACHINE]) {
            return;
        }
        let list = |name: &str| child(&child(pointer, key::SCHEDULE), name);
        self.nodes("Add step", &list(key::STEPS), usize::MAX);
        if state.get(key::SCHEDULE).is_none() {
            self.add("Add schedule", "", trees::add_node(&list(key::STEPS), 0, word::TASK));
            return self.add("Add tree", "", trees::add_tree(pointer));
        }
        self.nodes("Add step for failure", &list(key::FALLBACK), usize::MAX);
        let interrupts = list(key::INTERRUPTS);
        let count = items(get(self.document, &interrupts)).len();
        for (word, field) in [("guard", key::WHEN), ("event", key::ON)] {
            self.add(
                format!("Add interrupt: {word}"),
                "",
                trees::add_interrupt(&interrupts, count, field),
            );
        }
    }

    fn node(&mut self, pointer: &str) {
        let (node, (list, place)) = (get(self.document, pointer), split(pointer));
        if node.is_object() {
            self.record(pointer, Record::Node, None);
        } else {
            let mut following = trees::long_form(node);
            following[key::FOLLOW] = true.into();
            self.add("Task", "", Action::Reveal(pointer.into()));
            self.add("Follow", "", Edit::Set(pointer.into(), following));
        }
        if let Some(index) =
            place.parse::<usize>().ok().filter(|_| get(self.document, list).is_array())
        {
            self.nodes("Add after", list, index + 1);
        }
        if trees::takes(node[key::KIND].as_str().unwrap_or(word::TASK), key::CHILDREN) {
            self.nodes("Add child", &child(pointer, key::CHILDREN), usize::MAX);
        }
        for kind in trees::kinds().into_iter().filter(|kind| trees::takes(kind, key::CHILDREN)) {
            self.add(format!("Wrap in: {kind}"), "", trees::wrap(node, pointer, kind));
        }
    }

    /// A choice for each kind of node that can go into a list.
    fn nodes(&mut self, title: &str, list: &str, index: usize) {
        let index = index.min(items(get(self.document, list)).len());
        for kind in trees::kinds() {
            self.add(format!("{title}: {kind}"), "", trees::add_node(list, index, kind));
        }
    }
}
