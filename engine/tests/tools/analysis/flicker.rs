//! States that swap on every tick. Each example is replayed on the runtime.

use botchart::script::{Moment, Options, Script};
use botchart::{Machine, Problem};
use serde_json::{Value as Json, json};

use super::{machine, pair, plain, quiet, warns};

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
pub(super) fn flickers(code: &str, text: &str) -> Problem {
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
        ["d * d < 625", "d * d > 400", "d * d > 625"],
        ["pow(d, 2) < 625", "pow(d, 2) > 400", "pow(d, 2) > 625"],
        ["cos(d) > 0.5", "cos(d) < 0.7", "cos(d) < 0.4"],
        ["dot(here, there) > 0.5", "dot(here, there) < 0.7", "dot(here, there) < 0.4"],
        [
            "dot(here, normalize(there)) > 0.5",
            "dot(here, normalize(there)) < 0.7",
            "dot(here, normalize(there)) < 0.4",
        ],
        ["d < (see ? 30 : 10)", "d > 20", "d > (see ? 35 : 15)"],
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
fn the_suggested_gap_lies_within_the_range_and_names_its_param() {
    let vars = |declaration: Json| json!({ "vars": { "x": declaration } });
    let ammo = vars(json!({ "type": "int", "role": "input", "min": 0 }));
    let share = vars(json!({ "type": "float", "role": "input", "min": 0, "max": 1 }));
    for (text, advice) in [
        (
            machine(pair("x > 0", "x < 5"), ammo),
            "from 1 to 4: leave a gap by moving the first above 5, as in `x > 6`",
        ),
        (machine(pair("x < 0.95", "x > 0.9"), share), "the first below 0.9, as in `x < 0.8`"),
        (plain(pair("abs(d) > 0", "abs(d) < 5")), "the first above 5"),
        (plain(pair("hp > 2", "hp < 4")), "both true at 3"),
        (plain(pair("d < far", "d > near")), "the second, which `near` tunes, above 25"),
    ] {
        let warning = flickers("flicker", &text);
        assert!(warning.remedy.contains(advice), "{warning}");
    }
}

#[test]
fn a_file_is_silenced_where_all_its_users_allow_it() {
    let part = plain(pair("d < 25", "d > 20"));
    let check = |file: Json| {
        let middle = r#"{ "format": 1, "name": "middle", "base": "m.json" }"#;
        let files = [("top.json", &*file.to_string()), ("middle.json", middle), ("m.json", &part)];
        Vec::from(botchart::check("top.json", &files).problems)
    };
    let variant =
        |allow: &[&str]| json!({ "format": 1, "name": "v", "base": "middle.json", "allow": allow });
    assert!(check(variant(&[]))[0].remedy.ends_with("(found as part of top.json)"));
    assert!(check(variant(&["flicker"])).is_empty());
    let host = |allows: [&[&str]; 2]| {
        let layer = |name, allow| json!({ "name": name, "machine": "middle.json", "allow": allow });
        let layers = [layer("x", allows[0]), layer("y", allows[1])];
        json!({ "format": 1, "name": "h", "root": { "kind": "parallel", "states": layers } })
    };
    assert!(check(host([&["flicker"], &["flicker"]])).is_empty());
    assert!(!check(host([&["flicker"], &[]])).is_empty());
    assert!(!check(host([&[], &["flicker"]])).is_empty());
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

#[test]
fn any_transition_of_a_ring_can_allow_it() {
    for (code, guard) in [("flicker", json!("see")), ("cycle", Json::Null)] {
        let state =
            |name, to| json!({ "name": name, "transitions": [{ "when": guard, "to": to }] });
        let ring = json!({ "states": [state("a", "b"), state("b", "a")] });
        warns(code, &plain(ring.clone()));
        for state in 0..2 {
            let mut root = ring.clone();
            root["states"][state]["transitions"][0]["allow"] = json!([code]);
            quiet(&plain(root));
        }
    }
    let pulled = |allow: Json| {
        let onward = json!({ "after": 2, "to": "attack", "allow": allow });
        let states = json!([{ "name": "chase", "transitions": [onward] }, { "name": "attack" }]);
        plain(json!({ "transitions": [{ "when": "see", "to": "chase" }], "states": states }))
    };
    warns("pull-back", &pulled(json!(["flicker"])));
    quiet(&pulled(json!(["pull-back"])));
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
