//! Exits and entries, after appendix D of SCXML.

use std::collections::BTreeSet;

use botchart::{Entity, Status, Value};

use super::bot::{Bot, Event, Task, Timer};
use super::chart::{Implied, Kind, ROOT, Role};
use super::evaluate::Place;
use super::pick::{Cause, Scope};
use super::time::{Rest, duration};
use super::{choice, meter, query, tree};
use crate::game::{Call, Work};

/// Where an entry is headed.
#[derive(Clone, Copy)]
struct Way<'a> {
    targets: &'a [usize],
    /// Whether a transition names them, and not a history or an `initial`.
    is_named: bool,
}

const NOWHERE: Way = Way { targets: &[], is_named: false };

impl Bot<'_> {
    /// Tells whether any transition fired.
    pub(super) fn step(&mut self, cause: Cause) -> bool {
        if self.is_finished() {
            return false;
        }
        let picks = self.pick(cause);
        let exits: BTreeSet<usize> = picks.iter().flat_map(|&pick| self.exit_set(pick)).collect();
        exits.iter().for_each(|&state| self.remember(state));
        exits.iter().rev().for_each(|&state| self.exit(state));
        picks.iter().for_each(|&pick| self.fire(pick, cause));
        for &pick in &picks {
            let way = Way { targets: &self.chart.transitions[pick].targets, is_named: true };
            match self.scope(pick) {
                Some(Scope::Inside(top)) => self.enter_below(top, way, false),
                Some(Scope::Restart(top)) => self.enter_towards(top, way),
                None => {}
            }
        }
        self.stop_if_finished();
        !picks.is_empty()
    }

    pub(super) fn enter_root(&mut self) {
        self.enter_towards(ROOT, NOWHERE);
        self.stop_if_finished();
    }

    fn stop_if_finished(&mut self) {
        if self.is_finished() {
            self.active.clone().into_iter().rev().for_each(|state| self.stop_task(state));
        }
    }

    fn remember(&mut self, state: usize) {
        let chart = self.chart;
        for &history in &chart.states[state].histories {
            let is_kept = |&other: &usize| {
                let is_deep = chart.states[history].kind == Kind::History { deep: true };
                matches!(chart.states[other].role, Role::Drawn | Role::Switch(_))
                    && (chart.states[other].parent == Some(state)
                        || is_deep && chart.below(other, state))
            };
            let kept: Vec<usize> = self.active.iter().copied().filter(is_kept).collect();
            self.states[history].history = (!kept.is_empty()).then_some(kept);
        }
    }

    pub(super) fn exit(&mut self, id: usize) {
        let state = &self.chart.states[id];
        self.stop_task(id);
        state.parts.iter().for_each(|part| self.run(&part.exit, Place::of(id, part.scope)));
        if let Some(cooldown) = &state.cooldown {
            let length = self.duration(cooldown, Place::of(id, state.scope()));
            self.states[id].rest = Rest { since: self.now, length };
        }
        self.active.remove(&id);
    }

    fn stop_task(&mut self, state: usize) {
        if let Some(task) = self.tasks.remove(&state) {
            self.calls.push(Call::Stop(task.work.0, Status::Running));
        }
    }

    fn fire(&mut self, id: usize, cause: Cause) {
        let transition = &self.chart.transitions[id];
        let place = cause.place(transition);
        self.timers[id].fired = true;
        if let Some(cooldown) = &transition.cooldown {
            self.timers[id].rest = Rest { since: self.now, length: self.duration(cooldown, place) };
        }
        match transition.implied {
            Some(Implied::SwitchedOff | Implied::Restarted | Implied::SwitchedOn) => {
                self.states[transition.source].is_restarting = false;
            }
            Some(Implied::Released(held)) => {
                for state in std::mem::take(&mut self.timers[held].held_back) {
                    if self.is_complete(state) {
                        self.raise_done(state, Some(held));
                    }
                }
            }
            _ => self.run(&transition.statements, place),
        }
    }

    fn enter_towards(&mut self, state: usize, way: Way) {
        self.enter(state);
        self.enter_below(state, way, true);
    }

    /// Enters what the active state `id` needs inside. The statements of its defaults run only if it `is_new`.
    fn enter_below(&mut self, id: usize, way: Way, is_new: bool) {
        let (chart, state) = (self.chart, &self.chart.states[id]);
        let leads_into = |inner: usize| way.targets.iter().any(|&to| chart.within(to, inner));
        let history = state.histories.iter().copied().find(|&history| leads_into(history));
        let remembered = history.and_then(|history| self.states[history].history.clone());
        if let Some(targets) = &remembered {
            return self.enter_below(id, Way { targets, is_named: false }, is_new);
        }
        let aim = state.children.iter().copied().find(|&child| leads_into(child));
        if aim.is_none() {
            let default = &chart.states[history.unwrap_or(id)];
            for part in default.parts.iter().filter(|_| is_new) {
                self.run(&part.initial_do, Place::of(history.unwrap_or(id), part.scope));
            }
            if history.is_some() || !default.initial.is_empty() {
                return self.enter_below(
                    id,
                    Way { targets: &default.initial, is_named: false },
                    is_new,
                );
            }
        }
        if state.kind == Kind::Parallel {
            return state.children.iter().for_each(|&layer| self.enter_towards(layer, way));
        }
        let Some(child) = aim.or(state.children.first().copied()) else { return };
        if aim.is_some() && way.is_named {
            return self.enter_towards(child, way);
        }
        if self.has_token_for(child)
            && (aim.is_none()
                || chart.chooser(child).is_none()
                || choice::is_eligible(self, id, child))
        {
            return self.enter_towards(child, way);
        }
        let is_default =
            |child: &&usize| state.initial.first().is_none_or(|&to| chart.within(to, **child));
        let default = state.children.iter().find(is_default).unwrap_or(&state.children[0]);
        let waiting = state.children.last().filter(|_| chart.states[*default].claim.is_some());
        self.enter_towards(
            *waiting.unwrap_or(default),
            Way { targets: &state.initial, is_named: false },
        );
    }

    /// Enters one state or node.
    pub(super) fn enter(&mut self, id: usize) {
        let (chart, state) = (self.chart, &self.chart.states[id]);
        self.take_token(id);
        self.active.insert(id);
        (self.states[id].entered, self.states[id].result) = (self.now, None);
        for &layer in &state.children {
            if let Role::Switch(starts_on) = chart.states[layer].role {
                (self.states[layer].is_on, self.states[layer].is_restarting) = (starts_on, false);
            }
        }
        for part in &state.parts {
            let place = Place::of(id, part.scope);
            part.meters.iter().for_each(|(name, it)| meter::start(self, name, it, place));
        }
        query::enter(self, id);
        state.parts.iter().for_each(|part| self.run(&part.enter, Place::of(id, part.scope)));
        if let (Role::Choosing, Some(chooser)) = (state.role, state.parent) {
            self.states[id].picked = choice::pick(self, chooser);
        }
        if state.kind == Kind::Final {
            self.announce_completion(id);
        }
        self.start_timers(id);
        query::start_timers(self, id);
        self.start_task(id);
        tree::start(self, id);
    }

    fn start_timers(&mut self, source: usize) {
        let state = &self.chart.states[source];
        for &id in &state.transitions {
            let transition = &self.chart.transitions[id];
            let place = Place::of(source, transition.scope);
            let [length, true_for] = [
                transition.after.as_ref().or(transition.every.as_ref()),
                transition.true_for.as_ref(),
            ]
            .map(|seconds| seconds.map_or(0, |seconds| self.duration(seconds, place)));
            let still_true = transition.implied == Some(Implied::TurnedTrue)
                && self.is_met(&transition.when, place);
            let rest = self.timers[id].rest;
            self.timers[id] = Timer { length, true_for, still_true, rest, ..Timer::default() };
        }
        if let Some(commit) = &state.commit {
            self.states[source].length = match self.value(commit, Place::of(source, state.scope()))
            {
                Value::Bool(_) => 0,
                seconds => duration(super::functions::float(seconds).into()),
            };
        }
    }

    /// The arguments of the state's task, as they are now.
    fn work(&mut self, id: usize) -> Option<Work> {
        let state = &self.chart.states[id];
        let [Value::Int(tag), Value::Int(length), Value::Bool(succeeds)] =
            self.values(state.task.as_ref()?.call().1, Place::of(id, state.inner_scope()))[..]
        else {
            panic!("not `work`")
        };
        Some((tag, length, succeeds))
    }

    fn start_task(&mut self, id: usize) {
        let Some(work) = self.work(id) else { return };
        self.states[id].work = Some(work);
        self.tasks.insert(id, Task { work, ticks: 0 });
        self.calls.push(Call::Start(work));
    }

    /// Restarts a task that follows its arguments, if they have changed. Its next result counts as a new one.
    pub(super) fn follow(&mut self, id: usize) {
        let (chart, state) = (self.chart, &self.chart.states[id]);
        let may_restart =
            state.follows && (state.role != Role::Node || self.tasks.contains_key(&id));
        if may_restart && self.work(id) != self.states[id].work {
            self.stop_task(id);
            self.states[id].result = None;
            for &transition in
                state.transitions.iter().filter(|&&it| chart.transitions[it].result.is_some())
            {
                self.timers[transition].fired = false;
            }
            self.start_task(id);
        }
    }

    fn announce_completion(&mut self, last: usize) {
        let chart = self.chart;
        for (height, state) in chart.lineage(last).skip(1).enumerate() {
            if chart.states[state].role != Role::Drawn {
                continue;
            }
            if !self.is_complete(state)
                || (height > 0 && chart.states[state].kind != Kind::Parallel)
            {
                break;
            }
            self.raise_done(state, None);
        }
    }

    fn raise_done(&mut self, state: usize, only_for: Option<usize>) {
        self.raised.push_back(Event {
            name: self.chart.done_event(state),
            sender: Entity::new(self.entity),
            completed: Some(state),
            only_for,
            ..Event::default()
        });
    }
}
