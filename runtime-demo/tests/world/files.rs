//! Scenario files as people write and save them.

use std::path::Path;

use botchart_sandbox::{
    Files, Folders, Scenario, Source, World, shipped_machines, shipped_scenarios,
};
use serde_json::{Value as Json, json};

use crate::stage::{DUMMY, Play, files, load, machine, refusal, shipped};

fn hash_after_a_second(scenario: &Scenario) -> u64 {
    let mut world = World::new(scenario, 1);
    world.play(1, |_| ());
    world.hash()
}

fn text_of(name: &str) -> String {
    String::from_utf8(shipped(name).files().scenario().1.unwrap()).unwrap()
}

#[test]
fn a_scenario_plays_the_same_however_it_was_saved() {
    let text = text_of("skirmish");
    let mut sorted: Json = serde_json::from_str(&text).unwrap();
    sorted.sort_all_objects();
    let utf16 =
        [0xFF, 0xFE].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let texts = [
        format!("\u{FEFF}{text}"),
        text.replace('\n', "\r\n"),
        sorted.to_string(),
        text.replace("\"count\": 5", "\"count\": 5.0"),
    ];
    let folder = tempfile::Builder::new().prefix("mes scènes 地図").tempdir().unwrap();
    let (path, expected) =
        (folder.path().join("l'été.json"), hash_after_a_second(&shipped("skirmish")));
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        std::fs::write(&path, bytes).unwrap();
        let scenario = Scenario::load(&Folders::new(&path, None).unwrap())
            .unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(hash_after_a_second(&scenario), expected);
    }
}

