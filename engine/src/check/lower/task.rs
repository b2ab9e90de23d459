//! A state's work, and the cells of a task.

use std::collections::HashSet;

use crate::Origin;
use crate::chart::{
    Binary, ExprId, Fact, Gate, Op, Place, Shape, StateIndex, Statement, TaskSite, Transition, Work,
};
use crate::check::builder::{Builder, compact};
use crate::check::expression::Context;
use crate::check::game_calls::Provided;
use crate::check::structure::Draft;
use crate::digest::mix_text;
use crate::syntax::ast::{Call, Kind};
use crate::syntax::parser;

impl Builder<'_> {
    /// Where the result of the state's task, tree or schedule is kept, if it has one.
    pub(in crate::check) fn work(&mut self, id: StateIndex) -> Option<Work> {
        let Draft::Drawn(parts) = &self.drafts[id.index()] else { return None };
        let body = parts.last()?.model;
        let call = match &body.task {
            Some(call) => call.as_str(),
            None if body.tree.is_some() || body.schedule.is_some() => "",
            None => return None,
        };
        let [succeeded, failed] = [Fact::Succeeded, Fact::Failed].map(|end| {
            let place = self.cell(id, end, Shape::Bool);
            self.follows_from(place, call)
        });
        Some(Work { succeeded, failed })
    }

    /// A tree can end as it is entered, so where its result re-enters its state, all that wait for the result wait a tick.
    pub(in crate::check) fn pace_restarts(&mut self) {
        let chart = &mut self.chart;
        let result = |transition: &Transition| {
            transition.gates.iter().position(|gate| gate.0 == Gate::Result)
        };
        let restarts = |transition: &&Transition| {
            result(transition).is_some()
                && chart.state(transition.source).task.is_none()
                && transition.targets.iter().any(|&target| chart.holds(target, transition.source))
        };
        let paced: HashSet<StateIndex> =
            chart.transitions.iter().filter(restarts).map(|transition| transition.source).collect();
        for transition in chart.transitions.iter_mut().filter(|it| paced.contains(&it.source)) {
            if let Some(gate) = result(transition) {
                let needs =
                    [transition.gates[gate].1, chart.exprs.test(Op::Aged(transition.source))];
                transition.gates[gate].1 = chart.exprs.all(&needs);
            }
        }
    }

    pub(super) fn has_ended(&mut self, work: Work) -> ExprId {
        let ends = [work.succeeded, work.failed].map(|flag| self.chart.exprs.load(flag));
        self.chart.exprs.any(&ends)
    }

    /// A node brings the cells for its result, and the flag that has its tree take a step.
    pub(in crate::check) fn lower_task(
        &mut self,
        id: StateIndex,
        scope: usize,
        text: &str,
        at: &Origin,
        in_tree: Option<(Work, Place)>,
    ) -> Option<()> {
        let cx = Context::guard(scope, id, at).drawing();
        let expr = self.parsed(cx, parser::expression(text))?;
        let call = match expr.kind {
            Kind::Call(call) => *call,
            Kind::Word(name) => Call { name, args: Vec::new(), fields: Vec::new() },
            _ => {
                return self.reject(
                    cx,
                    &expr.span,
                    "syntax",
                    "this is not the call of a task",
                    "write `name(arguments)`",
                );
            }
        };
        let call = self.game_call(cx, &call, Provided::Task)?;
        let work = in_tree.map(|node| node.0).or_else(|| self.work(id))?;
        // A reload restarts a task whose call, or the types in it, were edited.
        let types: Vec<_> =
            self.chart.tasks[call.index].args.iter().map(ToString::to_string).collect();
        let source = format!("{}{}", compact(text), types.join(","));
        let mut cell = |fact, shape| {
            let place = self.cell(id, fact, shape);
            self.follows_from(place, &source)
        };
        let (serial, stamp) = (cell(Fact::Serial, Shape::Int), cell(Fact::Stamp, Shape::Int));
        let running = cell(Fact::Running, Shape::Bool);
        let (mut start, mut args) = (Vec::new(), Vec::new());
        for (index, &value) in call.args.iter().enumerate() {
            let place = self.cell(id, Fact::Argument(index), self.chart.exprs[value].shape);
            args.push(self.follows_from(place, &source));
            start.push(Statement::Set(place, value));
        }
        // Before `enter`, so that nothing sees the result of the last time.
        self.clear_on_entry(id, work.succeeded);
        self.clear_on_entry(id, work.failed);
        let count = self.cell(StateIndex::ROOT, Fact::TasksStarted, Shape::Int);
        let (counted, one) = (self.chart.exprs.load(count), self.chart.exprs.constant(1));
        start.push(Statement::Set(count, self.chart.exprs.binary(Binary::Add, counted, one)));
        start.extend([
            Statement::Set(serial, counted),
            self.set(running, true),
            self.set(work.succeeded, false),
            self.set(work.failed, false),
        ]);
        self.chart.task_ended = Some(self.cell(StateIndex::ROOT, Fact::TaskEnded, Shape::Bool));
        self.chart.states[id.index()].task = Some(self.chart.task_sites.len());
        self.chart.task_sites.push(TaskSite {
            state: id,
            task: call.index,
            key: mix_text(mix_text(0, &self.chart.state(id).path), &source),
            start,
            args,
            serial,
            stamp,
            running,
            work,
            moving: in_tree.map(|node| node.1),
        });
        Some(())
    }
}
