//! Words a flicker, and works out what would stop it.

use std::collections::{BTreeSet, HashSet};

use super::example::Example;
use crate::analysis::logic::{Logic, Model, Moment, Term};
use crate::chart::{Chart, Compare, ExprId, Op, Shape, Trigger};
use crate::{Origin, Problem, Transition};

/// How many terms of a guard are searched for thresholds.
const SEARCHED_TERMS: usize = 500;

/// A comparison of one number with a constant, as a guard needs it.
struct Threshold {
    number: ExprId,
    compare: Compare,
    limit: f32,
}

pub(super) fn ring<'c>(
    logic: &mut Logic<'_>,
    ring: &[&'c Transition],
    model: &Model,
    example: &Example<'_>,
) -> (&'c Origin, Problem) {
    let chart = logic.chart;
    let before = |index: usize| ring[(index + ring.len() - 1) % ring.len()];
    let is_pull = |&index: &usize| {
        let leaves_winner =
            |winner: &_| ring.iter().any(|other| chart.holds(*winner, other.asked_at));
        ring[index].holds_in.iter().any(leaves_winner)
    };
    if let Some(index) = (0..ring.len()).find(is_pull) {
        return (&ring[index].origin, pull_back(chart, ring[index], before(index), example));
    }
    let names: Vec<String> = (0..ring.len())
        .map(|index| format!("`{}`", chart.state(before(index).targets[0]).label()))
        .collect();
    let pace = match ring.iter().all(|transition| transition.trigger == Trigger::Immediate) {
        true => "without end",
        false if chart.state(ring[0].source).think.is_some() => "on every think",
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
    let remedy = gap(logic, ring, model).unwrap_or_else(|| match ring.len() {
        1 => "have it change what its guard reads, or give it an `on` or a `cooldown`".to_owned(),
        _ => {
            "make the guards exclude each other, or slow one down with `after`, `for` or `cooldown`"
                .to_owned()
        }
    });
    (&ring[0].origin, Problem::warning("flicker", message).remedy(remedy))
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

/// Two guards whose thresholds on one number overlap, and how far one has to move.
fn gap(logic: &mut Logic<'_>, ring: &[&Transition], model: &Model) -> Option<String> {
    logic.go_to(Moment { state: ring[0].asked_at, written: BTreeSet::new() });
    let lists: Vec<Vec<Threshold>> =
        ring.iter().map(|transition| thresholds(logic, transition, model)).collect();
    let is_upper =
        |threshold: &Threshold| matches!(threshold.compare, Compare::Less | Compare::AtMost);
    let later = |index: usize| lists[index + 1..].iter().flatten();
    let pairs = lists
        .iter()
        .enumerate()
        .flat_map(|(index, list)| list.iter().flat_map(move |a| later(index).map(move |b| (a, b))));
    let overlaps = pairs.filter(|(a, b)| a.number == b.number && is_upper(a) != is_upper(b));
    let (kept, moved) = overlaps
        .min_by(|x, y| (x.0.limit - x.1.limit).abs().total_cmp(&(y.0.limit - y.1.limit).abs()))?;
    let (low, high) = (kept.limit.min(moved.limit), kept.limit.max(moved.limit));
    let step =
        if kept.limit == 0.0 { 1.0 } else { 10f32.powf((kept.limit.abs() / 5.0).log10().floor()) };
    let step =
        if logic.chart.exprs[kept.number].shape == Shape::Int { step.max(1.0) } else { step };
    let (beyond, side) =
        if is_upper(kept) { (kept.limit + step, "above") } else { (kept.limit - step, "below") };
    let beyond: f32 = format!("{beyond:.5e}").parse().ok()?;
    let name = logic.chart.print(kept.number);
    let written = |compare: Compare, limit: f32| format!("`{name} {} {limit}`", compare.sign());
    let overlap = if low == high { format!("at {low}") } else { format!("from {low} to {high}") };
    Some(format!(
        "{} and {} are both true {overlap}: leave a gap by moving the second {side} {}, as in {}",
        written(kept.compare, kept.limit),
        written(moved.compare, moved.limit),
        kept.limit,
        written(moved.compare, beyond),
    ))
}

/// The thresholds in the guard that the model meets.
fn thresholds(logic: &mut Logic<'_>, transition: &Transition, model: &Model) -> Vec<Threshold> {
    let exprs = &logic.chart.exprs;
    let (mut waiting, mut seen, mut found) =
        (Vec::from_iter(transition.guard().map(|guard| (guard, true))), HashSet::new(), Vec::new());
    while let Some((expr, is_wanted)) = waiting.pop().filter(|_| seen.len() < SEARCHED_TERMS) {
        match exprs[expr].op {
            _ if !seen.insert((expr, is_wanted)) => {}
            Op::Not(part) => waiting.push((part, !is_wanted)),
            Op::All(ref parts) | Op::Any(ref parts) => {
                waiting.extend(parts.iter().map(|&part| (part, is_wanted)))
            }
            Op::Compare(compare, left, right)
                if matches!(exprs[left].shape, Shape::Int | Shape::Float) =>
            {
                found.extend(threshold(logic, compare, [left, right], is_wanted, model));
            }
            _ => {}
        }
    }
    found
}

fn threshold(
    logic: &mut Logic<'_>,
    compare: Compare,
    [left, right]: [ExprId; 2],
    is_wanted: bool,
    model: &Model,
) -> Option<Threshold> {
    let excess = logic.sum(left).plus(-1.0, &logic.sum(right));
    let (&unknown, &factor) = excess.parts.first_key_value().filter(|_| excess.parts.len() == 1)?;
    let Term::Value(number) = logic.term(unknown) else { return None };
    let (is_below, is_strict) = match compare {
        Compare::Less => (true, true),
        Compare::AtMost => (true, false),
        Compare::Greater => (false, true),
        Compare::AtLeast => (false, false),
        Compare::Equal | Compare::NotEqual => return None,
    };
    // Adding zero turns a negative zero into a plain one.
    let (limit, value) = ((-excess.constant / factor) as f32 + 0.0, *model.get(&unknown)? as f32);
    let (compare, is_met) =
        match (is_below == (is_wanted == (factor > 0.0)), is_strict == is_wanted) {
            (true, true) => (Compare::Less, value < limit),
            (true, false) => (Compare::AtMost, value <= limit),
            (false, true) => (Compare::Greater, value > limit),
            (false, false) => (Compare::AtLeast, value >= limit),
        };
    is_met.then_some(Threshold { number, compare, limit })
}
