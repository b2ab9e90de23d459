//! Text that is meant for a field never becomes commands.

use super::desk::{DEAD, Desk, IDLE, sentry};
use crate::commands::{Action, Command};
use crate::document::Edit;
use egui::{Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId};
use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};

/// As commands these letters would add a state, a layer and a reaction.
const LETTERS: &str = "nlr";

fn machine() -> Value {
    let mut machine = sentry();
    machine["root"]["states"][0]["meters"] = json!({ "alarm": { "while": "sees" } });
    machine["root"]["states"][2]["enter"] = json!(["firing = true", "firing = false"]);
    machine["vars"]["label"] = json!({ "type": "text", "default": "a" });
    machine["enums"] = json!({ "Mood": ["calm", "angry"] });
    machine["peers"] = json!({ "health": "float" });
    machine["trees"] = json!({ "rest": { "kind": "wait", "seconds": 1 } });
    machine["game"] = json!({ "actions": { "say": {} } });
    let host = json!({ "name": "part", "machine": "part.json", "inputs": { "near": "sees" } });
    machine["root"]["states"].as_array_mut().unwrap().push(host);
    machine
}

fn desk() -> Desk {
    let part = json!({ "format": 1, "name": "part", "vars": { "near": { "type": "bool", "role": "input" } }, "root": {} });
    Desk::new(&[("sentry.json", machine()), ("part.json", part)])
}

fn focus(desk: &mut Desk, pointer: &str) {
    desk.act(Action::Reveal(pointer.into()));
}

fn states(desk: &Desk) -> usize {
    desk.view().outline.states.len()
}

#[test]
fn tab_after_any_rename_leads_to_the_next_field() {
    let cases = [
        ("/root/states/0/meters/alarm", 1, "/root/states/0/meters/fear/while"),
        ("/conditions/near", 1, "/conditions/fear"),
        ("/peers/health", 1, "/peers/fear"),
        ("/events/hit/amount", 1, "/events/hit/fear"),
        ("/root/states/3/inputs/near", 1, "/root/states/3/inputs/fear"),
        ("/game/actions/say", 1, "/game/actions/fear/args/0"),
        ("/vars/label", 2, "/vars/fear/default"),
        ("/trees/rest", 2, "/trees/fear/seconds"),
        ("/events/hit", 2, "/events/fear/nlr"),
        ("/enums/Mood", 2, "/enums/fear/0"),
    ];
    for (name, tabs, next) in cases {
        let mut desk = desk();
        let before = states(&desk);
        focus(&mut desk, name);
        desk.type_fast(&format!("fear{}{LETTERS}\t", "\t".repeat(tabs)));
        let written = desk
            .document()
            .pointer(next)
            .unwrap_or_else(|| panic!("no {next}: {}", desk.document()));
        assert!(next.ends_with(LETTERS) || written == LETTERS, "{next} is {written}");
        assert_eq!(states(&desk), before, "{name}");
    }
}

#[test]
fn tab_after_a_name_on_the_chart_leads_to_the_inspector() {
    let mut desk = desk();
    desk.select(DEAD);
    desk.type_fast("ncold\trun\n");
    assert_eq!(
        (desk.at("/root/states/4/name"), desk.at("/root/states/4/task")),
        (&json!("cold"), &json!("run"))
    );
}

#[test]
fn a_click_after_a_rename_acts_on_what_was_renamed() {
    let mut desk = desk();
    focus(&mut desk, "/vars/firing");
    desk.write("shoots");
    desk.window.get_by_role_and_label(egui::accesskit::Role::CheckBox, "firing").click();
    desk.settle();
    assert!(desk.at("/vars/firing").is_null() && desk.at("/vars/shoots/default") == true);

    focus(&mut desk, "/root/states/0/meters/alarm");
    desk.write("fear");
    desk.click("Fill");
    desk.type_fast("2");
    assert_eq!(
        *desk.at("/root/states/0/meters"),
        json!({ "fear": { "while": "sees", "fill": 2 } })
    );

    focus(&mut desk, "/vars/sees");
    desk.write("spots");
    desk.click("Run");
    assert!(desk.at("/vars/spots").is_object());
}

#[test]
fn a_name_goes_to_its_own_file_when_another_tab_is_clicked() {
    let mut desk = desk();
    desk.act(Action::Open(desk.path("part.json")));
    focus(&mut desk, "/vars/near");
    desk.write("close");
    desk.click("sentry.json");
    assert_eq!(*desk.at("/root/states/3/inputs"), json!({ "close": "sees" }));
}

#[test]
fn a_refused_name_stays_in_its_field() {
    let mut desk = desk();
    focus(&mut desk, "/vars/sees");
    desk.type_fast("range\nr\n");
    assert!(desk.at("/vars/ranger").is_object(), "{}", desk.at("/vars"));
    desk.select(IDLE);
    desk.key(Key::F2);
    desk.type_fast("dead\nly\n");
    assert_eq!((desk.at("/root/states/0/name"), states(&desk)), (&json!("deadly"), 7));
}

