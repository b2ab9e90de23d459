//! Checks a transition as written, and turns its timers and other keys into gates.

use super::builder::Builder;
use super::expression::Context;
use crate::chart::{
    EventId, ExprId, Gate, Op, Pattern, Place, Shape, Since, Statement, Transition, Trigger,
};
use crate::model::{self, Names, Outcome};
use crate::{Origin, StateId, Type, Value};

const DONE: &str = "done.state.";

impl Builder<'_> {
    pub(super) fn written_transition(
        &mut self,
        source: StateId,
        scope: usize,
        model: &model::Transition,
        at: Origin,
    ) -> Option<()> {
        self.spend(&at, 2)?;
        self.check_clashes(model, &at);
        self.check_allow(&model.allow, &at);
        let events =
            model.on.as_ref().map(|names| self.patterns(scope, source, names, &at.join("on")));
        let trigger = match &events {
            Some((patterns, _)) => Trigger::Events(patterns.clone()),
            None if model.immediate || model.result.is_some() => Trigger::Immediate,
            None => Trigger::Polled,
        };
        let mut transition = Transition::new(source, trigger, at.clone());
        (transition.is_drawn, transition.reenter, transition.is_interrupt) =
            (true, model.reenter, model.interrupt);
        if let Some(names) = &model.to {
            transition.targets =
                self.targets(scope, source, names, &at.join("to")).unwrap_or_default();
        }
        if let Some(path) = &model.inside {
            transition.inside = self.domain(scope, &transition, path, &at.join("inside"));
        }
        let plain = Context::guard(scope, source, &at);
        let cx = Context { events: events.as_ref().map(|events| &events.1[..]), ..plain };
        let guard = model
            .when
            .as_ref()
            .and_then(|text| self.formula(cx.at(&at.join("when")), text, &Type::Bool));
        self.add_timers(&mut transition, model, plain);
        transition.gates.extend(guard.map(|guard| (Gate::Guard, guard)));
        if let (Some(guard), Some(seconds)) = (guard, &model.sustained) {
            self.sustain(&mut transition, model, guard, plain.at(&at.join("for")), &seconds.0);
        }
        self.add_cooldowns(&mut transition, model, cx);
        transition.statements.append(&mut self.statements(cx, "do", &model.statements));
        self.add_transition(transition);
        Some(())
    }

    /// What an `on` matches, and the declared events among that.
    pub(super) fn patterns(
        &mut self,
        scope: usize,
        source: StateId,
        names: &Names,
        at: &Origin,
    ) -> (Vec<Pattern>, Vec<EventId>) {
        let (mut patterns, mut events) = (Vec::new(), Vec::new());
        let names = names.placed(at);
        if names.is_empty() {
            self.error::<()>(
                at,
                "misuse",
                "this list names no event",
                "name one, or remove the key",
            );
        }
        for (name, at) in names {
            let is_declared = self.chart.event(name).is_some();
            let prefix = if name == "*" { Some("") } else { name.strip_suffix(".*") };
            if let Some(prefix) = prefix.filter(|_| !is_declared) {
                let declared = self.chart.events[..self.chart.declared_events].iter().enumerate();
                events.extend(
                    declared
                        .filter(|event| Pattern::covers(prefix, &event.1.name))
                        .map(|event| event.0),
                );
                patterns.push(Pattern::Prefix(prefix.to_owned()));
                self.spend(&at, self.chart.events.len() / 4);
                continue;
            }
            let path = name
                .strip_prefix(DONE)
                .filter(|path| !is_declared || self.candidates(scope, source, path).len() == 1);
            if let Some(state) = path
                .and_then(|path| self.state_at(scope, source, path, &at, DONE.len()..name.len()))
            {
                patterns.push(Pattern::Event(self.done_event(state)));
                if !is_declared && self.completion(state).is_none() {
                    self.notes.vain_waits.push((at.clone(), state));
                }
            }
            if let Some(event) = (is_declared || path.is_none())
                .then(|| self.event_at(name, &at, 0..name.len()))
                .flatten()
            {
                patterns.push(Pattern::Event(event));
                events.push(event);
            }
        }
        events.sort_unstable();
        events.dedup();
        (patterns, events)
    }

    fn domain(
        &mut self,
        scope: usize,
        transition: &Transition,
        path: &str,
        at: &Origin,
    ) -> Option<StateId> {
        let domain = self.state_at(scope, transition.source, path, at, 0..path.len())?;
        if transition
            .targets
            .iter()
            .chain([&transition.source])
            .all(|&state| self.chart.holds(domain, state))
        {
            return Some(domain);
        }
        self.error(
            at,
            "misuse",
            format!("`{path}` does not hold the source and the targets"),
            "name a state around them",
        )
    }

    fn check_clashes(&mut self, model: &model::Transition, at: &Origin) {
        let (has_event, is_reaction) = (model.on.is_some(), model.to.is_none());
        let is_immediate = model.immediate || model.result.is_some();
        let clashes = [
            (
                "immediate",
                model.immediate && has_event,
                "a transition with `on` cannot be `immediate`",
            ),
            (
                "result",
                model.result.is_some() && has_event,
                "a transition with `on` cannot wait for a `result`",
            ),
            (
                "every",
                model.every.is_some() && is_immediate,
                "`every` would fire without end on a transition that is immediate",
            ),
            ("for", model.sustained.is_some() && model.when.is_none(), "`for` needs a `when`"),
            (
                "for",
                model.sustained.is_some() && has_event,
                "a transition with `on` cannot have `for`",
            ),
            (
                "inside",
                model.inside.is_some() && (is_reaction || model.reenter),
                "`inside` needs `to`, and no `reenter`",
            ),
        ];
        for (key, _, message) in clashes.into_iter().filter(|clash| clash.1) {
            self.error::<()>(
                &at.join(key),
                "misuse",
                message,
                &format!("remove `{key}`, or split this into two transitions"),
            );
        }
    }

    fn add_timers(&mut self, transition: &mut Transition, model: &model::Transition, cx: Context) {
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

    /// Lowers `for`: a mark that is moved up to now while the guard is false.
    fn sustain(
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

    fn add_cooldowns(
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
