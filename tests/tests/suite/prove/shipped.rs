//! The shipped machines, as they are and with faults planted in them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::ControlFlow;

use botchart::prove::{self, Options, Verdict};
use botchart::script::{self, Outcome, Script};
use botchart::{Machine, Origin};
use serde_json::{Value as Json, json};

use super::decide;
use crate::in_repository;

/// The files of `machines` with that ending, by their paths inside it.
fn files(ending: &str) -> BTreeMap<String, String> {
    let of_folder = |folder: &'static str| {
        let entries =
            fs::read_dir(in_repository("machines").join(folder)).unwrap().map(Result::unwrap);
        entries.map(move |it| (format!("{folder}{}", it.file_name().display()), it.path()))
    };
    let all = ["", "modules/"].into_iter().flat_map(of_folder).filter(|it| it.0.ends_with(ending));
    all.map(|(name, path)| (name, fs::read_to_string(path).unwrap())).collect()
}

fn state<'j>(around: &'j mut Json, name: &str) -> Option<&'j mut Json> {
    if around["name"] == name {
        return Some(around);
    }
    around.get_mut("states")?.as_array_mut()?.iter_mut().find_map(|child| state(child, name))
}

#[test]
fn faults_of_eleven_kinds_are_found_and_their_originals_are_not_broken() {
    // The machine, its rule, the state, a place in that and what is put there.
    let faults = [
        // An exit that forgets to undo what the entry did.
        ("soldier", "stands_up", "in_cover", "/exit", json!([])),
        // A boundary that is off by a little.
        (
            "medic",
            "dead_is_dead",
            "alive",
            "/transitions/0/when",
            json!("health <= -0.5 || health == 0"),
        ),
        // A guard that leaves a state out.
        (
            "boss",
            "gets_desperate",
            "barrage",
            "/transitions/0",
            json!({ "when": "is_dying && !in('barrage/roar')", "to": "rampage" }),
        ),
        // A random time whose upper end is too long.
        ("soldier", "ducks_again", "peek", "/transitions/1/after", json!("random(2.0, 4.4)")),
        // A timeout that has become a guard.
        (
            "director",
            "no_stalemate",
            "regroup",
            "/transitions/1",
            json!({ "after": "breather", "when": "count(hurt) < 3", "to": "press" }),
        ),
        // A commitment that holds up a death.
        ("ranger", "dead_is_dead", "search", "/commit", json!(2)),
        // A cooldown that keeps a bot from answering.
        ("grunt", "fights_back", "combat", "/cooldown", json!(3)),
        // An event that starts a timer over, again and again.
        (
            "grunt",
            "calms_down",
            "investigate",
            "/transitions/0",
            json!({ "on": "contact", "to": "/alert" }),
        ),
        // An output that is written in the wrong state, behind two meters.
        ("flyer", "climbs_back", "player", "/enter", json!(["altitude = 2"])),
        // A reaction that writes what an entry has just cleared.
        (
            "modules/noise",
            "falls_quiet",
            "quiet",
            "/transitions",
            json!([{ "when": "moving", "do": ["attack_noise = 1"] }]),
        ),
        // A look round that comes too seldom.
        (
            "medic",
            "answers_calls",
            "stand_by",
            "/transitions/0",
            json!({ "when": "found(patient)", "every": 1.5, "to": "hurry" }),
        ),
    ];
    for (name, rule, at, place, value) in faults {
        let (mut files, main) = (files(".json"), format!("{name}.json"));
        let verdict = |files: &BTreeMap<String, String>, effort| {
            let machine = Machine::from_sources(&main, files).unwrap();
            decide(&machine, machine.rules().iter().find(|it| it.name == rule).unwrap(), effort)
        };
        assert_ne!(verdict(&files, 0.1).word(), "broken", "{name}: {rule}");
        let mut file: Json = serde_json::from_str(&files[&main]).unwrap();
        let state = state(&mut file["root"], at).unwrap();
        match state.pointer_mut(place) {
            Some(old) => *old = value,
            None => state[&place[1..]] = value,
        }
        files.insert(main.clone(), file.to_string());
        let Verdict::Broken(script) = verdict(&files, 1.0) else {
            panic!("{name}: {rule} is not broken")
        };
        assert!(script.lines().len() <= 8, "{name}: {script}");
    }
}

#[test]
fn no_shipped_rule_is_broken() {
    let (files, mut count) = (files(".json"), 0);
    for machine in files.keys().filter_map(|name| Machine::from_sources(name, &files).ok()) {
        for rule in machine
            .rules()
            .iter()
            .filter(|rule| Some(&*rule.origin.file) == machine.files().next().map(|it| it.0))
        {
            let verdict = decide(&machine, rule, 0.03);
            assert!(
                !matches!(verdict, Verdict::Broken(_)),
                "{}: {}: {verdict:?}",
                machine.name(),
                rule.name
            );
            count += 1;
        }
    }
    assert!(count > 30, "{count}");
}

/// Set `BOTCHART_EFFORT` to try every machine, and not only the quick ones.
#[test]
fn generated_scripts_cover_all_that_the_written_ones_do() {
    let (machines, scripts) = (files(".json"), files(".jsonl"));
    let is_tried = |name: &&String| {
        std::env::var("BOTCHART_EFFORT").is_ok()
            || ["soldier.json", "ranger.json", "modules/movement.json"].contains(&name.as_str())
    };
    for name in machines.keys().filter(is_tried) {
        let Ok(machine) = Machine::from_sources(name, &machines) else { continue };
        let mut options = script::Options::default();
        options.coverage = true;
        let covered = |script: &Script| {
            let report = script.play(&machine, &machines, &options);
            assert_eq!(report.outcome, Outcome::Passed, "{name}: {script}{}", report.problems);
            report.covered
        };
        let own = scripts.iter().filter(|it| it.0.starts_with(name.trim_end_matches("json")));
        let written: BTreeSet<Origin> =
            own.flat_map(|(file, text)| covered(&Script::parse(file, text).unwrap())).collect();
        let coverage = prove::cover(&machine, &Options::default(), |_| ControlFlow::Continue(()));
        let generated: BTreeSet<Origin> = coverage.scripts.iter().flat_map(covered).collect();
        let drawn = machine
            .states()
            .iter()
            .filter(|it| it.role == botchart::StateRole::Drawn)
            .map(|it| &it.origin);
        let drawn =
            drawn.chain(machine.transitions().iter().filter(|it| it.is_drawn).map(|it| &it.origin));
        let lacking: Vec<_> =
            drawn.filter(|it| written.contains(it) && !generated.contains(it)).collect();
        println!("{name}: {:?} reached, {} missed", coverage.reached, coverage.missed.len());
        assert!(lacking.is_empty(), "{name}: {lacking:?}");
    }
}
