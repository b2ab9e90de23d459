//! The lists and functions that queries choose by, healing, firing at a place, and directors.

use botchart::{Standing, Value};
use botchart_sandbox::{CharacterId, Command, Files, World};
use glam::Vec3;
use serde_json::{Value as Json, json};

use crate::stage::{DUMMY, Play, body, bot, files, is_in, load, refusal, value};

fn tactician(vars: Json, root: Json) -> String {
    let uses = ["sandbox.json", "sandbox-tactics.json"];
    json!({ "format": 1, "name": "own", "use": uses, "vars": vars, "root": root }).to_string()
}

fn dummy(team: &str, x: i32, z: i32) -> Json {
    json!({ "team": team, "machine": DUMMY, "at": [x, 0, z] })
}

/// Character 0 stands at the origin, and has a wall 4 m ahead. The others come after it.
fn yard(others: &[Json], vars: Json, root: Json) -> Files {
    let own = json!({ "team": "a", "machine": "own.json", "at": [0, 0, 0] });
    let mut files = files(json!({
        "level": { "floor": [60, 60], "blocks": [{ "at": [4, 0, 0], "size": [1, 3, 10] }] },
        "pickups": [{ "item": "health", "at": [-9, 0, 0] }, { "item": "pistol", "at": [-5, 0, 0] }],
        "spawns": ([&[own], others].concat()),
    }));
    files.insert("own.json", tactician(vars, root));
    files
}

/// Each item of a list, as the watched bot's query weighed it: its fields by name, and whether it passed.
fn survey(others: &[Json], from: &str, test: &str) -> Vec<(Json, bool)> {
    let root = json!({ "queries": { "pick": { "from": from, "where": test, "every": 10 } }, "transitions": [{ "after": 0.5, "to": "/" }] });
    let mut world = World::new(&load(&yard(others, json!({}), root)), 1);
    world.watch(Some(CharacterId(0)));
    let asked = |world: &World| world.trace(CharacterId(0))?.rankings().pop();
    assert!(world.play_until(1, |world| asked(world).is_some()));
    let ranking = asked(&world).unwrap();
    let item = |it: &botchart::Candidate| {
        let fields =
            ranking.fields.iter().cloned().zip(it.item.iter().map(|field| field.to_json()));
        (Json::Object(fields.collect()), matches!(it.standing, Standing::Score(_)))
    };
    ranking.candidates.iter().map(item).collect()
}

fn field(items: &[(Json, bool)], name: &str) -> Json {
    items.iter().map(|(item, passed)| json!([item[name], passed])).collect()
}

#[test]
fn characters_are_listed_by_side_and_distance_and_seen_only_in_the_open_ahead() {
    let others = [
        dummy("b", 9, 0),
        dummy("b", -3, 0),
        dummy("b", 2, 7),
        dummy("b", 25, 0),
        dummy("a", 0, -6),
    ];
    let enemies = survey(&others, "enemies(20)", "can_see(it.who)");
    assert_eq!(field(&enemies, "who"), json!([[2, false], [3, true], [1, false]]));
    assert_eq!(
        field(&survey(&others, "allies(20)", "it.health == 100"), "who"),
        json!([[5, true]])
    );
}

#[test]
fn a_list_of_many_holds_the_nearest() {
    let line: Vec<_> = (1..28).rev().map(|x| dummy("b", -x, 1)).collect();
    let nearest: Json = (12..28).rev().map(|id| json!([id, true])).collect();
    assert_eq!(field(&survey(&line, "enemies(1000)", "true"), "who"), nearest);
}

#[test]
fn pickups_cover_and_rings_are_listed() {
    let pickups = survey(&[], "pickups(20)", "it.is_weapon");
    assert_eq!(field(&pickups, "item"), json!([["pistol", true], ["health", false]]));

    let cover = survey(&[dummy("a", 3, 0)], "cover_places(8)", "hides(it.place, vec3(20, 0, 0))");
    let x = |item: &Json| item["place"][0].as_f64().unwrap();
    assert!(cover.iter().any(|(item, hides)| x(item) < 3.5 && *hides));
    assert!(cover.iter().any(|(item, _)| x(item) > 4.5));
    assert!(cover.iter().all(|(item, hides)| x(item) < 4.5 || !hides));
    let taken = cover.iter().filter(|(item, _)| item["taken"] == true).count();
    assert!((1..=2).contains(&taken) && cover[0].0["taken"] == true, "{cover:?}");

    let ring = survey(&[], "ring(position, 8, 4)", "in_sight(position, it.place)");
    assert_eq!(field(&ring, "index"), json!([[0, false], [1, true], [2, true], [3, true]]));
    assert!(ring.iter().all(|(item, _)| (item["distance"].as_f64().unwrap() - 8.0).abs() < 0.1));
}

#[test]
fn any_number_is_a_safe_argument() {
    for number in ["0.0 / 0.0", "1.0 / 0.0", "-1.0 / 0.0", "-1", "0", "1e30"] {
        let place = format!("vec3({number}, 0, 0)");
        let test = format!(
            "path_length({place}) + exposure({place}, {place}) >= 0 || hides({place}, {place})"
        );
        for from in ["enemies(N)", "cover_places(N)", "pickups(N)", "ring(position, N, round(N))"] {
            let items = survey(&[dummy("b", 9, 0)], &from.replace('N', number), &test);
            assert!(
                items.len() <= 64 && items.iter().all(|(_, passed)| *passed),
                "{from} {number}"
            );
        }
    }
}

