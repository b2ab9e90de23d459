//! Grows the tree of states, with sub-machines put in and the hidden states that other features need.

use std::rc::Rc;

use super::ReferenceKind;
use super::builder::Builder;
use super::lower::NodeDraft;
use super::units::Unit;
use crate::chart::{State, StateIndex};
use crate::{Origin, StateKind, StateRole, limits, model};

/// What a state was made from.
#[derive(Clone)]
pub(super) enum Draft<'a> {
    /// The state as written, and then the root of each sub-machine that it stands for.
    Drawn(Rc<[Part<'a>]>),
    Node(NodeDraft<'a>),
    /// The switch around a module.
    Module(model::Switch),
    Hidden,
}

#[derive(Clone)]
pub(super) struct Part<'a> {
    pub model: &'a model::State,
    pub origin: Origin,
    pub scope: usize,
}

impl<'a> Builder<'a> {
    pub(super) fn grow_machine(&mut self, main: &'a Unit) {
        let scope = self.instantiate(main, StateIndex::ROOT, None);
        let priority = self.scopes[scope].chain.iter().rev().find_map(|unit| unit.file.priority);
        self.chart.priority = priority.unwrap_or_default();
        match self.root_part(scope) {
            Some(root) => self.grow(None, root),
            None => self.grow_library(&main.origin),
        };
        self.close_instance(scope, None);
    }

    /// Adds a state without children. Call [`Builder::close`] when it has them.
    pub(super) fn open(
        &mut self,
        parent: Option<StateIndex>,
        name: &str,
        draft: Draft<'a>,
        at: &Origin,
    ) -> Option<StateIndex> {
        let id = StateIndex(self.chart.states.len() as u32);
        if id.index() >= limits::STATES {
            return self.give_up(at, format!("{} states", limits::STATES));
        }
        if parent.is_some_and(|parent| self.chart.lineage(parent).count() > limits::STATE_DEPTH) {
            return self.give_up(at, format!("{} states inside each other", limits::STATE_DEPTH));
        }
        let role = match draft {
            Draft::Drawn(_) => StateRole::Drawn,
            Draft::Node(_) => StateRole::Node,
            Draft::Module(_) | Draft::Hidden => StateRole::Hidden,
        };
        let mut state = State::new(id, parent, name.to_owned(), role, at.clone());
        let above = parent.map_or("", |parent| &self.chart.state(parent).path);
        state.path = if role == StateRole::Hidden { above.to_owned() } else { join(above, name) };
        self.spend(at, 1 + state.path.len() / 128)?;
        if let Some(parent) = parent {
            state.think = self.chart.state(parent).think;
            self.chart.states[parent.index()].children.push(id);
        }
        self.chart.states.push(state);
        self.drafts.push(draft);
        Some(id)
    }

    pub(super) fn close(&mut self, id: StateIndex) {
        let first = self.chart.real_children(id).next();
        let is_drawn = |state: &State| state.role == StateRole::Drawn;
        let has_drawn = self.chart.states[id.index() + 1..].iter().any(is_drawn);
        let end = self.chart.states.len() as u32;
        let state = &mut self.chart.states[id.index()];
        state.end = end;
        state.is_leaf = is_drawn(state) && !has_drawn && !state.is_history();
        if let (Some(first), StateKind::Atomic) = (first, state.kind) {
            state.kind = StateKind::Compound;
            state.initial = vec![first];
        }
    }

    /// The parts of a drawn state; none for another.
    pub(super) fn parts(&self, id: StateIndex) -> Rc<[Part<'a>]> {
        if let Draft::Drawn(parts) = &self.drafts[id.index()] {
            parts.clone()
        } else {
            Rc::default()
        }
    }

    /// A stand-in root, under which the trees of a library are checked.
    fn grow_library(&mut self, at: &Origin) -> Option<StateIndex> {
        let root = self.open(None, "", Draft::Hidden, at)?;
        for (tree, at) in self.scopes[0].trees.clone().into_values() {
            self.grow_node(root, tree, at, 0, &mut Vec::new());
        }
        self.close(root);
        Some(root)
    }

    fn root_part(&mut self, scope: usize) -> Option<Part<'a>> {
        let base = self.scopes[scope].chain[0];
        let written = base.file.root.as_ref().map(|root| (root, base.origin.join("root")));
        let (model, origin) = self.replacement(scope, "").or(written)?;
        Some(Part { model, origin, scope })
    }

    fn grow_child(&mut self, parent: StateIndex, mut part: Part<'a>) -> Option<StateIndex> {
        let written_name = part.model.name.as_deref();
        if let Some(name) = written_name.filter(|_| self.scopes[part.scope].chain.len() > 1) {
            let root = &self.chart.state(self.scopes[part.scope].root).path;
            let path =
                join(self.chart.state(parent).path[root.len()..].trim_start_matches('/'), name);
            if let Some((model, origin)) = self.replacement(part.scope, &path) {
                self.refer(ReferenceKind::State, &origin, None, &part.origin);
                (part.model, part.origin) = (model, origin);
            }
        }
        let (name, at) =
            (part.model.name.as_deref().or(written_name).unwrap_or_default(), part.origin.clone());
        if name.is_empty() {
            self.error::<()>(
                &at.join("name"),
                "missing-key",
                "this state has no name",
                "give it a `name`",
            );
        } else if name.contains('/') {
            self.error::<()>(
                &at.join("name"),
                "bad-name",
                format!("the name `{name}` has a `/`"),
                "paths use it: leave it out",
            );
        }
        let id = match part.model.module {
            Some(switch) => self.grow_module(parent, name, part, switch)?,
            None => self.grow(Some((parent, name)), part)?,
        };
        if !self.directory.add(parent, name, id) && !name.is_empty() {
            self.error::<()>(
                &at.join("name"),
                "duplicate-state",
                format!("a sibling is called `{name}` too"),
                "rename one of them",
            );
        }
        if let Some(old_name) = written_name.filter(|old| *old != name) {
            self.directory.add(parent, old_name, id);
        }
        Some(id)
    }

    fn grow_module(
        &mut self,
        parent: StateIndex,
        name: &'a str,
        part: Part<'a>,
        switch: model::Switch,
    ) -> Option<StateIndex> {
        let (at, scope) = (part.origin.clone(), part.scope);
        let wrapper = self.open(Some(parent), name, Draft::Module(switch), &at)?;
        let module = self.grow(Some((wrapper, name)), part);
        let off = self.open(Some(wrapper), "(off)", Draft::Hidden, &at);
        self.close(wrapper);
        let identity = self
            .chart
            .state(module?)
            .identity
            .as_ref()
            .map(|identity| format!("\0switch{identity}"));
        self.chart.states[wrapper.index()].identity = identity;
        if switch == model::Switch::Off {
            self.chart.states[wrapper.index()].initial = vec![off?];
        }
        if self.scopes[scope].modules.insert(name, wrapper).is_some() {
            self.error::<()>(
                &at.join("name"),
                "conflict",
                format!("another module is called `{name}`"),
                "rename one of them",
            );
        }
        module
    }

    fn grow(&mut self, place: Option<(StateIndex, &str)>, part: Part<'a>) -> Option<StateIndex> {
        let (parent, name) = place.map_or((None, ""), |(parent, name)| (Some(parent), name));
        let id = self.open(parent, name, Draft::Drawn(Rc::default()), &part.origin)?;
        self.identify(id, &part);
        let parts: Rc<[Part]> = self.merge(id, part).into();
        self.drafts[id.index()] = Draft::Drawn(parts.clone());
        let body = &parts[parts.len() - 1];
        let state = &mut self.chart.states[id.index()];
        state.root_of = parts.get(1).map(|root| root.origin.clone());
        state.kind = match body.model.kind {
            None => StateKind::Atomic,
            Some(model::Kind::Parallel) => StateKind::Parallel,
            Some(model::Kind::Final) => StateKind::Final,
            Some(model::Kind::History) => StateKind::History,
            Some(model::Kind::DeepHistory) => StateKind::DeepHistory,
        };
        self.choose_think(id, &parts);
        parts.iter().for_each(|part| self.declare_meters(part));
        if body.model.choose.is_some() {
            self.open(Some(id), "(choosing)", Draft::Hidden, &body.origin.join("choose"));
        }
        for (model, origin) in body.origin.items("states", &body.model.states) {
            self.grow_child(id, Part { model, origin, scope: body.scope });
        }
        if body.model.states.is_empty() && body.model.choose.is_none() {
            self.grow_work(id, body);
        }
        self.close(id);
        for pair in parts.windows(2).rev() {
            self.close_instance(pair[1].scope, Some(&pair[0]));
        }
        Some(id)
    }

    /// `part`, followed by the root of its sub-machine, and of that root's, and so on.
    fn merge(&mut self, id: StateIndex, part: Part<'a>) -> Vec<Part<'a>> {
        let mut parts = vec![part];
        while let Some((host, path)) =
            parts.last().and_then(|host| Some((host, host.model.machine.as_ref()?)))
        {
            let at = host.origin.join("machine");
            let root = match self.units.named(&at, path) {
                Some(unit) if unit.is_library() => {
                    self.error(&at, "misuse", "a library has no states", "list it under `use`")
                }
                Some(unit) => {
                    let scope = self.instantiate(unit, id, Some((host, parts.len())));
                    self.root_part(scope)
                }
                None => None,
            };
            self.is_incomplete |= root.is_none();
            let Some(root) = root else { break };
            parts.push(root);
        }
        parts
    }

    fn identify(&mut self, id: StateIndex, part: &Part<'a>) {
        let Some(uid) = &part.model.uid else { return };
        let host = self.chart.state(self.scopes[part.scope].root);
        let context =
            if part.scope == 0 { "" } else { host.identity.as_ref().unwrap_or(&host.path) };
        let identity = if context.is_empty() { uid.clone() } else { format!("{context}/{uid}") };
        if self.directory.claim_uid(part.scope, uid) {
            self.chart.states[id.index()].identity = Some(identity);
        } else {
            let problem = crate::Problem::warning(
                "duplicate-uid",
                format!("another state has the uid `{uid}`"),
            );
            self.report(
                &part.origin.join("uid"),
                problem.remedy("remove this one; a reload matches it by its path"),
            );
        }
        self.chart.states[id.index()].uid = Some(uid.clone());
    }
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { [path, "/", name].concat() }
}
