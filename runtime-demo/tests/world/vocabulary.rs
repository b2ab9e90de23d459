//! The sandbox, its vocabulary files and the manual must agree.

use botchart_sandbox::shipped_machines;
use serde_json::{Value as Json, json};

use crate::stage::{files, load, machine};

fn library(name: &str) -> Json {
    serde_json::from_str(shipped_machines().iter().find(|file| file.0 == name).unwrap().1).unwrap()
}

fn members(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().unwrap().iter()
}

/// A call, with `argument` applied to each `name: type`.
fn call((name, function): (&String, &Json), argument: fn(&str) -> &str) -> String {
    let args = function["args"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|arg| argument(arg.as_str().unwrap()));
    format!("{name}({})", args.collect::<Vec<_>>().join(", "))
}

fn sample(argument: &str) -> &str {
    match argument.rsplit(' ').next() {
        Some("vec3") => "home",
        Some("entity") => "self",
        Some("text") => "team",
        _ => "1",
    }
}

/// Loading checks each input, event, condition, action and task against the sandbox's own.
#[test]
fn the_sandbox_provides_all_of_the_vocabulary() {
    let game = &library("sandbox-calls.json")["game"];
    let calls = |kind: &str| -> Vec<_> {
        members(&game[kind]).map(|function| call(function, sample)).collect()
    };
    let states: Vec<_> =
        calls("tasks").iter().map(|task| json!({ "name": task, "task": task })).collect();
    let reaction = json!({ "when": calls("conditions").join(" && "), "do": calls("actions") });
    let mut files =
        files(json!({ "spawns": [{ "team": "a", "machine": "all.json", "at": [0, 0, 0] }] }));
    files.insert(
        "all.json",
        machine(json!({ "choose": "random", "transitions": [reaction], "states": states })),
    );
    assert_eq!(load(&files).warnings(), []);
}

#[test]
fn the_manual_lists_all_of_the_vocabulary() {
    let page =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/vocabulary.md"))
            .unwrap();
    let (inputs, calls) = (library("sandbox.json"), library("sandbox-calls.json"));
    let functions = members(&calls["game"]).flat_map(|(_, kind)| members(kind));
    let others =
        members(&calls["events"]).chain(members(&inputs["vars"])).map(|(name, _)| name.clone());
    for name in functions.map(|function| call(function, |argument| argument)).chain(others) {
        assert!(page.contains(&format!("| `{name}` |")), "the manual lacks {name}");
    }
}
