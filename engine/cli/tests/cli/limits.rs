//! Past a limit, the refusal is short, names the file, and fits in 1 GiB. Below one, cost does not explode.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::extremes::{Files, doubling_conditions, doubling_machines, machine, past_limits};
use crate::{BOTCHART, Folder, Ran};

/// The cap on CPU time only keeps a runaway from hanging the tests.
fn capped(folder: &Folder, line: &str) -> Ran {
    folder.start(Command::new("sh").args([
        "-c",
        &format!("ulimit -v 1048576 && ulimit -t 120 && exec \"$0\" {line}"),
        BOTCHART,
    ]))
}

fn holding(files: &Files) -> Folder {
    let folder = Folder::with(&[]);
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

#[test]
fn input_past_a_limit_is_refused() {
    for case in past_limits() {
        let ran = capped(&holding(&case.files), case.line).ends(2, &case.words);
        let is_short = ran.err.lines().count() <= 110 && ran.err.len() < 20_000;
        assert!(ran.err.starts_with("error: ") && is_short, "{}: {:.3000}", case.name, ran.err);
    }
}

#[test]
fn files_that_each_use_the_next_one_twice_load_below_the_limit() {
    capped(&holding(&doubling_machines(10)), "check m.json").ends(0, &[]);
}

#[test]
fn conditions_and_libraries_that_each_use_the_previous_one_twice_stay_cheap() {
    let folder = holding(&doubling_conditions(30));
    folder.write("s.jsonl", "{\"set\": {\"x\": 20}, \"ticks\": 9, \"expect\": {\"active\": [\"a\"]}}\n{\"set\": {\"x\": 40}, \"ticks\": 1, \"expect\": {\"active\": [\"b\"]}}");
    capped(&folder, "check m.json").fine();
    for flags in ["--bots 1", "--bots 200", "--explain"] {
        assert!(
            capped(&folder, &format!("run m.json --script s.jsonl {flags}")).fine().len() < 10_000
        );
    }
}

#[test]
fn ten_thousand_bots_that_each_call_all_the_others_play_or_report_a_fault() {
    let folder = Folder::with(&[
        ("pack.json", include_str!("pack.json")),
        ("pack.jsonl", r#"{"set": {"health": 20}, "ticks": 2}"#),
    ]);
    let ran = capped(&folder, "run pack.json --script pack.jsonl --bots 10000").ends(0, &[]);
    assert!(ran.out.contains("tick 2: help"), "{ran:?}");
}

#[test]
fn a_full_disk_leaves_the_old_file_whole() {
    let old = machine(&format!(r#""note":"{}","root":{{}}"#, "x".repeat(10_000)));
    let folder = Folder::with(&[("m.json", &old)]);
    let line = "trap '' XFSZ; ulimit -f 4; exec \"$0\" fmt m.json";
    folder.start(Command::new("sh").args(["-c", line, BOTCHART])).ends(2, &["m.json: cannot save"]);
    assert_eq!(folder.read("m.json"), old);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}
