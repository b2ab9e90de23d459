//! Gives the nodes of a tree their cells.

use std::collections::BTreeMap;

use super::tree_code::{self, Detail, Flags, Rounds, Tally, TreeNode};
use super::{Lowering, task, timing};
use crate::compile::chart::{
    CellId, Chart, Fact, Node, Op, Place, Raw, Shape, Since, StateIndex, Statement, Ternary, Work,
};
use crate::compile::check::typing::{self, NodeCode, Written};
use crate::document::model::NodeKind;
use crate::{StateKind, StateRole};

/// The tree whose nodes are being lowered.
struct Tree {
    owner: StateIndex,
    moving: Place,
    /// The nodes that have several children in turn or at once.
    composites: Vec<StateIndex>,
    /// Those of them that are parallels with a quorum, and those that are sequences that resume.
    quorums: Vec<StateIndex>,
    resuming: Vec<StateIndex>,
    /// Each `do` so far that writes a cell.
    writers: BTreeMap<CellId, Vec<StateIndex>>,
}

pub(super) fn lower(l: &mut Lowering, owner: StateIndex) {
    let is_node = |&id: &StateIndex| l.chart.state(id).role == StateRole::Node;
    let state = l.chart.state(owner);
    if is_node(&owner) || !state.children.first().is_some_and(is_node) {
        return;
    }
    let ids = state.descendants().map(|index| StateIndex(index as u32));
    let moving = l.chart.state_cell(owner, Fact::Moving, Shape::Bool);
    let with = |test: fn(&Node) -> bool| {
        let has =
            |id: &StateIndex| l.states[id.index()].node.as_ref().is_some_and(|it| test(&it.bare));
        ids.clone().filter(has).collect()
    };
    let mut tree = Tree {
        owner,
        moving,
        composites: with(|node| node.is_list() || node.kind == NodeKind::Parallel),
        quorums: with(|node| node.quorum.is_some()),
        resuming: with(|node| node.resumes),
        writers: BTreeMap::new(),
    };
    let nodes = ids.map(|id| node(l, id, &mut tree)).collect();
    let (Some(nodes), Some(work)) = (nodes, task::work(l, owner)) else { return };
    // One tree moves at a time, so all share these.
    let [succeeds, fails, has_acted, has_skipped, went_back] =
        ["succeeds", "fails", "has acted", "has skipped", "went back"]
            .map(|it| scratch(&mut l.chart, StateIndex::ROOT, it));
    let flags = Flags { moving, succeeds, fails, has_acted, has_skipped, went_back };
    tree_code::write(&mut l.chart, owner, nodes, flags, work);
}

fn scratch(chart: &mut Chart, owner: StateIndex, purpose: &str) -> Place {
    chart.state_cell(owner, Fact::Scratch(purpose.into()), Shape::Bool)
}

fn node(l: &mut Lowering, id: StateIndex, tree: &mut Tree) -> Option<TreeNode> {
    let typing::Node { bare: mut node, code, text } = *l.states[id.index()].node.take()?;
    let code = code.written_as(&text);
    let parent = l.chart.state(id).parent?;
    let mut ending = |parents: &[StateIndex], fact| {
        parents.binary_search(&parent).ok()?;
        let flag = l.chart.cell_of(id.into(), parent, fact, Shape::Bool);
        l.chart.clear_on_entry(parent, flag);
        Some(flag)
    };
    node.passed = ending(&tree.composites, Fact::Passed);
    node.lost = ending(&tree.quorums, Fact::Lost);
    let resumes = |id: StateIndex| tree.resuming.binary_search(&id).is_ok();
    node.done = resumes(parent).then(|| l.chart.state_cell(id, Fact::Done, Shape::Bool));
    let is_resumed = !tree.resuming.is_empty() && l.chart.lineage(parent).any(resumes);
    let (detail, task) = match code {
        NodeCode::Task(task) => (Detail::Plain, Some(task)),
        code => (detail(l, id, &node, code, tree)?, None),
    };
    let (succeeds, fails) = match (&detail, node.kind) {
        (Detail::Condition { writers, .. }, _) => (!writers.is_empty(), !writers.is_empty()),
        (_, NodeKind::Task | NodeKind::Repeat | NodeKind::Retry) => (true, true),
        (_, NodeKind::Do | NodeKind::Wait | NodeKind::Cooldown) => (true, false),
        (_, kind) => (false, kind == NodeKind::Timeout),
    };
    let mut result = |fact| l.chart.cell_of(id.into(), tree.owner, fact, Shape::Bool);
    node.succeeded = succeeds.then(|| result(Fact::Succeeded));
    node.failed = fails.then(|| result(Fact::Failed));
    if let (Some(task), Some(succeeded), Some(failed)) = (task, node.succeeded, node.failed) {
        task::lower(l, id, task, Some((Work { succeeded, failed }, tree.moving)));
    }
    let chart = &mut l.chart;
    // A sequence also resumes after the tree's state has been left.
    for place in node.results().chain(chart.fact(id, Fact::Round)).filter(|_| is_resumed) {
        chart.cells[place.cell.index()].live_in = StateIndex::ROOT;
    }
    // A snapshot drops it outside the tree's state, so no bot may bring it back in.
    if let Some(round) = chart.fact(id, Fact::Round).filter(|_| !is_resumed) {
        let one = chart.exprs.constant(1);
        chart.set_on_entry(tree.owner, round, one);
    }
    let next_resuming = tree.resuming.get(tree.resuming.partition_point(|&it| it < id));
    let keeps_results = next_resuming.is_some_and(|&it| chart.holds(id, it));
    let was_entered = (chart.state(id).descendants().len() > 3 && !keeps_results).then(|| {
        let flag = scratch(chart, id, "was entered");
        chart.cells[flag.cell.index()].initial = Raw::word(1);
        let yes = chart.exprs.constant(true);
        chart.set_on_entry(id, flag, yes);
        flag
    });
    let is_leaf = chart.state(id).kind == StateKind::Atomic;
    (chart.state(id).children.is_empty() == is_leaf).then_some(TreeNode {
        id,
        node,
        detail,
        was_entered,
    })
}

