//! A machine's states and transitions as a game sees them, with handles that outlive reloads.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use crate::base::digest::{NumberMap, mix, mix_text};
use crate::compile::chart::{self, Chart, StateIndex, TransitionIndex};
use crate::{Origin, StateKind, StateRole};

/// A state, by its `uid` or else its path. It outlives the reloads that keep either.
///
/// A tree's node has neither, so its handle lasts while the node and all below it say the same. If the tree has an equal node, that goes for its parent too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(Handle);

/// A transition. It outlives the reloads that keep its source, its targets and what it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TransitionId(Handle);

/// Only the key counts in comparisons.
#[derive(Clone, Copy, Debug, Eq)]
struct Handle {
    key: u64,
    /// A digest of the path, which finds a state that has been given a `uid` since.
    path: u64,
    index: u32,
}

/// A state, with the sub-machines put in and the trees turned into states.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct State {
    /// Its handle.
    pub id: StateId,
    /// Its name. The root's is empty.
    pub name: String,
    /// Its path from the root, such as `alive/combat/shoot`.
    pub path: String,
    /// The `uid` in its file.
    pub uid: Option<String>,
    /// Its parent, which may be hidden.
    pub parent: Option<StateId>,
    /// Its children, hidden ones included.
    pub children: Vec<StateId>,
    /// What sort of state it is.
    pub kind: StateKind,
    /// Whether the designer drew it.
    pub role: StateRole,
    /// Where it is written, or what it was made for.
    pub origin: Origin,
    /// The root of the sub-machine that it stands for.
    pub root_of: Option<Origin>,
    /// Whether it is drawn, can be active, and has no drawn states inside.
    pub is_leaf: bool,
}

/// A transition, or without targets a reaction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transition {
    /// Its handle.
    pub id: TransitionId,
    /// The state in whose list it is written.
    pub source: StateId,
    /// Where it leads.
    pub targets: Vec<StateId>,
    /// Where it is written, or what it was made for.
    pub origin: Origin,
    /// False if the engine added it to run a choice, a module or a commitment.
    pub is_drawn: bool,
}

/// Both lists are in the chart's order.
#[derive(Default)]
pub(crate) struct Catalog {
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
    state_keys: Keys,
    paths: NumberMap<u64, u32>,
    transition_keys: Keys,
}

impl StateId {
    /// Its index in [`Machine::states`](crate::Machine::states) of the machine that gave it. For any other, use [`Machine::find`](crate::Machine::find).
    #[inline]
    pub fn index(self) -> usize {
        self.0.index as usize
    }
}

impl TransitionId {
    /// Its index in [`Machine::transitions`](crate::Machine::transitions) of the machine that gave it.
    #[inline]
    pub fn index(self) -> usize {
        self.0.index as usize
    }
}

impl State {
    /// Its path for messages, where the root needs a name too.
    pub(crate) fn label(&self) -> &str {
        if self.path.is_empty() { "/" } else { &self.path }
    }
}

impl Catalog {
    pub(crate) fn new(chart: &Chart) -> Catalog {
        let (mut catalog, mut ids) = (Catalog::default(), Vec::new());
        for (state, key) in chart.states.iter().zip(state_keys(chart, &mut catalog.state_keys)) {
            let mut path = key;
            if state.role == StateRole::Drawn {
                path = digest_of_path(0, &state.path);
                catalog.paths.insert(path, state.id.0);
            }
            ids.push(StateId(Handle { key, path, index: state.id.0 }));
        }
        let id = |state: &StateIndex| ids[state.index()];
        catalog.states.extend(chart.states.iter().map(|state| State {
            id: id(&state.id),
            name: state.name.clone(),
            path: state.path.clone(),
            uid: state.uid.clone(),
            parent: state.parent.as_ref().map(id),
            children: state.children.iter().map(id).collect(),
            kind: state.kind,
            role: state.role,
            origin: state.origin.clone(),
            root_of: state.root_of.clone(),
            is_leaf: state.is_leaf,
        }));
        for transition in &chart.transitions {
            let chart::Transition { source, targets, guard_digest, wording, .. } = transition;
            let digest = wording.iter().fold(*guard_digest, |digest, it| mix_text(digest, &it.1));
            let ends = [source].into_iter().chain(targets).map(|state| id(state).0.key);
            let key = catalog.transition_keys.add(ends.fold(digest, mix), transition.id.0);
            catalog.transitions.push(Transition {
                id: TransitionId(Handle { key, path: key, index: transition.id.0 }),
                source: id(source),
                targets: targets.iter().map(id).collect(),
                origin: transition.origin.clone(),
                is_drawn: transition.is_drawn,
            });
        }
        catalog
    }

