//! Exits and entries, after appendix D of SCXML.

use std::collections::BTreeSet;

use botchart::{Status, Value};

use super::bot::{Bot, Event, Rest, Task};
use super::chart::{Kind, ROOT};
use super::evaluate::Place;
use super::pick::{Cause, Scope};
use super::syntax::Expr;
use crate::game::Call;

#[derive(Default)]
struct Entry {
    states: BTreeSet<usize>,
    /// The states and histories whose `initial` was used.
    by_default: BTreeSet<usize>,
}

impl Bot<'_> {
    /// Tells whether any transition fired.
    pub(super) fn step(&mut self, cause: Cause) -> bool {
        let picks = if self.is_finished() { Vec::new() } else { self.pick(cause) };
        let exits: BTreeSet<usize> = picks.iter().flat_map(|&pick| self.exit_set(pick)).collect();
        exits.iter().for_each(|&state| self.remember(state));
        exits.iter().rev().for_each(|&state| self.exit(state));
        let mut entry = Entry::default();
        for &pick in &picks {
            self.fire(pick, cause);
            let targets = &self.chart.transitions[pick].targets;
            match self.scope(pick) {
                Some(Scope::Inside(top)) => self.plan_below(top, targets, &mut entry),
                Some(Scope::Restart(top)) => self.plan(top, targets, &mut entry),
                None => {}
            }
        }
        self.enter_all(&entry);
        !picks.is_empty()
    }

    pub(super) fn enter_root(&mut self) {
        let mut entry = Entry::default();
        self.plan(ROOT, &[], &mut entry);
        self.enter_all(&entry);
    }

    fn remember(&mut self, state: usize) {
        let chart = self.chart;
        for &history in &chart.states[state].histories {
            let is_kept = |&other: &usize| match chart.states[history].kind {
                Kind::History { deep: true } => {
                    chart.below(other, state) && chart.states[other].children.is_empty()
                }
                _ => chart.states[other].parent == Some(state),
            };
            self.history.insert(history, self.active.iter().copied().filter(is_kept).collect());
        }
    }

    fn exit(&mut self, id: usize) {
        let state = &self.chart.states[id];
        self.stop_task(id);
        self.run(&state.exit, Place::of(id));
        if let Some(cooldown) = &state.cooldown {
            self.state_rests[id] =
                Rest { since: self.now, length: self.duration(cooldown, Place::of(id)) };
        }
        self.active.remove(&id);
    }

    pub(super) fn stop_task(&mut self, state: usize) {
        if let Some(Task { work, status: Status::Running, .. }) = self.tasks.remove(&state) {
            self.calls.push(Call::Stop(work.0, Status::Running));
        }
    }

    fn fire(&mut self, id: usize, cause: Cause) {
        let transition = &self.chart.transitions[id];
        let place = cause.place(transition.source);
        self.timers[id].fired = true;
        if let Some(cooldown) = &transition.cooldown {
            self.timers[id].rest = Rest { since: self.now, length: self.duration(cooldown, place) };
        }
        self.run(&transition.statements, place);
    }

    /// Plans to enter `state`, and below it the way to those of `targets` that it holds.
    fn plan(&self, state: usize, targets: &[usize], entry: &mut Entry) {
        entry.states.insert(state);
        self.plan_below(state, targets, entry);
    }

    fn plan_below(&self, id: usize, targets: &[usize], entry: &mut Entry) {
        let (chart, state) = (self.chart, &self.chart.states[id]);
        let targets: Vec<usize> =
            targets.iter().copied().filter(|&target| chart.below(target, id)).collect();
        if let Some(&history) = state.histories.iter().find(|history| targets.contains(history)) {
            let remembered = self.history.get(&history).unwrap_or_else(|| {
                entry.by_default.insert(history);
                &chart.states[history].initial
            });
            return self.plan_below(id, remembered, entry);
        }
        if targets.is_empty() {
            entry.by_default.insert(id);
            if !state.initial.is_empty() {
                return self.plan_below(id, &state.initial, entry);
            }
        }
        for &child in &state.children {
            let is_default = targets.is_empty() && child == state.children[0];
            if state.kind == Kind::Parallel
                || is_default
                || targets.iter().any(|&to| chart.within(to, child))
            {
                self.plan(child, &targets, entry);
            }
        }
    }

    fn enter_all(&mut self, entry: &Entry) {
        let chart = self.chart;
        for &id in &entry.states {
            let state = &chart.states[id];
            self.active.insert(id);
            self.entered[id] = self.now;
            self.run(&state.enter, Place::of(id));
            self.start_timers(id);
            self.start_task(id);
            for &default in
                [id].iter().chain(&state.histories).filter(|id| entry.by_default.contains(id))
            {
                self.run(&chart.states[default].initial_do, Place::of(default));
            }
            if state.kind == Kind::Final {
                self.announce_completion(id);
            }
        }
    }

    fn start_timers(&mut self, state: usize) {
        for &id in &self.chart.states[state].transitions {
            let transition = &self.chart.transitions[id];
            if let Some(length) = transition.after.as_ref().or(transition.every.as_ref()) {
                self.timers[id].length = self.duration(length, Place::of(state));
            }
            (self.timers[id].fired, self.timers[id].last_false) = (false, self.now);
        }
    }

    fn start_task(&mut self, state: usize) {
        let Some(Expr::Call(_, arguments)) = &self.chart.states[state].task else { return };
        let [Value::Int(tag), Value::Int(length), Value::Bool(succeeds)] =
            self.values(arguments, Place::of(state))[..]
        else {
            panic!("not `work`")
        };
        let work = (tag, length, succeeds);
        self.tasks.insert(state, Task { work, ticks: 0, status: Status::Running });
        self.calls.push(Call::Start(work));
    }

    fn announce_completion(&mut self, last: usize) {
        let chart = self.chart;
        for (height, state) in chart.lineage(last).skip(1).enumerate() {
            if !self.is_complete(state)
                || (height > 0 && chart.states[state].kind != Kind::Parallel)
            {
                break;
            }
            self.raised
                .push_back(Event { name: chart.done_event(state), fields: Default::default() });
        }
    }
}
