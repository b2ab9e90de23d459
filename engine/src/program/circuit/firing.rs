//! Wires what the picks exit, do and enter, state by state.

use std::collections::BTreeMap;

use super::picking::Pick;
use super::wiring::{Signal, Wire, Wiring};
use super::{Action, Gate, Plane};
use crate::StateKind;
use crate::chart::StateIndex;
use crate::program::{Arrival, Instruction, Program, plane_of};

pub(super) fn wire(program: &Program, picks: &[Pick], wiring: &mut Wiring) {
    exits(program, picks, wiring);
    for &(transition, lanes) in picks {
        run(
            &program.routes[transition.index()].instructions,
            Action::Do(transition),
            lanes,
            wiring,
        );
    }
    entries(program, picks, wiring);
}

fn run(instructions: &[Instruction], action: Action, lanes: Wire, wiring: &mut Wiring) {
    if !instructions.is_empty() {
        wiring.act(action, lanes, instructions.iter().all(Instruction::is_blind));
    }
}

fn exits(program: &Program, picks: &[Pick], wiring: &mut Wiring) {
    let states = &program.chart.states;
    // By state: the picks that exit it and not its parent.
    let mut outermost = vec![Vec::new(); states.len()];
    for &(transition, lanes) in picks {
        let mut exits = program.routes[transition.index()].exits.clone();
        if program.histories.iter().any(|(parent, _)| exits.contains(&parent.index())) {
            wiring.act(Action::RecordHistories(transition), lanes, false);
        }
        while !exits.is_empty() {
            outermost[exits.start].push(lanes);
            exits.start = states[exits.start].subtree().end;
        }
    }
    let mut leaving: Vec<Option<Wire>> = Vec::new();
    for (state, picks) in states.iter().zip(outermost) {
        let with_parent = state.parent.and_then(|parent| leaving[parent.index()]);
        leaving.push(wiring.union(picks.into_iter().chain(with_parent)));
    }
    for (state, lanes) in states.iter().zip(leaving).rev().filter(|it| !it.0.is_history()) {
        let (Some(lanes), plane) = (lanes, plane_of(state.id)) else { continue };
        let inside = wiring.keep(lanes, Signal::plane(plane));
        run(&program.nodes[state.id.index()].exit, Action::Exit(state.id), inside, wiring);
        wiring.update(Gate::Leave(lanes, plane as Plane));
    }
}

fn entries(program: &Program, picks: &[Pick], wiring: &mut Wiring) {
    let mut entering: BTreeMap<StateIndex, Vec<Wire>> = BTreeMap::new();
    let (mut actions, mut fired) = (Vec::new(), Vec::new());
    for &(transition, lanes) in picks {
        let (targets, mut entered) = (&program.chart.transition(transition).targets, Vec::new());
        match program.routes[transition.index()].arrival {
            Arrival::Nowhere => {}
            Arrival::At(top) if foresee(program, top, targets, &mut entered) => {
                entered
                    .into_iter()
                    .for_each(|state| entering.entry(state).or_default().push(lanes));
                if program.nodes[top.index()].stamp.is_some() {
                    continue;
                }
            }
            Arrival::At(top) | Arrival::Inside(top) => {
                actions.push((top, Action::Arrive(transition), lanes))
            }
        }
        fired.push(lanes);
    }
    let mut stamped: BTreeMap<usize, Vec<Wire>> = BTreeMap::new();
    for (state, picks) in entering {
        let Some(lanes) = wiring.union(picks) else { continue };
        actions.push((state, Action::Enter(state), lanes));
        if let Some(column) = program.nodes[state.index()].stamp {
            stamped.entry(column).or_default().push(lanes);
        }
    }
    for (column, states) in stamped {
        let Some(lanes) = wiring.union(states) else { continue };
        wiring.act(Action::Stamp(column), lanes, true);
        fired.push(lanes);
    }
    if let Some(fired) = wiring.union(fired) {
        wiring.act(Action::Touch, fired, true);
    }
    actions.sort_by_key(|action| action.0);
    for (state, action, lanes) in actions {
        if let Action::Enter(_) = action {
            wiring.update(Gate::Join(lanes, plane_of(state) as Plane));
            run(&program.nodes[state.index()].entry, action, lanes, wiring);
        } else {
            wiring.act(action, lanes, false);
        }
    }
}

/// Lists `id` and what is entered inside it. It fails where there is more to entering than that.
fn foresee(
    program: &Program,
    id: StateIndex,
    targets: &[StateIndex],
    list: &mut Vec<StateIndex>,
) -> bool {
    let (chart, state) = (&program.chart, program.chart.state(id));
    let is_inside = |target: &&StateIndex| state.descendants().contains(&target.index());
    let is_aimed = targets.iter().any(|target| is_inside(&target));
    let targets = if is_aimed { targets } else { &state.initial };
    if targets.iter().any(|&target| chart.state(target).is_history())
        || !is_aimed && (!state.initial_do.is_empty() || chart.is_end(state))
    {
        return false;
    }
    if state
        .initial
        .iter()
        .any(|&it| chart.lineage(it).any(|it| it > id && chart.state(it).is_eligible.is_some()))
    {
        return false;
    }
    list.push(id);
    let (mut children, aim) = (chart.real_children(id), targets.iter().find(is_inside));
    let enter = |child| foresee(program, child, targets, list);
    match state.kind {
        StateKind::Parallel => children.all(enter),
        _ => children.find(|&it| aim.is_none_or(|&aim| chart.holds(it, aim))).is_none_or(enter),
    }
}
