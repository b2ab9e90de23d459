//! Small machines of each kind. A rule's name says whether it holds: most come in pairs, just either side of the truth.

use std::ops::ControlFlow;

use botchart::Machine;
use botchart::prove::{self, Options, Verdict};
use serde_json::{Value as Json, json};

use super::decide;

/// A machine of `root`, with those of the usual variables that it mentions, and the keys of `rest`.
fn machine(root: Json, rest: Json) -> Machine {
    let usual = json!({
        "x": { "type": "float", "role": "input" },
        "y": { "type": "float", "role": "input" },
        "hp": { "type": "int", "role": "input", "min": 1, "max": 100 },
        "see": { "type": "bool", "role": "input" },
        "hurt": { "type": "bool", "role": "input" },
        "here": { "type": "vec3", "role": "input" },
        "there": { "type": "vec3", "role": "input" },
        "enemy": { "type": "entity", "role": "input" },
        "weapon": { "type": "text", "role": "input" },
        "order": { "type": "Order", "role": "input" },
        "wait": { "type": "float", "role": "param", "default": 3 },
        "n": { "type": "int" },
        "m": { "type": "int" },
        "kept": { "type": "float" },
        "flag": { "type": "bool" },
    });
    let text = format!("{root}{rest}");
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).collect();
    let vars =
        usual.as_object().unwrap().clone().into_iter().filter(|it| words.contains(&it.0.as_str()));
    let mut file = json!({
        "format": 1, "name": "case", "enums": { "Order": ["hold", "patrol", "charge"] },
        "events": { "go": {}, "stop": {}, "hit": { "amount": "float" } }, "vars": Json::Object(vars.collect()), "root": root,
    });
    file.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
    Machine::from_json(&file.to_string()).unwrap()
}

/// Each rule is a guard, or a guard and its seconds. Returns the scripts of those that are to be broken.
#[track_caller]
fn expect(root: Json, mut rest: Json, proved: Json, broken: Json) -> Vec<String> {
    for (word, rules) in [("proved", proved), ("broken", broken)] {
        for (index, rule) in rules.as_array().unwrap().iter().enumerate() {
            rest["rules"][format!("{word}_{index}")] = match rule {
                Json::Array(pair) => json!({ "never": pair[0], "for": pair[1] }),
                guard => json!({ "never": guard }),
            };
        }
    }
    let (machine, mut scripts) = (machine(root, rest), Vec::new());
    for rule in machine.rules() {
        let verdict = decide(&machine, rule, 1.0);
        assert!(
            rule.name.starts_with(verdict.word()),
            "{}, `{}`: {verdict:?}",
            rule.name,
            rule.never
        );
        if let Verdict::Broken(script) = verdict {
            assert!(script.lines().len() <= 12, "{script}");
            scripts.push(script.to_string());
        }
    }
    scripts
}

/// `a`, which leads to `b` and back by these transitions.
fn pair(mut there: Json, mut back: Json) -> Json {
    (there["to"], back["to"]) = ("b".into(), "a".into());
    json!({ "states": [{ "name": "a", "transitions": [there] }, { "name": "b", "transitions": [back] }] })
}

/// Whether some inputs make `guard` true.
#[track_caller]
fn can_be(guard: &str, is_possible: bool) -> Vec<String> {
    let rules = [json!([]), json!(["in('b')"])];
    let [proved, broken] = if is_possible { rules } else { [rules[1].clone(), rules[0].clone()] };
    expect(pair(json!({ "when": guard }), json!({ "after": 1 })), json!({}), proved, broken)
}

fn layers(first: Json, second: Json) -> Json {
    let named = |name: &str, mut layer: Json| {
        layer["name"] = name.into();
        layer
    };
    json!({ "kind": "parallel", "states": [named("one", first), named("two", second)] })
}

