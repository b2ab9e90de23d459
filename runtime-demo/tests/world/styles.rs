//! Cover, meters, schedules and trees, in play.

use std::collections::BTreeSet;

use botchart::Happening;
use botchart_sandbox::{CharacterId, Input, Scenario, TICK_RATE, World};
use glam::Vec3;
use serde_json::json;

use crate::stage::{DUMMY, Play, SEEDS, body, bot, errand, files, is_in, load, scenario, shipped};

#[test]
fn the_cover_that_a_bot_takes_really_blocks_fire() {
    let mut files = files(json!({
        "cover": [{ "at": [0, 0, 3], "size": [1, 1.25, 2.6], "turn": 20 }],
        "weapons": { "hose": { "ammo": 1000, "interval": 0.03, "spread": 8, "damage": [0.1, 0.1] } },
        "spawns": [
            { "team": "a", "machine": "hider.json", "at": [2, 0, 0] },
            { "team": "b", "machine": DUMMY, "at": [12, 0, 0], "player": 0, "weapon": "hose" },
        ],
    }));
    for (crouches, is_hit) in [(true, false), (false, true)] {
        let mut hider: serde_json::Value =
            serde_json::from_str(&errand("take_cover(vec3(12, 0, 0), 6)")).unwrap();
        hider["vars"] =
            json!({ "sneak": { "type": "bool", "role": "output", "default": crouches } });
        files.insert("hider.json", hider.to_string());
        let scenario = load(&files);
        for seed in SEEDS {
            let mut world = World::new(&scenario, seed);
            assert!(world.play_until(10, |world| is_in(world, 0, "succeeded")));
            let aim = body(&world, 0).eye() - body(&world, 1).eye();
            world.hold(3, Input::new(Vec3::ZERO, aim, Input::FIRE));
            assert_eq!(body(&world, 0).health < 100.0, is_hit, "seed {seed}");
        }
    }
}

#[test]
fn all_seven_meter_changes_happen() {
    for seed in SEEDS {
        let mut missing = BTreeSet::from([
            ("passive", "chase"),
            ("chase", "passive"),
            ("anchor", "hunt"),
            ("hunt", "anchor"),
            ("player", "swarm"),
            ("ground", "air"),
            ("air", "ground"),
        ]);
        let mut world = World::new(&shipped("swarm"), seed);
        world.observe(true);
        world.play_until(90, |world| {
            let crowd =
                world.crowds().iter().find(|brains| brains.file == "flyer.json").unwrap().crowd;
            let name =
                |state: botchart::StateId| crowd.machine().states()[state.index()].name.as_str();
            for change in crowd.changes() {
                if let Happening::Fired(id) = change.what {
                    let fired = &crowd.machine().transitions()[id.index()];
                    let made =
                        fired.targets.first().map(|&target| (name(fired.source), name(target)));
                    missing.retain(|&change| Some(change) != made);
                }
            }
            missing.is_empty()
        });
        assert!(missing.is_empty(), "seed {seed}: {missing:?} did not happen");
    }
}

const RANGE: f32 = 3.0;

fn guard_and_player(guard: &str) -> Scenario {
    let params = json!({ "notice_range": RANGE, "awareness.sight_angle": 360, "awareness.reaction": 0.5, "health.flees": false, "tactics.order": "hold" });
    scenario(json!({ "spawns": [
        { "team": "a", "machine": guard, "at": [0, 0, 0], "health": 200, "params": params },
        { "team": "b", "machine": DUMMY, "at": [6, 0, 0], "player": 0, "weapon": "knife", "speed": 6 },
    ] }))
}

/// Plays a player who stabs, steps just out of the guard's range, and comes again. Returns who is alive at the end.
fn stab_and_step(scenario: &Scenario, seed: u64) -> [bool; 2] {
    let (mut world, mut rest_until) = (World::new(scenario, seed), 0);
    while body(&world, 0).alive()
        && body(&world, 1).alive()
        && world.tick() < 120 * u64::from(TICK_RATE)
    {
        let offset = body(&world, 0).position - body(&world, 1).position;
        let (travel, buttons) = if world.tick() < rest_until {
            (if offset.length() < RANGE + 0.5 { -offset } else { Vec3::ZERO }, 0)
        } else if offset.length() > 1.9 {
            (offset, 0)
        } else {
            rest_until = world.tick() + 40;
            (Vec3::ZERO, Input::FIRE)
        };
        world.step(&[Input::new(travel, offset, buttons)]);
    }
    [0, 1].map(|id| body(&world, id).alive())
}

