//! What the editor says and offers where a machine is unfinished.

use super::desk::{DEAD, Desk, IDLE, sentry};
use crate::commands::{Action, Command, Link};
use crate::document::Edit;
use crate::project::wording;
use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};

const GUARD: &str = "/root/states/0/transitions/0/when";

fn pick(desk: &mut Desk, command: Command, choice: &str) {
    desk.act(command);
    desk.enter(choice);
}

#[test]
fn an_unknown_name_is_declared_in_any_role_with_the_type_that_its_uses_need() {
    let mut desk = Desk::sentry();
    for (guard, name, role, expected) in [
        ("range < limit", "limit", "param", json!({ "type": "float", "role": "param" })),
        ("distance(here, home) < 3", "here", "input", json!({ "type": "vec3", "role": "input" })),
        ("distance(here, home) < 3", "home", "variable", json!({ "type": "vec3" })),
        ("foe != none", "foe", "input", json!({ "type": "entity", "role": "input" })),
        ("weapon == ''", "weapon", "input", json!({ "type": "text", "role": "input" })),
        ("sees && !tired", "tired", "variable", json!({ "type": "bool" })),
    ] {
        desk.act(Action::Create(Edit::Set(GUARD.into(), guard.into()), GUARD.into()));
        desk.click(&format!("Declare {name} as {role}"));
        assert_eq!(*desk.at(&format!("/vars/{name}")), expected, "{guard}");
    }
    assert_eq!(desk.errors(), [""; 0]);
    desk.act(Edit::Set("/root/states/1/states/0/transitions/0/after".into(), "patience".into()));
    desk.press(Modifiers::COMMAND, Key::Period);
    desk.enter("patience as param");
    assert_eq!(*desk.at("/vars/patience"), json!({ "type": "float", "role": "param" }));
    desk.act(Action::Create(Edit::Set(GUARD.into(), "urge(range) > 0.5".into()), GUARD.into()));
    desk.click("Draw the curve urge");
    assert!(desk.shows("Plot of the curve") && desk.errors().is_empty());
}

#[test]
fn libraries_are_offered_as_libraries_and_machines_as_machines() {
    let senses = json!({ "format": 1, "kind": "library", "name": "senses", "vars": { "hears": { "type": "bool", "role": "input" } } });
    let yard = json!({ "format": 1, "name": "yard", "spawns": [] });
    let files = [
        ("sentry.json", sentry()),
        ("senses.json", senses),
        ("dog.json", sentry()),
        ("yard.json", yard),
    ];
    let mut desk = Desk::new(&files);
    let offered = |desk: &Desk| {
        let names = ["senses.json", "dog.json", "yard.json"].into_iter();
        Vec::from_iter(names.filter(|name| desk.window.query_by_label(name).is_some()))
    };
    desk.click("Libraries");
    assert_eq!(offered(&desk), ["senses.json"]);
    desk.act(Action::Reveal(format!("{DEAD}/machine").into()));
    assert_eq!(offered(&desk), ["dog.json"]);

    desk.act(Action::Create(Edit::Set(GUARD.into(), "hears".into()), GUARD.into()));
    desk.click("Use the library senses.json");
    assert_eq!((desk.at("/use"), desk.errors()), (&json!(["senses.json"]), Vec::new()));
}

#[test]
fn remedies_name_the_editors_controls_and_no_keys() {
    let state = |state: Value| ("/root/states/2", state);
    let way = |way: Value| ("/root/states/0/transitions/0", way);
    let mut desk = Desk::sentry();
    desk.act(Edit::Set("/game".into(), json!({ "tasks": { "rise": {} } })));
    for ((at, value), expected) in [
        (way(json!({ "when": "zzz", "to": "fight" })), "on the Data page, as a param"),
        (way(json!({ "on": "success", "to": "fight" })), "on the Data page, under Events"),
        (way(json!({ "for": 1, "to": "fight" })), "“True for” needs a “When”"),
        (way(json!({ "result": "any", "to": "fight" })), "press + Tree or + Schedule"),
        (way(json!({ "when": "free(zzz)", "to": "fight" })), "Declare more… › Tokens"),
        (state(json!({ "name": "dead" })), "tick its More… › Dead end"),
        (state(json!({ "name": "dead", "task": "rise()" })), "“On result” set to"),
        (state(json!({ "name": "dead", "task": "zzz()" })), "The game's tasks"),
        (state(json!({ "name": "dead", "weight": 2 })), "“Choose” set to random"),
        (
            state(json!({ "name": "dead", "tree": { "kind": "subtree", "tree": "zzz" } })),
            "Named trees",
        ),
        (("/tokens/turn", json!({ "per": "sees" })), "“Group” ticked"),
        (("/root/states/3", json!({ "name": "task" })), "`task`"),
    ] {
        desk.act(Edit::Set(at.into(), value.clone()));
        let tab = desk.window.state().0.tabs.tab().unwrap();
        let review = &tab.reviewer.review;
        let texts = review.own_problems().flat_map(|it| wording::of(it, review, &tab.view.outline));
        let text = Vec::from_iter(texts).join("\n");
        let quoted = text.split('`').skip(1).step_by(2).filter(|word| *word != "task");
        let mut keys = quoted
            .filter(|it| it.contains('"') || botchart::format::Record::File.key(it).is_some());
        assert!(text.contains(expected) && keys.next().is_none(), "{value}: {text}");
        if !expected.contains("Dead end") {
            desk.act(Command::Undo);
        }
    }
}

#[test]
fn the_first_arrow_from_a_state_with_a_task_is_for_success_until_another_trigger_is_typed() {
    let mut desk = Desk::sentry();
    desk.act(Edit::Set(format!("{DEAD}/task").into(), "rise()".into()));
    for guard in ["sees", "", ""] {
        desk.act(Action::Link(Link::From(DEAD.into()), IDLE.into()));
        desk.enter(guard);
    }
    let expected = json!([{ "to": "idle", "when": "sees" }, { "to": "idle", "result": "success" }, { "to": "idle" }]);
    assert_eq!(*desk.at(&format!("{DEAD}/transitions")), expected);
    desk.act(Action::Reveal(format!("{DEAD}/transitions/1/when").into()));
    desk.enter("sees");
    assert_eq!(desk.at(&format!("{DEAD}/transitions/1/result")), "success");
}

#[test]
fn every_field_and_declaration_is_reached_by_typing_its_name() {
    let mut desk = Desk::sentry();
    pick(&mut desk, Command::Declare, "param");
    desk.enter("count");
    pick(&mut desk, Command::SetField, "Type: int");
    pick(&mut desk, Command::SetField, "Default");
    desk.enter("7");
    assert_eq!(
        *desk.at("/vars/count"),
        json!({ "type": "int", "default": 7, "role": "param", "min": 0, "max": 10 })
    );
    pick(&mut desk, Command::SetField, "Type: vec3");
    assert_eq!(*desk.at("/vars/count"), json!({ "type": "vec3", "role": "param" }));

    desk.select(DEAD);
    pick(&mut desk, Command::SetField, "Dead end");
    pick(&mut desk, Command::SetField, "Cooldown");
    desk.enter("3");
    pick(&mut desk, Command::SetField, "Add step: task");
    desk.enter("fall()");
    pick(&mut desk, Command::SetField, "Wrap in: timeout");
    desk.enter("2");
    let steps = json!([{ "kind": "timeout", "seconds": 2, "children": ["fall()"] }]);
    assert_eq!(
        *desk.at(DEAD),
        json!({ "name": "dead", "end": true, "cooldown": 3, "schedule": { "steps": steps } })
    );
}
