//! A chart compiled: where each value lives, and the code that runs a bot.

mod compile;
mod events;
mod hint;
mod instruction;
mod layout;
mod peer;
mod plan;
mod sharing;

use std::sync::OnceLock;

pub(crate) use compile::{Moves, Routines, StateMoves};
pub(crate) use events::{Events, Letter};
pub(crate) use hint::Hints;
pub(crate) use instruction::{
    Ask, Batch, Code, Comparison, Effect, Instruction, Label, Occasion, Operation, Order, Period,
    Reading, Scaled, Wide, Word,
};
pub(crate) use layout::{
    ALIVE, Column, Columns, HALTED, Layout, PAUSED, Plane, RUNNING, SITES_AT_ONCE, UNSETTLED,
    plane_of,
};
pub(crate) use peer::Source;
pub(crate) use plan::{Plans, resolve_conflicts, think_of};
use sharing::Sharing;

use crate::Text;
use crate::base::digest::NumberMap;
use crate::compile::catalog::Catalog;
use crate::compile::chart::{Chart, ExprId, Op};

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
    /// The bots in which a task has ended since the last tick. Without tasks it is a plane that is empty between ticks.
    pub task_ended: Plane,
    pub hints: Hints,
    /// The index of each variable.
    pub variables: NumberMap<Text, usize>,
    /// The variables that name a bot's groups.
    pub groups: Vec<Column>,
    /// Where this machine's own bots keep what it reads of others.
    pub own_peers: Vec<Source>,
    pub reads_peers: bool,
    /// Whether it has shared variables or tokens.
    pub has_commons: bool,
    /// Whether it has those, or reads a variable of other bots.
    pub is_social: bool,
}

/// The [evaluators](Program::evaluator) of a rule.
pub(crate) struct RuleCode {
    pub guard: (Code, Column),
    pub allowed: Option<(Code, Column)>,
}

/// Where one call of a task keeps its state.
#[derive(Clone)]
pub(crate) struct Site {
    pub index: usize,
    pub task: usize,
    pub running: Plane,
    pub count: u32,
    pub serial: u32,
    pub stamp: u32,
    pub args: Box<[Column]>,
    /// The planes that are set when it fails, and when it succeeds.
    pub ends: [Box<[Plane]>; 2],
}

impl Program {
    pub(crate) fn new(chart: Chart) -> Program {
        let mut layout = Layout::new(&chart);
        let sharing = Sharing::new(&chart.exprs, &mut layout.columns);
        let (events, waiting) = Events::new(&chart);
        let (classes, plans) = (waiting.len() as u32, Plans::new(&chart, waiting));
        let (code, routines, start) =
            compile::compile(&chart, &layout, &sharing, &plans, &events, classes);
        let has_commons = !chart.shared.is_empty() || !chart.tokens.is_empty();
        let variables = || chart.variables.iter();
        Program {
            catalog: Catalog::new(&chart),
            sites: (0..chart.task_sites.len())
                .map(|index| Site::new(&chart, &layout, index))
                .collect(),
            hints: Hints::new(&chart.variables, &layout),
            variables: variables().map(|variable| variable.key).zip(0..).collect(),
            groups: variables().filter(|it| it.is_group).map(|it| layout[it.place]).collect(),
            own_peers: chart.peers.iter().map(|peer| Source::new(&chart, &layout, peer)).collect(),
            reads_peers: chart
                .exprs
                .nodes
                .iter()
                .any(|it| matches!(it.op, Op::Peer(..) | Op::Exists(_))),
            task_ended: chart.task_ended.map_or(HALTED, |flag| layout.flag(flag)),
            has_commons,
            is_social: has_commons || !chart.peers.is_empty(),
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
            count: layout[site.count].index,
            serial: layout[site.serial].index,
            stamp: layout[site.stamp].index,
            args: site.args.iter().map(|&place| layout[place]).collect(),
            ends: [site.work.failed, site.work.succeeded]
                .map(|result| flags(result).map(|it| layout.flag(it)).collect()),
        }
    }
}
