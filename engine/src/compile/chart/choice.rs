//! The choices of a checked machine, for analysing and explaining them. The runtime sees only what they were lowered to.

use super::{ExprId, StateIndex};
use crate::document::model::Choose;

/// A state with `choose`.
#[derive(Clone, Debug)]
pub(crate) struct Chooser {
    pub state: StateIndex,
    /// Its hidden first child, in which it picks and waits.
    pub choosing: StateIndex,
    pub rule: Choose,
    pub candidates: Vec<Candidate>,
}

/// A child that can be chosen.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub state: StateIndex,
    pub has_cooled: Option<ExprId>,
    /// Its `when`.
    pub is_wanted: ExprId,
    /// All that makes it eligible, but for its token.
    pub is_ready: ExprId,
    pub is_eligible: ExprId,
    /// Whether it is eligible, or will be if the bot gets a token that is free.
    pub may_be_picked: ExprId,
    /// Its weight or score.
    pub merit: ExprId,
}
