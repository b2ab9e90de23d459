//! Trap 17: a rename updates every reference, in expressions and in other files, as one step of undo.

use super::desk::Desk;
use crate::commands::{Action, Command};
use botchart::outline::{Declaration, Outline, child, entries, items};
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

/// A file, a pointer there, and the name that stands at it.
const NAMES: [(&str, &str, &str); 16] = [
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

#[test]
fn every_kind_of_name_is_renamed_everywhere_and_undone_at_once() {
    let files = project();
    let mut desk = Desk::new(&files);
    let texts = |desk: &Desk| files.iter().map(|(name, _)| desk.text(name)).collect::<Vec<_>>();
    let before = texts(&desk);
    for (file, pointer, old) in NAMES {
        desk.act(Action::Open(desk.path(file)));
        desk.act(Action::Rename { target: pointer.into(), name: "größe".to_owned() });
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
        desk.act(Action::Rename { target: pointer.into(), name: name.to_owned() });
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
    desk.act(Action::Rename { target: "/vars/reach".into(), name: "radius".to_owned() });
    desk.act(Command::Save);
    assert!(desk.text("host.json").contains(r#""radius": 9"#), "{}", desk.text("host.json"));
}

#[test]
fn quotes_in_a_new_name_stay_text() {
    let mut desk = Desk::sentry();
    // The test window has none of the system's fonts.
    desk.window.ctx.set_missing_glyph_policy(egui::MissingGlyphPolicy::Tofu);
    desk.act(Action::Rename {
        target: super::desk::SHOOT.into(),
        name: r#"it's "on" \ 射撃"#.to_owned(),
    });
    desk.act(Action::Rename { target: super::desk::SHOOT.into(), name: "it's".to_owned() });
    assert_eq!(desk.at("/root/states/1/transitions/0/when"), r"!sees && !in('it\'s')");
    assert_eq!(desk.errors(), [""; 0]);
}

fn rename(desk: &mut Desk, file: &str, pointer: &str, name: &str) {
    desk.act(Action::Open(desk.path(file)));
    desk.act(Action::Rename { target: pointer.into(), name: name.to_owned() });
}

fn machine(mut keys: Value) -> Value {
    (keys["format"], keys["name"]) = (1.into(), "m".into());
    keys
}

fn read(desk: &mut Desk, file: &str, pointer: &str) -> Value {
    desk.act(Action::Open(desk.path(file)));
    desk.at(pointer).clone()
}

#[test]
fn an_enums_value_is_renamed_only_where_it_is_that_value() {
    let document = |hold: &str| {
        let statements = [
            format!(
                "say('hold'); label = 'hold'; pose = 'hold'; order = '{hold}'; obey('{hold}', 'hold')"
            ),
            format!(
                "raise('hold', what: '{hold}', words: 'hold'); send('hold') to '{hold}' after 1 as 'hold'"
            ),
            format!("if (in('hold') ? '{hold}' : 'go') == order {{ cancel('hold') }}"),
        ];
        machine(json!({
            "enums": { "Order": [hold, "go"], "Pose": ["hold", "drop"] },
            "vars": {
                "order": { "type": "Order", "default": hold, "group": true },
                "pose": { "type": "Pose", "default": "hold" },
                "label": { "type": "text", "default": "hold" },
            },
            "events": { "hold": { "what": "Order", "words": "text" } },
            "game": { "actions": { "say": { "args": ["words: text"] }, "obey": { "args": ["order: Order", "pose: Pose"] } } },
            "trees": { "spare": { "kind": "condition", "when": format!("'{hold}' == order && label != 'hold'") } },
            "root": { "states": [{ "name": "hold", "enter": statements }] },
        }))
    };
    let mut desk = Desk::new(&[("m.json", document("hold"))]);
    assert_eq!(desk.errors(), [""; 0]);
    rename(&mut desk, "m.json", "/enums/Order/0", "stay");
    assert_eq!(*desk.document(), document("stay"));
}

#[test]
fn a_name_is_renamed_only_in_its_own_kind() {
    let document = |[action, field, peer]: [&str; 3]| {
        machine(json!({
            "vars": { "x": { "type": "vec3" } }, "peers": { peer: "float" },
            "events": { "a": { field: "float" }, "b": { "x": "float" } },
            "game": { "actions": { action: {} }, "tasks": { "x": {} } },
            "root": { "task": "x()", "transitions": [
                { "on": "a", "when": format!("event.{field} > x.x + self.{peer}"), "do": [format!("{action}(); raise('a', {field}: 1); raise('b', x: 1)")] },
            ] },
        }))
    };
    let mut desk = Desk::new(&[("m.json", document(["x"; 3]))]);
    for (pointer, name) in [("/game/actions/x", "p"), ("/events/a/x", "q"), ("/peers/x", "r")] {
        rename(&mut desk, "m.json", pointer, name);
    }
    assert_eq!(*desk.document(), document(["p", "q", "r"]));
}

const SCRIPT: &str = r#"{"spawn": {"legs.pace": 3, "mood": "angry"}, "ticks": 1, "expect": {"active": ["eyes", "legs/doze", "tail/wag"]}}

{"set": {"range": 1},   "ticks": 30, "send": [{"event": "hit", "amount": 9}], "expect": {"tasks": ["sprint(\"angry\")"]}}
{"expect": {"vars": {"legs.stamina": 1, "eyes.fear": 10, "mood": "angry"}, "when": "close && in('dash') && legs.pace > 0 && mood == 'angry'"}}
{"finish": {"sprint('angry')": "success"}, "send": ["hit"], "ticks": 1}
"#;
const SCENARIO: &str = r#"{"format": 1, "name": "s", "teams": [], "spawns": [
    {"machine": "deer.json",  "params": {"legs.pace": 1}}, {"machine": "other.json", "params": {"legs.pace": 1}}]}"#;

/// What goes wrong in a script.
fn failure(machine: &std::path::Path, script: &std::path::Path) -> Option<String> {
    use botchart::script::{Options, Outcome, Script};
    let (machine, text) =
        (botchart::Machine::load(machine), botchart::files::read(script).unwrap());
    let script = Script::parse(&script.to_string_lossy(), &text).unwrap();
    match machine.map(|machine| script.play(&machine, &botchart::Disk, &Options::default())) {
        Ok(report) => (report.outcome != Outcome::Passed).then(|| report.problems.to_string()),
        Err(problems) => Some(problems.to_string()),
    }
}

fn passes(desk: &Desk, machine: &str, script: &str) {
    assert_eq!(failure(&desk.path(machine), &desk.path(script)), None);
}

#[test]
fn every_kind_of_name_is_renamed_in_scripts_and_scenarios() {
    let mut desk = Desk::new(&project());
    std::fs::write(desk.path("deer.run.jsonl"), SCRIPT).unwrap();
    std::fs::write(desk.path("meadow.json"), SCENARIO).unwrap();
    passes(&desk, "deer.json", "deer.run.jsonl");
    for (file, pointer, old) in NAMES {
        rename(&mut desk, file, pointer, "größe");
        assert!(!desk.shows("could not be searched"), "{old}");
        desk.act(Command::Save);
        assert_eq!(desk.text("deer.run.jsonl"), SCRIPT.replace(old, "größe"));
        assert_eq!(desk.text("meadow.json"), SCENARIO.replacen(old, "größe", 1));
        passes(&desk, "deer.json", "deer.run.jsonl");
        desk.act(Command::Undo);
        desk.act(Command::Save);
        assert_eq!([desk.text("deer.run.jsonl"), desk.text("meadow.json")], [SCRIPT, SCENARIO]);
    }
}

#[test]
fn a_script_follows_states_that_move_or_get_a_namesake() {
    let mut desk = Desk::sentry();
    let script = r#"{"set": {"sees": true, "range": 1}, "ticks": 1, "expect": {"active": ["aim"], "when": "in('/fight/aim')"}}"#;
    std::fs::write(desk.path("sentry.jsonl"), script).unwrap();
    desk.act(crate::document::Edit::Wrap(vec![super::desk::FIGHT.into()]));
    rename(&mut desk, "sentry.json", super::desk::DEAD, "aim");
    desk.act(Command::Save);
    assert_eq!(
        desk.text("sentry.jsonl"),
        script.replace("[\"aim", "[\"fight/aim").replace("'/", "'/group/")
    );
    passes(&desk, "sentry.json", "sentry.jsonl");
}

#[test]
fn a_script_is_renamed_only_while_it_plays_that_machine() {
    let mut desk =
        Desk::new(&[("sentry.json", super::desk::sentry()), ("other.json", super::desk::sentry())]);
    let script =
        "{\"set\": {\"sees\": true}}\n{\"reload\": \"other.json\", \"set\": {\"sees\": true}}\n";
    std::fs::write(desk.path("sentry.jsonl"), script).unwrap();
    rename(&mut desk, "sentry.json", "/vars/sees", "spots");
    desk.act(Command::Save);
    assert_eq!(desk.text("sentry.jsonl"), script.replacen("sees", "spots", 1));
}

#[test]
fn scenarios_are_found_beside_the_machines_and_where_the_host_says() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    let scenario = r#"{"spawns": [{"machine": "sentry.json", "params": {"reach": 1}}]}"#;
    let places = [
        ("scenarios/a.json", true),
        ("game/scenarios/b.json", true),
        ("far/c.json", true),
        ("e.json", true),
        ("old/scenarios/d.json", false),
    ];
    places.iter().for_each(|(name, _)| write(name, scenario));
    for name in ["machines/sentry.json", "old/machines/sentry.json"] {
        write(name, &super::desk::sentry().to_string());
    }
    let mut editor = crate::Editor::new();
    editor.open(folder.path().join("machines"));
    editor.include(folder.path().join("far/c.json"));
    let mut desk = Desk::with(folder, editor);
    rename(&mut desk, "machines/sentry.json", "/vars/reach", "radius");
    desk.act(Command::Save);
    for (name, is_reached) in places {
        assert_eq!(desk.text(name).contains("radius"), is_reached, "{name}");
    }
}

#[test]
fn a_scenario_finds_the_only_machine_of_its_name_in_any_folder() {
    let mut desk = Desk::new(&[(
        "yard.json",
        json!({ "spawns": [{ "machine": "sentry.json", "params": { "reach": 1 } }] }),
    )]);
    let add = |desk: &Desk, folder: &str| {
        std::fs::create_dir(desk.path(folder)).unwrap();
        std::fs::write(desk.path(folder).join("sentry.json"), super::desk::sentry().to_string())
            .unwrap();
    };
    add(&desk, "bots");
    rename(&mut desk, "bots/sentry.json", "/vars/reach", "radius");
    desk.act(Command::Save);
    assert!(desk.text("yard.json").contains("radius"));
    add(&desk, "old");
    rename(&mut desk, "bots/sentry.json", "/vars/radius", "far");
    assert!(desk.shows("old name: ../yard.json."));
}

#[test]
fn files_that_could_not_be_searched_are_named() {
    let broken = machine(json!({ "base": "sentry.json", "conditions": { "far": "reach < (" } }));
    let mut desk = Desk::new(&[("sentry.json", super::desk::sentry()), ("variant.json", broken)]);
    for (name, text) in [
        ("cut.json", r#"{"params": {"reach": "#),
        ("sentry.cut.jsonl", r#"{"set": {"reach": "#),
        ("stray.jsonl", r#"{"set": {"reach": 1}}"#),
        ("unrelated.json", r#"{"reached": "#),
    ] {
        std::fs::write(desk.path(name), text).unwrap();
    }
    std::fs::create_dir_all(desk.path("1/2/3/4/5/6")).unwrap();
    rename(&mut desk, "sentry.json", "/vars/reach", "radius");
    assert!(
        desk.shows("old name: 1/2/3/4/5/6, cut.json, sentry.cut.jsonl, stray.jsonl, variant.json.")
    );
}

#[test]
fn what_bots_match_by_name_is_renamed_in_all_of_them() {
    let bot = |[event, field, variable, value]: [&str; 4], is_sender: bool| {
        let work = match is_sender {
            true => {
                json!({ "enter": [format!("send('{event}', {field}: '{value}') to self; raise('own')")] })
            }
            false => {
                json!({ "transitions": [{ "on": event, "when": format!("event.{field} == '{value}' && self.{variable} > 0") }] })
            }
        };
        let (section, declared) = if is_sender {
            ("vars", json!({ "type": "int", "published": true }))
        } else {
            ("peers", json!("int"))
        };
        machine(
            json!({ "enums": { "Way": [value] }, "events": { event: { field: "Way" }, "own": {} }, section: { variable: declared }, "root": work }),
        )
    };
    let old = ["howl", "way", "health", "north"];
    let mut desk = Desk::new(&[("wolf.json", bot(old, true)), ("sheep.json", bot(old, false))]);
    for (pointer, name) in [
        ("/events/howl/way", "b"),
        ("/events/howl", "a"),
        ("/vars/health", "c"),
        ("/enums/Way/0", "d"),
        ("/events/own", "e"),
    ] {
        rename(&mut desk, "wolf.json", pointer, name);
    }
    assert_eq!(read(&mut desk, "sheep.json", ""), bot(["a", "b", "c", "d"], false));
}

#[test]
fn wildcards_allowances_and_overridden_trees_follow() {
    let wait = json!({ "kind": "wait", "seconds": 1 });
    let base = machine(json!({
        "allow": ["unused:spare"], "conditions": { "spare": "true" }, "events": { "hit.head": {} }, "trees": { "rest": wait },
        "root": { "tree": { "kind": "subtree", "tree": "rest" }, "transitions": [{ "on": "hit.*" }] },
    }));
    let variant = machine(json!({ "base": "base.json", "trees": { "rest": wait } }));
    let mut desk = Desk::new(&[("base.json", base), ("variant.json", variant)]);
    for (pointer, name) in
        [("/conditions/spare", "extra"), ("/events/hit.head", "ouch"), ("/trees/rest", "nap")]
    {
        rename(&mut desk, "base.json", pointer, name);
    }
    assert_eq!(
        (desk.at("/allow/0"), desk.at("/root/transitions/0/on")),
        (&json!("unused:extra"), &json!(["hit.*", "ouch"]))
    );
    assert_eq!(read(&mut desk, "variant.json", "/trees"), json!({ "nap": wait }));
}

#[test]
fn a_module_is_renamed_in_each_machine_that_shares_a_file_which_names_it() {
    let mut files = project();
    files.push(("elk.json", files[0].1.clone()));
    let mut desk = Desk::new(&files);
    let alone =
        r#"{"set": {"legs.pace": 1}, "expect": {"when": "legs.pace == 1 && !is_on('legs')"}}"#;
    std::fs::write(desk.path("eyes.jsonl"), alone).unwrap();
    rename(&mut desk, "deer.json", "/root/states/1", "feet");
    desk.act(Command::Save);
    assert_eq!(desk.text("eyes.jsonl"), alone.replace("legs", "feet"));
    let deer = desk.document().clone();
    assert_eq!((read(&mut desk, "elk.json", ""), desk.errors()), (deer, vec![]));
}

#[test]
fn renaming_a_variants_state_leaves_its_base_alone() {
    let variant =
        machine(json!({ "base": "sentry.json", "replace": { "dead": { "name": "dead" } } }));
    let mut desk = Desk::new(&[("variant.json", variant), ("sentry.json", super::desk::sentry())]);
    rename(&mut desk, "variant.json", "/replace/dead", "down");
    assert_eq!(desk.at("/replace/dead/name"), "down");
    assert_eq!(read(&mut desk, "sentry.json", ""), super::desk::sentry());
}

#[test]
fn a_name_that_another_file_of_the_bot_has_is_refused() {
    let mut files = project();
    files[3].1["events"] = json!({ "stub": {} });
    files[3].1["conditions"] = json!({ "tired": "true" });
    let mut desk = Desk::new(&files);
    for (file, pointer, name) in [
        ("legs.json", "/vars/pace", "range"),
        ("legs.json", "/events/stub", "hit"),
        ("legs.json", "/conditions/tired", "close"),
        ("senses.json", "/vars/range", "stamina"),
        ("deer.json", "/root/states/1", "two words"),
    ] {
        rename(&mut desk, file, pointer, name);
        assert!(!desk.editor().has_unsaved_edits() && desk.shows("Dismiss"), "{name}");
    }
}

/// `BOTCHART_FUZZ` sets the number of renames.
#[test]
fn the_shipped_scripts_pass_after_any_rename() {
    use crate::workspace::{Listing, Snapshot};
    let (shipped, folder) = (super::desk::shipped(), tempfile::tempdir().unwrap());
    let Listing { files, scripts, .. } = Listing::of(&shipped);
    let copy_of = |path: &std::path::Path| folder.path().join(path.strip_prefix(&shipped).unwrap());
    for path in files.iter().chain(&scripts) {
        std::fs::create_dir_all(copy_of(path).parent().unwrap()).unwrap();
        std::fs::copy(path, copy_of(path)).unwrap();
    }
    let mut names = Vec::new();
    for path in &files {
        let document = Snapshot::default().document(path).unwrap();
        let mut pointers: Vec<_> =
            Outline::new(&document).states.into_iter().skip(1).map(|it| it.pointer).collect();
        for Declaration { pointer: at, value, .. } in Declaration::all_in(&document) {
            pointers.extend((0..items(&value).len()).map(|index| child(&at, index)));
            pointers.extend(
                entries(&value).filter(|_| at.starts_with("/events/")).map(|it| child(&at, it.0)),
            );
            pointers.push(at);
        }
        names.extend(pointers.into_iter().map(|pointer| (copy_of(path), pointer)));
    }
    let mut editor = crate::Editor::new();
    editor.open(folder.path());
    let rounds = std::env::var("BOTCHART_FUZZ").map_or(4, |rounds| rounds.parse().unwrap());
    for (path, pointer) in
        (0..rounds.min(names.len())).map(|round| &names[round * 1009 % names.len()])
    {
        let module = pointer.strip_prefix("/vars/").and_then(|name| name.rsplit_once('.'));
        let name = module.map_or("größe".to_owned(), |(module, _)| format!("{module}.größe"));
        editor.open(path);
        editor.perform(Action::Rename { target: pointer.clone(), name });
        assert!(editor.has_unsaved_edits(), "{pointer} in {} was refused", path.display());
        editor.save_all();
        for script in scripts.iter().map(|script| copy_of(script)) {
            let stem = script.file_name().unwrap().to_str().unwrap().split('.').next().unwrap();
            let failure = failure(&script.with_file_name(format!("{stem}.json")), &script);
            assert_eq!(failure, None, "{pointer} in {}", path.display());
        }
        editor.perform(Command::Undo.into());
        editor.save_all();
    }
}

#[test]
fn a_recording_beside_a_machine_is_not_taken_for_its_script() {
    let mut desk = Desk::sentry();
    let recording = "{\"kind\":\"recording\"}\n{\"set\":{\"sees\":true}}\n";
    std::fs::write(desk.path("sentry.fight.jsonl"), recording).unwrap();
    desk.act(Action::Rename { target: "/vars/sees".into(), name: "spots".to_owned() });
    desk.act(Command::SaveAll);
    assert!(desk.text("sentry.json").contains("spots"));
    assert_eq!(desk.text("sentry.fight.jsonl"), recording);
}
