//! The last pass: lowers each feature to the core of hidden cells, transitions, gates and statements. The runtime knows none of them.

mod choice;
mod claim;
mod completion;
mod exits;
mod meter;
mod module;
mod query;
mod shared;
mod task;
mod timing;
mod transition;
mod tree;
mod tree_code;

use std::mem::take;

use super::Notes;
use super::report::Report;
use super::typing::{self, Checked};
use crate::compile::chart::{Call, Chart, ExprId, Exprs, Fact, Op, Shape, StateIndex, Statement};
use crate::document::model::Switch;
use crate::{Role, StateKind, StateRole};
use completion::Completions;

pub(super) struct Lowered {
    pub chart: Chart,
    pub query: Option<ExprId>,
    pub notes: Notes,
}

/// The chart that is being filled, and what it is filled from. Each feature is a module of functions on this.
struct Lowering<'r, 'a> {
    chart: Chart,
    states: Vec<typing::State<'a>>,
    exprs: Exprs,
    /// By checked expression: its copy in the chart. Only what is used gets one.
    copies: Vec<Option<ExprId>>,
    completions: Completions,
    notes: Notes,
    report: &'r mut Report,
}

pub(super) fn lower(checked: Checked, report: &mut Report) -> Lowered {
    let Checked { mut chart, code, states, shared, mut rules, mut assumptions, query } = checked;
    let typing::Code { exprs, fields, peers, functions, notes } = code;
    (chart.fields, chart.peers) = (fields, peers);
    [chart.conditions, chart.actions, chart.tasks, chart.functions, chart.lists] = functions;
    shared.into_iter().for_each(|(variable, group)| shared::lower(&mut chart, variable, group));
    chart.exprs.reserve(exprs.nodes.len());
    chart
        .transitions
        .reserve(states.iter().flat_map(|it| &it.sections).map(|it| it.transitions.len()).sum());
    let (copies, completions) = (vec![None; exprs.nodes.len()], Completions::default());
    let mut l = Lowering { chart, states, exprs, copies, completions, notes, report };

    // A state's written transitions come before those that its parent adds, and a commitment looks at them all.
    for sweep in [claim::lower, behaviour, decisions, timing::commitment] {
        for id in (0..l.states.len() as u32).map(StateIndex) {
            if !l.report.has_given_up() {
                sweep(&mut l, id);
            }
        }
    }
    if !l.report.has_given_up() {
        completion::raise_done_events(&mut l);
        task::delay_restarts(&mut l.chart);
        choice::preempt_later_children(&mut l);
        claim::add_waits(&mut l.chart);
        exits::compute(&mut l.chart, l.report);
        completion::defer_done_events(&mut l);
        claim::add_bids(&mut l);
    }
    l.copy_each(rules.iter_mut().flat_map(|it| [&mut it.guard].into_iter().chain(&mut it.allowed)));
    l.copy_each(&mut assumptions);
    (l.chart.rules, l.chart.assumptions) = (rules, assumptions);
    let query = query.map(|query| l.expr(query));

    let Lowering { mut chart, copies, mut notes, .. } = l;
    let copy = |id: ExprId| copies[id.0 as usize];
    notes.guards =
        notes.guards.into_iter().filter_map(|(at, of, id)| Some((at, of, copy(id)?))).collect();
    notes.fulls =
        notes.fulls.into_iter().filter_map(|(at, span, id)| Some((at, span, copy(id)?))).collect();
    chart.variables.sort_by(|a, b| a.name.cmp(&b.name));
    Lowered { chart, query, notes }
}

fn behaviour(l: &mut Lowering, id: StateIndex) {
    let mut position = 0;
    for section in take(&mut l.states[id.index()].sections) {
        section.meters.iter().for_each(|it| meter::lower(l, id, it));
        let [enter, tick, exit, initial_do] =
            [section.enter, section.tick, section.exit, section.initial_do]
                .map(|it| l.statements(it));
        for written in section.transitions {
            transition::lower(l, written, position);
            position += 1;
        }
        let state = &mut l.chart.states[id.index()];
        state.enter.extend(enter);
        state.tick.extend(tick);
        state.exit.extend(exit);
        state.initial_do.extend(initial_do);
    }
    query::lower(l, id);
    let state = &mut l.states[id.index()];
    for (index, interrupt) in state.interrupts.iter_mut().enumerate() {
        interrupt.bare.position = position + index;
    }
    if let Some(initial) = state.initial.take() {
        l.chart.states[id.index()].initial = initial;
    }
    if l.chart.state(id).is_history() {
        history(l, id);
    }
    if let Some(call) = l.states[id.index()].task.take() {
        task::lower(l, id, call, None);
    }
}

fn decisions(l: &mut Lowering, id: StateIndex) {
    if let Some(switch) = l.states[id.index()].module {
        module::lower(&mut l.chart, id, switch);
    }
    if let Some(work) = task::work(l, id) {
        l.notes.works.push((id, work));
    }
    if let Some((formula, think)) = l.states[id.index()].think.zip(l.chart.state(id).think) {
        l.chart.thinks[think].formula = Some(l.expr(formula));
    }
    if let Some(cooldown) = timing::state_cooldown(l, id) {
        l.chart.states[id.index()].exit.extend(cooldown.start);
    }
    for interrupt in take(&mut l.states[id.index()].interrupts) {
        transition::lower_interrupt(l, interrupt);
    }
    if let Some(choice) = l.states[id.index()].choice.take() {
        choice::lower(l, id, *choice);
    }
    tree::lower(l, id);
}

