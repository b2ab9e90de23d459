//! States that swap on unchanged inputs. The logic proposes values, and the runtime has to bear them out.

mod advice;
mod cycles;
mod example;
mod gap;
mod pull_back;
mod replay;

use std::collections::BTreeSet;

use super::logic::Logic;
use super::{Analysis, effects};
use crate::StateKind;
use crate::compile::chart::{
    CellId, Chart, Gate, StateIndex, Transition, TransitionIndex, Trigger,
};
use replay::Replay;

/// What the searches for flicker share.
struct Detector<'c> {
    logic: Logic<'c>,
    replay: Replay<'c>,
    /// The transitions that never fire, and those that a warning has named.
    excluded: BTreeSet<TransitionIndex>,
}

pub(super) fn flicker(cx: &mut Analysis, dead: &BTreeSet<TransitionIndex>) {
    let mut detector = Detector {
        logic: Logic::with_defaults(cx.chart),
        replay: Replay::new(cx.machine),
        excluded: dead.clone(),
    };
    cycles::cycles(cx, &mut detector);
    detector.logic = Logic::with_defaults(cx.chart);
    pull_back::pull_backs(cx, &mut detector);
}

/// Whether it leads somewhere and waits for no event, time or result.
fn is_eventless(transition: &Transition) -> bool {
    transition.is_drawn
        && !transition.targets.is_empty()
        && !matches!(transition.trigger, Trigger::Events(_))
        && transition.gates.iter().all(|gate| matches!(gate.0, Gate::Guard | Gate::Commitment(_)))
}

/// The innermost single state that `transition` is sure to enter, or for a history likely to.
fn entry_state(chart: &Chart, transition: &Transition) -> StateIndex {
    let mut state = chart.state(transition.targets[0]);
    loop {
        let next = match (&state.initial[..], state.kind) {
            ([only], StateKind::Compound) => Some(*only),
            _ if state.is_history() => {
                state.initial.first().copied().or_else(|| chart.real_children(state.parent?).next())
            }
            _ => None,
        };
        match next {
            Some(next) => state = chart.state(next),
            None => return state.id,
        }
    }
}

/// The cells that may be written from when `transition` leaves `from` to the end of that tick.
fn written_by(chart: &Chart, from: StateIndex, transition: &Transition) -> BTreeSet<CellId> {
    let is_moved = |state: &StateIndex| transition.exits.contains(&state.index());
    let exits = chart.lineage(from).filter(is_moved).map(|state| &chart.state(state).exit);
    let entered = chart
        .lineage(entry_state(chart, transition))
        .filter(is_moved)
        .map(|state| chart.state(state));
    let lists = exits
        .chain([&transition.statements])
        .chain(entered.flat_map(|state| [&state.enter, &state.tick]));
    lists.flat_map(|statements| effects::writes(statements)).map(|write| write.cell).collect()
}
