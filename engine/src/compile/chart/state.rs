//! The states of a checked machine.

use std::ops::Range;

use super::{CellId, ExprId, Node, Origin, Place, Statement, Tree};

/// A state's place in its chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StateIndex(pub(crate) u32);

/// A [`crate::State`] with all that it does.
#[derive(Clone, Debug)]
pub(crate) struct State {
    pub id: StateIndex,
    pub name: String,
    pub path: String,
    pub uid: Option<String>,
    pub parent: Option<StateIndex>,
    pub children: Vec<StateIndex>,
    pub kind: StateKind,
    pub role: StateRole,
    pub origin: Origin,
    pub root_of: Option<Origin>,
    pub is_leaf: bool,
    /// Whether the designer means a bot to stay in it for ever.
    pub is_end_marked: bool,
    /// Its `uid`, made unique among all uses of its file.
    pub identity: Option<String>,
    /// The index after its last descendant.
    pub end: u32,
    pub think: Option<usize>,
    pub initial: Vec<StateIndex>,
    pub initial_do: Vec<Statement>,
    /// What gives its hidden cells their values on entry. A reload runs these for the cells that are new.
    pub setup: Vec<(CellId, Statement)>,
    pub enter: Vec<Statement>,
    /// Like `setup`, but run after `enter`, so that it sees what that wrote.
    pub timers: Vec<(CellId, Statement)>,
    /// What asks its queries on a think, before the polled transitions.
    pub queries: Vec<Statement>,
    pub tick: Vec<Statement>,
    pub exit: Vec<Statement>,
    /// An index into the chart's task sites.
    pub task: Option<usize>,
    /// Its tree or schedule.
    pub tree: Option<Box<Tree>>,
    pub node: Option<Box<Node>>,
    /// For the child of a choice: what must be true for a history or an `initial` to enter it.
    pub is_eligible: Option<ExprId>,
    /// While this is true, transitions from outside wait.
    pub commit: Option<ExprId>,
    /// For a history: the states that it remembers, in document order, each with its flag.
    pub memory: Vec<(StateIndex, Place)>,
}

/// What sort of state one is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateKind {
    /// It has no children.
    Atomic,
    /// One of its children is active at a time.
    Compound,
    /// All of its children are active at once.
    Parallel,
    /// Entering it completes its parent.
    Final,
    /// It stands for its parent's last active child.
    History,
    /// It stands for all that was last active inside its parent.
    DeepHistory,
}

/// Where a state comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateRole {
    /// The designer drew it as a state.
    Drawn,
    /// It is a node of a tree or a schedule.
    Node,
    /// The engine added it to run a choice or a module, or to wait for a token.
    Hidden,
}

impl StateIndex {
    pub(crate) const ROOT: StateIndex = StateIndex(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl State {
    pub(crate) fn new(
        id: StateIndex,
        parent: Option<StateIndex>,
        name: String,
        role: StateRole,
        origin: Origin,
    ) -> State {
        State {
            id,
            name,
            path: String::new(),
            uid: None,
            parent,
            children: Vec::new(),
            kind: StateKind::Atomic,
            role,
            origin,
            root_of: None,
            is_leaf: false,
            is_end_marked: false,
            identity: None,
            end: id.0 + 1,
            think: None,
            initial: Vec::new(),
            initial_do: Vec::new(),
            setup: Vec::new(),
            enter: Vec::new(),
            timers: Vec::new(),
            queries: Vec::new(),
            tick: Vec::new(),
            exit: Vec::new(),
            task: None,
            tree: None,
            node: None,
            is_eligible: None,
            commit: None,
            memory: Vec::new(),
        }
    }

    /// The indices of this state and its descendants.
    #[inline]
    pub(crate) fn subtree(&self) -> Range<usize> {
        self.id.index()..self.end as usize
    }

    /// The indices of its descendants.
    pub(crate) fn descendants(&self) -> Range<usize> {
        self.id.index() + 1..self.end as usize
    }

    pub(crate) fn is_history(&self) -> bool {
        matches!(self.kind, StateKind::History | StateKind::DeepHistory)
    }

    /// Its path for messages, where the root needs a name too.
    pub(crate) fn label(&self) -> &str {
        if self.path.is_empty() { "/" } else { &self.path }
    }
}
