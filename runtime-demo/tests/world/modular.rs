//! The modular bot.

use botchart::Value;
use botchart_sandbox::{CharacterId, Command, EffectKind, Input, World};
use glam::Vec3;
use serde_json::{Value as Json, json};

use crate::stage::{DUMMY, Play, SEEDS, body, is_in, scenario, shooters, value};

fn modular(at: [i32; 3], params: Json) -> Json {
    json!({ "team": "a", "machine": "modular.json", "at": at, "params": params })
}

fn player(at: [i32; 3], weapon: &str) -> Json {
    json!({ "team": "b", "machine": "modular.json", "at": at, "player": 0, "weapon": weapon, "facing": 180, "health": 1e5 })
}

#[test]
fn rear_ranks_hold_fire_until_the_front_rank_is_gone() {
    let scenario = scenario(json!({ "spawns": [
        { "team": "a", "machine": "modular.json", "at": [0, 0, 0], "count": 9, "ranks": 3, "spacing": 0.75, "params": { "tactics.order": "hold" } },
        { "team": "b", "machine": DUMMY, "at": [15, 0, 0], "health": 1e5 },
    ] }));
    for seed in SEEDS {
        let mut world = World::new(&scenario, seed);
        let who_fires = |world: &mut World| {
            let mut fired = std::collections::BTreeSet::new();
            world.play(6, |world| fired.extend(shooters(world)));
            Vec::from_iter(fired)
        };
        assert_eq!(who_fires(&mut world), [0, 1, 2], "seed {seed}");
        (0..3).for_each(|id| world.apply(&Command::Remove { character: CharacterId(id) }).unwrap());
        assert_eq!(who_fires(&mut world), [3, 4, 5], "seed {seed}");
    }
}

#[test]
fn a_guard_investigates_a_shotgun_behind_a_wall_and_not_a_knife() {
    for (weapon, is_heard) in [("shotgun", true), ("knife", false)] {
        let scenario = scenario(json!({
            "level": { "floor": [60, 60], "blocks": [{ "at": [4, 0, 0], "size": [1, 3, 12] }] },
            "spawns": [
                { "team": "a", "machine": "guard.json", "at": [0, 0, 0], "params": { "tactics.radius": 20 } },
                player([8, 0, 0], weapon),
            ],
        }));
        for seed in SEEDS {
            let mut world = World::new(&scenario, seed);
            world.hold(1, Input::new(Vec3::ZERO, Vec3::X, Input::FIRE));
            assert_eq!(is_in(&world, 0, "investigate"), is_heard, "{weapon}, seed {seed}");
            world.hold(4, Input::new(Vec3::ZERO, Vec3::X, 0));
            assert_eq!(body(&world, 0).position.x > 3.5, is_heard, "{weapon}, seed {seed}");
        }
    }
}

#[test]
fn running_is_heard_and_sneaking_is_not() {
    let scenario = scenario(
        json!({ "spawns": [modular([0, 0, 0], json!({ "tactics.order": "hold" })), player([-4, 0, -2], "knife")] }),
    );
    for (buttons, noise) in [(0, 150.0), (Input::SNEAK, 10.0)] {
        let mut world = World::new(&scenario, 1);
        world.hold(1, Input::new(Vec3::Z, Vec3::Z, buttons));
        assert_eq!(body(&world, 1).noise, noise);
        assert_eq!(is_in(&world, 0, "unaware"), buttons == Input::SNEAK);
    }
}

#[test]
fn a_hurt_bot_flees_and_ignores_orders() {
    let ordered = |order: &str, flees: bool| {
        let params = json!({ "tactics.order": order, "tactics.around": "spot", "tactics.spot": [0, 0, 0], "health.flees": flees });
        scenario(json!({ "spawns": [modular([0, 0, 0], params), player([6, 0, 0], "pistol")] }))
    };
    let cases = [true, false].map(|flees| (flees, ordered("hold", flees), ordered("go_to", flees)));
    for (seed, &(flees, ref hold, ref go_to)) in
        SEEDS.into_iter().flat_map(|seed| cases.iter().map(move |case| (seed, case)))
    {
        let mut world = World::new(hold, seed);
        while body(&world, 0).health >= 0.3 * body(&world, 0).max_health {
            assert!(world.tick() < 900, "it was never hurt enough");
            let aim = world.assisted_aim(CharacterId(1), Vec3::NEG_X);
            world.step(&[Input::new(
                Vec3::ZERO,
                aim,
                if body(&world, 1).ammo > 0 { Input::FIRE } else { Input::RELOAD },
            )]);
        }
        world.hold(1, Input::new(Vec3::ZERO, Vec3::X, 0));
        world.reload(go_to);
        world.hold(4, Input::new(Vec3::ZERO, Vec3::X, 0));
        assert_eq!(value(&world, 0, "tactics.current"), Value::from("go_to"));
        assert_eq!(is_in(&world, 0, "flee"), flees, "seed {seed}");
        assert_eq!(body(&world, 0).position.x < -10.0, flees, "seed {seed}");
        assert_eq!(is_in(&world, 0, "attack"), !flees, "seed {seed}");
    }
}

