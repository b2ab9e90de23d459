//! Where a document's paths lead. The loader's own lookup answers, since the states of sub-machines and of a base count too.

use serde_json::{Value, json};

use super::states::is_named_by;
use super::{Outline, get, key, split, texts};
use crate::{Problem, Sources, State, StatePaths, StateRole};

/// What stands before a state's index in the uid by which the loader's copy of it is known.
const OWN: &str = "\u{1}";

/// Where a path leads.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// The innermost state of the outline that is or holds it.
    pub state: usize,
    /// The path on from there, into a sub-machine or a base.
    pub below: String,
}

/// An outline with its paths resolved.
#[derive(Default)]
pub struct ResolvedOutline {
    outline: Outline,
    pub(super) paths: StatePaths,
    /// For each state of the outline, its index among the loader's.
    pub(super) loaded: Vec<Option<usize>>,
    /// Whether the loader's states include those of other files.
    pub(super) has_files: bool,
}

impl std::ops::Deref for ResolvedOutline {
    type Target = Outline;

    fn deref(&self) -> &Outline {
        &self.outline
    }
}

impl From<usize> for Target {
    fn from(state: usize) -> Self {
        Self { state, below: String::new() }
    }
}

/// Files with another text for one of them.
pub(super) struct Overlay<'a> {
    pub name: &'a str,
    pub text: String,
    pub others: &'a dyn Sources,
}

impl Sources for Overlay<'_> {
    fn read(&self, name: &str) -> Result<String, Problem> {
        if name == self.name { Ok(self.text.clone()) } else { self.others.read(name) }
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        self.others.resolve(from, path)
    }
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
    if state.is_addition && has_files {
        let mut addition = json!({ "states": bare["states"] });
        if written[key::BEFORE].is_string() {
            addition[key::BEFORE] = written[key::BEFORE].clone();
        }
        return addition;
    } else if state.is_addition {
        bare[key::NAME] = state.name.as_str().into();
    }
    for (key, is_kept) in [(key::NAME, index > 0), (key::MACHINE, has_files)] {
        if is_kept && written[key].is_string() {
            bare[key] = written[key].clone();
        }
    }
    bare
}

impl ResolvedOutline {
    /// Resolves a document that has no other files around it.
    pub fn alone(document: &Value) -> Self {
        Self::new(document, "machine.json", &[("", ""); 0])
    }

    /// Resolves a document as if it were the file called `name` among `sources`.
    pub fn new(document: &Value, name: &str, sources: &dyn Sources) -> Self {
        // The loader asks for a file by its tidied name.
        let name = &sources.resolve("", name);
        let load = |file: Value| {
            StatePaths::load(name, &Overlay { name, text: file.to_string(), others: sources })
        };
        let outline = Outline::new(document);
        let mut file = json!({ "format": 1, "name": "outline" });
        if Self::needs_files(document, &outline) {
            let mut file = file.clone();
            if let Some(base) = document.get(key::BASE) {
                file[key::BASE] = base.clone();
                for &index in &outline.states[0].children {
                    let state = &outline.states[index];
                    let section = if state.is_addition { key::ADD } else { key::REPLACE };
                    file[section][split(&state.pointer).1] =
                        skeleton(document, &outline, index, true);
                }
            } else {
                file[key::ROOT] = skeleton(document, &outline, 0, true);
            }
            let lookup = Self::of(outline.clone(), load(file));
            // Without its base, or in a cycle of files, the loader leaves states out.
            if lookup.loaded.iter().all(Option::is_some) {
                return Self { has_files: true, ..lookup };
            }
        }
        file[key::ROOT] = skeleton(document, &outline, 0, false);
        Self::of(outline, load(file))
    }

    /// Whether other files have a say in where its paths lead.
    pub fn needs_files(document: &Value, outline: &Outline) -> bool {
        document.get(key::BASE).is_some() || outline.states.iter().any(|state| state.is_sub_machine)
    }

