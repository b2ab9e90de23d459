use botchart_tests::rig::{Rig, load_files};
use serde_json::{Value as Json, json};

use super::inputs;

fn spawn(files: &[(&str, Json)]) -> Rig {
    Rig::of(&load_files(files).unwrap(), 0)
}

fn senses() -> (&'static str, Json) {
    let vars = json!({ "range": { "type": "float", "default": 99, "role": "input" } });
    (
        "lib/senses.json",
        json!({ "kind": "library", "vars": vars, "conditions": { "close": "range < 3" } }),
    )
}

fn flee() -> (&'static str, Json) {
    (
        "lib/flee.json",
        json!({
            "use": ["senses.json"],
            "vars": {
                "pace": { "type": "float", "default": 5, "role": "param" }, "afraid": { "type": "bool", "role": "input" },
                "speed": { "type": "float", "role": "output" }, "runs": { "type": "int", "published": true }
            },
            "root": { "states": [
                { "name": "run", "enter": ["speed = pace", "runs += 1"], "exit": ["speed = 0"], "transitions": [{ "when": "!afraid", "to": "safe" }] },
                { "name": "safe", "kind": "final" }
            ] }
        }),
    )
}

fn deer() -> Json {
    let escape = |name: &str, pace: i32, next: &str| {
        json!({
            "name": name, "machine": "lib/flee.json", "params": { "pace": pace }, "inputs": { "afraid": "range < 20" },
            "transitions": [{ "on": format!("done.state.{name}"), "to": next }]
        })
    };
    json!({ "use": ["lib/senses.json"], "events": { "scare": {} }, "root": { "states": [
        { "name": "graze", "transitions": [{ "when": "close", "to": "escape" }, { "on": "scare", "to": "trot" }] },
        escape("escape", 8, "graze"), escape("trot", 2, "graze")
    ] } })
}

#[test]
fn a_sub_machine_takes_params_and_inputs_and_completes() {
    let mut rig = spawn(&[("main.json", deer()), flee(), senses()]);
    rig.set("range", 1.0)
        .tick()
        .is_in("run")
        .has("speed", 8.0)
        .set("range", 19.0)
        .ticks(2)
        .is_in("run");
    rig.set("range", 25.0).tick().is_in("graze").has("speed", 0.0);
}

#[test]
fn each_use_of_a_sub_machine_has_its_own_variables() {
    let mut rig = spawn(&[("main.json", deer()), flee(), senses()]);
    rig.set("range", 10.0)
        .send("scare")
        .tick()
        .has("speed", 2.0)
        .set("range", 25.0)
        .tick()
        .send("scare")
        .tick();
    rig.has("trot.runs", 2).has("escape.runs", 0);
}

#[test]
fn a_variant_overrides_params_conditions_and_states() {
    let doze =
        json!({ "name": "doze", "transitions": [{ "when": "close", "for": 1, "to": "escape" }] });
    let old = json!({ "base": "deer.json", "params": { "escape.pace": 4 }, "replace": { "graze": doze } });
    let deaf = json!({ "base": "old.json", "conditions": { "close": "range < 2" } });
    let mut rig =
        spawn(&[("main.json", deaf), ("old.json", old), ("deer.json", deer()), flee(), senses()]);
    rig.set("range", 2.5)
        .ticks(20)
        .is_in("doze")
        .set("range", 1.0)
        .ticks(9)
        .is_in("doze")
        .tick()
        .has("speed", 4.0);
    rig.set("range", 25.0).tick().is_in("doze");
}

#[test]
fn an_edit_of_a_used_file_reaches_a_running_bot() {
    let (mut rig, mut library) = (spawn(&[("main.json", deer()), flee(), senses()]), senses());
    library.1["conditions"]["close"] = json!("range < 50");
    assert_eq!(rig.machine().files().count(), 3);
    rig.set("range", 10.0)
        .tick()
        .is_in("graze")
        .reload(&load_files(&[("main.json", deer()), flee(), library]).unwrap())
        .tick()
        .is_in("run");
}

