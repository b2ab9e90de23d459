//! Works out the gap between two thresholds that would stop a flicker.

use std::collections::{BTreeSet, HashSet};

use crate::Role;
use crate::compile::chart::{Compare, ExprId, Op, Shape, Transition};
use crate::tools::analysis::logic::{Logic, Model, Moment, Term};

/// How many terms of a guard are searched for thresholds.
const SEARCHED_TERMS: usize = 500;

/// A comparison of one number with a constant, as a guard needs it.
struct Threshold {
    number: ExprId,
    is_integer: bool,
    /// What the number keeps within.
    bounds: [f64; 2],
    compare: Compare,
    limit: f32,
    /// The comparison as it is written.
    sides: [ExprId; 2],
}

impl Threshold {
    fn is_upper(&self) -> bool {
        matches!(self.compare, Compare::Less | Compare::AtMost)
    }

    /// The last value for which it is true, or for a float its limit.
    fn edge(&self) -> f32 {
        match self.compare {
            _ if !self.is_integer => self.limit,
            Compare::Less => self.limit.ceil() - 1.0,
            Compare::AtMost => self.limit.floor(),
            Compare::Greater => self.limit.floor() + 1.0,
            _ => self.limit.ceil(),
        }
    }

    /// A round limit on its false side, unless the number could never pass that.
    fn beyond(&self) -> Option<f32> {
        let size = if self.limit == 0.0 { 5.0 } else { self.limit.abs() };
        let step = 10f32.powf((size / 5.0).log10().floor());
        let step = if self.is_integer { step.max(1.0) } else { step };
        let beyond = if self.is_upper() { self.limit + step } else { self.limit - step };
        let beyond: f32 = format!("{beyond:.5e}").parse().ok()?;
        let [least, most] = self.bounds.map(|bound| bound as f32);
        (least < beyond && beyond < most).then_some(beyond)
    }
}

/// Two guards whose thresholds on one number overlap, and how far one has to move.
pub(super) fn gap(logic: &mut Logic<'_>, cycle: &[&Transition], model: &Model) -> Option<String> {
    logic.go_to(Moment { state: cycle[0].asked_at, written: BTreeSet::new() });
    let lists: Vec<Vec<Threshold>> =
        cycle.iter().map(|transition| thresholds(logic, transition, model)).collect();
    let later = |index: usize| lists[index + 1..].iter().flatten();
    let pairs = lists
        .iter()
        .enumerate()
        .flat_map(|(index, list)| list.iter().flat_map(move |a| later(index).map(move |b| (a, b))));
    let overlaps = pairs.filter(|(a, b)| a.number == b.number && a.is_upper() != b.is_upper());
    let (first, second) = overlaps
        .min_by(|x, y| (x.0.limit - x.1.limit).abs().total_cmp(&(y.0.limit - y.1.limit).abs()))?;
    let (which, beyond, fixed, moved) = [("second", first, second), ("first", second, first)]
        .into_iter()
        .find_map(|(which, fixed, moved)| Some((which, fixed.beyond()?, fixed, moved)))?;
    let name = logic.chart.print(first.number);
    let written = |of: &Threshold, limit: f32| format!("`{name} {} {limit}`", of.compare.sign());
    let (low, high) = (first.edge().min(second.edge()), first.edge().max(second.edge()));
    let overlap = if low == high { format!("at {low}") } else { format!("from {low} to {high}") };
    let param =
        param(logic, moved).map(|name| format!(", which `{name}` tunes,")).unwrap_or_default();
    Some(format!(
        "{} and {} are both true {overlap}: leave a gap by moving the {which}{param} {} {}, as in {}",
        written(first, first.limit),
        written(second, second.limit),
        if fixed.is_upper() { "above" } else { "below" },
        fixed.limit,
        written(moved, beyond),
    ))
}

/// A param that the threshold's limit is worked out from.
fn param<'c>(logic: &Logic<'c>, threshold: &Threshold) -> Option<&'c str> {
    let cells = logic.chart.exprs.reads(threshold.sides).0;
    let mut variables = cells.into_iter().filter_map(|cell| logic.variable(cell));
    variables.find(|variable| variable.role == Role::Param).map(|variable| variable.name.as_str())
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
    let (is_integer, bounds) =
        (logic.chart.exprs[number].shape == Shape::Int, logic.bounds(unknown));
    is_met.then_some(Threshold { number, is_integer, bounds, compare, limit, sides: [left, right] })
}
