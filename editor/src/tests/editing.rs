//! Edits to the tree of states.

use super::desk::{AIM, DEAD, Desk, FIGHT, IDLE, sentry};
use crate::commands::{Action, Command};
use crate::document::Edit;
use botchart::script::{Options, Outcome, Script};
use botchart::{Bindings, Bot, Machine};
use serde_json::json;

/// Trap 18.
#[test]
fn a_copy_shares_nothing_and_points_inside_itself() {
    let mut machine = sentry();
    machine["root"]["states"][1]["uid"] = "f".into();
    machine["root"]["states"][1]["states"][0]["transitions"][0]["to"] = "/fight/shoot".into();
    let mut desk = Desk::new(&[("sentry.json", machine.clone())]);
    desk.select(FIGHT);
    desk.act(Command::Duplicate);
    assert_eq!(desk.at("/root/states/3/name"), "fight_2");
    assert_eq!(desk.at("/root/states/3/states/0/transitions/0/to"), "/fight_2/shoot");
    assert_eq!(desk.at("/root/states/3/transitions/0/to"), "idle");
    assert_ne!(desk.at("/root/states/3/uid"), "f");
    desk.act(Action::Rename { target: "/root/states/3/states/1".into(), name: "blast".to_owned() });
    assert_eq!(desk.at("/root/states/3/transitions/0/when"), "!sees && !in('blast')");
    assert_eq!(*desk.at(FIGHT), machine["root"]["states"][1]);
    assert_eq!(desk.errors(), [""; 0]);
}

#[test]
fn deleting_a_state_takes_the_arrows_to_it() {
    let mut desk = Desk::sentry();
    desk.select(DEAD);
    desk.act(Command::Delete);
    assert_eq!(*desk.at("/root/states/0/transitions"), json!([{ "when": "near", "to": "fight" }]));
}

#[test]
fn a_running_bot_stays_in_a_state_that_is_renamed_and_moved() {
    let mut desk = Desk::sentry();
    let machine = Machine::load(desk.path("sentry.json")).unwrap();
    let mut bot = Bot::new(&machine, &Bindings::new(), &mut (), 0).unwrap();
    bot.set(machine.var("sees").unwrap(), true).unwrap();
    bot.set(machine.var("range").unwrap(), 1.0_f32).unwrap();
    (0..12).for_each(|_| bot.tick(&mut (), 0.1));
    desk.act(Action::Rename { target: super::desk::SHOOT.into(), name: "blast".to_owned() });
    desk.act(Edit::Wrap(vec![FIGHT.into()]));
    desk.act(Command::Save);
    let edited = Machine::load(desk.path("sentry.json")).unwrap();
    bot.reload(&mut (), &edited).unwrap();
    assert!(bot.is_active(edited.state("group/fight/blast").unwrap()));
}

#[test]
fn an_extracted_state_behaves_as_before() {
    let mut machine = sentry();
    machine["vars"]["shots"] = json!({ "type": "int" });
    machine["root"]["states"][1]["states"][0]["transitions"][0] =
        json!({ "when": "range < reach / 2 && shots < 5", "to": "shoot", "do": ["shots += 1"] });
    let mut desk = Desk::new(&[("sentry.json", machine)]);
    desk.act(Action::ExtractState { state: FIGHT.into(), name: "duel".to_owned() });
    assert_eq!(
        (desk.at("/root/states/1/machine"), desk.at("/vars/shots")),
        (&json!("duel.json"), &json!(null))
    );
    desk.act(Command::Save);
    let lines = r#"{"set": {"sees": true, "range": 15}, "ticks": 3, "expect": {"active": ["fight/aim"]}}
        {"set": {"reach": 40}, "ticks": 1, "expect": {"active": ["fight/shoot"], "vars": {"firing": true}}}"#;
    let report = Script::parse("test", lines).unwrap().play(
        &Machine::load(desk.path("sentry.json")).unwrap(),
        &[],
        &Options::default(),
    );
    assert_eq!(report.outcome, Outcome::Passed, "{}", report.problems);
    desk.select(FIGHT);
    desk.act(Command::Enter);
    assert!(desk.shows("State aim") && desk.shows("Back to sentry"));
}

#[test]
fn a_state_whose_inside_leads_out_is_not_extracted() {
    let mut desk = Desk::sentry();
    desk.act(Edit::Connect { source: AIM.into(), target: IDLE.into() });
    desk.act(Action::ExtractState { state: FIGHT.into(), name: "duel".to_owned() });
    assert!(desk.shows("cannot reach outside") && desk.at("/root/states/1/machine").is_null());
}

#[test]
fn a_variant_overrides_a_param_and_replaces_a_state() {
    let mut desk = Desk::new(&[
        ("easy.json", json!({ "format": 1, "name": "easy", "base": "sentry.json" })),
        ("sentry.json", sentry()),
    ]);
    let slider =
        egui_kittest::kittest::Queryable::get_by_label(&desk.window, "reach slider").rect();
    desk.click_at(slider.center(), 1);
    assert!(desk.at("/params/reach").as_f64() > Some(20.0));
    desk.click("Replace a state of the base");
    desk.enter("dead");
    desk.click("On enter");
    desk.enter("firing = false");
    assert_eq!(*desk.at("/replace/dead"), json!({ "name": "dead", "enter": ["firing = false"] }));
    assert_eq!(desk.errors(), [""; 0]);
}
