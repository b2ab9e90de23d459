//! Charts that are easily carried over wrongly, through `import` and `export`.

use crate::{Folder, Ran, repository};

fn with_sample(name: &str) -> Folder {
    let folder = Folder::with(&[]);
    let samples = repository().join("tests/tests/suite/import/samples");
    folder.write(name, std::fs::read(samples.join(name)).unwrap());
    folder
}

/// The folder, which then has the machine as `m.json`, and how the import went.
fn import(name: &str) -> (Folder, Ran) {
    let folder = with_sample(name);
    let ran = folder.run(&format!("import {name} -o m.json")).ends(0, &[]);
    (folder, ran)
}

fn play(folder: &Folder, script: &str) {
    folder.write("m.jsonl", script);
    folder.run("run m.json --script m.jsonl").ends(0, &[]);
}

#[test]
fn an_event_called_done_is_not_a_completion_after_a_round_trip() {
    let folder = with_sample("export-done.json");
    folder.run("export export-done.json -o m.scxml").ends(0, &[]);
    folder.run("import m.scxml -o m.json").fine();
    play(&folder, r#"{"send": ["go"], "ticks": 2, "expect": {"active": ["work/end"]}}"#);
}

#[test]
fn names_are_exported_as_xml_and_ecmascript_allow_them() {
    let scxml = with_sample("export-names.json").run("export export-names.json").ends(0, &[]).out;
    for name in ["throw(", "return(", "aim(aim)", "\"with\"", "my timer", "²"] {
        assert!(!scxml.contains(name), "{name} in {scxml}");
    }
    assert!(scxml.contains("throw_2(3)"), "{scxml}");
}

#[test]
fn a_chart_is_read_in_the_encoding_that_it_declares() {
    let (folder, _) = import("latin1.scxml");
    let chart = std::fs::read(folder.path("latin1.scxml")).unwrap();
    let id = chart.iter().rposition(|&byte| byte == b'"').unwrap();
    folder.write("door.scxml", [&chart[..id], b"-T\xfcr", &chart[id..]].concat());
    assert!(folder.run("import door.scxml").fine().contains("a-Tür"));
}

#[test]
fn a_function_gets_a_warning_and_leaves_a_machine() {
    for name in ["function-in-data.scxml", "xstate-null-action.json"] {
        let (folder, ran) = import(name);
        ran.ends(0, &[&format!("warning: {name}:"), "function"]);
        folder.run("check m.json").ends(0, &[]);
    }
}

#[test]
fn a_foreign_condition_and_its_negation_do_not_flicker() {
    let ran = import("negated-cond.scxml").0.run("check m.json").ends(0, &[]);
    assert!(!ran.err.contains("flicker"), "{}", ran.err);
}

#[test]
fn the_timer_of_a_stringified_machine_fires() {
    let script = r#"{"send": ["open"], "ticks": 1, "expect": {"active": ["ajar"]}}
        {"ticks": 7, "expect": {"active": ["shut"]}}"#;
    play(&import("xstate-stringified.json").0, script);
}
