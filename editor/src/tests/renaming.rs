//! Trap 17: a rename updates every reference, in expressions and in other files, as one step of undo.

use super::desk::Desk;
use crate::action::Action;
use crate::command::Command;
use serde_json::{Value, json};

fn project() -> Vec<(&'static str, Value)> {
    let senses = json!({
        "format": 1, "kind": "library", "name": "senses",
        "enums": { "Mood": ["calm", "angry"] },
        "vars": { "range": { "type": "float", "role": "input" }, "mood": { "type": "Mood", "default": "angry" } },
        "events": { "hit": { "amount": "float" } },
        "conditions": { "close": "range < 3" },
        "game": { "tasks": { "sprint": { "args": ["how: Mood"] } } },
        "trees": { "wander": { "kind": "wait", "seconds": 1 } },
    });
    let eyes = json!({
        "format": 1, "name": "eyes", "use": ["senses.json"], "modules": ["legs"],
        "vars": { "fear": { "type": "float", "published": true }, "legs.pace": { "type": "float", "role": "param" } },
        "root": { "transitions": [{ "on": "hit", "when": "close && mood == 'angry'", "do": ["fear += event.amount + range", "legs.pace = 2", "restart('legs')"] }] },
    });
    let legs = json!({
        "format": 1, "name": "legs", "use": ["senses.json"],
        "vars": { "pace": { "type": "float", "default": 5, "role": "param" }, "eyes.fear": { "type": "float", "role": "input" } },
        "root": { "meters": { "stamina": { "while": "close" } }, "states": [
            { "name": "doze", "tree": { "kind": "subtree", "tree": "wander" }, "transitions": [{ "when": "eyes.fear > pace && full(stamina)", "to": "dash" }] },
            { "name": "dash", "task": "sprint('angry')", "exit": ["raise('hit', amount: 1)"], "transitions": [{ "result": "any", "to": "doze" }] },
        ] },
    });
    let deer = json!({
        "format": 1, "name": "deer", "use": ["senses.json"],
        "root": { "kind": "parallel", "transitions": [{ "when": "in('legs/dash') && eyes.fear > legs.pace", "do": ["switch_off('eyes')"] }], "states": [
            { "name": "eyes", "module": "on", "machine": "eyes.json" },
            { "name": "legs", "module": "on", "machine": "legs.json", "params": { "pace": 8 } },
            { "name": "tail", "states": [{ "name": "wag" }] },
        ] },
    });
    let fawn = json!({
        "format": 1, "name": "fawn", "base": "deer.json", "params": { "legs.pace": 2 },
        "conditions": { "close": "range < 1 && in('/legs/doze')" }, "replace": { "tail/wag": { "name": "twitch" } },
    });
    vec![
        ("deer.json", deer),
        ("senses.json", senses),
        ("eyes.json", eyes),
        ("legs.json", legs),
        ("fawn.json", fawn),
    ]
}

#[test]
fn every_kind_of_name_is_renamed_everywhere_and_undone_at_once() {
    let files = project();
    let mut desk = Desk::new(&files);
    let texts = |desk: &Desk| files.iter().map(|(name, _)| desk.text(name)).collect::<Vec<_>>();
    let before = texts(&desk);
    let cases = [
        ("senses.json", "/vars/range", "range"),
        ("senses.json", "/conditions/close", "close"),
        ("senses.json", "/events/hit", "hit"),
        ("senses.json", "/events/hit/amount", "amount"),
        ("senses.json", "/enums/Mood", "Mood"),
        ("senses.json", "/enums/Mood/1", "angry"),
        ("senses.json", "/game/tasks/sprint", "sprint"),
        ("senses.json", "/trees/wander", "wander"),
        ("eyes.json", "/vars/fear", "fear"),
        ("legs.json", "/vars/pace", "pace"),
        ("legs.json", "/root/meters/stamina", "stamina"),
        ("legs.json", "/root/states/0", "doze"),
        ("legs.json", "/root/states/1", "dash"),
        ("deer.json", "/root/states/0", "eyes"),
        ("deer.json", "/root/states/1", "legs"),
        ("deer.json", "/root/states/2", "tail"),
    ];
    for (file, pointer, old) in cases {
        desk.act(Action::Open(desk.path(file)));
        desk.act(Action::Rename(pointer.to_owned(), "größe".to_owned()));
        desk.act(Command::Save);
        for ((name, _), (text, before)) in files.iter().zip(texts(&desk).iter().zip(&before)) {
            let checked = botchart::check(&desk.path(name).to_string_lossy(), &botchart::Disk);
            assert!(!checked.problems.has_errors(), "{old}: {}", checked.problems);
            // What may keep the old word: a file's name, and the uid that stands for the old path.
            let kept = [
                format!("{old}.json"),
                format!("\n  \"name\": \"{old}\""),
                format!("\"uid\": \"{old}"),
            ];
            let count = |text: &str| {
                kept.iter()
                    .fold(text.to_owned(), |text, kept| text.replace(kept, ""))
                    .matches(old)
                    .count()
            };
            assert_eq!(
                (count(text), text.matches("größe").count()),
                (0, count(before)),
                "{old} in {text}"
            );
        }
        desk.act(Command::Undo);
        desk.act(Command::Save);
        assert_eq!(texts(&desk), before, "{old}");
    }
}

#[test]
fn a_name_that_is_taken_or_cannot_be_spelt_is_refused() {
    let mut desk = Desk::sentry();
    for (pointer, name) in [
        ("/vars/sees", "range"),
        ("/vars/sees", "near"),
        ("/vars/sees", "two words"),
        ("/vars/sees", "true"),
        ("/root/states/0", "dead"),
        ("/root/states/0", "a/b"),
    ] {
        desk.act(Action::Rename(pointer.to_owned(), name.to_owned()));
        assert!(!desk.editor().has_unsaved_edits() && desk.shows("Dismiss"), "{name}");
    }
}

/// Trap 17.
#[test]
fn a_rename_in_a_subfolder_reaches_the_machine_above_that_uses_it() {
    let state = json!({ "name": "post", "machine": "parts/sentry.json", "params": { "reach": 9 } });
    let host = json!({ "format": 1, "name": "host", "root": { "states": [state] } });
    let folder = tempfile::tempdir().unwrap();
    let parts = folder.path().join("parts");
    std::fs::create_dir(&parts).unwrap();
    std::fs::write(folder.path().join("host.json"), host.to_string()).unwrap();
    std::fs::write(parts.join("sentry.json"), super::desk::sentry().to_string()).unwrap();
    let mut editor = crate::Editor::new();
    editor.open(&parts);
    editor.open(parts.join("sentry.json"));
    let mut desk = Desk::with(folder, editor);
    desk.act(Action::Rename("/vars/reach".to_owned(), "radius".to_owned()));
    desk.act(Command::Save);
    assert!(desk.text("host.json").contains(r#""radius": 9"#), "{}", desk.text("host.json"));
}

#[test]
fn quotes_in_a_new_name_stay_text() {
    let mut desk = Desk::sentry();
    // The test window has none of the system's fonts.
    desk.window.ctx.set_missing_glyph_policy(egui::MissingGlyphPolicy::Tofu);
    desk.act(Action::Rename(super::desk::SHOOT.to_owned(), r#"it's "on" \ 射撃"#.to_owned()));
    desk.act(Action::Rename(super::desk::SHOOT.to_owned(), "it's".to_owned()));
    assert_eq!(desk.at("/root/states/1/transitions/0/when"), r"!sees && !in('it\'s')");
    assert_eq!(desk.errors(), [""; 0]);
}
