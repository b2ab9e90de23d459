//! Queries, tokens, shared variables, curves, rules, the arguments of trees and the additions of variants, made without JSON.

use super::desk::{DEAD, Desk, FIGHT, IDLE, sentry};
use crate::commands::{Action, Command};
use crate::document::Edit;
use egui::{Event, Key, Modifiers, PointerButton, vec2};
use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};

const TARGET: &str = "/root/queries/target";

fn soldier() -> Value {
    json!({
        "format": 1, "name": "soldier",
        "vars": {
            "team": { "type": "text", "default": "red", "role": "param", "group": true },
            "focus": { "type": "entity", "shared": "team" },
        },
        "curves": { "near": [[0, 1], [30, 0]] },
        "tokens": { "attack": { "count": 2, "per": "team" } },
        "game": {
            "lists": { "enemies": { "args": ["within: float"], "item": { "who": "entity", "distance": "float", "place": "vec3" } } },
            "functions": { "threat": { "args": ["who: entity"], "returns": "float" } },
        },
        "root": {
            "queries": { "target": { "from": "enemies(30)", "where": "threat(it.who) > 0", "score": "near(it.distance)" } },
            "states": [
                { "name": "idle", "transitions": [{ "when": "found(target) && free(attack)", "to": "fight" }] },
                { "name": "fight", "claim": "attack", "enter": ["focus = target.who"], "task": "shoot(target.who)", "follow": true },
            ],
        },
    })
}

/// Types each piece into the field at `pointer`, and accepts the completion after it.
fn complete(desk: &mut Desk, pointer: &str, pieces: &[&str]) -> Value {
    desk.act(Action::Reveal(pointer.into()));
    for piece in pieces {
        desk.write(piece);
        desk.key(Key::Tab);
    }
    desk.at(pointer).clone()
}

fn rename(desk: &mut Desk, target: &str, name: &str) {
    desk.act(Action::Rename { target: target.into(), name: name.to_owned() });
}

#[test]
fn a_query_a_token_and_a_rule_are_made_in_forms() {
    let mut desk = Desk::sentry();
    desk.select(FIGHT);
    desk.click("Add query");
    desk.enter("foe");
    desk.click("From");
    desk.enter("enemies");
    desk.click("Declare the list enemies");
    desk.click("Where");
    desk.enter("it.who != none");
    assert_eq!(
        *desk.at("/root/states/1/queries"),
        json!({ "foe": { "from": "enemies", "where": "it.who != none" } })
    );
    desk.act(Action::Reveal(format!("{FIGHT}/claim").into()));
    desk.enter("attack");
    desk.click("Declare the token attack");
    desk.act(Command::ShowData);
    desk.click("Declare more…");
    desk.click("Rules to keep");
    desk.write("careful");
    desk.key(Key::Tab);
    desk.enter("firing && range > 99");
    desk.click("Assume");
    desk.enter("range >= 0");
    assert_eq!(*desk.at("/rules"), json!({ "careful": { "never": "firing && range > 99" } }));
    assert_eq!(
        (desk.at("/assume"), desk.at("/tokens")),
        (&json!(["range >= 0"]), &json!({ "attack": { "count": 1 } }))
    );
    assert_eq!(desk.errors(), [""; 0]);
    let fight = desk.view().chart.nodes.iter().find(|node| node.pointer == FIGHT).unwrap();
    let rows: Vec<_> = fight
        .card
        .rows
        .iter()
        .map(|row| row.text().split_whitespace().collect::<String>())
        .collect();
    assert_eq!(rows[..2], ["claimattack", "foefromenemieswhereit.who!=none"]);
}

#[test]
fn items_picks_lists_tokens_curves_and_groups_are_completed() {
    let mut desk = Desk::new(&[("soldier.json", soldier())]);
    let guard = "/root/states/0/transitions/0/when";
    for (pointer, pieces, expected) in [
        (format!("{TARGET}/score"), &["nea", "it.d"][..], "near(it.distance)"),
        (format!("{TARGET}/score"), &["thr", "it.w"], "threat(it.who)"),
        (format!("{TARGET}/score"), &["it.place."], "it.place.x"),
        (guard.to_owned(), &["foun", "t"], "found(target)"),
        (guard.to_owned(), &["fre", "a"], "free(attack)"),
        (guard.to_owned(), &["target.d"], "target.distance"),
        (format!("{FIGHT}/claim"), &["a"], "attack"),
        ("/tokens/attack/per".to_owned(), &["t"], "team"),
        (format!("{TARGET}/from"), &["en"], "enemies()"),
    ] {
        desk.act(Edit::Remove(pointer.as_str().into()));
        assert_eq!(complete(&mut desk, &pointer, pieces), expected);
        desk.key(Key::Enter);
    }
}

