use serde_json::{Value as Json, json};

use crate::{Folder, SENTRY, SENTRY_SCRIPT};

fn sentry() -> Folder {
    Folder::with(&[("sentry.json", SENTRY), ("sentry.jsonl", SENTRY_SCRIPT)])
}

fn lines(text: &str) -> Vec<Json> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn check_reports_every_problem_with_its_place_and_only_errors_fail_it() {
    let folder = sentry();
    assert_eq!(folder.run("check sentry.json").fine(), "checked 1 file: 0 errors, 0 warnings\n");
    folder.write(
        "bad.json",
        SENTRY.replace("\"to\": \"dead\"", "\"to\": \"daed\"").replace("ammo <= 0", "amo <= 0"),
    );
    folder
        .run("check bad.json sentry.json")
        .ends(2, &["error: bad.json:16:60: ", "did you mean `dead`?", "error: bad.json:26:40: "]);
    folder.write("odd.json", SENTRY.replace("ammo <= 0", "ammo <= 0 && ammo > 1"));
    folder.run("check odd.json").ends(0, &["warning: odd.json:26:", "[never-true]"]);
    folder.run("check --strict odd.json").ends(1, &[]);
    assert_eq!(lines(&folder.run("check --json odd.json").out)[0]["code"], "never-true");
    folder.run("check sentry.jsn").ends(2, &["error: sentry.jsn: ", "`sentry.json`"]);
    assert!(folder.run("check .").ends(2, &[]).out.starts_with("checked 3 files: 2 errors"));
}

#[test]
fn trap_20_fmt_is_stable_and_one_edit_changes_one_line() {
    let folder = sentry();
    let one_line = serde_json::from_str::<Json>(SENTRY).unwrap().to_string();
    folder.write("a.json", &one_line);
    folder.run("fmt --check a.json").ends(1, &["a.json"]);
    assert_eq!(folder.read("a.json"), one_line);
    folder.write("b.json", one_line.replace("1.5", "2.5"));
    folder.run("fmt a.json b.json sentry.json").fine();
    assert_eq!(folder.read("a.json"), folder.read("sentry.json"));
    assert_eq!(folder.run("fmt a.json").fine(), "");
    assert_eq!(
        folder
            .read("a.json")
            .lines()
            .zip(folder.read("b.json").lines())
            .filter(|(a, b)| a != b)
            .count(),
        1
    );
}

