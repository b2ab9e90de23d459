//! Changes to a running match: commands and reloads.

use botchart_sandbox::{CharacterId, Command, World};
use glam::Vec3;
use serde_json::{Value as Json, json};

use crate::stage::{DUMMY, Play, body, bot, errand, files, is_in, load, scenario, shipped};

fn bodies(world: &World) -> Vec<(CharacterId, Vec3, f32, i32)> {
    world.characters().iter().map(|me| (me.id, me.position, me.health, me.ammo)).collect()
}

#[test]
fn living_bots_enter_a_new_state_and_keep_their_health_and_ammo() {
    let scenario = shipped("skirmish");
    let mut world = World::new(&scenario, 1);
    world.play(10, |_| ());
    let before = bodies(&world);
    assert!(before.iter().any(|&(_, _, health, ammo)| health < 100.0 && ammo < 12));

    let mut files = scenario.files().clone();
    let mut soldier: Json =
        serde_json::from_slice(files.iter().find(|file| file.0 == "soldier.json").unwrap().1)
            .unwrap();
    let movement = &mut soldier["root"]["states"][0]["states"][0];
    movement["states"].as_array_mut().unwrap().push(json!({ "name": "dance" }));
    movement["transitions"] = json!([{ "when": "true", "to": "dance" }]);
    files.insert("soldier.json", soldier.to_string());
    world.reload(&scenario.load_again(&files).unwrap());
    assert_eq!(bodies(&world), before);
    assert!(world.play_until(1, |world| {
        world.characters().iter().all(|me| !me.alive() || is_in(world, me.id.0, "dance"))
    }));
    let counts = &world.state_counts()["soldier"];
    assert!(counts["alive/movement/dance"] > 0 && counts["alive/movement/chase"] > 300);
}

#[test]
fn reloading_an_unchanged_scenario_changes_nothing() {
    for name in ["tower-defense", "drop-in", "stealth", "capture-the-flag"] {
        let mut world = World::new(&shipped(name), 1);
        world.play(4, |_| ());
        let hash = world.hash();
        world.reload(&load(shipped(name).files()));
        assert_eq!(world.hash(), hash, "{name}");
    }
}

#[test]
fn a_changed_scenario_restarts_only_the_spawns_that_changed() {
    let spawn = |team: &str, machine: &str, x: i32, count: i32| json!({ "team": team, "machine": machine, "at": [x, 0, 0], "count": count });
    let mut world = World::new(
        &scenario(
            json!({ "spawns": [spawn("a", "soldier.json", -20, 1), spawn("b", DUMMY, 20, 1)] }),
        ),
        1,
    );
    world.play(2, |_| ());
    let walked_to = body(&world, 0).position;

    world.reload(&scenario(json!({
        "teams": [{ "name": "c" }, { "name": "b" }, { "name": "a" }],
        "cover": [{ "at": [0, 0, 9], "size": [1, 1, 1] }],
        "spawns": [spawn("b", DUMMY, 20, 3), spawn("a", "grunt.json", -20, 1)],
    })));
    let ids: Vec<_> = world.characters().iter().map(|me| (me.id.0, me.team)).collect();
    assert_eq!(ids, [(0, 2), (2, 1), (3, 1), (4, 1)]);
    assert!(body(&world, 0).position.distance(walked_to) < 0.05);
    assert_eq!((bot(&world, 0).0.file, world.level().cover().len()), ("grunt.json", 1));
    assert_eq!(world.crowds().iter().map(|brains| brains.crowd.len()).sum::<usize>(), 4);
    world.play(2, |_| ());
}

#[test]
fn bots_are_spawned_dragged_and_removed() {
    let mut world = World::new(&shipped("skirmish"), 1);
    let (new, place) = (CharacterId(10), Vec3::new(-20.0, 0.0, -10.0));
    world.apply(&Command::Spawn { spawn: 1, at: place }).unwrap();
    assert!(body(&world, 10).team == 1 && body(&world, 10).position.distance(place) < 0.01);
    assert!(world.play_until(2, |world| !is_in(world, 10, "movement/idle")));

    let in_a_wall = Vec3::new(-15.0, 0.0, 9.0);
    world.apply(&Command::Drag { character: new, to: in_a_wall }).unwrap();
    assert!((0.7..1.3).contains(&body(&world, 10).position.distance(in_a_wall)));

    world.apply(&Command::Remove { character: new }).unwrap();
    assert_eq!((world.character(new).is_none(), world.crowds()[0].crowd.len()), (true, 10));
    world.play(1, |_| ());
}

#[test]
fn the_navmesh_follows_moved_cover() {
    let mut files = files(json!({
        "cover": [{ "at": [20, 0, 20], "size": [1, 1.25, 12] }],
        "spawns": [{ "team": "a", "machine": "own.json", "at": [-10, 0, 0] }, { "team": "a", "machine": DUMMY, "at": [0, 0, 2] }],
    }));
    files.insert("own.json", errand("move_to(vec3(10, 0, 0))"));
    let (mut world, mut widest) = (World::new(&load(&files), 1), 0.0_f32);
    world.play(1, |_| ());
    world.apply(&Command::MoveCover { cover: 0, to: Vec3::ZERO }).unwrap();
    assert!(body(&world, 1).position.x.abs() > 0.7, "the one under it was not moved aside");
    assert!(world.play_until(10, |world| {
        widest = widest.max(body(world, 0).position.z.abs());
        is_in(world, 0, "succeeded")
    }));
    assert!(widest > 6.0);
}

#[test]
fn a_bad_command_says_why_and_changes_nothing() {
    let mut world = World::new(&shipped("skirmish"), 1);
    let (hash, nobody) = (world.hash(), CharacterId(99));
    for (command, cause) in [
        (Command::Spawn { spawn: 9, at: Vec3::ZERO }, "no spawn 9"),
        (Command::Spawn { spawn: 0, at: Vec3::NAN }, "not a place"),
        (Command::Drag { character: nobody, to: Vec3::ZERO }, "no character 99"),
        (Command::Remove { character: nobody }, "no character 99"),
        (Command::MoveCover { cover: 99, to: Vec3::ZERO }, "no cover 99"),
        (Command::MoveCover { cover: 0, to: Vec3::X * 9000.0 }, "limit is 500 m"),
        (Command::TakeOver { player: 99, character: CharacterId(0) }, "no player 99"),
    ] {
        let error = world.apply(&command).unwrap_err().to_string();
        assert!(error.contains(cause) && world.hash() == hash, "{error}");
    }
}
