//! A state's work, and the cells of a task.

use std::collections::HashSet;

use crate::chart::{Binary, ExprId, Gate, Op, Shape, Statement, TaskSite, Transition, Work};
use crate::check::builder::Builder;
use crate::check::expression::Context;
use crate::check::game_calls::Provided;
use crate::check::structure::Draft;
use crate::model::NodeKind;
use crate::syntax::ast::{Call, Kind};
use crate::syntax::parser;
use crate::{Origin, StateId, StateRole};

impl Builder<'_> {
    /// Where the result of the state's task, tree or schedule is kept, if it has one.
    pub(in crate::check) fn work(&mut self, id: StateId) -> Option<Work> {
        let first = self.chart.state(id).children.first().copied();
        let call = match &self.drafts[id.index()] {
            Draft::Drawn(parts) => match &parts.last()?.model.task {
                Some(call) => call.as_str(),
                None => {
                    return self.work(
                        first.filter(|&child| self.chart.state(child).role == StateRole::Node)?,
                    );
                }
            },
            Draft::Node(node) if node.kind == NodeKind::Subtree && first.is_some() => {
                return self.work(first?);
            }
            Draft::Node(node) => node.call.as_ref().map_or("", |call| call.0),
            _ => return None,
        };
        let [succeeded, failed] =
            ["succeeded", "failed"].map(|end| self.hidden(id, &named(end, call), Shape::Bool));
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
        let paced: HashSet<StateId> =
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

    pub(in crate::check) fn lower_task(
        &mut self,
        id: StateId,
        scope: usize,
        text: &str,
        at: &Origin,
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
        let work = self.work(id)?;
        self.clear_on_entry(id, work.succeeded);
        self.clear_on_entry(id, work.failed);
        // The cells are named by the call and its types, so that a reload restarts a task whose call was edited.
        let types: Vec<_> =
            self.chart.tasks[call.index].args.iter().map(ToString::to_string).collect();
        let text = format!("{text}{}", types.join(","));
        let (mut start, mut args) = (Vec::new(), Vec::new());
        for (index, &value) in call.args.iter().enumerate() {
            args.push(self.hidden(
                id,
                &named(&format!("argument {index}"), &text),
                self.chart.exprs[value].shape,
            ));
            start.push(Statement::Set(args[index], value));
        }
        let count = self.hidden(StateId::ROOT, "tasks started", Shape::Int);
        let (serial, running) = (
            self.hidden(id, &named("serial", &text), Shape::Int),
            self.hidden(id, &named("running", &text), Shape::Bool),
        );
        let (counted, one) = (self.chart.exprs.load(count), self.chart.exprs.constant(1));
        start.push(Statement::Set(count, self.chart.exprs.binary(Binary::Add, counted, one)));
        start.extend([
            Statement::Set(serial, counted),
            self.set(running, true),
            self.set(work.succeeded, false),
            self.set(work.failed, false),
        ]);
        self.chart.task_ended = Some(self.hidden(StateId::ROOT, "task ended", Shape::Bool));
        self.chart.states[id.index()].task = Some(self.chart.task_sites.len());
        self.chart.task_sites.push(TaskSite {
            state: id,
            task: call.index,
            start,
            args,
            serial,
            running,
            work,
        });
        Some(())
    }
}

/// Spaces and the brackets of a call without arguments are no edit.
fn named(purpose: &str, call: &str) -> String {
    let words: String =
        crate::syntax::tokens(call).into_iter().map(|token| &call[token.span]).collect();
    format!("{purpose} {}", words.trim_end_matches("()"))
}
