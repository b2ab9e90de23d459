//! Each warning has a faulty machine that gets it, and a sound twin that stays quiet.

use botchart::script::{Moment, Options, Script};
use botchart::{Machine, Problem};
use serde_json::{Value as Json, json};

/// A machine with the variables that the guards of `root` mention, and the keys of `rest`.
fn machine(root: Json, rest: Json) -> String {
    let declarations = json!({
        "d": { "type": "float", "role": "input" },
        "e": { "type": "float", "role": "input" },
        "hp": { "type": "int", "role": "input" },
        "see": { "type": "bool", "role": "input" },
        "hurt": { "type": "bool", "role": "input" },
        "here": { "type": "vec3", "role": "input" },
        "there": { "type": "vec3", "role": "input" },
        "enemy": { "type": "entity", "role": "input" },
        "order": { "type": "Order", "role": "input" },
        "near": { "type": "float", "default": 20, "role": "param" },
        "far": { "type": "float", "default": 25, "role": "param" },
        "latch": { "type": "bool" },
        "count": { "type": "int" },
        "speed": { "type": "float", "role": "output" },
    });
    let text = format!("{root}{rest}");
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).collect();
    let mut file = json!({ "format": 1, "name": "m", "enums": { "Order": ["hold", "patrol", "go"] }, "vars": {}, "root": root });
    for (name, declaration) in declarations.as_object().unwrap() {
        if words.contains(&name.as_str()) {
            file["vars"][name] = declaration.clone();
        }
    }
    file.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
    file.to_string()
}

#[track_caller]
fn warnings(text: &str) -> Vec<Problem> {
    let problems = botchart::check("m.json", &[("m.json", text)]).problems;
    assert!(!problems.has_errors(), "{problems}");
    assert!(
        problems.iter().all(|problem| problem.line > 0 && !problem.remedy.is_empty()),
        "{problems}"
    );
    problems.into()
}

/// Asserts that this is the only warning, and that an `allow` at its place silences it.
#[track_caller]
fn warns(code: &str, text: &str) -> Problem {
    let found = warnings(text);
    assert_eq!(
        found.iter().map(|problem| problem.code).collect::<Vec<_>>(),
        [code],
        "{found:#?}\n{text}"
    );
    let mut file: Json = serde_json::from_str(text).unwrap();
    let mut place = found[0].pointer.as_str();
    while !file.pointer(place).is_some_and(Json::is_object)
        || place.starts_with("/events")
        || place == "/conditions"
    {
        place = &place[..place.rfind('/').unwrap()];
    }
    file.pointer_mut(place).unwrap()["allow"] = json!([code]);
    quiet(&file.to_string());
    found[0].clone()
}

#[track_caller]
fn quiet(text: &str) {
    let found = warnings(text);
    assert!(found.is_empty(), "{found:#?}\n{text}");
}

fn pair(there: &str, back: &str) -> Json {
    json!({ "states": [
        { "name": "a", "transitions": [{ "when": there, "to": "b" }] },
        { "name": "b", "transitions": [{ "when": back, "to": "a" }] },
    ] })
}

fn plain(root: Json) -> String {
    machine(root, json!({}))
}

/// Sets the values that the warning gives on a fresh bot, and counts on how many of 20 ticks it moves.
fn moves(text: &str, warning: &Problem) -> usize {
    let values = warning.message.split_once("for example with ").map_or("", |parts| parts.1);
    let values = values.replace("vec3(", "[").replace(')', "]").replace('#', "");
    let words = botchart::syntax::tokens(&values);
    let is_key =
        |index: usize| words.get(index + 1).is_some_and(|next| &values[next.span.clone()] == "=");
    let word = |(index, token): (usize, &botchart::syntax::Token)| match &values[token.span.clone()]
    {
        "=" => ":".to_owned(),
        name if is_key(index) => format!("\"{name}\""),
        other => other.to_owned(),
    };
    let set: String = words.iter().enumerate().map(word).collect();
    let script = Script::parse(
        "s.jsonl",
        &format!("{{\"set\": {{{set}}}, \"ticks\": 10}}\n{{\"ticks\": 20}}"),
    )
    .unwrap();
    let mut seen = Vec::new();
    let report = script.play_with(
        &Machine::from_json(text).unwrap(),
        &[],
        &Options::default(),
        |moment, stage| {
            if matches!(moment, Moment::Tick { .. }) {
                seen.push(stage.active().join(" "));
            }
        },
    );
    assert!(report.problems.is_empty(), "{}", report.problems);
    seen[9..].windows(2).filter(|pair| pair[0] != pair[1]).count()
}

