//! A bot as its files make it up: a document's states together with those of its base and its sub-machines.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::resolved::Overlay;
use super::states::is_named_by;
use super::{
    Pointer, ResolvedOutline, Section, Target, Tie, all_texts, get, item, items, key, outward,
    split, texts, ties, word,
};
use crate::format::Content;
use crate::json::Document;
use crate::{Origin, Reference, ReferenceKind, Sources, StateRole};

/// What one file says of a state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// Where it says so.
    pub origin: Origin,
    /// 0 where the state is named, 1 in the sub-machine that it stands for, and so on.
    pub depth: usize,
    /// Whether it is an entry of a variant's `add`.
    pub is_addition: bool,
    /// For each of its transitions, where each path leads. The states are the composition's.
    pub targets: Vec<Vec<Option<Target>>>,
}

/// What a variant does to a state of the bot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// The state is new.
    Added,
    /// The state is the base's, and gets more states or transitions.
    Extended,
    /// The state stands in the place of the one that is written there, if that is known.
    Replaced(Option<Origin>),
}

/// A state of the whole bot.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ComposedState {
    /// Empty for the root.
    pub name: String,
    /// From the root, without a leading `/`.
    pub path: String,
    /// Its parent's index.
    pub parent: Option<usize>,
    /// Its children's indices.
    pub children: Vec<usize>,
    /// The child that it starts in. One that has layers, or chooses, has none.
    pub initial: Option<usize>,
    /// Its index in the document's outline, if the document writes it or adds to it.
    pub own: Option<usize>,
    /// In the order in which their transitions are asked. There is at least one.
    pub parts: Vec<Part>,
    /// The file that its `machine` names.
    pub machine: Option<Arc<str>>,
    /// What the document, if it is a variant, does to it.
    pub change: Option<Change>,
}

impl ComposedState {
    /// The part that names it.
    pub fn written(&self) -> &Part {
        self.parts.iter().find(|part| !part.is_addition).unwrap_or(&self.parts[0])
    }

    /// The part that gives its kind and its states.
    pub fn body(&self) -> &Part {
        self.parts.iter().rfind(|part| !part.is_addition).unwrap_or(&self.parts[0])
    }
}

/// All states of the bot that a document makes, and what ties them together. Any of the files may be broken.
///
/// If the other files cannot be put together with the document, it has the document's own states alone.
///
/// ```
/// use botchart::outline::{Composition, ResolvedOutline};
///
/// let files = [("legs.json", r#"{ "format": 1, "name": "legs", "root": { "states": [{ "name": "walk" }] } }"#)];
/// let bot = serde_json::json!({ "format": 1, "name": "bot", "root": { "states": [{ "name": "legs", "machine": "legs.json" }] } });
/// let outline = ResolvedOutline::new(&bot, "bot.json", &files);
/// let walk = &Composition::new(&bot, &outline, "bot.json", &files).states[2];
/// assert_eq!((&*walk.path, &*walk.written().origin.file), ("legs/walk", "legs.json"));
/// ```
#[derive(Debug, Default, PartialEq)]
pub struct Composition {
    /// Each before those inside it. The first is the root.
    pub states: Vec<ComposedState>,
    /// What its modules and sub-machines do to each other.
    pub ties: Vec<Tie>,
    file: Arc<str>,
    documents: BTreeMap<Arc<str>, Value>,
    /// The named tree that each `subtree` node runs.
    subtrees: HashMap<Origin, Origin>,
    /// See [`Self::is_affected`].
    affected: HashSet<Origin>,
    /// For each of a variant's `params`, where the value comes from that it overrides.
    overridden: HashMap<Pointer, Origin>,
}

impl Composition {
    /// Takes a document and its outline, as the file called `name` among `sources`.
    pub fn new(
        document: &Value,
        outline: &ResolvedOutline,
        name: &str,
        sources: &dyn Sources,
    ) -> Self {
        let file: Arc<str> = sources.resolve("", name).into();
        let documents = BTreeMap::from([(file.clone(), document.clone())]);
        let mut whole = Self { file: file.clone(), documents, ..Self::default() };
        if outline.has_files {
            whole.take_loaded(outline, sources);
        } else {
            whole.take_own(document, outline);
        }
        let runs_trees = || all_texts(document).iter().any(|it| it.key.content == Content::Tree);
        if outline.has_files
            || outline.states.iter().any(|state| state.is_module)
            || document.get(key::USE).is_some() && runs_trees()
        {
            let files = Overlay { name: &file, text: document.to_string(), others: sources };
            let references = crate::resolve(&file, &files).references;
            for reference in &references {
                whole.read(&reference.place.file, sources);
                whole.read(&reference.definition.file, sources);
            }
            whole.ties = ties::find(&whole, &references);
            whole.note(&references);
        }
        whole
    }

