//! Reads a state's transitions: for events and completion, and what all transitions have.

use serde_json::Value as Json;

use super::{Part, Reader};
use crate::import::draft::{ROOT, Transition};

impl Reader<'_> {
    pub(super) fn read_transitions(&mut self, state: usize) {
        let config = self.configs[state].clone();
        let mut all = Vec::new();
        for (index, invoke) in config.get("invoke").items().iter().enumerate() {
            all.extend(self.read_invoke(state, invoke, index));
        }
        all.extend(self.list(
            state,
            &config.get("always"),
            &Transition { immediate: true, ..Default::default() },
        ));
        all.extend(self.list(state, &config.get("onDone"), &on(self.draft.done_event(state))));
        all.extend(self.read_timers(state));
        let mut handlers = config.get("on").keyed("event");
        if !config.json["on"].is_object() && handlers.len() < config.get("on").items().len() {
            self.misshapen::<()>(&config.get("on"), "an object with a key for each event");
        }
        // An exact name beats a wildcard, and a longer wildcard a shorter one.
        handlers
            .sort_by_key(|(event, _)| is_wildcard(event).then_some(std::cmp::Reverse(event.len())));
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
            Json::Object(_) => config.get("target").items(),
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
        let enters_root_again = !reenter && source != ROOT && targets.contains(&ROOT);
        self.aim(source, targets, reenter, &mut transition);
        let mut notes =
            self.notes(config, "target guard cond in actions reenter internal event delay");
        transition.when = self.guard(source, config, &mut notes);
        transition.statements = self.actions(&config.get("actions"), &mut notes);
        if enters_root_again {
            // XState runs the machine's `entry`, although it has not exited the machine.
            let entry = self.configs[ROOT].either(&["entry", "onEntry"]);
            transition.statements.extend(self.actions(&entry, &mut Vec::new()));
            transition.statements.extend_from_slice(&self.draft.states[ROOT].initial_do);
        }
        Some(Transition { notes, ..transition })
    }
}

fn on(event: String) -> Transition {
    Transition { on: vec![event], ..Default::default() }
}

pub(super) fn is_wildcard(event: &str) -> bool {
    event == "*" || event.ends_with(".*")
}
