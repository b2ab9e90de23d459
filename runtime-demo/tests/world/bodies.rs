//! Senses and bodies, whatever machine or player has them.

use botchart::Value;
use botchart_sandbox::{Character, CharacterId, Command, Input, World};
use glam::Vec3;
use serde_json::{Value as Json, json};

use crate::stage::{
    DUMMY, Play, SEEDS, body, errand, files, is_in, load, scenario, shipped, value,
};

fn dummy(team: &str, at: [i32; 3]) -> Json {
    json!({ "team": team, "machine": DUMMY, "at": at })
}

fn player(keys: Json) -> Json {
    let mut spawn = json!({ "team": "a", "machine": DUMMY, "at": [0, 0, 0], "player": 0 });
    spawn.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    spawn
}

#[test]
fn sight_is_a_cone_that_walls_and_teammates_block() {
    let sees = |enemy: [i32; 3], blocks: Json, teammate: [i32; 3]| {
        let spawns = json!([dummy("a", [0, 0, 0]), dummy("b", enemy), dummy("a", teammate)]);
        let mut world = World::new(
            &scenario(
                json!({ "level": { "floor": [80, 40], "blocks": blocks }, "spawns": spawns }),
            ),
            1,
        );
        world.play_until(1, |world| body(world, 0).target.is_some())
    };
    let aside = [0, 0, 15];
    assert!(sees([10, 0, 0], json!([]), aside));
    assert!(!sees([-10, 0, 0], json!([]), aside));
    assert!(!sees([35, 0, 0], json!([]), aside));
    assert!(!sees([10, 0, 0], json!([{ "at": [5, 0, 0], "size": [1, 3, 4] }]), aside));
    assert!(sees([10, 0, 0], json!([{ "at": [5, 0, 0], "size": [1, 1.2, 4] }]), aside));
    assert!(!sees([10, 0, 0], json!([]), [5, 0, 0]));
}

#[test]
fn the_last_known_place_is_remembered() {
    let mut world = World::new(
        &scenario(json!({ "spawns": [dummy("a", [0, 0, 0]), dummy("b", [10, 0, 0])] })),
        1,
    );
    world.play(1, |_| ());
    world.apply(&Command::Remove { character: CharacterId(1) }).unwrap();
    world.play(2, |_| ());
    assert_eq!(value(&world, 0, "seen"), Value::Entity(botchart::Entity::NONE));
    assert!(
        matches!(value(&world, 0, "seen_position"), Value::Vec3(place) if Vec3::from(place).distance(Vec3::X * 10.0) < 0.01)
    );
    assert!(
        matches!(value(&world, 0, "unseen_for"), Value::Float(seconds) if (seconds - 2.0).abs() < 0.05)
    );
}

#[test]
fn a_projectile_takes_time_and_costs_a_random_amount_less_armour() {
    let scenario = scenario(json!({
        "weapons": { "bow": { "damage": [10, 20], "speed": 10, "spread": 0, "ammo": 1 } },
        "spawns": [player(json!({ "weapon": "bow" })), { "team": "b", "machine": DUMMY, "at": [15, 0, 0], "armour": 8 }],
    }));
    let losses = SEEDS.map(|seed| {
        let mut world = World::new(&scenario, seed);
        let fire = Input::new(Vec3::ZERO, world.assisted_aim(CharacterId(0), Vec3::X), Input::FIRE);
        world.hold(1, fire);
        assert_eq!((world.projectiles().len(), body(&world, 1).health), (1, 100.0));
        world.hold(1, fire);
        100.0 - body(&world, 1).health
    });
    assert!(
        losses.iter().all(|loss| (2.0..=12.0).contains(loss)) && losses[0] != losses[1],
        "{losses:?}"
    );
}

#[test]
fn a_teammate_stops_a_shot_unharmed() {
    let mut world = World::new(
        &scenario(
            json!({ "spawns": [player(json!({})), dummy("a", [2, 0, 0]), dummy("b", [5, 0, 0])] }),
        ),
        1,
    );
    world.hold(2, Input::new(Vec3::ZERO, Vec3::new(1.0, -0.05, 0.0), Input::FIRE));
    assert!(body(&world, 0).ammo < 12 && world.characters().iter().all(|me| me.health == 100.0));
}

