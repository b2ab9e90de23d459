use serde_json::{Value as Json, json};

use crate::{Folder, SENTRY};

fn diff(before: &Json, edit: impl FnOnce(&mut Json)) -> String {
    let mut after = before.clone();
    edit(&mut after);
    let folder = Folder::with(&[("a.json", &before.to_string()), ("b.json", &after.to_string())]);
    let out = folder.run("diff a.json b.json").fine();
    folder.run("diff --check a.json b.json").ends(i32::from(!out.is_empty()), &[]);
    out
}

fn combat(file: &mut Json) -> &mut Vec<Json> {
    file["root"]["states"][0]["states"][1]["states"].as_array_mut().unwrap()
}

#[test]
fn layout_notes_and_spelling_are_no_change() {
    let out = diff(&serde_json::from_str(SENTRY).unwrap(), |file| {
        file["layout"] = json!({ "states": { "dead": [1, 2] } });
        file["priority"] = json!("outer");
        file["conditions"]["can_fire"] = json!("visible&&health>20");
        file["vars"]["health"]["default"] = json!(100.0);
        combat(file)[0]["note"] = json!("waits");
        combat(file)[0]["uid"] = json!("u1");
        file.sort_all_objects();
    });
    assert_eq!(out, "");
}

#[test]
fn a_spelt_out_start_and_a_list_of_one_are_no_change() {
    let states =
        json!([{ "name": "a", "transitions": [{ "on": "go", "to": "b" }] }, { "name": "b" }]);
    let before = json!({ "format": 1, "name": "m", "root": { "states": states } });
    let out = diff(&before, |file| {
        file["root"]["initial"] = json!("a");
        file["root"]["states"][0]["transitions"][0]["on"] = json!(["go"]);
    });
    assert_eq!(out, "");
    assert_eq!(
        diff(&before, |file| file["root"]["initial"] = json!("b")),
        "+ state / initial: \"b\"\n"
    );
    assert_eq!(diff(&before, |file| file["root"] = json!({})), "- state a\n- state b\n");
}

#[test]
fn starting_in_a_history_or_in_place_of_a_choice_is_a_change() {
    let history = json!({ "states": [{ "name": "a", "kind": "history" }, { "name": "b" }] });
    let choice = json!({ "choose": "random", "states": [{ "name": "a" }, { "name": "b" }] });
    for root in [history, choice] {
        let before = json!({ "format": 1, "name": "m", "root": root });
        let out = diff(&before, |file| file["root"]["initial"] = json!("a"));
        assert_eq!(out, "+ state / initial: \"a\"\n");
    }
}

#[test]
fn each_change_of_logic_is_one_line() {
    let mut sentry: Json = serde_json::from_str(SENTRY).unwrap();
    combat(&mut sentry)[2]["uid"] = json!("u1");
    let expect =
        |line: &str, edit: fn(&mut Json)| assert_eq!(diff(&sentry, edit), format!("{line}\n"));
    expect("~ variable ammo default: 3 -> 6", |file| file["vars"]["ammo"]["default"] = json!(6));
    expect("+ event heard: {}", |file| file["events"]["heard"] = json!({}));
    expect("+ state alive/combat/melee", |file| combat(file).push(json!({ "name": "melee" })));
    expect("- state alive/combat/reload", |file| _ = combat(file).pop());
    expect("~ state alive/combat/refill: renamed from reload", |file| {
        combat(file)[2]["name"] = json!("refill")
    });
    expect("~ state alive/combat/reload transition #1 after: 1.5 -> 2", |file| {
        combat(file)[2]["transitions"][0]["after"] = json!(2)
    });
    expect(
        "~ state alive/combat/shoot: its transitions changed priority, to the order #2, #1",
        |file| {
            combat(file)[1]["transitions"].as_array_mut().unwrap().reverse();
        },
    );
    expect("~ state alive/combat: its states are now in the order shoot, idle, reload", |file| {
        combat(file).swap(0, 1)
    });
}

#[test]
fn a_scenario_is_refused() {
    let yard = r#"{ "format": 1, "name": "yard", "teams": [] }"#;
    let folder = Folder::with(&[("a.json", SENTRY), ("yard.json", yard)]);
    folder.run("diff a.json yard.json").ends(2, &["yard.json", "a scenario"]);
}

#[test]
fn additions_tokens_and_the_field_that_identifies_an_item_are_named() {
    let before = json!({
        "format": 1, "name": "m", "base": "base.json", "tokens": { "attack": {} },
        "game": { "lists": { "enemies": { "item": { "who": "entity", "id": "int" } } } },
        "add": { "fight": { "states": [{ "name": "duck" }] } },
    });
    let out = diff(&before, |file| {
        file["tokens"]["attack"]["count"] = json!(2);
        file["game"]["lists"]["enemies"]["item"] = json!({ "id": "int", "who": "entity" });
        file["add"]["fight"]["states"] = json!([{ "name": "roll" }, { "name": "duck" }]);
        file["add"]["/"] = json!({});
    });
    let expected = [
        "+ token attack count: 2",
        "~ game lists enemies identified by: \"who\" -> \"id\"",
        "+ state fight/roll",
        "+ addition to /",
    ];
    assert_eq!(Vec::from_iter(out.lines()), expected);
}
