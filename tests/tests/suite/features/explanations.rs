use botchart::Verdict;
use botchart_tests::rig::Rig;
use serde_json::{Value as Json, json};

use super::inputs;

fn watched(root: Json) -> Rig {
    let mut rig =
        Rig::new(json!({ "vars": inputs("float", &["x"]), "events": { "go": {} }, "root": root }));
    rig.bot.watch(true);
    rig
}

/// Of the drawn transitions, in document order.
fn verdicts(rig: &Rig) -> Vec<Verdict> {
    let drawn = rig.machine().transitions().iter().filter(|transition| transition.is_drawn);
    drawn.map(|transition| rig.bot.trace().unwrap().explain(transition.id)).collect()
}

/// Each as `picked <- child: standing; ...`.
fn choices(rig: &Rig) -> Vec<String> {
    let name = |state: botchart::StateId| rig.machine().states()[state.index()].name.as_str();
    let describe = |choice: botchart::Choice| {
        let children =
            choice.children.iter().map(|(child, why)| format!("{}: {why}", name(*child)));
        format!("{} <- {}", choice.picked.map_or("", name), children.collect::<Vec<_>>().join("; "))
    };
    rig.bot.trace().unwrap().choices().into_iter().map(describe).collect()
}

#[test]
fn timers_tell_what_is_left() {
    let mut rig = watched(json!({ "transitions": [
        { "after": 1, "do": ["a()"] }, { "every": 0.4, "do": ["b()"] }, { "when": "x == 0", "for": 2, "do": ["c()"] },
        { "cooldown": 3, "do": ["d()"] }, { "after": 0.1, "do": ["e()"] }
    ] }));
    let words: Vec<String> = verdicts(rig.ticks(5)).iter().map(Verdict::to_string).collect();
    assert_eq!(
        words,
        [
            "its timer had 0.5 s to go",
            "its timer had 0.3 s to go",
            "its timer had 1.5 s to go",
            "a cooldown had 2.6 s to go",
            "it had already fired since its source was entered",
        ]
    );
    assert!(
        matches!(verdicts(&rig)[0], Verdict::Waiting { seconds } if (seconds - 0.5).abs() < 1e-4)
    );
}

#[test]
fn an_enabled_transition_names_the_one_that_beat_it() {
    let mut rig = watched(json!({
        "transitions": [{ "when": "x > 5", "to": "c" }, { "when": "x > 4", "to": "a" }],
        "states": [
            { "name": "a", "transitions": [{ "when": "x > 2", "to": "b" }, { "when": "x > 1", "to": "c" }] },
            { "name": "b" }, { "name": "c" }
        ]
    }));
    let ids: Vec<_> = rig.machine().transitions().iter().map(|transition| transition.id).collect();
    let lost = |index: usize| Verdict::Lost { to: ids[index] };
    assert_eq!(
        verdicts(rig.clone().set("x", 4.5).tick())[1..],
        [Verdict::Holds, Verdict::Fired, lost(2)]
    );
    assert_eq!(verdicts(rig.set("x", 9.0).tick()), [Verdict::Fired, lost(0), lost(0), lost(0)]);
    assert_eq!(verdicts(rig.tick())[..3], [Verdict::Holds, lost(0), Verdict::SourceInactive]);
    assert_eq!(lost(0).describe(rig.machine()), "the transition from `/` to `c` won");
}

#[test]
fn a_transition_that_a_commitment_holds_back_names_the_state() {
    let mut rig = watched(json!({
        "transitions": [{ "when": "x > 0", "to": "b" }],
        "states": [{ "name": "a", "commit": 0.3 }, { "name": "b" }]
    }));
    let committed = Verdict::Committed { state: rig.machine().state("a").unwrap() };
    assert_eq!(committed.describe(rig.machine()), "`a` was committed");
    assert_eq!(verdicts(rig.set("x", 1.0).ticks(2)), [committed]);
    assert_eq!(verdicts(rig.tick()), [Verdict::Fired]);
}

#[test]
fn a_transition_tells_what_it_waits_for() {
    let mut rig = watched(json!({ "think": 1000, "task": "walk()", "transitions": [
        { "on": "go", "do": ["a()"] }, { "result": "success", "do": ["b()"] }, { "do": ["c()"] }
    ] }));
    assert_eq!(verdicts(rig.ticks(2)), [Verdict::NoEvent, Verdict::NoResult, Verdict::NotThinking]);
}

#[test]
fn a_choice_tells_how_each_child_stood() {
    let chooser = |rule: &str, key: &str, merits: [Json; 2]| {
        let mut root = json!({ "choose": rule, "states": [
            { "name": "a", "when": "x > 1", "cooldown": 1, "task": "walk()" }, { "name": "b", "when": "x > 0" }
        ] });
        for (index, merit) in merits.into_iter().enumerate().filter(|_| !key.is_empty()) {
            root["states"][index][key] = merit;
        }
        watched(root)
    };
    let mut rig = chooser("first", "", [json!(0), json!(0)]);
    assert_eq!(choices(rig.tick()), [" <- a: this was false: x 0 > 1; b: this was false: x 0 > 0"]);
    assert_eq!(choices(rig.set("x", 2.0).tick()), ["a <- a: it was eligible"]);
    assert_eq!(choices(rig.tick()), [""; 0]);
    assert_eq!(
        choices(rig.end("walk", botchart::Status::Success)),
        ["b <- a: a cooldown had 1 s to go; b: it was eligible"]
    );
    let mut rig = chooser("best", "score", [json!(1.5), json!("x")]);
    assert_eq!(
        choices(rig.set("x", 2.0).tick()),
        ["b <- a: its score was 1.5; b: its score was 2"]
    );
    let mut rig = chooser("random", "weight", [json!("x - 2"), json!(3)]);
    assert_eq!(
        choices(rig.set("x", 2.0).tick()),
        ["b <- a: its weight was 0; b: its weight was 3"]
    );
}

#[test]
fn a_transition_says_that_the_task_ended_the_other_way() {
    let work = json!({ "name": "work", "task": "a()", "transitions": [{ "result": "success", "to": "rest" }] });
    let mut rig = Rig::new(json!({ "root": { "states": [work, { "name": "rest" }] } }));
    rig.bot.watch(true);
    assert_eq!(verdicts(rig.tick()), [Verdict::NoResult]);
    rig.end("a", botchart::Status::Failure);
    assert_eq!(verdicts(rig.ticks(3)), [Verdict::OtherResult { has_succeeded: false }]);
}
