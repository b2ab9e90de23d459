//! Replacement bots.

use std::collections::BTreeSet;

use botchart_sandbox::{CharacterId, Command, Input, World};
use glam::Vec3;

use crate::stage::{Play, SEEDS, body, bot, shipped};

fn standing() -> Input {
    Input::new(Vec3::ZERO, Vec3::X, 0)
}

#[test]
fn after_the_wait_bots_fill_the_empty_seats() {
    let scenario = shipped("drop-in");
    for seed in SEEDS {
        let mut world = World::new(&scenario, seed);
        world.hold(2, standing());
        assert_eq!((world.characters().len(), world.room_wait().map(f32::round)), (1, Some(1.0)));
        assert_eq!(
            (&*body(&world, 0).name, world.hero_of(body(&world, 0))),
            ("Player 1", Some("trooper"))
        );

        world.hold(1, standing());
        assert_eq!(world.room_wait(), None);
        let all = world.characters();
        assert_eq!([0, 1].map(|team| all.iter().filter(|me| me.team == team).count()), [4, 4]);
        let names: BTreeSet<_> = all[1..].iter().map(|me| me.name.to_string()).collect();
        assert!(
            names.len() == 7
                && names.iter().all(|name| scenario
                    .spec()
                    .room
                    .as_ref()
                    .unwrap()
                    .names
                    .contains(name))
        );
        let heroes: BTreeSet<_> = all[1..].iter().filter_map(|me| world.hero_of(me)).collect();
        assert!(
            heroes.len() == 7 && !heroes.contains("trooper") && !heroes.contains("veteran"),
            "{heroes:?}"
        );
        let machines: BTreeSet<_> = all[1..].iter().map(|me| bot(&world, me.id.0).0.file).collect();
        assert_eq!(
            Vec::from_iter(machines),
            ["soldier-easy.json", "soldier-hard.json", "soldier.json"]
        );
    }
}

#[test]
fn the_difficulty_selects_a_variant() {
    let scenario = shipped("drop-in");
    let hard = scenario.edited(scenario.files(), |spec| {
        spec.room.as_mut().unwrap().difficulty = Some("hard".into())
    });
    let mut world = World::new(&hard.unwrap(), 1);
    world.play(3, |_| ());
    assert!((0..8).all(|id| bot(&world, id).0.crowd.machine().name() == "soldier-hard"));
}

#[test]
fn a_bot_stands_in_for_a_player_who_is_away() {
    let mut world = World::new(&shipped("drop-in"), 1);
    let start = {
        world.hold(4, standing());
        body(&world, 0).position
    };
    world.play(1, |world| assert_eq!(body(world, 0).player, None));
    let reached = body(&world, 0).position;
    assert!(reached.distance(start) > 2.0);

    world.step(&[standing()]);
    assert_eq!((body(&world, 0).player, body(&world, 0).position), (Some(0), reached));
    assert_eq!(world.character_of(0).map(|me| me.id), Some(CharacterId(0)));
}

#[test]
fn a_late_player_takes_a_bots_seat() {
    let mut world = World::new(&shipped("drop-in"), 1);
    world.play(4, |_| ());
    world.step(&[Input::default(), standing()]);
    let me = world.character_of(1).unwrap();
    assert_eq!(
        (world.characters().len(), me.team, me.player, &*me.name),
        (8, 1, Some(1), "Player 2")
    );
}

#[test]
fn any_character_can_be_taken_over_and_handed_back() {
    let mut world = World::new(&shipped("skirmish"), 1);
    world.apply(&Command::TakeOver { player: 0, character: CharacterId(3) }).unwrap();
    let start = body(&world, 3).position;
    world.hold(1, Input::new(Vec3::Z, Vec3::X, Input::SNEAK | Input::FIRE));
    let me = body(&world, 3);
    assert!(me.sneaking && me.ammo < 12 && (1.9..2.2).contains(&(me.position.z - start.z)));

    world.play(2, |_| ());
    assert!(body(&world, 3).player.is_none() && body(&world, 3).position.x > start.x + 3.0);
}
