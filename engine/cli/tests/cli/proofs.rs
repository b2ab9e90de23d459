//! `botchart prove` and `botchart cover`.

use serde_json::{Value as Json, json};

use crate::Folder;

fn door(rules: Json) -> String {
    let machine = json!({
        "format": 1, "name": "door", "think": 0.5, "rules": rules,
        "vars": { "push": { "type": "float", "role": "input" }, "locked": { "type": "bool" } },
        "root": { "states": [
            { "name": "shut", "transitions": [{ "when": "push > 700 && push < 700.5", "to": "open" }, { "when": "locked", "to": "barred" }] },
            { "name": "open", "transitions": [{ "after": "random(1.0, 2.0)", "to": "shut" }] },
            { "name": "barred", "end": true },
        ] },
    });
    machine.to_string()
}

fn last_line(out: &str) -> Json {
    serde_json::from_str(out.lines().last().unwrap()).unwrap()
}

#[test]
fn a_broken_rule_has_a_script_that_run_fails_on() {
    let rules = json!({ "shuts": { "never": "in('open')", "for": 3 }, "brisk": { "never": "in('open')", "for": 1.5 } });
    let folder = Folder::with(&[("door.json", &door(rules))]);
    for flags in ["--out deep/found --json", "--out deep/found --json --dt 0.05"] {
        let ran = folder.run(&format!("prove door.json {flags}")).ends(1, &[]);
        assert_eq!(
            last_line(&ran.out),
            json!({ "rules": { "brisk": "broken", "shuts": "proved" } })
        );
        folder.run("run door.json --script deep/found/brisk.jsonl").ends(1, &["`brisk`"]);
        assert!(!folder.path("deep/found/shuts.jsonl").exists());
    }
    assert!(folder.read("deep/found/brisk.jsonl").contains(r#""dt": 0.05"#));
}

#[test]
fn only_a_broken_rule_fails_unless_it_is_strict() {
    let folder = Folder::with(&[
        ("door.json", &door(json!({ "shuts": { "never": "in('open')", "for": 3 } }))),
        ("bare.json", &door(json!({}))),
    ]);
    let out = folder.run("prove door.json --strict").fine();
    assert!(
        out.starts_with("proved  shuts") && out.contains("nothing ever writes `locked`"),
        "{out}"
    );
    assert!(
        folder.run("prove door.json --effort 0.001 --dt 0.001").fine().starts_with("unknown shuts")
    );
    folder.run("prove door.json --effort 0.001 --dt 0.001 --strict").ends(1, &[]);
    assert_eq!(
        last_line(&folder.run("prove bare.json --json").ends(0, &["no-rules"]).out),
        json!({ "rules": {} })
    );
}

#[test]
fn bad_input_is_refused_before_the_search() {
    let text = door(json!({ "stays": { "never": "in('open')" } }));
    let folder = Folder::with(&[("door.json", &text), ("found/stays.jsonl", "my notes")]);
    folder.run("prove door.json --out found").ends(2, &["not a script"]);
    assert_eq!(folder.read("found/stays.jsonl"), "my notes");
    folder.run("prove door.json --out door.json").ends(2, &["door.json"]);
    folder.run("prove missing.json").ends(2, &["missing.json"]);
    for flag in ["--dt=0", "--dt=NaN", "--effort=-1"] {
        folder.run(&format!("prove door.json {flag}")).ends(2, &["expected a number"]);
    }
}

#[test]
fn cover_writes_scripts_that_pass_and_names_the_rest() {
    let folder = Folder::with(&[
        ("door.json", &door(json!({}))),
        ("door.cover-1.jsonl", "{}"),
        ("door.cover-2.jsonl", "{}"),
    ]);
    let out = folder.run("cover door.json").fine();
    assert!(
        out.contains("unreachable: state barred") && out.contains("removed door.cover-2.jsonl"),
        "{out}"
    );
    assert!(
        folder
            .run("test .")
            .ends(0, &[])
            .out
            .contains("covered 2 of 3 states and 2 of 3 transitions")
    );
    folder.run("cover door.json --strict").ends(1, &[]);
    folder.write("door.json", door(json!({})).replace("700.5", "700"));
    folder.run("test .").ends(1, &["expected"]);
}

#[test]
fn the_page_on_rules_shows_what_the_commands_print() {
    let folder = Folder::with(&[]);
    let commands = crate::manual::follow("rules.md", &folder, |line, shown| {
        assert_eq!(folder.run(line).out.replace(std::path::MAIN_SEPARATOR, "/"), shown);
    });
    assert_eq!(commands, 2);
}

#[test]
fn one_rule_is_decided_by_its_name() {
    let rules =
        json!({ "shuts": { "never": "in('open')", "for": 3 }, "brisk": { "never": "in('open')" } });
    let folder = Folder::with(&[("door.json", &door(rules))]);
    let ran = folder.run("prove door.json --rule shuts --json").ends(0, &[]);
    assert_eq!(last_line(&ran.out), json!({ "rules": { "shuts": "proved" } }));
    folder.run("prove door.json --rule shut").ends(2, &["did you mean `shuts`"]);
}
