//! The analysis against brute force: the runtime tries random guards on every input of a small grid.

use botchart::{Bindings, Crowd, Happening, Machine, Spawn, Value};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde_json::json;

use crate::mutate::rounds;

/// Constants are whole numbers from 0 to 2, so the grid has a point in every region that guards can carve out.
fn grid() -> Vec<[(&'static str, Value); 4]> {
    let numbers = || (-6..=12).map(|thirds| thirds as f32 / 3.0);
    let pairs = numbers().flat_map(|x| numbers().map(move |y| (x, y)));
    let points = pairs.flat_map(|(x, y)| (0..6).map(move |rest| (x, y, rest)));
    let point = |(x, y, rest): (f32, f32, usize)| {
        let snapped = |value: f32| Value::Float((value * 8.0).round() / 8.0);
        [
            ("x", snapped(x)),
            ("y", snapped(y)),
            ("see", Value::Bool(rest < 3)),
            ("mood", ["a", "b", "c"][rest % 3].into()),
        ]
    };
    points.map(point).collect()
}

fn guard(rng: &mut SplitMix64, depth: u32) -> String {
    let sign = ["<", "<=", ">", ">=", "==", "!="][rng.random_range(0..6)];
    match rng.random_range(0..if depth == 0 { 5 } else { 12 }) {
        0 | 1 => {
            format!("{} {sign} {}", ["x", "x", "y"][rng.random_range(0..3)], rng.random_range(0..3))
        }
        2 => format!("x {sign} y"),
        3 => "see".into(),
        4 => format!("mood == '{}'", ["a", "b", "c"][rng.random_range(0..3)]),
        5 => format!("!({})", guard(rng, depth - 1)),
        6 | 7 => format!("({} || {})", guard(rng, depth - 1), guard(rng, depth - 1)),
        _ => format!("({} && {})", guard(rng, depth - 1), guard(rng, depth - 1)),
    }
}

/// Whether some bot of the grid fires each transition, and whether one still moves on the third tick.
fn play(machine: &Machine) -> (Vec<bool>, bool) {
    let mut crowd = Crowd::new(machine, &Bindings::new(), 0).unwrap();
    for point in grid() {
        let spawn = point
            .into_iter()
            .fold(Spawn::new(), |spawn, (name, value)| spawn.set_named(name, value));
        crowd.spawn(&mut (), &spawn).unwrap();
    }
    crowd.observe(true);
    let mut fired = vec![false; machine.transitions().len()];
    for _ in 0..3 {
        crowd.tick(&mut (), 0.1);
        for change in crowd.changes() {
            if let Happening::Fired(transition) = change.what {
                fired[transition.index()] = true;
            }
        }
    }
    (fired, !crowd.changes().is_empty())
}

#[test]
fn dead_transitions_and_flicker_are_exactly_those_that_the_runtime_shows() {
    let (mut dead, mut flickering) = (0, 0);
    for seed in 0..rounds(24) {
        let mut rng = SplitMix64::seed_from_u64(seed);
        let mut list = |count: usize, to: &str| {
            (0..count).map(|_| json!({ "when": guard(&mut rng, 3), "to": to })).collect::<Vec<_>>()
        };
        let input = |ty: &str| json!({ "type": ty, "role": "input", "published": true, "min": -2, "max": 4 });
        let text = json!({
            "format": 1, "name": "m", "enums": { "Mood": ["a", "b", "c"] },
            "vars": { "x": input("float"), "y": input("float"), "see": input("bool"), "mood": input("Mood") },
            "root": { "states": [{ "name": "a", "transitions": list(3, "b") }, { "name": "b", "transitions": list(1, "a") }] },
        })
        .to_string();
        let checked = botchart::check("m.json", &[("m.json", text.as_str())]);
        let (fired, flickers) = play(&checked.machine.unwrap());
        let warns = |codes: &[&str], place: &str| {
            checked
                .problems
                .iter()
                .any(|problem| codes.contains(&problem.code) && problem.pointer.starts_with(place))
        };
        for (index, fired) in fired.into_iter().enumerate().take(3) {
            let is_dead =
                warns(&["never-true", "shadowed"], &format!("/root/states/0/transitions/{index}"));
            assert_eq!(is_dead, !fired, "transition {index} of {text}\n{}", checked.problems);
            dead += u32::from(is_dead);
        }
        assert_eq!(warns(&["flicker"], ""), flickers, "{text}\n{}", checked.problems);
        flickering += u32::from(flickers);
    }
    assert!(dead > 2 && flickering > 2, "{dead} dead, {flickering} flickering");
}
