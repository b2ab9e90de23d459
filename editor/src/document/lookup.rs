//! Where a document's paths lead. The engine is asked, since the states of sub-machines and of a base count too.

use super::outline::{Outline, is_history, texts};
use super::paths::spell;
use super::pointer::{get, items, split};
use botchart::{State, StatePaths};
use serde_json::{Value, json};

/// Loads a document as if it stood in the place of its file.
pub(crate) type Site<'a> = &'a dyn Fn(Value) -> StatePaths;

/// What stands before a state's index in the uid by which the engine's copy of it is known.
const OWN: &str = "\u{1}";

/// Where a path leads.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Target {
    /// The innermost state of the outline that is or holds it.
    pub state: usize,
    /// The path on from there, into a sub-machine or a base.
    pub below: String,
}

#[derive(Default)]
pub(crate) struct Lookup {
    pub outline: Outline,
    paths: StatePaths,
    /// For each state of the outline, its index among the engine's.
    loaded: Vec<Option<usize>>,
}

impl From<usize> for Target {
    fn from(state: usize) -> Self {
        Self { state, below: String::new() }
    }
}

/// The site of a document that has no other files around it.
pub(crate) fn alone(document: Value) -> StatePaths {
    StatePaths::load("machine.json", &[("machine.json", document.to_string().as_str())])
}

fn own_index(state: &State) -> Option<usize> {
    state.uid.as_ref()?.strip_prefix(OWN)?.parse().ok()
}

/// All that paths depend on, so that no fault elsewhere in the state matters.
fn skeleton(document: &Value, outline: &Outline, index: usize, has_files: bool) -> Value {
    let state = &outline.states[index];
    let children =
        state.children.iter().map(|child| skeleton(document, outline, *child, has_files));
    let mut bare = json!({ "uid": format!("{OWN}{index}"), "states": children.collect::<Value>() });
    let written = get(document, &state.pointer);
    for (key, is_kept) in [("name", index > 0), ("machine", has_files)] {
        if is_kept && written[key].is_string() {
            bare[key] = written[key].clone();
        }
    }
    bare
}

impl Lookup {
    pub(crate) fn new(document: &Value, site: Site) -> Self {
        let outline = Outline::new(document);
        let mut file = json!({ "format": 1, "name": "outline" });
        if Self::needs_files(document, &outline) {
            let mut file = file.clone();
            if let Some(base) = document.get("base") {
                let replaced = outline.states[0].children.iter().map(|&state| {
                    let key = split(&outline.states[state].pointer).1;
                    (key, skeleton(document, &outline, state, true))
                });
                (file["base"], file["replace"]) = (base.clone(), replaced.collect());
            } else {
                file["root"] = skeleton(document, &outline, 0, true);
            }
            let lookup = Self::of(outline.clone(), site(file));
            // Without its base, or in a cycle of files, the engine leaves states out.
            if lookup.loaded.iter().all(Option::is_some) {
                return lookup;
            }
        }
        file["root"] = skeleton(document, &outline, 0, false);
        Self::of(outline, alone(file))
    }

    /// Whether other files have a say in where its paths lead.
    pub(crate) fn needs_files(document: &Value, outline: &Outline) -> bool {
        document.get("base").is_some() || outline.states.iter().any(|state| state.is_sub_machine)
    }

    fn of(outline: Outline, paths: StatePaths) -> Self {
        let mut loaded = vec![None; outline.states.len()];
        for (index, state) in paths.states().iter().enumerate() {
            let own = own_index(state).into_iter().chain((index == 0).then_some(0));
            own.for_each(|own| loaded.get_mut(own).into_iter().for_each(|it| *it = Some(index)));
        }
        Self { outline, paths, loaded }
    }

    /// Whether both know the same states.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let [ours, theirs] =
            [self, other].map(|lookup| lookup.paths.states().iter().map(|state| &state.path));
        ours.eq(theirs)
    }

    fn state(&self, own: usize) -> Option<&State> {
        Some(&self.paths.states()[self.loaded[own]?])
    }

    /// Where `path` leads from `source`. One that gets as far as a sub-machine counts as leading into it.
    pub(crate) fn target(&self, source: usize, path: &str) -> Option<Target> {
        self.exact(source, path).or_else(|| {
            path.rmatch_indices('/').find_map(|(end, _)| {
                let Target { state, below } = self.exact(source, &path[..end])?;
                (below.is_empty() && self.outline.states[state].is_sub_machine)
                    .then(|| Target { state, below: path[end + 1..].to_owned() })
            })
        })
    }

    fn exact(&self, source: usize, path: &str) -> Option<Target> {
        let (found, states) = (self.paths.find(self.state(source)?, path)?, self.paths.states());
        let mut lineage =
            std::iter::successors(Some(found), |it| Some(&states[it.parent?.index()]));
        let state = lineage.find_map(own_index).unwrap_or(0);
        let below = found.path.strip_prefix(&self.state(state)?.path)?.trim_start_matches('/');
        Some(Target { state, below: below.to_owned() })
    }

    /// A path from `source` to `target`: `written` if that still leads there, and else one as like it as can be.
    pub(crate) fn path(&self, source: usize, target: &Target, written: &str) -> String {
        let above = self.state(target.state).map(|state| &state.path);
        let above = above.unwrap_or(&self.outline.states[target.state].path);
        let full = format!("{above}/{}", target.below);
        spell(full.trim_matches('/'), written, |path| {
            self.target(source, path).as_ref() == Some(target)
        })
    }

    /// The shortest path that names `target`, seen from `source`.
    pub(crate) fn shortest_path(&self, source: usize, target: usize) -> String {
        self.path(source, &target.into(), "")
    }

    /// The child that a state starts in. One that has layers, or chooses, has none.
    pub(crate) fn initial_child(&self, document: &Value, state: usize) -> Option<usize> {
        let (outline, value) = (&self.outline, get(document, &self.outline.states[state].pointer));
        if value["kind"] == "parallel" || value.get("choose").is_some() {
            return None;
        }
        if let Some(path) = texts(&value["initial"]).next() {
            let mut lineage = outline.lineage(self.target(state, path)?.state);
            return lineage.find(|above| outline.states[*above].parent == Some(state));
        }
        let first = items(&value["states"]).iter().position(|child| !is_history(child))?;
        outline.states[state].children.get(first).copied()
    }
}