#[test]
fn a_player_takes_pickups_and_swaps_weapons() {
    let pickups = json!([{ "item": "armour", "at": [2, 0, 0] }, { "item": "health", "at": [3, 0, 0] }, { "item": "shotgun", "at": [4.5, 0, 0] }]);
    let mut world =
        World::new(&scenario(json!({ "spawns": [player(json!({}))], "pickups": pickups })), 1);
    world.hold(1, Input::new(Vec3::X, Vec3::X, 0));
    assert_eq!(
        (body(&world, 0).armour, body(&world, 0).weapon(), world.pickups().count()),
        (3.0, Some("rifle"), 2)
    );
    world.step(&[Input::new(Vec3::ZERO, Vec3::X, Input::SWAP)]);
    assert_eq!((body(&world, 0).weapon(), body(&world, 0).ammo), (Some("shotgun"), 5));
    assert_eq!(value(&world, 0, "weapon_underfoot"), Value::from("shotgun"));
    world.hold(1, Input::new(Vec3::ZERO, Vec3::X, 0));
    assert_eq!(value(&world, 0, "weapon_underfoot"), Value::from("rifle"));
}

#[test]
fn a_wall_stops_a_walker_and_a_flyer_goes_over_it() {
    let level = json!({ "floor": [40, 20], "blocks": [{ "at": [5, 0, 0], "size": [1, 4, 20] }] });
    let mut files = files(json!({ "level": level, "spawns": [
        player(json!({})),
        { "team": "a", "machine": "bird.json", "at": [0, 0, 5], "body": "flyer" },
    ] }));
    let mut bird: Json = serde_json::from_str(&errand("move_to(vec3(12, 0, 5))")).unwrap();
    bird["vars"] = json!({ "fly": { "type": "bool", "role": "output", "default": true } });
    bird["root"]["states"][1]["enter"] = json!(["fly = false"]);
    files.insert("bird.json", bird.to_string());
    let mut world = World::new(&load(&files), 1);
    world.hold(8, Input::new(Vec3::X, Vec3::X, 0));
    assert!((3.5..4.5 - Character::RADIUS / 2.0).contains(&body(&world, 0).position.x));
    assert!(is_in(&world, 1, "succeeded") && !body(&world, 1).airborne);
    assert!(body(&world, 1).position.distance(Vec3::new(12.0, 0.0, 5.0)) < 1.0);
}

#[test]
fn two_crowds_pass_through_each_other() {
    let crowd = |x: i32, facing: i32| json!({ "team": "a", "machine": "own.json", "at": [x, 0, 0], "facing": facing, "count": 12, "ranks": 3 });
    let mut files = files(json!({ "spawns": [crowd(-8, 0), crowd(8, 180)] }));
    files.insert("own.json", errand("move_to(home + home_facing * 22)"));
    let (mut world, mut closest) = (World::new(&load(&files), 1), f32::MAX);
    world.play(8, |world| {
        for (index, me) in world.characters().iter().enumerate() {
            closest = world.characters()[..index]
                .iter()
                .map(|other| other.position.distance(me.position))
                .fold(closest, f32::min);
        }
    });
    assert!((0..24).all(|id| is_in(&world, id, "succeeded")));
    assert!(closest > 1.5 * Character::RADIUS, "two were {closest} m apart");
}

#[test]
fn the_character_code_cannot_tell_a_bot_from_a_player() {
    let scenario = scenario(json!({ "spawns": [
        { "team": "a", "machine": "soldier.json", "at": [-20, 0, 3], "params": { "aim_error": 0 } },
        { "team": "b", "machine": DUMMY, "at": [20, 0, 0], "health": 1e5 },
    ], "weapons": { "rifle": { "spread": 0, "damage": [9, 9] } } }));
    let [mut by_bot, mut by_player] = [1, 1].map(|seed| World::new(&scenario, seed));
    by_player.apply(&Command::TakeOver { player: 0, character: CharacterId(0) }).unwrap();
    by_bot.play(20, |by_bot| {
        by_player.step(&[body(by_bot, 0).input]);
        let seen = |world: &World| {
            (
                body(world, 0).position,
                body(world, 0).facing,
                body(world, 0).ammo,
                body(world, 1).health,
            )
        };
        assert_eq!(seen(by_bot), seen(&by_player));
    });
    assert!(body(&by_player, 0).player.is_some() && body(&by_player, 1).health < 1e5);
}

