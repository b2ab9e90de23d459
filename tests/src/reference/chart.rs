//! A machine's JSON as a list of states in document order, with paths looked up and expressions parsed.

use std::collections::BTreeMap;

use botchart::{Entity, Value};
use serde_json::Value as Json;

use super::syntax::{self, Expr, Statement};

pub(super) const ROOT: usize = 0;

/// A machine, as the reference reads it.
#[derive(Default)]
pub struct Chart {
    pub(super) inner: bool,
    pub(super) states: Vec<State>,
    pub(super) transitions: Vec<Transition>,
    pub(super) defaults: BTreeMap<String, Value>,
    pub(super) events: BTreeMap<String, BTreeMap<String, Value>>,
    pub(super) conditions: BTreeMap<String, Expr>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Atomic,
    Compound,
    Parallel,
    Final,
    History { deep: bool },
}

pub(super) struct State {
    /// From the root, with a leading `/`; empty for the root.
    pub(super) path: String,
    pub(super) kind: Kind,
    pub(super) parent: Option<usize>,
    /// Without the histories.
    pub(super) children: Vec<usize>,
    pub(super) histories: Vec<usize>,
    pub(super) initial: Vec<usize>,
    pub(super) initial_do: Vec<Statement>,
    pub(super) enter: Vec<Statement>,
    pub(super) exit: Vec<Statement>,
    pub(super) tick: Vec<Statement>,
    pub(super) transitions: Vec<usize>,
    pub(super) think: f64,
    pub(super) task: Option<Expr>,
    pub(super) commit: Option<Expr>,
    pub(super) cooldown: Option<Expr>,
}

pub(super) struct Transition {
    pub(super) source: usize,
    pub(super) targets: Vec<usize>,
    pub(super) inside: Option<usize>,
    pub(super) on: Vec<String>,
    pub(super) when: Option<Expr>,
    pub(super) after: Option<Expr>,
    pub(super) every: Option<Expr>,
    pub(super) true_for: Option<Expr>,
    pub(super) cooldown: Option<Expr>,
    pub(super) result: Option<String>,
    pub(super) statements: Vec<Statement>,
    pub(super) immediate: bool,
    pub(super) reenter: bool,
    pub(super) interrupt: bool,
}

impl Chart {
    /// Reads a machine that is known to be sound.
    pub fn new(machine: &Json) -> Chart {
        let mut chart = Chart { inner: machine["priority"] == "inner", ..Chart::default() };
        for (name, variable) in members(&machine["vars"]) {
            chart.defaults.insert(name, value(machine, &variable["type"], &variable["default"]));
        }
        for (name, fields) in members(&machine["events"]) {
            let fields =
                members(fields).map(|(field, ty)| (field, value(machine, ty, &Json::Null)));
            chart.events.insert(name, fields.collect());
        }
        for (name, guard) in members(&machine["conditions"]) {
            chart.conditions.extend(expression(guard).map(|guard| (name, guard)));
        }
        let mut written = Vec::new();
        chart.add_state(
            &machine["root"],
            None,
            machine["think"].as_f64().unwrap_or(0.0),
            &mut written,
        );
        for (state, json) in written.into_iter().enumerate() {
            chart.states[state].initial = chart.find_all(state, &json["initial"]);
            for transition in list(&json["transitions"]) {
                chart.add_transition(state, transition);
            }
        }
        chart
    }

