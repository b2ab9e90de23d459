//! The files in `tests/stored`, which every later version must open. Add files for a new format or key; never change one.

use std::collections::BTreeSet;

use botchart::script::{Options, Outcome, Script};
use botchart::{
    BotId, Crowd, Disk, Entity, Event, Machine, Snapshot, Spawn, Status, Value, exchange, files,
};
use botchart_tests::rig::{DT, Diary};
use serde_json::Value as Json;

use crate::in_repository;

/// Each is a machine, with a script and a snapshot.
const NAMES: [&str; 2] = ["veteran", "scout"];
const SNAPSHOT_TICK: u64 = 23;

fn path(name: &str, extension: &str) -> String {
    in_repository(&format!("tests/stored/1/{name}.{extension}")).to_string_lossy().into()
}

fn machine(name: &str) -> Machine {
    Machine::load(path(name, "json")).unwrap()
}

/// A crowd of each machine, each in its own game, which hear of each other.
struct Squads([(Crowd<Diary>, Diary); 2]);

impl Squads {
    /// As the snapshots have them: with a vacant slot, a new bot, running tasks, and messages on their way.
    fn at_snapshot() -> Squads {
        let mut squads = Squads(NAMES.map(|name| {
            let machine = machine(name);
            (Crowd::new(&machine, &Diary::bindings(&[&machine]), 7).unwrap(), Diary::default())
        }));
        (0..6).for_each(|number| squads.spawn(number));
        (0..SNAPSHOT_TICK).for_each(|_| squads.tick());
        squads.spawn(6);
        for (crowd, diary) in &mut squads.0 {
            let bots: Vec<_> = crowd.bots().collect();
            crowd.remove(diary, bots[1]).unwrap();
            crowd.send(bots[3], &Event::new("hit").with("amount", 30.0)).unwrap();
        }
        squads
    }

    /// A veteran, and a scout who follows it or the scout before.
    fn spawn(&mut self, number: u64) {
        let [(veterans, their_diary), (scouts, diary)] = &mut self.0;
        veterans.spawn(their_diary, &Spawn::new().entity(Entity::new(number))).unwrap();
        let leader = Entity::new(if number.is_multiple_of(2) { number } else { 99 + number });
        let scout = Spawn::new().entity(Entity::new(100 + number));
        scouts.spawn(diary, &scout.set_named("leader", leader.into())).unwrap();
    }

    /// The bots are out of step, so that between them they are in the middle of everything.
    fn tick(&mut self) {
        for (crowd, diary) in &mut self.0 {
            let (ticks, range) = (crowd.ticks() as usize, crowd.machine().var("range").unwrap());
            let phase = |slot: usize| ticks + 7 * slot;
            crowd.write(range, |slot| (39 - phase(slot) % 40) as f32).unwrap();
            for bot in crowd.bots().collect::<Vec<_>>() {
                if phase(bot.index()).is_multiple_of(25) {
                    crowd.send(bot, &Event::new("hit").with("amount", 30.0)).unwrap();
                }
                for task in crowd.tasks(bot).unwrap() {
                    match (phase(bot.index()) + task.id.serial() as usize) % 11 {
                        0 | 5 => assert!(crowd.finish(diary, task.id, Status::Success)),
                        8 => assert!(crowd.finish(diary, task.id, Status::Failure)),
                        _ => {}
                    }
                }
            }
            crowd.tick(diary, DT);
        }
        exchange(&mut self.0.each_mut().map(|squad| &mut squad.0));
    }

    fn outcome(&self) -> [(u64, &[String]); 2] {
        self.0.each_ref().map(|(crowd, diary)| (crowd.hash(), &diary.lines[..]))
    }
}

#[test]
fn the_machines_and_the_scripts_of_format_1() {
    for name in NAMES {
        let file = path(name, "jsonl");
        let script = Script::parse(&file, &files::read(&file).unwrap()).unwrap();
        let report = script.play(&machine(name), &Disk, &Options::default());
        assert!(report.outcome == Outcome::Passed, "{}", report.problems);
    }
}

