//! The rules by which a step picks its transitions, as formulas.

use super::logic::{Formula, GaveUp, Logic};
use crate::compile::chart::{Chart, Pattern, StateIndex, Transition, Trigger};
use crate::document::model::Priority;

/// How much of an ancestor's list is taken into account. The rest could make the work quadratic.
const ANCESTORS_TRANSITIONS: usize = 64;

/// A step in which transitions are asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StepKind<'c> {
    Polling,
    Settling,
    Event(&'c Pattern),
}

/// Each state's transitions, in the order in which they are asked.
pub(super) struct Lists<'c> {
    chart: &'c Chart,
    lists: Vec<Vec<&'c Transition>>,
}

impl<'c> StepKind<'c> {
    /// Those in which `transition` is asked.
    pub(super) fn all_of(transition: &'c Transition) -> Vec<StepKind<'c>> {
        match &transition.trigger {
            Trigger::Polled => vec![StepKind::Polling],
            Trigger::Immediate => vec![StepKind::Settling],
            Trigger::Events(patterns) => patterns.iter().map(StepKind::Event).collect(),
        }
    }

    /// Whether `transition` is sure to be asked in such a step.
    pub(super) fn asks(self, chart: &Chart, transition: &Transition) -> bool {
        match (self, &transition.trigger) {
            (StepKind::Polling, Trigger::Polled) | (StepKind::Settling, Trigger::Immediate) => true,
            (StepKind::Event(wanted), Trigger::Events(patterns)) => {
                patterns.iter().any(|pattern| match (pattern, wanted) {
                    (Pattern::Prefix(prefix), Pattern::Prefix(name)) => {
                        Pattern::covers(prefix, name)
                    }
                    (Pattern::Prefix(prefix), Pattern::Event(event)) => {
                        Pattern::covers(prefix, &chart.events[*event].name)
                    }
                    _ => pattern == wanted,
                })
            }
            _ => false,
        }
    }
}

impl<'c> Lists<'c> {
    pub(super) fn new(chart: &'c Chart) -> Lists<'c> {
        let mut lists = vec![Vec::new(); chart.states.len()];
        for transition in &chart.transitions {
            lists[transition.asked_at.index()].push(transition);
        }
        lists.iter_mut().for_each(|list| list.sort_by_key(|transition| transition.source));
        Lists { chart, lists }
    }

    pub(super) fn at(&self, state: StateIndex) -> &[&'c Transition] {
        &self.lists[state.index()]
    }

    /// As much of an ancestor's list as is taken into account.
    pub(super) fn first_at(&self, state: StateIndex) -> &[&'c Transition] {
        let list = self.at(state);
        &list[..list.len().min(ANCESTORS_TRANSITIONS)]
    }

    /// The transitions that are asked before `transition`, each with the case in which it keeps that one from firing.
    pub(super) fn rivals(
        &self,
        logic: &mut Logic<'_>,
        transition: &Transition,
        step: StepKind<'_>,
    ) -> Result<Vec<(&'c Transition, Formula)>, GaveUp> {
        let chart = self.chart;
        let is_outer = chart.priority == Priority::Outer;
        let think =
            |of: &Transition| [of.source, of.asked_at].map(|state| chart.state(state).think);
        let competes = |rival: &&&Transition| {
            let is_awake =
                step != StepKind::Polling || [[None; 2], think(transition)].contains(&think(rival));
            is_awake && !(is_outer && rival.targets.is_empty()) && step.asks(chart, rival)
        };
        let mut rivals = Vec::new();
        if !(is_outer && transition.targets.is_empty()) {
            let list = self.at(transition.asked_at);
            let earlier = &list[..list.partition_point(|other| {
                (other.source, other.id) < (transition.source, transition.id)
            })];
            logic.spend(earlier.len())?;
            rivals.extend(
                earlier.iter().filter(competes).map(|&rival| (rival, enabled(logic, rival))),
            );
        }
        for ancestor in chart.lineage(transition.asked_at).skip(1).filter(|_| is_outer) {
            let list = self.first_at(ancestor);
            logic.spend(1 + 4 * list.len())?;
            let mut is_asked = Formula::TRUE;
            for &rival in list.iter().filter(competes) {
                let (is_enabled, holds) = (enabled(logic, rival), holds(logic, rival));
                is_asked = logic.all([is_asked, !holds]);
                rivals.push((rival, logic.all([is_asked, is_enabled])));
            }
        }
        Ok(rivals)
    }

    /// It is picked in the first kind of step that asks it, given that its source is active.
    pub(super) fn wins(
        &self,
        logic: &mut Logic<'_>,
        transition: &Transition,
    ) -> Result<Formula, GaveUp> {
        let mut parts = vec![fires(logic, transition)];
        if let Some(&step) = StepKind::all_of(transition).first() {
            parts.extend(self.rivals(logic, transition, step)?.into_iter().map(|rival| !rival.1));
        }
        Ok(logic.all(parts))
    }

    /// No transition without an event leaves `state`, other than `but`.
    pub(super) fn rests(
        &self,
        logic: &mut Logic<'_>,
        state: StateIndex,
        but: Option<&Transition>,
    ) -> Result<Formula, GaveUp> {
        let mut parts = Vec::new();
        for above in self.chart.lineage(state) {
            let list = self.at(above);
            logic.spend(1 + 4 * list.len())?;
            let mut is_asked = Formula::TRUE;
            let list = list.iter().take(ANCESTORS_TRANSITIONS);
            for other in list.filter(|other| !matches!(other.trigger, Trigger::Events(_))) {
                if but.is_some_and(|but| but.id == other.id) {
                    break;
                }
                let (is_enabled, holds) = (enabled(logic, other), holds(logic, other));
                is_asked = logic.all([is_asked, !holds]);
                if other.exits.contains(&state.index()) {
                    parts.push(!logic.all([is_asked, is_enabled]));
                }
            }
        }
        Ok(logic.all(parts))
    }
}

/// All its gates are open.
pub(super) fn enabled(logic: &mut Logic<'_>, transition: &Transition) -> Formula {
    let gates: Vec<Formula> = transition.gates.iter().map(|gate| logic.truth(gate.1)).collect();
    logic.all(gates)
}

/// It is wanted, and the bot is at its target already.
pub(super) fn holds(logic: &mut Logic<'_>, transition: &Transition) -> Formula {
    if transition.holds_in.is_empty() {
        return Formula::FALSE;
    }
    let mut parts: Vec<Formula> =
        transition.holds_in.iter().map(|&state| logic.active(state)).collect();
    parts.extend(
        transition.gates.iter().filter(|gate| !gate.0.is_late()).map(|gate| logic.truth(gate.1)),
    );
    logic.all(parts)
}

/// It fires if it is asked.
pub(super) fn fires(logic: &mut Logic<'_>, transition: &Transition) -> Formula {
    let parts = [enabled(logic, transition), !holds(logic, transition)];
    logic.all(parts)
}
