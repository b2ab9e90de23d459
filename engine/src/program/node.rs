//! States as a step needs them.

use super::instruction::{compile, start_task};
use super::{ByState, Effect, Instruction, Layout, Term};
use crate::chart::{Chart, State, StateIndex};

pub(crate) struct Node {
    pub parent: Option<StateIndex>,
    /// The column that its entries are stamped in, unless it reads its parent's.
    pub stamp: Option<usize>,
    pub entry: Box<[Instruction]>,
    pub exit: Box<[Instruction]>,
    /// What runs when it is entered without a target inside. A history's runs when it is empty.
    pub initial_do: Box<[Instruction]>,
    /// Whether entering it is all there is to do.
    pub is_plain: bool,
}

/// The `tick` statements of one state.
pub(crate) struct Ticker {
    pub state: StateIndex,
    pub think: Option<usize>,
    pub instructions: Box<[Instruction]>,
}

impl Node {
    pub(super) fn new(chart: &Chart, layout: &Layout, state: &State) -> Node {
        let (setup, timers) = (state.setup.iter(), state.timers.iter());
        let entry = setup.map(|it| &it.1).chain(&state.enter).chain(timers.map(|it| &it.1));
        let start = state.task.into_iter().flat_map(|site| start_task(chart, layout, site));
        let stop = state.task.map(|site| Instruction::Effect(Effect::Stop(site)));
        Node {
            parent: state.parent,
            stamp: (!layout.borrows_stamp[state.id.index()])
                .then(|| layout.stamps[state.id.index()]),
            entry: compile(chart, layout, entry).into_iter().chain(start).collect(),
            exit: stop.into_iter().chain(compile(chart, layout, &state.exit)).collect(),
            initial_do: compile(chart, layout, &state.initial_do),
            is_plain: state.children.is_empty()
                && state.initial_do.is_empty()
                && !chart.is_end(state),
        }
    }
}

impl Ticker {
    pub(super) fn all(chart: &Chart, layout: &Layout) -> ByState<Ticker> {
        let ticker = |state: &State| {
            let instructions = compile(chart, layout, &state.tick);
            (state.id, Ticker { state: state.id, think: state.think, instructions })
        };
        chart.states.iter().filter(|state| !state.tick.is_empty()).map(ticker).collect()
    }
}

/// The tree of one state.
pub(crate) struct Walker {
    pub state: StateIndex,
    pub think: Option<usize>,
    pub wants_step: Term,
    pub on_step: Box<[Instruction]>,
    pub on_think: Box<[Instruction]>,
}

impl Walker {
    pub(super) fn all(chart: &Chart, layout: &Layout) -> ByState<Walker> {
        let walker = |state: &State| {
            let tree = state.tree.as_ref()?;
            let [on_step, on_think] =
                [&tree.step, &tree.think].map(|it| compile(chart, layout, it));
            let wants_step = Term::new(chart, tree.wants_step);
            Some((
                state.id,
                Walker { state: state.id, think: state.think, wants_step, on_step, on_think },
            ))
        };
        chart.states.iter().filter_map(walker).collect()
    }
}
