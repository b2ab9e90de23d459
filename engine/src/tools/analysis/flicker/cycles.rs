//! Looks for cycles of transitions that can all fire on the same inputs, the shortest first.

use std::collections::{BTreeSet, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::example::Example;
use super::{Detector, advice, entry_state, is_eventless, written_by};
use crate::compile::chart::{CellId, Chart, Op, StateIndex, Transition};
use crate::tools::analysis::logic::{Formula, GaveUp, Moment};
use crate::tools::analysis::{Analysis, effects, picking};

/// The most transitions in a cycle.
const LONGEST_CYCLE: usize = 8;

/// Transitions that can fire one after another. The first has the least id, so that each cycle is met once.
struct Path<'c> {
    transitions: Vec<&'c Transition>,
    /// All but the first fire.
    formula: Formula,
    written: BTreeSet<CellId>,
}

/// Which eventless transitions can follow which.
struct Successors<'c> {
    /// For each transition, the states whose lists are asked after it has fired.
    lists_after: Vec<Vec<StateIndex>>,
    /// Transitions in one cycle have the same number here.
    component: Vec<usize>,
    /// Whether a transition's gates depend on nothing that the machine changes.
    is_invariant: Vec<bool>,
    eventless: Vec<&'c Transition>,
}

pub(super) fn cycles<'c>(cx: &mut Analysis<'c>, detector: &mut Detector<'c>) {
    let successors = Successors::new(cx.chart);
    let start = |&first: &&'c Transition| Path {
        transitions: vec![first],
        formula: Formula::TRUE,
        written: written_by(cx.chart, first.source, first),
    };
    let mut paths: VecDeque<Path<'c>> = successors.eventless.iter().map(start).collect();
    let mut undecided = BTreeSet::new();
    while let Some(path) = paths.pop_front() {
        if path.transitions.iter().any(|transition| detector.excluded.contains(&transition.id)) {
            continue;
        }
        let longer = follow(cx, detector, &successors, &path);
        if longer.is_ok() || undecided.insert(path.transitions[0].id) {
            paths.extend(
                cx.decide("flicker", &path.transitions[0].origin, longer).unwrap_or_default(),
            );
        }
    }
}

/// Reports `path` if it closes into a cycle that flickers, and else returns the paths that are one longer.
fn follow<'c>(
    cx: &mut Analysis<'c>,
    detector: &mut Detector<'c>,
    successors: &Successors<'c>,
    path: &Path<'c>,
) -> Result<Vec<Path<'c>>, GaveUp> {
    let chart = cx.chart;
    let (first, last) = (path.transitions[0], path.transitions[path.transitions.len() - 1]);
    let (here, lists) = (entry_state(chart, last), &successors.lists_after[last.id.index()]);
    detector.logic.spend(lists.len())?;
    let moves = |transition: &Transition| {
        !transition.holds_in.iter().any(|&target| chart.holds(target, here))
    };
    if lists.contains(&first.asked_at)
        && moves(first)
        && try_cycle(cx, detector, &path.transitions)?
    {
        return Ok(Vec::new());
    }
    let mut longer = Vec::new();
    let mut needs = None;
    for &state in lists.iter().filter(|_| path.transitions.len() < LONGEST_CYCLE) {
        // On unchanged inputs a list has one winner, unless its guards look at what the machine changes.
        let is_invariant = |it: &Transition| successors.is_invariant[it.id.index()];
        let known = || path.transitions.iter();
        let has_winner = known().any(|known| known.asked_at == state && is_invariant(known));
        detector.logic.spend(1 + cx.lists.at(state).len() / 4)?;
        for &next in cx.lists.at(state) {
            if next.id <= first.id
                || (has_winner && is_invariant(next))
                || successors.component[next.id.index()] != successors.component[first.id.index()]
                || !moves(next)
                || known().any(|it| entry_state(chart, it) == entry_state(chart, next))
            {
                continue;
            }
            let needs = *needs.get_or_insert_with(|| {
                let start = first_guard(detector, first, successors);
                detector.logic.go_to(Moment { state: here, written: path.written.clone() });
                detector.logic.all([start, path.formula])
            });
            let fires = picking::fires(&mut detector.logic, next);
            if detector.logic.is_possible(&[needs, fires])? {
                let mut written = written_by(chart, here, next);
                written.extend(&path.written);
                detector.logic.spend(32 + written.len())?;
                let transitions = path.transitions.iter().copied().chain([next]).collect();
                let formula = detector.logic.all([path.formula, fires]);
                longer.push(Path { transitions, formula, written });
            }
        }
    }
    Ok(longer)
}

