//! Tasks that run at the same time and need the same part of the body.

use std::collections::{BTreeMap, BTreeSet};

use super::Analysis;
use super::dead_ends::are_side_by_side;
use super::logic::Logic;
use crate::compile::chart::{Chart, StateIndex};
use crate::{Origin, Problem, StateKind, StateRole};

pub(super) fn task_conflicts(cx: &mut Analysis) {
    let chart = cx.chart;
    let mut by_need: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, site) in chart.task_sites.iter().enumerate() {
        chart.tasks[site.task]
            .needs
            .iter()
            .for_each(|need| by_need.entry(need).or_default().push(index));
    }
    let (mut logic, mut named) = (Logic::general(chart), BTreeSet::new());
    for (need, sites) in by_need {
        // The pairs of sites, by the two branches in which they part.
        let mut rivals: BTreeMap<[StateIndex; 2], [BTreeSet<usize>; 2]> = BTreeMap::new();
        for (index, &second) in sites.iter().enumerate() {
            if cx.decide("tasks", &place(chart, second), logic.spend(index)).is_none() {
                break;
            }
            for &first in &sites[..index] {
                let mut pair = [first, second];
                pair.sort_by_key(|&site| chart.task_sites[site].state);
                if let Some(branches) =
                    branches(chart, pair.map(|site| chart.task_sites[site].state))
                {
                    rivals
                        .entry(branches)
                        .or_default()
                        .iter_mut()
                        .zip(pair)
                        .for_each(|(side, site)| _ = side.insert(site));
                }
            }
        }
        for sides in rivals.into_values() {
            if let Some(pair) =
                first_rivals(cx, sides.map(Vec::from_iter)).filter(|&pair| named.insert(pair))
            {
                warn_of_rivals(cx, need, pair);
            }
        }
    }
}

/// Two sites that neither allows the warning, nor play keeps apart.
fn first_rivals(cx: &mut Analysis, sides: [Vec<usize>; 2]) -> Option<[usize; 2]> {
    let is_heard = |site: &usize| !cx.built.allows("task-conflict", [&place(cx.chart, *site)]);
    let [firsts, seconds] = sides.map(|side| Vec::from_iter(side.into_iter().filter(is_heard)));
    let mut meet = |a: &[usize], b: &[usize]| {
        !a.is_empty() && !b.is_empty() && cx.search.may_run_together(a, b)
    };
    meet(&firsts, &seconds).then_some(())?;
    let first = *firsts.iter().find(|&&first| firsts.len() == 1 || meet(&[first], &seconds))?;
    Some([first, *seconds.iter().find(|&&second| seconds.len() == 1 || meet(&[first], &[second]))?])
}

fn warn_of_rivals(cx: &mut Analysis, need: &str, pair: [usize; 2]) {
    let (chart, states) = (cx.chart, pair.map(|site| cx.chart.task_sites[site].state));
    let owner = |state| {
        chart.lineage(state).map(|it| chart.state(it)).find(|it| it.role == StateRole::Drawn)
    };
    let [first, second] = [0, 1].map(|side| {
        let task = &chart.tasks[chart.task_sites[pair[side]].task].name;
        format!("`{task}` in `{}`", owner(states[side]).map_or("/", |state| state.label()))
    });
    let are_layers = are_side_by_side(chart, states[0], states[1])
        && owner(states[0]).map(|it| it.id) != owner(states[1]).map(|it| it.id);
    let (who, remedy) = match are_layers {
        true => (
            "two layers",
            "let one layer own it, or have each keep out of the other's way with `in(...)`",
        ),
        false => ("one state", "run them one after the other"),
    };
    let message =
        format!("{who} can run tasks that need `{need}` at the same time: {first} and {second}");
    cx.warn_of_all(
        [],
        &place(chart, pair[1]),
        Problem::warning("task-conflict", message).remedy(remedy),
    );
}

/// If both can be active at once: the children of the parallel state that they are in, or else the outer one twice.
fn branches(chart: &Chart, [a, b]: [StateIndex; 2]) -> Option<[StateIndex; 2]> {
    let fork = chart.lineage(a).find(|&above| chart.holds(above, b))?;
    let branch = |state| chart.lineage(state).find(|&it| chart.state(it).parent == Some(fork));
    if fork == a {
        Some([a; 2])
    } else {
        (chart.state(fork).kind == StateKind::Parallel).then_some([branch(a)?, branch(b)?])
    }
}

fn place(chart: &Chart, site: usize) -> Origin {
    let state = chart.state(chart.task_sites[site].state);
    if state.role == StateRole::Drawn { state.origin.join("task") } else { state.origin.clone() }
}
