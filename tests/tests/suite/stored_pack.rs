//! The stored population, bot and recording, whose machine has queries, tokens and shared variables.

use botchart::record::{Figure, Recorder};
use botchart::replay::{Recording, Replay, StandIns};
use botchart::{Bindings, Entity, Items, Machine, Population, Spawn, Status, TaskId, Who, files};

use crate::in_repository;

const TICKS: u64 = 27;

/// A file that is not there yet is made, and the test fails once.
pub(crate) fn stored(name: &str, make: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
    let path = in_repository("tests/stored/2").join(name);
    std::fs::read(&path).unwrap_or_else(|_| {
        std::fs::write(&path, make()).unwrap();
        panic!("{name} was missing, and has been stored");
    })
}

pub(crate) fn wolf() -> Machine {
    let read = |name: &str| files::read(in_repository("tests/stored/2").join(name));
    Machine::from_sources("wolf.json", &read).unwrap()
}

/// The game is the number of its tick.
fn empty() -> Population<u64> {
    let phase = |tick: u64, bot: Who| tick + 7 * bot.entity.get().unwrap();
    let prey = move |tick: &u64, bot: Who, _: (f32,), items: &mut Items<(Entity, f32)>| {
        items.extend((1..4).map(|it| (Entity::new(50 + it), (phase(*tick, bot) * it % 35) as f32)));
    };
    let end = move |tick: u64, task: TaskId, period: u64| match phase(tick, task.bot) % period {
        0 => Status::Success,
        _ => Status::Running,
    };
    let bindings = Bindings::new()
        .list("prey", &["who", "distance"], prey)
        .function("weight", |_: &u64, _: Who, (who,): (Entity,)| who.get().unwrap() as f32 / 9.0)
        .task("bite", move |tick: &mut u64, task: TaskId, _: (Entity,), _: f32| {
            end(*tick, task, 19)
        })
        .task("walk", move |tick: &mut u64, task: TaskId, _: (f32,), _: f32| end(*tick, task, 5));
    let mut population = Population::new(&bindings, 3);
    ["grey", "black"].into_iter().for_each(|kind| _ = population.add(kind, &wolf()).unwrap());
    population.check_rules(true);
    population
}

fn tick(population: &mut Population<u64>, mut tick: u64) {
    let range = population.crowds()[0].machine().var("range").unwrap();
    for number in 0..8 {
        population.set(Entity::new(number), range, (39 - (tick + 7 * number) % 40) as f32).ok();
    }
    population.tick(&mut tick, 0.1);
}

fn hunt(recorder: &Recorder) -> Population<u64> {
    let mut population = empty();
    population.record(recorder);
    for number in 0..8 {
        let spawn = Spawn::new().entity(Entity::new(number));
        population.spawn(&mut 0, ["grey", "black"][number as usize % 2], &spawn).unwrap();
    }
    recorder.name(Entity::new(1), "Åke");
    recorder.place(Entity::new(1), [1.0, 0.0, -2.5]);
    recorder.draw("den", Some(Figure::Circle([0.0; 3], 4.0)));
    (1..=9).for_each(|number| tick(&mut population, number));
    population.remove(&mut 9, Entity::new(6)).unwrap();
    population.change_kind(&mut 9, Entity::new(2), "black").unwrap();
    population.set_time_scale(Entity::new(5), 0.5).unwrap();
    (10..=TICKS).for_each(|number| tick(&mut population, number));
    population
}

fn assert_go_on_alike(mut pair: [Population<u64>; 2]) {
    for number in TICKS + 1..TICKS + 60 {
        pair.iter_mut().for_each(|population| tick(population, number));
        assert_eq!(pair[0].hash(), pair[1].hash(), "at tick {number}");
    }
}

#[test]
fn the_population_of_format_2_goes_on_as_it_did() {
    let (original, mut restored) = (hunt(&Recorder::ring(0)), empty());
    let bytes = stored("wolves.snapshot", || serde_json::to_vec(&original.snapshot()).unwrap());
    restored.restore(&mut { TICKS }, &serde_json::from_slice(&bytes).unwrap()).unwrap();
    assert_go_on_alike([original, restored]);
}

#[test]
fn the_saved_bot_of_format_2_goes_on_as_it_did() {
    let [mut original, mut restored] = [(); 2].map(|()| hunt(&Recorder::ring(0)));
    let [saved, _] = [&mut original, &mut restored].map(|it| it.take(Entity::new(3)).unwrap());
    let bytes = stored("wolf.bot", || serde_json::to_vec(&saved).unwrap());
    original.insert(&mut { TICKS }, "black", &saved).unwrap();
    restored.insert(&mut { TICKS }, "black", &serde_json::from_slice(&bytes).unwrap()).unwrap();
    assert_go_on_alike([original, restored]);
}

#[test]
fn the_recording_of_format_1_plays_as_the_game_went() {
    let recorder = Recorder::ring(1 << 20);
    let original = hunt(&recorder);
    let recording =
        Recording::from_bytes(&stored("wolves.botrec", || recorder.to_bytes())).unwrap();
    let mut replay = Replay::default();
    replay.seek(&recording, TICKS);
    assert!(recording.problems().is_empty() && replay.problems().is_empty());
    assert_eq!(recording.compare(&StandIns::default()).differences, []);
    for entity in [0, 1, 2, 3, 4, 5, 7].map(Entity::new) {
        let ((then, one), (now, other)) =
            (replay.bot(entity).unwrap(), original.bot(entity).unwrap());
        let path = |leaf: &botchart::State| leaf.path.clone();
        assert!(then.leaves(one).unwrap().map(path).eq(now.leaves(other).unwrap().map(path)));
    }
    let scene = replay.scene();
    assert_eq!((scene.name(Entity::new(1)), scene.figures().count()), (Some("Åke"), 1));
    assert_eq!(Vec::from_iter(scene.places()), [(Entity::new(1), [1.0, 0.0, -2.5])]);
}
