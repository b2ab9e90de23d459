use botchart::import::{import, to_scxml};
use botchart_tests::generate::{Dice, Feature, Sketch};
use botchart_tests::rig::{Rig, machine};
use botchart_tests::trial::seeds;
use serde_json::{Value as Json, json};

use super::{load, spawn};

fn round_trip(file: Json) -> Rig {
    spawn(&to_scxml(&machine(file)).unwrap())
}

#[test]
fn polling_becomes_an_event_and_a_timer_a_delayed_one() {
    let mut rig = round_trip(
        json!({ "vars": { "range": { "type": "float", "default": 9, "role": "input" } }, "conditions": { "near": "range < 2.5" },
        "root": { "states": [
            { "name": "idle", "transitions": [{ "when": "near", "to": "bite", "do": ["growl(round(-range))"] }] },
            { "name": "bite", "transitions": [{ "after": 0.3, "to": "idle" }] }
        ] } }),
    );
    rig.send("tick")
        .tick()
        .is_in("idle")
        .set("range", 1.5)
        .send("tick")
        .tick()
        .is_in("bite")
        .did("growl(-2)")
        .ticks(2)
        .is_in("bite")
        .tick()
        .is_in("idle");
}

#[test]
fn users_text_stays_text() {
    let text = "<a b=\"c\">&amp; 'd' \\\n]]>";
    let mut rig = round_trip(
        json!({ "vars": { "class": { "type": "text", "default": text } }, "root": { "states": [
        { "name": "<\"it's\" & more>", "enter": ["say('</script>')"] }
    ] } }),
    );
    assert_eq!(rig.did("say(\"</script>\")").machine().variables()[0].default, text.into());
}

#[test]
fn what_scxml_cannot_express_is_an_error_at_its_place() {
    let states = [
        (json!({ "task": "walk()" }), "a task"),
        (json!({ "tick": ["step()"] }), "`tick`"),
        (json!({ "enter": ["roll(random(1, 6))"] }), "random(1, 6)"),
        (json!({ "transitions": [{ "every": 1, "to": "a" }] }), "`every`"),
        (json!({ "transitions": [{ "on": "go on", "to": "a" }] }), "`go on`"),
        (
            json!({ "transitions": [{ "on": "go", "to": "a" }], "states": [{ "name": "b", "transitions": [{ "on": "go", "to": "b" }] }] }),
            "priority",
        ),
    ];
    for (mut state, what) in states {
        state["name"] = json!("a");
        let problems = to_scxml(&machine(
            json!({ "events": { "go": {}, "go on": {} }, "root": { "states": [state] } }),
        ))
        .unwrap_err();
        assert!(
            problems.len() == 1 && problems[0].line > 1 && problems[0].message.contains(what),
            "{problems}"
        );
    }
}

/// Leaves only what SCXML has a word for: no ticks, and no events that continue each other's names.
fn without_ticks(json: &mut Json) {
    if let Some(members) = json.as_object_mut() {
        members.retain(|key, _| !["tick", "inside", "hit.hard", "spot"].contains(&key.as_str()));
        members.values_mut().for_each(without_ticks);
    }
    json.as_array_mut().into_iter().flatten().for_each(without_ticks);
    for transition in json.get_mut("transitions").and_then(Json::as_array_mut).into_iter().flatten()
    {
        if transition["on"].is_null() && transition["immediate"].is_null() {
            transition["on"] = json!("go");
        }
    }
}

#[test]
fn random_machines_behave_the_same_after_a_round_trip() {
    use Feature::*;
    let mut exported = 0;
    for seed in seeds(30) {
        let mut dice = Dice::new(&[seed]);
        let features = [Inner, Layers, History, Finals, Targets, Events, Immediate]
            .into_iter()
            .filter(|_| dice.chance(75))
            .collect();
        let text = Sketch::with(features, dice.pick(&[3, 6, 12]), &mut dice).files()["main.json"]
            .to_string();
        let mut file: Json = serde_json::from_str(
            &text
                .replace("'hit.hard'", "'hit'")
                .replace("\"on\":\"hit.hard\"", "\"on\":\"stop\"")
                .replace("\"on\":\"spot\"", "\"on\":\"stop\""),
        )
        .unwrap();
        without_ticks(&mut file);
        let original = machine(file);
        let Ok(scxml) = to_scxml(&original) else { continue };
        let again = import("again.scxml", &scxml)
            .unwrap_or_else(|problems| panic!("BOTCHART_SEED={seed}: {problems}\n{scxml}"));
        let mut rigs = [Rig::of(&original, 0), Rig::of(&load(&again), 0)];
        for step in 0..20 {
            let (a, x, event) = (
                dice.chance(50),
                dice.below(8) as f32 / 2.0,
                dice.pick(&["go", "go", "stop", "hit"]),
            );
            let [expected, found] = rigs.each_mut().map(|rig| {
                rig.set("a", a).set("x", x).set("fuel", 3).send(event).tick();
                (rig.leaves(), rig.get::<i32>("trail"), rig.get::<bool>("lit"))
            });
            assert_eq!(expected, found, "BOTCHART_SEED={seed}, step {step}:\n{scxml}");
        }
        exported += 1;
    }
    assert!(exported > seeds(30).count() / 3, "only {exported} machines were exported");
}
