//! The list of rules and their verdicts.

use super::desk::{DEAD, Desk, FIGHT, SHOOT, sentry};
use crate::commands::{Action, Command};
use crate::document::Edit;
use serde_json::json;

/// The pointers of the boxes that the chart lights up.
fn lit(desk: &Desk) -> Vec<String> {
    let (tab, mut marks) =
        (desk.window.state().0.tabs.tab().unwrap(), crate::chart::Marks::default());
    let (live, chart) = (&tab.trial.as_ref().unwrap().live, &tab.view.chart);
    tab.overlay.as_ref().unwrap().mark(live, chart, false, &mut marks);
    let nodes = chart.nodes.iter().enumerate().filter(|it| marks.at((it.0, None)).is_active);
    nodes.map(|it| it.1.pointer.to_string()).collect()
}

#[test]
fn the_warning_of_a_dead_end_plays_the_way_there() {
    let mut desk = Desk::sentry();
    let never_taken = json!([{ "when": "firing", "to": "idle" }]);
    desk.act(Edit::Set(format!("{DEAD}/transitions").into(), never_taken));
    desk.act(Command::ShowProblems);
    desk.click("Play how");
    desk.wait_until(|desk| lit(desk) == [DEAD]);
    assert!(desk.shows("Lane on hit of Bot #0"));
}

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

    for button in ["gives_up: broken", "Play how gives_up breaks"] {
        desk.click(button);
        desk.wait_until(|desk| desk.shows("Bot #0: "));
        assert!(desk.shows(&format!("It breaks on tick {}.", desk.tick())), "{}", desk.tick());
        assert!(desk.shows("Lane state of Bot #0"));
        assert_eq!(lit(&desk), [FIGHT, SHOOT]);
        desk.act(Command::Try);
    }

    desk.act(Action::Edit(vec![Edit::Set("/rules/gives_up/for".into(), json!(1))]));
    desk.wait_until(|desk| desk.shows("gives_up: proved"));
    assert!(!desk.shows("Rules 1"));
}
