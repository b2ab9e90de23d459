//! Compares the states of two files, matching them as a reload does: by `uid`, then by place.

use std::collections::{BTreeMap, BTreeSet};

use botchart::json::format_line;
use serde_json::Value as Json;

use super::compare_members;

struct State<'a> {
    path: String,
    name: &'a str,
    parent: Option<usize>,
    /// Whether it is only what a variant adds to a state of its base.
    is_addition: bool,
    json: &'a Json,
}

impl State<'_> {
    fn title(&self) -> String {
        format!("{} {}", if self.is_addition { "addition to" } else { "state" }, self.path)
    }
}

pub(super) fn compare(old: &Json, new: &Json, changes: &mut Vec<String>) {
    let (old, new) = (flatten(old), flatten(new));
    let origins = pair(&old, &new);
    let kept: BTreeSet<usize> = origins.iter().flatten().copied().collect();
    let gone = old.iter().enumerate().filter(|(index, _)| !kept.contains(index));
    changes.extend(gone.map(|(_, state)| format!("- {}", state.title())));
    let mut children: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, state) in new.iter().enumerate() {
        state.parent.into_iter().for_each(|parent| children.entry(parent).or_default().push(index));
    }
    for (index, state) in new.iter().enumerate() {
        let what = state.title();
        let before = origins[index].map(|origin| &old[origin]);
        match before {
            None => changes.push(format!("+ {what}")),
            Some(before) if before.parent != state.parent.and_then(|parent| origins[parent]) => {
                changes.push(format!("~ {what}: moved from {}", before.path));
            }
            Some(before) if before.name != state.name => {
                changes.push(format!("~ {what}: renamed from {}", before.name))
            }
            Some(_) => {}
        }
        let was = before.map_or(&Json::Null, |before| before.json);
        let mut apart = vec!["name", "uid", "states", "transitions"];
        apart.extend((initial(was) == initial(state.json)).then_some("initial"));
        compare_members(&what, was, state.json, &apart, changes);
        compare_transitions(
            &what,
            list(&was["transitions"]),
            list(&state.json["transitions"]),
            changes,
        );
        let stayed =
            |child: &usize| origins[*child].filter(|&origin| old[origin].parent == origins[index]);
        let children = children.get(&index).map_or(&[][..], Vec::as_slice);
        if !children.iter().filter_map(stayed).is_sorted() {
            let names: Vec<&str> = children.iter().map(|&child| new[child].name).collect();
            changes.push(format!("~ {what}: its states are now in the order {}", names.join(", ")));
        } else if let Some(&first) = children.first()
            && !state.is_addition
            && !list(&was["states"]).is_empty()
            && ["initial", "kind", "choose"].iter().all(|key| state.json[key].is_null())
            && origins[first] != origins[index].map(|origin| origin + 1)
        {
            changes.push(format!("~ {what}: now starts in {}", new[first].name));
        }
    }
}

/// The name of the child that it starts in, or null if it chooses one.
fn initial(state: &Json) -> &Json {
    let is_history =
        |child: &&Json| child["kind"].as_str().is_some_and(|kind| kind.ends_with("history"));
    let first = list(&state["states"]).iter().find(|child| !is_history(child));
    let default = first.filter(|_| state["choose"].is_null()).map(|child| &child["name"]);
    state.get("initial").or(default).unwrap_or(&Json::Null)
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// All states in document order.
fn flatten(file: &Json) -> Vec<State<'_>> {
    fn add<'a>(state: State<'a>, states: &mut Vec<State<'a>>) {
        let (parent, base, json) = (Some(states.len()), state.path.clone(), state.json);
        states.push(state);
        for json in list(&json["states"]) {
            let name = json["name"].as_str().unwrap_or("");
            let path = if base == "/" { name.to_owned() } else { format!("{base}/{name}") };
            add(State { path, name, parent, is_addition: false, json }, states);
        }
    }
    let mut states = Vec::new();
    let under = |key: &'static str| {
        file[key]
            .as_object()
            .into_iter()
            .flatten()
            .map(move |(path, json)| (path.as_str(), key == "add", json))
    };
    let root = file.get("root").map(|root| ("/", false, root));
    for (path, is_addition, json) in root.into_iter().chain(under("replace")).chain(under("add")) {
        let name = json["name"].as_str().unwrap_or(path);
        add(State { path: path.to_owned(), name, parent: None, is_addition, json }, &mut states);
    }
    states
}

/// For each new state, the old one that it is.
fn pair(old: &[State<'_>], new: &[State<'_>]) -> Vec<Option<usize>> {
    let uid = |state: &State<'_>| state.json["uid"].as_str().map(str::to_owned);
    let place = |state: &State<'_>, parent: Option<usize>| {
        (parent, state.is_addition, parent.map_or(state.path.as_str(), |_| state.name).to_owned())
    };
    let mut by_uid: BTreeMap<_, _> =
        old.iter().enumerate().filter_map(|(index, s)| Some((uid(s)?, index))).collect();
    let mut origins: Vec<_> = new.iter().map(|state| by_uid.remove(&uid(state)?)).collect();
    let taken: BTreeSet<usize> = origins.iter().flatten().copied().collect();
    let free = old.iter().enumerate().filter(|(index, _)| !taken.contains(index));
    let mut by_place: BTreeMap<_, _> =
        free.map(|(index, state)| (place(state, state.parent), index)).collect();
    for (index, state) in new.iter().enumerate() {
        let parent = state.parent.and_then(|parent| origins[parent]);
        if origins[index].is_none() && parent.is_some() == state.parent.is_some() {
            origins[index] = by_place.remove(&place(state, parent));
        }
    }
    origins
}

fn compare_transitions(what: &str, old: &[Json], new: &[Json], changes: &mut Vec<String>) {
    let mut origins = vec![None; new.len()];
    let mut free: BTreeSet<usize> = (0..old.len()).collect();
    let identities: [fn(&Json) -> String; 3] = [
        |transition| {
            let mut sorted = transition.clone();
            sorted.sort_all_objects();
            sorted.to_string()
        },
        |transition| format!("{} {}", transition["on"], transition["to"]),
        |transition| {
            ["on", "when", "result", "after", "every"]
                .map(|key| transition[key].to_string())
                .join(" ")
        },
    ];
    for identity in identities {
        let mut alike: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        free.iter()
            .rev()
            .for_each(|&index| alike.entry(identity(&old[index])).or_default().push(index));
        for (transition, origin) in
            new.iter().zip(&mut origins).filter(|(_, origin)| origin.is_none())
        {
            *origin = alike
                .get_mut(&identity(transition))
                .and_then(Vec::pop)
                .filter(|index| free.remove(index));
        }
    }
    changes.extend(
        free.iter().map(|&index| {
            format!("- {what} transition #{}: {}", index + 1, format_line(&old[index]))
        }),
    );
    for (index, transition) in new.iter().enumerate() {
        let what = format!("{what} transition #{}", index + 1);
        match origins[index] {
            Some(origin) => compare_members(&what, &old[origin], transition, &[], changes),
            None => changes.push(format!("+ {what}: {}", format_line(transition))),
        }
    }
    if !origins.iter().flatten().is_sorted() {
        let order: Vec<String> =
            origins.iter().flatten().map(|origin| format!("#{}", origin + 1)).collect();
        changes.push(format!(
            "~ {what}: its transitions changed priority, to the order {}",
            order.join(", ")
        ));
    }
}
