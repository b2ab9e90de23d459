//! What the analysis asks of the search through all play. Without the `debug` feature there is none, and anything may happen.

use crate::Machine;
use crate::compile::chart::{CellId, ExprId, List, StateIndex};
#[cfg(feature = "debug")]
use crate::tools::prove::{Goal, Inquiry};

#[cfg(feature = "debug")]
pub(super) struct Search<'m>(Inquiry<'m>);

#[cfg(feature = "debug")]
impl<'m> Search<'m> {
    pub(super) fn new(machine: &'m Machine) -> Search<'m> {
        Search(Inquiry::new(machine))
    }

    /// Whether a tick may end in one of `states` with all of `guards` true, while the params have their defaults.
    pub(super) fn may_rest(&mut self, states: Vec<StateIndex>, guards: Vec<ExprId>) -> bool {
        !self.0.rules_out(&Goal::Rests(states, guards), false)
    }

    /// Whether both lists may write `cell` in one tick.
    pub(super) fn may_both_write(&mut self, lists: [List; 2], cell: CellId) -> bool {
        !self.0.rules_out(&Goal::Runs(lists.map(|list| (list, Some(cell))).into()), true)
    }

    /// Whether a task of each of these lists of sites may run at the same time.
    pub(super) fn may_run_together(&mut self, a: &[usize], b: &[usize]) -> bool {
        !self.0.rules_out(&Goal::Tasks([a.into(), b.into()]), true)
    }

    /// Those of `states` that a bot can enter and never leave, each with whether that is always so, and a script.
    pub(super) fn traps(&mut self, states: &[StateIndex]) -> Vec<(StateIndex, bool, String)> {
        self.0
            .traps(states)
            .into_iter()
            .map(|it| (it.state, it.is_always, it.script.to_string()))
            .collect()
    }
}

#[cfg(not(feature = "debug"))]
pub(super) struct Search<'m>(&'m Machine);

#[cfg(not(feature = "debug"))]
impl<'m> Search<'m> {
    pub(super) fn new(machine: &'m Machine) -> Search<'m> {
        Search(machine)
    }

    pub(super) fn may_rest(&mut self, _: Vec<StateIndex>, _: Vec<ExprId>) -> bool {
        true
    }

    pub(super) fn may_both_write(&mut self, _: [List; 2], _: CellId) -> bool {
        true
    }

    pub(super) fn may_run_together(&mut self, _: &[usize], _: &[usize]) -> bool {
        true
    }

    pub(super) fn traps(&mut self, _: &[StateIndex]) -> Vec<(StateIndex, bool, String)> {
        Vec::new()
    }
}
