//! Reads a state's transitions: for events, completion, timers and invoked actors.

use serde_json::{Value as Json, json};

use super::actions::seconds;
use super::{Part, Reader};
use crate::import::draft::{Code, Provided, Transition};

impl<'a> Reader<'a> {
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
        let mut handlers = keyed(&config.get("on"), "event");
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
    fn list(&mut self, source: usize, list: &Part, model: &Transition) -> Vec<Transition> {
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
        self.aim(
            source,
            targets,
            said.unwrap_or(version_4_reenters && self.is_version_4),
            &mut transition,
        );
        let mut notes =
            self.notes(config, "target guard cond in actions reenter internal event delay");
        transition.when = self.guard(source, config, &mut notes);
        transition.statements = self.actions(&config.get("actions"), &mut notes);
        Some(Transition { notes, ..transition })
    }

    fn read_timers(&mut self, state: usize) -> Vec<Transition> {
        let has_timers = |config: &Part| !keyed(&config.get("after"), "delay").is_empty();
        let timers = keyed(&self.configs[state].get("after"), "delay");
        let has_inner_timers = !timers.is_empty()
            && self.configs[state + 1..self.draft.states[state].end].iter().any(has_timers);
        let mut all = Vec::new();
        for (key, list) in timers {
            let Some(delay) = self.delay(&key, &list) else { continue };
            let mut transitions = self.list(
                state,
                &list,
                &Transition { after: Some(delay.clone()), ..Default::default() },
            );
            // A timer of XState asks its guards once, while `after` stays enabled, and waits for the timers further in.
            let leaves = |transition: &Transition| {
                transition.inside != Some(state)
                    && transition.to.iter().any(|&to| !self.draft.is_below(to, state))
            };
            let is_plain = transitions.last().is_none_or(|last| last.when.is(true))
                && (transitions.len() == 1 || transitions.iter().all(leaves));
            if has_inner_timers || !is_plain {
                let event = format!("after {key} in {}", self.full_ids[state]).replace('*', "_");
                let (name, delay) = (
                    Code::quoted(&event),
                    delay.as_str().map_or_else(|| delay.to_string(), str::to_owned),
                );
                self.draft.declarations.event(&event);
                self.draft.states[state]
                    .enter
                    .push(format!("send({name}) after {delay} as {name}"));
                self.draft.states[state].exit.push(format!("cancel({name})"));
                transitions.iter_mut().for_each(|transition| {
                    (transition.after, transition.on) = (None, vec![event.clone()])
                });
            }
            all.extend(transitions);
        }
        all
    }

    /// Seconds, or the param that stands for a named delay.
    fn delay(&mut self, key: &str, list: &Part) -> Option<Json> {
        if let Some(milliseconds) = key.parse::<f64>().ok().filter(|number| number.is_finite()) {
            return seconds(milliseconds).or_else(|| {
                self.draft.error(
                    &list.place(),
                    "this delay is longer than 30 years",
                    "give milliseconds",
                )
            });
        }
        if !self.delays.contains_key(key) {
            let name = self.draft.declarations.names.invent(&format!("{key} seconds"));
            self.draft
                .declarations
                .variables
                .insert(name.clone(), json!({ "type": "float", "role": "param", "unit": "s" }));
            let outcome = format!("it is now the param `{name}`, which is 0 until you set it");
            self.draft.warn(
                &list.place(),
                format!("the file does not say how long `{key}` is"),
                outcome,
            );
            self.delays.insert(key.to_owned(), name);
        }
        Some(self.delays[key].as_str().into())
    }

    /// The first actor is the state's task. Another is started and stopped by actions, and answers with events.
    fn read_invoke(&mut self, state: usize, invoke: &Part, index: usize) -> Vec<Transition> {
        let mut notes = self.notes(invoke, "id src input onDone onError");
        let (source, input) = (invoke.either(&["src", "id"]), invoke.get("input"));
        let triggers = if index == 0 {
            self.draft.states[state].task = self.game_call(
                Provided::Task,
                if invoke.json.is_string() { invoke } else { &source },
                input,
                &mut notes,
            );
            ["success", "failure"]
                .map(|result| Transition { result: Some(result), ..Default::default() })
        } else {
            let id = invoke.json["id"]
                .as_str()
                .map_or_else(|| format!("{index}.{}", self.full_ids[state]), str::to_owned);
            let (name, kept) =
                (source.json.as_str().unwrap_or(&id), crate::json::format_line(source.json));
            let [start, stop] = ["start", "stop"].map(|verb| {
                self.draft.declarations.stand_in(Provided::Action, &format!("{verb} {name}"), &kept)
            });
            let [done, error] =
                ["done", "error"].map(|end| self.pattern(&format!("xstate.{end}.actor.{id}")));
            let outcome = format!(
                "the game gets the actions `{start}` and `{stop}`, and sends `{done}` or `{error}`"
            );
            self.draft.warn(
                &invoke.place(),
                "a state has only one task, and this is a further one",
                outcome,
            );
            notes.extend(
                (!input.json.is_null())
                    .then(|| format!("input of {name}: {}", crate::json::format_line(input.json))),
            );
            self.draft.states[state].enter.push(format!("{start}()"));
            self.draft.states[state].exit.push(format!("{stop}()"));
            [on(done), on(error)]
        };
        self.draft.states[state].notes.extend(notes);
        ["onDone", "onError"]
            .into_iter()
            .zip(triggers)
            .flat_map(|(key, trigger)| self.list(state, &invoke.get(key), &trigger))
            .collect()
    }
}

fn on(event: String) -> Transition {
    Transition { on: vec![event], ..Default::default() }
}

pub(super) fn is_wildcard(event: &str) -> bool {
    event == "*" || event.ends_with(".*")
}

/// The members of an object, or, as version 4 also has it, the items of a list that each hold their own `key`.
fn keyed<'a>(part: &Part<'a>, key: &str) -> Vec<(String, Part<'a>)> {
    if part.json.is_object() {
        return part.members().into_iter().map(|(key, list)| (key.to_owned(), list)).collect();
    }
    let name = |json: &Json| {
        json.as_str().map(str::to_owned).or(json.as_f64().map(|number| number.to_string()))
    };
    part.items().into_iter().filter_map(|item| Some((name(&item.json[key])?, item))).collect()
}
