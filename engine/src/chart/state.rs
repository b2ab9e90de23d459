//! The states of a checked machine.

use std::ops::Range;

use super::{CellId, ExprId, Node, Origin, Place, Statement, Tree};

/// A state of one [`Machine`](crate::Machine). After a reload, look it up again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(pub(crate) u32);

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
    /// Its `uid`, made unique among all uses of its file.
    pub(crate) identity: Option<String>,
    /// The index after its last descendant.
    pub(crate) end: u32,
    pub(crate) think: Option<usize>,
    pub(crate) initial: Vec<StateId>,
    pub(crate) initial_do: Vec<Statement>,
    /// What gives its hidden cells their values on entry. A reload runs these for the cells that are new.
    pub(crate) setup: Vec<(CellId, Statement)>,
    pub(crate) enter: Vec<Statement>,
    /// Like `setup`, but run after `enter`, so that it sees what that wrote.
    pub(crate) timers: Vec<(CellId, Statement)>,
    pub(crate) tick: Vec<Statement>,
    pub(crate) exit: Vec<Statement>,
    /// An index into the chart's task sites.
    pub(crate) task: Option<usize>,
    /// Its tree or schedule.
    pub(crate) tree: Option<Box<Tree>>,
    pub(crate) node: Option<Box<Node>>,
    /// For the child of a choice: what must be true for a history or an `initial` to enter it.
    pub(crate) is_eligible: Option<ExprId>,
    /// While this is true, transitions from outside wait.
    pub(crate) commit: Option<ExprId>,
    /// For a history: the states that it remembers, in document order, each with its flag.
    pub(crate) memory: Vec<(StateId, Place)>,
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
    /// The engine added it to run a choice or a module.
    Hidden,
}

impl StateId {
    pub(crate) const ROOT: StateId = StateId(0);

    /// Its index in [`Machine::states`](crate::Machine::states).
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl State {
    pub(crate) fn new(
        id: StateId,
        parent: Option<StateId>,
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
            identity: None,
            end: id.0 + 1,
            think: None,
            initial: Vec::new(),
            initial_do: Vec::new(),
            setup: Vec::new(),
            enter: Vec::new(),
            timers: Vec::new(),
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
