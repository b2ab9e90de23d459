//! Rules in a match: those of its machines, and the scenario's own across bots.

use botchart_sandbox::World;
use serde_json::{Value as Json, json};

use crate::stage::{DUMMY, Play, files, load, refusal};

/// Bots that start to `fire` one after the other: the one at x = 1 after a second, and so on.
fn firing_line(teams: [&str; 4], rules: Json, bot_rules: Json) -> botchart_sandbox::Files {
    let spawn = |(x, team)| json!({ "team": team, "machine": "own.json", "at": [x, 0, 0] });
    let mut spawns: Vec<_> = (1..).zip(teams).map(spawn).collect();
    spawns.push(json!({ "team": "a", "machine": DUMMY, "at": [0, 0, 9] }));
    let mut files = files(json!({ "spawns": spawns, "bot_rules": bot_rules }));
    let states = json!([{ "name": "wait", "transitions": [{ "after": "home.x", "to": "fire" }] }, { "name": "fire" }]);
    let own = json!({ "format": 1, "name": "own", "use": ["sandbox.json"], "rules": rules, "root": { "states": states } });
    files.insert("own.json", own.to_string());
    files
}

/// Each breach in six seconds: the second, the rule, its file and the character.
fn breaches(files: &botchart_sandbox::Files) -> Vec<(u64, String, Option<String>, u32)> {
    let mut found = Vec::new();
    World::new(&load(files), 1).play(6, |world| {
        found.extend(world.breaches().map(|it| {
            (
                (world.tick() + 15) / 30,
                it.rule.to_owned(),
                it.file.map(str::to_owned),
                it.character.0,
            )
        }));
    });
    found
}

#[test]
fn a_machines_rule_is_asked_on_every_step() {
    let rules = json!({ "late": { "never": "in('wait')", "for": 3.2 } });
    let found = breaches(&firing_line(["a"; 4], rules, json!({})));
    assert_eq!(found, [(3, "late".to_owned(), Some("own.json".to_owned()), 3)]);
}

#[test]
fn a_rule_across_bots_counts_each_team_and_is_told_once() {
    let found = |teams, more: Json| {
        let mut rule = json!({ "at_most": 2, "when": "in('fire')" });
        rule.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        breaches(&firing_line(teams, json!({}), json!({ "few": rule })))
    };
    assert_eq!(found(["a"; 4], json!({})), [(3, "few".to_owned(), None, 2)]);
    assert_eq!(found(["a"; 4], json!({ "for": 2 })), [(5, "few".to_owned(), None, 3)]);
    assert_eq!(found(["a", "b", "a", "b"], json!({})), []);
    assert_eq!(found(["a"; 4], json!({ "team": "b" })), []);
}

#[test]
fn a_rule_that_fits_no_machine_or_team_is_refused_at_its_line() {
    for (rule, cause) in [
        (json!({ "at_most": 2, "when": "in('frie')" }), "frie"),
        (json!({ "at_most": 2, "when": "true", "team": "c" }), "no team `c`"),
        (json!({ "at_most": 2, "when": "true", "for": -1 }), "`for` must be"),
        (json!({ "when": "true" }), "at_most"),
    ] {
        let message = refusal(&firing_line(["a"; 4], json!({}), json!({ "few": rule })));
        assert!(message.contains("test.json:") && message.contains(cause), "{message}");
    }
}
