//! What checking hands to the analysis besides the chart.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::Origin;
use crate::compile::chart::{ExprId, StateIndex, Work};

/// What the designer wrote that the chart no longer shows.
#[derive(Default)]
pub(crate) struct Notes {
    /// The top of the file that is checked.
    pub file: Origin,
    /// Each guard, with the state that is active when it is asked.
    pub guards: BTreeSet<(Origin, StateIndex, ExprId)>,
    /// What each `full` is asked of.
    pub fulls: Vec<(Origin, Range<usize>, ExprId)>,
    /// The drawn states that have a task, a tree or a schedule.
    pub works: Vec<(StateIndex, Work)>,
    /// Each `done.state` of a state that cannot complete.
    pub vain_waits: Vec<(Origin, StateIndex)>,
    /// The ids that messages are sent with, and each `cancel`.
    pub message_ids: BTreeSet<String>,
    pub cancels: Vec<(Origin, String)>,
}

impl Notes {
    /// Whether it is in the file that is checked. Another file's guard may be turned off on purpose by this one.
    pub(crate) fn is_own(&self, origin: &Origin) -> bool {
        origin.file == self.file.file
    }
}
