//! Warnings that follow from the graph of states alone: unreachable states, and cycles without guards.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;

use super::units::Units;
use crate::compile::chart::{
    Chart, EventId, Gate, Pattern, State, StateIndex, Statement, Transition, TransitionIndex,
    Trigger,
};
use crate::{Problem, StateKind, StateRole, Value};

/// How many transitions of one state the search for cycles follows.
const FOLLOWED: usize = 64;

/// The `dead` transitions never fire, and so lead nowhere.
pub(super) fn warnings(
    chart: &Chart,
    dead: &BTreeSet<TransitionIndex>,
    units: &Units,
) -> Vec<Problem> {
    let mut warnings = unreachable_states(chart, dead);
    let heard = cycles(chart)
        .into_iter()
        .filter(|cycle| !units.allows_one_of("cycle", cycle.iter().map(|it| &it.origin)));
    warnings.extend(heard.map(|cycle| cycle_warning(chart, cycle)));
    warnings
}

/// By state: whether anything leads to it.
///
/// Each state has two nodes: it can be active, and it can be entered as a target, which leads on to its initial states.
pub(crate) fn reachable(chart: &Chart, dead: &BTreeSet<TransitionIndex>) -> Vec<bool> {
    let (active, targeted) = (|state: StateIndex| 2 * state.0, |state: StateIndex| 2 * state.0 + 1);
    let mut edges = Vec::new();
    for state in &chart.states {
        edges.push((targeted(state.id), active(state.id)));
        edges.extend(state.parent.map(|parent| (active(state.id), active(parent))));
        edges.extend(state.initial.iter().map(|&initial| (targeted(state.id), targeted(initial))));
        if state.kind == StateKind::Parallel {
            edges.extend(
                chart.real_children(state.id).map(|layer| (active(state.id), targeted(layer))),
            );
        }
        if let Some(parent) =
            state.parent.filter(|_| state.is_history() && state.initial.is_empty())
        {
            edges.push((targeted(state.id), targeted(parent)));
            let first = chart.real_children(parent).next();
            edges.extend(first.map(|first| (targeted(state.id), targeted(first))));
        }
        if state.kind == StateKind::History {
            edges.extend(state.memory.iter().map(|&(child, _)| (active(child), targeted(child))));
        }
    }
    for transition in chart.transitions.iter().filter(|transition| !dead.contains(&transition.id)) {
        edges.extend(
            transition.targets.iter().map(|&target| (active(transition.source), targeted(target))),
        );
    }
    let graph = DiGraph::<(), ()>::from_edges(edges);
    let mut search = Dfs::new(&graph, NodeIndex::from(targeted(StateIndex::ROOT)));
    while search.next(&graph).is_some() {}
    chart.states.iter().map(|state| search.discovered.contains(active(state.id) as usize)).collect()
}

fn unreachable_states(chart: &Chart, dead: &BTreeSet<TransitionIndex>) -> Vec<Problem> {
    let reached = reachable(chart, dead);
    let is_reached = |state: StateIndex| reached[state.index()];
    let lost =
        chart.states.iter().filter(|state| state.role == StateRole::Drawn && !state.is_history());
    let mut is_target = vec![false; chart.states.len()];
    let targets = chart.transitions.iter().flat_map(|transition| &transition.targets);
    targets.for_each(|target| is_target[target.index()] = true);
    let warning = |state: &State| {
        let (cause, remedy) = if is_target[state.id.index()] {
            let remedy = "mend their guards or the way to their states, or remove it";
            ("the transitions to it never fire", remedy)
        } else {
            ("nothing leads to it", "add a transition to it, or remove it")
        };
        let message = format!("the state `{}` is unreachable: {cause}", state.path);
        state.origin.join("name").place(Problem::warning("unreachable", message).remedy(remedy))
    };
    lost.filter(|it| !is_reached(it.id) && it.parent.is_some_and(is_reached)).map(warning).collect()
}

/// Transitions that are sure to fire are nodes, and one leads to those that it is sure to enable.
fn cycles(chart: &Chart) -> Vec<Vec<&Transition>> {
    let sure = sure_transitions(chart);
    let mut by_source: BTreeMap<StateIndex, Vec<usize>> = BTreeMap::new();
    sure.iter().enumerate().for_each(|(index, transition)| {
        by_source.entry(transition.source).or_default().push(index)
    });
    let mut edges = BTreeSet::new();
    for (index, transition) in sure.iter().enumerate() {
        let entered = chart.entered_by(transition);
        let statements = entered
            .iter()
            .flat_map(|&state| &chart.state(state).enter)
            .chain(&transition.statements);
        let raised: Vec<EventId> = statements
            .filter_map(|statement| {
                if let Statement::Raise(call) = statement { Some(call.index) } else { None }
            })
            .collect();
        let is_reaction = transition.targets.is_empty();
        let sources = entered.iter().chain(is_reaction.then_some(&transition.source));
        for &next in sources
            .filter_map(|state| by_source.get(state))
            .flat_map(|list| list.iter().take(FOLLOWED))
        {
            let follows = match &sure[next].trigger {
                Trigger::Events(patterns) => {
                    raised.iter().any(|&event| patterns.contains(&Pattern::Event(event)))
                }
                Trigger::Polled => !is_reaction,
                Trigger::Immediate => true,
            };
            edges.extend(follows.then_some((index as u32, next as u32)));
        }
    }
    let graph = DiGraph::<(), ()>::from_edges(edges);
    let cycles = kosaraju_scc(&graph)
        .into_iter()
        .filter(|cycle| cycle.len() > 1 || graph.contains_edge(cycle[0], cycle[0]));
    cycles.map(|cycle| cycle.iter().map(|node| sure[node.index()]).collect()).collect()
}

/// The drawn transitions without a guard or a timer that no earlier one of their list can keep from firing.
fn sure_transitions(chart: &Chart) -> Vec<&Transition> {
    let mut earlier: Vec<Vec<&Trigger>> = vec![Vec::new(); chart.states.len()];
    let mut sure = Vec::new();
    for transition in chart.transitions.iter().filter(|transition| transition.is_drawn) {
        let is_open = |&(gate, expr): &(Gate, _)| {
            gate == Gate::Guard && chart.exprs.as_constant(expr) == Some(Value::Bool(true))
        };
        let earlier = &mut earlier[transition.source.index()];
        let is_first =
            !earlier.contains(&&transition.trigger) && !earlier.contains(&&Trigger::Immediate);
        if is_first && transition.gates.iter().all(is_open) && transition.holds_in.is_empty() {
            sure.push(transition);
        }
        if is_first && !transition.targets.is_empty() && earlier.len() < FOLLOWED {
            earlier.push(&transition.trigger);
        }
    }
    sure
}

fn cycle_warning(chart: &Chart, mut cycle: Vec<&Transition>) -> Problem {
    cycle.sort_by_key(|transition| transition.id);
    let name = |transition: &&Transition| format!("`{}`", chart.state(transition.source).label());
    let names = cycle.iter().take(8).map(name).collect::<Vec<_>>().join(", ");
    let is_polled = cycle.iter().any(|transition| transition.trigger == Trigger::Polled);
    let effect = if is_polled { "never rests" } else { "never settles" };
    let message = format!("a cycle without guards goes through {names}, so the bot {effect}");
    let remedy = "give one of its transitions a `when`, an `on` or an `after`";
    cycle[0].origin.place(Problem::warning("cycle", message).remedy(remedy))
}
