//! Layers that fight over an output.

use serde_json::{Value as Json, json};

use super::{pair, plain, quiet, warns};

#[test]
fn two_layers_may_not_write_one_output_in_one_tick() {
    let layers = |first: (&str, &str, &str), second: (&str, &str, &str)| {
        let layer = |name: &str, (guard, key, statement): (&str, &str, &str)| {
            let mut layer = pair(guard, &format!("!({guard})"));
            layer["name"] = json!(name);
            layer["states"][1][key] = json!([statement]);
            layer
        };
        plain(
            json!({ "kind": "parallel", "states": [layer("legs", first), layer("arms", second)] }),
        )
    };
    for (first, second) in [("tick", "tick"), ("enter", "enter"), ("tick", "enter")] {
        warns(
            "output-conflict",
            &layers(("see", first, "speed = 5"), ("hurt", second, "speed = 0")),
        );
        quiet(&layers(("see", first, "speed = 5"), ("!see", second, "speed = 0")));
        quiet(&layers(("see", first, "speed = 5"), ("hurt", second, "speed = 5")));
        quiet(&layers(("see", first, "speed = 5"), ("hurt", second, "speed += 1")));
        quiet(&layers(("see", first, "count = 5"), ("hurt", second, "count = 0")));
    }
    quiet(&layers(
        ("see", "tick", "if !in('arms/b') { speed = 5 }"),
        ("hurt", "tick", "speed = 0"),
    ));
    let at_start = |kind: Json| {
        plain(json!({ "kind": kind, "states": [
        { "name": "a", "enter": ["speed = 1"] }, { "name": "b", "enter": ["speed = 2"], "allow": ["unreachable"] },
    ] }))
    };
    warns("output-conflict", &at_start(json!("parallel")));
    quiet(&at_start(Json::Null));
}

#[test]
fn a_tick_statement_conflicts_with_what_another_layer_starts_with() {
    let layers = |statement: &str| {
        plain(
            json!({ "kind": "parallel", "states": [{ "name": "a", "enter": ["speed = 1"] }, { "name": "b", "tick": [statement] }] }),
        )
    };
    warns("output-conflict", &layers("speed = 2"));
    quiet(&layers("speed += 2"));
}

#[test]
fn either_layer_or_the_output_can_allow_it() {
    let layers = [("a", "speed = 1"), ("b", "speed = 2")]
        .map(|(name, set)| json!({ "name": name, "tick": [set] }));
    let text = plain(json!({ "kind": "parallel", "states": layers }));
    warns("output-conflict", &text);
    for place in ["/root/states/0", "/vars/speed"] {
        let mut file: Json = serde_json::from_str(&text).unwrap();
        file.pointer_mut(place).unwrap()["allow"] = json!(["output-conflict"]);
        quiet(&file.to_string());
    }
}