fn boxer() -> [(&'static str, Json); 3] {
    let eyes = json!({
        "modules": ["fists"],
        "vars": { "nearest": inputs("int", &["n"])["n"], "enemy": { "type": "int", "published": true }, "fists.damage": { "type": "int", "role": "param" } },
        "events": { "wake": {} },
        "root": { "enter": ["fists.damage = 9"], "transitions": [
            { "when": "nearest != enemy", "do": ["enemy = nearest", "switch_on('fists')"] }, { "on": "wake", "do": ["restart('fists')"] }
        ] }
    });
    let fists = json!({
        "vars": { "eyes.enemy": { "type": "int", "role": "input" }, "damage": { "type": "int", "default": 5, "role": "param" } },
        "root": { "task": "guard()", "transitions": [{ "when": "eyes.enemy == 0", "do": ["switch_off()"] }, { "every": 1, "do": ["hit(eyes.enemy, damage)"] }] }
    });
    let layers = json!([{ "name": "eyes", "module": "on", "machine": "eyes.json" }, { "name": "fists", "module": "off", "machine": "fists.json" }]);
    [
        ("main.json", json!({ "root": { "kind": "parallel", "states": layers } })),
        ("eyes.json", eyes),
        ("fists.json", fists),
    ]
}

#[test]
fn modules_read_switch_and_tune_each_other() {
    let mut rig = spawn(&boxer());
    rig.ticks(20)
        .is_in("eyes")
        .did("")
        .set("nearest", 7)
        .tick()
        .is_in("eyes fists")
        .ticks(10)
        .did("+guard hit(7, 9)");
    rig.set("nearest", 0).ticks(20).is_in("eyes").did("-guard");
}

#[test]
fn a_restart_starts_a_module_afresh() {
    let mut rig = spawn(&boxer());
    rig.set("nearest", 7)
        .ticks(6)
        .send("wake")
        .ticks(10)
        .did("+guard -guard +guard")
        .tick()
        .did("hit(7, 9)");
}

#[test]
fn a_module_runs_alone() {
    let [_, _, (_, fists)] = boxer();
    Rig::new(fists)
        .set("eyes.enemy", 3)
        .ticks(10)
        .did("+guard hit(3, 5)")
        .set("eyes.enemy", 0)
        .ticks(2)
        .did("");
}

fn sentry() -> (&'static str, Json) {
    let legs = json!([
        { "name": "stand", "transitions": [{ "when": "hurt", "to": "limp" }] }, { "name": "limp" }, { "name": "dead", "kind": "final" }
    ]);
    let layers = json!([{ "name": "legs", "states": legs }, { "name": "eyes", "task": "look()" }]);
    (
        "sentry.json",
        json!({ "vars": inputs("bool", &["hurt"]), "root": { "kind": "parallel", "states": layers } }),
    )
}

fn sentry_with(additions: Json) -> Result<botchart::Machine, botchart::Problems> {
    load_files(&[("main.json", json!({ "base": "sentry.json", "add": additions })), sentry()])
}

#[test]
fn a_variant_adds_a_layer_a_state_and_a_transition_to_a_running_bot() {
    let coward = sentry_with(json!({
        "/": { "states": [{ "name": "voice", "task": "mutter()" }] },
        "legs": { "states": [{ "name": "hide" }] },
        "stand": { "transitions": [{ "when": "hurt", "to": "hide" }] },
    }));
    let mut rig = Rig::of(&sentry_with(json!({})).unwrap(), 0);
    rig.clone().set("hurt", true).tick().is_in("limp eyes");
    rig.did("+look")
        .reload(&coward.unwrap())
        .did("+mutter")
        .set("hurt", true)
        .tick()
        .is_in("hide eyes voice");
}

#[test]
fn a_later_variant_adds_to_what_an_earlier_one_added_and_is_asked_first() {
    let towards = |state: &str| json!({ "transitions": [{ "when": "hurt", "to": state }] });
    let first = json!({ "base": "sentry.json", "add": {
        "legs": { "before": "stand", "states": [{ "name": "wake", "transitions": [{ "when": "hurt", "to": "stand" }] }] },
        "eyes": { "states": [{ "name": "open" }, { "name": "shut" }, { "name": "wide" }], "transitions": towards("shut")["transitions"] },
    } });
    let second = json!({ "base": "first.json", "add": { "wake": towards("limp"), "eyes": towards("wide") } });
    let host = json!({ "root": { "states": [{ "name": "inner", "machine": "second.json" }] } });
    let mut rig =
        spawn(&[("main.json", host), ("second.json", second), ("first.json", first), sentry()]);
    rig.is_in("wake open").set("hurt", true).tick().is_in("limp wide");
}

#[test]
fn an_addition_that_does_not_fit_is_located() {
    let state = json!([{ "name": "limp" }]);
    for (additions, pointer, message) in [
        (json!({ "leg": {} }), "/add/leg", "the base has no state `leg`"),
        (
            json!({ "dead": { "states": state } }),
            "/add/dead/states",
            "a final state has nothing inside",
        ),
        (
            json!({ "legs": { "states": state } }),
            "/add/legs/states/0/name",
            "a sibling is called `limp` too",
        ),
        (
            json!({ "eyes": { "before": "x", "states": state } }),
            "/add/eyes/before",
            "that state has no child `x`",
        ),
        (
            json!({ "eyes": { "transitions": [{ "to": "x" }] } }),
            "/add/eyes/transitions/0/to",
            "there is no state `x`",
        ),
    ] {
        let problems = sentry_with(additions).expect_err(message);
        let first = problems.iter().next().unwrap();
        assert_eq!(
            (&*first.file, &*first.pointer, &*first.message),
            ("main.json", pointer, message)
        );
    }
}

#[test]
fn a_task_has_the_needs_that_any_file_gives_it() {
    let file = |needs: Json, root: Json| json!({ "game": { "tasks": { "run": { "needs": needs } } }, "root": root });
    let main = file(
        json!(["legs"]),
        json!({ "task": "run()", "states": [{ "name": "s", "machine": "part.json" }] }),
    );
    let machine = load_files(&[
        ("main.json", main),
        ("part.json", file(json!(["lungs", "legs"]), json!({ "task": "run()" }))),
    ]);
    assert_eq!(machine.unwrap().tasks()[0].needs, ["legs", "lungs"]);
}
