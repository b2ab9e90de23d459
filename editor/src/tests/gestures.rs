//! The canvas, by mouse and by keyboard.

use super::desk::{AIM, DEAD, Desk, FIGHT, IDLE};
use crate::commands::Command;
use egui::{Event, Key, Modifiers, vec2};
use serde_json::json;

fn paths(desk: &Desk) -> Vec<&str> {
    desk.view().outline.states.iter().skip(1).map(|state| state.path.as_str()).collect()
}

#[test]
fn a_double_click_adds_a_state_where_the_mouse_is() {
    let mut desk = Desk::sentry();
    let spot = desk.on_screen("/root").left_top() - vec2(60.0, 40.0);
    desk.click_at(spot, 2);
    desk.enter("patrol");
    assert_eq!(desk.at("/root/states/3/name"), "patrol");
    assert!(desk.on_screen("/root/states/3").contains(spot));
}

#[test]
fn dragging_from_the_handle_connects_and_asks_for_the_guard() {
    let mut desk = Desk::sentry();
    desk.drag(desk.on_screen(DEAD).right_center(), desk.rect("State idle").center());
    desk.enter("sees");
    assert_eq!(*desk.at("/root/states/2/transitions"), json!([{ "to": "idle", "when": "sees" }]));
}

#[test]
fn dragging_an_arrow_into_empty_space_makes_a_state() {
    let mut desk = Desk::sentry();
    desk.drag(
        desk.on_screen(DEAD).right_center(),
        desk.on_screen("/root").center_bottom() + vec2(0.0, 60.0),
    );
    desk.enter("ghost");
    desk.enter("sees");
    assert_eq!(desk.at("/root/states/2/transitions/0/when"), "sees");
    assert_eq!(
        (desk.at("/root/states/2/transitions/0/to"), desk.at("/root/states/3/name")),
        (&json!("ghost"), &json!("ghost"))
    );
}

#[test]
fn dragging_a_state_into_another_nests_it_and_the_parent_grows() {
    let mut desk = Desk::sentry();
    desk.drag(
        desk.rect("State dead").center(),
        desk.on_screen(FIGHT).right_bottom() - vec2(12.0, 12.0),
    );
    assert_eq!(paths(&desk), ["idle", "fight", "fight/aim", "fight/shoot", "fight/dead"]);
    assert_eq!(desk.at("/root/states/1/states/2/uid"), "dead");
    assert!(desk.on_screen(FIGHT).contains_rect(desk.on_screen("/root/states/1/states/2")));
    assert_eq!(desk.errors(), [""; 0]);
}

#[test]
fn moving_a_state_snaps_and_touches_only_the_layout() {
    let mut desk = Desk::sentry();
    let (logic, before) = (
        desk.at("/root").clone(),
        desk.view().chart.position(desk.view().chart.node_at(DEAD).unwrap()),
    );
    let from = desk.rect("State dead").center();
    desk.drag(from, from + vec2(3.0, 297.0));
    assert_eq!(*desk.at("/root"), logic);
    assert_eq!(
        *desk.at("/layout/states/~1dead"),
        json!({ "x": before.x as i64, "y": before.y as i64 + 300 })
    );
}

/// Trap 21.
#[test]
fn transitions_are_shown_in_their_order_of_priority_and_can_be_dragged() {
    let mut desk = Desk::sentry();
    let rows =
        |desk: &Desk| [0, 1].map(|index| desk.on_screen(&format!("{IDLE}/transitions/{index}")));
    assert_eq!(rows(&desk)[0], desk.rect("when near → fight"));
    assert!(rows(&desk)[0].bottom() <= rows(&desk)[1].top());
    desk.drag(rows(&desk)[1].center(), rows(&desk)[0].center());
    assert_eq!(desk.at("/root/states/0/transitions/0/on"), "hit");
    assert_eq!(rows(&desk)[1], desk.rect("when near → fight"));
    desk.press(Modifiers::ALT, Key::ArrowDown);
    assert_eq!(desk.at("/root/states/0/transitions/1/on"), "hit");
}

#[test]
fn either_end_of_an_arrow_can_be_reconnected() {
    let mut desk = Desk::sentry();
    let view = desk.view();
    let arrow = view
        .chart
        .arrows
        .iter()
        .find(|arrow| view.chart.row_of(arrow).pointer == "/root/states/0/transitions/1")
        .unwrap();
    let [before, tip] =
        [2, 1].map(|back| view.camera.transform * arrow.points[arrow.points.len() - back]);
    desk.drag(tip + (before - tip).normalized() * 6.0, desk.rect("State fight/aim").center());
    assert_eq!(desk.at("/root/states/0/transitions/1/to"), "aim");
    desk.drag(
        desk.on_screen("/root/states/0/transitions/1").center(),
        desk.rect("State dead").center(),
    );
    assert_eq!(desk.at("/root/states/2/transitions/0/on"), "hit");
}