#[test]
fn a_narrow_window_is_found_at_once() {
    let script = &can_be("x > 731.25 && x < 731.75", true)[0];
    assert!(script.lines().count() == 1 && script.contains(r#""x": 731.3"#), "{script}");
    can_be("x * 3 + 1 > 100 && x / 2 < 16.6", true);
    can_be("x * 3 + 1 > 100 && x / 2 < 16.4", false);
    can_be("x > 5 && x < 5", false);
    can_be("hp > 41 && hp < 43 && hp % 7 == 0", true);
    can_be("hp > 42 && hp < 43", false);
}

#[test]
fn inputs_are_compared_with_each_other() {
    can_be("x > y + 100 && x < y + 100.5 && y > 7", true);
    can_be("x - y > 3 && x + y < 4 && y > 0.25", true);
    can_be("x * y > 50 && x < 2 && x > 1", true);
    can_be("x < y && y < x", false);
    can_be("x > 0 && x < y / 3 && x >= y * 2 / 3", false);
    can_be("x > y + 1 && x < y", false);
    can_be("x - y > 1 && x <= y", false);
    can_be("x < y && y < hp && hp < x", false);
    can_be("distance(here, there) > 12 && distance(here, there) < 12.1 && here.y > 3", true);
    can_be("distance(here, there) < 0 || abs(x) < 0 || clamp(y, 0, 1) > 1", false);
}

#[test]
fn texts_enums_and_entities() {
    can_be(
        "weapon != '' && weapon != 'bow' && enemy != none && enemy != self && order == 'charge'",
        true,
    );
    can_be("enemy == self", true);
    can_be("weapon == 'bow' && weapon == 'axe'", false);
    can_be("order != 'hold' && order != 'patrol' && order != 'charge'", false);
}

#[test]
fn the_game_keeps_to_min_max_and_assume() {
    can_be("hp < 1 || hp > 100", false);
    let root = || pair(json!({ "when": "x < 0 || (see && hurt)" }), json!({ "after": 1 }));
    expect(root(), json!({ "assume": ["x >= 0", "!see || !hurt"] }), json!(["in('b')"]), json!([]));
    let script = &expect(
        root(),
        json!({ "assume": ["x >= 2", "hp > y + 200"] }),
        json!([]),
        json!(["in('b')"]),
    )[0];
    assert!(script.contains(r#""spawn": {"#), "{script}");
    let empty = machine(
        root(),
        json!({ "assume": ["x > 1 && x < 0"], "rules": { "r": { "never": "in('b')" } } }),
    );
    assert!(
        matches!(decide(&empty, &empty.rules()[0], 0.05), Verdict::Unknown(why) if why.contains("assumptions"))
    );
}

#[test]
fn two_layers_race() {
    let gun = json!({ "states": [
        { "name": "idle", "transitions": [{ "when": "see && !in('reload')", "to": "shoot" }] },
        { "name": "shoot", "transitions": [{ "after": 0.5, "to": "idle" }] },
    ] });
    let hands = |guard: &str| {
        json!({ "states": [
        { "name": "ready", "transitions": [{ "when": guard, "to": "reload" }] },
        { "name": "reload", "task": "reload()", "transitions": [{ "result": "any", "to": "ready" }] },
    ] })
    };
    let both = || json!(["in('shoot') && in('reload')"]);
    expect(layers(gun.clone(), hands("hurt && !in('shoot')")), json!({}), json!([]), both());
    expect(
        layers(gun.clone(), hands("hurt && !see && !in('shoot')")),
        json!({}),
        both(),
        json!([]),
    );
    expect(
        layers(gun, hands("hurt && !see && !in('shoot')")),
        json!({ "think": 0.3 }),
        both(),
        json!([]),
    );
}

#[test]
fn timers_are_exact_to_the_tick() {
    for (seconds, enough, short) in
        [(json!(2), 1.9, 1.8), (json!("wait * 2"), 5.9, 5.8), (json!(3600), 3599.9, 3599.8)]
    {
        let first =
            json!({ "name": "a", "transitions": [{ "on": "go", "when": "hurt", "to": "b" }] });
        let root = json!({ "states": [first, { "name": "b", "transitions": [{ "after": seconds, "to": "c" }] }, { "name": "c" }] });
        expect(root, json!({}), json!([["in('b')", enough]]), json!([["in('b')", short]]));
    }
    let back = |key: &str| json!({ "when": "!see", key: 2 });
    expect(
        pair(json!({ "when": "see" }), back("for")),
        json!({}),
        json!([["in('b') && !see", 2]]),
        json!([["in('b') && !see", 1.5], ["in('b')", 50]]),
    );
    expect(
        pair(json!({ "when": "see" }), json!({ "when": "time_in_state > 4" })),
        json!({}),
        json!([["in('b')", 4]]),
        json!([["in('b')", 3.9]]),
    );
    expect(
        pair(json!({ "when": "see" }), json!({ "after": "random(1.0, 3.0)" })),
        json!({}),
        json!([["in('b')", 3]]),
        json!([["in('b')", 2.8]]),
    );
    expect(
        pair(json!({ "when": "see" }), json!({ "after": "x" })),
        json!({}),
        json!([]),
        json!([["in('b')", 30]]),
    );
}

#[test]
fn timers_of_two_layers_meet() {
    let clock = |off: &str, on: &str, wait: f64, lasts: f64| {
        json!({ "states": [
        { "name": off, "transitions": [{ "after": wait, "to": on }] }, { "name": on, "transitions": [{ "after": lasts, "to": off }] },
    ] })
    };
    let both = || json!(["in('b') && in('d')"]);
    expect(
        layers(clock("a", "b", 70.0, 0.1), clock("c", "d", 11.0, 0.1)),
        json!({}),
        json!([]),
        both(),
    );
    expect(
        layers(clock("a", "b", 59.0, 1.0), clock("c", "d", 28.0, 1.0)),
        json!({}),
        json!([]),
        both(),
    );
    let late = json!({ "states": [{ "name": "start", "transitions": [{ "after": 10, "to": "run" }] },
        { "name": "run", "states": clock("c", "d", 29.0, 1.0)["states"] }] });
    expect(layers(clock("a", "b", 59.0, 1.0), late), json!({}), both(), json!([]));
    let window = pair(
        json!({ "on": "go", "when": "time_in_state > 100 && time_in_state < 100.15" }),
        json!({ "after": 1 }),
    );
    expect(window, json!({}), json!([]), json!(["in('b')"]));
}

#[test]
fn every_cooldown_and_commit() {
    let beat =
        |seconds: f64| json!({ "transitions": [{ "every": seconds, "do": ["flag = !flag"] }] });
    expect(beat(0.7), json!({}), json!([["flag", 0.6]]), json!([["flag", 0.5]]));
    let dodge = pair(json!({ "when": "see", "cooldown": 5 }), json!({ "after": 1 }));
    expect(dodge, json!({}), json!([["in('a') && see", 4]]), json!([["in('a') && see", 3.5]]));
    let root = json!({ "transitions": [{ "when": "hurt", "to": "flee" }], "states": [
        { "name": "idle", "transitions": [{ "when": "see", "to": "swing" }] }, { "name": "swing", "commit": 1.5 }, { "name": "flee" },
    ] });
    expect(
        root,
        json!({}),
        json!([["hurt && !in('flee')", 1.5]]),
        json!([["hurt && !in('flee')", 1]]),
    );
}

#[test]
fn think_phases() {
    let root = || pair(json!({ "when": "see" }), json!({ "when": "!see" }));
    expect(root(), json!({}), json!(["in('b') != see"]), json!([]));
    for think in [json!(0.5), json!(0.45), json!("x > 50 ? 0.5 : 0.1")] {
        expect(
            root(),
            json!({ "think": think }),
            json!([["in('b') && !see", 0.5]]),
            json!([["in('b') && !see", 0.2]]),
        );
    }
    // Only a bot whose first think comes within 0.2 s of the 2 does this.
    let early = pair(
        json!({ "when": "time_in_state > 0.65 && time_in_state < 0.75" }),
        json!({ "after": 9 }),
    );
    let script = &expect(early, json!({ "think": 2 }), json!([]), json!(["in('b')"]))[0];
    assert!(!script.contains(r#""entity": 0"#), "{script}");
    expect(
        pair(json!({ "when": "see" }), json!({ "after": 60 })),
        json!({ "think": 0.25 }),
        json!([["in('b')", 61]]),
        json!([["in('b')", 59]]),
    );
}

#[test]
fn counters() {
    let counting = |transitions: Json| json!({ "transitions": transitions });
    let up = json!([{ "on": "go", "do": ["n += 1"] }]);
    expect(counting(up), json!({}), json!(["n < 0"]), json!(["n == 3", "n > 500"]));
    let capped = json!([{ "on": "go", "when": "n < 30", "do": ["n += 1"] }, { "on": "stop", "when": "n > 0", "do": ["n -= 1"] }]);
    expect(counting(capped), json!({}), json!(["n < 0 || n > 30"]), json!(["n == 30"]));
    expect(
        counting(json!([{ "on": "go", "do": ["n += 2"] }])),
        json!({}),
        json!(["n == 41"]),
        json!(["n == 40"]),
    );
    let two = json!([{ "on": "go", "do": ["n += 1", "if see { m += 1 }"] }]);
    expect(counting(two), json!({}), json!(["m > n"]), json!(["m == 3 && n == 7"]));
    expect(
        json!({ "tick": ["n += 1", "kept += dt"] }),
        json!({}),
        json!(["kept < 0"]),
        json!(["n > 5000", "kept > 100"]),
    );
    expect(
        json!({ "tick": ["n = (n + 1) % 12"] }),
        json!({}),
        json!(["n > 11"]),
        json!(["n == 11"]),
    );
}

#[test]
fn inputs_that_are_kept() {
    let mut root = pair(
        json!({ "when": "x > 10", "do": ["kept = x"] }),
        json!({ "when": "x > kept + 5 && x < kept + 5.5" }),
    );
    root["states"][1]["exit"] = json!(["flag = true"]);
    expect(root, json!({}), json!(["in('b') && kept <= 10"]), json!(["flag && kept > 400"]));
    let health = json!({ "enter": ["kept = 100"], "transitions": [{ "on": "hit", "when": "event.amount > 0", "do": ["kept = max(0, kept - min(event.amount, 30))"] }] });
    expect(
        health,
        json!({}),
        json!(["kept < 0", "kept > 100"]),
        json!(["kept == 0", "kept > 12.3 && kept < 12.4"]),
    );
}

#[test]
fn several_events_in_one_tick() {
    let root = json!({ "states": [
        { "name": "a", "transitions": [{ "on": "go", "to": "b" }] },
        { "name": "b", "transitions": [{ "on": "hit", "when": "event.amount == 7.5", "to": "c" }, { "to": "a" }] },
        { "name": "c", "transitions": [{ "on": "stop", "when": "event.sender != none", "to": "d" }, { "to": "a" }] },
        { "name": "d" },
    ] });
    expect(root, json!({}), json!(["in('b') || in('c')"]), json!(["in('d')"]));
    let echo = json!({ "enter": ["send('go')"], "states": [{ "name": "a", "transitions": [{ "on": "go", "to": "b" }] }, { "name": "b" }] });
    expect(echo, json!({}), json!(["in('a')"]), json!(["in('b')"]));
}

#[test]
fn tasks_trees_and_choices() {
    let root = |result: &str| {
        json!({ "states": [
        { "name": "a", "tree": { "kind": "sequence", "children": ["aim()", { "kind": "do", "do": ["flag = true"] }, "fire()", { "kind": "do", "do": ["flag = false"] }] },
            "transitions": [{ "result": result, "to": "b" }] },
        { "name": "b" },
    ] })
    };
    expect(root("success"), json!({}), json!(["in('b') && flag"]), json!([["in('a')", 30]]));
    expect(root("any"), json!({}), json!([]), json!(["in('b') && flag"]));
    let best = json!({ "choose": "best", "margin": 0.2, "states": [{ "name": "a", "score": "x" }, { "name": "b", "score": "y", "when": "see" }] });
    expect(
        best,
        json!({}),
        json!(["in('b') && !see", "in('b') && x > y + 0.2"]),
        json!(["in('b') && x > y"]),
    );
}

#[test]
fn chance() {
    let rolled = |statement: &str| json!({ "enter": [statement] });
    expect(rolled("n = random(1, 6)"), json!({}), json!(["n < 1 || n > 6"]), json!(["n == 6"]));
    expect(rolled("n = random(0, 99999)"), json!({}), json!([]), json!(["n == 31337"]));
    expect(
        rolled("kept = random(2.0, 3.0)"),
        json!({}),
        json!(["kept < 2 || kept > 3"]),
        json!(["kept > 2.9995"]),
    );
    let rare = json!({ "choose": "random", "states": [{ "name": "a", "weight": 999 }, { "name": "b" }, { "name": "c", "weight": 0 }] });
    expect(rare, json!({}), json!(["in('c')"]), json!(["in('b')"]));
}

#[test]
fn meters() {
    let mut root = pair(json!({ "when": "full(alarm)" }), json!({ "when": "empty(alarm)" }));
    root["meters"] = json!({ "alarm": { "while": "x > 5 && x < 5.5", "fill": 0.5, "drain": 1 } });
    let proved = json!([
        "alarm > 1 || alarm < 0",
        ["in('b') && empty(alarm)", 0.2],
        ["in('b') && x < 5", 3]
    ]);
    expect(root, json!({}), proved, json!(["in('b')", ["in('b') && x < 5", 0.8]]));
}

#[test]
fn answers_functions_lists_and_peers() {
    let game = json!({ "game": {
        "conditions": { "clear": { "args": ["who: entity"] }, "dark": {} },
        "functions": { "threat": { "args": ["who: entity"], "returns": "float" } },
        "lists": { "foes": { "item": { "who": "entity", "health": "float" } } },
    }, "peers": { "armour": "float" } });
    let guarded =
        |guard: &str| pair(json!({ "when": guard }), json!({ "when": format!("!({guard})") }));
    let rules = (
        json!(["in('b') && (dark || !clear(enemy))"]),
        json!(["in('b') && !clear(self) && threat(enemy) > threat(self) + 3"]),
    );
    expect(guarded("clear(enemy) && !dark"), game.clone(), rules.0, rules.1);
    expect(
        guarded("enemy.armour > 9"),
        game.clone(),
        json!(["in('b') && !exists(enemy)"]),
        json!(["in('b') && enemy.armour < 9.5"]),
    );
    let mut root = guarded("found(target)");
    root["queries"] =
        json!({ "target": { "from": "foes", "where": "it.health > 0", "score": "-it.health" } });
    let proved = json!(["in('b') && target.health <= 0", "in('a') && count(target) > 0"]);
    expect(root, game, proved, json!(["in('b') && target.health < 0.01", "count(target) == 4"]));
}

#[test]
fn tokens_and_shared_variables() {
    let vars = json!({ "team": { "type": "text", "default": "red", "role": "param", "group": true }, "alerts": { "type": "int", "shared": "team" } });
    let mut root = pair(json!({}), json!({ "after": 1 }));
    root["states"][1]["claim"] = "attack".into();
    let rest = json!({ "vars": vars, "tokens": { "attack": { "count": 2, "per": "team" } } });
    expect(root, rest, json!([["in('b')", 1]]), json!(["in('b')", ["in('a')", 5], "alerts > 3"]));
}

#[test]
fn a_shared_variable_that_the_machine_writes_is_not_set_by_a_script() {
    let vars = json!({ "team": { "type": "text", "role": "param", "group": true }, "alerts": { "type": "int", "shared": "team" } });
    let rules =
        json!({ "negative": { "never": "alerts < 0" }, "three": { "never": "alerts == 3" } });
    let counting = machine(
        json!({ "transitions": [{ "on": "go", "do": ["alerts += 1"] }] }),
        json!({ "vars": vars, "rules": rules }),
    );
    let [negative, three] = [0, 1].map(|rule| decide(&counting, &counting.rules()[rule], 0.1));
    assert!(
        matches!(&negative, Verdict::Unknown(why) if why.contains("other bots")),
        "{negative:?}"
    );
    assert!(
        matches!(&three, Verdict::Broken(script) if !script.to_string().contains("alerts")),
        "{three:?}"
    );
}

#[test]
fn what_it_cannot_decide_is_unknown() {
    // This is kept, but only since every value is even.
    let even = machine(
        json!({ "tick": ["n = (n + 2) % 2000000"] }),
        json!({ "rules": { "r": { "never": "n % 2 == 1" } } }),
    );
    let Verdict::Unknown(why) = decide(&even, &even.rules()[0], 0.02) else { panic!() };
    assert!(why.contains("Situations searched"), "{why}");
    let mut calls = 0;
    let verdict = prove::rule(&even, &even.rules()[0], &Options::default(), |_| {
        calls += 1;
        ControlFlow::Break(())
    });
    assert!(verdict.word() == "unknown" && calls < 5, "{calls}");
}

#[test]
fn an_assumption_about_the_bot_itself_proves_nothing() {
    let root = json!({ "transitions": [{ "on": "go", "do": ["n -= 1"] }] });
    for assumption in ["n >= 0", "x >= 0 && n >= 0"] {
        let rules = json!({ "debt": { "never": "n < 0", "for": 1 }, "sound": { "never": "n > 0 && n < 0" } });
        let spender = machine(root.clone(), json!({ "assume": [assumption], "rules": rules }));
        let verdicts: Vec<_> =
            spender.rules().iter().map(|it| decide(&spender, it, 0.05)).collect();
        assert!(
            matches!(&verdicts[..], [Verdict::Unknown(why), Verdict::Proved] if why.contains("`n >= 0`")),
            "{assumption}: {verdicts:?}"
        );
    }
}
