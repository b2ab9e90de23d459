//! The scenario in the repository's `tests/stored`, which every later version must open.

use std::path::Path;

use botchart::Value;
use botchart_sandbox::{Folders, Scenario, World};
use serde_json::json;

use crate::stage::{Play, files, load};

#[test]
fn the_scenario_of_format_1_opens_and_plays() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/stored/1/yard.scenario.json");
    let scenario = load(&Folders::new(stored, None).unwrap());
    assert_eq!(scenario.spec().weapon("sling").map(|sling| sling.pellets), Some(2));
    let sniffs = |world: &World| {
        let mut crowds = world.crowds().into_iter().map(|brains| brains.crowd);
        crowds.any(|crowd| crowd.count(crowd.machine().state("sniff").unwrap()) > 0)
    };
    assert!(World::new(&scenario, 1).play_until(5, sniffs));
}

#[test]
fn a_machine_that_names_what_only_the_first_release_of_its_base_declared_plays_on_that() {
    let idle =
        |guard: &str| json!({ "name": "idle", "transitions": [{ "when": guard, "do": [] }] });
    let machines = [
        json!({ "base": "soldier-easy.json", "conditions": { "can_shoot": "has_clear_shot && victim != quarry" } }),
        json!({ "base": "grunt.json", "conditions": { "can_stab": "seen_distance < 3" } }),
        json!({ "base": "flyer.json", "conditions": { "has_prey": "prey == seen" } }),
        json!({ "use": ["squad.json"], "root": { "states": [idle("can_shoot || can_stab")] } }),
    ];
    for mut machine in machines {
        (machine["format"], machine["name"]) = (1.into(), "own".into());
        let spawn = |team: &str, file: &str, x: i32| json!({ "team": team, "machine": file, "at": [x, 0, 0] });
        let mut files =
            files(json!({ "spawns": [spawn("a", "own.json", -5), spawn("b", "soldier.json", 5)] }));
        files.insert("own.json", machine.to_string());
        let scenario = Scenario::load(&files).unwrap();
        assert_eq!(scenario.warnings().iter().filter(|it| it.code == "earlier-base").count(), 1);
        assert!(scenario.machine("soldier.json").unwrap().var::<Value>("seen").is_err());
        // What a recording keeps plays the same.
        let [mut first, mut again] =
            [&scenario, &Scenario::load(scenario.files()).unwrap()].map(|it| World::new(it, 1));
        [&mut first, &mut again].into_iter().for_each(|world| _ = world.play_until(1, |_| false));
        assert_eq!(first.hash(), again.hash());

        machine["conditions"]["typo"] = "helth > 0".into();
        files.insert("own.json", machine.to_string());
        assert!(Scenario::load(&files).is_err());
    }
}