#[test]
fn stabbing_and_stepping_back_beats_fixed_ranges_and_fails_against_meters() {
    let [fixed, metered] = ["fixed-guard.json", "guard.json"].map(guard_and_player);
    for seed in SEEDS {
        assert_eq!(stab_and_step(&fixed, seed), [false, true], "seed {seed}");
        assert_eq!(stab_and_step(&metered, seed), [true, false], "seed {seed}");
    }
}

fn task(world: &World) -> String {
    let (brains, bot) = bot(world, 0);
    brains.crowd.tasks(bot).unwrap().first().map(|task| task.name.clone()).unwrap_or_default()
}

#[test]
fn an_interrupted_schedule_is_chosen_afresh() {
    let scenario = scenario(json!({
        "weapons": { "club": { "damage": [60, 60], "speed": 200, "spread": 0 } },
        "spawns": [
            { "team": "a", "machine": "grunt.json", "at": [0, 0, 0] },
            { "team": "b", "machine": DUMMY, "at": [12, 0, 0], "player": 0, "weapon": "club", "health": 1e5, "facing": 180 },
        ],
    }));
    for seed in SEEDS {
        let mut world = World::new(&scenario, seed);
        assert!(world.play_until(10, |world| task(world) == "burst"));
        let ammo = body(&world, 0).ammo;

        // The same interrupt leads to whatever suits the moment: a new enemy starts the attack over, and a wound ends it.
        let mut other = world.clone();
        other
            .apply(&botchart_sandbox::Command::Spawn { spawn: 1, at: Vec3::new(5.0, 0.0, 3.0) })
            .unwrap();
        assert!(other.play_until(1, |world| task(world) == "face"), "seed {seed}");
        assert!(is_in(&other, 0, "attack") && body(&other, 0).ammo > ammo - 3, "seed {seed}");

        world.step(&[Input::new(
            Vec3::ZERO,
            world.assisted_aim(CharacterId(1), Vec3::NEG_X),
            Input::FIRE,
        )]);
        assert!(world.play_until(1, |world| is_in(world, 0, "hide")), "seed {seed}");
        assert!(body(&world, 0).ammo > ammo - 3, "seed {seed}: the burst was not cut short");
    }
}

#[test]
fn a_schedule_reloads_in_cover_or_else_falls_back_on_the_open() {
    for has_cover in [true, false] {
        let cover =
            if has_cover { json!([{ "at": [0, 0, 4], "size": [1, 1.25, 3] }]) } else { json!([]) };
        let scenario =
            scenario(json!({ "cover": cover, "weapons": { "short": { "ammo": 2 } }, "spawns": [
            { "team": "a", "machine": "grunt.json", "at": [0, 0, 0], "weapon": "short" },
            { "team": "b", "machine": DUMMY, "at": [14, 0, 0], "health": 1e5 },
        ] }));
        for seed in SEEDS {
            let (mut world, mut tasks) = (World::new(&scenario, seed), Vec::new());
            assert!(world.play_until(15, |world| {
                tasks.extend(
                    is_in(world, 0, "reload_in_cover")
                        .then(|| task(world))
                        .filter(|task| !task.is_empty()),
                );
                body(world, 0).reloading()
            }));
            assert_eq!(
                tasks.iter().any(|task| task == "hide_at"),
                has_cover,
                "seed {seed}: {tasks:?}"
            );
            assert_eq!(
                world.level().blocks(body(&world, 1).eye(), body(&world, 0).eye()),
                has_cover,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn schedules_and_trees_both_win_fights() {
    let scenario = shipped("squad");
    for seed in SEEDS {
        let mut world = World::new(&scenario, seed);
        assert!(
            world.play_until(120, |world| world.teams().iter().all(|team| team.score >= 2)),
            "seed {seed}"
        );
    }
}
