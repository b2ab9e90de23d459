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
