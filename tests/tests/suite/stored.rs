//! The files in `tests/stored`, which every later version must open. Add a folder for a new format; never change one.

use botchart::script::{Options, Outcome, Script};
use botchart::{Crowd, Disk, Event, Machine, Snapshot, Spawn, files};
use botchart_tests::rig::{DT, Diary};

use crate::in_repository;

/// A variant of a machine that uses a library and a sub-machine.
fn veteran() -> Machine {
    Machine::load(in_repository("tests/stored/1/veteran.json")).unwrap()
}

fn stored(name: &str) -> String {
    files::read(in_repository("tests/stored/1").join(name)).unwrap()
}

/// The crowd that the snapshot was made of: with a vacant slot, running tasks, and messages on their way.
fn squad(machine: &Machine, diary: &mut Diary) -> Crowd<Diary> {
    let mut crowd = Crowd::new(machine, &Diary::bindings(&[machine]), 7).unwrap();
    let bots = [(); 4].map(|()| crowd.spawn(diary, &Spawn::new()).unwrap());
    crowd.remove(diary, bots[1]).unwrap();
    let hit = Event::new("hit").with("amount", 30.0);
    for tick in 0..16 {
        if tick % 5 == 0 {
            crowd.set(bots[0], machine.var("range").unwrap(), 30.0 - 3.0 * tick as f32).unwrap();
            crowd.send(bots[2], &hit).unwrap();
        }
        crowd.tick(diary, DT);
    }
    crowd.send(bots[3], &hit).unwrap();
    crowd
}

#[test]
fn the_machines_and_the_script_of_format_1() {
    let path = in_repository("tests/stored/1/veteran.jsonl");
    let script = Script::parse(&path.to_string_lossy(), &stored("veteran.jsonl")).unwrap();
    let report = script.play(&veteran(), &Disk, &Options::default());
    assert!(report.outcome == Outcome::Passed, "{}", report.problems);
}

#[test]
fn the_snapshot_of_format_1_goes_on_as_its_crowd_does() {
    let (machine, mut diary) = (veteran(), Diary::default());
    let snapshot: Snapshot = serde_json::from_str(&stored("squad.snapshot")).unwrap();
    let mut original = squad(&machine, &mut diary);
    let mut restored = Crowd::new(&machine, &Diary::bindings(&[&machine]), 0).unwrap();
    let mut its_diary = diary.clone();
    restored.restore(&mut its_diary, &snapshot).unwrap();
    for tick in 0..60 {
        assert_eq!(restored.hash(), original.hash(), "after {tick} ticks");
        original.tick(&mut diary, DT);
        restored.tick(&mut its_diary, DT);
    }
    assert_eq!(its_diary.lines, diary.lines);
}
