//! Which transitions a step takes, under either priority.

use std::collections::BTreeSet;

use botchart::{Status, Value};

use super::bot::{Bot, Event, Rest, is_due, passes_multiple};
use super::chart::{Kind, ROOT, Transition};
use super::evaluate::Place;
use super::syntax::Expr;

/// What a step is about.
#[derive(Clone, Copy)]
pub(super) enum Cause<'a> {
    Event(&'a Event),
    Polled,
    Immediate,
}

impl<'a> Cause<'a> {
    pub(super) fn place(self, state: usize) -> Place<'a> {
        Place { state, event: if let Cause::Event(event) = self { Some(event) } else { None } }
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

enum Answer {
    No,
    Holds,
    Fires,
}

impl Bot<'_> {
    pub(super) fn pick(&mut self, cause: Cause) -> Vec<usize> {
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
        // Transitions are numbered in document order, so those handed down by a parallel state come first.
        for (id, transition) in chart.transitions.iter().enumerate() {
            let moves = !transition.targets.is_empty();
            if self.asker(transition) != state || (moves && closed) {
                continue;
            }
            match self.ask(id, cause) {
                Answer::No => {}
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
        for leaf in
            self.active.clone().into_iter().filter(|&state| chart.states[state].children.is_empty())
        {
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
            match self.ask(id, cause) {
                Answer::No => {}
                Answer::Holds => return None,
                Answer::Fires => return Some(id),
            }
        }
        None
    }

    fn ask(&mut self, id: usize, cause: Cause) -> Answer {
        let transition = &self.chart.transitions[id];
        let place = cause.place(transition.source);
        if !self.listens(transition, cause)
            || !self.is_ripe(id)
            || !transition.when.as_ref().is_none_or(|guard| self.is_true(guard, place))
        {
            Answer::No
        } else if self.holds(transition) {
            Answer::Holds
        } else if self.is_cooling(id) || self.is_barred(id) {
            Answer::No
        } else {
            Answer::Fires
        }
    }

    fn listens(&self, transition: &Transition, cause: Cause) -> bool {
        match cause {
            Cause::Immediate => transition.immediate,
            Cause::Polled => {
                transition.on.is_empty() && !transition.immediate && self.thinks(transition.source)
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
        let time = self.now - self.entered[source];
        let before = time.saturating_sub(self.look_back(source));
        let has_result = |wanted: &String| match self.tasks[&source].status {
            Status::Running => false,
            status => wanted == "any" || (wanted == "success") == (status == Status::Success),
        };
        (transition.after.is_none() || !timer.fired && is_due(time, timer.length))
            && (transition.every.is_none() || passes_multiple(before, time, timer.length))
            && transition.result.as_ref().is_none_or(|wanted| !timer.fired && has_result(wanted))
            && (transition.true_for.as_ref()).is_none_or(|length| {
                is_due(self.now - timer.last_false, self.duration(length, Place::of(source)))
            })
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
            && transition.result.is_none()
            && !transition.reenter
            && !(chart.inner && transition.immediate)
            && !transition.targets.is_empty()
            && transition.targets.iter().all(is_reached)
    }

    fn is_cooling(&self, id: usize) -> bool {
        let rests = |rest: Rest| !is_due(self.now - rest.since, rest.length);
        let is_entered = |state: usize, to: usize| {
            state == to || (self.chart.within(to, state) && !self.active.contains(&state))
        };
        let meets_a_rest = |&to: &usize| {
            (0..self.state_rests.len())
                .any(|state| is_entered(state, to) && rests(self.state_rests[state]))
        };
        rests(self.timers[id].rest) || self.chart.transitions[id].targets.iter().any(meets_a_rest)
    }

    /// Whether the transition would break a commitment.
    fn is_barred(&mut self, id: usize) -> bool {
        let (chart, transition) = (self.chart, &self.chart.transitions[id]);
        let mut others =
            self.exit_set(id).into_iter().filter(|&state| !chart.within(transition.source, state));
        !transition.interrupt && others.any(|state| self.is_committed(state))
    }

    fn is_committed(&mut self, state: usize) -> bool {
        match &self.chart.states[state].commit {
            None => false,
            Some(Expr::Constant(Value::Bool(true))) => {
                !self.is_complete(state)
                    && self.tasks.get(&state).is_none_or(|task| task.status == Status::Running)
            }
            Some(commit) => match self.value(commit, Place::of(state)) {
                Value::Bool(committed) => committed,
                _ => {
                    !is_due(self.now - self.entered[state], self.duration(commit, Place::of(state)))
                }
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
