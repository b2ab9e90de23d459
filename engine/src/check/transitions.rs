//! Checks a transition as written: its events, targets and guard.

use super::builder::{Builder, compact};
use super::expression::Context;
use crate::chart::{EventId, Gate, Pattern, StateIndex, Transition, Trigger};
use crate::model::{self, Names};
use crate::{Origin, Type};

const DONE: &str = "done.state.";

impl Builder<'_> {
    pub(super) fn written_transition(
        &mut self,
        source: StateIndex,
        scope: usize,
        model: &model::Transition,
        at: Origin,
    ) -> Option<()> {
        self.spend(&at, 2)?;
        self.check_keys(model, Default::default(), &at);
        self.check_allow(&model.allow, &at);
        let events =
            model.on.as_ref().map(|names| self.patterns(scope, source, names, &at.join("on")));
        let trigger = match &events {
            Some((patterns, _)) => Trigger::Events(patterns.clone()),
            None if model.immediate || model.result.is_some() => Trigger::Immediate,
            None => Trigger::Polled,
        };
        let mut transition = Transition::new(source, trigger, at.clone());
        (transition.reenter, transition.is_interrupt) = (model.reenter, model.interrupt);
        transition.wording = wording(model);
        transition.guard_digest =
            crate::digest::mix_text(0, model.when.as_deref().unwrap_or_default());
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
            self.sustain(&mut transition, model, guard, plain, &seconds.0);
        }
        self.add_cooldowns(&mut transition, model, cx);
        transition.statements.append(&mut self.statements(cx, "do", &model.statements));
        self.add_drawn(transition);
        Some(())
    }

    pub(super) fn add_drawn(&mut self, transition: Transition) {
        let count = self.drawn_transitions.entry(transition.source).or_default();
        let position = std::mem::replace(count, *count + 1);
        self.add_transition(Transition { is_drawn: true, position, ..transition });
    }

    /// What an `on` matches, and the declared events among that.
    pub(super) fn patterns(
        &mut self,
        scope: usize,
        source: StateIndex,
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
    ) -> Option<StateIndex> {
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
}

fn wording(model: &model::Transition) -> Vec<(&'static str, String)> {
    let timers = [
        ("after", &model.after),
        ("every", &model.every),
        ("for", &model.sustained),
        ("cooldown", &model.cooldown),
    ];
    if timers.iter().all(|timer| timer.1.is_none()) && model.result.is_none() && model.on.is_none()
    {
        return Vec::new();
    }
    let timers = timers.map(|(key, seconds)| (key, seconds.as_ref().map(|it| compact(&it.0))));
    let others = [
        ("on", model.on.as_ref().map(Names::joined)),
        ("to", model.to.as_ref().map(Names::joined)),
        ("result", model.result.map(|result| format!("{result:?}"))),
        ("do", Some(compact(&model.statements.join(";"))).filter(|code| !code.is_empty())),
        ("when", model.when.as_deref().map(compact)),
    ];
    others.into_iter().chain(timers).filter_map(|(key, text)| Some((key, text?))).collect()
}