    /// Takes a document that has no other files around it.
    pub fn alone(document: &Value) -> Self {
        Self::new(document, &ResolvedOutline::alone(document), "machine.json", &[("", ""); 0])
    }

    fn read(&mut self, file: &Arc<str>, sources: &dyn Sources) {
        self.documents.entry(file.clone()).or_insert_with(|| {
            let parsed = sources.read(file).ok().and_then(|it| Document::parse(file, &it).ok());
            parsed.map(Document::into_value).unwrap_or_default()
        });
    }

    fn take_own(&mut self, document: &Value, outline: &ResolvedOutline) {
        for (index, state) in outline.states.iter().enumerate() {
            // A path that leads into a base has no state here to end at.
            let find = |path: &str| {
                outline
                    .target(index, path)
                    .filter(|it| !outline.states[it.state].pointer.is_empty())
            };
            self.states.push(ComposedState {
                name: state.name.clone(),
                path: state.path.clone(),
                parent: state.parent,
                children: state.children.clone(),
                initial: outline.initial_child(document, index),
                own: Some(index),
                parts: vec![Part {
                    origin: Origin::new(self.file.clone(), &*state.pointer),
                    depth: 0,
                    is_addition: state.is_addition,
                    targets: targets(get(document, &state.pointer), find),
                }],
                machine: None,
                change: state.is_addition.then_some(Change::Extended),
            });
        }
    }

    fn take_loaded(&mut self, outline: &ResolvedOutline, sources: &dyn Sources) {
        let paths = &outline.paths;
        let drawn = || paths.states().iter().filter(|state| state.role == StateRole::Drawn);
        let mut composed = vec![None; paths.states().len()];
        drawn().enumerate().for_each(|(index, state)| composed[state.id.index()] = Some(index));
        let written = paths.parts.iter().chain(&paths.additions).flatten();
        written.for_each(|(origin, _)| self.read(&origin.file, sources));

        let mut initials = Vec::new();
        for state in drawn() {
            let find = |origin: &Origin, scope: usize, path: &str| {
                let found =
                    paths.find_in(scope, state, path).map(|it| (it.id.index(), String::new()));
                let (loaded, below) = found.or_else(|| {
                    let own = outline.at(&origin.pointer).filter(|_| self.is_own(origin))?;
                    let Target { state, below } = outline.target(own, path)?;
                    Some((outline.loaded[state]?, below))
                })?;
                Some(Target { state: composed[loaded]?, below })
            };
            let (mut parts, mut initial) = (Vec::new(), None);
            for (depth, (origin, scope)) in paths.parts[state.id.index()].iter().enumerate() {
                let additions = paths.additions[state.id.index()].iter().rev();
                let additions = additions.filter(|it| it.1 == *scope).map(|it| (&it.0, true));
                parts.extend(additions.chain([(origin, false)]).map(|(origin, is_addition)| {
                    let targets = targets(self.value(origin), |path| find(origin, *scope, path));
                    Part { origin: origin.clone(), depth, is_addition, targets }
                }));
                let path = texts(&self.value(origin)[key::INITIAL]).next();
                initial = initial.or(path.map(|path| find(origin, *scope, path)));
            }
            let mut above =
                std::iter::successors(state.parent, |it| paths.states()[it.index()].parent);
            let parent = above.find_map(|above| composed[above.index()]);
            let mut own = parts.iter().filter(|part| self.is_own(&part.origin));
            let own = own.find_map(|part| outline.at(&part.origin.pointer));
            let (name, path, index) = (state.name.clone(), state.path.clone(), self.states.len());
            let mut new = ComposedState { name, path, parent, own, parts, ..Default::default() };
            let written = &new.written().origin;
            let named = self.value(written)[key::MACHINE].as_str();
            new.machine = named.map(|path| sources.resolve(&written.file, path).into());
            new.machine.iter().for_each(|file| self.read(file, sources));
            new.change = self.change_of(&new);
            self.states.push(new);
            parent.into_iter().for_each(|parent| self.states[parent].children.push(index));
            initials.push(initial);
        }
        for (index, named) in initials.into_iter().enumerate() {
            self.states[index].initial = self.initial_child(index, named);
        }
    }

    /// `named` is where its `initial` leads, if it has that key.
    fn initial_child(&self, state: usize, named: Option<Option<Target>>) -> Option<usize> {
        let body = |state: usize| self.value(&self.states[state].body().origin);
        if body(state)[key::KIND] == word::PARALLEL || body(state).get(key::CHOOSE).is_some() {
            return None;
        }
        let is_history = |it: usize| {
            [word::HISTORY, word::DEEP_HISTORY].iter().any(|w| body(it)[key::KIND] == *w)
        };
        match named {
            Some(it) => self.ancestors(it?.state).find(|it| self.states[*it].parent == Some(state)),
            None => self.states[state].children.iter().copied().find(|it| !is_history(*it)),
        }
    }

