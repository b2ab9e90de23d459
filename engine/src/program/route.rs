//! Transitions as a step asks them: grouped by what triggers them, and by state.

use std::ops::Range;

use super::{ByState, Guard, Instruction, Layout, Term, instruction};
use crate::StateKind;
use crate::chart::{Chart, Op, StateIndex, Transition, TransitionIndex, Trigger};

/// What picking needs to know of one transition.
pub(crate) struct Route {
    /// What must be true for it to fire or to hold.
    pub early: Box<[Term]>,
    /// What must be true besides for it to fire.
    pub late: Box<[Term]>,
    /// The think interval that it waits for.
    pub think: Option<usize>,
    pub is_reaction: bool,
    /// Whether it can only come to fire for a bot in which something has changed.
    pub needs_change: bool,
    /// Whether it exits states of other layers, and so can clash with their picks.
    pub crosses_layers: bool,
    /// Whether it has more to ask than `early`: it may hold, or has late terms.
    pub has_more: bool,
    /// The states that it exits where they are active.
    pub exits: Range<usize>,
    /// Those of them that it must search for.
    pub searched: Range<usize>,
    /// The innermost of the states around those that it is sure to exit.
    pub left: Option<StateIndex>,
    pub instructions: Box<[Instruction]>,
    pub arrival: Arrival,
}

/// Where a transition starts entering.
#[derive(Clone, Copy)]
pub(crate) enum Arrival {
    Nowhere,
    At(StateIndex),
    /// That state stays active, and is filled again.
    Inside(StateIndex),
}

/// The transitions that one kind of step asks.
pub(crate) struct Plan {
    pub lists: ByState<List>,
    /// For each group of `lists`, the states whose list is restless.
    pub restless: Vec<u64>,
}

/// The transitions that are asked at one state, in order.
pub(crate) struct List {
    pub state: StateIndex,
    pub transitions: Box<[TransitionIndex]>,
    /// Whether its answer can change for a bot in which nothing has.
    pub is_restless: bool,
    pub has_reactions: bool,
    /// Whether a state inside this one has a list too.
    pub has_inner: bool,
}

impl Route {
    pub(super) fn all(
        chart: &Chart,
        layout: &Layout,
        guards: &[Guard],
        is_restless: &[bool],
    ) -> Vec<Route> {
        // One that holds decides whether the rest of its list is asked, and may let go with time.
        let mut has_holder = vec![false; chart.states.len()];
        chart
            .transitions
            .iter()
            .for_each(|t| has_holder[t.asked_at.index()] |= !t.holds_in.is_empty());
        chart
            .transitions
            .iter()
            .map(|t| {
                Route::new(
                    chart,
                    layout,
                    guards,
                    t,
                    !has_holder[t.asked_at.index()] && !is_restless[t.id.index()],
                )
            })
            .collect()
    }

    /// The winner and the loser, if two picks in these places of the order would exit the same state under `outer` priority.
    /// The wider wins, and of equal ones the earlier.
    #[inline]
    pub(crate) fn clash(a: (&Route, usize), b: (&Route, usize)) -> Option<[usize; 2]> {
        let wins = (a.0.exits.len(), b.1) > (b.0.exits.len(), a.1);
        (a.1 != b.1 && a.0.overlaps(b.0)).then_some(if wins { [a.1, b.1] } else { [b.1, a.1] })
    }

    /// Whether both exit some state.
    #[inline]
    pub(crate) fn overlaps(&self, other: &Route) -> bool {
        self.exits.start.max(other.exits.start) < self.exits.end.min(other.exits.end)
    }

    fn new(
        chart: &Chart,
        layout: &Layout,
        guards: &[Guard],
        transition: &Transition,
        needs_change: bool,
    ) -> Route {
        let terms = |is_late: bool| {
            let gates = transition.gates.iter().filter(|gate| gate.0.is_late() == is_late);
            let mut terms = Vec::new();
            gates.for_each(|gate| Term::new(chart, gate.1).spread(guards, &mut terms));
            put_off_costly_timers(chart, guards, &mut terms);
            terms.into()
        };
        let is_layer = |state: &StateIndex| {
            chart.state(*state).parent.is_some_and(|p| chart.state(p).kind == StateKind::Parallel)
        };
        let layer = chart
            .lineage(transition.asked_at)
            .find(is_layer)
            .map(|layer| chart.state(layer).subtree());
        let exits = &transition.exits;
        let (late, (searched, left)): (Box<[Term]>, _) =
            (terms(true), departure(chart, transition));
        Route {
            early: terms(false),
            has_more: !late.is_empty() || !transition.holds_in.is_empty(),
            late,
            exits: exits.clone(),
            searched,
            left,
            instructions: instruction::compile(chart, layout, &transition.statements),
            arrival: arrival(chart, transition),
            think: think(chart, transition),
            is_reaction: transition.targets.is_empty(),
            needs_change,
            crosses_layers: !exits.is_empty()
                && layer.is_some_and(|layer| exits.start < layer.start || exits.end > layer.end),
        }
    }
}

