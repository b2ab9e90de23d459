//! A chart with all that the runtime would otherwise work out on every tick.

pub(crate) mod branches;
mod by_state;
pub(crate) mod circuit;
mod events;
mod guard;
pub(crate) mod instruction;
mod layout;
mod node;
mod peer;
mod restless;
mod route;
mod wakes;

use std::sync::OnceLock;

use branches::Branches;
pub(crate) use by_state::ByState;
use circuit::Circuit;
pub(crate) use events::{Events, Letter};
pub(crate) use guard::{Comparison, Form, Guard, Operand, Term, WideTest, WordTest};
pub(crate) use instruction::{Effect, Instruction};
pub(crate) use layout::{DIRTY, Layout, RUNNING, plane_of};
pub(crate) use node::{Node, Ticker, Walker};
pub(crate) use peer::Source;
pub(crate) use route::{Arrival, List, Plan, Route};
use wakes::Wakes;
pub(crate) use wakes::Woken;

use crate::catalog::Catalog;
use crate::chart::{Chart, Op, Place, State, StateIndex, Trigger};
use crate::digest::NumberMap;
use crate::model::Priority;
use crate::{StateKind, Text};

pub(crate) struct Program {
    pub chart: Chart,
    pub catalog: Catalog,
    pub layout: Layout,
    /// How each expression of type bool is worked out, by its id.
    pub guards: Vec<Guard>,
    /// How many guards are remembered within a step.
    pub memos: usize,
    /// By state.
    pub nodes: Vec<Node>,
    /// By transition.
    pub routes: Vec<Route>,
    pub polled: Plan,
    /// The polled step again, unless the machine is too large for that.
    pub circuit: Option<Circuit>,
    pub immediate: Plan,
    pub wakes: Wakes,
    pub events: Events,
    /// The states that have `tick` statements.
    pub ticking: ByState<Ticker>,
    pub trees: ByState<Walker>,
    pub procedures: Vec<Box<[Instruction]>>,
    /// By event: what runs before a step over it.
    pub preludes: Vec<Box<[Instruction]>>,
    /// What gives hidden cells their values at spawn.
    pub birth: Box<[Instruction]>,
    /// The task site of each state that has one.
    pub working: ByState<usize>,
    /// The states without children, from which `inner` priority starts.
    pub innermost: ByState<StateIndex>,
    /// Each history with its parent, in the order of the parents.
    pub histories: Vec<(StateIndex, StateIndex)>,
    /// A bit for each state in which a bot may have something to do although nothing has changed.
    pub busy: Vec<u64>,
    pub has_layers: bool,
    /// Whether two picks of one bot can clash.
    pub may_clash: bool,
    /// The index of each variable.
    pub variables: NumberMap<Text, usize>,
    /// The variables that name a bot's groups.
    pub groups: Vec<Place>,
    /// Where this machine's own bots keep what it reads of others.
    pub own_peers: Vec<Source>,
    pub reads_peers: bool,
    branches: OnceLock<Branches>,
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
        let is_innermost =
            |state: &&State| state.node.is_none() && chart.real_children(state.id).next().is_none();
        let histories = chart.states.iter().filter(|state| state.is_history());
        let mut histories: Vec<_> =
            histories.filter_map(|state| Some((state.parent?, state.id))).collect();
        histories.sort_unstable();
        let routes = Route::all(&chart, &layout, &guards, &is_restless);
        let has_layers = chart.states.iter().any(|state| state.kind == StateKind::Parallel);
        let program = Program {
            catalog: Catalog::new(&chart),
            nodes: chart.states.iter().map(|state| Node::new(&chart, &layout, state)).collect(),
            may_clash: match chart.priority {
                Priority::Outer => routes.iter().any(|route| route.crosses_layers),
                Priority::Inner => has_layers,
            },
            routes,
            birth: instruction::compile(&chart, &layout, chart.birth.iter().map(|birth| &birth.1)),
            busy: restless::states(&chart, &is_restless),
            polled: plan(Trigger::Polled),
            immediate: plan(Trigger::Immediate),
            events: Events::new(&chart, &is_restless),
            trees: Walker::all(&chart, &layout),
            procedures: chart
                .procedures
                .iter()
                .map(|it| instruction::compile(&chart, &layout, it))
                .collect(),
            preludes: chart
                .events
                .iter()
                .map(|it| instruction::compile(&chart, &layout, &it.prelude))
                .collect(),
            ticking: Ticker::all(&chart, &layout),
            working: chart
                .states
                .iter()
                .filter_map(|state| Some((state.id, state.task?)))
                .collect(),
            innermost: chart.states.iter().filter(is_innermost).map(|s| (s.id, s.id)).collect(),
            histories,
            has_layers,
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
            own_peers: chart.peers.iter().map(|peer| Source::new(&chart, peer)).collect(),
            reads_peers: chart
                .exprs
                .nodes
                .iter()
                .any(|node| matches!(node.op, Op::Peer(..) | Op::Exists(_))),
            chart,
            layout,
            guards,
            memos,
            circuit: None,
            wakes: Wakes::default(),
            branches: OnceLock::new(),
        };
        Program { circuit: Circuit::new(&program), wakes: Wakes::new(&program), ..program }
    }

    /// They are made when a block of few bots first ticks.
    #[inline]
    pub(crate) fn branches(&self) -> &Branches {
        self.branches.get_or_init(|| Branches::new(self))
    }
}
