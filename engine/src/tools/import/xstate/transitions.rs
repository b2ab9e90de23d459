//! Reads a state's transitions: for events and completion, and what all transitions have.

use serde_json::Value as Json;

use super::actions::{ENTRY, EXIT};
use super::definition::{TRANSITION_KEYS, handlers};
use super::{Part, Reader};
use crate::tools::import::draft::{Kind, ROOT, Transition};

impl Reader<'_> {
    pub(super) fn read_transitions(&mut self, state: usize) {
        let config = self.configs[state].clone();
        let mut all = Vec::new();
        for (index, invoke) in config.get("invoke").present_items().iter().enumerate() {
            all.extend(self.read_invoke(state, invoke, index));
        }
        all.extend(self.list(
            state,
            &config.get("always"),
            &Transition { immediate: true, ..Default::default() },
        ));
        all.extend(self.list(state, &config.get("onDone"), &on(self.draft.done_event(state))));
        all.extend(self.read_timers(state));
        let mut handlers = handlers(&config);
        if !config.json["on"].is_object() && handlers.len() < config.get("on").present_items().len()
        {
            self.misshapen::<()>(&config.get("on"), "an object with a key for each event");
        }
        // An exact name beats a wildcard, and a longer wildcard a shorter one. Version 4's list keeps its order.
        if config.json["on"].is_object() {
            handlers.sort_by_key(|(event, _)| {
                is_wildcard(event).then_some(std::cmp::Reverse(event.len()))
            });
        }
        for (event, list) in handlers {
            let trigger = if event.is_empty() {
                Transition { immediate: true, ..Default::default() }
            } else {
                on(self.pattern(&event))
            };
            // No transition at all still takes the event from the state's ancestors.
            all.extend(if list.json.is_null() {
                vec![trigger]
            } else {
                self.list(state, &list, &trigger)
            });
        }
        self.draft.states[state].transitions = all;
    }

    fn pattern(&mut self, event: &str) -> String {
        let done = event.trim_start_matches("xstate.").strip_prefix("done.state.");
        if let Some(&state) = done.and_then(|id| self.ids.get(id)) {
            return self.draft.done_event(state);
        }
        if !is_wildcard(event) {
            self.draft.declarations.event(event);
        }
        event.to_owned()
    }

    /// The transitions in `list`, each with the trigger of `model`.
    pub(super) fn list(
        &mut self,
        source: usize,
        list: &Part,
        model: &Transition,
    ) -> Vec<Transition> {
        list.items()
            .iter()
            .filter_map(|config| self.transition(source, config, model.clone()))
            .collect()
    }

    fn transition(
        &mut self,
        source: usize,
        config: &Part,
        mut transition: Transition,
    ) -> Option<Transition> {
        let mut written = match config.json {
            Json::String(_) => config.items(),
            Json::Object(_) => config.get("target").present_items(),
            // XState takes it for a transition that does nothing.
            Json::Null => Vec::new(),
            _ => return self.misshapen(config, "a transition, as a target or an object"),
        };
        written.retain(|target| target.json != "");
        let targets: Vec<usize> =
            written.iter().filter_map(|target| self.target(source, target)).collect();
        let is_dotted = written
            .iter()
            .any(|target| target.json.as_str().is_some_and(|path| path.starts_with('.')));
        let said = config.json["reenter"]
            .as_bool()
            .or(config.json["internal"].as_bool().map(|internal| !internal));
        let leads_inside =
            !targets.is_empty() && targets.iter().all(|&target| self.draft.holds(source, target));
        let version_4_reenters = said.is_none() && leads_inside && !is_dotted;
        if version_4_reenters && !self.is_version_4 && config.json.get("cond").is_some() {
            let outcome =
                "it stays active, as in XState 5; to have it re-entered, add `\"internal\": false`";
            self.draft.warn(
                &config.place(),
                "XState 4 would re-enter this transition's source, and XState 5 would not",
                outcome,
            );
        }
        let reenter = said.unwrap_or(version_4_reenters && self.is_version_4);
        // XState runs the machine's `entry` here, although it has not exited the machine.
        let enters_root = !reenter && source != ROOT && targets.contains(&ROOT);
        // Version 4 leaves the other layers as they are, so this one stays active and only acts as if re-entered.
        let parent = self.draft.states[source].parent.map(|parent| self.draft.states[parent].kind);
        let restarts_layer =
            self.is_version_4 && reenter && leads_inside && parent == Some(Kind::Parallel);
        self.aim(source, targets, reenter && !restarts_layer, &mut transition);
        let known = "target guard cond in actions reenter internal event delay";
        let mut notes = self.notes(config, &self.keys_with(known, TRANSITION_KEYS));
        transition.when = self.guard(source, config, &mut notes);
        transition.statements = self.actions(config.get("actions").items(), &mut notes);
        if enters_root {
            transition.statements.extend(self.actions_again(ROOT, ENTRY));
            transition.statements.extend_from_slice(&self.draft.states[ROOT].initial_do);
        } else if restarts_layer {
            transition.statements.splice(0..0, self.actions_again(source, EXIT));
            transition.statements.extend(self.actions_again(source, ENTRY));
        }
        Some(Transition { notes, ..transition })
    }

    /// A state's entry or exit actions, whose notes the state has already.
    fn actions_again(&mut self, state: usize, keys: &[&str]) -> Vec<String> {
        self.actions(self.own_actions(state, keys), &mut Vec::new())
    }
}

fn on(event: String) -> Transition {
    Transition { on: vec![event], ..Default::default() }
}

pub(super) fn is_wildcard(event: &str) -> bool {
    event == "*" || event.ends_with(".*")
}