/// Warns if the runtime goes round `cycle` with some values, and says whether it does.
fn try_cycle<'c>(
    cx: &mut Analysis<'c>,
    detector: &mut Detector<'c>,
    cycle: &[&'c Transition],
) -> Result<bool, GaveUp> {
    let chart = cx.chart;
    if cycle.iter().all(|it| it.gates.is_empty() && it.holds_in.is_empty()) {
        // That is a `cycle`, which loading reports.
        return Ok(false);
    }
    let start = entry_state(chart, cycle[cycle.len() - 1]);
    let (mut moment, mut needs, mut preferences) =
        (Moment { state: start, written: BTreeSet::new() }, Vec::new(), Vec::new());
    for &transition in cycle {
        detector.logic.go_to(moment.clone());
        needs.push(cx.lists.wins(&mut detector.logic, transition)?);
        preferences.push(cx.lists.rests(&mut detector.logic, moment.state, Some(transition))?);
        moment.written.extend(written_by(chart, moment.state, transition));
        moment.state = entry_state(chart, transition);
    }
    let Some(any) = detector.logic.solve(&needs)? else { return Ok(false) };
    needs.append(&mut preferences);
    let undisturbed = detector.logic.solve(&needs)?.filter(|model| *model != any);
    for model in std::iter::once(any).chain(undisturbed) {
        let example = Example::new(&detector.logic, &model, start);
        if detector.replay.keeps_cycling(&mut detector.logic, &example, cycle)? {
            let (origin, problem) = advice::cycle(&mut detector.logic, cycle, &model, &example);
            if is_in_play(cx, cycle, &moment.written) {
                cx.warn_of_all(cycle.iter().map(|it| &it.origin), origin, problem);
            }
            detector.excluded.extend(cycle.iter().map(|transition| transition.id));
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether play may bring a bot into `cycle` while those of its guards are true that going round does not change.
fn is_in_play(cx: &mut Analysis, cycle: &[&Transition], written: &BTreeSet<CellId>) -> bool {
    let exprs = &cx.chart.exprs;
    let changes = |op: &Op| match op {
        Op::Load(place) => written.contains(&place.cell),
        Op::Active(_) | Op::Dt(_) => true,
        _ => op.timed_state().is_some(),
    };
    let conjuncts = |guard| {
        if let Op::All(parts) = &exprs[guard].op { parts.to_vec() } else { vec![guard] }
    };
    let guards = cycle.iter().filter_map(|transition| transition.guard()).flat_map(conjuncts);
    let guards = guards.filter(|&guard| !exprs.terms([guard]).any(changes)).collect();
    cx.search.may_rest(cycle.iter().map(|transition| transition.source).collect(), guards)
}

/// What can be said about the first transition while the rest of the cycle, and so the state that it leaves, is unknown.
fn first_guard(
    detector: &mut Detector<'_>,
    first: &Transition,
    successors: &Successors<'_>,
) -> Formula {
    let chart = detector.logic.chart;
    if !successors.is_invariant[first.id.index()]
        && !chart.state(first.asked_at).children.is_empty()
    {
        return Formula::TRUE;
    }
    detector.logic.go_to(Moment { state: first.asked_at, written: BTreeSet::new() });
    picking::enabled(&mut detector.logic, first)
}

impl<'c> Successors<'c> {
    fn new(chart: &'c Chart) -> Successors<'c> {
        let eventless: Vec<&Transition> =
            chart.transitions.iter().filter(|transition| is_eventless(transition)).collect();
        let mut lists_after = vec![Vec::new(); chart.transitions.len()];
        // Transitions are the first nodes and states the rest, which keeps the edges few.
        let node = |state: StateIndex| (chart.transitions.len() + state.index()) as u32;
        let mut edges = Vec::new();
        for transition in &eventless {
            let mut lists = chart.entered_by(transition);
            lists.extend(chart.lineage(entry_state(chart, transition)));
            lists.sort();
            lists.dedup();
            edges.push((node(transition.asked_at), transition.id.0));
            edges.extend(lists.iter().map(|&state| (transition.id.0, node(state))));
            lists_after[transition.id.index()] = lists;
        }
        let mut component = vec![usize::MAX; chart.transitions.len() + chart.states.len()];
        for (number, nodes) in
            kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)).into_iter().enumerate()
        {
            nodes.into_iter().for_each(|node| component[node.index()] = number);
        }
        Successors { lists_after, component, is_invariant: invariant_transitions(chart), eventless }
    }
}

fn invariant_transitions(chart: &Chart) -> Vec<bool> {
    let written = effects::written(chart);
    let mut is_invariant: Vec<bool> = Vec::new();
    for node in &chart.exprs.nodes {
        is_invariant.push(match &node.op {
            Op::Load(place) => !written.contains(&place.cell),
            Op::Active(_) => false,
            op => {
                op.timed_state().is_none() && op.parts().all(|part| is_invariant[part.0 as usize])
            }
        });
    }
    let has_invariant_gates =
        |it: &Transition| it.gates.iter().all(|it| is_invariant[it.1.0 as usize]);
    chart.transitions.iter().map(has_invariant_gates).collect()
}
