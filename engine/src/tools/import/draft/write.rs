//! Writes a draft as a machine file.

use serde_json::{Map, Value as Json, json};

use super::{Draft, Kind, ROOT, Transition};
use crate::document::model;
use crate::{Machine, Problem};

impl Draft {
    /// Writes the machine, and reports what keeps it from loading at the state of the original that it belongs to.
    pub(super) fn write_checked(&mut self) -> Json {
        let events = self.declarations.events.iter().map(|(name, fields)| {
            (
                name.clone(),
                fields.iter().map(|(field, ty)| (field.clone(), ty.to_string())).collect::<Json>(),
            )
        });
        let mut machine = object([
            ("format", model::FORMAT.into()),
            ("name", self.name.as_str().into()),
            ("priority", "inner".into()),
            ("vars", self.declarations.variables.clone().into()),
            ("events", events.collect()),
            ("conditions", self.declarations.conditions.clone().into()),
            ("game", self.declarations.game.clone().into()),
        ]);
        machine["root"] = self.state(ROOT);
        for problem in Machine::from_json(&crate::format::to_text(&machine))
            .err()
            .into_iter()
            .flatten()
            .filter(Problem::is_error)
        {
            let place = self.states[self.state_at(&problem.pointer)].place.clone();
            self.report(
                &place,
                Problem::error(problem.code, format!("as a machine: {}", problem.message))
                    .remedy(problem.remedy),
            );
        }
        machine
    }

    fn state_at(&self, pointer: &str) -> usize {
        let steps = pointer
            .split("/states/")
            .skip(1)
            .filter_map(|step| step.split('/').next()?.parse::<usize>().ok());
        steps.fold(ROOT, |state, index| {
            self.states[state].children.get(index).copied().unwrap_or(state)
        })
    }

    fn state(&self, id: usize) -> Json {
        let state = &self.states[id];
        let kind = match state.kind {
            Kind::Plain => "",
            Kind::Parallel => "parallel",
            Kind::Final => "final",
            Kind::History => "history",
            Kind::DeepHistory => "deep_history",
        };
        let is_usual = state.kind == Kind::Plain
            && self.real_children(id).take(1).eq(state.initial.iter().copied());
        let seen_from = state.parent.filter(|_| state.is_history()).unwrap_or(id);
        object([
            ("name", state.name.as_str().into()),
            ("kind", kind.into()),
            ("initial", if is_usual { Json::Null } else { self.paths(seen_from, &state.initial) }),
            ("initial_do", json!(state.initial_do)),
            ("note", state.notes.join("\n").into()),
            ("enter", json!(state.enter)),
            ("exit", json!(state.exit)),
            ("task", json!(state.task)),
            (
                "transitions",
                state
                    .transitions
                    .iter()
                    .map(|transition| self.transition(id, transition))
                    .collect(),
            ),
            ("states", state.children.iter().map(|&child| self.state(child)).collect()),
        ])
    }

    fn transition(&self, source: usize, transition: &Transition) -> Json {
        object([
            ("on", one_or_list(transition.on.clone())),
            ("result", json!(transition.result)),
            ("immediate", transition.immediate.into()),
            (
                "when",
                if transition.when.is(true) {
                    Json::Null
                } else {
                    transition.when.to_string().into()
                },
            ),
            ("after", json!(transition.after)),
            ("to", self.paths(source, &transition.to)),
            ("reenter", transition.reenter.into()),
            ("inside", self.paths(source, transition.inside.as_slice())),
            ("do", json!(transition.statements)),
            ("note", transition.notes.join("\n").into()),
        ])
    }

    fn paths(&self, source: usize, targets: &[usize]) -> Json {
        one_or_list(targets.iter().map(|&target| self.path(source, target)).collect())
    }
}

fn one_or_list(names: Vec<String>) -> Json {
    if let [name] = &names[..] { name.as_str().into() } else { names.into() }
}

/// An object of the members that say something.
fn object<const N: usize>(members: [(&str, Json); N]) -> Json {
    let silent = [Json::Null, json!(false), json!(""), json!([]), json!({})];
    let members = members.into_iter().filter(|(_, value)| !silent.contains(value));
    members.map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>().into()
}
