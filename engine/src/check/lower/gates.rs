//! A transition's timers, `result`, `for` and cooldowns become gates.

use crate::chart::{ExprId, Gate, Op, Place, Shape, Since, Statement, Transition};
use crate::check::builder::Builder;
use crate::check::expression::Context;
use crate::model::{self, Names, Outcome};
use crate::{Origin, StateId, Value};

impl Builder<'_> {
    pub(in crate::check) fn add_timers(
        &mut self,
        transition: &mut Transition,
        model: &model::Transition,
        cx: Context,
    ) {
        let source = transition.source;
        let is_inside = |target: &StateId| *target != source && self.chart.holds(source, *target);
        let keeps_source = transition.inside == Some(source)
            || transition.targets.is_empty()
            || (!model.reenter && transition.targets.iter().all(is_inside));
        if keeps_source && (model.after.is_some() || model.result.is_some()) {
            let spent = self.cell_of(source, model, "spent", Shape::Bool);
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
        if let Some(seconds) = model
            .after
            .as_ref()
            .and_then(|after| self.timer(cx.at(&cx.origin.join("after")), &after.0))
        {
            transition.gates.push((
                Gate::Timer,
                self.chart.exprs.test(Op::Elapsed(Since::Entry(source), seconds)),
            ));
        }
        if let Some(seconds) = model
            .every
            .as_ref()
            .and_then(|every| self.timer(cx.at(&cx.origin.join("every")), &every.0))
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

    /// Lowers `for`: a mark that is moved up to now while the guard is false.
    pub(in crate::check) fn sustain(
        &mut self,
        transition: &mut Transition,
        model: &model::Transition,
        guard: ExprId,
        cx: Context,
        seconds: &str,
    ) {
        let Some(seconds) = self.timer(cx, seconds) else { return };
        let source = transition.source;
        let mark = self.cell_of(source, model, "last false", Shape::Wide);
        // How long another guard was true says nothing about this one.
        self.chart.cells[mark.cell.index()].kinship.clone_from(&model.when);
        let now = self.chart.exprs.add(Op::Now, Shape::Wide);
        self.set_up(source, mark, now);
        self.chart.states[source.index()].tick.push(Statement::If(
            guard,
            Vec::new(),
            vec![Statement::Set(mark, now)],
        ));
        transition
            .gates
            .push((Gate::Timer, self.chart.exprs.test(Op::Elapsed(Since::Mark(mark), seconds))));
    }

    pub(in crate::check) fn add_cooldowns(
        &mut self,
        transition: &mut Transition,
        model: &model::Transition,
        cx: Context,
    ) {
        if let Some(seconds) = &model.cooldown {
            let mark = self.cell_of(transition.source, model, "last fired", Shape::Wide);
            if let Some(cooldown) =
                self.cooldown(cx.at(&cx.origin.join("cooldown")), &seconds.0, mark)
            {
                transition.gates.push((Gate::Cooldown, cooldown.is_over));
                transition.statements.extend(cooldown.start);
            }
        }
        for &target in &transition.targets {
            transition.gates.extend(
                self.state_cooldown(target).map(|cooldown| (Gate::Cooldown, cooldown.is_over)),
            );
            let around = self.chart.lineage(target).skip(1);
            let on_the_way: Vec<StateId> =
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

    fn result(&mut self, source: StateId, outcome: Outcome, at: &Origin) -> Option<ExprId> {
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

    /// A cell that follows its transition through a reload: by all that it says, or else by its order among the edited ones.
    fn cell_of(
        &mut self,
        source: StateId,
        model: &model::Transition,
        purpose: &str,
        shape: Shape,
    ) -> Place {
        let listed = |names: &Option<Names>| match names {
            None => String::new(),
            Some(Names::One(name)) => name.clone(),
            Some(Names::Many(names)) => names.join(","),
        };
        let loosely = format!("{purpose} on {} to {}", listed(&model.on), listed(&model.to));
        let texts = model
            .when
            .iter()
            .chain(model.after.iter().map(|after| &after.0))
            .chain(&model.statements);
        let rest = texts.fold(0, |hash, text| crate::digest::mix_text(hash, text));
        let place = self.fresh(source, &format!("{loosely} {rest:x}"), shape);
        self.chart.cells[place.cell.index()].kinship = Some(purpose.to_owned());
        place
    }
}
