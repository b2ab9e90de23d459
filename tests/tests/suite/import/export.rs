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

fn sample(text: &str) -> botchart::Machine {
    botchart::Machine::from_json(text).unwrap()
}

#[test]
fn an_event_is_not_taken_for_one_that_continues_its_name() {
    let mut rig = spawn(&to_scxml(&sample(include_str!("samples/export-done.json"))).unwrap());
    rig.send("go").tick().is_in("end").send("done").tick().is_in("home");

    let events = ["hit", "hit.hard", "after", "after.0.end", "tick.tock", "error", "go"];
    let note = |on: Json| json!({ "on": on, "when": "true", "do": [format!("took('{}')", on.as_str().unwrap_or("list"))] });
    let mut transitions = vec![json!({ "after": 0.25, "do": ["took('timer')"] })];
    transitions.extend(
        [json!(["go", "hit"]), json!("done.state.a"), json!("after.*"), json!("error")].map(note),
    );
    transitions.push(json!({ "when": "polls", "do": ["took('poll')"] }));
    let job = |name: &str, on: &str| json!({ "name": name, "states": [{ "name": "busy", "transitions": [{ "on": on, "to": "end" }] }, { "name": "end", "kind": "final" }] });
    let original = machine(json!({
        "priority": "inner", "vars": { "polls": { "type": "bool", "role": "input" } },
        "events": events.into_iter().map(|name| (name, json!({}))).collect::<Json>(),
        "root": { "transitions": transitions, "kind": "parallel", "states": [job("a", "tick.tock"), job("a.b", "hit.hard"), { "name": "c" }] }
    }));
    let scxml = to_scxml(&original).unwrap();
    for mut rig in [Rig::of(&original, 0), spawn(&scxml)] {
        rig.send("hit.hard").tick().did("").ticks(2).did("took(\"timer\")");
        rig.send("hit").send("go").tick().did("took(\"list\") took(\"list\")");
        rig.send("tick.tock").tick().did("took(\"done.state.a\")");
    }
    assert!(
        scxml.contains("_event.name === 'tick' &amp;&amp; polls")
            && scxml.contains("_event.name === 'error'"),
        "{scxml}"
    );
}

#[test]
fn ids_are_distinct_names_of_xml_and_code_has_no_reserved_words() {
    let scxml = to_scxml(&sample(include_str!("samples/export-names.json"))).unwrap();
    for part in
        ["throw_2(3)", "return_2()", "aim(aim_2)", "\"with_2\"", "id=\"my_timer\"", "id=\"m_\""]
    {
        assert!(scxml.contains(part), "no {part} in {scxml}");
    }

    let variables = ["a", "b", "µ", "_x", "NaN", "yield", "𐐀", "é", "with", "with_2", "Math"];
    let scxml = to_scxml(&machine(json!({
        "vars": variables.into_iter().map(|name| (name, json!({ "type": "int" }))).collect::<Json>(),
        "events": { "go": { "µ": "int" } }, "game": { "conditions": { "typeof": {} } },
        "root": { "states": [
            { "name": "a", "enter": ["send('go', µ: 1) after 1 as 'b'", "send('go') after 2 as 'b'", "In()"],
              "transitions": [{ "on": "go", "when": "typeof && event.µ > with", "to": "1st" }] },
            { "name": "1st" }, { "name": "_1st" }, { "name": "x:y" }, { "name": "ª🎯" }, { "name": "root" }
        ] }
    })))
    .unwrap();
    let document = roxmltree::Document::parse(&scxml).unwrap();
    let ids: Vec<_> = document.descendants().filter_map(|node| node.attribute("id")).collect();
    let expected =
        "Math_2 NaN_2 v_x a_2 b with_3 with_2 yield_2 v_ é v__2 a b_2 b_3 _1st_2 _1st x_y ___ root";
    assert_eq!(ids.join(" "), expected);
    for part in ["typeof_2() &amp;&amp; _event.data.v_ &gt; with_3", "param name=\"v_\"", "In_2()"]
    {
        assert!(scxml.contains(part), "no {part} in {scxml}");
    }
}

#[test]
fn a_cancel_takes_back_every_send_of_its_name() {
    let mut rig = round_trip(json!({ "events": { "ring": {}, "hush": {} }, "root": {
        "transitions": [{ "on": "hush", "do": ["cancel('the bell')"] }, { "on": "ring", "do": ["ding()"] }],
        "states": [{ "name": "a", "enter": ([1, 3, 5].map(|n| format!("send('ring') after {n}e-1 as 'the bell'"))) }]
    } }));
    rig.tick().did("ding").send("hush").ticks(1);
    rig.ticks(9).did("");
}

#[test]
fn text_and_numbers_that_xml_or_ecmascript_cannot_spell_keep_their_values() {
    let text = "\u{1}\r\u{2028}\u{ffff}";
    let file = json!({ "vars": { "t": { "type": "text", "default": text }, "x": { "type": "float" } }, "root": { "enter": ["x = -1 / 0"] , "states": [{ "name": "a" }] } });
    assert!(to_scxml(&machine(file.clone())).unwrap().is_ascii());
    let rig = round_trip(file);
    assert_eq!(
        (rig.machine().variables()[0].default, rig.get("x")),
        (text.into(), f32::NEG_INFINITY)
    );
}