    fn change_of(&self, state: &ComposedState) -> Option<Change> {
        let written = &state.written().origin;
        if !self.is_own(written) {
            return state.own.map(|_| Change::Extended);
        }
        let (list, last) = split(&written.pointer);
        if list.strip_prefix('/') != Some(key::REPLACE) {
            let is_added = split(split(list).0).0.strip_prefix('/') == Some(key::ADD);
            return is_added.then_some(Change::Added);
        }
        let parent = state.parent.map(|parent| &self.states[parent]);
        let old = parent.and_then(|parent| {
            parent.parts.iter().find_map(|Part { origin, .. }| {
                let index = items(&self.value(origin)[key::STATES]).iter().position(|old| {
                    let path =
                        format!("{}/{}", parent.path, old[key::NAME].as_str().unwrap_or("?"));
                    is_named_by(path.trim_start_matches('/'), &last)
                })?;
                Some(Origin::new(origin.file.clone(), &*item(&origin.pointer, key::STATES, index)))
            })
        });
        Some(Change::Replaced(old))
    }

    /// Takes in which trees are run, and what a variant overrides.
    fn note(&mut self, references: &[Reference]) {
        let mut params: HashMap<&Origin, &Origin> = HashMap::new();
        let mut tuned = HashSet::new();
        for Reference { kind, place, span, definition } in references {
            let (owner, _) = split(&place.pointer);
            match kind {
                ReferenceKind::Tree if span.is_some() => {
                    self.subtrees
                        .insert(Origin::new(place.file.clone(), owner), definition.clone());
                }
                ReferenceKind::Variable if split(owner).1 == key::PARAMS => {
                    let earlier = params.insert(definition, place);
                    if self.is_own(place) && split(owner).0.is_empty() {
                        let default = || definition.join(key::DEFAULT);
                        let old = earlier.cloned().unwrap_or_else(default);
                        self.overridden.insert((&place.pointer).into(), old);
                        tuned.insert(definition);
                    }
                }
                _ => {}
            }
        }
        if self.document(&self.file).get(key::BASE).is_none() {
            return;
        }
        for Reference { kind, place, span, definition } in references {
            let is_declared_here = self.is_own(definition)
                && *kind != ReferenceKind::Event
                && Section::of(&definition.pointer).is_some();
            if span.is_some()
                && !self.is_own(place)
                && (is_declared_here || tuned.contains(definition))
            {
                let around = outward(&place.pointer).map(|at| Origin::new(place.file.clone(), at));
                self.affected.extend(around);
            }
        }
    }

    /// Whether a place is in the document itself.
    pub fn is_own(&self, origin: &Origin) -> bool {
        origin.file == self.file
    }

    /// The whole of one of its files, or null.
    pub fn document(&self, file: &str) -> &Value {
        self.documents.get(file).unwrap_or(&Value::Null)
    }

    /// The name by which its places know the document.
    pub fn file(&self) -> &Arc<str> {
        &self.file
    }

    /// What is written at a place, or null.
    pub fn value(&self, origin: &Origin) -> &Value {
        get(self.document(&origin.file), &origin.pointer)
    }

    /// The state itself, then its ancestors.
    pub fn ancestors(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |state| self.states[*state].parent)
    }

    /// The named tree that the `subtree` node at a place runs.
    pub fn subtree(&self, node: &Origin) -> Option<Origin> {
        self.subtrees.get(node).cloned().or_else(|| {
            let node = Some(self.value(node))
                .filter(|it| it[key::KIND] == word::SUBTREE && self.is_own(node))?;
            let tree =
                Origin::new(self.file.clone(), &*Section::Trees.at(node[key::TREE].as_str()?));
            (!self.value(&tree).is_null()).then_some(tree)
        })
    }

    /// Whether what another file has at a place uses a param, a condition or another name that the document overrides.
    pub fn is_affected(&self, place: &Origin) -> bool {
        self.affected.contains(place)
    }

    /// The value that the entry of a variant's `params` at `pointer` takes the place of.
    pub fn overridden(&self, pointer: &str) -> Option<&Value> {
        Some(self.value(self.overridden.get(pointer)?)).filter(|it| !it.is_null())
    }
}

fn targets(state: &Value, find: impl Fn(&str) -> Option<Target>) -> Vec<Vec<Option<Target>>> {
    let of = |transition: &Value| texts(&transition[key::TO]).map(&find).collect();
    items(&state[key::TRANSITIONS]).iter().map(of).collect()
}
