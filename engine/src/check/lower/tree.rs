//! Checks the nodes of a tree, and gives them their cells.

use std::collections::BTreeMap;

use super::NodeDraft;
use super::tree_code::{self, Detail, Flags, Rounds, Typed};
use crate::chart::{
    CellId, Chart, Fact, Node, Op, Owner, Place, Raw, Shape, Since, StateIndex, Statement, Ternary,
    Work,
};
use crate::check::builder::{Builder, compact};
use crate::check::expression::Context;
use crate::check::structure::Draft;
use crate::digest::mix_text;
use crate::model::{Need, NodeKind};
use crate::{StateRole, Type, Value};

/// The tree whose nodes are being checked.
struct Growing {
    owner: StateIndex,
    moving: Place,
    /// Each `do` so far that writes a cell.
    writers: BTreeMap<CellId, Vec<StateIndex>>,
}

impl Builder<'_> {
    pub(in crate::check) fn lower_tree(&mut self, owner: StateIndex) {
        let state = self.chart.state(owner);
        if state.children.first().is_none_or(|&root| self.chart.state(root).role != StateRole::Node)
        {
            return;
        }
        let (nodes, moving) = (state.descendants(), self.cell(owner, Fact::Moving, Shape::Bool));
        let mut tree = Growing { owner, moving, writers: BTreeMap::new() };
        let typed: Vec<_> =
            nodes.map(|id| self.type_node(StateIndex(id as u32), &mut tree)).collect();
        let (Some(typed), Some(work)) = (typed.into_iter().collect(), self.work(owner)) else {
            return;
        };
        // One tree moves at a time, so all share these.
        let [succeeds, fails, has_acted, has_skipped, went_back] =
            ["succeeds", "fails", "has acted", "has skipped", "went back"]
                .map(|it| self.scratch(StateIndex::ROOT, it));
        let flags = Flags { moving, succeeds, fails, has_acted, has_skipped, went_back };
        tree_code::write(&mut self.chart, owner, typed, flags, work);
    }

    fn scratch(&mut self, owner: StateIndex, purpose: &str) -> Place {
        self.cell(owner, Fact::Scratch(purpose.into()), Shape::Bool)
    }

    fn type_node(&mut self, id: StateIndex, tree: &mut Growing) -> Option<Typed> {
        let Draft::Node(draft) = self.drafts[id.index()].clone() else { return None };
        let (at, parent) = (self.chart.state(id).origin.clone(), self.chart.state(id).parent?);
        self.spend(&at, 4)?;
        let mut node = describe(&draft);
        if let Draft::Node(NodeDraft {
            kind: NodeKind::Sequence | NodeKind::Selector | NodeKind::Parallel,
            ..
        }) = self.drafts[parent.index()]
        {
            let passed = self.cell_of(id.into(), parent, Fact::Passed, Shape::Bool);
            self.clear_on_entry(parent, passed);
            node.passed = Some(passed);
        }
        let detail = self.detail(id, &draft, Context::guard(draft.scope, id, &at), tree)?;
        let (succeeds, fails) = match (&detail, draft.kind) {
            (Detail::Condition { writers, .. }, _) => (!writers.is_empty(), !writers.is_empty()),
            (_, NodeKind::Task | NodeKind::Repeat | NodeKind::Retry) => (true, true),
            (_, NodeKind::Do | NodeKind::Wait | NodeKind::Cooldown) => (true, false),
            (_, kind) => (false, kind == NodeKind::Timeout),
        };
        let mut result = |fact| self.cell_of(id.into(), tree.owner, fact, Shape::Bool);
        node.succeeded = succeeds.then(|| result(Fact::Succeeded));
        node.failed = fails.then(|| result(Fact::Failed));
        if let (Some((call, at)), Some(succeeded), Some(failed)) =
            (&draft.call, node.succeeded, node.failed)
        {
            self.lower_task(
                id,
                draft.scope,
                call,
                at,
                Some((Work { succeeded, failed }, tree.moving)),
            )?;
        }
        let has_children = !self.chart.state(id).children.is_empty();
        let is_leaf = matches!(
            draft.kind,
            NodeKind::Task | NodeKind::Condition | NodeKind::Do | NodeKind::Wait
        );
        let was_entered = (self.chart.state(id).descendants().len() > 3).then(|| {
            let flag = self.scratch(id, "was entered");
            self.chart.cells[flag.cell.index()].initial = Raw::word(1);
            let yes = self.chart.exprs.constant(true);
            self.set_up(id, flag, yes);
            flag
        });
        (has_children != is_leaf).then_some(Typed { id, node, detail, was_entered })
    }

    fn detail(
        &mut self,
        id: StateIndex,
        draft: &NodeDraft,
        cx: Context,
        tree: &mut Growing,
    ) -> Option<Detail> {
        let owner = Owner::State(id);
        Some(match draft.kind {
            NodeKind::Condition => {
                // A recheck asks it while it is not active, so the time is that of the drawn state.
                let at = cx.origin.join("when");
                let guard = Context::guard(draft.scope, tree.owner, &at);
                let guard = self.formula(guard, draft.model?.when.as_ref()?, &Type::Bool)?;
                let (read, terms) =
                    self.chart.exprs.reads(Some(guard).filter(|_| !tree.writers.is_empty()));
                let mut writers: Vec<StateIndex> = read
                    .iter()
                    .filter_map(|cell| tree.writers.get(cell))
                    .flatten()
                    .copied()
                    .collect();
                self.spend(&at, terms / 8 + writers.len())?;
                writers.sort_unstable();
                writers.dedup();
                Detail::Condition { guard, writers }
            }
            NodeKind::Do => {
                let statements = self.statements(cx, "do", draft.model?.statements.as_ref()?);
                for statement in &statements {
                    statement.for_writes(&mut |place| {
                        tree.writers.entry(place.cell).or_default().push(id)
                    });
                }
                self.chart.states[id.index()].enter = statements;
                Detail::Do { is_skipped: self.scratch(id, "is skipped") }
            }
            NodeKind::Wait | NodeKind::Timeout => {
                let seconds =
                    self.timer(cx, owner, "seconds", &draft.model?.seconds.as_ref()?.0)?;
                Detail::Timer {
                    is_due: self.chart.exprs.test(Op::Elapsed(Since::Entry(id), seconds)),
                }
            }
            NodeKind::Cooldown => Detail::Cooldown(self.cooldown(
                cx,
                owner,
                "seconds",
                &draft.model?.seconds.as_ref()?.0,
            )?),
            NodeKind::Repeat | NodeKind::Retry => {
                let between = self.cell(id, Fact::BetweenRounds, Shape::Bool);
                let start = self.cell(id, Fact::RoundStart, Shape::Wide);
                let now = self.chart.exprs.add(Op::Now, Shape::Wide);
                self.clear_on_entry(id, between);
                self.set_up(id, start, now);
                let rounds = match &draft.model?.times {
                    Some(times) => Some(self.rounds(id, cx, &times.0, tree.owner)?),
                    None => None,
                };
                Detail::Loop { between, start, rounds }
            }
            NodeKind::Parallel => Detail::Parallel { has_work: self.scratch(id, "has work") },
            NodeKind::Task => draft.call.as_ref().map(|_| Detail::Plain)?,
            _ => Detail::Plain,
        })
    }

    fn rounds(
        &mut self,
        id: StateIndex,
        cx: Context,
        text: &str,
        owner: StateIndex,
    ) -> Option<Rounds> {
        let at = cx.origin.join("times");
        let times = self.formula(cx.drawing().at(&at), text, &Type::Int)?;
        if matches!(self.chart.exprs.as_constant(times), Some(Value::Int(..0))) {
            return self.error(
                &at,
                "range",
                "`times` cannot be negative",
                "leave it out to go on for ever",
            );
        }
        let times = self.kept_from_entry(id, id.into(), "times", times, text);
        let round = self.cell_of(id.into(), owner, Fact::Round, Shape::Int);
        self.chart.cells[round.cell.index()].initial = Raw::word(1);
        let [none, one] = [0, 1].map(|count| self.chart.exprs.constant(count));
        let first = self.chart.exprs.add(Op::Ternary(Ternary::Clamp, times, none, one), Shape::Int);
        self.chart.states[id.index()].timers.push((round.cell, Statement::Set(round, first)));
        Some(Rounds { round, times })
    }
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

fn describe(draft: &NodeDraft) -> Node {
    let NodeDraft { kind, model, call, label, .. } = draft;
    let label = mix_text(*kind as u64, label.trim());
    let formulas =
        model.iter().flat_map(|node| [&node.seconds, &node.times]).flatten().map(|it| &it.0);
    let code =
        model.iter().flat_map(|node| node.when.iter().chain(node.statements.iter().flatten()));
    let texts = formulas.chain(code).map(String::as_str).chain(call.iter().map(|call| call.0));
    // A task does the same under any name.
    let start = if call.is_some() { 0 } else { label };
    Node {
        kind: *kind,
        rechecks: model.is_some_and(|node| node.recheck == Some(true)),
        goes_on: !matches!(kind, NodeKind::Selector | NodeKind::Retry)
            && model.is_none_or(|node| node.need != Some(Need::Any)),
        signature: texts.fold(start, |digest, text| mix_text(digest, &compact(text))),
        label,
        passed: None,
        succeeded: None,
        failed: None,
    }
}
