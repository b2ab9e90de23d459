//! A replay comes to what the game came to.

use botchart::record::{Figure, Recorder};
use botchart::replay::{Recording, Replay, StandIns};
use botchart::script::{Options, Outcome, Script};
use botchart::{Bindings, Crowd, Entity, Machine, Spawn, Value, Who};
use botchart_tests::generate::Dice;
use botchart_tests::rig::machine;
use botchart_tests::trial::seeds;
use serde_json::json;

use super::night::{Night, random, replayed, wolves};

const ROOMY: usize = 64 << 20;

/// Random machines, and now and then the wolves.
fn nights(count: u64) -> impl Iterator<Item = (u64, Vec<Machine>)> {
    seeds(count)
        .filter_map(|seed| Some((seed, if seed % 5 == 0 { wolves() } else { random(seed)? })))
}

#[track_caller]
fn assert_replays(recording: &Recording, night: &Night, seed: u64) {
    let (mut replay, mut dice) = (Replay::default(), Dice::new(&[seed]));
    let check = |replay: &Replay, how: &str| {
        let (tick, found) = (replay.tick(), replayed(replay));
        let expected = &night.accounts[tick as usize - 1];
        assert!(
            found.keys().eq(expected.keys()),
            "seed {seed}, {how} tick {tick}: {:?} {:?}",
            found.keys(),
            expected.keys()
        );
        for (entity, bot) in found {
            assert_eq!(bot, expected[&entity], "seed {seed}, {how} tick {tick}, bot {entity}");
        }
    };
    while replay.step(recording) {
        check(&replay, "step to");
    }
    assert_eq!(replay.tick() as usize, night.accounts.len(), "seed {seed}");
    for _ in 0..4 {
        replay.watch(Some(Entity::new(dice.below(5) as u64)));
        replay.seek(recording, dice.any(recording.ticks()).unwrap());
        check(&replay, "seek to");
    }
    assert!(replay.problems().is_empty(), "seed {seed}: {:?}", replay.problems());
}

#[test]
fn recording_changes_nothing_and_a_replay_has_every_bot_at_every_tick() {
    for (seed, versions) in nights(25) {
        let (recorder, bots) = (Recorder::ring(ROOMY), if seed % 20 == 5 { 150 } else { 6 });
        let [plain, recorded] = [None, Some(&recorder)].map(|recorder| {
            let mut night = Night::new(&versions, seed, bots, recorder);
            night.is_rough = seed % 2 == 0;
            night.play(40);
            night
        });
        assert_eq!(plain.population.hash(), recorded.population.hash(), "seed {seed}");
        let recording = Recording::from_bytes(&recorder.to_bytes()).unwrap();
        assert_eq!(recording.ticks(), 1..=40, "seed {seed}");
        assert_replays(&recording, &recorded, seed);
        let comparison = recording.compare(&StandIns::default());
        assert!(comparison.differences.is_empty(), "seed {seed}: {comparison:?}");
    }
}

#[test]
fn a_ring_keeps_its_last_ticks_within_its_bytes() {
    let recorder = Recorder::ring(200_000);
    let mut night = Night::new(&wolves(), 1, 8, Some(&recorder));
    night.play(400);
    let (bytes, error) = (recorder.to_bytes(), recorder.error());
    assert!(bytes.len() < 210_000 && error.is_none(), "{} bytes, {error:?}", bytes.len());
    let recording = Recording::from_bytes(&bytes).unwrap();
    assert!((100..390).contains(recording.ticks().start()), "{:?}", recording.ticks());
    assert_replays(&recording, &night, 1);
}

#[test]
fn a_tail_gives_a_recording_that_grows_and_can_forget() {
    let recorder = Recorder::ring(ROOMY);
    let (mut night, mut tail) = (Night::new(&wolves(), 2, 4, Some(&recorder)), recorder.tail());
    let (mut recording, mut replay) = (Recording::default(), Replay::default());
    for _ in 0..50 {
        night.play(7);
        recording.extend(&tail.read()).unwrap();
        while replay.step(&recording) {}
        assert_eq!(Some(&replayed(&replay)), night.accounts.last());
    }
    recording.forget_before(330);
    assert!((300..=330).contains(recording.ticks().start()), "{:?}", recording.ticks());
    assert_replays(&recording, &night, 2);
}

#[test]
fn the_script_of_any_stretch_of_a_bot_passes() {
    for (seed, versions) in nights(15) {
        let (recorder, mut dice) = (Recorder::ring(ROOMY), Dice::new(&[seed]));
        Night::new(&versions, seed, 5, Some(&recorder)).play(30);
        let recording = Recording::from_bytes(&recorder.to_bytes()).unwrap();
        for life in recording.lives() {
            let first =
                if dice.chance(50) { life.first } else { life.first + dice.below(9) as u64 };
            if first > life.last.unwrap_or(30) {
                continue;
            }
            let text = recording.script(life.entity, first..=30, &StandIns::default());
            let text = text.unwrap_or_else(|it| panic!("seed {seed}, {life:?}: {it}")).to_string();
            let script = Script::parse("kept.jsonl", &text).unwrap();
            let report = script.play(&versions[0], &[], &Options::default());
            assert!(
                report.outcome == Outcome::Passed,
                "seed {seed}, {life:?}: {}\n{text}",
                report.problems
            );
        }
    }
}

#[test]
fn a_replay_explains_a_bot_that_nobody_watched_and_tells_what_was_not_asked() {
    let guard = machine(json!({
        "vars": { "near": { "type": "bool", "role": "input" } },
        "game": { "conditions": { "sees": {} } },
        "root": { "states": [
            { "name": "doze", "transitions": [{ "when": "near && sees()", "to": "chase" }] },
            { "name": "chase" }
        ] }
    }));
    let bindings = Bindings::new().condition("sees", |sees: &bool, _: Who, (): ()| *sees);
    let (mut crowd, recorder) = (Crowd::new(&guard, &bindings, 0).unwrap(), Recorder::ring(ROOMY));
    crowd.record(&recorder);
    let bot = crowd.spawn(&mut false, &Spawn::new().entity(Entity::new(7))).unwrap();
    recorder.name(Entity::new(7), "Olga");
    recorder.draw("wall", Some(Figure::Line([0.0; 3], [1.0; 3])));
    for (step, (near, mut sees)) in
        [(false, true), (true, false), (true, true)].into_iter().enumerate()
    {
        crowd.set(bot, guard.var("near").unwrap(), near).unwrap();
        crowd.tick(&mut sees, 0.1);
        recorder.place(Entity::new(7), [step as f32, 0.0, -2.5]);
    }

    let (recording, mut replay) =
        (Recording::from_bytes(&recorder.to_bytes()).unwrap(), Replay::default());
    replay.watch(Some(Entity::new(7)));
    for (tick, answer) in [(3, Some(true)), (1, None), (2, Some(false))] {
        replay.seek(&recording, tick);
        let (trace, scene) = (replay.trace().unwrap(), replay.scene());
        assert_eq!(
            trace.answers(),
            [(answer.map_or("sees", |_| "sees()").to_owned(), answer.map(Value::Bool))],
            "tick {tick}"
        );
        assert_eq!(trace.explain(guard.transitions()[0].id) == botchart::Verdict::Fired, tick == 3);
        assert_eq!((scene.name(Entity::new(7)), scene.figures().count()), (Some("Olga"), 1));
        assert_eq!(
            Vec::from_iter(scene.places()),
            [(Entity::new(7), [tick as f32 - 1.0, 0.0, -2.5])]
        );
    }
}