#[test]
fn renaming_reaches_queries_other_machines_and_scripts() {
    let mut other = soldier();
    other["root"] = json!({ "enter": ["focus = self"], "states": [{ "name": "a" }, { "name": "b", "claim": "attack" }] });
    let mut desk = Desk::new(&[("soldier.json", soldier()), ("other.json", other)]);
    let script = r#"{"set": {"enemies": [{"who": 4}], "threat": 1}, "expect": {"vars": {"target.who": 4}, "count": {"fight": 1}}}"#;
    std::fs::write(desk.path("soldier.jsonl"), script).unwrap();
    desk.act(Action::Open(desk.folder.path().to_owned()));
    desk.act(Action::Open(desk.path("soldier.json")));
    let names = [
        ("/game/lists/enemies/item/who", "who\"", "body"),
        ("/game/lists/enemies", "enemies", "foes"),
        ("/game/functions/threat", "threat", "danger"),
        (TARGET, "target", "prey"),
        ("/curves/near", "near", "close"),
        ("/tokens/attack", "attack", "turn"),
        ("/vars/focus", "focus", "marked"),
        ("/vars/team", "team", "side"),
        (FIGHT, "\"to\":\"fight", "battle"),
    ];
    for (pointer, old, new) in names {
        rename(&mut desk, pointer, new);
        assert!(!desk.document().to_string().contains(old), "{old}: {}", desk.document());
        assert_eq!(desk.errors(), [""; 0], "{old}");
    }
    desk.act(Command::Save);
    let expected = r#"{"set": {"foes": [{"body": 4}], "danger": 1}, "expect": {"vars": {"prey.body": 4}, "count": {"battle": 1}}}"#;
    assert_eq!(desk.text("soldier.jsonl").trim(), expected);
    let other = desk.text("other.json");
    assert!(
        other.contains("marked = self")
            && other.contains(r#""claim": "turn""#)
            && other.contains("enemies"),
        "{other}"
    );
}

#[test]
fn a_copy_takes_along_its_query_with_all_that_it_needs() {
    let mut desk = Desk::new(&[("soldier.json", soldier()), ("sentry.json", sentry())]);
    desk.select(FIGHT);
    let copied = desk.copy();
    desk.act(Action::Paste(copied.clone()));
    for part in ["/tokens", "/curves", "/vars", "/game", "/root/queries"] {
        assert_eq!(desk.at(part), soldier().pointer(part).unwrap());
    }
    desk.act(Action::Open(desk.path("sentry.json")));
    desk.act(Action::Paste(copied));
    assert_eq!(desk.errors(), [""; 0], "{}", desk.document());
    for part in [
        "/tokens",
        "/vars/focus",
        "/vars/team",
        "/game/lists",
        "/game/functions",
        "/curves",
        TARGET,
    ] {
        assert_eq!(desk.at(part), soldier().pointer(part).unwrap());
    }
}

#[test]
fn a_curve_is_drawn_with_the_mouse() {
    let mut desk = Desk::new(&[("soldier.json", soldier())]);
    desk.act(Action::Reveal("/curves/near".into()));
    let frame = desk.window.get_by_label("Plot of the curve").rect().shrink(14.0);
    let at = |x: f32, y: f32| frame.left_bottom() + vec2(x / 30.0, -y) * frame.size();
    desk.click_at(at(6.0, 0.2), 1);
    assert_eq!(*desk.at("/curves/near"), json!([[0, 1], [6, 0.2], [30, 0]]));
    desk.drag(at(6.0, 0.2), at(12.0, 0.9));
    desk.drag(at(20.0, 0.8), at(24.0, 0.5));
    assert_eq!(*desk.at("/curves/near"), json!([[0, 1], [12, 0.9], [24, 0.5], [30, 0]]));
    // No point gets past its neighbour.
    desk.drag(at(12.0, 0.9), at(29.0, 0.1));
    assert_eq!(desk.errors(), [""; 0]);
    let pos = at(24.0, 0.5);
    desk.window.hover_at(pos);
    for pressed in [true, false] {
        desk.window.event(Event::PointerButton {
            pos,
            button: PointerButton::Secondary,
            pressed,
            modifiers: Modifiers::NONE,
        });
    }
    desk.settle();
    desk.click("Remove Point 2");
    desk.click("Add a point");
    desk.click("To x");
    desk.enter("60");
    assert_eq!(*desk.at("/curves/near"), json!([[0, 1], [30, 0.5], [60, 0]]));
}

#[test]
fn a_tree_gets_an_argument_which_is_completed_given_and_renamed() {
    let mut file = sentry();
    file["trees"] = json!({ "rest": { "kind": "wait", "seconds": 1 } });
    file["root"]["states"][2]["tree"] = json!({ "kind": "subtree", "tree": "rest" });
    let mut desk = Desk::new(&[("sentry.json", file)]);
    desk.select("/trees/rest");
    desk.click("Add argument");
    desk.enter("length");
    assert_eq!(complete(&mut desk, "/trees/rest/seconds", &["range + leng"]), "range + length");
    desk.select(&format!("{DEAD}/tree"));
    desk.click("length");
    desk.enter("2");
    desk.select("/trees/rest");
    desk.click("Wrap in…");
    desk.click("succeed");
    for name in ["span", "range"] {
        rename(&mut desk, "/trees/rest/args/0", name);
    }
    rename(&mut desk, "/vars/range", "span");
    let rest = json!({ "kind": "succeed", "args": ["span: float"], "children": [{ "kind": "wait", "seconds": "range + span" }] });
    assert_eq!(
        (desk.at("/trees/rest"), desk.at("/root/states/2/tree/with")),
        (&rest, &json!({ "span": 2 }))
    );
    assert_eq!(desk.errors(), [""; 0]);
}

#[test]
fn a_parallel_node_is_given_a_number_to_need() {
    let mut desk = Desk::sentry();
    let tree = format!("{DEAD}/tree");
    desk.act(Edit::Set(
        tree.as_str().into(),
        json!({ "kind": "parallel", "children": ["a()", "b()", "c()"] }),
    ));
    desk.select(&tree);
    desk.click("Needs");
    desk.click("2");
    assert_eq!(desk.at(&tree)["need"], 2);
}

#[test]
fn a_variant_adds_states_and_transitions_which_follow_its_base() {
    let variant = json!({ "format": 1, "name": "shy", "base": "sentry.json" });
    let mut desk = Desk::new(&[("shy.json", variant), ("sentry.json", sentry())]);
    for path in ["/idle", "/fight"] {
        desk.select("");
        desk.click("Add to a state of the base");
        desk.enter(path);
    }
    desk.click("Add a state or a layer");
    desk.enter("duck");
    let (idle, duck) = ("/add/~1idle", "/add/~1fight/states/0");
    desk.act(Edit::Connect { source: idle.into(), target: duck.into() });
    desk.act(Edit::Connect { source: duck.into(), target: idle.into() });
    desk.act(Edit::Set("/add/~1fight/before".into(), "shoot".into()));
    // The base has five arrows.
    assert_eq!((desk.errors(), desk.view().chart.arrows.len()), (Vec::new(), 5 + 2));
    let before = desk.document().clone();
    rename(&mut desk, idle, "other");
    assert_eq!(*desk.document(), before);
    desk.key(Key::Escape);
    desk.act(Command::Save);

    desk.act(Action::Open(desk.path("sentry.json")));
    rename(&mut desk, IDLE, "calm");
    rename(&mut desk, "/root/states/1/states/1", "fire");
    desk.act(Action::Open(desk.path("shy.json")));
    assert_eq!(desk.errors(), [""; 0], "{}", desk.document());
    assert_eq!(*desk.at("/add/~1calm"), json!({ "transitions": [{ "to": "duck" }] }));
    assert_eq!(desk.at("/add/~1fight/before"), "fire");
    desk.act(Edit::Delete(vec!["/add/~1calm".into()]));
    assert_eq!(*desk.at(&format!("{duck}/transitions")), json!([{ "to": "calm" }]));
}

#[test]
fn a_guard_that_reads_the_item_cannot_become_a_named_condition() {
    let mut desk = Desk::new(&[("soldier.json", soldier())]);
    desk.act(Action::ExtractCondition {
        guard: format!("{TARGET}/where").into(),
        name: "dangerous".to_owned(),
    });
    assert!(desk.shows("A named condition cannot use `it`."));
    assert_eq!(*desk.document(), soldier());
}
