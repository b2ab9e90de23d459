//! Recordings on disk, whole and otherwise.

use botchart::record::Recorder;
use botchart::replay::{Recording, Replay, StandIns};
use botchart::{Bindings, Crowd, Entity, Spawn};
use botchart_tests::generate::Dice;
use botchart_tests::rig::machine;
use botchart_tests::trial::seeds;
use serde_json::json;

use super::night::{Night, replayed, wolves};

/// In many pieces, as a file is written.
fn rough_night(seed: u64) -> (Vec<u8>, Night) {
    let recorder = Recorder::ring(1 << 24);
    let (mut night, mut tail) = (Night::new(&wolves(), seed, 4, Some(&recorder)), recorder.tail());
    night.is_rough = true;
    ((0..12).flat_map(|_| (night.play(5), tail.read()).1).collect(), night)
}

#[test]
fn a_file_has_all_when_the_recorder_is_flushed_or_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("night.botrec");
    let recorder = Recorder::to_file(&path).unwrap();
    let mut night = Night::new(&wolves(), 0, 4, Some(&recorder));
    night.play(20);
    recorder.flush().unwrap();
    assert_eq!(Recording::open(&path).unwrap().ticks(), 1..=20);
    let last = night.play(5).accounts.pop();
    drop((night, recorder));
    let (recording, mut replay) = (Recording::open(&path).unwrap(), Replay::default());
    replay.seek(&recording, 25);
    assert_eq!(Some(replayed(&replay)), last);

    // An earlier recording is replaced, and nothing else is.
    drop(Recorder::to_file(&path).unwrap());
    std::fs::write(&path, "my notes").unwrap();
    assert!(Recorder::to_file(&path).is_err() && Recorder::ring(99).save(&path).is_err());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "my notes");
}

#[test]
fn a_broken_rule_saves_the_ring() {
    let sleeper = machine(json!({
        "rules": { "wakes": { "never": "in('doze')", "for": 1 } },
        "root": { "states": [{ "name": "doze" }] }
    }));
    let (folder, recorder) = (tempfile::tempdir().unwrap(), Recorder::ring(1 << 20));
    let path = folder.path().join("fault.botrec");
    let mut crowd = Crowd::new(&sleeper, &Bindings::new(), 0).unwrap();
    crowd.check_rules(true);
    crowd.record(&recorder);
    recorder.save_on_fault(&path).unwrap();
    crowd.spawn(&mut (), &Spawn::new().entity(Entity::new(4))).unwrap();
    let mut ticks = 0;
    while crowd.faults().is_empty() {
        assert!(!path.exists() && ticks < 20);
        crowd.tick(&mut (), 0.25);
        ticks += 1;
    }
    crowd.tick(&mut (), 0.25);
    recorder.flush().unwrap();
    let recording = Recording::open(&path).unwrap();
    let [fault] = recording.faults() else { panic!("{:?}", recording.faults()) };
    assert_eq!(
        (fault.tick, fault.entity, fault.rule.as_deref()),
        (ticks, Entity::new(4), Some("wakes"))
    );
    assert_eq!(recording.ticks(), 1..=ticks);
}

#[test]
fn a_cut_recording_has_its_whole_ticks() {
    let (bytes, night) = rough_night(3);
    let mut longest = 0;
    for length in (0..bytes.len()).step_by(397) {
        let Ok(recording) = Recording::from_bytes(&bytes[..length]) else {
            assert_eq!(longest, 0, "{length} bytes");
            continue;
        };
        let (last, mut replay) = (*recording.ticks().end(), Replay::default());
        assert!(last >= longest, "{length} bytes");
        longest = last;
        if !recording.ticks().is_empty() {
            replay.seek(&recording, last);
            assert_eq!(replayed(&replay), night.accounts[last as usize - 1], "{length} bytes");
        }
    }
    assert!(longest >= 55);
}

#[test]
fn a_damaged_recording_says_so_and_shows_no_bot_wrongly() {
    let (whole, night) = rough_night(4);
    for seed in seeds(40) {
        let (mut bytes, mut dice) = (whole.clone(), Dice::new(&[seed]));
        let start = dice.below(bytes.len() - 300);
        match dice.below(3) {
            0 => bytes[start] ^= 1 << dice.below(8),
            1 => drop(bytes.drain(start..=start + dice.below(299))),
            _ => bytes[start..start + 200].fill_with(|| dice.seed() as u8),
        }
        let Ok(recording) = Recording::from_bytes(&bytes) else { continue };
        let mut replay = Replay::default();
        while replay.step(&recording) {
            let expected = &night.accounts[replay.tick() as usize - 1];
            for (entity, bot) in replayed(&replay) {
                assert_eq!(
                    Some(&bot),
                    expected.get(&entity),
                    "seed {seed}, tick {}",
                    replay.tick()
                );
            }
        }
        assert!(recording.problems().len() + replay.problems().len() > 0, "seed {seed}");
        recording.compare(&StandIns::default());
        recording.script(Entity::new(0), 0..=60, &StandIns::default()).ok();
    }
}
