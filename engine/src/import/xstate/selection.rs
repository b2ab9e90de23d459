//! Adds the guards under which SCXML's way to select transitions gives what XState's does.

use std::collections::BTreeMap;

use super::Reader;
use super::transitions::is_wildcard;
use crate::chart::Pattern;
use crate::import::draft::{Code, Kind, ROOT, Transition};

impl Reader<'_> {
    pub(super) fn select_as_xstate_does(&mut self) {
        if self.draft.has_errors() {
            return;
        }
        for state in 0..self.draft.states.len() {
            self.let_layers_come_first(state);
        }
        self.stop_idle_transitions(ROOT);
        self.stop_when_finished();
    }

    /// In XState, once one layer takes an event, the parallel state and those around it do not. In SCXML the other layers
    /// would still look there, so a reaction takes the event for them.
    fn let_layers_come_first(&mut self, parallel: usize) {
        let draft = &self.draft;
        if draft.states[parallel].kind != Kind::Parallel
            || draft.real_children(parallel).nth(1).is_none()
        {
            return;
        }
        let events = |state: usize| {
            draft.states[state]
                .transitions
                .iter()
                .filter_map(|transition| Some((transition.on.first()?, transition)))
        };
        let outer: Vec<&String> =
            draft.lineage(parallel).flat_map(events).map(|(event, _)| event).collect();
        let mut takers: BTreeMap<String, Vec<Code>> = BTreeMap::new();
        for state in parallel + 1..draft.states[parallel].end {
            for (event, transition) in
                events(state).filter(|(event, _)| outer.iter().any(|other| overlap(event, other)))
            {
                takers
                    .entry(event.clone())
                    .or_default()
                    .push(Code::all([draft.is_in(state), transition.when.clone()]));
            }
        }
        let notes = vec!["While a layer takes this event, no state further out does.".to_owned()];
        let reaction = |(event, takers)| Transition {
            on: vec![event],
            when: Code::any(takers),
            notes: notes.clone(),
            ..Default::default()
        };
        self.draft.states[parallel].transitions.splice(0..0, takers.into_iter().map(reaction));
    }

    /// XState stops at an `always` that changes nothing, where SCXML would repeat it for ever. So it is not enabled then, and
    /// nor are those that it comes before.
    ///
    /// Returns the guard under which all active leaves in `state` have found an `always`, and whether that may be an idle one.
    fn stop_idle_transitions(&mut self, state: usize) -> (Code, bool) {
        let children: Vec<usize> = self.draft.real_children(state).collect();
        let inner: Vec<(Code, bool)> =
            children.iter().map(|&child| self.stop_idle_transitions(child)).collect();
        let mut may_idle = inner.iter().any(|found| found.1);
        let found = children.iter().zip(inner).map(|(&child, found)| (child, found.0));
        let mut found = vec![match self.draft.states[state].kind {
            Kind::Parallel if !children.is_empty() => Code::all(found.map(|found| found.1)),
            _ => Code::any(found.map(|(child, found)| Code::all([self.draft.is_in(child), found]))),
        }];
        let mut shadows = if may_idle { found.clone() } else { Vec::new() };
        let mut transitions = std::mem::take(&mut self.draft.states[state].transitions);
        for transition in transitions.iter_mut().filter(|transition| transition.immediate) {
            let (guard, is_idle) =
                (transition.when.clone(), self.changes_nothing(state, transition));
            let mut limits: Vec<Code> = shadows.iter().cloned().map(Code::not).collect();
            if is_idle.is(true) && !transition.statements.is_empty() {
                let message =
                    "XState repeats the actions of this state's `always` after each event";
                self.draft.warn(
                    &self.configs[state].get("always").place(),
                    message,
                    "they now run once for each entry",
                );
                (transition.after, transition.to, transition.inside, transition.reenter) =
                    (Some(0.into()), Vec::new(), None, false);
            } else if is_idle.is(true) {
                transition.notes.push(format!("This `always` changes nothing, and only holds back those after it. Its guard: {guard}"));
                limits.push(Code::atom(false));
            } else {
                limits.push(is_idle.clone().not());
            }
            transition.when = Code::all([guard.clone()].into_iter().chain(limits));
            if !is_idle.is(false) && !self.draft.has_errors() {
                shadows.push(guard.clone());
                may_idle = true;
            }
            if shadows.len() > MOST_SHADOWS {
                let message = format!(
                    "more than {MOST_SHADOWS} of this state's `always` may change nothing, which is the limit"
                );
                self.draft.error::<()>(&self.configs[state].place(), message, "split the state");
                shadows.clear();
            }
            found.push(guard);
        }
        self.draft.states[state].transitions = transitions;
        (Code::any(found), may_idle)
    }

    /// The guard under which a transition would leave the same states active.
    fn changes_nothing(&self, source: usize, transition: &Transition) -> Code {
        let draft = &self.draft;
        let assigns = |statement: &String| {
            statement.split('(').next().is_some_and(|start| start.contains('='))
        };
        if transition.to.is_empty() || transition.statements.iter().any(assigns) {
            return Code::atom(!transition.statements.iter().any(assigns));
        }
        let holds_all =
            |&above: &usize| transition.to.iter().all(|&target| draft.holds(above, target));
        let top = transition.inside.or(draft.lineage(source).find(holds_all)).unwrap_or(ROOT);
        let mut leaves = Vec::new();
        let is_known = self.entered_leaves(top, &transition.to, &mut leaves).is_some();
        if !is_known || !leaves.iter().any(|&leaf| draft.holds(source, leaf)) {
            return Code::atom(false);
        }
        Code::all(leaves.into_iter().filter(|&leaf| leaf != source).map(|leaf| draft.is_in(leaf)))
    }

    /// Lists the leaves that entering `state` on the way to `targets` makes active. `None` if a history decides that.
    fn entered_leaves(
        &self,
        state: usize,
        targets: &[usize],
        leaves: &mut Vec<usize>,
    ) -> Option<()> {
        let (draft, entered) = (&self.draft, &self.draft.states[state]);
        let is_aimed_at = |child: usize| targets.iter().any(|&target| draft.holds(child, target));
        let aimed_at = entered.children.iter().copied().find(|&child| is_aimed_at(child));
        if entered.is_history() || aimed_at.is_some_and(|child| draft.states[child].is_history()) {
            return None;
        } else if entered.kind == Kind::Parallel && !entered.children.is_empty() {
            return draft
                .real_children(state)
                .try_for_each(|layer| self.entered_leaves(layer, targets, leaves));
        }
        match aimed_at.or(entered
            .initial
            .first()
            .copied()
            .filter(|&initial| draft.is_below(initial, state)))
        {
            Some(child) => self.entered_leaves(child, targets, leaves)?,
            None => leaves.push(state),
        }
        Some(())
    }

    /// A finished machine of XState runs its exit actions and takes no more events, also when its root is parallel.
    fn stop_when_finished(&mut self) {
        let mut resting = Vec::new();
        let finished = self.completion(ROOT, &mut resting);
        let is_parallel = self.draft.states[ROOT].kind == Kind::Parallel;
        let finals: Vec<usize> = resting
            .iter()
            .copied()
            .filter(|&state| self.draft.states[state].kind == Kind::Final)
            .collect();
        if finished.is(false) {
            return;
        }
        if !is_parallel {
            for state in finals {
                let exit = std::mem::take(&mut self.draft.states[state].exit)
                    .into_iter()
                    .chain(self.draft.states[ROOT].exit.clone());
                self.draft.states[state].enter.extend(exit);
            }
            return;
        }
        let name = self.draft.declarations.names.invent("finished");
        self.draft.declarations.conditions.insert(name.clone(), finished.to_string().into());
        let exits =
            resting.iter().rev().filter(|&&state| !self.draft.states[state].exit.is_empty()).map(
                |&state| {
                    let is_active = if self.draft.states[state].kind == Kind::Final {
                        self.draft.is_in(state)
                    } else {
                        Code::default()
                    };
                    format!(
                        "if {} {{ {} }}",
                        Code::all([Code::atom(&name), is_active]),
                        self.draft.states[state].exit.join("; ")
                    )
                },
            );
        let last_words = Transition {
            on: vec![self.draft.done_event(ROOT)],
            statements: exits.collect(),
            ..Default::default()
        };
        for state in resting {
            for transition in &mut self.draft.states[state].transitions {
                transition.when = Code::all([Code::atom(&name).not(), transition.when.clone()]);
            }
        }
        self.draft.states[ROOT]
            .transitions
            .extend(Some(last_words).filter(|reaction| !reaction.statements.is_empty()));
    }

    /// The guard under which `state` is complete. Lists the states that can be active then.
    fn completion(&self, state: usize, resting: &mut Vec<usize>) -> Code {
        let draft = &self.draft;
        resting.push(state);
        match draft.states[state].kind {
            Kind::Final => draft.is_in(state),
            Kind::Parallel if !draft.states[state].children.is_empty() => {
                Code::all(draft.real_children(state).map(|layer| self.completion(layer, resting)))
            }
            _ => Code::any(
                draft
                    .real_children(state)
                    .filter(|&child| draft.states[child].kind == Kind::Final)
                    .map(|child| self.completion(child, resting)),
            ),
        }
    }
}

/// Each such `always` is repeated in the guards of those after it.
const MOST_SHADOWS: usize = 100;

/// Whether an event can match both.
fn overlap(a: &str, b: &str) -> bool {
    let covers = |wide: &str, narrow: &str| {
        is_wildcard(wide)
            && Pattern::covers(wide.trim_end_matches('*').trim_end_matches('.'), narrow)
    };
    a == b || covers(a, b) || covers(b, a)
}