/// Gives a history a flag for each state that it can remember.
fn history(l: &mut Lowering, id: StateIndex) -> Option<()> {
    let history = l.chart.state(id);
    let (parent, is_deep) = (history.parent?, history.kind == StateKind::DeepHistory);
    let inside = l.chart.state(parent).descendants();
    l.report.spend(&history.origin, inside.len())?;
    for index in inside {
        let state = &l.chart.states[index];
        let is_drawn = state.role == StateRole::Drawn || l.is_module(state.id);
        if is_drawn && !state.is_history() && (is_deep || state.parent == Some(parent)) {
            let state = state.id;
            let flag = l.chart.state_cell(state, Fact::Remembered(id), Shape::Bool);
            l.chart.states[id.index()].memory.push((state, flag));
        }
    }
    Some(())
}

impl Lowering<'_, '_> {
    /// Whether `id` is the wrapper of a module.
    fn is_module(&self, id: StateIndex) -> bool {
        self.states[id.index()].module.is_some()
    }

    /// Copies a checked expression into the chart, and makes the cells that it needs.
    fn expr(&mut self, id: ExprId) -> ExprId {
        if let Some(copy) = self.copies[id.0 as usize] {
            return copy;
        }
        let (mut op, shape) = (self.exprs[id].op.clone(), self.exprs[id].shape);
        match &mut op {
            Op::All(list) | Op::Any(list) | Op::Ask(_, list) | Op::Call(_, list) => {
                self.copy_each(list)
            }
            Op::Curve(_, a) => self.copy_each([a]),
            Op::Ticket(_, a, b) | Op::Free(_, a, b) => self.copy_each([a, b]),
            Op::Not(a) | Op::Unary(_, a) | Op::Peer(_, a) | Op::Exists(a) => self.copy_each([a]),
            Op::Compare(_, a, b) | Op::Binary(_, a, b) | Op::Random(a, b) => self.copy_each([a, b]),
            Op::Select(a, b, c) | Op::Ternary(_, a, b, c) => self.copy_each([a, b, c]),
            leaf => debug_assert!(leaf.parts().next().is_none(), "{leaf:?} has parts to copy"),
        }
        let copy = match op {
            Op::Active(wrapper) if self.is_module(wrapper) => {
                let switch = module::flags(&mut self.chart, wrapper).is_on;
                self.chart.exprs.load(switch)
            }
            Op::Random(low, high) => self.random(low, high),
            op => self.chart.exprs.add(op, shape),
        };
        *self.copies[id.0 as usize].insert(copy)
    }

    fn copy_each<'e>(&mut self, ids: impl IntoIterator<Item = &'e mut ExprId>) {
        ids.into_iter().for_each(|id| *id = self.expr(*id));
    }

    /// Makes sure that the bot has a random stream.
    fn random(&mut self, low: ExprId, high: ExprId) -> ExprId {
        let chart = &mut self.chart;
        if chart.random.is_none() {
            let stream = chart.state_cell(StateIndex::ROOT, Fact::RandomStream, Shape::Wide);
            let seed = chart.exprs.add(Op::Seed, Shape::Wide);
            chart.set_at_spawn(stream, seed);
            chart.random = Some(stream);
        }
        chart.exprs.add(Op::Random(low, high), chart.exprs[low].shape)
    }

    fn call(&mut self, mut call: Call) -> Call {
        self.copy_each(&mut call.args);
        call
    }

    fn statements(&mut self, statements: Vec<typing::Statement>) -> Vec<Statement> {
        let mut lowered = Vec::with_capacity(statements.len());
        for statement in statements {
            match statement {
                typing::Statement::Assign(index, value) => {
                    let (mut value, variable) = (self.expr(value), &self.chart.variables[index]);
                    let (place, overridden) = (variable.place, variable.overridden);
                    if variable.role == Role::Meter {
                        value = meter::clamp(&mut self.chart.exprs, value);
                    }
                    lowered.push(Statement::Set(place, value));
                    lowered.extend(overridden.map(|flag| self.chart.set(flag, true)));
                    lowered.extend(shared::note_assignment(&mut self.chart, place));
                }
                typing::Statement::Add(index, operation, term) => {
                    let (term, place) = (self.expr(term), self.chart.variables[index].place);
                    lowered.extend(shared::add(&mut self.chart, place, operation, term));
                }
                typing::Statement::If(test, then, otherwise) => {
                    let (test, then) = (self.expr(test), self.statements(then));
                    lowered.push(Statement::If(test, then, self.statements(otherwise)));
                }
                typing::Statement::Raise(call) => lowered.push(Statement::Raise(self.call(call))),
                typing::Statement::Act(call) => lowered.push(Statement::Act(self.call(call))),
                typing::Statement::Send(mut it) => {
                    self.copy_each(it.fields.iter_mut().chain(&mut it.to).chain(&mut it.delay));
                    lowered.push(Statement::Send(it));
                }
                typing::Statement::Cancel(id) => lowered.push(Statement::Cancel(id)),
                typing::Statement::Switch(wrapper, switch) => {
                    let flags = module::flags(&mut self.chart, wrapper);
                    lowered.push(self.chart.set(flags.is_on, switch == Switch::On));
                }
                typing::Statement::Restart(wrapper) => {
                    let flags = module::flags(&mut self.chart, wrapper);
                    lowered.extend(
                        [flags.is_on, flags.is_restarting].map(|it| self.chart.set(it, true)),
                    );
                }
            }
        }
        lowered
    }
}
