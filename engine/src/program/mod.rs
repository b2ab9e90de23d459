//! A chart compiled: where each value lives, and the code that runs a bot.

mod compile;
mod events;
mod instruction;
mod layout;
mod peer;
mod plan;
mod sharing;

use std::sync::OnceLock;

pub(crate) use compile::{Moves, Routines, StateMoves};
pub(crate) use events::{Events, Letter};
pub(crate) use instruction::{
    Ask, Batch, Code, Comparison, Effect, Instruction, Label, Occasion, Operation, Period, Reading,
    Wide, Word,
};
pub(crate) use layout::{
    Column, Columns, HALTED, Layout, PAUSED, Plane, RUNNING, UNSETTLED, plane_of,
};
pub(crate) use peer::Source;
pub(crate) use plan::{Plans, resolve_conflicts, think_of};
use sharing::Sharing;

use crate::base::digest::NumberMap;
use crate::compile::catalog::Catalog;
use crate::compile::chart::{Chart, ExprId, Op, Shape};
use crate::{Role, Text, Type, Value, Var, Variable};

pub(crate) struct Program {
    pub chart: Chart,
    pub catalog: Catalog,
    pub layout: Layout,
    sharing: Sharing,
    pub plans: Plans,
    pub events: Events,
    pub code: Code,
    pub routines: Routines,
    /// Enters the root and its defaults.
    pub start: Label,
    moves: OnceLock<Moves>,
    rules: OnceLock<Vec<RuleCode>>,
    /// In the chart's order.
    pub sites: Vec<Site>,
    /// The bots in which a task has ended since the last tick, if there are tasks.
    pub task_ended: Option<Plane>,
    pub slots: Vec<Slot>,
    /// The index of each variable.
    pub variables: NumberMap<Text, usize>,
    /// The variables that name a bot's groups.
    pub groups: Vec<Column>,
    /// Where this machine's own bots keep what it reads of others.
    pub own_peers: Vec<Source>,
    pub reads_peers: bool,
    /// Whether it has shared variables or tokens.
    pub has_commons: bool,
}

/// The [evaluators](Program::evaluator) of a rule.
pub(crate) struct RuleCode {
    pub guard: (Code, Column),
    pub allowed: Option<(Code, Column)>,
}

/// Where one call of a task keeps its state.
pub(crate) struct Site {
    pub index: usize,
    pub task: usize,
    pub running: Plane,
    pub serial: u32,
    pub stamp: u32,
    pub args: Box<[Column]>,
    /// The planes that are set when it fails, and when it succeeds.
    pub ends: [Box<[Plane]>; 2],
}

/// Where a variable lives.
pub(crate) struct Slot {
    pub name: Text,
    /// Of its column.
    pub index: u32,
    /// Its shape, if every value of that can be stored as it is, with nothing more to do.
    pub plain: Option<Shape>,
}

impl Program {
    pub(crate) fn new(chart: Chart) -> Program {
        let mut layout = Layout::new(&chart);
        let sharing = Sharing::new(&chart.exprs, &mut layout.columns);
        let (events, waiting) = Events::new(&chart);
        let (classes, plans) = (waiting.len() as u32, Plans::new(&chart, waiting));
        let (code, routines, start) =
            compile::compile(&chart, &layout, &sharing, &plans, &events, classes);
        let variables = || chart.variables.iter();
        Program {
            catalog: Catalog::new(&chart),
            sites: (0..chart.task_sites.len())
                .map(|index| Site::new(&chart, &layout, index))
                .collect(),
            slots: variables().map(|variable| Slot::new(&layout, variable)).collect(),
            variables: variables().map(|variable| variable.key).zip(0..).collect(),
            groups: variables().filter(|it| it.is_group).map(|it| layout[it.place]).collect(),
            own_peers: chart.peers.iter().map(|peer| Source::new(&chart, &layout, peer)).collect(),
            reads_peers: chart
                .exprs
                .nodes
                .iter()
                .any(|it| matches!(it.op, Op::Peer(..) | Op::Exists(_))),
            task_ended: chart.task_ended.map(|flag| layout.flag(flag)),
            has_commons: !chart.shared.is_empty() || !chart.tokens.is_empty(),
            moves: OnceLock::new(),
            rules: OnceLock::new(),
            chart,
            layout,
            sharing,
            plans,
            events,
            code,
            routines,
            start,
        }
    }

    /// They are compiled when they are first needed, since most machines are never reloaded.
    pub(crate) fn moves(&self) -> &Moves {
        self.moves.get_or_init(|| compile::compile_moves(self))
    }

    /// By rule. Likewise, since most games never ask them.
    pub(crate) fn rules(&self) -> &[RuleCode] {
        let code = |rule: &crate::Rule| RuleCode {
            guard: self.evaluator(rule.guard),
            allowed: rule.allowed.map(|seconds| self.evaluator(seconds)),
        };
        self.rules.get_or_init(|| self.chart.rules.iter().map(code).collect())
    }

    /// Code that starts at its first instruction, and the column in which it leaves the expression's value.
    pub(crate) fn evaluator(&self, id: ExprId) -> (Code, Column) {
        compile::compile_expression(self, id)
    }
}

impl Site {
    fn new(chart: &Chart, layout: &Layout, index: usize) -> Site {
        let site = &chart.task_sites[index];
        let flags = |result| [result].into_iter().chain(chart.task_ended).chain(site.moving);
        Site {
            index,
            task: site.task,
            running: layout.flag(site.running),
            serial: layout[site.serial].index,
            stamp: layout[site.stamp].index,
            args: site.args.iter().map(|&place| layout[place]).collect(),
            ends: [site.work.failed, site.work.succeeded]
                .map(|result| flags(result).map(|it| layout.flag(it)).collect()),
        }
    }
}

impl Slot {
    /// The column of a variable that is where its handle says, and takes any value of the kind of `like`.
    #[inline(always)]
    pub(crate) fn plain<T>(slots: &[Slot], var: Var<T>, like: Value) -> Option<Column> {
        let (slot, shape) = (slots.get(var.index)?, Shape::of_value(like));
        (slot.name == var.name && slot.plain == Some(shape))
            .then_some(Column { shape, index: slot.index })
    }

    fn new(layout: &Layout, variable: &Variable) -> Slot {
        let is_checked =
            variable.role == Role::Meter || matches!(variable.ty, Type::Text | Type::Enum(_));
        let (Column { shape, index }, is_plain) = (
            layout[variable.place],
            !is_checked && variable.overridden.or(variable.assigned).is_none(),
        );
        Slot { name: variable.key, index, plain: is_plain.then_some(shape) }
    }
}
