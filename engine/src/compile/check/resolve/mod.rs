//! The first pass: expands sub-machines, variants and trees into one hierarchy of states, and declares every name.

mod arguments;
mod declare;
mod hierarchy;
mod link;
mod paths;
mod squad;
mod symbols;
mod variant;

use std::collections::BTreeMap;

use super::report::Report;
use super::units::{Unit, Units};
use crate::Origin;
use crate::compile::chart::{Chart, StateIndex};
use crate::document::model::{self, NodeKind};
pub(super) use arguments::Parameter;
use declare::Declarer;
use paths::Directory;
pub use paths::StatePaths;
pub(super) use symbols::{Declared, Mention, Name, Provided, Signature, Symbols};
pub(super) use variant::Addition;

/// A machine whose states and declarations are known. No expression has been read yet.
pub(super) struct Resolved<'a> {
    pub units: &'a Units,
    /// So far only its states, which do nothing, its variables, its events and its think intervals.
    pub chart: Chart,
    /// By state.
    pub sources: Vec<Source<'a>>,
    /// What variants add to each state, the first variant's first.
    pub additions: BTreeMap<StateIndex, Vec<Addition<'a>>>,
    pub symbols: Symbols<'a>,
    directory: Directory<'a>,
    /// Whether a library is checked by itself, so that the states that it names are unknown.
    pub is_library: bool,
}

/// What a state was made from.
pub(super) enum Source<'a> {
    /// The state as written, and then the root of each sub-machine that it stands for.
    Drawn(Vec<Part<'a>>),
    Node(NodeSource<'a>),
    /// The wrapper that switches a module.
    Module(model::Switch),
    Hidden,
}

/// A state as one file writes it.
#[derive(Clone)]
pub(super) struct Part<'a> {
    pub model: &'a model::State,
    pub origin: Origin,
    pub scope: usize,
}

pub(super) struct NodeSource<'a> {
    pub kind: NodeKind,
    /// `None` for the short form of a task, and for the nodes that a schedule is made of.
    pub model: Option<&'a model::Node>,
    pub call: Option<(&'a str, Origin)>,
    pub scope: usize,
    /// Its name, before it is numbered.
    pub label: String,
    /// For the top node of a named tree: the tree's arguments.
    pub parameters: Option<Vec<Parameter<'a>>>,
}

pub(super) fn resolve<'a>(units: &'a Units, main: &'a Unit, report: &mut Report) -> Resolved<'a> {
    let mut resolved = hierarchy::expand(units, main, report);
    let mut declarer =
        Declarer { chart: &mut resolved.chart, symbols: &mut resolved.symbols, units, report };
    link::variables(&mut declarer);
    link::modules(&mut declarer);
    declarer.finish_events();
    resolved
}

impl<'a> Resolved<'a> {
    /// The parts of a drawn state; none for another.
    pub(super) fn parts(&self, id: StateIndex) -> &[Part<'a>] {
        if let Source::Drawn(parts) = &self.sources[id.index()] { parts } else { &[] }
    }

    pub(super) fn is_module(&self, id: StateIndex) -> bool {
        matches!(self.sources[id.index()], Source::Module(_))
    }

    /// The state that `path` names in `scope`, as seen from `from`; or else all that it could name.
    pub(super) fn find_state(
        &self,
        scope: usize,
        from: StateIndex,
        path: &str,
    ) -> Result<StateIndex, Vec<StateIndex>> {
        let (root, is_own) = (self.symbols.scopes[scope].root, |state| self.is_own(scope, state));
        self.directory.find(&self.chart, root, from, path, is_own)
    }

    /// Whether the file of `scope` has the state itself, and not one of its sub-machines.
    fn is_own(&self, scope: usize, state: StateIndex) -> bool {
        self.parts(state).first().is_some_and(|part| part.scope == scope)
    }
}