#[test]
fn a_save_or_another_window_does_not_take_the_keyboard() {
    let mut desk = desk();
    focus(&mut desk, "/vars/sees");
    desk.write("sp");
    desk.press(Modifiers::COMMAND, Key::S);
    assert!(desk.text("sentry.json").contains("\"sp\""));
    desk.type_fast("otter\n");
    assert!(desk.at("/vars/spotter").is_object());

    desk.select(IDLE);
    desk.key(Key::F2);
    desk.write("wa");
    for has_focus in [false, true] {
        desk.window.input_mut().focused = has_focus;
        desk.settle();
    }
    desk.type_fast("nder\n");
    assert_eq!(desk.at("/root/states/0/name"), "wander");
}

#[test]
fn the_line_after_an_emptied_one_keeps_the_keyboard() {
    let mut desk = desk();
    focus(&mut desk, "/root/states/2/enter/0");
    desk.key(Key::Backspace);
    desk.type_fast("\tsay()");
    assert_eq!(*desk.at("/root/states/2/enter"), json!(["say()"]));
}

#[test]
fn keys_for_a_field_that_has_gone_do_nothing_until_escape() {
    let ways: [fn(&mut Desk); 3] = [
        |desk| desk.press(Modifiers::COMMAND, Key::Z),
        |desk| desk.act(Edit::Remove("/root/states/2/transitions".into())),
        |desk| desk.act(Action::Open(desk.path("part.json"))),
    ];
    for take_away in ways {
        let mut desk = desk();
        desk.select(DEAD);
        desk.key(Key::R);
        take_away(&mut desk);
        desk.settle();
        let before = desk.document().clone();
        desk.type_fast(LETTERS);
        assert!(*desk.document() == before && desk.shows("The field has gone"));
        desk.key(Key::Escape);
        desk.key(Key::N);
        assert_ne!(*desk.document(), before);
    }
}

#[test]
fn keys_for_a_field_that_cannot_open_do_nothing() {
    let mut desk = desk();
    desk.type_fast(&format!("m{LETTERS}\n"));
    assert!(!desk.editor().has_unsaved_edits());
    desk.key(Key::N);
    assert!(desk.editor().has_unsaved_edits());
}

#[test]
fn the_chart_has_the_keys_again_after_a_picker_or_a_question() {
    for (key, leave) in [(Key::F, Key::Escape), (Key::F, Key::Enter), (Key::W, Key::Escape)] {
        let mut desk = desk();
        desk.act(Edit::Remove("/peers".into()));
        desk.press(Modifiers::COMMAND, key);
        desk.key(leave);
        let before = states(&desk);
        desk.key(Key::N);
        assert_eq!(states(&desk), before + 1, "{key:?} {leave:?}");
    }
}

/// Closes the window while it is minimised, and says whether it came back.
fn close_is_cancelled(desk: &mut Desk) -> bool {
    let mut input = egui::RawInput::default();
    let viewport = input.viewports.entry(ViewportId::ROOT).or_default();
    (viewport.minimized, viewport.events) = (Some(true), vec![ViewportEvent::Close]);
    let ctx = desk.window.ctx.clone();
    let output = ctx.run_logic(&input, |ctx| desk.editor().keep_edits_safe(ctx));
    desk.settle();
    let sent = output.viewport_commands.get(&ViewportId::ROOT).cloned().unwrap_or_default();
    [ViewportCommand::CancelClose, ViewportCommand::Minimized(false)]
        .iter()
        .all(|it| sent.contains(it))
}

#[test]
fn closing_a_hidden_window_brings_it_back_to_ask() {
    let mut desk = Desk::sentry();
    desk.act(Command::AddState);
    assert!(close_is_cancelled(&mut desk) && desk.shows("Save the edits to sentry.json?"));
}

#[test]
fn closing_asks_about_a_name_that_is_typed_and_not_entered() {
    let on_canvas: fn(&mut Desk) = |desk| {
        desk.select(DEAD);
        desk.key(Key::F2);
    };
    for open_field in [on_canvas, |desk| focus(desk, "/vars/sees")] {
        let mut desk = Desk::sentry();
        open_field(&mut desk);
        assert!(!close_is_cancelled(&mut desk), "nothing was typed");

        let mut desk = Desk::sentry();
        open_field(&mut desk);
        desk.write("gone");
        assert!(close_is_cancelled(&mut desk));
        desk.click("Save");
        assert!(desk.text("sentry.json").contains("\"gone\""));

        // A name that is refused keeps the window open once, to say why.
        let mut desk = Desk::sentry();
        open_field(&mut desk);
        desk.write("a/b");
        assert!(close_is_cancelled(&mut desk) && desk.shows("cannot be"));
        assert!(!close_is_cancelled(&mut desk));
    }
}