#[track_caller]
fn flickers(code: &str, text: &str) -> Problem {
    let warning = warns(code, text);
    assert_eq!(moves(text, &warning), 20, "{warning}");
    warning
}

#[test]
fn overlapping_guards_flicker_and_their_examples_replay() {
    for [there, faulty, sound] in [
        ["d < 25", "d > 20", "d > 30"],
        ["d <= 20", "d >= 20", "d > 20"],
        ["hp > 3", "hp < 5", "hp < 4"],
        ["see && d < 10", "!see || hurt", "!see || d >= 10"],
        ["!(d >= 25)", "20 < d", "25 <= d"],
        ["2 * d + 1 < 41", "d / 2 > 9", "d / 2 > 10"],
        ["d < far", "d > near", "d > far + 1"],
        ["d < e", "d > e - 2", "d > e + 2"],
        ["d < 0.8 * e", "d > 0.5 * e", "d > e"],
        ["order != 'hold'", "order != 'go'", "order != 'go' && order != 'patrol'"],
        ["enemy != none", "see", "enemy == none && see"],
        ["distance(here, there) < 25", "distance(here, there) > 20", "distance(here, there) > 25"],
        ["abs(d) > 1", "abs(d) < 2", "abs(d) < 1"],
        ["d / e < 0.3", "d / e > 0.2", "d / e > 0.4"],
        ["here.y > 3", "here.y < 4", "here.y < 3"],
        ["see == hurt", "see", "see != hurt"],
        ["see", "hurt", "hurt && time_in_state > 1"],
    ] {
        flickers("flicker", &plain(pair(there, faulty)));
        quiet(&plain(pair(there, sound)));
    }
}

#[test]
fn the_suggested_gap_stops_the_flicker() {
    for [there, back] in [
        ["d < 25", "d > 20"],
        ["d > 0.2", "d <= 0.3"],
        ["hp >= 0", "hp <= 0"],
        ["d < far", "!(d < near)"],
    ] {
        let warning = warns("flicker", &plain(pair(there, back)));
        quiet(&plain(pair(there, warning.remedy.rsplit('`').nth(1).unwrap())));
    }
    let warning = warns("flicker", &plain(pair("d < 25", "d > 20")));
    assert!(warning.message.contains("`a` and `b` swap every tick"), "{warning}");
    assert!(warning.remedy.contains("from 20 to 25"), "{warning}");
}

#[test]
fn flicker_is_seen_through_conditions_parents_and_longer_rings() {
    let conditions = |leave: f32| json!({ "conditions": { "close": "d < 25", "engage": "close && see", "lost": format!("d > {leave}") } });
    flickers("flicker", &machine(pair("engage", "lost"), conditions(20.0)));
    quiet(&machine(pair("engage", "lost"), conditions(25.0)));

    let nested = |back: &str| {
        plain(json!({ "states": [
            { "name": "a", "states": [{ "name": "inner", "transitions": [{ "when": "d < 5", "to": "b" }] }] },
            { "name": "b", "transitions": [{ "when": back, "to": "a" }], "states": [{ "name": "deep" }] },
        ] }))
    };
    flickers("flicker", &nested("d > 4"));
    quiet(&nested("d > 5"));

    let ring = |last: &str| {
        let guards = ["d > 1", "see", "d < 9", "hp == 2", last].into_iter().enumerate();
        let state = |(index, when): (usize, &str)| json!({ "name": format!("s{index}"), "transitions": [{ "when": when, "to": format!("s{}", (index + 1) % 5) }] });
        plain(json!({ "states": guards.map(state).collect::<Json>() }))
    };
    flickers("flicker", &ring("d > 8"));
    quiet(&ring("d > 9"));
}

