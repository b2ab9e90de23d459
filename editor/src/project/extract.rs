//! Moves a guard to a named condition, and a state's inside to a file of its own.

use super::Documents;
use crate::document::{Edit, copy, layout, pointer};
use crate::error::{Error, Result};
use crate::workspace::{Snapshot, links};
use botchart::format::{Content, Record};
use botchart::outline::{
    Declaration, Name, Outline, OutlineState, ROOT, ResolvedOutline, Scope, Section, Uses, child,
    escape, get, item, items, key, names, split, word,
};
use botchart::syntax::{is_name, tokens};
use serde_json::{Map, Value, json};
use std::path::Path;

/// Whether a key of a state goes to the new file's root. The others say how the host uses the state.
fn moves_out(name: &str, state: &Value) -> bool {
    let allows = |state: &Value| Record::State.allows(name, state, None);
    let needs_root = allows(state) && !allows(&json!({ key::MACHINE: "" }));
    let is_code = Record::State.key(name).is_some_and(|key| key.content == Content::Statements);
    needs_root || is_code || [key::METERS, key::QUERIES, key::THINK].contains(&name)
}

/// The edits that name the guard at `at`, there and wherever else it is written.
pub(crate) fn condition(
    document: &Value,
    outline: &ResolvedOutline,
    at: &str,
    name: &str,
) -> Result<Vec<Edit>> {
    let guard = get(document, at).as_str().ok_or(Error::NoGuard)?;
    if !is_name(name)
        || document[key::CONDITIONS].get(name).or(document[key::VARS].get(name)).is_some()
    {
        return Err(Error::BadConditionName(name.to_owned()));
    }
    let is_in_query = Section::of(split(at).0) == Some(Section::Queries);
    let mut local = vec!["event", "time_in_state"];
    local.extend(Scope::arguments(document, at).map(|it| it.0).chain(is_in_query.then_some("it")));
    if let Some(word) =
        tokens(guard).into_iter().map(|token| &guard[token.span]).find(|word| local.contains(word))
    {
        return Err(Error::NotInCondition(word.to_owned()));
    }
    // A condition looks paths up from the root.
    let (source, mut body) = (outline.around(at).unwrap_or(0), guard.to_owned());
    let paths: Vec<Name> = names(Content::Guard, guard).into_iter().filter(Name::is_path).collect();
    for path in paths.iter().rev() {
        if let Some(target) = outline.target(source, &path.read(guard)) {
            body.replace_range(
                path.span.clone(),
                &escape(&outline.path(0, &target, ""), path.quote),
            );
        }
    }
    let transitions = outline.states.iter().flat_map(|state| {
        let count = items(&get(document, &state.pointer)[key::TRANSITIONS]).len();
        (0..count)
            .map(move |index| child(&item(&state.pointer, key::TRANSITIONS, index), key::WHEN))
    });
    let same = transitions.filter(|other| paths.is_empty() && get(document, other) == guard);
    let named = same.chain([at.into()]).map(|at| Edit::Set(at, name.into()));
    Ok(named.chain([Edit::Set(Section::Conditions.at(name), body.into())]).collect())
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
    let (mut stripped, written) = (host.clone(), get(&host, at).clone());
    if let Some(state) = stripped.pointer_mut(at).and_then(Value::as_object_mut) {
        state.retain(|key, _| moves_out(key, &written) || key == key::NAME || key == key::UID);
    }
    let mut part =
        as_machine(copy(&stripped, &files.resolver(host_path), &[at.into()], Vec::new())?)?;
    part[key::NAME] = path.file_stem().unwrap_or_default().to_string_lossy().into();
    for key in [key::USE, key::MODULES].into_iter().filter(|key| host.get(key).is_some()) {
        part[key] = host[key].clone();
    }

    links::make_absolute(&mut part, host_path);
    links::make_relative(&mut part, path);

    let state = host
        .pointer_mut(at)
        .and_then(Value::as_object_mut)
        .filter(|state| !state.contains_key(key::MACHINE));
    let state = state.ok_or(Error::ExtractedAlready)?;
    state.retain(|key, _| !moves_out(key, &written));
    state.insert(key::MACHINE.to_owned(), links::relative(host_path, path).into());
    share_declarations(&mut host, &mut part, at)?;
    Edit::Delete(Vec::new()).apply(&mut host, &files.resolver(host_path))?;

    let documents = Documents::from([(host_path.to_owned(), host), (path.to_owned(), part)]);
    files.0.extend(documents.clone());
    match files.check(host_path).problems.iter().find(|problem| was_sound && problem.is_error()) {
        Some(problem) => Err(Error::ReachesOutside(problem.clone().into())),
        None => Ok(documents),
    }
}

/// Makes the one state of a copy its root.
fn as_machine(mut part: Value) -> Result<Value> {
    let (outline, state) = (Outline::new(&part), &item(ROOT, key::STATES, 0));
    let inner = outline.states.iter().zip(layout::of_states(&part, &outline)).skip(2);
    let key = |state: &OutlineState| {
        state.uid.clone().or_else(|| Some(state.path[state.path.find('/')?..].to_owned()))
    };
    let styles =
        inner.filter(|it| !it.1.is_null()).filter_map(|it| Some((key(it.0)?, it.1.clone())));
    let styles: Map<String, Value> = styles.collect();
    if part.get(key::LAYOUT).is_some() {
        pointer::set(&mut part, layout::STATES, styles.into())?;
    }
    let mut root = pointer::remove(&mut part, state).unwrap_or_default();
    [key::NAME, key::UID].iter().for_each(|key| drop(pointer::remove(&mut root, &child("", key))));
    part[key::ROOT] = root;
    Ok(part)
}

/// What only the part uses leaves the host. Since a part's own variables and params are private, the others are tied to the host's.
fn share_declarations(host: &mut Value, part: &mut Value, at: &str) -> Result {
    let declared = Declaration::all_in(part);
    let can_move = |it: &&Declaration| {
        matches!(
            it.section,
            Section::Conditions | Section::Trees | Section::Curves | Section::Variables
        ) && get(host, &it.pointer).get(key::ROLE).is_none()
    };
    let mut movable: Vec<&Declaration> = declared.iter().filter(can_move).collect();
    // One that goes may have been the only use of another.
    loop {
        let uses = Uses::of(host);
        let Some(unused) = movable.iter().position(|it| !uses.contains(it.section, &it.name))
        else {
            break;
        };
        pointer::remove(host, &movable.remove(unused).pointer);
    }
    for Declaration { name, .. } in
        declared.into_iter().filter(|it| it.section == Section::Variables)
    {
        let Some(variable) = host[key::VARS].get_mut(&name).filter(|variable| variable.is_object())
        else {
            continue;
        };
        if variable[key::GROUP] == true && variable[key::ROLE] == word::PARAM {
            // Tokens and shared variables need a stored group, and an input of the same name is the host's.
            part[key::VARS][&name][key::ROLE] = word::INPUT.into();
        } else if variable[key::ROLE] == word::PARAM {
            part[key::VARS][&name] =
                json!({ key::TYPE: variable[key::TYPE], key::ROLE: word::INPUT });
            pointer::set(host, &child(&child(at, key::INPUTS), &name), name.into())?;
        } else if variable.get(key::ROLE).or(variable.get(key::SHARED)).is_none() {
            variable[key::ROLE] = word::OUTPUT.into();
            part[key::VARS][&name] = variable.clone();
        }
    }
    Ok(())
}
