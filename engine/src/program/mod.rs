//! A chart with all that the runtime would otherwise work out on every tick.

mod by_state;
mod events;
mod guard;
mod layout;
mod restless;
mod route;

pub(crate) use by_state::ByState;
pub(crate) use events::{Events, Letter};
pub(crate) use guard::{Form, Guard, Operand, Term, WideTest, WordTest};
pub(crate) use layout::{DIRTY, Layout, RUNNING, Stamp, plane_of};
pub(crate) use route::{List, Plan, Route};

use crate::chart::{Chart, Op, Place, Trigger};
use crate::digest::NumberMap;
use crate::{State, StateId, StateKind, Text};

pub(crate) struct Program {
    pub chart: Chart,
    pub layout: Layout,
    /// How each expression of type bool is worked out, by its id.
    pub guards: Vec<Guard>,
    /// How many guards are remembered within a step.
    pub memos: usize,
    /// By transition.
    pub routes: Vec<Route>,
    pub polled: Plan,
    pub immediate: Plan,
    pub events: Events,
    /// The states that have `tick` statements.
    pub ticking: ByState<StateId>,
    /// The task site of each state that has one.
    pub working: ByState<usize>,
    /// The states without children, from which `inner` priority starts.
    pub innermost: ByState<StateId>,
    /// By state: its children that are histories.
    pub histories: Vec<Box<[StateId]>>,
    pub has_layers: bool,
    pub has_histories: bool,
    /// The index of each variable.
    pub variables: NumberMap<Text, usize>,
    /// The variables that name a bot's groups.
    pub groups: Vec<Place>,
    /// Where this machine keeps what it reads of other bots, if it publishes that itself.
    pub own_peers: Vec<Option<Place>>,
    pub reads_peers: bool,
}

impl Program {
    pub(crate) fn new(chart: Chart) -> Program {
        let layout = Layout::new(&chart);
        let (guards, memos) = guard::compile(&chart, &layout);
        let is_restless = restless::transitions(&chart);
        let plan = |trigger: Trigger| {
            route::plan(
                &chart,
                &is_restless,
                chart.transitions.iter().filter(|t| t.trigger == trigger).map(|t| t.id),
            )
        };
        let states_where = |keep: &dyn Fn(&State) -> bool| {
            chart.states.iter().filter(|s| keep(s)).map(|s| (s.id, s.id)).collect()
        };
        let histories = |state: &State| {
            state
                .children
                .iter()
                .copied()
                .filter(|&child| chart.state(child).is_history())
                .collect()
        };
        Program {
            routes: Route::all(&chart, &is_restless),
            polled: plan(Trigger::Polled),
            immediate: plan(Trigger::Immediate),
            events: Events::new(&chart, &is_restless),
            ticking: states_where(&|state| !state.tick.is_empty()),
            working: chart
                .states
                .iter()
                .filter_map(|state| Some((state.id, state.task?)))
                .collect(),
            innermost: states_where(&|state| chart.real_children(state.id).next().is_none()),
            histories: chart.states.iter().map(histories).collect(),
            has_layers: chart.states.iter().any(|state| state.kind == StateKind::Parallel),
            has_histories: chart.states.iter().any(State::is_history),
            variables: chart
                .variables
                .iter()
                .enumerate()
                .map(|(index, variable)| (variable.key, index))
                .collect(),
            groups: chart
                .variables
                .iter()
                .filter(|variable| variable.is_group)
                .map(|variable| variable.place)
                .collect(),
            own_peers: chart.peers.iter().map(|peer| chart.published(peer)).collect(),
            reads_peers: chart
                .exprs
                .nodes
                .iter()
                .any(|node| matches!(node.op, Op::Peer(..) | Op::Exists(_))),
            chart,
            layout,
            guards,
            memos,
        }
    }
}