#[test]
fn a_box_selects_and_the_selection_can_be_wrapped() {
    let mut desk = Desk::sentry();
    let all = desk.on_screen("/root").expand(10.0);
    desk.drag(all.left_top(), all.right_bottom());
    assert_eq!(desk.view().selection, [IDLE, FIGHT, DEAD]);
    desk.press(Modifiers::COMMAND, Key::G);
    desk.enter("alive");
    assert_eq!(
        paths(&desk),
        [
            "alive",
            "alive/idle",
            "alive/fight",
            "alive/fight/aim",
            "alive/fight/shoot",
            "alive/dead"
        ]
    );
    assert_eq!(desk.errors(), [""; 0]);
}

#[test]
fn states_are_copied_between_files_with_what_they_use() {
    let mut desk = Desk::new(&[
        ("sentry.json", super::desk::sentry()),
        ("empty.json", json!({ "format": 1, "name": "empty", "root": {} })),
    ]);
    desk.select(FIGHT);
    let copied = desk.copy();
    desk.click("empty");
    desk.window.event(Event::Paste(copied));
    desk.settle();
    assert_eq!(paths(&desk), ["fight", "fight/aim", "fight/shoot"]);
    assert_eq!(
        desk.at("/vars").as_object().unwrap().keys().collect::<Vec<_>>(),
        ["sees", "firing"]
    );
}

#[test]
fn collapsing_and_opening_a_state() {
    let mut desk = Desk::sentry();
    desk.select(FIGHT);
    desk.key(Key::C);
    assert!(desk.view().chart.node_at(AIM).is_none());
    desk.click_at(desk.rect("State fight").center(), 2);
    assert!(desk.view().chart.node_at(AIM).is_some() && desk.view().chart.node_at(IDLE).is_none());
    desk.click("Back to sentry");
    assert!(desk.view().chart.node_at(IDLE).is_some());
}

#[test]
fn two_layers_can_be_built_with_the_keyboard_alone() {
    let mut desk = Desk::new(&[]);
    desk.press(Modifiers::COMMAND, Key::N);
    desk.enter("empty");
    desk.enter("bot");
    for (key, name) in [(Key::L, "legs"), (Key::N, "stand"), (Key::N, "run")] {
        desk.key(key);
        desk.enter(name);
    }
    desk.key(Key::T);
    desk.enter("sta");
    desk.enter("time_in_state > 2");
    (0..2).for_each(|_| desk.key(Key::Escape));
    desk.press(Modifiers::COMMAND, Key::K);
    desk.enter("add layer");
    desk.enter("arms");
    desk.press(Modifiers::COMMAND, Key::S);
    assert_eq!(paths(&desk), ["legs", "legs/stand", "legs/run", "arms"]);
    assert_eq!(
        *desk.at("/root/states/0/states/1/transitions"),
        json!([{ "to": "stand", "when": "time_in_state > 2" }])
    );
    assert!(botchart::Machine::load(desk.path("bot.json")).is_ok());
}

#[test]
fn keys_that_come_in_one_slow_frame_do_what_they_would_one_by_one() {
    let mut desk = Desk::sentry();
    desk.select(DEAD);
    desk.type_fast("ncold\ntidle\nne\t\n");
    assert_eq!(paths(&desk), ["idle", "fight", "fight/aim", "fight/shoot", "dead", "cold"]);
    assert_eq!(*desk.at("/root/states/3/transitions"), json!([{ "to": "idle", "when": "near" }]));
}

#[test]
fn search_finds_a_statement() {
    let mut desk = Desk::sentry();
    desk.press(Modifiers::COMMAND, Key::F);
    desk.enter("firing false");
    assert_eq!(desk.view().selection, [super::desk::SHOOT]);
}

#[test]
fn every_command_is_safe_on_every_selection() {
    let opens_a_dialog =
        [Command::Open, Command::OpenFolder, Command::SaveAs, Command::Export, Command::Close];
    for selection in ["", FIGHT, "/root/states/0/transitions/1", "/vars/reach"] {
        let mut desk = Desk::sentry();
        for command in Command::ALL.iter().filter(|command| !opens_a_dialog.contains(command)) {
            desk.editor().perform(crate::document::Edit::Select(selection.into()).into());
            desk.editor().perform((*command).into());
            desk.window.step();
            while desk.editor().tabs.workspace.next_step(false).is_some() {
                desk.editor().perform(Command::Undo.into());
            }
            assert_eq!(*desk.document(), super::desk::sentry(), "{command:?} on {selection}");
        }
    }
}

#[test]
fn an_idle_editor_does_not_repaint() {
    let mut desk = Desk::sentry();
    desk.click_at(desk.rect("State idle").center(), 1);
    desk.window.remove_cursor();
    // A test's window has turned this off, and a real one has not.
    desk.window.ctx.all_styles_mut(|style| style.visuals.text_cursor.blink = true);
    // On the canvas, and then in a field.
    for key in [Key::F, Key::E] {
        desk.key(key);
        desk.window.run_steps(100);
        assert_eq!(
            desk.window.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay,
            std::time::Duration::MAX
        );
    }
}
