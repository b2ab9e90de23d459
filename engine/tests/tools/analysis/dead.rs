//! Guards, transitions and states that never come into play.

use serde_json::{Value as Json, json};

use super::{guarded, machine, plain, quiet, warns};

#[test]
fn a_guard_that_contradicts_itself_is_never_true() {
    for [faulty, sound] in [
        ["d > 5 && d < 3", "d > 3 && d < 5"],
        ["hp > 3 && hp < 4", "d > 3 && d < 4"],
        ["hp == 2.5", "d == 2.5"],
        ["d >= 5 && d <= 5 && d != 5", "d >= 5 && d <= 5"],
        ["see && !see", "see && !hurt"],
        ["(see || hurt) && !see && !hurt", "(see || hurt) && !see"],
        ["order == 'go' && order == 'hold'", "order == 'go' || order == 'hold'"],
        [
            "order != 'go' && order != 'hold' && order != 'patrol'",
            "order != 'go' && order != 'hold'",
        ],
        ["d < e && e < hp && hp < d", "d < e && e < hp"],
        ["d < 5 && e > 10 && d > e", "d < 5 && e > 10 && d < e"],
        ["distance(here, there) < 0", "here.x < 0"],
        ["clamp(d, 0, 1) > 1", "clamp(d, 0, 1) >= 1"],
        ["in('b')", "in('a') && see"],
        ["see ? d > 1 && d < 0 : false", "see ? d > 1 : false"],
        ["near > 30 && near < 30", "near > 30"],
        ["d * 0.7 > 7 && d <= 10", "d * 0.7 >= 7 && d <= 10"],
        ["hp != hp", "d != d"],
    ] {
        warns("never-true", &plain(guarded(faulty)));
        quiet(&plain(guarded(sound)));
    }
    let conditions = json!({ "conditions": { "low": "hp < 30", "fit": "hp > 70 && see" } });
    warns("never-true", &machine(guarded("low && fit"), conditions.clone()));
    quiet(&machine(guarded("low || fit"), conditions));
}

#[test]
fn guards_of_choices_trees_and_meters_are_checked_too() {
    let roots = |guard: &str| {
        [
            json!({ "choose": "first", "states": [{ "name": "a", "when": guard }, { "name": "b" }] }),
            json!({ "tree": { "kind": "condition", "when": guard } }),
            json!({ "meters": { "m": { "while": guard } }, "tick": ["speed = m"] }),
        ]
    };
    roots("d < 1 && d > 2").into_iter().for_each(|root| _ = warns("never-true", &plain(root)));
    roots("d < 2 && d > 1").into_iter().for_each(|root| quiet(&plain(root)));
}

#[test]
fn a_guard_that_another_file_turns_off_is_not_a_fault() {
    let base = machine(guarded("brave"), json!({ "conditions": { "brave": "hp > 3" } }));
    let variant =
        r#"{ "format": 1, "name": "v", "base": "m.json", "conditions": { "brave": "false" } }"#;
    let problems = botchart::check("v.json", &[("v.json", variant), ("m.json", &base)]).problems;
    assert!(problems.is_empty(), "{problems}");
    quiet(&machine(guarded("is_on('attack')"), json!({ "modules": ["attack"] })));
}

#[test]
fn a_transition_that_earlier_ones_always_beat_is_shadowed() {
    let list = |transitions: &Json, priority: &str| {
        let mut transitions = transitions.clone();
        transitions
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|transition| transition["to"] = json!("b"));
        let root = json!({ "states": [{ "name": "a", "transitions": transitions }, { "name": "b", "transitions": [{ "on": ["hit", "hit.hard"] }] }] });
        machine(root, json!({ "priority": priority, "events": { "hit": {}, "hit.hard": {} } }))
    };
    for [faulty, sound] in [
        [
            json!([{ "when": "d < 20" }, { "when": "d < 10" }]),
            json!([{ "when": "d < 10" }, { "when": "d < 20" }]),
        ],
        [json!([{}, { "when": "see" }]), json!([{ "when": "see" }, {}])],
        [
            json!([{ "when": "d < 5" }, { "when": "d >= 5" }, { "when": "see" }]),
            json!([{ "when": "d < 5" }, { "when": "d > 5" }, { "when": "see" }]),
        ],
        [
            json!([{ "after": 1 }, { "after": 2 }]),
            json!([{ "after": 1, "when": "see" }, { "after": 2 }]),
        ],
        [
            json!([{ "when": "see" }, { "when": "see", "after": 1 }]),
            json!([{ "when": "see", "cooldown": 3 }, { "when": "see" }]),
        ],
        [
            json!([{ "on": "hit" }, { "on": "hit", "when": "see" }]),
            json!([{ "on": "hit" }, { "when": "see" }]),
        ],
        [
            json!([{ "on": "hit.*" }, { "on": "hit.hard" }]),
            json!([{ "on": "hit" }, { "on": ["hit", "hit.hard"] }]),
        ],
    ] {
        for priority in ["outer", "inner"] {
            warns("shadowed", &list(&faulty, priority));
            quiet(&list(&sound, priority));
        }
    }
}

