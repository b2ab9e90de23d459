//! Tells the host of edited params, so that they act before the file is saved.

use super::EditorEvent;
use super::tabs::Editing;
use crate::document::pointer;
use crate::running::{Live, file_of};
use crate::workspace::{File, Snapshot, Workspace, normalize};
use botchart::json::Document;
use botchart::outline::{Outline, Pointer, Section, child, entries, get, key, word};
use botchart::{Machine, Role};
use serde_json::Value;
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::Path;

/// The values that one file gives params.
#[derive(PartialEq)]
pub(super) struct ParamValues {
    /// Of its own, by name. Null where one has no default.
    defaults: BTreeMap<String, Value>,
    /// By the identity of each state that may have `params`: what stands before their names, and the object or null.
    overrides: BTreeMap<String, (String, Value)>,
}

/// The identity, the name and the pointer of the params of each sub-machine, and of the file itself.
fn holders(document: &Value) -> impl Iterator<Item = (String, String, Pointer)> {
    let states = Outline::new(document).states.into_iter();
    states
        .filter(|state| state.is_sub_machine || state.parent.is_none())
        .map(|state| (state.identity().to_owned(), state.name, child(&state.pointer, key::PARAMS)))
}

impl ParamValues {
    pub(super) fn of(document: &Value) -> Self {
        let own = entries(&document[key::VARS])
            .filter(|(_, variable)| variable[key::ROLE] == word::PARAM);
        let given = |(identity, name, at): (String, String, Pointer)| {
            let prefix = if name.is_empty() { name } else { name + "." };
            (identity, (prefix, get(document, &at).clone()))
        };
        Self {
            defaults: own.map(|(name, it)| (name.clone(), it[key::DEFAULT].clone())).collect(),
            overrides: holders(document).map(given).collect(),
        }
    }

    /// Gives these values to another version of the file at `path`, as far as that can take them.
    ///
    /// A value may need an edit that the other version lacks, such as the new name of an enum's value.
    fn apply(&self, path: &Path, text: &str) -> Option<Value> {
        let original = Document::parse("", text).ok()?.into_value();
        let own = Self::of(&original).defaults.into_keys().filter_map(|name| {
            Some((child(&Section::Variables.at(&name), key::DEFAULT), self.defaults.get(&name)?))
        });
        let given =
            holders(&original).filter_map(|(it, _, at)| Some((at, &self.overrides.get(&it)?.1)));
        let mut values: Vec<(Pointer, &Value)> = own.collect();
        for (at, params) in given {
            // Only the whole object takes any away, so that one which was renamed keeps its value.
            values.push((at.clone(), params));
            values.extend(entries(params).map(|(name, value)| (child(&at, name), value)));
        }
        let errors = |document: &Value| {
            let files = Snapshot::default().with(path, document.clone());
            let problems = botchart::resolve(&path.to_string_lossy(), &files).problems;
            problems.iter().filter(|problem| problem.is_error()).count()
        };
        let errors_before = LazyCell::new(|| errors(&original));
        let with = |document: &Value, values: &[(Pointer, &Value)]| {
            let mut tried = document.clone();
            for (at, value) in values {
                match value {
                    Value::Null => drop(pointer::remove(&mut tried, at)),
                    &value => pointer::set(&mut tried, at, value.clone()).ok()?,
                }
            }
            let count = if tried == *document { 0 } else { errors(&tried) };
            (count == 0 || count <= *errors_before).then_some(tried)
        };
        let one_by_one = || {
            values
                .chunks(1)
                .fold(original.clone(), |so_far, one| with(&so_far, one).unwrap_or(so_far))
        };
        Some(with(&original, &values).unwrap_or_else(one_by_one))
    }

    /// The values that are new since `before`, by the names that the file has for them.
    fn changed_since(&self, before: &Self) -> Vec<(String, Value)> {
        let own = self.defaults.iter().filter(|(name, now)| {
            !now.is_null() && before.defaults.get(*name).is_some_and(|old| old != *now)
        });
        let given = self.overrides.iter().flat_map(|(identity, (prefix, params))| {
            let old = before.overrides.get(identity).map_or(&Value::Null, |old| &old.1);
            let new = entries(params).filter(move |(name, now)| old[name] != **now);
            new.map(move |(name, value)| (format!("{prefix}{name}"), value.clone()))
        });
        own.map(|(name, value)| (name.clone(), value.clone())).chain(given).collect()
    }
}

/// The events that say how the params of an edited file differ from those before.
pub(super) fn events(
    before: &ParamValues,
    editing: &Editing,
    live: Option<&Live>,
) -> Vec<EditorEvent> {
    let (path, now) = (&editing.file.path, ParamValues::of(editing.document));
    if now == *before {
        return Vec::new();
    }
    let changed = match live.filter(|it| file_of(&it.machine, &it.folder, path).is_some()) {
        Some(live) => {
            changed_in_game(editing.workspace, live, path, [before, &now]).unwrap_or_default()
        }
        None => now.changed_since(before),
    };
    let event = |(name, value)| EditorEvent::ParamChanged { file: path.clone(), name, value };
    tuned(editing.file, &now).into_iter().chain(changed.into_iter().map(event)).collect()
}

/// The params of a running machine that get other values. A host's value beats its sub-machine's own, so the engine is asked.
fn changed_in_game(
    workspace: &Workspace,
    live: &Live,
    path: &Path,
    versions: [&ParamValues; 2],
) -> Option<Vec<(String, Value)>> {
    let load = |values: &ParamValues| {
        let text = |(name, text): (&str, &str)| {
            let file = normalize(&live.folder.join(name));
            let tuned = match workspace.find(&file).and_then(File::document) {
                _ if file == path => values.apply(path, text),
                open => open.and_then(|document| ParamValues::of(document).apply(&file, text)),
            };
            (name.to_owned(), tuned.map_or_else(|| text.to_owned(), |it| it.to_string()))
        };
        let files: BTreeMap<String, String> = live.machine.files().map(text).collect();
        Machine::from_sources(live.machine.files().next()?.0, &files).ok()
    };
    let (old, new) = (load(versions[0]), load(versions[1])?);
    let params = old.as_ref().unwrap_or(&live.machine).variables().iter().zip(new.variables());
    let changed = params.filter(|(old, new)| new.role == Role::Param && old.default != new.default);
    Some(changed.map(|(_, new)| (new.name.clone(), new.default.to_json())).collect())
}

/// The file as it is saved, with these values.
fn tuned(file: &File, values: &ParamValues) -> Option<EditorEvent> {
    let document = values.apply(&file.path, file.disk_text.as_ref()?)?;
    Some(EditorEvent::Tuned { file: file.path.clone(), document })
}

/// What takes back the edited params of a file that is closed without its edits.
pub(super) fn untuned(file: &File) -> Option<EditorEvent> {
    let saved = ParamValues::of(Document::parse("", file.disk_text.as_ref()?).ok()?.value());
    tuned(file, &saved).filter(|_| file.document().is_some_and(|now| ParamValues::of(now) != saved))
}
