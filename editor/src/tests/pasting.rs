//! What is pasted goes on meaning what it meant, whatever names the file has.

use super::desk::Desk;
use crate::commands::{Action, Command};
use serde_json::{Value, json};

const FIRST: &str = "/root/states/0";

/// A machine with these keys, and these states after them.
fn file(mut keys: Value, states: Value) -> Value {
    (keys["format"], keys["name"]) = (1.into(), "m".into());
    keys["root"]["states"] = states;
    keys
}

fn library(mut keys: Value) -> Value {
    (keys["format"], keys["name"], keys["kind"]) = (1.into(), "l".into(), "library".into());
    keys
}

/// Pastes a state of the first file into the second, which must then load.
fn paste(files: &[(&str, Value)], state: &str) -> Desk {
    let mut desk = Desk::new(files);
    assert_eq!(desk.errors(), [""; 0]);
    desk.select(state);
    let copied = desk.copy();
    desk.act(Action::Open(desk.path(files[1].0)));
    desk.act(Action::Paste(copied));
    assert_eq!(desk.errors(), [""; 0], "{}", desk.document());
    desk
}

fn guard(when: &str) -> Value {
    json!({ "name": "s", "transitions": [{ "when": when }] })
}

#[test]
fn a_declaration_that_differs_comes_along_under_another_name() {
    let var = |ty: &str, role: &str, default: Value| json!({ "vars": { "x": { "type": ty, "role": role, "default": default } } });
    let param = || var("float", "param", 1.into());
    let action = |ty: &str| json!({ "game": { "actions": { "x": { "args": [ty] } } } });
    let tree = |seconds: u32| json!({ "trees": { "x": { "kind": "wait", "seconds": seconds } } });
    let values =
        |values: Value| json!({ "enums": { "x": values }, "vars": { "v": { "type": "x" } } });
    let meter = |when: &str| json!({ "root": { "meters": { "x": { "while": when } } } });
    let cases = [
        (param(), var("float", "param", 2.into()), guard("x > 0"), "/vars/x_2"),
        (param(), var("int", "param", 1.into()), guard("x > 0"), "/vars/x_2"),
        (param(), var("float", "input", 1.into()), guard("x > 0"), "/vars/x_2"),
        (param(), json!({ "conditions": { "x": "true" } }), guard("x > 0"), "/vars/x_2"),
        (param(), meter("true"), guard("x > 0"), "/vars/x_2"),
        (meter("true"), meter("false"), guard("full(x)"), "/root/meters/x_2"),
        (meter("true"), param(), guard("full(x)"), "/root/meters/x_2"),
        (
            json!({ "conditions": { "x": "true" } }),
            json!({ "conditions": { "x": "false" } }),
            guard("x"),
            "/conditions/x_2",
        ),
        (
            json!({ "game": { "conditions": { "x": {} } } }),
            json!({ "conditions": { "x": "false" } }),
            guard("x"),
            "/game/conditions/x_2",
        ),
        (
            json!({ "peers": { "x": "int" } }),
            json!({ "peers": { "x": "float" } }),
            guard("self.x > 0"),
            "/peers/x_2",
        ),
        (
            json!({ "events": { "x": { "n": "int" } } }),
            json!({ "events": { "x": { "n": "float" } } }),
            json!({ "name": "s", "enter": ["raise('x', n: 1)"] }),
            "/events/x_2",
        ),
        (
            action("n: int"),
            action("n: float"),
            json!({ "name": "s", "enter": ["x(1)"] }),
            "/game/actions/x_2",
        ),
        (
            tree(1),
            tree(2),
            json!({ "name": "s", "tree": { "kind": "subtree", "tree": "x" } }),
            "/trees/x_2",
        ),
        (values(json!(["a", "b"])), values(json!(["b", "a"])), guard("v == 'a'"), "/enums/x_2"),
    ];
    for (ours, theirs, state, renamed) in cases {
        let target = file(theirs, json!([{ "name": "t" }]));
        let desk = paste(
            &[("a.json", file(ours.clone(), json!([state]))), ("b.json", target.clone())],
            FIRST,
        );
        let old = renamed.replace("x_2", "x");
        assert_eq!(desk.document().pointer(renamed), ours.pointer(&old), "{}", desk.document());
        assert_eq!(desk.document().pointer(&old), target.pointer(&old));
        assert!(
            desk.at("/root/states/1").to_string().contains("_2")
                && desk.shows("so the pasted one is `x_2`"),
            "{renamed}"
        );
    }
}

#[test]
fn a_condition_that_reads_the_same_differs_if_its_variable_does() {
    let keys = |reach: u32| json!({ "vars": { "reach": { "type": "float", "default": reach, "role": "param" } }, "conditions": { "near": "reach > 3" } });
    let desk = paste(
        &[
            ("a.json", file(keys(1), json!([guard("near")]))),
            ("b.json", file(keys(5), json!([{ "name": "t" }]))),
        ],
        FIRST,
    );
    assert_eq!(*desk.at("/conditions"), json!({ "near": "reach > 3", "near_2": "reach_2 > 3" }));
    assert_eq!(desk.at("/root/states/1/transitions/0/when"), "near_2");
}

