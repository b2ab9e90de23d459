//! Which transitions each kind of step asks, and which of two picks gives way.

use super::Occasion;
use crate::compile::chart::{Chart, State, StateIndex, Transition, TransitionIndex, Trigger};
use crate::document::model::Priority;

/// Each list is in the order of the states that ask, and then of priority.
pub(crate) struct Plans {
    polled: Vec<TransitionIndex>,
    immediate: Vec<TransitionIndex>,
    /// By class.
    events: Vec<Vec<TransitionIndex>>,
}

impl Plans {
    pub(super) fn new(chart: &Chart, events: Vec<Vec<TransitionIndex>>) -> Plans {
        let sorted = |mut list: Vec<TransitionIndex>| {
            // One that a parallel state hands to a layer stands at the top of that list.
            list.sort_by_key(|&id| {
                (chart.transition(id).asked_at, chart.transition(id).source, id)
            });
            list.dedup();
            list
        };
        let [polled, immediate] = [Trigger::Polled, Trigger::Immediate].map(|trigger| {
            sorted(
                chart
                    .transitions
                    .iter()
                    .filter(|it| it.trigger == trigger)
                    .map(|it| it.id)
                    .collect(),
            )
        });
        Plans { polled, immediate, events: events.into_iter().map(sorted).collect() }
    }

    pub(crate) fn of(&self, occasion: Occasion) -> &[TransitionIndex] {
        match occasion {
            Occasion::Polled => &self.polled,
            Occasion::Immediate => &self.immediate,
            Occasion::Event(class) => &self.events[class as usize],
            Occasion::Trees => &[],
        }
    }

    /// Those that are asked at one state.
    pub(crate) fn list(
        &self,
        chart: &Chart,
        occasion: Occasion,
        state: StateIndex,
    ) -> &[TransitionIndex] {
        let (plan, asked_at) =
            (self.of(occasion), |id: &TransitionIndex| chart.transition(*id).asked_at);
        let rest = &plan[plan.partition_point(|id| asked_at(id) < state)..];
        &rest[..rest.partition_point(|id| asked_at(id) == state)]
    }
}

/// The think interval that a transition waits for.
pub(crate) fn think_of(chart: &Chart, transition: &Transition) -> Option<usize> {
    chart.state(transition.source).think.filter(|_| transition.trigger == Trigger::Polled)
}

/// Whether it can exit a state that another pick of the same bot exits. Of two that do, this is true for at least one.
pub(super) fn may_conflict(chart: &Chart, transition: &Transition) -> bool {
    let exits = &transition.exits;
    let layer =
        chart.lineage(transition.asked_at).map(|it| chart.state(it)).find(|it| chart.is_layer(it));
    let leaves = |layer: &State| exits.start < layer.id.index() || exits.end > layer.subtree().end;
    !exits.is_empty() && (chart.priority == Priority::Inner || layer.is_some_and(leaves))
}

/// Drops from one bot's picks those that lose to another which exits the same state.
pub(crate) fn resolve_conflicts(chart: &Chart, picks: &mut Vec<TransitionIndex>) {
    let overlap = |a: &Transition, b: &Transition| {
        a.exits.start.max(b.exits.start) < a.exits.end.min(b.exits.end)
    };
    let beats = |later: &Transition, earlier: &Transition| match chart.priority {
        Priority::Outer => later.exits.len() > earlier.exits.len(),
        Priority::Inner => {
            earlier.source != later.source && chart.holds(earlier.source, later.source)
        }
    };
    let mut kept = 0;
    for index in 0..picks.len() {
        let pick = chart.transition(picks[index]);
        let mut rivals = picks[..kept].iter().map(|&id| chart.transition(id));
        if rivals.any(|rival| overlap(pick, rival) && !beats(pick, rival)) {
            continue;
        }
        for earlier in 0..std::mem::take(&mut kept) {
            picks[kept] = picks[earlier];
            kept += usize::from(!overlap(pick, chart.transition(picks[earlier])));
        }
        picks[kept] = pick.id;
        kept += 1;
    }
    picks.truncate(kept);
}