#[test]
fn a_way_has_a_length_and_a_part_that_is_in_sight() {
    let measures = [
        "path_length(vec3(8, 0, 0))",
        "exposure(vec3(0, 0, 20), vec3(9, 0, 0))",
        "path_length(vec3(99, 0, 0))",
    ];
    let root = json!({ "enter": [format!("lengths = vec3({})", measures.join(", "))] });
    let world = World::new(&load(&yard(&[], json!({ "lengths": { "type": "vec3" } }), root)), 1);
    let Value::Vec3([round, exposed, nowhere]) = value(&world, 0, "lengths") else { panic!() };
    // Round the wall's end; and its shadow reaches to z = 10.
    assert!((13.0..15.5).contains(&round) && (9.0..11.0).contains(&exposed), "{round} {exposed}");
    assert_eq!(nowhere, 1000.0);
}

fn errand(others: &[Json], task: &str) -> World {
    let ends = json!([{ "result": "success", "to": "succeeded" }, { "result": "failure", "to": "failed" }]);
    let states = json!([{ "name": "wait", "transitions": [{ "after": 0.5, "to": "busy" }] }, { "name": "busy", "task": task, "transitions": ends }, { "name": "succeeded" }, { "name": "failed" }]);
    let mut files = yard(others, json!({}), json!({ "states": states }));
    files.insert("hurt.json", tactician(json!({}), json!({ "enter": ["lose_health(50)"] })));
    World::new(&load(&files), 1)
}

#[test]
fn healing_takes_time_and_needs_a_teammate_within_reach() {
    for (team, x, ending, health) in
        [("a", -2, "succeeded", 100.0), ("a", -4, "failed", 50.0), ("b", -2, "failed", 50.0)]
    {
        let patient = json!({ "team": team, "machine": "hurt.json", "at": [x, 0, 0] });
        let task = if team == "a" { "heal(nearest_ally)" } else { "heal(nearest_enemy)" };
        let mut world = errand(&[patient], task);
        world.play(2, |world| assert!(body(world, 1).health < 100.0));
        assert!(world.play_until(1, |world| is_in(world, 0, ending)), "{team} at {x}");
        assert_eq!(body(&world, 1).health, health);
    }
}

#[test]
fn firing_at_a_place_empties_the_weapon_into_whoever_stands_there() {
    let mut world = errand(&[dummy("b", 0, 6), dummy("b", 0, -6)], "fire_at(vec3(0, 0, -6))");
    assert!(world.play_until(5, |world| is_in(world, 0, "succeeded")));
    assert_eq!((body(&world, 0).ammo, body(&world, 1).health), (0, 100.0));
    assert!(body(&world, 2).health < 30.0);
}

#[test]
fn the_tasks_that_choose_for_a_machine_still_hide_it() {
    let steps = ["find_cover(vec3(20, 0, 0), 8)", "plan_path()", "run_path()"];
    let root = json!({ "schedule": { "steps": steps } });
    let mut world = World::new(&load(&yard(&[], json!({}), root)), 1);
    let is_hidden = |world: &World| world.is_covered(body(world, 0).position, Vec3::X * 20.0);
    assert!(!is_hidden(&world) && world.play_until(3, is_hidden));
}

#[test]
fn a_director_leads_its_team_and_is_not_in_the_world() {
    let director =
        json!({ "team": "b", "machine": "director.json", "at": [2, 0, 0], "body": "none" });
    let vars = json!({ "team": { "type": "text", "role": "input", "group": true }, "foes": { "type": "int", "shared": "team" } });
    let mut files = files(json!({
        "spawns": [{ "team": "a", "machine": "soldier.json", "at": [0, 0, 0] }, director, { "team": "b", "machine": "own.json", "at": [25, 0, 0], "health": 1 }],
        "rules": { "last_standing": true },
    }));
    let counting =
        json!({ "queries": { "foe": { "from": "enemies(99)" } }, "tick": ["foes = count(foe)"] });
    files.insert("director.json", tactician(vars.clone(), counting));
    files.insert("own.json", tactician(vars, json!({})));
    let mut world = World::new(&load(&files), 1);
    (0..3).for_each(|_| world.step(&[]));
    assert_eq!(value(&world, 2, "foes"), Value::Int(1));
    assert_eq!(
        (value(&world, 2, "allies_left"), value(&world, 2, "nearest_ally")),
        (Value::Int(0), botchart::Entity::NONE.into())
    );
    assert!(world.apply(&Command::TakeOver { player: 0, character: CharacterId(1) }).is_err());
    // The soldier walks and fires through it, and wins while it is still there.
    assert!(world.play_until(20, |world| world.outcome().is_some_and(|it| it.winner == Some(0))));
    assert_eq!((body(&world, 1).health, body(&world, 1).position.x), (100.0, 2.0));

    let driven =
        json!({ "team": "a", "machine": DUMMY, "at": [0, 0, 0], "body": "none", "player": 0 });
    assert!(refusal(&crate::stage::files(json!({ "spawns": [driven] }))).contains("needs a body"));
}

#[test]
fn a_room_leaves_a_director_its_machine() {
    let director = json!({ "team": "a", "machine": DUMMY, "at": [99, 0, 0], "body": "none" });
    let room = json!({ "wait": 0, "difficulties": { "easy": "soldier-easy.json", "hard": "soldier-hard.json" } });
    let world = World::new(
        &load(&files(json!({ "spawns": [director, dummy("a", 0, 0)], "room": room }))),
        1,
    );
    assert_eq!([0, 1].map(|id| bot(&world, id).0.file), [DUMMY, "soldier-easy.json"]);
}
