//! Guards that are never true, transitions and choices that others always beat, and the states behind them.

use std::collections::{BTreeSet, HashSet};

use super::logic::{Formula, GaveUp, Logic};
use super::picking::{self, StepKind};
use super::{Analysis, describe};
use crate::compile::chart::{
    Candidate, Chart, Chooser, StateIndex, Transition, TransitionIndex, Trigger,
};
use crate::document::model::Choose;
use crate::{Origin, Problem};

/// How many rivals are tried alone, to name the one at fault.
const NAMED_RIVALS: usize = 32;

/// Returns the transitions that never fire.
pub(super) fn dead_parts(cx: &mut Analysis) -> BTreeSet<TransitionIndex> {
    let (chart, notes) = (cx.chart, cx.notes);
    let mut logic = Logic::general(chart);
    let mut never = HashSet::new();
    for (origin, state, guard) in notes.guards.iter().filter(|guard| notes.is_own(&guard.0)) {
        let parts = [logic.active(*state), logic.truth(*guard)];
        if cx.decide("guards", origin, logic.is_possible(&parts)) == Some(false) {
            let mut message = format!("the guard `{}` can never be true", chart.print(*guard));
            if logic.is_possible(&parts[1..]).unwrap_or(false) {
                message += &format!(" while `{}` is active", chart.state(*state).label());
            }
            let remedy = "mend the parts that contradict each other, or remove it";
            cx.warn(origin, "never-true", message, remedy);
            never.insert((*state, *guard));
        }
    }
    let mut dead = BTreeSet::new();
    for transition in cx.own_transitions() {
        if transition.guard().is_some_and(|guard| never.contains(&(transition.source, guard))) {
            dead.insert(transition.id);
            continue;
        }
        let shadowed = shadowed(cx, &mut logic, transition);
        if let Some(Some(problem)) = cx.decide("guards", &transition.origin, shadowed) {
            cx.report(&transition.origin, problem);
            dead.insert(transition.id);
        }
    }
    for choice in chart.choosers.iter().filter(|choice| choice.rule == Choose::First) {
        shadowed_children(cx, &mut logic, choice);
    }
    dead
}

fn shadowed(
    cx: &Analysis,
    logic: &mut Logic<'_>,
    transition: &Transition,
) -> Result<Option<Problem>, GaveUp> {
    if transition.trigger != Trigger::Immediate
        && let Some(exit) = passes_through(cx, transition.source)
    {
        let problem = shadow_warning(cx.chart, transition, Some(exit));
        let remedy = "that one is `immediate` and has no guard, so the bot never stays here: give it a `when`";
        return Ok(Some(Problem { remedy: remedy.into(), ..problem }));
    }
    let mut culprits = Vec::new();
    for step in StepKind::all_of(transition) {
        let rivals = cx.lists.rivals(logic, transition, step)?;
        if rivals.is_empty() {
            return Ok(None);
        }
        let wanted = [logic.active(transition.asked_at), picking::enabled(logic, transition)];
        let unbeaten: Vec<Formula> =
            wanted.into_iter().chain(rivals.iter().map(|rival| !rival.1)).collect();
        if logic.is_possible(&unbeaten)? || !logic.is_possible(&wanted)? {
            return Ok(None);
        }
        let mut alone = rivals.iter().take(NAMED_RIVALS);
        let alone = alone.find(|rival| {
            matches!(logic.is_possible(&[wanted[0], wanted[1], !rival.1]), Ok(false))
        });
        culprits.push(alone.map(|rival| rival.0.id));
    }
    culprits.dedup();
    let culprit = if let [Some(only)] = culprits[..] { Some(only) } else { None };
    let culprit = culprit.map(|id| cx.chart.transition(id));
    Ok(Some(shadow_warning(cx.chart, transition, culprit)))
}

/// The transition that is sure to take a bot out of `state` as soon as it is entered.
fn passes_through<'c>(cx: &Analysis<'c>, state: StateIndex) -> Option<&'c Transition> {
    let mut list = cx.lists.at(state).iter().take(NAMED_RIVALS);
    let first =
        list.find(|first| first.trigger == Trigger::Immediate && !first.targets.is_empty())?;
    let leaves = first.exits.contains(&state.index())
        && first
            .targets
            .iter()
            .all(|&target| !cx.chart.holds(target, state) && !cx.chart.holds(state, target));
    (first.gates.is_empty() && leaves).then_some(first)
}

fn shadowed_children(cx: &mut Analysis, logic: &mut Logic<'_>, choice: &Chooser) {
    let mut earlier = vec![logic.active(choice.state)];
    for &Candidate { state: child, is_eligible, .. } in &choice.candidates {
        let (state, is_eligible) = (cx.chart.state(child), logic.truth(is_eligible));
        let origin: Origin = state.origin.join("name");
        earlier.push(is_eligible);
        let is_shadowed = |logic: &mut Logic<'_>| {
            Ok(!logic.is_possible(&earlier)? && logic.is_possible(&[earlier[0], is_eligible])?)
        };
        if cx.notes.is_own(&origin)
            && cx.decide("guards", &origin, is_shadowed(logic)) == Some(true)
            && !cx.is_target(child)
        {
            let path = &state.path;
            let message =
                format!("`{path}` is never chosen: it is shadowed by the states before it");
            cx.warn(&origin, "shadowed", message, "move it up, or narrow their `when`");
        }
        earlier.pop();
        earlier.push(!is_eligible);
    }
}

fn shadow_warning(chart: &Chart, transition: &Transition, culprit: Option<&Transition>) -> Problem {
    let name = |culprit: &Transition| {
        let index = culprit.origin.pointer.rsplit('/').next().unwrap_or_default();
        match index.parse::<usize>() {
            Ok(index) if culprit.source == transition.source => {
                format!("number {} in the same list", index + 1)
            }
            _ => describe(chart, culprit),
        }
    };
    let winner = culprit.map_or("those that are asked before it".to_owned(), name);
    let message =
        format!("{} never fires: it is shadowed by {winner}", describe(chart, transition));
    let is_first = transition.origin.pointer.ends_with("/0");
    let remedy = match culprit.map_or(is_first, |culprit| culprit.source != transition.source) {
        true => "an ancestor's transitions come first: narrow its guard, or remove this one",
        false => "move it up the list, narrow the earlier guards, or remove it",
    };
    Problem::warning("shadowed", message).remedy(remedy)
}