#[test]
fn wild_numbers_from_a_machine_do_no_harm() {
    let tasks = |n: &str| {
        let v = format!("vec3({n}, {n}, {n})");
        [
            format!("move_to({v})"),
            format!("wander(home, {n})"),
            format!("flee(home, {n})"),
            format!("strafe(home, {n}, {n})"),
            format!("circle(nearest_enemy, {n})"),
            format!("chase(nearest_enemy, {n})"),
            format!("take_cover(home, {n})"),
            format!("face({v})"),
            format!("look_around({n})"),
            format!("fetch('health', {n})"),
            "chase(self, 1)".to_owned(),
            "shoot(self)".to_owned(),
            "watch(self)".to_owned(),
            "run_path()".to_owned(),
            "move_to_waypoint(-1)".to_owned(),
        ]
    };
    let scenario = shipped("skirmish");
    for number in ["sqrt(-1)", "1 / 0", "-1 / 0", "-5", "0", "1e30", "9e5"] {
        let outputs = [
            "pace",
            "sight_range",
            "sight_angle",
            "hearing_range",
            "loudness",
            "toughness",
            "aim_error",
        ];
        let states = tasks(number)
            .into_iter()
            .enumerate()
            .map(|(index, task)| json!({ "name": index.to_string(), "task": task }));
        let enter: Vec<_> = outputs
            .iter()
            .map(|name| format!("if random(0, 1) == 0 {{ {name} = {number} }}"))
            .collect();
        let root = json!({ "choose": "random", "enter": enter, "transitions": [{ "every": 0.2, "to": "/" }], "states": states.collect::<Vec<_>>() });
        let vars: serde_json::Map<_, _> = outputs
            .iter()
            .map(|name| {
                (name.to_string(), json!({ "type": "float", "role": "output", "default": 1 }))
            })
            .collect();
        let mut files = scenario.files().clone();
        files.insert("soldier.json", json!({ "format": 1, "name": "wild", "use": ["sandbox.json"], "vars": vars, "root": root }).to_string());
        World::new(&scenario.load_again(&files).unwrap_or_else(|error| panic!("{error}")), 1).play(
            4,
            |world| {
                assert!(
                    world.characters().iter().all(|me| me.position.is_finite()
                        && me.facing.is_normalized()
                        && me.health.is_finite()),
                    "{number}"
                );
            },
        );
    }
}

#[test]
fn the_dead_react_and_then_stop_thinking() {
    for think in [0.0, 0.1, 1.0] {
        let mut files = files(
            json!({ "spawns": [{ "team": "a", "machine": "own.json", "at": [0, 0, 0], "count": 5 }] }),
        );
        let reaction =
            json!({ "when": "health <= 0", "to": "down", "do": ["effect('last words')"] });
        let alive = json!({ "name": "alive", "transitions": [reaction, { "after": 1, "do": ["lose_health(1000)"] }] });
        let down = json!({ "name": "down", "tick": ["effect('twitch')"] });
        files.insert(
            "own.json",
            crate::stage::machine(json!({ "think": think, "states": [alive, down] })),
        );
        let (mut world, mut effects) = (World::new(&load(&files), 1), Vec::new());
        world.play(6, |world| {
            let new = world.effects().filter(|effect| effect.tick == world.tick());
            effects.extend(new.filter_map(|effect| match &effect.kind {
                botchart_sandbox::EffectKind::Named(name) => {
                    Some((effect.character, name.to_string()))
                }
                _ => None,
            }));
        });
        for me in world.characters() {
            let count =
                |name: &str| effects.iter().filter(|it| it.0 == me.id && it.1 == name).count();
            assert!(count("last words") == 1 && count("twitch") <= 2, "{think}: {effects:?}");
            assert!(!me.alive() && me.mind.is_none());
        }
    }
}

#[test]
fn a_route_is_walked_round_and_round_from_its_nearest_waypoint() {
    let route = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|way| way * 3.0);
    let spawns = json!([
        { "team": "a", "machine": "walker.json", "at": [-6, 0, 0], "route": "round" },
        { "team": "a", "machine": "walker.json", "at": [8, 0, 8] },
    ]);
    let mut files = files(json!({ "routes": { "round": route }, "spawns": spawns }));
    files.insert("walker.json", errand("walk_route()"));
    let scenario = load(&files);
    let (mut world, mut visits) = (World::new(&scenario, 0), Vec::new());
    world.play_until(15, |world| {
        visits.extend(route.iter().position(|it| it.distance(body(world, 0).position) < 1.0));
        visits.dedup();
        visits.len() == 7
    });
    assert_eq!(visits, [2, 3, 0, 1, 2, 3, 0]);
    assert!(!is_in(&world, 0, "failed") && is_in(&world, 1, "failed"));
}