#[test]
fn all_four_waypoint_modes_work() {
    let route = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|way| way * 3.0);
    let visits = |mode: &str| {
        let params = json!({ "tactics.order": "waypoints", "tactics.mode": mode });
        let spawn = json!({ "team": "a", "machine": "modular.json", "at": [0, 0, 0], "route": "round", "params": params });
        let scenario = scenario(json!({ "routes": { "round": route }, "spawns": [spawn] }));
        SEEDS.map(|seed| {
            let mut visits = Vec::new();
            World::new(&scenario, seed).play_until(15, |world| {
                visits.extend(
                    route
                        .iter()
                        .position(|waypoint| waypoint.distance(body(world, 0).position) < 1.0),
                );
                visits.dedup();
                visits.len() == 9
            });
            visits
        })
    };
    assert_eq!(visits("once"), [[0, 1, 2, 3]; 3]);
    assert_eq!(visits("loop"), [[0, 1, 2, 3, 0, 1, 2, 3, 0]; 3]);
    assert_eq!(visits("ping_pong"), [[0, 1, 2, 3, 2, 1, 0, 1, 2]; 3]);
    let walks = std::collections::BTreeSet::from(visits("random"));
    assert!(walks.len() == 3 && walks.iter().all(|walk| walk.len() == 9), "{walks:?}");
}

#[test]
fn it_leaves_its_post_for_an_enemy_and_comes_back() {
    let mut guard = modular([0, 0, 0], json!({ "tactics.radius": 15 }));
    guard["weapon"] = "knife".into();
    let scenario =
        scenario(json!({ "spawns": [guard, { "team": "b", "machine": DUMMY, "at": [12, 0, 0] }] }));
    for seed in SEEDS {
        let mut world = World::new(&scenario, seed);
        assert!(world.play_until(15, |world| !body(world, 1).alive()), "seed {seed}");
        assert!(body(&world, 0).position.x > 9.0);
        assert!(
            world.play_until(20, |world| body(world, 0).position.length() < 1.0
                && is_in(world, 0, "guard")),
            "seed {seed}"
        );
        assert!(!is_in(&world, 0, "attack"));
    }
}

#[test]
fn its_params_swap_its_weapon_name_it_and_make_it_invincible_in_play() {
    let tuned = |params| {
        scenario(json!({ "spawns": [modular([0, 0, 0], params), player([6, 0, 0], "rifle")] }))
    };
    let mut world = World::new(&tuned(json!({ "tactics.order": "hold" })), 1);
    assert_eq!(body(&world, 0).weapon(), Some("rifle"));
    world.reload(&tuned(json!({ "tactics.order": "hold", "attack.weapon": "shotgun", "identity.tag": "Zoë", "health.invincible": true })));
    assert_eq!((body(&world, 0).weapon(), &*body(&world, 0).name), (Some("shotgun"), "Zoë"));
    world.hold(2, Input::new(Vec3::ZERO, Vec3::NEG_X, Input::FIRE));
    assert_eq!(body(&world, 0).health, body(&world, 0).max_health);

    world.reload(&tuned(json!({ "tactics.order": "hold", "health.death_effect": "explosion", "health.flees": false })));
    for _ in 0..4 {
        world.hold(2, Input::new(Vec3::ZERO, Vec3::NEG_X, Input::RELOAD));
        let exploded = (0..90).any(|_| {
            world.step(&[Input::new(Vec3::ZERO, Vec3::NEG_X, Input::FIRE)]);
            world.effects().any(|effect| effect.kind == EffectKind::Named("explosion".into()))
        });
        if exploded {
            return assert!(!body(&world, 0).alive());
        }
    }
    panic!("it did not die");
}

#[test]
fn randomize_makes_each_bot_different() {
    let world = World::new(
        &scenario(
            json!({ "spawns": [{ "team": "a", "machine": "modular.json", "at": [0, 0, 0], "count": 2 }] }),
        ),
        1,
    );
    for name in ["movement.speed", "awareness.reaction", "health.toughness", "health.protection"] {
        assert_ne!(value(&world, 0, name), value(&world, 1, name), "{name}");
    }
    assert_ne!(body(&world, 0).max_health, body(&world, 1).max_health);
}