    fn of(outline: Outline, paths: StatePaths) -> Self {
        let mut loaded = vec![None; outline.states.len()];
        for (index, state) in paths.states().iter().enumerate() {
            let own = own_index(state).into_iter().chain((index == 0).then_some(0));
            own.for_each(|own| loaded.get_mut(own).into_iter().for_each(|it| *it = Some(index)));
        }
        for (state, loaded) in outline.states.iter().zip(&mut loaded).filter(|it| it.0.is_addition)
        {
            let key = split(&state.pointer).1;
            let is_meant = |it: &State| it.role == StateRole::Drawn && is_named_by(&it.path, &key);
            *loaded = loaded.or_else(|| paths.states().iter().position(is_meant));
        }
        Self { outline, paths, loaded, has_files: false }
    }

    fn state(&self, own: usize) -> Option<&State> {
        Some(&self.paths.states()[self.loaded[own]?])
    }

    /// Where `path` leads from `source`. One that gets as far as a sub-machine counts as leading into it.
    pub fn target(&self, source: usize, path: &str) -> Option<Target> {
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
        let mut ancestors =
            std::iter::successors(Some(found), |it| Some(&states[it.parent?.index()]));
        let is_added_to = |&own: &usize| {
            self.outline.states[own].is_addition && self.loaded[own] == Some(found.id.index())
        };
        let addition = self.outline.states[0].children.iter().copied().find(is_added_to);
        let state = addition.or_else(|| ancestors.find_map(own_index)).unwrap_or(0);
        let below = found.path.strip_prefix(&self.state(state)?.path)?.trim_start_matches('/');
        Some(Target { state, below: below.to_owned() })
    }

    /// A path from `source` to `target`: `written` if that still leads there, and else one as like it as can be.
    pub fn path(&self, source: usize, target: &Target, written: &str) -> String {
        let above = self.state(target.state).map(|state| &state.path);
        let above = above.unwrap_or(&self.outline.states[target.state].path);
        let full = format!("{above}/{}", target.below);
        spell(full.trim_matches('/'), written, |path| {
            self.target(source, path).as_ref() == Some(target)
        })
    }

    /// The shortest path that names `target`, seen from `source`.
    pub fn shortest_path(&self, source: usize, target: usize) -> String {
        self.path(source, &target.into(), "")
    }

    /// The child that a state starts in. One that has layers, or chooses, has none, and a variant does not say.
    pub fn initial_child(&self, document: &Value, state: usize) -> Option<usize> {
        let (outline, own) = (&self.outline, &self.outline.states[state]);
        let value = get(document, &own.pointer);
        if own.is_parallel
            || own.is_addition
            || own.pointer.is_empty()
            || value.get(key::CHOOSE).is_some()
        {
            return None;
        }
        if let Some(path) = texts(&value[key::INITIAL]).next() {
            let mut ancestors = outline.ancestors(self.target(state, path)?.state);
            return ancestors.find(|above| outline.states[*above].parent == Some(state));
        }
        own.children.iter().copied().find(|child| !outline.states[*child].is_history)
    }
}

/// A way to write the path `full` that passes a test: `written` if it does, and else the shortest ending that says as much.
pub fn spell(full: &str, written: &str, leads_there: impl Fn(&str) -> bool) -> String {
    let endings = full.rmatch_indices('/').map(|(slash, _)| &full[slash + 1..]).chain([full]);
    let too_short = written.matches('/').count().min(full.matches('/').count());
    let endings = endings.skip(too_short).filter(|_| !written.starts_with('/'));
    let found = [written].into_iter().chain(endings).find(|it| !it.is_empty() && leads_there(it));
    found.map_or_else(|| format!("/{full}"), str::to_owned)
}

/// The state that a script's `active` means by a path: the only leaf that ends so, or else the one with that path.
pub fn active_state<'p>(paths: &'p StatePaths, path: &str) -> Option<&'p State> {
    let drawn = || paths.states().iter().filter(|state| state.role == StateRole::Drawn);
    let ending = format!("/{path}");
    let mut leaves =
        drawn().filter(|it| it.is_leaf && (it.path == path || it.path.ends_with(&ending)));
    let only = leaves.next().filter(|_| leaves.next().is_none());
    only.or_else(|| drawn().find(|state| state.path == path.trim_start_matches('/')))
}
