use botchart::debug::LaneKind;
use botchart_sandbox::{
    Change, Command, Folders, Input, MEMORY_CAP, Scenario, Session, Tape, World,
};
use glam::Vec3;

use crate::support::pacifist;

fn skirmish() -> Scenario {
    Scenario::load(&Folders::new("skirmish", None).unwrap()).unwrap()
}

fn truce(scenario: &Scenario) -> Change {
    let mut files = scenario.files().clone();
    files.insert("soldier.json", pacifist().to_string());
    Change::Reload(scenario.load_again(&files).unwrap())
}

fn play(session: &mut Session, ticks: u64) {
    (0..ticks).for_each(|_| session.step(&[], |_| ()));
}

#[test]
fn every_seek_gives_the_world_as_it_was_under_any_cap_on_memory() {
    let scenario = skirmish();
    for cap in [MEMORY_CAP, 12 * World::new(&scenario, 1).bytes()] {
        let mut session = Session::new(Tape::new(scenario.clone(), 1), cap);
        let character = session.world().characters()[0].id;
        let mut hashes = Vec::new();
        for tick in 0..600 {
            match tick {
                100 => session
                    .change(Change::Command(Command::TakeOver { player: 0, character }))
                    .unwrap(),
                400 => session.change(truce(&scenario)).unwrap(),
                _ => {}
            }
            hashes.push(session.world().hash());
            let input = Input::new(Vec3::X, Vec3::Z, if tick % 20 < 9 { Input::FIRE } else { 0 });
            session
                .step(&[if (100..250).contains(&tick) { input } else { Input::default() }], |_| ());
            assert!(session.snapshot_bytes() <= cap);
        }
        for tick in [0, 599, 100, 99, 101, 400, 399, 401, 250, 15, 16, 555, 1] {
            session.seek(tick);
            assert_eq!(session.world().hash(), hashes[tick as usize], "tick {tick}");
        }
        play(&mut session, 598);
        assert_eq!(session.world().hash(), hashes[599]);
    }
}

#[test]
fn watching_and_observing_change_no_result() {
    let scenario = skirmish();
    let mut plain = World::new(&scenario, 2);
    let mut session = Session::new(Tape::new(scenario, 2), MEMORY_CAP);
    for tick in 0..900 {
        session.watch(Some(plain.characters()[tick / 300].id));
        play(&mut session, 1);
        plain.step(&[]);
        assert_eq!(session.world().hash(), plain.hash());
    }
}

#[test]
fn stepping_by_transition_stops_on_the_same_ticks_either_way() {
    let mut session = Session::new(Tape::new(skirmish(), 1), MEMORY_CAP);
    play(&mut session, 600);
    let bot = session.world().characters()[1].id;
    session.watch(Some(bot));
    let mut walk = |forward| -> Vec<_> {
        let step = |_| {
            session.debugger.seek_change(forward);
            while session.debugger.is_due() {
                session.step(&[], |_| ());
            }
            session.tick()
        };
        (0..5).map(step).collect()
    };
    let (back, forth) = (walk(false), walk(true));
    assert!(
        back.is_sorted_by(|a, b| a > b) && back[..4].iter().rev().eq(&forth[..4]),
        "{back:?} {forth:?}"
    );

    let mut states = |tick| {
        session.seek(tick);
        session.world().leaf_paths(bot).join(" ")
    };
    for tick in back[4]..back[0] {
        assert!(
            back.contains(&tick) || states(tick) == states(tick - 1),
            "tick {tick} was stepped over"
        );
    }
}

#[test]
fn a_change_after_a_rewind_keeps_the_old_run_as_a_ghost() {
    let scenario = skirmish();
    let mut session = Session::new(Tape::new(scenario.clone(), 1), MEMORY_CAP);
    play(&mut session, 600);
    let old_end = session.world().hash();
    session.seek(200);
    session.change(Change::Reload(scenario.clone())).unwrap();
    session.compare();
    assert!(session.debugger.run.has_ghost() && session.parting().is_none());

    let vitals = |world: &World| {
        world.characters().iter().map(|one| (one.health, one.ammo)).collect::<Vec<_>>()
    };
    let before = vitals(session.world());
    session.change(truce(&scenario)).unwrap();
    assert_eq!(vitals(session.world()), before);
    session.compare();
    let difference = session.debugger.run.difference().unwrap().clone();
    assert!(
        (201..215).contains(&difference.tick) && difference.to_string().contains("truce"),
        "{difference}"
    );

    play(&mut session, 400);
    let (new, old) = session.worlds();
    assert!(old.unwrap().hash() == old_end && new.hash() != old_end);
}

#[test]
fn a_save_still_counts_after_a_rewind_to_before_it_and_a_move_by_the_user() {
    let scenario = skirmish();
    let character = World::new(&scenario, 1).characters()[0].id;
    for command in
        [Command::Drag { character, to: Vec3::ZERO }, Command::TakeOver { player: 0, character }]
    {
        let mut session = Session::new(Tape::new(scenario.clone(), 1), MEMORY_CAP);
        play(&mut session, 30);
        session.change(truce(&scenario)).unwrap();
        session.seek(10);
        session.change(Change::Command(command)).unwrap();
        play(&mut session, 30);
        assert!(session.world().leaf_paths(character).concat().contains("truce"));
    }
}

#[test]
fn each_module_has_a_lane_of_its_own() {
    let scenario = Scenario::load(&Folders::new("tower-defense", None).unwrap()).unwrap();
    let mut session = Session::new(Tape::new(scenario, 0), 0);
    play(&mut session, 1);
    session.watch(Some(session.world().characters()[0].id));
    play(&mut session, 1);
    let lanes = &session.debugger.track(session.debugger.watched().unwrap()).unwrap().lanes;
    for module in ["awareness", "health", "movement", "noise"] {
        let own =
            lanes.iter().filter(|it| it.kind == LaneKind::State && it.layer.as_str() == module);
        assert_eq!(own.count(), 1, "{module}: {lanes:?}");
    }
}
