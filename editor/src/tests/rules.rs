//! The list of rules and their verdicts.

use super::desk::{Desk, sentry};
use crate::commands::{Action, Command};
use crate::document::Edit;
use serde_json::json;

#[test]
fn rules_are_decided_in_the_background_and_a_broken_one_plays() {
    let mut machine = sentry();
    machine["rules"] = json!({
        "holds_fire": { "never": "firing && !in('shoot')" },
        "gives_up": { "never": "in('fight') && !sees", "for": 0.2 },
    });
    let mut desk = Desk::new(&[("sentry.json", machine)]);
    desk.act(Command::ShowRules);
    desk.wait_until(|desk| desk.shows("holds_fire: proved") && desk.shows("gives_up: broken"));
    assert!(desk.shows("Rules 1") && desk.shows("for more than 0.2 s"));

    desk.click("gives_up: broken");
    assert!(desk.editor().tabs.tab().unwrap().trial.is_some());

    desk.act(Action::Edit(vec![Edit::Set("/rules/gives_up/for".into(), json!(1))]));
    desk.wait_until(|desk| desk.shows("gives_up: proved"));
    assert!(!desk.shows("Rules 1"));
}