#[test]
fn text_that_is_not_a_scenario_is_refused_with_its_place() {
    let text = text_of("skirmish");
    for (broken, cause) in [
        (text.replace("\"format\": 1", "\"format\": 2"), "format 2"),
        (text.replace("\"format\": 1,", "\"format\": 1, // mine"), "comment"),
        (text.replace("\"format\": 1,", "\"format\": 1, \"name\": \"twice\","), "twice"),
        (text.replace("\"cover\"", "\"covers\""), "`cover`"),
        (text[..text.len() / 2].to_owned(), "end"),
        (machine(json!({})), "not a scenario"),
    ] {
        let message = refusal(&Files::new("mine.json", broken));
        assert!(
            message.starts_with("error")
                && message.contains("mine.json:")
                && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_mistake_in_a_scenario_is_named_with_its_place() {
    let spawn = |key: &str, value: Json| {
        let mut spawn = json!({ "team": "a", "machine": "modular.json", "at": [0, 0, 0] });
        spawn[key] = value;
        json!({ "spawns": [spawn] })
    };
    for (keys, cause) in [
        (spawn("team", json!("c")), "no team `c`"),
        (spawn("machine", json!("nothing.json")), "cannot read nothing.json"),
        (spawn("weapon", json!("rifel")), "`rifle`"),
        (spawn("route", json!("round")), "no route `round`"),
        (spawn("anchor", json!("Queen")), "no anchor `Queen`"),
        (spawn("count", json!(1_000_000)), "20000"),
        (spawn("health", json!(-1)), "`health` must be from 1"),
        (spawn("params", json!({ "tactics.ordre": "hold" })), "`tactics.order`"),
        (spawn("params", json!({ "tactics.order": "dance" })), "a value of `Order`"),
        (json!({ "teams": [] }), "from 1 to 16 teams"),
        (json!({ "level": {} }), "the level is empty"),
        (json!({ "pickups": [{ "item": "health", "at": [99, 0, 0] }] }), "off the navmesh"),
    ] {
        let message = refusal(&files(keys));
        assert!(message.contains(cause) && message.contains("test.json:"), "{message}");
    }
}

#[test]
fn no_number_in_a_scenario_makes_the_sandbox_panic() {
    fn numbers(value: &Json, at: String, found: &mut Vec<String>) {
        match value {
            Json::Number(_) => found.push(at),
            Json::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(index, item)| numbers(item, format!("{at}/{index}"), found)),
            Json::Object(members) => members
                .iter()
                .for_each(|(key, member)| numbers(member, format!("{at}/{key}"), found)),
            _ => {}
        }
    }
    let spawn = |team: &str, x: i32| {
        json!({
            "team": team, "machine": "soldier.json", "at": [x, 0, 0], "facing": 0, "count": 2, "ranks": 1, "spacing": 1, "health": 20, "armour": 0, "speed": 4,
            "respawn": 0.1, "start": 0, "waves": 2, "every": 0.1, "route": "r", "params": { "reaction": 0, "cover_range": 5 },
        })
    };
    let sound = json!({
        "level": { "floor": [8, 8], "climb": 0.5, "scale": 1, "ramps": [{ "from": [0, 0, 3], "to": [2, 1, 3], "width": 1 }] },
        "cover": [{ "at": [0, 0, -3], "size": [1, 1, 1], "turn": 0 }],
        "teams": [{ "name": "a", "flag": [-3, 0, 0] }, { "name": "b", "goal": [3, 0, -3] }],
        "weapons": { "rifle": { "damage": [9, 9], "range": 9, "speed": 30, "pellets": 1, "spread": 1, "interval": 0.1, "ammo": 2, "reload": 0.1, "noise": 9 } },
        "routes": { "r": [[1, 0, 1]] },
        "spawns": [spawn("a", -2), { "team": "b", "machine": DUMMY, "at": [2, 0, 0] }],
        "pickups": [{ "item": "health", "at": [0, 0, 0], "respawn": 1 }],
        "rules": { "score": 1, "seconds": 1, "disarm": 0.5 },
    });
    let (mut pointers, base) = (Vec::new(), load(&files(sound.clone())));
    numbers(&sound, String::new(), &mut pointers);
    for (pointer, number) in
        pointers.iter().flat_map(|pointer| [0.0, -3e38, 3e38].map(|number| (pointer, number)))
    {
        let mut keys = sound.clone();
        *keys.pointer_mut(pointer).unwrap() = number.into();
        match base.load_again(&files(keys)) {
            Ok(scenario) => World::new(&scenario, 1).play(1, |world| {
                assert!(
                    world.characters().iter().all(|me| me.position.is_finite()),
                    "{pointer} = {number}"
                );
            }),
            Err(error) => {
                assert!(error.to_string().contains("test.json:"), "{pointer} = {number}: {error}")
            }
        }
    }
}

#[test]
fn a_machine_that_does_not_fit_the_sandbox_is_told_so() {
    let with = |keys: Json| {
        let mut own = json!({ "format": 1, "name": "own", "root": {} });
        own.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        let mut files =
            files(json!({ "spawns": [{ "team": "a", "machine": "own.json", "at": [0, 0, 0] }] }));
        files.insert("own.json", format!("{own:#}"));
        files
    };
    for (keys, cause) in [
        (
            json!({ "vars": { "ammo": { "type": "bool", "role": "input" } } }),
            "`ammo` has the type `int`",
        ),
        (
            json!({ "vars": { "sneak": { "type": "int", "role": "output" } } }),
            "`sneak` has the type `bool`",
        ),
        (
            json!({ "events": { "damaged": { "attacker": "int" } } }),
            "`damaged.attacker` has the type `entity`",
        ),
        (json!({ "root": { "task": "relaod()" } }), "`reload`"),
        (json!({ "root": { "task": "move_to(3)" } }), "move_to"),
    ] {
        let message = refusal(&with(keys));
        assert!(message.contains(cause) && message.contains("own.json:"), "{message}");
    }
    let warnings =
        load(&with(json!({ "vars": { "helth": { "type": "float", "role": "input" } } })))
            .warnings()[0]
            .to_string();
    assert!(warnings.contains("no input `helth`") && warnings.contains("`health`"), "{warnings}");
}

#[test]
fn the_shipped_files_are_as_botchart_fmt_writes_them() {
    let machines = shipped_machines()
        .iter()
        .filter(|(name, _)| name.ends_with(".json"))
        .map(|&(name, text)| (name, text.to_owned()));
    for (name, text) in machines.chain(shipped_scenarios().map(|name| (name, text_of(name)))) {
        assert!(
            botchart::format::to_text(&serde_json::from_str(&text).unwrap())
                == text.replace("\r\n", "\n"),
            "{name}"
        );
    }
}

/// Its examples are blocks of JSON with a file's name after the language.
#[test]
fn the_manuals_own_scenario_plays_its_own_machine() {
    let page =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/scenarios.md"))
            .unwrap();
    let folder = tempfile::tempdir().unwrap();
    for block in page.split("```json ").skip(1) {
        let (name, text) = block.split("```").next().unwrap().split_once('\n').unwrap();
        std::fs::write(folder.path().join(name.trim()), text).unwrap();
    }
    let scenario = Scenario::load(&Folders::new(folder.path().join("yard.json"), None).unwrap())
        .unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(scenario.warnings(), []);
    let mut world = World::new(&scenario, 1);
    world.play(60, |_| ());
    assert!(
        world.state_counts()["watchdog"].values().all(|&ticks| ticks > 0),
        "{:?}",
        world.state_counts()
    );
}