#[test]
fn fmt_keeps_what_it_does_not_know_and_never_overwrites_what_it_cannot_read() {
    let odd = json!({ "format": 1, "name": "m", "layout": { "a": [1.5, 2] }, "wings": [], "root": { "states": [{ "nme": "a" }] } });
    let folder = Folder::with(&[("odd.json", &odd.to_string())]);
    folder.run("fmt odd.json").fine();
    assert_eq!(serde_json::from_str::<Json>(&folder.read("odd.json")).unwrap(), odd);
    for text in
        [&SENTRY[..200], r#"{"format": 2, "root": {}}"#, r#"{"name": "a", "name": "b"}"#, "[1,  2]"]
    {
        folder.write("bad.json", text);
        folder.run("fmt bad.json").ends(2, &["error: bad.json:"]);
        assert_eq!(folder.read("bad.json"), text);
    }
}

#[test]
fn run_prints_the_bot_after_each_line() {
    let printed =
        lines(&sentry().run("run sentry.json --script sentry.jsonl --json --bots 70").fine());
    let vars = json!({ "ammo": 2, "firing": true, "health": 95, "visible": true });
    assert_eq!(
        printed[1],
        json!({ "tick": 1, "active": ["alive/movement/chase", "alive/combat/shoot"], "vars": vars })
    );
    assert_eq!(printed.len(), 3);
}

#[test]
fn run_tells_a_failed_expectation_from_a_script_that_cannot_be_used() {
    let folder = sentry();
    for (script, status, words) in [
        (
            "\n{\"expect\": {\"active\": [\"dead\"]}}",
            1,
            ["error: s.jsonl:2:23: ", "alive/combat/idle"],
        ),
        (r#"{"expect": {"active": ["combat/idle"]}}"#, 1, ["s.jsonl:1:", "movement/idle"]),
        (r#"{"expect": {"vars": {"ammo": 2}}}"#, 1, ["s.jsonl:1:30: ", "it is 3"]),
        (r#"{"send": ["damagd"], "ticks": 1}"#, 0, ["warning: s.jsonl:1:11: ", "`damaged`"]),
        (r#"{"expect": {"active": ["idle"]}}"#, 2, ["s.jsonl:1:24: ", "movement/idle"]),
        (r#"{"expect": {"active": ["chaes"]}}"#, 2, ["s.jsonl:1:24: ", "chase`"]),
        (r#"{"set": {"visibel": true}}"#, 2, ["s.jsonl:1:", "`visible`"]),
        (r#"{"set": {"ammo": 1.5}}"#, 2, ["s.jsonl:1:18: ", "whole number"]),
        (r#"{"send": [{"event": "damaged", "amont": 1}]}"#, 2, ["s.jsonl:1:32: ", "`amount`"]),
        (r#"{"tick": 1}"#, 2, ["s.jsonl:1:2: ", "`ticks`"]),
        (r#"{"ticks": -1}"#, 2, ["s.jsonl:1:11: ", "whole number"]),
        ("{}\n{\"ticks\": 1", 2, ["s.jsonl:2:", "ends too early"]),
        (r#"{"reload": "gone.json"}"#, 2, ["s.jsonl:1:12: ", "gone.json"]),
    ] {
        folder.write("s.jsonl", script);
        folder.run("run sentry.json --script s.jsonl").ends(status, &words);
    }
    folder.run("run sentry.json --script sentry.jsonl --bots 0").ends(2, &["error"]);
}

#[test]
fn each_bot_of_a_crowd_must_meet_the_expectations_and_the_seed_decides() {
    let coin = r#"{"format": 1, "name": "coin", "vars": {"x": {"type": "int"}}, "root": {"enter": ["x = random(0, 1000000)"]}}"#;
    let folder = Folder::with(&[("coin.json", coin), ("s.jsonl", "{}")]);
    let toss = |seed: u32| {
        lines(&folder.run(&format!("run coin.json --script s.jsonl --json --seed {seed}")).fine())
            .remove(0)["vars"]
            .take()
    };
    assert_eq!(toss(1), toss(1));
    assert_ne!(toss(1), toss(2));
    folder.write("s.jsonl", json!({ "expect": { "vars": toss(1) } }).to_string());
    folder.run("run coin.json --script s.jsonl --seed 1").fine();
    folder.run("run coin.json --script s.jsonl --seed 1 --bots 2").ends(1, &["bot 1"]);
}

#[test]
fn a_script_reloads_relative_to_itself_and_survives_a_broken_file() {
    let folder = sentry();
    folder.write("tests/v2.json", SENTRY.replace("\"chase\"", "\"hunt\""));
    folder.write("tests/cut.json", &SENTRY[..300]);
    let script = r#"{"set": {"visible": true}, "ticks": 1}
        {"reload": "cut.json", "expect": {"active": ["chase", "shoot"]}}
        {"reload": "v2.json", "ticks": 1, "expect": {"active": ["hunt", "shoot"], "vars": {"ammo": 1}}}"#;
    folder.write("tests/s.jsonl", script);
    folder
        .run("run sentry.json --script tests/s.jsonl")
        .ends(0, &["warning: tests/s.jsonl:2:", "tests/cut.json:"]);
}

#[test]
fn explain_says_why_and_why_not() {
    let folder = sentry();
    let text = folder.run("run sentry.json --script sentry.jsonl --explain").fine();
    for words in [
        "on `damaged`: react in alive",
        "enter alive/combat/shoot",
        "alive #2 -> dead: ",
        "health 95",
    ] {
        assert!(text.contains(words), "no `{words}` in:\n{text}");
    }
    let printed =
        lines(&folder.run("run sentry.json --script sentry.jsonl --explain --json").fine());
    let transitions = printed[1]["explain"][0]["transitions"].as_array().unwrap();
    assert_eq!(transitions.iter().filter(|transition| transition["fired"] == true).count(), 3);
}

#[test]
fn explain_says_how_a_choice_went() {
    let machine = r#"{"format": 1, "name": "m", "vars": {"x": {"type": "float"}}, "root": {"choose": "best",
        "states": [{"name": "rest", "score": 1}, {"name": "eat", "score": "x"}]}}"#;
    let folder =
        Folder::with(&[("m.json", machine), ("m.jsonl", r#"{"set": {"x": 3}, "ticks": 1}"#)]);
    let text = folder.run("run m.json --script m.jsonl --explain").fine();
    assert!(
        text.contains("  / chose eat\n    rest: its score was 1\n    eat: its score was 3\n"),
        "{text}"
    );
    let printed = lines(&folder.run("run m.json --script m.jsonl --explain --json").fine());
    let choice = &printed[0]["explain"][0]["choices"][0];
    assert!(
        choice["picked"] == "eat" && choice["children"]["eat"] == "its score was 3",
        "{choice}"
    );
}

#[test]
fn test_plays_every_script_and_lists_what_none_covered() {
    let folder = Folder::with(&[
        ("bots/deep/sentry.json", SENTRY),
        ("bots/deep/sentry.jsonl", SENTRY_SCRIPT),
    ]);
    let out = folder.run("test bots").fine().replace(std::path::MAIN_SEPARATOR, "/");
    assert!(out.contains("not covered: bots/deep/sentry.json:30:5: state dead"), "{out}");
    assert!(
        out.ends_with("covered 8 of 9 states and 4 of 8 transitions\n1 of 1 script passed\n"),
        "{out}"
    );
    folder.run("test bots --strict").ends(1, &[]);

    let rest = r#"{"set": {"visible": true}, "ticks": 25}
        {"set": {"ammo": 9}, "ticks": 15}
        {"set": {"ammo": 9, "visible": false}, "ticks": 1}
        {"set": {"visible": true}, "ticks": 1}
        {"set": {"visible": false}, "ticks": 1}
        {"send": [{"event": "damaged", "amount": 100}], "ticks": 1, "expect": {"active": ["dead"]}}"#;
    folder.write("bots/deep/sentry.the rest.jsonl", rest);
    assert!(
        folder
            .run("test bots --strict")
            .fine()
            .ends_with("9 of 9 states and 8 of 8 transitions\n2 of 2 scripts passed\n")
    );

    folder.write("bots/deep/sentry.wrong.jsonl", r#"{"expect": {"vars": {"ammo": 0}}}"#);
    assert!(
        folder
            .run("test bots")
            .ends(1, &["sentry.wrong.jsonl:1:"])
            .out
            .contains("2 of 3 scripts passed")
    );
    folder.write("bots/stray.jsonl", "{}");
    folder.run("test bots").ends(2, &["stray.jsonl: there is no machine"]);
    assert!(
        folder.run("test bots/deep/sentry.json").ends(1, &[]).out.contains("2 of 3 scripts passed")
    );
    folder.run("test bots/deep/sentry.jsonl").fine();
    folder.run("test nowhere").ends(2, &["nowhere"]);
}

#[test]
fn a_sub_machine_is_covered_through_the_machines_that_use_it() {
    let host = r#"{"format": 1, "name": "host", "root": {"states": [{"name": "inner", "machine": "lib/door.json"}]}}"#;
    let door = r#"{"format": 1, "name": "door", "root": {"states": [{"name": "open", "transitions": [{"after": 1, "to": "shut"}]}, {"name": "shut"}]}}"#;
    let folder = Folder::with(&[
        ("host.json", host),
        ("lib/door.json", door),
        ("host.jsonl", r#"{"ticks": 10}"#),
    ]);
    assert!(folder.run("test . --strict").fine().contains("3 of 3 states and 1 of 1 transitions"));
}

#[test]
fn new_makes_a_bot_that_passes_every_command_and_overwrites_nothing() {
    let folder = Folder::with(&[]);
    // Windows forbids quotation marks in names.
    let name = if cfg!(windows) { "le 'garde' é" } else { "le \"garde\" é" };
    let machine = format!("{name}/machines/{name}.json");
    folder.run_with(&["new", name]).fine();
    for command in ["check", "test"] {
        folder.run_with(&[command, "--strict", name]).fine();
    }
    folder.run("fmt --check .").fine();
    folder.write(&machine, "mine");
    folder.run_with(&["new", name]).ends(2, &["there already"]);
    assert_eq!(folder.read(&machine), "mine");
}

#[test]
fn a_machine_behaves_the_same_after_export_and_import() {
    let door = r#"{"format": 1, "name": "door", "priority": "inner", "events": {"push": {}}, "root": {"states": [
        {"name": "shut", "transitions": [{"on": "push", "to": "open"}]}, {"name": "open"}]}}"#;
    let folder = Folder::with(&[
        ("door.json", door),
        ("s.jsonl", r#"{"send": ["push"], "ticks": 1, "expect": {"active": ["open"]}}"#),
    ]);
    folder.run("export door.json -o door.scxml").fine();
    assert_eq!(folder.run("export door.json").fine().trim(), folder.read("door.scxml").trim());
    folder.run("import door.scxml -o back.json").fine();
    folder.run("run back.json --script s.jsonl").fine();
    folder.run("import door.scxml -o ./door.scxml").ends(2, &["would replace"]);
    folder.write("cut.scxml", &folder.read("door.scxml")[..80]);
    folder.run("import cut.scxml -o back.json").ends(2, &["error: cut.scxml:"]);
    folder.run("run back.json --script s.jsonl").fine();
}

#[test]
fn the_schema_and_the_completions_name_what_users_type() {
    let folder = Folder::with(&[]);
    let schema: Json = serde_json::from_str(&folder.run("schema").fine()).unwrap();
    assert_eq!(schema["required"], json!(["format", "name"]));
    assert_eq!(schema["additionalProperties"], false);
    assert!(schema["definitions"]["Transition"]["properties"]["for"]["description"].is_string());
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(folder.run(&format!("completions {shell}")).fine().contains("explain"));
    }
}

#[test]
fn names_cannot_send_commands_to_the_terminal() {
    let machine = r#"{"format": 1, "name": "m", "root": {"states": [{"name": "a\u001b[2J"}, {"name": "b\u001b[2J\nerror: x"}]}}"#;
    let folder = Folder::with(&[("m.json", machine), ("m.jsonl", "{}")]);
    for line in ["check m.json", "run m.json --script m.jsonl", "test ."] {
        let ran = folder.run(line).ends(0, &[]);
        let printed = ran.out + &ran.err;
        assert!(
            printed.contains("[2J") && !printed.contains('\u{1b}') && !printed.contains("\nerror"),
            "{printed}"
        );
    }
}

#[test]
fn a_shell_pattern_may_bring_scripts_along_and_a_folder_hides_no_broken_machine() {
    let folder = sentry();
    folder.run("check sentry.json sentry.jsonl").fine();
    folder.run("fmt sentry.json sentry.jsonl").fine();
    assert_eq!(folder.read("sentry.jsonl"), SENTRY_SCRIPT);
    folder.write("scene.json", r#"{"format": 1, "name": "scene", "level": {}}"#);
    folder.run("check .").fine();
    folder.write("typo.json", SENTRY.replace("\"root\"", "\"rot\""));
    folder.run("check .").ends(2, &["typo.json:", "`root`"]);
    folder.write("sentry.jsonl", "\n");
    folder.run("run sentry.json --script sentry.jsonl").ends(0, &["the script is empty"]);
}

#[test]
fn an_unknown_key_in_a_trees_node_is_the_only_problem() {
    let machine = r#"{ "format": 1, "name": "m", "root": { "states": [
        { "name": "act", "transitions": [{ "result": "success", "to": "won" }, { "result": "failure", "to": "lost" }],
          "tree": { "kind": "sequence", "children": [{ "kind": "wait", "seconds": 1, "colour": 1 }, "go()"] } },
        { "name": "won" }, { "name": "lost" }
    ] } }"#;
    let ran = Folder::with(&[("m.json", machine)]).run("check --json m.json").ends(2, &["colour"]);
    assert_eq!(ran.out.lines().count(), 1, "{}", ran.err);
}
