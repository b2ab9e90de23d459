//! Reads guards. The file has only their names, so each becomes an input.

use std::collections::HashSet;

use serde_json::Value as Json;

use super::actions::short_name;
use super::{Part, Reader};
use crate::document::json;
use crate::tools::import::draft::{Code, ROOT};

impl<'a> Reader<'a> {
    /// All that must hold for a transition of `source`.
    pub(super) fn guard(
        &mut self,
        source: usize,
        transition: &Part,
        notes: &mut Vec<String>,
    ) -> Code {
        let (guard, inside) = (transition.either(&["guard", "cond"]), transition.get("in"));
        let base = self.draft.lineage(source).nth(2).unwrap_or(ROOT);
        let inside = (!inside.json.is_null()).then(|| self.state_value(base, &inside));
        let guard =
            (!guard.json.is_null() && guard.json != "").then(|| self.named_guard(&guard, notes));
        Code::all([guard, inside].into_iter().flatten().flatten())
    }

    /// The names of all guards, which keep them even where the context has such a key too.
    pub(super) fn guard_names(&self) -> HashSet<&'a str> {
        let (mut names, mut open) = (HashSet::new(), vec![self.configs[ROOT].json]);
        while let Some(json) = open.pop() {
            names.extend(
                [&json["guard"], &json["cond"]]
                    .into_iter()
                    .filter_map(|guard| guard.as_str().or(guard["type"].as_str())),
            );
            open.extend(
                json.as_array()
                    .into_iter()
                    .flatten()
                    .chain(json.as_object().into_iter().flat_map(|members| members.values())),
            );
        }
        names
    }

    fn named_guard(&mut self, guard: &Part, notes: &mut Vec<String>) -> Option<Code> {
        let kind = guard.json["type"].as_str().map(|kind| kind.trim_start_matches("xstate."));
        let holder =
            if guard.json["params"].is_object() { guard.get("params") } else { guard.clone() };
        let (parts, states) = (
            holder.either(&["guards", "children", "guard"]).items(),
            holder.either(&["stateValue", "state"]),
        );
        match kind {
            Some("and" | "or" | "not") if !parts.is_empty() => {
                let parts: Vec<Code> =
                    parts.iter().filter_map(|part| self.named_guard(part, notes)).collect();
                return Some(if kind == Some("and") {
                    Code::all(parts)
                } else if kind == Some("or") {
                    Code::any(parts)
                } else {
                    Code::all(parts).not()
                });
            }
            Some("stateIn") if !states.json.is_null() => return self.state_value(ROOT, &states),
            _ => {}
        }
        let name = if kind == Some("guard") {
            guard.either(&["name", "type"]).json
        } else {
            &guard.json["type"]
        };
        // Version 4 names a function without a name after the key that holds it.
        if guard.is_lost_function() || (kind == Some("guard") && name == "cond") {
            let original = format!("the function at {}", guard.pointer);
            let name = self
                .draft
                .declarations
                .guard_input(&original, |names| names.invent("inline guard"));
            let outcome = format!("it is now the input `{name}`, false until the game sets it");
            self.draft.warn(
                &guard.place(),
                "this guard was a function, which JSON cannot hold",
                outcome,
            );
            return Some(Code::atom(name));
        }
        let Some(original) = guard.json.as_str().or(name.as_str()) else {
            return self.misshapen(guard, "the name of a guard");
        };
        let name =
            self.draft.declarations.guard_input(original, |names| match short_name(original) {
                wish if wish == original => names.keep(original),
                wish => names.invent(&wish),
            });
        self.draft.warn_if_respelled(&guard.place(), original, &name);
        if guard.members().iter().any(|(key, part)| {
            !["type", "name"].contains(key) && *part.json != serde_json::json!({})
        }) {
            self.draft.warn(
                &guard.place(),
                format!("the input `{name}` cannot take parameters"),
                "they are kept in the note",
            );
            notes.push(format!("guard: {}", json::format_line(guard.json)));
        }
        Some(Code::atom(name))
    }

    /// Whether the states that a path or a nested object names are active.
    fn state_value(&mut self, base: usize, value: &Part) -> Option<Code> {
        if !matches!(value.json, Json::Object(_)) {
            return self.follow(base, value).map(|state| self.draft.is_in(state));
        }
        let parts = value.members().into_iter().map(|(key, inner)| match self.find(base, key) {
            Some(state) => {
                Some(Code::all([self.draft.is_in(state), self.state_value(state, &inner)?]))
            }
            None => self.draft.error(
                &inner.place(),
                format!("there is no state `{key}`"),
                "name a child of the state around it",
            ),
        });
        parts.collect::<Option<Vec<_>>>().map(Code::all)
    }
}
