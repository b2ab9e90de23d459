//! Reads timers and invoked actors, whose ends XState tells by events of its own.
//!
//! They become a plain `after` or `result` where nothing could tell the difference, and events otherwise.

use serde_json::{Value as Json, json};

use super::actions::seconds;
use super::definition::{INVOKE_KEYS, timers};
use super::{Part, Reader};
use crate::document::json::format_line;
use crate::tools::import::draft::{Code, Kind, Provided, Transition};

/// Each way that an actor ends: its key, the task's result, and the start of its event in versions 5 and 4.
const ENDS: [(&str, &str, [&str; 2]); 2] = [
    ("onDone", "success", ["xstate.done.actor", "done.invoke"]),
    ("onError", "failure", ["xstate.error.actor", "error.platform"]),
];

impl Reader<'_> {
    pub(super) fn read_timers(&mut self, state: usize) -> Vec<Transition> {
        let timers = timers(&self.configs[state]);
        // XState takes timers one by one, in the order of their times.
        let has_rivals = timers.len() > 1
            || self.is_beside(state, &self.with_timers)
            || self.draft.lineage(state).skip(1).any(|above| is_among(above, &self.with_timers));
        let mut all = Vec::new();
        for (key, list) in timers {
            let Some(delay) = self.delay(&key, &list) else { continue };
            let timer = Transition { after: Some(delay.clone()), ..Default::default() };
            let mut transitions = self.list(state, &list, &timer);
            if has_rivals || self.needs_event(state, &transitions) {
                let event =
                    format!("xstate.after.{key}.{}", self.full_ids[state]).replace('*', "_");
                self.send_while_active(state, &event, &delay);
                for transition in &mut transitions {
                    transition.on = vec![event.clone()];
                    // A rival may re-enter the state when the event is due already, and too late to cancel.
                    transition.after.take_if(|_| !has_rivals);
                }
            }
            all.extend(transitions);
        }
        all
    }

    /// The first actor is the state's task. Another is started and stopped by actions, and answers with events.
    pub(super) fn read_invoke(
        &mut self,
        state: usize,
        invoke: &Part,
        index: usize,
    ) -> Vec<Transition> {
        let mut notes =
            self.notes(invoke, &self.keys_with("id src input onDone onError", INVOKE_KEYS));
        let id = invoke.json["id"]
            .as_str()
            .map_or_else(|| format!("{index}.{}", self.full_ids[state]), str::to_owned);
        let events = ENDS.map(|(_, _, starts)| {
            let [new, old] = starts.map(|start| format!("{start}.{id}").replace('*', "_"));
            if self.handled.contains(&old) { old } else { new }
        });
        if index == 0 {
            let source = invoke.either(&["src", "id"]);
            let source = if invoke.json.is_string() { invoke } else { &source };
            self.draft.states[state].task = if source.is_lost_function() {
                let wish = format!("{} actor", self.draft.states[state].name);
                let name = self.draft.declarations.stand_in(
                    Provided::Task,
                    &wish,
                    &format_line(invoke.json),
                );
                let message = "this actor has no name: JSON cannot hold its code";
                self.draft.warn(
                    &invoke.place(),
                    message,
                    format!("it is now the game's task `{name}`"),
                );
                Some(format!("{name}()"))
            } else {
                self.game_call(Provided::Task, source, invoke.get("input"), &mut notes)
            };
        } else {
            self.start_by_actions(state, invoke, &id, &events, &mut notes);
        }
        self.draft.states[state].notes.extend(notes);
        let mut all = Vec::new();
        for ((key, result, _), event) in ENDS.into_iter().zip(events) {
            let ended = Transition { result: Some(result), ..Default::default() };
            let mut transitions = self.list(state, &invoke.get(key), &ended);
            if index > 0 || self.handled.contains(&event) || self.needs_event(state, &transitions) {
                self.draft.declarations.event(&event);
                let raise = Code::call("raise", [Code::quoted(&event)]).to_string();
                all.extend((index == 0).then(|| Transition { statements: vec![raise], ..ended }));
                for transition in &mut transitions {
                    (transition.result, transition.on) = (None, vec![event.clone()]);
                }
            }
            all.extend(transitions);
        }
        all
    }

    /// Whether it shows that XState asks `transitions` only once, and offers their event to each `*`.
    fn needs_event(&self, state: usize, transitions: &[Transition]) -> bool {
        let draft = &self.draft;
        let leaves = |transition: &Transition| {
            transition.inside != Some(state)
                && transition.to.iter().any(|&to| !draft.is_below(to, state))
        };
        let shows_here = match transitions {
            [] => draft.lineage(state).any(|above| is_among(above, &self.with_wildcard)),
            [.., last] if !last.when.is(true) => true,
            [_] => false,
            several => !several.iter().all(leaves),
        };
        shows_here || self.is_beside(state, &self.with_wildcard)
    }

    /// Whether one of the sorted `others` is inside `state`, or in another layer of a state around it.
    fn is_beside(&self, state: usize, others: &[usize]) -> bool {
        let states = &self.draft.states;
        let has_one = |start: usize, end: usize| {
            others.get(others.partition_point(|&other| other < start)).is_some_and(|&at| at < end)
        };
        let mut levels = self.draft.lineage(state).zip(self.draft.lineage(state).skip(1));
        has_one(state + 1, states[state].end)
            || levels.any(|(layer, parent)| {
                states[parent].kind == Kind::Parallel
                    && (has_one(parent + 1, layer)
                        || has_one(states[layer].end, states[parent].end))
            })
    }

    fn send_while_active(&mut self, state: usize, event: &str, delay: &Json) {
        let name = Code::quoted(event);
        let delay = delay.as_str().map_or_else(|| delay.to_string(), str::to_owned);
        self.draft.declarations.event(event);
        self.draft.states[state].enter.push(format!("send({name}) after {delay} as {name}"));
        self.draft.states[state].exit.push(format!("cancel({name})"));
    }

    /// Seconds, or the param that stands for a named delay.
    fn delay(&mut self, key: &str, list: &Part) -> Option<Json> {
        if let Some(milliseconds) = key.parse::<f64>().ok().filter(|number| number.is_finite()) {
            let message = "this delay is longer than 30 years";
            return seconds(milliseconds)
                .or_else(|| self.draft.error(&list.place(), message, "give milliseconds"));
        }
        if !self.delays.contains_key(key) {
            let name = self.draft.declarations.names.invent(&format!("{key} seconds"));
            let param = json!({ "type": "float", "role": "param", "unit": "s" });
            self.draft.declarations.variables.insert(name.clone(), param);
            let message = format!("the file does not say how long `{key}` is");
            let outcome = format!("it is now the param `{name}`, which is 0 until you set it");
            self.draft.warn(&list.place(), message, outcome);
            self.delays.insert(key.to_owned(), name);
        }
        Some(self.delays[key].as_str().into())
    }

    fn start_by_actions(
        &mut self,
        state: usize,
        invoke: &Part,
        id: &str,
        [done, error]: &[String; 2],
        notes: &mut Vec<String>,
    ) {
        let (source, input) = (invoke.either(&["src", "id"]).json, &invoke.json["input"]);
        let (name, kept) = (source.as_str().unwrap_or(id), format_line(source));
        let [start, stop] = ["start", "stop"].map(|verb| {
            self.draft.declarations.stand_in(Provided::Action, &format!("{verb} {name}"), &kept)
        });
        let message = "a state has only one task, and this is a further one";
        let outcome = format!(
            "the game gets the actions `{start}` and `{stop}`, and sends `{done}` or `{error}`"
        );
        self.draft.warn(&invoke.place(), message, outcome);
        notes
            .extend((!input.is_null()).then(|| format!("input of {name}: {}", format_line(input))));
        self.draft.states[state].enter.push(format!("{start}()"));
        self.draft.states[state].exit.push(format!("{stop}()"));
    }
}

fn is_among(state: usize, sorted: &[usize]) -> bool {
    sorted.binary_search(&state).is_ok()
}