fn detail(
    l: &mut Lowering,
    id: StateIndex,
    node: &Node,
    code: NodeCode,
    tree: &mut Tree,
) -> Option<Detail> {
    Some(match code {
        NodeCode::Guard(guard) => {
            let guard = l.expr(guard);
            let (read, terms) =
                l.chart.exprs.reads(Some(guard).filter(|_| !tree.writers.is_empty()));
            let writers = read.iter().filter_map(|cell| tree.writers.get(cell));
            let mut writers: Vec<StateIndex> = writers.flatten().copied().collect();
            l.report.spend(&l.chart.state(id).origin.join("when"), terms / 8 + writers.len())?;
            writers.sort_unstable();
            writers.dedup();
            let latch = node
                .latches
                .then(|| l.chart.cell_of(id.into(), tree.owner, Fact::Latched, Shape::Bool));
            let guard = latch.map_or(guard, |latch| {
                let ways = [l.chart.exprs.load(latch), guard];
                l.chart.exprs.any(&ways)
            });
            Detail::Condition { guard, writers, latch }
        }
        NodeCode::Do(statements) => {
            let statements = l.statements(statements);
            for statement in &statements {
                statement.for_writes(&mut |it| tree.writers.entry(it.cell).or_default().push(id));
            }
            l.chart.states[id.index()].enter = statements;
            Detail::Do { is_skipped: scratch(&mut l.chart, id, "is skipped") }
        }
        NodeCode::Timer(seconds) => {
            let seconds = timing::sampled_on_entry(l, id, id.into(), "seconds", seconds);
            Detail::Timer { is_due: l.chart.exprs.test(Op::Elapsed(Since::Entry(id), seconds)) }
        }
        NodeCode::Cooldown(seconds) => {
            Detail::Cooldown(timing::cooldown(l, id, id.into(), seconds))
        }
        NodeCode::Loop(times) => {
            let between = l.chart.state_cell(id, Fact::BetweenRounds, Shape::Bool);
            let start = l.chart.state_cell(id, Fact::RoundStart, Shape::Wide);
            let now = l.chart.exprs.add(Op::Now, Shape::Wide);
            l.chart.clear_on_entry(id, between);
            l.chart.set_on_entry(id, start, now);
            Detail::Loop { between, start, rounds: times.map(|it| rounds(l, id, it, tree.owner)) }
        }
        _ if let Some(need) = node.quorum => {
            let [wins, losses] = ["wins", "losses"]
                .map(|it| l.chart.state_cell(id, Fact::Scratch(it.into()), Shape::Int));
            let bearable = l.chart.state(id).children.len() - need;
            Detail::Quorum(
                [(wins, need), (losses, bearable + 1)].map(|(count, goal)| Tally { count, goal }),
            )
        }
        _ if node.kind == NodeKind::Parallel => {
            Detail::Parallel { has_work: scratch(&mut l.chart, id, "has work") }
        }
        NodeCode::None | NodeCode::Task(_) => Detail::Plain,
    })
}

fn rounds(l: &mut Lowering, id: StateIndex, times: Written, owner: StateIndex) -> Rounds {
    let (times, chart) = (timing::sampled_on_entry(l, id, id.into(), "times", times), &mut l.chart);
    let round = chart.cell_of(id.into(), owner, Fact::Round, Shape::Int);
    chart.cells[round.cell.index()].initial = Raw::word(1);
    let [none, one] = [0, 1].map(|count| chart.exprs.constant(count));
    let first = chart.exprs.add(Op::Ternary(Ternary::Clamp, times, none, one), Shape::Int);
    chart.states[id.index()].timers.push((round.cell, Statement::Set(round, first)));
    Rounds { round, times }
}

/// Whether the state has a tree that can end.
pub(super) fn can_end(chart: &Chart, owner: StateIndex) -> bool {
    // By node: whether it can fail, and whether it can succeed.
    let mut ends: BTreeMap<StateIndex, [bool; 2]> = BTreeMap::new();
    for (state, node) in chart.nodes(owner).rev() {
        let children = |result: bool| {
            state.children.iter().map(|child| ends[child][usize::from(result)]).collect::<Vec<_>>()
        };
        let can_end = |result: bool| match node.kind {
            NodeKind::Task | NodeKind::Condition => true,
            NodeKind::Do | NodeKind::Wait => result,
            NodeKind::Invert => children(!result)[0],
            NodeKind::Succeed | NodeKind::Fail => {
                node.forced() == Some(result) && (children(true)[0] || children(false)[0])
            }
            _ if let Some(need) = node.quorum => {
                let goal = if result { need } else { state.children.len() - need + 1 };
                children(result).into_iter().filter(|&can| can).count() >= goal
            }
            NodeKind::Timeout | NodeKind::Cooldown => !result || children(result)[0],
            NodeKind::Repeat | NodeKind::Retry if result == node.goes_on => {
                chart.fact(state.id, Fact::Round).is_some()
            }
            _ if result == node.goes_on => !children(result).contains(&false),
            _ => children(result).contains(&true),
        };
        ends.insert(state.id, [false, true].map(can_end));
    }
    ends.values().next().is_some_and(|root| root.contains(&true))
}
