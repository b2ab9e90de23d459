use botchart::Status::{Failure, Success};
use botchart::{Crowd, Spawn};
use botchart_tests::rig::{Rig, machine};
use serde_json::json;

use super::inputs;

#[test]
fn random_choices_follow_their_weights() {
    let machine = machine(json!({ "root": { "choose": "random", "states": [
        { "name": "never", "weight": 0 }, { "name": "often", "weight": 3 }, { "name": "barred", "when": "false", "weight": 9 },
        { "name": "seldom" }, { "name": "negative", "weight": "0 - 2" }
    ] } }));
    let mut crowd = Crowd::new(&machine, &Default::default(), 5).unwrap();
    (0..4000).for_each(|_| _ = crowd.spawn(&mut (), &Spawn::new()).unwrap());
    let [often, seldom] = ["often", "seldom"].map(|name| crowd.count(machine.state(name).unwrap()));
    assert!(often + seldom == 4000 && (2900..3100).contains(&often), "{often} and {seldom}");
}

#[test]
fn the_best_choice_does_not_dither() {
    let mut rig = Rig::new(
        json!({ "vars": inputs("float", &["hunger"]), "root": { "choose": "best", "margin": 0.2, "states": [
        { "name": "eat", "score": "hunger", "when": "hunger < 9" }, { "name": "roam", "score": 0.5 }
    ] } }),
    );
    for (hunger, state) in [
        (0.6, "roam"),
        (0.4, "roam"),
        (0.69, "roam"),
        (0.8, "eat"),
        (0.4, "eat"),
        (0.2, "roam"),
        (5.0, "eat"),
        (9.0, "roam"),
    ] {
        rig.set("hunger", hunger as f32).ticks(2).is_in(state);
    }
}

#[test]
fn a_better_choice_waits_for_a_commitment() {
    let mut rig = Rig::new(
        json!({ "vars": inputs("float", &["fear"]), "root": { "choose": "best", "states": [
        { "name": "swing", "score": 1, "commit": 0.5 }, { "name": "flee", "score": "fear" }
    ] } }),
    );
    rig.set("fear", 5.0).ticks(4).is_in("swing").tick().is_in("flee");
}

#[test]
fn the_choice_is_made_afresh_when_the_work_ends() {
    let mut rig = Rig::new(
        json!({ "vars": inputs("bool", &["hungry"]), "root": { "choose": "first", "states": [
        { "name": "eat", "when": "hungry", "task": "eat()" }, { "name": "sing", "cooldown": 1, "task": "sing()" }
    ] } }),
    );
    rig.did("+sing")
        .set("hungry", true)
        .ticks(3)
        .is_in("sing")
        .end("sing", Success)
        .did("-sing:success +eat");
    rig.set("hungry", false)
        .end("eat", Failure)
        .did("-eat:failure")
        .is_in("")
        .ticks(8)
        .did("")
        .tick()
        .did("+sing");
}

fn grunt() -> Rig {
    Rig::new(
        json!({ "vars": inputs("bool", &["empty_gun", "hurt"]), "events": { "new_enemy": {} }, "root": { "choose": "first", "states": [
        { "name": "rearm", "when": "empty_gun", "schedule": { "steps": ["find_cover()", "run()", "reload()"], "fallback": ["reload_here()"] } },
        { "name": "attack", "schedule": { "steps": ["face()", "fire()"], "interrupts": [{ "when": "hurt" }, { "on": "new_enemy" }] } }
    ] } }),
    )
}

#[test]
fn a_schedule_does_its_steps_in_order_and_is_chosen_afresh() {
    let mut rig = grunt();
    rig.did("+face").set("empty_gun", true).end("face", Success).did("-face:success +fire");
    rig.end("fire", Success).did("-fire:success +find_cover").is_in("rearm");
}

#[test]
fn a_failed_step_runs_the_fallback() {
    let mut rig = grunt();
    rig.set("empty_gun", true)
        .end("face", Failure)
        .did("+face -face:failure +find_cover")
        .end("find_cover", Success);
    rig.end("run", Failure).did("-find_cover:success +run -run:failure +reload_here");
    rig.set("empty_gun", false).end("reload_here", Success).is_in("attack");
}

#[test]
fn an_interrupt_names_no_destination_and_comes_once() {
    let mut rig = grunt();
    rig.end("face", Success)
        .did("+face -face:success +fire")
        .set("hurt", true)
        .ticks(3)
        .did("-fire +face");
    rig.set("empty_gun", true).ticks(2).did("").send("new_enemy").tick().did("-face +find_cover");
}

#[test]
fn an_interrupted_schedule_restarts_where_nothing_chooses() {
    let schedule = json!({ "steps": ["face()", "fire()"], "interrupts": [{ "on": "again" }] });
    let mut rig = Rig::new(
        json!({ "events": { "again": {} }, "root": { "states": [{ "name": "attack", "schedule": schedule }] } }),
    );
    rig.end("face", Success).send("again").tick().did("+face -face:success +fire -fire +face");
}

#[test]
fn a_choice_that_waits_is_a_leaf() {
    let mut rig = Rig::new(
        json!({ "vars": inputs("bool", &["ready"]), "root": { "kind": "parallel", "states": [
        { "name": "legs", "choose": "first", "states": [{ "name": "run", "when": "ready" }] }, { "name": "arms" }
    ] } }),
    );
    rig.is_in("legs arms").tick().is_in("legs arms").set("ready", true).tick().is_in("run arms");
}
