//! The order in which the keys of a machine file are written.

use serde_json::Value;

const FILE: &str = "$schema format kind name note base use modules priority think allow params \
    enums vars peers events conditions game trees replace root layout";
const VARIABLE: &str = "type default role published group min max unit note allow";
const STATE: &str = "name uid kind module machine params inputs when weight score cooldown commit \
    choose margin think initial initial_do note allow meters enter tick exit task schedule tree \
    transitions states";
const TRANSITION: &str =
    "on result immediate when for after every cooldown interrupt to reenter inside do note allow";
const METER: &str = "while fill drain chance period start note allow";
const SCHEDULE: &str = "steps fallback interrupts";
const NODE: &str = "kind name recheck need times seconds when task do tree note allow children";

/// Whether this is a machine, a variant or a library, rather than some other JSON.
pub fn is_machine_file(value: &Value) -> bool {
    value.get("root").or(value.get("base")).is_some() || value["kind"] == "library"
}

/// Whether this is one of the sandbox's scenarios, which have a `format` and a `name` as machines do.
pub fn is_scenario(value: &Value) -> bool {
    !is_machine_file(value)
        && ["level", "teams", "spawns"].iter().any(|key| value.get(key).is_some())
}

/// Whether this is a chart of XState, whose `states` are an object.
pub(crate) fn is_xstate(value: &Value) -> bool {
    !is_machine_file(value) && value["states"].is_object() && value["format"].is_null()
}

/// Sorts the format's own keys. The names that the designer chose keep their order.
pub(super) fn arrange(file: &mut Value) {
    sort(file, FILE);
    each(file, "vars", |variable| sort(variable, VARIABLE));
    each(file, "trees", node);
    each(file, "replace", state);
    file.get_mut("root").map(state);
}

fn state(value: &mut Value) {
    sort(value, STATE);
    each(value, "meters", |meter| sort(meter, METER));
    each(value, "transitions", |transition| sort(transition, TRANSITION));
    each(value, "states", state);
    value.get_mut("tree").map(node);
    if let Some(schedule) = value.get_mut("schedule") {
        sort(schedule, SCHEDULE);
        each(schedule, "steps", node);
        each(schedule, "fallback", node);
        each(schedule, "interrupts", |interrupt| sort(interrupt, TRANSITION));
    }
}

fn node(value: &mut Value) {
    sort(value, NODE);
    each(value, "children", node);
}

fn each(value: &mut Value, key: &str, visit: fn(&mut Value)) {
    match value.get_mut(key) {
        Some(Value::Array(items)) => items.iter_mut().for_each(visit),
        Some(Value::Object(members)) => members.values_mut().for_each(visit),
        _ => {}
    }
}

/// Unknown keys come last, in the order that they had.
fn sort(value: &mut Value, order: &str) {
    if let Value::Object(members) = value {
        let mut sorted: Vec<_> = std::mem::take(members).into_iter().collect();
        let rank = |key: &str| order.split(' ').position(|known| known == key);
        sorted.sort_by_cached_key(|(key, _)| rank(key).unwrap_or(usize::MAX));
        members.extend(sorted);
    }
}
