//! The behaviour trees of a checked machine. Each node is a state below the tree's own, which statements enter and exit.

use super::{ExprId, Place, Statement};
use crate::document::model::NodeKind;

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub moving: Place,
    pub wants_step: ExprId,
    pub step: Vec<Statement>,
    /// Ends the waits and timeouts that are due, and rechecks.
    pub think: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub kind: NodeKind,
    pub rechecks: bool,
    /// The result of a child after which a list, a parallel or a loop goes on.
    pub goes_on: bool,
    /// For a parallel that needs more than one of its children and fewer than all: how many.
    pub quorum: Option<usize>,
    pub resumes: bool,
    pub latches: bool,
    /// A digest of all that it says but its children, by which a reload knows it.
    pub signature: u64,
    /// A digest of what survives an edit: its kind, and its name or that of its task.
    pub label: u64,
    /// For the child of a list or a parallel.
    pub passed: Option<Place>,
    /// For the child of a parallel with a quorum, where `passed` tells only of a success: whether it has failed.
    pub lost: Option<Place>,
    /// For the child of a sequence that resumes: whether it has succeeded, so that its results outlast an interruption.
    pub done: Option<Place>,
    /// The results that can stand.
    pub succeeded: Option<Place>,
    pub failed: Option<Place>,
}

impl Node {
    pub(crate) fn is_list(&self) -> bool {
        matches!(self.kind, NodeKind::Sequence | NodeKind::Selector)
    }

    pub(crate) fn needs_as_many_as(&self, other: &Node) -> bool {
        (self.goes_on, self.quorum) == (other.goes_on, other.quorum)
    }

    /// The result that it has however its child ends.
    pub(crate) fn forced(&self) -> Option<bool> {
        match self.kind {
            NodeKind::Succeed => Some(true),
            NodeKind::Fail => Some(false),
            _ => None,
        }
    }

    /// The flags that say that its parent has gone past it.
    pub(crate) fn endings(&self) -> impl Iterator<Item = Place> + use<> {
        self.passed.into_iter().chain(self.lost)
    }

    pub(crate) fn results(&self) -> impl Iterator<Item = Place> + use<> {
        self.succeeded.into_iter().chain(self.failed)
    }
}
