//! Gives the states of a tree their transitions. A node ends by setting one of its two flags, which its parent waits for.

use super::NodeDraft;
use crate::chart::{
    Binary, Compare, ExprId, Op, Shape, Since, Statement, Transition, Trigger, Work,
};
use crate::check::builder::Builder;
use crate::check::expression::Context;
use crate::check::structure::Part;
use crate::model::{Need, Node, NodeKind};
use crate::{StateId, Type, Value};

/// A node with children, while its transitions are added.
struct Branch<'c> {
    id: StateId,
    cx: Context<'c>,
    work: Work,
    children: Vec<StateId>,
    done: StateId,
}

impl Branch<'_> {
    fn from(&self, source: StateId, trigger: Trigger, guard: ExprId) -> Transition {
        Transition::new(source, trigger, self.cx.origin.clone()).when(guard)
    }
}

impl Builder<'_> {
    pub(in crate::check) fn lower_node(&mut self, id: StateId, node: &NodeDraft) -> Option<()> {
        if let Some((call, at)) = &node.call {
            return self.lower_task(id, node.scope, call, at);
        }
        let at = self.chart.state(id).origin.clone();
        let cx = Context::guard(node.scope, id, &at);
        let work = self.work(id).filter(|_| node.kind != NodeKind::Subtree)?;
        self.clear_on_entry(id, work.succeeded);
        self.clear_on_entry(id, work.failed);
        let mut children = self.chart.state(id).children.clone();
        let Some(done) = children.pop() else { return self.lower_leaf(id, cx, node.model?, work) };
        let child = *children.first()?;
        let branch = Branch { id, cx, work, children, done };
        match node.kind {
            NodeKind::Sequence | NodeKind::Selector => self.lower_list(&branch, node),
            NodeKind::Parallel => self.lower_parallel(&branch, node.model?.need != Some(Need::Any)),
            NodeKind::Repeat | NodeKind::Retry => self.lower_loop(&branch, node.model?),
            kind => {
                for outcome in [true, false] {
                    let has_ended = self.ended_in(child, outcome)?;
                    let mut ending = self.ending(
                        &branch,
                        child,
                        Trigger::Immediate,
                        has_ended,
                        outcome != (kind == NodeKind::Invert),
                    );
                    if kind == NodeKind::Cooldown && outcome {
                        ending.statements.extend(self.lower_node_cooldown(&branch)?);
                    }
                    self.add_transition(ending);
                }
                let is_late =
                    self.time_is_up(id, cx, node.model.filter(|_| kind == NodeKind::Timeout)?)?;
                self.end(&branch, child, Trigger::Polled, is_late, false)
            }
        }
    }

    /// Adds the interrupts of a state's schedule.
    pub(in crate::check) fn lower_interrupts(&mut self, id: StateId, part: &Part) {
        let Some(schedule) = &part.model.schedule else { return };
        let choosing = self.chart.state(id).parent.filter(|_| self.chooser(id).is_some());
        let target = choosing.map_or(id, |parent| self.chart.state(parent).children[0]);
        for (index, interrupt) in schedule.interrupts.iter().enumerate() {
            let at = part.origin.join("schedule").join("interrupts").item(index);
            let events = interrupt
                .on
                .as_ref()
                .map(|names| self.patterns(part.scope, id, names, &at.join("on")));
            self.check_allow(&interrupt.allow, &at);
            let when_at = at.join("when");
            let cx = Context {
                events: events.as_ref().map(|events| &events.1[..]),
                ..Context::guard(part.scope, id, &when_at)
            };
            let guard =
                interrupt.when.as_ref().and_then(|text| self.formula(cx, text, &Type::Bool));
            let transition = match (events, guard, &interrupt.when) {
                (Some((patterns, _)), ..) => guard
                    .into_iter()
                    .fold(Transition::new(id, Trigger::Events(patterns), at), Transition::when),
                (None, Some(guard), Some(text)) => Transition::new(id, Trigger::Polled, at)
                    .when(self.turned_true(id, id, guard, text)),
                (None, _, Some(_)) => continue,
                (None, _, None) => {
                    self.error::<()>(
                        &at,
                        "missing-key",
                        "an interrupt needs `when` or `on`",
                        "add one",
                    );
                    continue;
                }
            };
            self.add_transition(Transition { is_drawn: true, ..transition.to(target) });
        }
    }

    /// True once `guard` has been false since `noted_at` was entered, and is true now. `watcher` looks on each tick.
    fn turned_true(
        &mut self,
        watcher: StateId,
        noted_at: StateId,
        guard: ExprId,
        name: &str,
    ) -> ExprId {
        let held = self.fresh(noted_at, &format!("still {name}"), Shape::Bool);
        self.chart.states[noted_at.index()].timers.push((held.cell, Statement::Set(held, guard)));
        let exprs = &mut self.chart.exprs;
        let has_held = exprs.load(held);
        let (holds, was_false) = (exprs.all(&[has_held, guard]), exprs.not(has_held));
        self.chart.states[watcher.index()].tick.push(Statement::Set(held, holds));
        self.chart.exprs.all(&[was_false, guard])
    }

    fn lower_leaf(&mut self, id: StateId, cx: Context, node: &Node, work: Work) -> Option<()> {
        let succeed = self.set(work.succeeded, true);
        self.chart.states[id.index()].enter = match node.kind {
            NodeKind::Condition => vec![Statement::If(
                self.precondition(id)?,
                vec![succeed],
                vec![self.set(work.failed, true)],
            )],
            NodeKind::Do => self
                .statements(cx, "do", node.statements.as_ref()?)
                .into_iter()
                .chain([succeed])
                .collect(),
            _ => {
                let has_succeeded = self.chart.exprs.load(work.succeeded);
                let needs = [self.chart.exprs.not(has_succeeded), self.time_is_up(id, cx, node)?];
                let guard = self.chart.exprs.all(&needs);
                self.add_transition(
                    Transition::new(id, Trigger::Polled, cx.origin.clone())
                        .when(guard)
                        .doing(succeed),
                );
                return Some(());
            }
        };
        Some(())
    }

    fn time_is_up(&mut self, id: StateId, cx: Context, node: &Node) -> Option<ExprId> {
        let seconds = self.timer(cx.at(&cx.origin.join("seconds")), &node.seconds.as_ref()?.0)?;
        Some(self.chart.exprs.test(Op::Elapsed(Since::Entry(id), seconds)))
    }

    fn ended_in(&mut self, node: StateId, success: bool) -> Option<ExprId> {
        let work = self.work(node)?;
        Some(self.chart.exprs.load(if success { work.succeeded } else { work.failed }))
    }

    fn ending(
        &mut self,
        branch: &Branch,
        source: StateId,
        trigger: Trigger,
        guard: ExprId,
        success: bool,
    ) -> Transition {
        let flag = if success { branch.work.succeeded } else { branch.work.failed };
        branch.from(source, trigger, guard).to(branch.done).doing(self.set(flag, true))
    }

    fn end(
        &mut self,
        branch: &Branch,
        source: StateId,
        trigger: Trigger,
        guard: ExprId,
        success: bool,
    ) -> Option<()> {
        let ending = self.ending(branch, source, trigger, guard, success);
        self.add_transition(ending);
        Some(())
    }

    /// Goes on from the child at `index` to the next, or after the last ends with `success`.
    fn go_on(
        &mut self,
        branch: &Branch,
        index: usize,
        trigger: Trigger,
        guard: ExprId,
        success: bool,
    ) {
        let transition = match branch.children.get(index + 1) {
            Some(&next) => branch.from(branch.children[index], trigger, guard).to(next),
            None => self.ending(branch, branch.children[index], trigger, guard, success),
        };
        self.add_transition(transition);
    }

    fn lower_list(&mut self, branch: &Branch, node: &NodeDraft) -> Option<()> {
        let is_sequence = node.kind == NodeKind::Sequence;
        for (index, &child) in branch.children.iter().enumerate() {
            let (goes_on, ends) =
                (self.ended_in(child, is_sequence)?, self.ended_in(child, !is_sequence)?);
            self.go_on(branch, index, Trigger::Immediate, goes_on, is_sequence);
            self.end(branch, child, Trigger::Immediate, ends, !is_sequence);
        }
        node.model?.recheck.filter(|&recheck| recheck)?;
        self.spend(branch.cx.origin, branch.children.len().pow(2) / 8)?;
        for (index, &child) in branch.children.iter().enumerate() {
            let Some(needed) =
                self.precondition(child).filter(|_| !is_sequence || self.is_test(child))
            else {
                continue;
            };
            let later: Vec<_> = branch.children[index + 1..]
                .iter()
                .map(|&later| self.chart.exprs.test(Op::Active(later)))
                .collect();
            let (is_past, is_lost) = (self.chart.exprs.any(&later), self.chart.exprs.not(needed));
            if is_sequence {
                let guard = self.chart.exprs.all(&[is_past, is_lost]);
                self.end(branch, branch.id, Trigger::Polled, guard, false);
            } else {
                let needs = [is_past, self.turned_true(branch.id, child, needed, "needed")];
                let guard = self.chart.exprs.all(&needs);
                self.add_transition(branch.from(branch.id, Trigger::Polled, guard).to(child));
                self.go_on(branch, index, Trigger::Polled, is_lost, false);
            }
        }
        Some(())
    }

    fn lower_parallel(&mut self, branch: &Branch, needs_all: bool) -> Option<()> {
        let running = branch.children[0];
        for success in [false, true] {
            let layers = self.chart.state(running).children.clone();
            let ends = layers
                .into_iter()
                .map(|layer| self.ended_in(layer, success))
                .collect::<Option<Vec<_>>>()?;
            let guard = if success == needs_all {
                self.chart.exprs.all(&ends)
            } else {
                self.chart.exprs.any(&ends)
            };
            self.end(branch, running, Trigger::Immediate, guard, success);
        }
        Some(())
    }

    fn lower_loop(&mut self, branch: &Branch, node: &Node) -> Option<()> {
        let (child, is_repeat) = (branch.children[0], node.kind == NodeKind::Repeat);
        let (goes_round, breaks) =
            (self.ended_in(child, is_repeat)?, self.ended_in(child, !is_repeat)?);
        self.end(branch, child, Trigger::Immediate, breaks, !is_repeat);
        let is_aged = self.chart.exprs.test(Op::Aged(child));
        let mut again = branch
            .from(child, Trigger::Immediate, self.chart.exprs.all(&[goes_round, is_aged]))
            .to(child);
        if let Some(times) = &node.times {
            let count = self.formula(
                branch.cx.drawing().at(&branch.cx.origin.join("times")),
                &times.0,
                &Type::Int,
            )?;
            if matches!(self.chart.exprs.as_constant(count), Some(Value::Int(..=0))) {
                return self.error(
                    &branch.cx.origin.join("times"),
                    "range",
                    "`times` is at least 1",
                    "leave it out to go on for ever",
                );
            }
            let count = self.kept_from_entry(branch.id, count, &times.0);
            let (round, one) =
                (self.hidden(branch.id, "round", Shape::Int), self.chart.exprs.constant(1));
            self.set_up(branch.id, round, one);
            let exprs = &mut self.chart.exprs;
            let current = exprs.load(round);
            again.statements.push(Statement::Set(round, exprs.binary(Binary::Add, current, one)));
            let is_last = exprs.compare(Compare::AtLeast, current, count);
            let guard = exprs.all(&[goes_round, is_last]);
            self.end(branch, child, Trigger::Immediate, guard, is_repeat);
        }
        self.add_transition(again);
        Some(())
    }

    /// Starts the node in its resting child, from which it goes on only if it has cooled down. Returns what starts the cooldown.
    fn lower_node_cooldown(&mut self, branch: &Branch) -> Option<Vec<Statement>> {
        let cooldown = self.node_cooldown(branch.id)?;
        let fail = self.set(branch.work.failed, true);
        let state = &mut self.chart.states[branch.id.index()];
        state.initial = vec![branch.done];
        state.enter.push(Statement::If(cooldown.is_over, Vec::new(), vec![fail]));
        let has_ended = self.has_ended(branch.work);
        let is_open = self.chart.exprs.not(has_ended);
        self.add_transition(
            branch.from(branch.done, Trigger::Immediate, is_open).to(branch.children[0]),
        );
        Some(cooldown.start)
    }
}