    #[inline]
    pub(crate) fn state(&self, state: StateIndex) -> &State {
        &self.states[state.index()]
    }

    #[inline]
    pub(crate) fn transition(&self, transition: TransitionIndex) -> &Transition {
        &self.transitions[transition.index()]
    }

    #[inline]
    pub(crate) fn find(&self, id: StateId) -> Option<StateIndex> {
        match self.states.get(id.index()) {
            Some(state) if state.id == id => Some(StateIndex(id.0.index)),
            _ => self.find_moved(id.0),
        }
    }

    /// In the order in which a reload pairs states.
    fn find_moved(&self, Handle { key, path, .. }: Handle) -> Option<StateIndex> {
        let by_key = self.state_keys.get(key).or_else(|| self.state_keys.get(path));
        by_key.or_else(|| self.paths.get(&path).copied()).map(StateIndex)
    }

    pub(crate) fn find_transition(&self, id: TransitionId) -> Option<TransitionIndex> {
        self.transition_keys.get(id.0.key).map(TransitionIndex)
    }
}

/// Distinct keys, each with the index that it stands for and how many others asked for it.
#[derive(Default)]
struct Keys(NumberMap<u64, (u32, u64)>);

impl Keys {
    /// The first to ask for a key gets it, and the later ones get one made from it.
    fn add(&mut self, mut key: u64, index: u32) -> u64 {
        while let Some((_, rivals)) = self.0.get_mut(&key) {
            *rivals += 1;
            key = mix(key, *rivals);
        }
        self.0.insert(key, (index, 0));
        key
    }

    fn get(&self, key: u64) -> Option<u32> {
        self.0.get(&key).map(|entry| entry.0)
    }
}

/// The editor gives a state that it renames its old path as a `uid`. So a `uid` is read as a path, and the children go on from it.
fn state_keys(chart: &Chart, taken: &mut Keys) -> Vec<u64> {
    let mut keys = vec![0; chart.states.len()];
    for state in &chart.states {
        if let Some(identity) = &state.identity {
            keys[state.id.index()] = taken.add(digest_of_path(0, identity), state.id.0);
        }
    }
    for state in chart.states.iter().filter(|state| state.role != StateRole::Node) {
        if state.identity.is_none() {
            let mut above = chart.lineage(state.id).skip(1).map(|above| chart.state(above));
            let parent = above.find(|above| above.role == StateRole::Drawn);
            let base = parent.map_or(0, |parent| keys[parent.id.index()]);
            let key = match state.role {
                StateRole::Hidden => mix_text(!base, &state.name),
                _ => digest_of_path(base, &state.name),
            };
            keys[state.id.index()] = taken.add(key, state.id.0);
        }
        let (digests, mut counts) =
            (chart.branch_digests(state.id), NumberMap::<u64, u32>::default());
        digests.iter().for_each(|node| *counts.entry(node.1).or_default() += 1);
        for (node, digest) in digests {
            // Equal nodes are told apart by their parents, so that a new one never takes the handle of another.
            let parent = chart.state(node).parent.filter(|_| counts[&digest] > 1);
            keys[node.index()] =
                taken.add(mix(keys[parent.unwrap_or(state.id).index()], digest), node.0);
        }
    }
    keys
}

fn digest_of_path(base: u64, path: &str) -> u64 {
    path.split('/').filter(|name| !name.is_empty()).fold(base, mix_text)
}

impl PartialEq for Handle {
    #[inline]
    fn eq(&self, other: &Handle) -> bool {
        self.key == other.key
    }
}

impl Ord for Handle {
    fn cmp(&self, other: &Handle) -> Ordering {
        self.key.cmp(&other.key)
    }
}

impl PartialOrd for Handle {
    fn partial_cmp(&self, other: &Handle) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Handle {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key.hash(hasher);
    }
}
