//! A parent's winner leads on to a sibling after an event or a time, and the parent takes the bot straight back.

use std::collections::BTreeSet;

use super::example::Example;
use super::{Detector, advice, entry_state, is_eventless, written_by};
use crate::Problem;
use crate::compile::chart::{Gate, Transition};
use crate::tools::analysis::logic::{GaveUp, Moment};
use crate::tools::analysis::{Analysis, picking};

pub(super) fn pull_backs<'c>(cx: &mut Analysis<'c>, detector: &mut Detector<'c>) {
    let pulls = cx.chart.transitions.iter().filter(|it| is_eventless(it));
    for pull in pulls.filter(|it| it.holds_in.len() == 1) {
        if !detector.excluded.contains(&pull.id)
            && let found = pull_back(cx, detector, pull)
            && let Some(Some((onward, problem))) = cx.decide("flicker", &pull.origin, found)
        {
            cx.warn_of_all([&onward.origin], &pull.origin, problem);
        }
    }
}

/// The transition whose work `pull` undoes, with the warning.
fn pull_back<'c>(
    cx: &Analysis<'c>,
    detector: &mut Detector<'c>,
    pull: &'c Transition,
) -> Result<Option<(&'c Transition, Problem)>, GaveUp> {
    let (chart, winner) = (cx.chart, pull.holds_in[0]);
    // When a task ends, the game has usually changed what the parent looks at.
    let leads_on = |onward: &&&Transition| {
        let stays = |target: &_| {
            *target != pull.asked_at
                && chart.holds(pull.asked_at, *target)
                && !chart.holds(winner, *target)
        };
        onward.is_drawn
            && !is_eventless(onward)
            && onward.targets.first().is_some_and(stays)
            && onward.gates.iter().all(|gate| gate.0 != Gate::Result)
    };
    let (read, terms) = chart.exprs.reads(pull.guard());
    detector.logic.spend(terms)?;
    for state in &chart.states[chart.state(winner).subtree()] {
        detector.logic.spend(1 + cx.lists.at(state.id).len())?;
        for &onward in cx.lists.at(state.id).iter().filter(leads_on) {
            if detector.excluded.contains(&onward.id)
                || !written_by(chart, state.id, onward).is_disjoint(&read)
            {
                continue;
            }
            let (logic, sibling) = (&mut detector.logic, entry_state(chart, onward));
            logic.go_to(Moment { state: state.id, written: BTreeSet::new() });
            let mut needs = vec![picking::holds(logic, pull)];
            needs.extend(onward.guard().map(|guard| logic.truth(guard)));
            logic.go_to(Moment { state: sibling, written: BTreeSet::new() });
            needs.push(cx.lists.wins(logic, pull)?);
            let Some(model) = logic.solve(&needs)? else { continue };
            let example = Example::new(logic, &model, sibling);
            if detector.replay.fires_at_once(logic, &example, pull)? {
                return Ok(Some((onward, advice::pull_back(chart, pull, onward, &example))));
            }
        }
    }
    Ok(None)
}
