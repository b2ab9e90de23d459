//! What an edit would have changed.

use botchart::record::Recorder;
use botchart::replay::{Difference, Recording, StandIns};
use botchart::script::{Options, Outcome};
use botchart::{Bindings, Crowd, Entity, Machine, Spawn, Who};
use botchart_tests::rig::machine;
use serde_json::json;

use super::night::{Night, wolves};

fn guard(when: &str) -> Machine {
    machine(json!({
        "vars": { "range": { "type": "float", "default": 99, "role": "input" } },
        "game": { "conditions": { "sees": {} } },
        "root": { "states": [
            { "name": "doze", "transitions": [{ "when": when, "to": "chase" }] }, { "name": "chase" }
        ] }
    }))
}

/// Bot N has the enemy at a range of 20 + N - tick, and sees it whenever it asks.
fn approach() -> Recording {
    let bindings = Bindings::new().condition("sees", |_: &(), _: Who, (): ()| true);
    let (recorded, recorder) = (guard("range < 10 && sees()"), Recorder::ring(1 << 20));
    let mut crowd = Crowd::new(&recorded, &bindings, 0).unwrap();
    crowd.record(&recorder);
    (0..3).for_each(|_| _ = crowd.spawn(&mut (), &Spawn::new()).unwrap());
    for tick in 1..=20 {
        crowd.write(recorded.var("range").unwrap(), |slot| (20 + slot - tick) as f32).unwrap();
        crowd.tick(&mut (), 0.1);
    }
    Recording::from_bytes(&recorder.to_bytes()).unwrap()
}

fn stand_in(recording: &Recording, edited: &Machine) -> StandIns {
    StandIns::new(recording, |_| edited.files().next().map(|(_, text)| Ok(text.to_owned())))
        .unwrap()
}

fn differences(when: &str) -> Vec<Difference> {
    let recording = approach();
    recording.compare(&stand_in(&recording, &guard(when))).differences
}

#[test]
fn each_bot_has_its_first_difference_and_those_of_one_transition_have_one_cause() {
    assert_eq!(differences("sees() && 10 > range").len(), 3, "it asks sooner");
    assert_eq!(differences("10 > range && sees()"), []);
    for (when, first) in [("range < 12", 9), ("range < 5 && sees()", 11)] {
        let found = differences(when);
        let ticks: Vec<_> = found.iter().map(|it| (it.entity.get().unwrap(), it.tick)).collect();
        assert_eq!(ticks, [(0, first), (1, first + 1), (2, first + 2)]);
        assert!(found.iter().all(|it| it.cause == found[0].cause && it.unanswered.is_none()));
        assert!(found[0].cause.contains("`doze` -> `chase`") && found[0].origin.is_some());
        assert_eq!(found[0].new.contains("chase"), first == 9, "{found:?}");
    }
}

#[test]
fn a_question_that_the_game_was_never_asked_ends_the_replay() {
    let found = &differences("range < 15 && sees()")[0];
    assert_eq!((found.tick, found.unanswered.as_deref()), (6, Some("sees()")));
}

#[test]
fn a_script_of_the_edited_bot_fails_on_the_recorded_machine() {
    let (recording, edited) = (approach(), guard("range < 12"));
    let script = recording.script(Entity::new(1), 5..=15, &stand_in(&recording, &edited)).unwrap();
    let passes =
        |it: &Machine| script.play(it, &[], &Options::default()).outcome == Outcome::Passed;
    assert!(passes(&edited) && !passes(&guard("range < 10 && sees()")));
}

#[test]
fn an_edit_that_decides_nothing_otherwise_finds_no_difference_in_a_rough_night() {
    for seed in 0..3 {
        let recorder = Recorder::ring(1 << 24);
        let mut night = Night::new(&wolves(), seed, 8, Some(&recorder));
        night.is_rough = true;
        night.play(80);
        let recording = Recording::from_bytes(&recorder.to_bytes()).unwrap();
        let mut edited = super::night::wolf(0.0);
        edited["vars"]["age"] = json!({ "type": "int" });
        edited["root"]["tick"] = json!(["age += 1"]);
        let found = recording.compare(&stand_in(&recording, &machine(edited))).differences;
        // The bolder version stands in for the one that was reloaded, too.
        let reloaded = recording.reloads().first().copied().unwrap_or(u64::MAX);
        assert!(found.iter().all(|it| it.tick >= reloaded), "seed {seed}: {found:?}");
    }
}
