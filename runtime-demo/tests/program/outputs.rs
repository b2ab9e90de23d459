//! No flag that writes a file destroys another.

use std::fs;

use crate::support::{Folder, refusal};

const YARD: &str = r#"{ "format": 1, "name": "yard", "level": { "mesh": "yard.obj" }, "teams": [{ "name": "a" }, { "name": "b" }],
    "spawns": [{ "team": "a", "machine": "soldier.json", "at": [-3, 0, 0] }, { "team": "b", "machine": "soldier.json", "at": [3, 0, 0] }] }"#;
const FLOOR: &str = "v -6 0 -6\nv -6 0 6\nv 6 0 6\nv 6 0 -6\nf 1 2 3 4\n";
/// Each of these prints its result once the work is done.
const PLAY: &str = "yard.json --machines bots --headless --seconds 1";
const DUEL: &str =
    "duel bots/soldier.json soldier.json --scenario yard.json --seconds 1 --seeds 0..1";
const QUICK_DUEL: &str = "duel soldier.json soldier.json --scenario yard.json --seconds 1 --seeds";

fn yard() -> Folder {
    let folder = Folder::with_soldier();
    folder.save("yard.json", YARD);
    folder.save("yard.obj", FLOOR);
    folder
}

#[test]
fn a_file_of_another_kind_an_input_and_an_unwritable_place_are_refused_before_the_work() {
    let folder = yard();
    folder.report(&format!("{QUICK_DUEL} 0..1 --out a.json --plot a.svg"));
    folder.report("yard.json --headless --seconds 0 --record a.jsonl");
    folder.save("notes.txt", "Mine.");
    folder.save("old.png", &folder.read("bots/soldier.json"));
    let flags = [
        (format!("{PLAY} --record"), "a.jsonl"),
        (format!("{PLAY} --screenshot"), ""),
        (format!("{DUEL} --out"), "a.json"),
        (format!("{DUEL} --plot"), "a.svg"),
        ("merge a.json --out".to_owned(), ""),
        ("merge a.json --plot".to_owned(), "a.svg"),
    ];
    let files = [
        "bots/soldier.json",
        "yard.json",
        "yard.obj",
        "notes.txt",
        "old.png",
        "a.json",
        "a.svg",
        "a.jsonl",
    ];
    let before = files.map(|file| folder.read(file));
    for (flag, own) in flags {
        for path in
            files.into_iter().filter(|file| *file != own).chain(["bots", "nowhere/a", "new/"])
        {
            let output = folder.command(&format!("{flag} {path}")).output().unwrap();
            let message = refusal(&output);
            assert!(
                message.contains(path) && message.contains("nothing was changed"),
                "{flag} {path}: {message}"
            );
            assert!(output.stdout.is_empty(), "{flag} {path}");
        }
    }
    assert_eq!(files.map(|file| folder.read(file)), before);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), files.len());
}

#[test]
fn two_flags_cannot_share_a_file_nor_make_one_that_would_be_read() {
    let folder = yard();
    for arguments in [
        format!("{PLAY} --record new --screenshot bots/../new"),
        format!("{DUEL} --out new --plot ./new"),
        // It would hide the mesh beside the scenario.
        format!("{PLAY} --record bots/yard.obj"),
    ] {
        assert!(folder.refusal(&arguments).contains("also uses"), "{arguments}");
    }
    assert!(!folder.path("new").exists() && !folder.path("bots/yard.obj").exists());
}

#[test]
fn an_earlier_result_and_an_empty_file_are_replaced() {
    let folder = yard();
    folder.save("a.svg", "");
    folder.report(&format!("{QUICK_DUEL} 0..1 --out a.json --plot a.svg"));
    let first = folder.read("a.svg");
    let second = folder.report(&format!("{QUICK_DUEL} 0..2 --out a.json --plot a.svg"));
    assert!(folder.report("merge a.json") == second && folder.read("a.svg") != first);
}

#[test]
fn a_replay_never_records_over_itself() {
    let folder = yard();
    folder.report("yard.json --headless --seconds 1 --record a.jsonl");
    let recorded = folder.read("a.jsonl");
    for more in ["", " --machines bots"] {
        folder.refusal(&format!("--headless --replay a.jsonl --record bots/../a.jsonl{more}"));
    }
    assert_eq!(folder.read("a.jsonl"), recorded);
}

