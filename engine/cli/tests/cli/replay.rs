//! `run --record` and `replay`.

use serde_json::{Value as Json, json};

use crate::{Folder, SENTRY, SENTRY_SCRIPT};

fn recorded() -> Folder {
    let folder = Folder::with(&[("bots/sentry.json", SENTRY), ("play.jsonl", SENTRY_SCRIPT)]);
    folder
        .run("run bots/sentry.json --script play.jsonl --bots 3 --record night/a.botrec")
        .ends(2, &[]);
    folder.write("night/notes.txt", "mine");
    folder.run("run bots/sentry.json --script play.jsonl --bots 3 --record night/a.botrec").fine();
    folder
}

fn last_line(out: &str) -> Json {
    serde_json::from_str(out.lines().last().unwrap()).unwrap()
}

#[test]
fn a_recording_needs_no_other_file_and_an_edit_gives_the_first_difference() {
    let folder = recorded();
    std::fs::remove_dir_all(folder.path("bots")).unwrap();
    let report = last_line(&folder.run("replay night/a.botrec --json").fine());
    assert_eq!(report, json!({ "ticks": 4, "bots": 3, "first_difference": null }));

    folder.write("new/sentry.json", SENTRY.replace("ammo <= 0", "ammo <= 2"));
    let report = last_line(&folder.run("replay night/a.botrec --machines new --json").fine());
    let first = &report["first_difference"];
    assert_eq!((&first["tick"], &first["entity"]), (&json!(2), &json!(0)));
    assert!(
        first["old"].to_string().contains("shoot") && first["new"].to_string().contains("reload")
    );

    std::fs::copy(folder.path("night/a.botrec"), folder.path("night/b.botrec")).unwrap();
    let said = folder.run("replay night --machines new").fine();
    assert!(said.contains("now fires: 6 bots") && said.contains("valid only up to"), "{said}");
}

#[test]
fn a_bot_is_explained_and_kept_as_a_script() {
    let folder = recorded();
    let said = folder.run("replay night/a.botrec --entity 2 --tick 2 --explain").fine();
    assert!(said.contains("ammo 2 <= 0"), "{said}");
    folder.run("replay night/a.botrec --entity 2 --script kept.jsonl").fine();
    folder.run("run bots/sentry.json --script kept.jsonl").fine();
    folder.write("bots/sentry.json", SENTRY.replace("ammo <= 0", "ammo <= 2"));
    folder.run("run bots/sentry.json --script kept.jsonl").ends(1, &[]);
}

#[test]
fn what_cannot_be_replayed_is_named_and_no_other_file_is_replaced() {
    let folder = recorded();
    for (line, cause) in [
        ("replay play.jsonl", "play.jsonl"),
        ("replay bots", "no recording"),
        ("replay night/a.botrec --entity 9 --tick 1", "no bot #9"),
        ("replay night/a.botrec --entity 1 --tick 99", "its ticks are 1 to 4"),
        ("replay night/a.botrec --entity 1 --from 99 --script s.jsonl", "its ticks are 1 to 4"),
        ("replay night/a.botrec --entity 1 --from 3 --to 2 --script s.jsonl", "has no tick"),
        ("replay night/a.botrec --machines night", "no file here"),
        ("replay night/a.botrec --entity 1 --script night/notes.txt", "notes.txt"),
        ("run bots/sentry.json --script play.jsonl --record night/notes.txt", "notes.txt"),
    ] {
        folder.run(line).ends(2, &[cause]);
    }
    assert_eq!(folder.read("night/notes.txt"), "mine");
    let whole = std::fs::read(folder.path("night/a.botrec")).unwrap();
    folder.write("cut.botrec", &whole[..whole.len() - 3]);
    folder.run("replay cut.botrec").ends(2, &["cut short", "no whole tick"]);
}

#[test]
fn a_script_keeps_a_token_that_was_just_granted_and_is_refused_where_it_would_fail() {
    let pack = |count: u32| {
        let bite = json!({ "name": "bite", "claim": "attack", "transitions": [{ "after": 1, "to": "circle" }] });
        let states = json!([{ "name": "circle", "transitions": [{ "to": "bite" }] }, bite]);
        json!({ "format": 1, "name": "pack", "tokens": { "attack": { "count": count } }, "root": { "states": states } })
            .to_string()
    };
    let play = r#"{"bots": 3, "ticks": 30}"#;
    let folder =
        Folder::with(&[("pack.json", &pack(2)), ("new/pack.json", &pack(3)), ("p.jsonl", play)]);
    folder.run("run pack.json --script p.jsonl --record a.botrec").fine();
    for (entity, from) in [(0, 2), (0, 3), (2, 12), (2, 13), (2, 14)] {
        folder
            .run(&format!("replay a.botrec --entity {entity} --from {from} --script s.jsonl"))
            .fine();
        folder.run("run pack.json --script s.jsonl").fine();
    }
    let said = folder.run("replay a.botrec --machines new").fine();
    assert!(said.contains("who would have held the token `attack`"), "{said}");
    folder
        .run("replay a.botrec --machines new --entity 2 --script t.jsonl")
        .ends(2, &["would fail"]);
}