#[test]
fn whatever_slows_or_stops_the_swap_keeps_the_check_quiet() {
    let with = |pointer: &str, key: &str, value: Json| {
        let mut root = pair("see && !latch && count < 5", "hurt");
        root.pointer_mut(pointer).unwrap()[key] = value;
        plain(root)
    };
    flickers("flicker", &with("/states/1", "note", json!("")));
    flickers("flicker", &with("/states/1", "enter", json!(["latch = false"])));
    quiet(&with("/states/1", "enter", json!(["latch = true"])));
    quiet(&with("/states/1", "exit", json!(["count += 1"])));
    // A commitment does not hold back its own state's transitions.
    flickers("flicker", &with("/states/1", "commit", json!(0.5)));
    quiet(&with("/states/1", "cooldown", json!(2)));
    for key in ["after", "for", "cooldown", "every"] {
        quiet(&with("/states/1/transitions/0", key, json!(1)));
    }
    let earlier = json!({ "states": [
        { "name": "a", "transitions": [{ "when": "d > 15", "to": "c" }, { "when": "d < 25", "to": "b" }] },
        { "name": "b", "transitions": [{ "when": "d > 20", "to": "a" }] },
        { "name": "c" },
    ] });
    quiet(&plain(earlier));
}

#[test]
fn a_flag_that_both_states_toggle_flickers() {
    let mut root = pair("see && !latch", "latch");
    root["states"][1]["enter"] = json!(["latch = true"]);
    root["states"][1]["exit"] = json!(["latch = false"]);
    flickers("flicker", &plain(root));
}

#[test]
fn flicker_is_found_where_it_needs_the_game_another_layer_or_a_variant() {
    let game = json!({ "game": { "conditions": { "clear": {} } } });
    flickers("flicker", &machine(pair("clear && d < 5", "d > 4"), game.clone()));
    quiet(&machine(pair("clear && d < 5", "!clear"), game));

    let layers = |back: &str| {
        let mut first = pair("in('y') && d < 5", back);
        first["name"] = json!("one");
        let second = json!({ "name": "two", "states": [{ "name": "x", "transitions": [{ "after": 0.5, "to": "y" }] }, { "name": "y" }] });
        plain(json!({ "kind": "parallel", "states": [first, second] }))
    };
    flickers("flicker", &layers("d > 4"));
    quiet(&layers("in('x')"));

    let base = plain(pair("d < near", "d > far"));
    quiet(&base);
    let variant = r#"{ "format": 1, "name": "v", "base": "m.json", "params": { "near": 30 } }"#;
    let problems = botchart::check("v.json", &[("v.json", variant), ("m.json", &base)]).problems;
    assert_eq!(problems.iter().map(|problem| problem.code).collect::<Vec<_>>(), ["flicker"]);
}

#[test]
fn a_state_that_restarts_itself_on_every_tick_is_flicker() {
    let root = |statements: Json| {
        plain(
            json!({ "states": [{ "name": "a", "transitions": [{ "when": "see != latch", "to": "a", "do": statements }] }] }),
        )
    };
    assert!(warns("flicker", &root(json!([]))).message.contains("restarts"));
    quiet(&root(json!(["latch = see"])));
}

#[test]
fn a_parent_that_pulls_the_bot_back_from_a_sibling_is_named() {
    let root = |guard: &str, onward: Json| {
        plain(json!({
            "transitions": [{ "when": "!see", "to": "idle" }, { "when": guard, "to": "chase" }],
            "states": [{ "name": "idle" }, { "name": "chase", "transitions": [onward] }, { "name": "attack" }],
        }))
    };
    let (guarded, timed) =
        (json!({ "when": "d < 2", "to": "attack" }), json!({ "after": 2, "to": "attack" }));
    let warning = flickers("pull-back", &root("see", guarded.clone()));
    assert!(
        warning.message.contains("from `attack` to `chase`")
            && warning.remedy.contains("!in('attack')"),
        "{warning}"
    );
    warns("pull-back", &root("see", timed.clone()));
    quiet(&root("see && !in('attack')", guarded.clone()));
    quiet(&root("see && !in('attack')", timed));
    quiet(&root("see && d >= 2", guarded));
}

