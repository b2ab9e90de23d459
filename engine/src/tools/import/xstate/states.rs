//! Reads the states and the context.

use serde_json::{Value as Json, json};

use super::actions::{ENTRY, EXIT};
use super::definition::{self, handlers, timers};
use super::{Part, Reader, shows_version_4};
use crate::tools::import::draft::{Code, Kind, ROOT, excerpt};

const STATE_KEYS: &str = "id key type history target initial states on always after onDone invoke entry exit onEntry onExit parallel";
const MACHINE_KEYS: &str = "context $schema version predictableActionArguments preserveActionOrder tsTypes schema schemas types";

impl<'a> Reader<'a> {
    /// Adds all states inside `state`, still empty. `path` is its keys, each after a dot.
    pub(super) fn outline(&mut self, state: usize, path: &str) {
        let config = self.configs[state].clone();
        let machine_id = self.configs[ROOT].json["id"].as_str().unwrap_or("(machine)");
        let id =
            config.json["id"].as_str().map_or_else(|| format!("{machine_id}{path}"), str::to_owned);
        self.ids.insert(id.clone(), state);
        self.full_ids.push(id);
        self.is_version_4 |= shows_version_4(config.json);
        self.with_timers.extend(timers(&config).first().map(|_| state));
        for (event, _) in handlers(&config) {
            self.with_wildcard.extend((event == "*").then_some(state));
            self.handled.insert(event);
        }
        self.draft.states[state].kind = self.kind(&config);
        for key in ["states", "after"].into_iter().filter(|&key| !config.json[key].is_null()) {
            if !(config.json[key].is_object() || key == "after" && config.json[key].is_array()) {
                self.misshapen::<()>(&config.get(key), "an object");
            }
        }
        for (key, child) in config.get("states").members() {
            let Some(added) = self.draft.add_state(state, key, Kind::Plain, child.place()) else {
                return;
            };
            if !child.json.is_object() && !child.json.is_null() {
                self.misshapen::<()>(&child, "a state, as an object");
            }
            self.keys.insert((state, key), added);
            self.configs.push(child);
            self.outline(added, &format!("{path}.{key}"));
        }
    }

    fn kind(&mut self, config: &Part) -> Kind {
        let (json, has_children) = (config.json, !config.get("states").members().is_empty());
        let history = if json["history"] == "deep" { Kind::DeepHistory } else { Kind::History };
        match json["type"].as_str() {
            Some("parallel") => Kind::Parallel,
            Some("final") if has_children || config.pointer.is_empty() => {
                self.draft.warn(
                    &config.get("type").place(),
                    "a final state can neither be the root nor hold states",
                    "it is a plain one now",
                );
                Kind::Plain
            }
            Some("final") => Kind::Final,
            Some("history") => history,
            None if json["parallel"] == true => Kind::Parallel,
            None if !has_children && (json["history"] == true || json["history"].is_string()) => {
                history
            }
            None | Some("atomic" | "compound") => Kind::Plain,
            Some(_) => self
                .misshapen(
                    &config.get("type"),
                    "`atomic`, `compound`, `parallel`, `final` or `history`",
                )
                .unwrap_or(Kind::Plain),
        }
    }

    /// Reads all but the outline.
    pub(super) fn fill(&mut self) {
        let states = 0..self.configs.len();
        states.clone().for_each(|state| self.read_initial(state));
        self.read_context();
        for state in states {
            let config = self.configs[state].clone();
            let known = match state {
                ROOT => format!("{STATE_KEYS} {MACHINE_KEYS}"),
                _ if self.draft.states[state].is_history() => {
                    "id key type history target".to_owned()
                }
                _ => STATE_KEYS.to_owned(),
            };
            let mut notes = self.notes(&config, &self.keys_with(&known, definition::STATE_KEYS));
            if !self.draft.states[state].is_history() {
                self.draft.states[state].enter =
                    self.actions(self.own_actions(state, ENTRY), &mut notes);
                self.draft.states[state].exit =
                    self.actions(self.own_actions(state, EXIT), &mut notes);
                self.read_transitions(state);
            }
            self.draft.states[state].notes.splice(0..0, notes);
        }
        if !self.draft.has_errors() {
            (0..self.configs.len()).for_each(|state| self.let_layers_come_first(state));
            self.stop_idle_transitions(ROOT);
            self.stop_when_finished();
        }
    }

    fn read_initial(&mut self, state: usize) {
        let (config, first) = (self.configs[state].clone(), self.draft.real_children(state).next());
        let initial = config.get("initial");
        if let Some(parent) =
            self.draft.states[state].parent.filter(|_| self.draft.states[state].is_history())
        {
            let targets = config
                .get("target")
                .present_items()
                .iter()
                .filter_map(|target| self.follow(parent, target))
                .collect();
            self.draft.states[state].initial = self.draft.innermost(targets);
        } else if let (Some(first), Kind::Plain) = (first, self.draft.states[state].kind) {
            let target =
                if initial.json.is_object() { initial.get("target") } else { initial.clone() };
            let found = match target.present_items().first() {
                Some(key) => key
                    .json
                    .as_str()
                    .and_then(|key| self.keys.get(&(state, key)).copied())
                    .or_else(|| self.follow(state, key)),
                None => {
                    self.draft.warn(
                        &config.place(),
                        "this state has no `initial`",
                        "it starts in its first child",
                    );
                    None
                }
            };
            let mut notes = Vec::new();
            self.draft.states[state].initial = vec![found.unwrap_or(first)];
            self.draft.states[state].initial_do =
                self.actions(initial.get("actions").items(), &mut notes);
            self.draft.states[state].notes = notes;
        }
    }

    fn read_context(&mut self) {
        let context = self.configs[ROOT].get("context");
        let guards = self.guard_names();
        let members = if context.json.is_object() || context.json.is_null() {
            context.members()
        } else {
            vec![("context", context)]
        };
        for (key, value) in members {
            let Some((_, ty)) = Code::constant(value.json) else {
                let message = format!(
                    "no variable can hold `{key}`, which is `{}`",
                    excerpt(&value.json.to_string())
                );
                self.draft.warn(&value.place(), message, "it is kept in the root's note");
                self.draft.states[ROOT].notes.push(format!(
                    "context.{key}: {}",
                    crate::document::json::format_line(value.json)
                ));
                continue;
            };
            let names = &mut self.draft.declarations.names;
            let name = if guards.contains(key) {
                names.invent(&format!("context {key}"))
            } else {
                names.keep(key)
            };
            self.draft.warn_if_respelled(&value.place(), key, &name);
            let variable: Json = json!({ "type": ty.to_string(), "default": value.json });
            self.draft.declarations.variables.insert(name.clone(), variable);
            self.context.insert(key, (name, ty));
        }
    }
}