#[test]
fn the_same_declaration_is_shared_and_the_games_one_is_named() {
    let keys = |default: Value, note: &str| {
        let range = json!({ "type": "float", "role": "input", "default": default, "note": note });
        json!({ "vars": { "range": range }, "events": { "hit": { note: "int" } } })
    };
    let state = json!({ "name": "s", "transitions": [{ "on": "hit", "when": "range > event.a" }] });
    let source = ("a.json", file(keys(1.into(), "a"), json!([state])));
    let same = paste(
        &[source.clone(), ("b.json", file(keys(json!(1.0), "a"), json!([{ "name": "t" }])))],
        FIRST,
    );
    assert!(!same.shows("Dismiss") && !same.document().to_string().contains("_2"));
    let other =
        paste(&[source, ("b.json", file(keys(9.into(), "b"), json!([{ "name": "t" }])))], FIRST);
    assert!(other.shows("use the `range` of b.json, which differs"));
    assert_eq!(
        (other.at("/vars/range/default"), other.at("/events/hit")),
        (&json!(9), &json!({ "b": "int", "a": "int" }))
    );
}

#[test]
fn libraries_bases_and_sub_machines_count_on_both_sides() {
    let close = |text: &str| json!({ "conditions": { "close": text } });
    let uses = |name: &str| json!({ "use": [name] });
    let others = [
        ("yes.json", library(close("true"))),
        ("no.json", library(close("false"))),
        ("base.json", file(close("true"), json!([{ "name": "s" }]))),
    ];
    let variant = json!({ "format": 1, "name": "v", "base": "base.json", "replace": { "s": guard("close") } });
    let sources = [
        (file(uses("yes.json"), json!([guard("close")])), FIRST),
        (file(close("true"), json!([guard("close")])), FIRST),
        (variant, "/replace/s"),
    ];
    for (source, state) in sources {
        for keys in [uses("no.json"), close("false")] {
            let files = [
                ("a.json", source.clone()),
                ("b.json", file(keys.clone(), json!([{ "name": "t" }]))),
            ];
            let desk = paste(&[&files[..], &others].concat(), state);
            assert_eq!(
                (desk.at("/conditions/close_2"), desk.at("/use")),
                (&json!("true"), &keys["use"])
            );
            assert_eq!(desk.at("/root/states/1/transitions/0/when"), "close_2");
        }
    }
    let x = |role: Option<&str>| json!({ "vars": { "x": role.map_or(json!({ "type": "int" }), |role| json!({ "type": "int", "role": role })) } });
    let files = [
        ("a.json", file(x(None), json!([guard("x > 0")]))),
        ("b.json", file(json!({}), json!([{ "name": "t", "machine": "part.json" }]))),
        ("part.json", file(x(Some("output")), json!([{ "name": "u" }]))),
    ];
    assert_eq!(paste(&files, FIRST).at("/root/states/1/transitions/0/when"), "x_2 > 0");
}

#[test]
fn a_duplicate_has_its_own_meters_and_sub_machines() {
    let part = file(
        json!({ "vars": { "pace": { "type": "float", "role": "param" } } }),
        json!([{ "name": "u" }]),
    );
    let mut state = guard("full(alarm) && legs.pace > 1");
    (state["meters"], state["states"]) = (
        json!({ "alarm": { "while": "true" } }),
        json!([{ "name": "legs", "machine": "part.json" }]),
    );
    let mut desk = Desk::new(&[("a.json", file(json!({}), json!([state]))), ("part.json", part)]);
    desk.select(FIRST);
    desk.act(Command::Duplicate);
    assert_eq!(desk.errors(), [""; 0]);
    assert_eq!(desk.at("/root/states/1/transitions/0/when"), "full(alarm_2) && legs_2.pace > 1");
    assert_eq!(*desk.at(FIRST), state);
}

#[test]
fn a_library_comes_along_with_what_the_file_changed_of_it() {
    let reach =
        |default: u32| json!({ "reach": { "type": "float", "default": default, "role": "param" } });
    let shared = library(json!({ "vars": reach(1), "conditions": { "near": "reach > 3" } }));
    let source = file(json!({ "use": ["shared.json"], "vars": reach(5) }), json!([guard("near")]));
    let files = [
        ("a.json", source.clone()),
        ("b.json", file(json!({}), json!([{ "name": "t" }]))),
        ("shared.json", shared),
    ];
    let mut desk = paste(&files, FIRST);
    assert_eq!(
        [desk.at("/use"), desk.at("/vars"), desk.at("/conditions")],
        [&source["use"], &reach(5), &Value::Null]
    );
    desk.act(Action::Open(desk.path("a.json")));
    desk.act(Command::Duplicate);
    assert_eq!(
        (desk.at("/root/states/1/transitions/0/when"), desk.at("/vars")),
        (&json!("near"), &reach(5))
    );
}

#[test]
fn a_copy_of_any_shipped_state_declares_all_that_it_uses() {
    use crate::workspace::Snapshot;
    let files = Snapshot::default();
    for path in super::layout::machines(&super::desk::shipped()) {
        let outline = botchart::outline::Outline::new(&files.document(&path).unwrap());
        for state in outline.states[0].children.iter().map(|it| &outline.states[*it]) {
            let selection = std::slice::from_ref(&state.pointer);
            let mut copy = crate::project::paste::copy(&files, &path, selection).unwrap();
            copy.as_object_mut().unwrap().remove("use");
            let checked = files.with(&path, copy).check(&path);
            // States and modules that stay behind are another matter.
            let is_missing = |it: &&botchart::Problem| {
                it.code.starts_with("unknown-")
                    && it.code != "unknown-state"
                    && !it.message.contains("module")
            };
            let missing: Vec<_> =
                checked.problems.iter().filter(is_missing).map(|it| &it.message).collect();
            assert_eq!(missing, [""; 0], "{} in {path:?}", state.path);
        }
    }
}
