//! What a snapshot holds, and what it opens into.

use botchart::{Entity, Error, LossKind, Machine, Snapshot};
use botchart_tests::rig::{Rig, machine};
use serde_json::{Value as Json, json};

fn guard() -> Json {
    json!({
        "vars": { "foe": { "type": "entity" }, "word": { "type": "text" }, "dice": { "type": "float" } },
        "root": { "tick": ["dice = random(0.0, 1.0)"], "states": [{ "name": "watch", "task": "look()", "exit": ["salute()"] }] }
    })
}

fn played() -> Rig {
    let mut rig = Rig::of(&machine(guard()), u64::MAX - 12);
    rig.set("foe", Entity::new(u64::MAX - 2))
        .set("word", botchart::Text::new("halt"))
        .ticks(3)
        .did("+look");
    rig
}

#[test]
fn a_snapshot_holds_no_paths_notes_or_layout() {
    let folder = tempfile::Builder::new().prefix("secret").tempdir().unwrap();
    let part = folder.path().join("secret-part.json");
    let state = json!({ "name": "a", "note": "secret", "machine": part, "transitions": [{ "after": 9, "to": "b", "note": "secret" }] });
    let main = json!({ "format": 1, "name": "m", "note": "secret", "layout": { "secret": 1 },
        "vars": { "note": { "type": "int", "note": "secret" } }, "root": { "states": [state, { "name": "b" }] } });
    let tree = json!({ "kind": "wait", "seconds": 5, "note": "secret" });
    std::fs::write(
        &part,
        json!({ "format": 1, "name": "p", "note": "secret", "root": { "tree": tree } }).to_string(),
    )
    .unwrap();
    std::fs::write(folder.path().join("m.json"), main.to_string()).unwrap();
    let mut rig = Rig::of(&Machine::load(folder.path().join("m.json")).unwrap(), 0);
    let text = serde_json::to_string(&rig.set("note", 4).tick().bot.snapshot()).unwrap();
    assert!(!text.contains("secret"), "{text}");

    let mut other = Rig::of(
        &Machine::from_json(
            r#"{ "format": 1, "name": "m", "vars": { "note": { "type": "int" } }, "root": {} }"#,
        )
        .unwrap(),
        0,
    );
    other.bot.restore(&mut other.diary, &serde_json::from_str(&text).unwrap()).unwrap();
    other.has("note", 4);
}

#[test]
fn a_restore_performs_no_action_of_the_old_machine_and_tells_what_is_lost() {
    let mut rig = played();
    let saved = rig.bot.snapshot();
    let mut patched = guard();
    patched["root"]["states"] = json!([{ "name": "sleep", "enter": ["yawn()"] }]);
    patched["vars"]["word"] = json!({ "type": "int" });
    let diary = rig.diary.clone();
    rig.reload(&machine(patched)).diary = diary;
    rig.bot.restore(&mut rig.diary, &saved).unwrap();
    rig.did("-look yawn").is_in("sleep").has("foe", Entity::new(u64::MAX - 2));
    let losses: Vec<_> =
        rig.bot.losses().iter().map(|loss| (loss.kind, loss.name.as_str())).collect();
    assert_eq!(
        losses,
        [(LossKind::State, "watch"), (LossKind::Task, "look"), (LossKind::Variable, "word")]
    );
}

#[test]
fn a_snapshot_of_another_machine_is_refused() {
    let mut file = guard();
    (file["format"], file["name"]) = (json!(1), json!("archer"));
    let mut archer = Rig::of(&Machine::from_json(&file.to_string()).unwrap(), 0);
    let (saved, before) = (played().bot.snapshot(), archer.bot.hash());
    let Err(Error::BadSnapshot(cause)) = archer.bot.restore(&mut archer.diary, &saved) else {
        panic!("it was restored")
    };
    assert!(cause.contains("`main`") && cause.contains("`archer`"), "{cause}");
    assert_eq!(archer.bot.hash(), before);
    archer.bot.restore(&mut archer.diary, &saved.for_any_machine()).unwrap();
    archer.has("word", botchart::Text::new("halt"));
}

/// As JavaScript or Lua would pass it on.
fn through_doubles(json: &Json) -> Json {
    match json {
        Json::Number(number) => json!(number.as_f64().unwrap()),
        Json::Array(items) => items.iter().map(through_doubles).collect(),
        Json::Object(members) => {
            members.iter().rev().map(|(key, it)| (key.clone(), through_doubles(it))).collect()
        }
        other => other.clone(),
    }
}

#[test]
fn a_snapshot_survives_doubles_and_binary_formats() {
    let mut rig = played();
    let saved = rig.bot.snapshot();
    let copies: [Snapshot; 2] = [
        serde_json::from_str(&through_doubles(&json!(saved)).to_string()).unwrap(),
        bincode::deserialize(&bincode::serialize(&saved).unwrap()).unwrap(),
    ];
    let mut rigs = copies.map(|copy| {
        let mut other = Rig::new(guard());
        other.bot.restore(&mut other.diary, &copy).unwrap();
        other.diary = rig.diary.clone();
        other
    });
    let dice = rig.ticks(2).get::<f32>("dice");
    for other in &mut rigs {
        other.ticks(2).has("dice", dice);
        assert_eq!(other.bot.hash(), rig.bot.hash());
    }
}