fn guarded(guard: &str) -> Json {
    json!({ "states": [{ "name": "a", "transitions": [{ "when": guard, "to": "b" }, { "after": 1, "to": "b" }] }, { "name": "b" }] })
}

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
fn trap_6_a_cycle_without_guards_is_reported_once() {
    let root = |back: Json| {
        plain(
            json!({ "states": [{ "name": "a", "transitions": [{ "immediate": true, "to": "b" }] }, { "name": "b", "transitions": [back] }] }),
        )
    };
    warns("cycle", &root(json!({ "immediate": true, "to": "a" })));
    warns("flicker", &root(json!({ "immediate": true, "when": "see", "to": "a" })));
    quiet(&root(json!({ "after": 1, "to": "a" })));
}

#[test]
fn a_failure_needs_somewhere_to_go() {
    let works = [
        ("task", json!("walk()")),
        ("tree", json!({ "kind": "sequence", "children": ["aim()", "fire()"] })),
        ("schedule", json!({ "steps": ["aim()", "fire()"] })),
    ];
    for (key, work) in works {
        let root = |transition: Json| {
            plain(
                json!({ "states": [{ "name": "a", key: work, "transitions": [transition] }, { "name": "b" }] }),
            )
        };
        warns("unhandled-failure", &root(json!({ "result": "success", "to": "b" })));
        warns("unhandled-failure", &root(json!({ "when": "see", "to": "b" })));
        quiet(&root(json!({ "result": "any", "to": "b" })));
        quiet(&root(json!({ "result": "failure", "to": "b" })));
        quiet(&root(json!({ "after": 5, "to": "b" })));
        quiet(&plain(json!({ "choose": "first", "states": [{ "name": "a", key: work }] })));
    }
    quiet(&plain(
        json!({ "tree": { "kind": "selector", "children": ["aim()", { "kind": "wait", "seconds": 1 }] } }),
    ));
    quiet(&plain(json!({ "tree": { "kind": "retry", "children": ["aim()"] } })));
}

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
fn declarations_that_nothing_mentions_are_unused() {
    let root = |transition: Json| json!({ "transitions": [transition] });
    for (declaration, user) in [
        (json!({ "vars": { "x": { "type": "int" } } }), json!({ "do": ["x = 1"] })),
        (json!({ "vars": { "x": { "type": "bool", "role": "input" } } }), json!({ "when": "x" })),
        (json!({ "conditions": { "x": "true" } }), json!({ "when": "x" })),
        (json!({ "events": { "x": {} } }), json!({ "on": "x" })),
        (json!({ "events": { "x": {} } }), json!({ "on": "*" })),
        (json!({ "events": { "x": {} } }), json!({ "do": ["send('x') to 'team'"] })),
    ] {
        assert!(warns("unused", &machine(json!({}), declaration.clone())).message.contains("`x`"));
        quiet(&machine(root(user), declaration));
    }
    quiet(&machine(json!({}), json!({ "vars": { "x": { "type": "int", "published": true } } })));
    let one_allowed = json!({ "conditions": { "x": "true", "y": "true" }, "allow": ["unused:x"] });
    assert!(warns("unused", &machine(json!({}), one_allowed)).message.contains("`y`"));

    let library =
        r#"{ "format": 1, "kind": "library", "name": "l", "vars": { "x": { "type": "int" } } }"#;
    let user = machine(json!({}), json!({ "use": ["l.json"] }));
    assert!(
        botchart::check("m.json", &[("m.json", user.as_str()), ("l.json", library)])
            .problems
            .is_empty()
    );
}

#[test]
fn a_misspelt_allow_gets_a_suggestion() {
    let warning = warns("unknown-allow", &plain(json!({ "allow": ["flickr"] })));
    assert_eq!(warning.fix.as_deref(), Some("flicker"));
}