#[test]
fn a_recording_of_a_large_binary_mesh_plays() {
    let folder = yard();
    let mut mesh = include_bytes!("../meshes/webp.glb").to_vec();
    // As a texture would, this makes the first line longer than any JSON file may be.
    mesh.resize(50 << 20, 200);
    fs::write(folder.path("yard.glb"), mesh).unwrap();
    folder.save("yard.json", &YARD.replace(".obj", ".glb"));
    let played = folder.report("yard.json --headless --seconds 2 --record a.jsonl");
    assert!(fs::metadata(folder.path("a.jsonl")).unwrap().len() > botchart::json::MAX_BYTES as u64);
    fs::remove_file(folder.path("yard.glb")).unwrap();
    assert_eq!(folder.report("--headless --replay a.jsonl"), played);
}

#[test]
#[cfg(unix)]
fn a_machine_behind_a_linked_folder_finds_its_base_there_and_in_the_recording() {
    let folder = yard();
    fs::create_dir_all(folder.path("far/away")).unwrap();
    std::os::unix::fs::symlink("../far/away", folder.path("bots/link")).unwrap();
    let machine = |name: &str| {
        serde_json::json!({ "format": 1, "name": "m", "root": { "states": [{ "name": name }] } })
            .to_string()
    };
    folder.save("far/base.json", &machine("right"));
    folder.save("bots/base.json", &machine("wrong"));
    folder.save("far/away/m.json", r#"{ "format": 1, "name": "m", "base": "../base.json" }"#);
    folder.save("yard.json", &YARD.replace("soldier.json", "link/m.json"));
    let played = folder.report("yard.json --machines bots --headless --seconds 1 --record a.jsonl");
    assert_eq!(played["states"]["m"], serde_json::json!({ "right": 60 }));
    let duel = "duel bots/link/m.json link/m.json --machines bots --scenario yard.json --seconds 1 --seeds 0..1";
    let duel = folder.report(duel).to_string();
    assert!(duel.contains("right") && !duel.contains("wrong"), "{duel}");
    fs::remove_dir_all(folder.path("far")).unwrap();
    assert_eq!(folder.report("--headless --replay a.jsonl"), played);
}

#[test]
#[cfg(target_os = "linux")]
fn an_obj_of_16_million_faces_is_refused_within_a_gibibyte() {
    let folder = yard();
    fs::write(folder.path("yard.obj"), FLOOR.to_owned() + &"f 1 2 3\n".repeat(16_000_000)).unwrap();
    let mut shell = std::process::Command::new("sh");
    shell.args([
        "-c",
        "ulimit -v 1048576 && exec \"$0\" yard.json --headless",
        crate::support::PROGRAM,
    ]);
    let message = refusal(&shell.current_dir(folder.path("")).output().unwrap());
    assert!(message.contains("more than 1000000 triangles"), "{message}");
}

#[test]
fn a_broken_rule_saves_the_last_half_minute_where_it_is_told_to_and_changes_no_result() {
    let folder = Folder::empty();
    let clock = serde_json::json!({ "format": 1, "name": "clock", "root": { "states": [
        { "name": "early", "transitions": [{ "after": 35, "to": "late" }] }, { "name": "late" },
    ] } });
    let scenario = serde_json::json!({
        "format": 1, "name": "../a", "level": { "floor": [9, 9] }, "teams": [{ "name": "a" }],
        "spawns": [{ "team": "a", "machine": "clock.json", "at": [0, 0, 0], "names": ["Ann"] }],
        "bot_rules": { "punctual": { "at_most": 0, "when": "in('late')" } },
    });
    folder.save("clock.json", &clock.to_string());
    folder.save("a.json", &scenario.to_string());
    let play = |flags: &str| {
        let command = format!("a.json --headless --seconds 36 --json{flags}");
        let output = folder.command(&command).output().unwrap();
        (crate::support::report(&output), String::from_utf8(output.stderr).unwrap())
    };
    let (plain, told) = play("");
    assert!(told.contains("--broken-rules") && !folder.path("broken-rules").exists(), "{told}");
    let (report, told) = play(" --broken-rules kept");
    let name = "---a-seed-0-tick-1050.botrec";
    assert!(report == plain && told.contains(name), "{told}");
    let recording = botchart::replay::Recording::open(folder.path("kept").join(name)).unwrap();
    assert_eq!(recording.ticks(), 151..=1050);

    let (report, told) = play(" --broken-rules clock.json");
    assert!(report == plain && told.contains("was not saved: clock.json"), "{told}");
}