    fn add_state<'a>(
        &mut self,
        json: &'a Json,
        parent: Option<usize>,
        think: f64,
        written: &mut Vec<&'a Json>,
    ) {
        let id = self.states.len();
        let think = json["think"].as_f64().unwrap_or(think);
        let kind = match json["kind"].as_str() {
            Some("parallel") => Kind::Parallel,
            Some("final") => Kind::Final,
            Some(history) => Kind::History { deep: history == "deep_history" },
            None if list(&json["states"]).is_empty() => Kind::Atomic,
            None => Kind::Compound,
        };
        let mut path = String::new();
        if let Some(parent) = parent.map(|parent| &mut self.states[parent]) {
            path = format!("{}/{}", parent.path, text(&json["name"]));
            if matches!(kind, Kind::History { .. }) {
                &mut parent.histories
            } else {
                &mut parent.children
            }
            .push(id);
        }
        written.push(json);
        self.states.push(State {
            path,
            kind,
            parent,
            think,
            children: Vec::new(),
            histories: Vec::new(),
            initial: Vec::new(),
            transitions: Vec::new(),
            initial_do: statements(&json["initial_do"]),
            enter: statements(&json["enter"]),
            exit: statements(&json["exit"]),
            tick: statements(&json["tick"]),
            task: expression(&json["task"]),
            commit: expression(&json["commit"]),
            cooldown: expression(&json["cooldown"]),
        });
        for child in list(&json["states"]) {
            self.add_state(child, Some(id), think, written);
        }
    }

    fn add_transition(&mut self, source: usize, json: &Json) {
        let event = |name: &Json| match text(name).strip_prefix("done.state.") {
            Some(path) if path != "*" => self.done_event(self.find(source, path)),
            _ => text(name).to_owned(),
        };
        let transition = Transition {
            source,
            targets: self.find_all(source, &json["to"]),
            inside: self.find_all(source, &json["inside"]).pop(),
            on: list(&json["on"]).iter().map(event).collect(),
            when: expression(&json["when"]),
            after: expression(&json["after"]),
            every: expression(&json["every"]),
            true_for: expression(&json["for"]),
            cooldown: expression(&json["cooldown"]),
            result: json["result"].as_str().map(str::to_owned),
            statements: statements(&json["do"]),
            immediate: json["immediate"] == true || !json["result"].is_null(),
            reenter: json["reenter"] == true,
            interrupt: json["interrupt"] == true,
        };
        self.states[source].transitions.push(self.transitions.len());
        self.transitions.push(transition);
    }

    pub(super) fn done_event(&self, state: usize) -> String {
        format!("done.state.{}", self.states[state].path)
    }

    fn find_all(&self, from: usize, paths: &Json) -> Vec<usize> {
        list(paths).iter().map(|path| self.find(from, text(path))).collect()
    }

    pub(super) fn find(&self, from: usize, path: &str) -> usize {
        let exactly = |path: &str| self.states.iter().position(|state| state.path == path);
        let found = if path.starts_with('/') {
            exactly(path.trim_end_matches('/'))
        } else {
            let ending = format!("/{path}");
            let nearest = self
                .lineage(from)
                .find_map(|base| exactly(&(self.states[base].path.clone() + &ending)));
            nearest.or_else(|| self.states.iter().position(|state| state.path.ends_with(&ending)))
        };
        found.unwrap_or_else(|| panic!("no state `{path}`"))
    }

    /// The state itself, then its ancestors.
    pub(super) fn lineage(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&state| self.states[state].parent)
    }

    /// Whether `inner` is `outer` or a descendant of it.
    pub(super) fn within(&self, inner: usize, outer: usize) -> bool {
        self.lineage(inner).any(|state| state == outer)
    }

    pub(super) fn below(&self, inner: usize, outer: usize) -> bool {
        inner != outer && self.within(inner, outer)
    }
}

fn members(json: &Json) -> impl Iterator<Item = (String, &Json)> {
    json.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value))
}

/// A list, a single item or nothing.
fn list(json: &Json) -> &[Json] {
    match json {
        Json::Null => &[],
        Json::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

fn text(json: &Json) -> &str {
    json.as_str().expect("text")
}

fn statements(json: &Json) -> Vec<Statement> {
    list(json).iter().map(|line| syntax::statement(text(line))).collect()
}

fn expression(json: &Json) -> Option<Expr> {
    match json {
        Json::Null => None,
        Json::String(text) => Some(syntax::expression(text)),
        constant => Some(syntax::expression(&constant.to_string())),
    }
}

/// The value given, or else the type's default.
fn value(machine: &Json, ty: &Json, given: &Json) -> Value {
    let float = |json: &Json| json.as_f64().unwrap_or(0.0) as f32;
    match text(ty) {
        "bool" => Value::Bool(*given == true),
        "int" => Value::Int(given.as_i64().unwrap_or(0) as i32),
        "float" => Value::Float(float(given)),
        "vec3" => Value::Vec3([0, 1, 2].map(|axis| float(&given[axis]))),
        "entity" => Value::Entity(given.as_u64().map_or(Entity::NONE, Entity::new)),
        name => given.as_str().or(machine["enums"][name][0].as_str()).unwrap_or("").into(),
    }
}