/// Moves the timers that are worked out bot by bot behind the cheap terms that follow them. The game is asked no more often for it.
fn put_off_costly_timers(chart: &Chart, guards: &[Guard], terms: &mut [Term]) {
    let is_cheap = |term: &Term| guards[term.id.0 as usize].is_cheap;
    let is_timer = |term: &Term| matches!(chart.exprs[term.id].op, Op::Every(..) | Op::Elapsed(..));
    for run in terms.split_mut(|term| !is_cheap(term) && !is_timer(term)) {
        run.sort_by_key(|term| !is_cheap(term));
    }
}

/// Splits the exits: the line above the source needs no search, unless there are layers beside it.
fn departure(chart: &Chart, transition: &Transition) -> (Range<usize>, Option<StateIndex>) {
    let exits = &transition.exits;
    let line =
        chart.lineage(transition.asked_at).take_while(|state| exits.contains(&state.index()));
    let mut bottom = None;
    for state in line.map(|state| chart.state(state)) {
        if bottom.is_none() || state.kind == StateKind::Parallel {
            bottom = Some(state);
        }
    }
    let refills_layers =
        transition.inside.is_some_and(|domain| chart.state(domain).kind == StateKind::Parallel);
    match bottom.filter(|_| !refills_layers) {
        Some(state) => (state.descendants(), Some(state.id)),
        None => (exits.clone(), None),
    }
}

fn arrival(chart: &Chart, transition: &Transition) -> Arrival {
    let Some(&target) = transition.targets.first() else { return Arrival::Nowhere };
    let is_exited = |state: &StateIndex| transition.exits.contains(&state.index());
    let top = chart.lineage(target).take_while(is_exited).last().map(|top| chart.state(top));
    match (transition.inside, top) {
        (Some(domain), _) => Arrival::Inside(domain),
        (None, Some(top)) => {
            top.parent.filter(|_| top.is_history()).map_or(Arrival::At(top.id), Arrival::Inside)
        }
        (None, None) => Arrival::Inside(target),
    }
}

pub(super) fn plan(
    chart: &Chart,
    is_restless: &[bool],
    ids: impl Iterator<Item = TransitionIndex>,
) -> Plan {
    let mut transitions: Vec<&Transition> = ids.map(|id| chart.transition(id)).collect();
    // One that a parallel state hands to a layer stands at the top of that list.
    transitions.sort_by_key(|transition| (transition.asked_at, transition.source, transition.id));
    transitions.dedup_by_key(|transition| transition.id);
    let lists: Vec<&[&Transition]> =
        transitions.chunk_by(|a, b| a.asked_at == b.asked_at).collect();
    let lists = lists.iter().enumerate().map(|(index, list)| {
        let state = list[0].asked_at;
        let has_inner =
            lists.get(index + 1).is_some_and(|next| chart.holds(state, next[0].asked_at));
        let transitions = list.iter().map(|transition| transition.id).collect();
        (
            state,
            List {
                state,
                transitions,
                is_restless: list.iter().any(|transition| is_restless[transition.id.index()]),
                has_reactions: list.iter().any(|transition| transition.targets.is_empty()),
                has_inner,
            },
        )
    });
    let lists: ByState<List> = lists.collect();
    let restless = lists.groups.iter().map(|group| {
        let is_restless =
            |&bit: &usize| group.states >> bit & 1 == 1 && lists.entry(group, bit).is_restless;
        (0..64).filter(is_restless).fold(0, |bits, bit| bits | 1 << bit)
    });
    Plan { restless: restless.collect(), lists }
}

pub(super) fn think(chart: &Chart, transition: &Transition) -> Option<usize> {
    chart.state(transition.source).think.filter(|_| transition.trigger == Trigger::Polled)
}
