//! A transition's timers, `result`, `for` and cooldowns become gates.

use crate::chart::{
    ExprId, Fact, Gate, Op, Owner, Place, Raw, Shape, Since, StateIndex, Statement, Transition,
};
use crate::check::builder::Builder;
use crate::check::expression::Context;
use crate::model::{self, Outcome};
use crate::{Origin, Value, clock};

impl Builder<'_> {
    pub(in crate::check) fn add_timers(
        &mut self,
        transition: &mut Transition,
        model: &model::Transition,
        cx: Context,
    ) {
        let (source, owner) = (transition.source, Owner::Transition(self.next_transition()));
        let is_inside =
            |target: &StateIndex| *target != source && self.chart.holds(source, *target);
        let keeps_source = transition.inside == Some(source)
            || transition.targets.is_empty()
            || (!model.reenter && transition.targets.iter().all(is_inside));
        if keeps_source && (model.after.is_some() || model.result.is_some()) {
            let spent = self.cell_of_next(source, Fact::Spent, Shape::Bool);
            self.clear_on_entry(source, spent);
            let is_spent = self.chart.exprs.load(spent);
            transition.gates.push((Gate::Once, self.chart.exprs.not(is_spent)));
            transition.statements.push(self.set(spent, true));
        }
        if let Some(outcome) = model.result {
            transition.gates.extend(
                self.result(source, outcome, &cx.origin.join("result"))
                    .map(|ended| (Gate::Result, ended)),
            );
        }
        if let Some(seconds) =
            model.after.as_ref().and_then(|after| self.timer(cx, owner, "after", &after.0))
        {
            transition.gates.push((
                Gate::Timer,
                self.chart.exprs.test(Op::Elapsed(Since::Entry(source), seconds)),
            ));
        }
        if let Some(seconds) =
            model.every.as_ref().and_then(|every| self.timer(cx, owner, "every", &every.0))
        {
            if self.chart.exprs.as_constant(seconds) == Some(Value::Float(0.0)) {
                self.error::<()>(
                    &cx.origin.join("every"),
                    "range",
                    "`every` must be above 0",
                    "without it, it is asked each tick",
                );
            }
            transition.gates.push((Gate::Timer, self.chart.exprs.test(Op::Every(source, seconds))));
        }
    }

    /// Lowers `for`: a mark that is set while the guard is true.
    pub(in crate::check) fn sustain(
        &mut self,
        transition: &mut Transition,
        model: &model::Transition,
        guard: ExprId,
        cx: Context,
        seconds: &str,
    ) {
        let (source, owner) = (transition.source, Owner::Transition(self.next_transition()));
        let Some(seconds) = self.timer(cx, owner, "for", seconds) else { return };
        let mark = self.cell_of_next(source, Fact::TrueSince, Shape::Wide);
        // How long another guard was true says nothing about this one.
        self.follows_from(mark, model.when.as_deref().unwrap_or_default());
        let (exprs, since) = (&mut self.chart.exprs, Since::Sustained(mark, source));
        let [start, unset] = [Op::Start(since), Op::Const(Raw::wide(clock::LONG_AGO as u64))]
            .map(|time| exprs.add(time, Shape::Wide));
        transition.gates.push((Gate::Timer, exprs.test(Op::Elapsed(since, seconds))));
        self.set_up(source, mark, unset);
        let [start, stop] = [start, unset].map(|time| vec![Statement::Set(mark, time)]);
        self.chart.states[source.index()].tick.push(Statement::If(guard, start, stop));
    }

    pub(in crate::check) fn add_cooldowns(
        &mut self,
        transition: &mut Transition,
        model: &model::Transition,
        cx: Context,
    ) {
        if let Some(seconds) = &model.cooldown {
            let owner = Owner::Transition(self.next_transition());
            if let Some(cooldown) = self.cooldown(cx, owner, "cooldown", &seconds.0) {
                transition.gates.push((Gate::Cooldown, cooldown.is_over));
                transition.statements.extend(cooldown.start);
            }
        }
        for &target in &transition.targets {
            transition.gates.extend(
                self.state_cooldown(target).map(|cooldown| (Gate::Cooldown, cooldown.is_over)),
            );
            let around = self.chart.lineage(target).skip(1);
            let on_the_way: Vec<StateIndex> =
                around.take_while(|&state| !self.chart.holds(state, transition.source)).collect();
            for state in on_the_way {
                let Some(cooldown) = self.state_cooldown(state) else { continue };
                let is_active = self.chart.exprs.test(Op::Active(state));
                transition
                    .gates
                    .push((Gate::Cooldown, self.chart.exprs.any(&[is_active, cooldown.is_over])));
            }
        }
    }

    fn result(&mut self, source: StateIndex, outcome: Outcome, at: &Origin) -> Option<ExprId> {
        let Some(work) = self.work(source) else {
            return self.error(
                at,
                "misuse",
                "this state has no work to give a result",
                "give it a `task`, `tree` or `schedule`",
            );
        };
        Some(match outcome {
            Outcome::Success => self.chart.exprs.load(work.succeeded),
            Outcome::Failure => self.chart.exprs.load(work.failed),
            Outcome::Any => self.has_ended(work),
        })
    }

    /// A cell of the transition that is being made.
    pub(super) fn cell_of_next(&mut self, source: StateIndex, fact: Fact, shape: Shape) -> Place {
        self.cell_of(Owner::Transition(self.next_transition()), source, fact, shape)
    }
}