#[test]
fn a_guard_that_is_too_hard_is_named_and_the_rest_is_still_checked() {
    // Twelve pigeons do not fit into eleven holes, but no search finds that out soon.
    let name = |pigeon: usize, hole: usize| format!("p{pigeon}_{hole}");
    let cells = || (0..12).flat_map(|pigeon| (0..11).map(move |hole| (pigeon, hole)));
    let housed = (0..12).map(|pigeon| {
        format!("({})", (0..11).map(|hole| name(pigeon, hole)).collect::<Vec<_>>().join("||"))
    });
    let apart = cells().flat_map(|(pigeon, hole)| {
        (0..pigeon).map(move |other| format!("!({}&&{})", name(pigeon, hole), name(other, hole)))
    });
    let guard = housed.chain(apart).collect::<Vec<_>>().join("&&");
    let vars: Json = cells()
        .map(|(pigeon, hole)| (name(pigeon, hole), json!({ "type": "bool", "role": "input" })))
        .collect();
    let mut root = guarded(&guard);
    root["states"][1]["transitions"] = json!([{ "when": "p0_0 && !p0_0" }]);
    let found = warnings(&machine(root, json!({ "vars": vars })));
    let places: Vec<_> =
        found.iter().map(|problem| (problem.code, problem.pointer.as_str())).collect();
    assert_eq!(
        places,
        [
            ("gave-up", "/root/states/0/transitions/0/when"),
            ("never-true", "/root/states/1/transitions/0/when")
        ]
    );
}

#[test]
fn large_sound_machines_are_checked_to_the_end() {
    let chain = (0..1000).map(|index| {
        let on = json!({ "when": format!("d > {index}"), "to": format!("s{}", (index + 1).min(999)) });
        let back = json!({ "when": format!("d < {}", index - 2), "to": format!("s{}", (index - 1).max(0)) });
        let transitions = match index {
            0 => vec![on],
            999 => vec![back],
            _ => vec![on, back],
        };
        json!({ "name": format!("s{index}"), "transitions": transitions })
    });
    quiet(&plain(json!({ "states": chain.collect::<Json>() })));

    let mut conditions = json!({ "c0": "d > 1" });
    for index in 1..=30 {
        conditions[format!("c{index}")] =
            json!(format!("(c{0} && see) || (c{0} && hp > {index})", index - 1));
    }
    quiet(&machine(pair("c30", "d < 1"), json!({ "conditions": conditions })));
    flickers("flicker", &machine(pair("c30", "d < 2"), json!({ "conditions": conditions })));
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
fn an_immediate_reaction_must_turn_its_guard_false() {
    let root = |statement: &str| {
        plain(
            json!({ "transitions": [{ "immediate": true, "when": "see && !latch", "do": [statement] }] }),
        )
    };
    warns("cycle", &root("count += 1"));
    quiet(&root("latch = true"));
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
fn thresholds_on_a_meter_need_a_gap_too() {
    let root = |back: &str| {
        let mut root = pair("alarm > 0.3", back);
        root["meters"] = json!({ "alarm": { "while": "see" } });
        plain(root)
    };
    warns("flicker", &root("alarm < 0.6"));
    quiet(&root("alarm < 0.2"));
}

#[test]
fn a_commitment_that_nothing_ends() {
    let dodging = |transitions: Json| {
        let root = json!({ "transitions": [{ "when": "hurt", "to": "flee" }], "states": [
            { "name": "dodge", "commit": true, "transitions": transitions }, { "name": "flee" }
        ] });
        warnings(&machine(root, json!({}))).iter().any(|warning| warning.code == "endless-commit")
    };
    assert!(dodging(json!([])));
    assert!(!dodging(json!([{ "after": 1, "to": "flee" }])));
}

#[test]
fn a_variable_of_a_misspelt_module() {
    let reading = |name: &str| {
        let eyes = json!({ "format": 1, "name": "eyes", "vars": { "enemy": { "type": "entity", "published": true } }, "root": {} });
        let fists = json!({ "format": 1, "name": "fists", "vars": { name: { "type": "entity", "role": "input" } }, "root": {} });
        let layers = ["eyes", "fists"]
            .map(|name| json!({ "name": name, "module": "on", "machine": format!("{name}.json") }));
        let bot =
            json!({ "format": 1, "name": "bot", "root": { "kind": "parallel", "states": layers } });
        let [bot, eyes, fists] = [bot, eyes, fists].map(|file| file.to_string());
        let files = [("bot.json", &*bot), ("eyes.json", &*eyes), ("fists.json", &*fists)];
        botchart::check("bot.json", &files)
            .problems
            .iter()
            .any(|warning| warning.code == "near-module")
    };
    assert_eq!(["eye.enemy", "eyes.enemy", "ears.enemy"].map(reading), [true, false, false]);
}
