//! Keeps an event from a parallel state when one of its layers takes it.

use std::collections::BTreeMap;

use super::Reader;
use super::transitions::is_wildcard;
use crate::compile::chart::Pattern;
use crate::tools::import::draft::{Code, Kind, Transition};

impl Reader<'_> {
    /// In XState, once one layer takes an event, the parallel state and those around it do not. In SCXML the other layers
    /// would still look there, so a reaction takes the event for them.
    pub(super) fn let_layers_come_first(&mut self, parallel: usize) {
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
}

/// Whether an event can match both.
fn overlap(a: &str, b: &str) -> bool {
    let covers = |wide: &str, narrow: &str| {
        is_wildcard(wide)
            && Pattern::covers(wide.trim_end_matches('*').trim_end_matches('.'), narrow)
    };
    a == b || covers(a, b) || covers(b, a)
}
