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

/// The checksum of the format.
fn checksum(seed: u64, bytes: &[u8]) -> [u8; 8] {
    let mix = |hash: u64, value: u64| {
        let step = |it: u64, shift: u32| it ^ it >> shift;
        let state = (hash ^ value).wrapping_add(0x9E37_79B9_7F4A_7C15);
        let state = step(state, 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        step(step(state, 27).wrapping_mul(0x94D0_49BB_1331_11EB), 31)
    };
    let (words, rest) = bytes.as_chunks();
    let words =
        words.iter().map(|&it| u64::from_le_bytes(it)).chain(rest.iter().map(|&it| it.into()));
    words.fold(mix(seed, bytes.len() as u64), mix).to_le_bytes()
}

fn varint(bytes: [u8; 8]) -> Vec<u8> {
    let sevens = std::iter::successors(Some(u64::from_le_bytes(bytes)), |it| {
        Some(it >> 7).filter(|&it| it > 0)
    });
    sevens.map(|it| it as u8 & 0x7f | u8::from(it > 0x7f) << 7).collect()
}

/// The file with each piece's head and body passed through `edit`, under checksums that fit.
fn forged(file: &[u8], mut edit: impl FnMut(usize, &mut Vec<u8>, &mut Vec<u8>)) -> Vec<u8> {
    let sync = b"\xb0t\xc4\x9d";
    let (opening, mut rest) = file.split_at(file.windows(4).position(|it| it == sync).unwrap());
    let (mut out, mut index) = (opening.to_vec(), 0);
    while !rest.is_empty() {
        let length = |at: usize| u32::from_le_bytes(rest[at..at + 4].try_into().unwrap()) as usize;
        let (head, tail) = rest[20..].split_at(length(4));
        let (body, tail) = tail.split_at(length(8));
        let mut head = head.strip_suffix(&varint(checksum(0, body))[..]).unwrap().to_vec();
        let mut body = body.to_vec();
        edit(index, &mut head, &mut body);
        head.extend(varint(checksum(0, &body)));
        let lengths = [head.len(), body.len()].map(|it| (it as u32).to_le_bytes()).concat();
        out.extend(
            [&sync[..], &lengths, &checksum(body.len() as u64, &head), &head, &body].concat(),
        );
        (rest, index) = (tail, index + 1);
    }
    out
}

#[test]
fn nonsense_under_valid_checksums_never_panics() {
    let (whole, mut pieces, mut noticed) = (rough_night(4).0, 0, 0);
    assert_eq!(forged(&whole, |_, _, _| pieces += 1), whole);
    let seeds: Vec<u64> = seeds(120).collect();
    for &seed in &seeds {
        let mut dice = Dice::new(&[seed, 1]);
        let victim = dice.below(pieces);
        let bytes = forged(&whole, |index, head, body| {
            let part = if body.is_empty() || dice.chance(20) { head } else { body };
            for _ in 0..usize::from(index == victim) * (1 + dice.below(3)) {
                let at = dice.below(part.len());
                match dice.below(4) {
                    0 => part[at] ^= 1 << dice.below(8),
                    1 => part[at] = dice.pick(&[0, 1, 0x7f, 0x80, 0xff]),
                    2 => drop(part.splice(at..at, [0xff; 9].into_iter().take(1 + dice.below(9)))),
                    _ => part.truncate(at + 1),
                }
            }
        });
        let (recording, mut replay) = (Recording::from_bytes(&bytes).unwrap(), Replay::default());
        replay.watch(Some(Entity::new(0)));
        for _ in 0..70 {
            replay.step(&recording);
            replay
                .trace()
                .into_iter()
                .for_each(|it| drop((it.variables(), it.rankings(), it.answers())));
        }
        replay.seek(&recording, u64::MAX);
        let comparison = recording.compare(&StandIns::default());
        recording.script(Entity::new(0), 0..=60, &StandIns::default()).ok();
        noticed +=
            usize::from(!comparison.problems.is_empty() || !comparison.differences.is_empty());
    }
    assert!(noticed >= seeds.len() / 4, "{noticed}");
}
