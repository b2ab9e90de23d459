//! What can give a bot that has settled a step of settling to take, so that the others skip it.

use crate::compile::chart::{Chart, ExprId, Fact, Op, Place, Since, Transition, Trigger};

#[derive(Default)]
pub(super) struct Wakes {
    /// By cell: whether an immediate transition or a tree reads it.
    is_watched: Vec<bool>,
    /// By expression: whether it can change without a statement or a step, with time or by the game.
    is_volatile: Vec<bool>,
    /// Whether the machine ever has anything to settle.
    pub settles: bool,
}

impl Wakes {
    pub(super) fn new(chart: &Chart) -> Wakes {
        let mut is_volatile: Vec<bool> = Vec::new();
        for node in &chart.exprs.nodes {
            let is_own = match node.op {
                Op::Load(place) => matches!(
                    chart.cell(place.cell).fact,
                    Fact::Variable(..) | Fact::Found(..) | Fact::Count(..) | Fact::Claim(_)
                ),
                Op::Ask(..) | Op::Peer(..) | Op::Exists(_) | Op::Now | Op::Start(_) => true,
                Op::Call(..) | Op::Free(..) | Op::Dt(_) | Op::Elapsed(..) => true,
                ref op => op.timed_state().is_some(),
            };
            is_volatile.push(is_own || node.op.parts().any(|part| is_volatile[part.0 as usize]));
        }
        let immediate = || chart.transitions.iter().filter(|it| it.trigger == Trigger::Immediate);
        let trees = || chart.states.iter().filter_map(|state| state.tree.as_ref());
        let gates = immediate().flat_map(|it| &it.gates).map(|gate| gate.1);
        let mut is_watched = vec![false; chart.cells.len()];
        for op in chart.exprs.terms(gates.chain(trees().map(|tree| tree.wants_step))) {
            if let Op::Load(place)
            | Op::Elapsed(Since::Mark(place) | Since::Sustained(place, _), _) = op
            {
                is_watched[place.cell.index()] = true;
            }
        }
        let settles =
            immediate().next().is_some() || trees().next().is_some() || !chart.events.is_empty();
        Wakes { is_watched, is_volatile, settles }
    }

    pub(super) fn is_watched(&self, place: Place) -> bool {
        self.is_watched[place.cell.index()]
    }

    pub(super) fn is_volatile(&self, id: ExprId) -> bool {
        self.is_volatile[id.0 as usize]
    }

    pub(super) fn has_volatile_gate(&self, transition: &Transition) -> bool {
        transition.gates.iter().any(|gate| self.is_volatile(gate.1))
    }
}