#[test]
fn who_shadows_whom_follows_the_priority() {
    let nested = |priority: &str| {
        let inner = json!([{ "name": "x", "transitions": [{ "when": "hp < 0", "to": "out" }] }]);
        let root = json!({ "states": [{ "name": "a", "transitions": [{ "when": "hp <= 0", "to": "out" }], "states": inner }, { "name": "out" }] });
        machine(root, json!({ "priority": priority }))
    };
    assert!(
        warns("shadowed", &nested("outer")).message.contains("by the transition from `a` to `out`")
    );
    quiet(&nested("inner"));

    let of_root = ["see", "!see"].map(|when| json!({ "when": when, "to": "out" }));
    let child = json!({ "name": "a", "transitions": [{ "when": "hurt", "to": "out" }] });
    let text = plain(json!({ "transitions": of_root, "states": [child, { "name": "out" }] }));
    assert!(warns("shadowed", &text).remedy.starts_with("an ancestor's"));

    let reaction = |priority: &str| {
        let transitions =
            json!([{ "when": "see", "to": "b" }, { "when": "see", "do": ["count += 1"] }]);
        machine(
            json!({ "states": [{ "name": "a", "transitions": transitions }, { "name": "b" }] }),
            json!({ "priority": priority }),
        )
    };
    warns("shadowed", &reaction("inner"));
    quiet(&reaction("outer"));

    // While the first entry holds, the second is not asked, and so does not shadow the states inside.
    quiet(&plain(json!({
        "transitions": [{ "when": "hurt", "to": "flee" }, { "to": "fight" }],
        "states": [{ "name": "fight" }, { "name": "flee", "states": [{ "name": "run", "transitions": [{ "when": "see", "to": "hide" }] }, { "name": "hide" }] }],
    })));

    let choice = |first: &str| {
        plain(
            json!({ "choose": "first", "states": [{ "name": "a", "when": first }, { "name": "b", "when": "hp < 10" }] }),
        )
    };
    warns("shadowed", &choice("hp < 30"));
    quiet(&choice("hp < 5"));
}

#[test]
fn a_state_behind_a_dead_transition_is_unreachable() {
    let root = |guard: &str| {
        let transitions = json!([{ "when": guard, "to": "b", "allow": ["never-true"] }]);
        plain(json!({ "states": [{ "name": "a", "transitions": transitions }, { "name": "b" }] }))
    };
    warns("unreachable", &root("d > 2 && d < 1"));
    quiet(&root("d > 1 && d < 2"));
    warns("unreachable", &plain(json!({ "states": [{ "name": "a" }, { "name": "b" }] })));
}

#[test]
fn a_state_that_is_left_at_once_asks_nothing_else() {
    let root = |guard: Json| {
        let transitions =
            json!([{ "when": "see", "to": "b" }, { "immediate": true, "when": guard, "to": "b" }]);
        plain(json!({ "states": [{ "name": "a", "transitions": transitions }, { "name": "b" }] }))
    };
    warns("shadowed", &root(Json::Null));
    quiet(&root(json!("see")));
}

#[test]
fn waiting_for_what_never_comes_has_no_effect() {
    let done = |kind: Json| {
        let a = json!({ "name": "a", "transitions": [{ "on": "done.state.a", "to": "b" }], "states": [{ "name": "x", "kind": kind }] });
        plain(json!({ "states": [a, { "name": "b" }] }))
    };
    warns("no-effect", &done(Json::Null));
    quiet(&done(json!("final")));

    let respawn = |kind: Json| {
        let state = |name: &str, kind: Json, to: &str| json!({ "name": name, "kind": kind, "transitions": [{ "after": 1, "to": to }] });
        plain(
            json!({ "states": [state("alive", Json::Null, "dead"), state("dead", kind, "alive")] }),
        )
    };
    warns("no-effect", &respawn(json!("final")));
    quiet(&respawn(Json::Null));

    let cancel = |id: &str| {
        let root = json!({ "enter": ["send('x') after 5 as 'patience'"], "exit": [format!("cancel('{id}')")] });
        machine(root, json!({ "events": { "x": {} } }))
    };
    assert!(warns("no-effect", &cancel("patiense")).remedy.contains("`patience`"));
    quiet(&cancel("patience"));
}

#[test]
fn a_random_choice_needs_a_weight_above_0() {
    let choice = |weight: Json| {
        plain(
            json!({ "choose": "random", "states": [{ "name": "a", "weight": 0 }, { "name": "b", "weight": weight }] }),
        )
    };
    assert_eq!(warns("no-effect", &choice(json!(-1))).pointer, "/root/choose");
    quiet(&choice(json!(0.1)));
    quiet(&choice(json!("near")));
}
