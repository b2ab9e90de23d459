//! Finds why a choice picked its child, by weighing the children again in the recorded step.

use super::replay::Replay;
use super::{Happening, Trace, Verdict, explain};
use crate::StateId;
use crate::compile::chart::StateIndex;
use crate::compile::chart::{Candidate, Chooser};
use crate::document::model::Choose;

/// How a state with `choose` picked a child, or why it waits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// The state that chooses.
    pub state: StateId,
    /// The child that it picked, unless none was eligible.
    pub picked: Option<StateId>,
    /// The children that it weighed, each with its standing in words, such as `its score was 0.5`.
    pub children: Vec<(StateId, String)>,
}

pub(super) fn choices(trace: &Trace) -> Vec<Choice> {
    #[cfg(feature = "link")]
    if let Some(received) = &trace.received {
        return received.choices.clone();
    }
    let (chart, mut choices) = (trace.machine.chart(), Vec::new());
    for (frame, happenings) in trace.record.frames.iter().zip(&trace.record.happenings) {
        for happening in happenings {
            if let Happening::Fired(fired) = *happening
                && let Some(pick) = explain::transition(trace, fired)
                && let Some(chooser) = chart.choice_in(pick.source)
                && pick.targets != [chooser.choosing]
            {
                choices.push(weigh(
                    trace,
                    &Replay::before(trace, frame),
                    chooser,
                    Some(pick.targets[0]),
                ));
            }
        }
    }
    let waiting = trace.end.active(chart, 0).filter_map(|state| chart.choice_in(state));
    choices.extend(waiting.map(|chooser| weigh(trace, &Replay::at_end(trace), chooser, None)));
    choices
}

fn weigh(trace: &Trace, replay: &Replay, chooser: &Chooser, picked: Option<StateIndex>) -> Choice {
    let id = |state| trace.machine.catalog().state(state).id;
    let mut children = Vec::new();
    for child in &chooser.candidates {
        children.push((id(child.state), standing(replay, chooser.rule, child)));
        if chooser.rule == Choose::First && picked == Some(child.state) {
            break;
        }
    }
    Choice { state: id(chooser.state), picked: picked.map(id), children }
}

fn standing(replay: &Replay, rule: Choose, child: &Candidate) -> String {
    if let Some(timer) = child.has_cooled.filter(|&timer| replay.truth(timer) == Some(false)) {
        return Verdict::CoolingDown { seconds: replay.seconds_left(timer) }.to_string();
    }
    if replay.truth(child.is_wanted) == Some(false) {
        return Verdict::GuardFalse(replay.blame(child.is_wanted)).to_string();
    }
    if child.is_eligible != child.is_ready
        && replay.truth(child.is_ready) == Some(true)
        && replay.truth(child.is_eligible) == Some(false)
    {
        return replay.no_token(child.state).to_string();
    }
    match (rule, replay.value(child.merit)) {
        (Choose::Random, Some(weight)) => format!("its weight was {weight}"),
        (Choose::Best, Some(score)) => format!("its score was {score}"),
        _ => "it was eligible".to_owned(),
    }
}
