//! Moves a guard to a named condition, and a state's inside to a file of its own.

use super::Documents;
use crate::document::pointer::{self, child, entries, get};
use crate::document::{Edit, Lookup, Outline, Pointer, copy, layout, mentions};
use crate::error::{Error, Result};
use crate::workspace::{Snapshot, links};
use botchart::syntax::{is_name, tokens};
use serde_json::{Map, Value, json};
use std::path::Path;

/// The keys of a state that go to the new file's root. The others say how the host uses the state.
const INSIDE: [&str; 14] = [
    "kind",
    "choose",
    "margin",
    "initial",
    "initial_do",
    "meters",
    "enter",
    "tick",
    "exit",
    "task",
    "schedule",
    "tree",
    "states",
    "think",
];

/// The edits that name the guard at `at`, there and wherever else it is written.
pub(crate) fn condition(
    document: &Value,
    lookup: &Lookup,
    at: &str,
    name: &str,
) -> Result<Vec<Edit>> {
    let outline = &lookup.outline;
    let guard = get(document, at).as_str().ok_or(Error::NoGuard)?;
    if !is_name(name) || document["conditions"].get(name).or(document["vars"].get(name)).is_some() {
        return Err(Error::BadConditionName(name.to_owned()));
    }
    if let Some(word) = tokens(guard)
        .into_iter()
        .map(|token| &guard[token.span])
        .find(|word| ["event", "time_in_state"].contains(word))
    {
        return Err(Error::NotInCondition(word.to_owned()));
    }
    // A condition looks paths up from the root.
    let (source, mut body) = (outline.around(at).unwrap_or(0), guard.to_owned());
    let paths = crate::document::paths::paths_in("when", guard);
    for (span, quote) in paths.iter().rev() {
        if let Some(target) =
            lookup.target(source, &crate::document::paths::unescape(&guard[span.clone()], *quote))
        {
            body.replace_range(
                span.clone(),
                &crate::document::paths::escape(&lookup.path(0, &target, ""), *quote),
            );
        }
    }
    let transitions = outline.states.iter().flat_map(|state| {
        let count = pointer::items(&get(document, &state.pointer)["transitions"]).len();
        (0..count).map(move |index| format!("{}/transitions/{index}/when", state.pointer))
    });
    let same = transitions.filter(|other| paths.is_empty() && get(document, other) == guard);
    let named = same.chain([at.to_owned()]).map(|at| Edit::Set(at.into(), name.into()));
    Ok(named.chain([Edit::Set(child("/conditions", name), body.into())]).collect())
}

/// The host and the new file, which together behave as the host did.
pub(crate) fn state(
    mut files: Snapshot,
    host_path: &Path,
    at: &str,
    path: &Path,
) -> Result<Documents> {
    let mut host = files.document(host_path).ok_or(Error::Gone)?;
    let was_sound = !files.check(host_path).problems.has_errors();
    let mut stripped = host.clone();
    if let Some(state) = stripped.pointer_mut(at).and_then(Value::as_object_mut) {
        state.retain(|key, _| INSIDE.contains(&key.as_str()) || key == "name" || key == "uid");
    }
    let mut part = as_machine(copy(&stripped, &files.site(host_path), &[at.into()], Vec::new())?)?;
    part["name"] = path.file_stem().unwrap_or_default().to_string_lossy().into();
    for key in ["use", "modules"].into_iter().filter(|key| host.get(key).is_some()) {
        part[key] = host[key].clone();
    }

    links::make_absolute(&mut part, host_path);
    links::make_relative(&mut part, path);

    let state = host
        .pointer_mut(at)
        .and_then(Value::as_object_mut)
        .filter(|state| !state.contains_key("machine"));
    let state = state.ok_or(Error::ExtractedAlready)?;
    state.retain(|key, _| !INSIDE.contains(&key.as_str()));
    state.insert("machine".to_owned(), links::relative(host_path, path).into());
    share_declarations(&mut host, &mut part, at)?;
    Edit::Delete(Vec::new()).apply(&mut host, &files.site(host_path))?;

    let documents = Documents::from([(host_path.to_owned(), host), (path.to_owned(), part)]);
    files.0.extend(documents.clone());
    match files.check(host_path).problems.iter().find(|problem| was_sound && problem.is_error()) {
        Some(problem) => Err(Error::ReachesOutside(problem.clone().into())),
        None => Ok(documents),
    }
}

/// Makes the one state of a copy its root.
fn as_machine(mut part: Value) -> Result<Value> {
    let (outline, state) = (Outline::new(&part), "/root/states/0");
    let inner: Vec<_> =
        outline.states.iter().zip(layout::stored_keys(&part, &outline)).skip(2).collect();
    let key = |state: &crate::document::OutlineState| {
        state.uid.clone().or_else(|| Some(state.path[state.path.find('/')?..].to_owned()))
    };
    let looks = inner.into_iter().filter_map(|(state, stored)| {
        Some((key(state)?, part["layout"]["states"][&stored?].clone()))
    });
    let looks: Map<String, Value> = looks.collect();
    if part.get("layout").is_some() {
        pointer::set(&mut part, "/layout/states", looks.into())?;
    }
    let mut root = pointer::remove(&mut part, state).unwrap_or_default();
    ["/name", "/uid"].iter().for_each(|key| drop(pointer::remove(&mut root, key)));
    part["root"] = root;
    Ok(part)
}

/// What only the part uses leaves the host. Since a part's own variables and params are private, the others are tied to the host's.
fn share_declarations(host: &mut Value, part: &mut Value, at: &str) -> Result {
    let names = |part: &Value, section: &str| {
        entries(&part[section]).map(|(name, _)| name.clone()).collect::<Vec<_>>()
    };
    let declared = |section: &'static str| {
        names(part, section).into_iter().map(move |name| (child(&child("", section), &name), name))
    };
    let mut movable: Vec<(Pointer, String)> =
        ["conditions", "trees", "vars"].into_iter().flat_map(declared).collect();
    movable.retain(|(pointer, _)| get(host, pointer).get("role").is_none());
    while let Some(unused) = movable.iter().position(|(_, name)| !mentions(host).contains(name)) {
        pointer::remove(host, &movable.remove(unused).0);
    }
    for name in names(part, "vars") {
        let Some(variable) = host["vars"].get_mut(&name).filter(|variable| variable.is_object())
        else {
            continue;
        };
        if variable["role"] == "param" {
            part["vars"][&name] = json!({ "type": variable["type"], "role": "input" });
            pointer::set(host, &child(&child(at, "inputs"), &name), name.into())?;
        } else if variable.get("role").is_none() {
            variable["role"] = "output".into();
            part["vars"][&name] = variable.clone();
        }
    }
    Ok(())
}
