//! Which transitions a step takes, under either priority.

use std::collections::BTreeSet;

use botchart::Value;

use super::bot::{Bot, Event};
use super::chart::{Implied, Kind, ROOT, Role, Transition};
use super::choice;
use super::evaluate::Place;
use super::syntax::Expr;
use super::time::{is_due, passes_multiple};

/// What a step is about.
#[derive(Clone, Copy)]
pub(super) enum Cause<'a> {
    Event(&'a Event),
    Polled,
    Immediate,
}

impl<'a> Cause<'a> {
    pub(super) fn place(self, transition: &Transition) -> Place<'a> {
        let event = if let Cause::Event(event) = self { Some(event) } else { None };
        Place { state: transition.source, scope: transition.scope, event }
    }
}

/// The part of the machine that a transition exits and enters.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    /// All below this state.
    Inside(usize),
    /// This state and all below it.
    Restart(usize),
}

#[derive(PartialEq)]
enum Answer {
    No,
    /// Only a commitment keeps it from firing.
    Barred,
    Holds,
    Fires,
}

impl Bot<'_> {
    pub(super) fn pick(&mut self, cause: Cause) -> Vec<usize> {
        if let Cause::Event(Event { completed: Some(state), .. }) = cause {
            for (id, transition) in self.chart.transitions.iter().enumerate() {
                let is_written = transition.implied.is_none() && self.is_active(transition.source);
                if is_written && self.ask(id, cause) == Answer::Barred {
                    self.timers[id].held_back.insert(*state);
                }
            }
        }
        if self.chart.inner { self.pick_inner(cause) } else { self.pick_outer(cause) }
    }

    fn pick_outer(&mut self, cause: Cause) -> Vec<usize> {
        let mut picks = Vec::new();
        self.walk_down(ROOT, cause, &mut picks);
        let exits: Vec<_> = picks.iter().map(|&pick| self.exit_set(pick)).collect();
        let beats = |a: usize, b: usize| {
            !exits[a].is_disjoint(&exits[b]) && (exits[a].len(), b) > (exits[b].len(), a)
        };
        (0..picks.len())
            .filter(|&b| !(0..picks.len()).any(|a| beats(a, b)))
            .map(|winner| picks[winner])
            .collect()
    }

    fn walk_down(&mut self, state: usize, cause: Cause, picks: &mut Vec<usize>) {
        let chart = self.chart;
        let (mut closed, mut leaves) = (false, false);
        // Those that a parallel state hands down come first.
        let mut list: Vec<_> = chart.transitions.iter().enumerate().collect();
        list.retain(|(_, transition)| self.asker(transition) == state);
        list.sort_by_key(|(_, transition)| transition.source);
        for (id, transition) in list {
            let moves = !transition.targets.is_empty();
            if moves && closed {
                continue;
            }
            match self.ask_with_tokens(id, cause) {
                Answer::No | Answer::Barred => {}
                Answer::Holds => closed = true,
                Answer::Fires => {
                    picks.push(id);
                    closed |= moves;
                    leaves |= moves;
                }
            }
        }
        for &child in &chart.states[state].children {
            if !leaves && self.is_active(child) {
                self.walk_down(child, cause, picks);
            }
        }
    }

    /// The state in whose list a transition acts: its source, or the layer that it leads into.
    fn asker(&self, transition: &Transition) -> usize {
        let chart = self.chart;
        let mut state = transition.source;
        let stays = chart.inner
            || transition.reenter
            || transition.inside.is_some()
            || transition.targets.is_empty();
        while !stays && chart.states[state].kind == Kind::Parallel {
            let holds_all = |&&layer: &&usize| {
                transition.targets.iter().all(|&target| chart.within(target, layer))
            };
            let Some(&layer) = chart.states[state].children.iter().find(holds_all) else { break };
            state = layer;
        }
        state
    }

    fn pick_inner(&mut self, cause: Cause) -> Vec<usize> {
        let chart = self.chart;
        let mut enabled = Vec::new();
        for leaf in self.active.clone().into_iter().filter(|&id| {
            chart.states[id].children.is_empty() && chart.states[id].role != Role::Node
        }) {
            let first = chart.lineage(leaf).find_map(|state| self.first_enabled(state, cause));
            enabled.extend(first.filter(|first| !enabled.contains(first)));
        }
        let mut picks: Vec<usize> = Vec::new();
        for id in enabled {
            let exits = self.exit_set(id);
            let conflicts = |other: &usize| !exits.is_disjoint(&self.exit_set(*other));
            let is_deeper = |other: &usize| {
                chart.below(chart.transitions[id].source, chart.transitions[*other].source)
            };
            if picks.iter().filter(|other| conflicts(other)).all(is_deeper) {
                picks.retain(|other| !conflicts(other));
                picks.push(id);
            }
        }
        picks
    }

    fn first_enabled(&mut self, state: usize, cause: Cause) -> Option<usize> {
        for &id in &self.chart.states[state].transitions {
            match self.ask_with_tokens(id, cause) {
                Answer::No | Answer::Barred => {}
                Answer::Holds => return None,
                Answer::Fires => return Some(id),
            }
        }
        None
    }

    /// The states with a claim that the transition names or enters on its way.
    fn claims(&self, id: usize) -> BTreeSet<usize> {
        let chart = self.chart;
        let is_entered = |&state: &usize| match self.scope(id) {
            Some(Scope::Inside(top)) => chart.below(state, top),
            Some(Scope::Restart(top)) => chart.within(state, top),
            None => false,
        };
        let way = chart.transitions[id].targets.iter().flat_map(|&target| chart.lineage(target));
        way.filter(|&state| chart.states[state].claim.is_some()).filter(is_entered).collect()
    }

    /// A transition asks for its tokens one by one, when all else about it is true.
    fn ask_with_tokens(&mut self, id: usize, cause: Cause) -> Answer {
        let (answer, source) = (self.ask(id, cause), self.chart.transitions[id].source);
        for state in self.claims(id).into_iter().filter(|_| answer == Answer::Fires) {
            let has_token = self.has_token_for(state);
            let is_free = self.ticket_for(state).is_some_and(|ticket| self.is_free(&ticket));
            if has_token || is_free || !matches!(cause, Cause::Event(_)) {
                self.ask_for(state, matches!(cause, Cause::Polled).then_some(source), has_token);
            }
            if has_token {
                continue;
            } else if !is_free {
                return Answer::No;
            }
            if let Cause::Event(event) = cause {
                let mut list = self.chart.states[source].transitions.iter().copied();
                let first = list.find(|&it| self.listens(it, cause) && !self.claims(it).is_empty());
                self.deferred.push(Event {
                    again_from: first,
                    only_for: None,
                    completed: None,
                    ..event.clone()
                });
            }
            return Answer::Holds;
        }
        answer
    }

    fn ask(&mut self, id: usize, cause: Cause) -> Answer {
        let transition = &self.chart.transitions[id];
        if !self.listens(id, cause)
            || !self.is_ripe(id)
            || !self.is_met(&transition.when, cause.place(transition))
            || !transition.implied.is_none_or(|why| self.is_called_for(id, why))
        {
            Answer::No
        } else if self.holds(transition) {
            Answer::Holds
        } else if self.is_cooling(id) {
            Answer::No
        } else if self.is_barred(id) {
            Answer::Barred
        } else {
            Answer::Fires
        }
    }

    fn is_called_for(&mut self, id: usize, why: Implied) -> bool {
        let Transition { source, ref targets, .. } = self.chart.transitions[id];
        let (state, stay) = (&self.chart.states[source], &self.states[source]);
        let parent = state.parent.unwrap_or(ROOT);
        match why {
            Implied::Picked => stay.picked == Some(targets[0]),
            Implied::Eligible => !choice::eligible(self, parent).is_empty(),
            Implied::Waited => true,
            Implied::WorkEnded => stay.result.is_some() && self.time_in(source) > 0,
            Implied::Completed => self.is_complete(source) && self.time_in(source) > 0,
            Implied::Beaten => choice::is_beaten(self, parent, source),
            Implied::TurnedTrue => !self.timers[id].still_true,
            Implied::SwitchedOff => !stay.is_on && self.is_active(state.children[0]),
            Implied::Restarted => stay.is_restarting && self.is_active(state.children[0]),
            Implied::SwitchedOn => stay.is_on && self.is_active(state.children[1]),
            Implied::Released(held) => {
                !self.timers[held].held_back.is_empty() && !self.is_barred(held)
            }
        }
    }

    fn listens(&self, id: usize, cause: Cause) -> bool {
        let transition = &self.chart.transitions[id];
        match cause {
            Cause::Immediate => transition.immediate,
            Cause::Polled => {
                transition.on.is_empty() && !transition.immediate && self.thinks(transition.source)
            }
            Cause::Event(Event { only_for: Some(only), .. }) => *only == id,
            Cause::Event(Event { again_from: Some(first), .. })
                if id < *first
                    || transition.targets.is_empty() && !self.chart.inner
                    || self.chart.transitions[*first].source != transition.source =>
            {
                false
            }
            Cause::Event(Event { name, .. }) => {
                transition.on.iter().any(|pattern| match pattern.strip_suffix('*') {
                    Some(stem) if !self.chart.events.contains_key(pattern) => {
                        format!("{name}.").starts_with(stem)
                    }
                    _ => pattern == name,
                })
            }
        }
    }

    /// Whether `after`, `every`, `for` and `result` let the transition fire.
    fn is_ripe(&mut self, id: usize) -> bool {
        let (transition, timer) = (&self.chart.transitions[id], self.timers[id].clone());
        let source = transition.source;
        let time = self.time_in(source);
        let before = time.saturating_sub(self.look_back(source));
        let has_result = |wanted: &String| {
            let is_wanted = |result: bool| wanted == "any" || (wanted == "success") == result;
            self.states[source].result.is_some_and(is_wanted)
                && (time > 0 || !self.is_paced(source))
        };
        // The token that `every` has asked for comes on a later tick.
        let is_answered = self.claims(id).into_iter().any(|state| self.granted(state).is_some());
        let true_since = timer.true_since.unwrap_or(self.start_of_tick(source));
        (transition.after.is_none() || !timer.fired && is_due(time, timer.length))
            && (transition.every.is_none()
                || passes_multiple(before, time, timer.length)
                || is_answered)
            && transition.result.as_ref().is_none_or(|wanted| !timer.fired && has_result(wanted))
            && (transition.true_for.is_none() || is_due(self.now - true_since, timer.true_for))
    }

    /// Whether the result of the state's tree can re-enter it.
    fn is_paced(&self, id: usize) -> bool {
        let (chart, state) = (self.chart, &self.chart.states[id]);
        let mut waiting = state.transitions.iter().map(|&it| &chart.transitions[it]);
        state.tree.is_some()
            && waiting
                .any(|it| it.result.is_some() && it.targets.iter().any(|&to| chart.within(id, to)))
    }

    fn holds(&self, transition: &Transition) -> bool {
        let chart = self.chart;
        let is_reached = |&target: &usize| {
            let standing = match (chart.states[target].kind, chart.states[target].parent) {
                (Kind::History { .. }, Some(parent)) => parent,
                _ => target,
            };
            chart.below(target, self.asker(transition)) && self.is_active(standing)
        };
        let is_plain =
            transition.on.is_empty() && transition.after.is_none() && transition.every.is_none();
        is_plain
            && transition.implied.is_none()
            && transition.result.is_none()
            && !transition.reenter
            && !(chart.inner && transition.immediate)
            && !transition.targets.is_empty()
            && transition.targets.iter().all(is_reached)
    }

    fn is_cooling(&self, id: usize) -> bool {
        let transition = &self.chart.transitions[id];
        if transition.implied.is_some() || transition.is_interrupt_of_schedule {
            return false;
        }
        let is_entered = |state: usize, to: usize| {
            state == to || (self.chart.within(to, state) && !self.active.contains(&state))
        };
        let meets_a_rest = |&to: &usize| {
            (0..self.states.len())
                .any(|it| is_entered(it, to) && self.states[it].rest.lasts(self.now))
        };
        self.timers[id].rest.lasts(self.now) || transition.targets.iter().any(meets_a_rest)
    }

    /// Whether the transition would break a commitment.
    fn is_barred(&mut self, id: usize) -> bool {
        let (chart, transition) = (self.chart, &self.chart.transitions[id]);
        let is_own = |state: usize| match transition.implied {
            Some(Implied::Beaten) => chart.below(transition.source, state),
            _ => chart.within(transition.source, state),
        };
        let mut others = self.exit_set(id).into_iter().filter(|&state| !is_own(state));
        !transition.interrupt && others.any(|state| self.is_committed(state))
    }

    fn is_committed(&mut self, id: usize) -> bool {
        let state = &self.chart.states[id];
        match &state.commit {
            None => false,
            Some(Expr::Constant(Value::Bool(true))) => {
                !self.is_complete(id) && self.states[id].result.is_none()
            }
            Some(commit) => match self.value(commit, Place::of(id, state.scope())) {
                Value::Bool(committed) => committed,
                _ => !is_due(self.time_in(id), self.states[id].length),
            },
        }
    }

    pub(super) fn exit_set(&self, id: usize) -> BTreeSet<usize> {
        let active = self.active.iter().copied();
        match self.scope(id) {
            None => BTreeSet::new(),
            Some(Scope::Inside(top)) => {
                active.filter(|&state| self.chart.below(state, top)).collect()
            }
            Some(Scope::Restart(top)) => {
                active.filter(|&state| self.chart.within(state, top)).collect()
            }
        }
    }

    /// `None` for a reaction.
    pub(super) fn scope(&self, id: usize) -> Option<Scope> {
        let (chart, transition) = (self.chart, &self.chart.transitions[id]);
        if transition.targets.is_empty() || transition.inside.is_some() {
            return transition.inside.map(Scope::Inside);
        }
        let source = self.asker(transition);
        let mut top = chart
            .lineage(source)
            .find(|&top| transition.targets.iter().all(|&to| chart.within(to, top)))?;
        let is_exited = transition.targets.contains(&top) || (top == source && transition.reenter);
        if chart.states[top].kind == Kind::Compound && !is_exited {
            return Some(Scope::Inside(top));
        }
        while let Some(parent) = chart.states[top].parent
            && chart.inner
            && chart.states[parent].kind == Kind::Parallel
        {
            top = parent;
        }
        Some(Scope::Restart(top))
    }
}
