//! Words a flicker and its remedy.

use super::example::Example;
use super::gap::gap;
use crate::compile::chart::{Chart, Transition, Trigger};
use crate::tools::analysis::logic::{Logic, Model};
use crate::{Origin, Problem};

pub(super) fn cycle<'c>(
    logic: &mut Logic<'_>,
    cycle: &[&'c Transition],
    model: &Model,
    example: &Example<'_>,
) -> (&'c Origin, Problem) {
    let chart = logic.chart;
    let before = |index: usize| cycle[(index + cycle.len() - 1) % cycle.len()];
    let is_pull = |&index: &usize| {
        let leaves_winner =
            |winner: &_| cycle.iter().any(|other| chart.holds(*winner, other.asked_at));
        cycle[index].holds_in.iter().any(leaves_winner)
    };
    if let Some(index) = (0..cycle.len()).find(is_pull) {
        return (&cycle[index].origin, pull_back(chart, cycle[index], before(index), example));
    }
    let names: Vec<String> = (0..cycle.len())
        .map(|index| format!("`{}`", chart.state(before(index).targets[0]).label()))
        .collect();
    let pace = match cycle.iter().all(|transition| transition.trigger == Trigger::Immediate) {
        true => "without end",
        false if chart.state(cycle[0].source).think.is_some() => "on every think",
        false => "every tick",
    };
    let message = match &names[..] {
        [only] => format!("flicker: {only} restarts {pace} on unchanged inputs{example}"),
        [rest @ .., last] => format!(
            "flicker: {} and {last} swap {pace} on unchanged inputs{example}",
            rest.join(", ")
        ),
        [] => String::new(),
    };
    let remedy = gap(logic, cycle, model).unwrap_or_else(|| match cycle.len() {
        1 => "have it change what its guard reads, or give it an `on` or a `cooldown`".to_owned(),
        _ => {
            "make the guards exclude each other, or slow one down with `after`, `for` or `cooldown`"
                .to_owned()
        }
    });
    (&cycle[0].origin, Problem::warning("flicker", message).remedy(remedy))
}

/// `onward` leads to the state that `pull` takes the bot out of.
pub(super) fn pull_back(
    chart: &Chart,
    pull: &Transition,
    onward: &Transition,
    example: &Example<'_>,
) -> Problem {
    let [parent, winner, sibling] =
        [pull.source, pull.targets[0], onward.targets[0]].map(|state| chart.state(state).label());
    let parent = if parent == "/" { "the root".to_owned() } else { format!("`{parent}`") };
    let message = format!(
        "flicker: {parent} keeps pulling the bot back from `{sibling}` to `{winner}`{example}"
    );
    let remedy = format!(
        "exclude that state in this guard, with `!in('{sibling}')`, or put it inside `{winner}`"
    );
    Problem::warning("pull-back", message).remedy(remedy)
}
