//! Looks for rings of transitions that can all fire on the same inputs, the shortest first.

use std::collections::{BTreeSet, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::example::Example;
use super::{Hunt, advice, is_prompt, landing, written_by};
use crate::analysis::logic::{Formula, GaveUp, Moment};
use crate::analysis::{Analysis, effects, picking};
use crate::chart::{CellId, Chart, Op, StateIndex, Transition};

/// The most transitions in a ring.
const LONGEST_RING: usize = 8;

/// Transitions that can fire one after another. The first has the least id, so that each ring is met once.
struct Path<'c> {
    transitions: Vec<&'c Transition>,
    /// All but the first fire.
    formula: Formula,
    written: BTreeSet<CellId>,
}

/// Which prompt transitions can follow which.
struct Routes<'c> {
    /// For each transition, the states whose lists are asked after it has fired.
    lists_after: Vec<Vec<StateIndex>>,
    /// Transitions in one ring have the same number here.
    component: Vec<usize>,
    /// Whether a transition's gates depend on nothing that the machine changes.
    is_steady: Vec<bool>,
    prompt: Vec<&'c Transition>,
}

impl<'c> Analysis<'c> {
    pub(super) fn rings(&mut self, hunt: &mut Hunt<'c>) {
        let routes = Routes::new(self.chart);
        let start = |&first: &&'c Transition| Path {
            transitions: vec![first],
            formula: Formula::TRUE,
            written: written_by(self.chart, first.source, first),
        };
        let mut paths: VecDeque<Path<'c>> = routes.prompt.iter().map(start).collect();
        let mut undecided = BTreeSet::new();
        while let Some(path) = paths.pop_front() {
            if path.transitions.iter().any(|transition| hunt.settled.contains(&transition.id)) {
                continue;
            }
            let longer = self.follow(hunt, &routes, &path);
            if longer.is_ok() || undecided.insert(path.transitions[0].id) {
                paths.extend(
                    self.decide("flicker", &path.transitions[0].origin, longer).unwrap_or_default(),
                );
            }
        }
    }

    /// Reports `path` if it closes into a ring that flickers, and else returns the paths that are one longer.
    fn follow(
        &mut self,
        hunt: &mut Hunt<'c>,
        routes: &Routes<'c>,
        path: &Path<'c>,
    ) -> Result<Vec<Path<'c>>, GaveUp> {
        let chart = self.chart;
        let (first, last) = (path.transitions[0], path.transitions[path.transitions.len() - 1]);
        let (here, lists) = (landing(chart, last), &routes.lists_after[last.id.index()]);
        hunt.logic.spend(lists.len())?;
        let moves = |transition: &Transition| {
            !transition.holds_in.iter().any(|&target| chart.holds(target, here))
        };
        if lists.contains(&first.asked_at)
            && moves(first)
            && self.try_ring(hunt, &path.transitions)?
        {
            return Ok(Vec::new());
        }
        let mut longer = Vec::new();
        let mut needs = None;
        for &state in lists.iter().filter(|_| path.transitions.len() < LONGEST_RING) {
            // On unchanged inputs a list has one winner, unless its guards look at what the machine changes.
            let steady_winner = path
                .transitions
                .iter()
                .any(|known| known.asked_at == state && routes.is_steady[known.id.index()]);
            hunt.logic.spend(1 + self.lists.at(state).len() / 4)?;
            for &next in self.lists.at(state) {
                if next.id <= first.id
                    || (steady_winner && routes.is_steady[next.id.index()])
                    || routes.component[next.id.index()] != routes.component[first.id.index()]
                    || !moves(next)
                    || path
                        .transitions
                        .iter()
                        .any(|known| landing(chart, known) == landing(chart, next))
                {
                    continue;
                }
                let needs = *needs.get_or_insert_with(|| {
                    let start = opening(hunt, first, routes);
                    hunt.logic.go_to(Moment { state: here, written: path.written.clone() });
                    hunt.logic.all([start, path.formula])
                });
                let fires = picking::fires(&mut hunt.logic, next);
                if hunt.logic.is_possible(&[needs, fires])? {
                    let mut written = written_by(chart, here, next);
                    written.extend(&path.written);
                    hunt.logic.spend(32 + written.len())?;
                    let transitions = path.transitions.iter().copied().chain([next]).collect();
                    longer.push(Path {
                        transitions,
                        formula: hunt.logic.all([path.formula, fires]),
                        written,
                    });
                }
            }
        }
        Ok(longer)
    }

    /// Warns if the runtime goes round `ring` with some values, and says whether it does.
    fn try_ring(&mut self, hunt: &mut Hunt<'c>, ring: &[&'c Transition]) -> Result<bool, GaveUp> {
        let chart = self.chart;
        if ring
            .iter()
            .all(|transition| transition.gates.is_empty() && transition.holds_in.is_empty())
        {
            // That is a `cycle`, which loading reports.
            return Ok(false);
        }
        let start = landing(chart, ring[ring.len() - 1]);
        let (mut moment, mut needs, mut wishes) =
            (Moment { state: start, written: BTreeSet::new() }, Vec::new(), Vec::new());
        for &transition in ring {
            hunt.logic.go_to(moment.clone());
            needs.push(self.lists.wins(&mut hunt.logic, transition)?);
            wishes.push(self.lists.rests(&mut hunt.logic, moment.state, Some(transition))?);
            moment.written.extend(written_by(chart, moment.state, transition));
            moment.state = landing(chart, transition);
        }
        let Some(any) = hunt.logic.solve(&needs)? else { return Ok(false) };
        needs.append(&mut wishes);
        let undisturbed = hunt.logic.solve(&needs)?.filter(|model| *model != any);
        for model in std::iter::once(any).chain(undisturbed) {
            let example = Example::new(&hunt.logic, &model, start);
            if hunt.replay.goes_round(&mut hunt.logic, &example, ring)? {
                let (origin, problem) = advice::ring(&mut hunt.logic, ring, &model, &example);
                self.warn_of_all(ring.iter().map(|it| &it.origin), origin, problem);
                hunt.settled.extend(ring.iter().map(|transition| transition.id));
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// What is known of the first transition before the ring, and so the state that it leaves, is.
fn opening(hunt: &mut Hunt<'_>, first: &Transition, routes: &Routes<'_>) -> Formula {
    let chart = hunt.logic.chart;
    if !routes.is_steady[first.id.index()] && !chart.state(first.asked_at).children.is_empty() {
        return Formula::TRUE;
    }
    hunt.logic.go_to(Moment { state: first.asked_at, written: BTreeSet::new() });
    picking::enabled(&mut hunt.logic, first)
}

impl<'c> Routes<'c> {
    fn new(chart: &'c Chart) -> Routes<'c> {
        let prompt: Vec<&Transition> =
            chart.transitions.iter().filter(|transition| is_prompt(transition)).collect();
        let mut lists_after = vec![Vec::new(); chart.transitions.len()];
        // Transitions are the first nodes and states the rest, which keeps the edges few.
        let node = |state: StateIndex| (chart.transitions.len() + state.index()) as u32;
        let mut edges = Vec::new();
        for transition in &prompt {
            let mut lists: Vec<StateIndex> = chart
                .lineage(landing(chart, transition))
                .chain(chart.entered_by(transition))
                .collect();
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
        Routes { lists_after, component, is_steady: steady_transitions(chart), prompt }
    }
}

fn steady_transitions(chart: &Chart) -> Vec<bool> {
    let lists = chart.states.iter().flat_map(|state| [&state.enter, &state.tick, &state.exit]);
    let lists = lists.chain(chart.transitions.iter().map(|transition| &transition.statements));
    let written: BTreeSet<CellId> =
        lists.flat_map(|statements| effects::writes(statements)).map(|write| write.cell).collect();
    let mut is_steady: Vec<bool> = Vec::new();
    for node in &chart.exprs.nodes {
        is_steady.push(match &node.op {
            Op::Load(place) => !written.contains(&place.cell),
            Op::Active(_) => false,
            op => op.timed_state().is_none() && op.parts().all(|part| is_steady[part.0 as usize]),
        });
    }
    chart
        .transitions
        .iter()
        .map(|transition| transition.gates.iter().all(|gate| is_steady[gate.1.0 as usize]))
        .collect()
}