fn restored(format: u32) -> Squads {
    let mut squads = Squads::at_snapshot();
    for (name, (crowd, diary)) in NAMES.into_iter().zip(&mut squads.0) {
        let name = format!("{name}.snapshot");
        let text = match format {
            1 => std::fs::read(in_repository("tests/stored/1").join(name)).unwrap(),
            _ => {
                crate::stored_pack::stored(&name, || serde_json::to_vec(&crowd.snapshot()).unwrap())
            }
        };
        *crowd = Crowd::new(crowd.machine(), &Diary::bindings(&[crowd.machine()]), 0).unwrap();
        crowd.restore(diary, &serde_json::from_slice::<Snapshot>(&text).unwrap()).unwrap();
    }
    squads
}

fn describe(crowd: &Crowd<Diary>, bot: BotId) -> String {
    let mut text = format!("{}:", crowd.entity(bot).unwrap());
    for leaf in crowd.leaves(bot).unwrap() {
        text +=
            &format!(" {} {:.1}s,", leaf.path, crowd.time_in_state(bot, leaf.id).unwrap().unwrap());
    }
    for task in crowd.tasks(bot).unwrap() {
        let args: Vec<_> = task.args.iter().map(Value::to_string).collect();
        text += &format!(" {}({}) no. {},", task.name, args.join(", "), task.id.serial());
    }
    for variable in crowd.machine().variables() {
        let var = crowd.machine().var::<Value>(&variable.name).unwrap();
        text += &format!(" {}={}", variable.name, crowd.get(bot, var).unwrap());
    }
    text + "\n"
}

/// The scouts have trees, which have since been corrected. So they are held against what 0.1.0 said of the same file.
#[test]
fn the_snapshots_of_format_1_open_whole_and_go_on() {
    let mut squads = restored(1);
    let [(veterans, _), (scouts, _)] = &squads.0;
    assert_eq!(veterans.hash(), Squads::at_snapshot().0[0].0.hash());
    let found: String = scouts.bots().map(|bot| describe(scouts, bot)).collect();
    assert_eq!(found, include_str!("scouts-of-format-1.txt"));
    assert!(veterans.losses().is_empty() && scouts.losses().is_empty());

    // The diary refuses a task that is started or stopped twice.
    for (crowd, diary) in &mut squads.0 {
        let tasks = crowd.bots().flat_map(|bot| crowd.tasks(bot).unwrap());
        diary.running = tasks.map(|task| (task.id, task.name)).collect();
    }
    for _ in 0..60 {
        squads.tick();
        assert!(squads.0.iter().all(|squad| squad.0.faults().is_empty()));
    }
}

#[test]
fn the_snapshots_of_format_2_go_on_as_their_crowds_do() {
    let (mut original, mut restored) = (Squads::at_snapshot(), restored(2));
    [&mut original, &mut restored].into_iter().for_each(|squads| squads.spawn(7));
    for tick in 0..60 {
        assert_eq!(restored.outcome(), original.outcome(), "after {tick} ticks");
        original.tick();
        restored.tick();
    }
}

/// Shows `see` every value inside `json` that has a key, with that key.
fn walk(json: &Json, see: &mut impl FnMut(&str, &Json)) {
    for (key, value) in json.as_object().into_iter().flatten() {
        see(key, value);
        walk(value, see);
    }
    json.as_array().into_iter().flatten().for_each(|item| walk(item, see));
}

/// A snapshot names all that a bot stores, so this keeps any feature's names from changing unnoticed.
#[test]
fn the_snapshots_hold_every_key_and_every_choice_of_the_format() {
    let mut missing = BTreeSet::<String>::new();
    walk(&botchart::schema(), &mut |key, value| match (key, value) {
        ("properties", Json::Object(keys)) => missing.extend(keys.keys().cloned()),
        ("enum", Json::Array(words)) => {
            missing.extend(words.iter().filter_map(Json::as_str).map(String::from))
        }
        ("const", Json::String(word)) => _ = missing.insert(word.clone()),
        _ => {}
    });
    assert!(missing.contains("recheck") && missing.contains("deep_history"));
    for machine in NAMES.map(machine).into_iter().chain([crate::stored_pack::wolf()]) {
        for (_, text) in machine.files() {
            walk(&serde_json::from_str(text).unwrap(), &mut |key, value| {
                missing.retain(|word| word != key && value != word)
            });
        }
    }
    assert!(missing.is_empty(), "no stored machine has {missing:?}");
}
