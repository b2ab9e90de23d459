//! How the time to bake a navmesh grows with the blocks in a level: `cargo bench -p botchart-sandbox --bench bake`.

use botchart::Problems;
use botchart_sandbox::{Files, Scenario};
use cpu_time::ThreadTime;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde_json::{Value, json};

const ROUNDS: usize = 3;
const BLOCKS: [u32; 3] = [100, 1_000, 10_000];

/// The side of the floor and the blocks on it, for a number of blocks.
type Layout = fn(u32) -> (f32, Vec<Value>);

fn main() -> Result<(), Problems> {
    let layouts: [(&str, Layout); 4] = [
        ("In rows 4 m apart, on a floor that grows", |count| {
            rows(count, 4.0 * (count as f32).sqrt())
        }),
        ("In rows, on 400 m", |count| rows(count, 400.0)),
        ("Scattered and turned, on a floor that grows", |count| {
            scattered(count, 4.8 * (count as f32).sqrt())
        }),
        ("Scattered and turned, on 400 m", |count| scattered(count, 400.0)),
    ];
    println!("| Blocks | 100 | 1,000 | 10,000 | Times the size before |");
    println!("|---|---|---|---|---|");
    for (name, layout) in layouts {
        let [a, b, c] = BLOCKS.map(|count| seconds(layout(count)));
        let [a, b, c] = [a?, b?, c?];
        println!("| {name} | {a:.3} s | {b:.3} s | {c:.3} s | {:.1}, {:.1} |", b / a, c / b);
    }
    Ok(())
}

fn rows(count: u32, side: f32) -> (f32, Vec<Value>) {
    let columns = (count as f32).sqrt().ceil() as u32;
    let place = |index: u32| ((index as f32 + 0.5) / columns as f32 - 0.5) * side;
    let block = |index| json!({ "at": [place(index % columns), 0, place(index / columns)], "size": [1, 2, 1] });
    (side, (0..count).map(block).collect())
}

fn scattered(count: u32, side: f32) -> (f32, Vec<Value>) {
    let mut dice = SplitMix64::seed_from_u64(1);
    let block = |_| {
        let [x, z, width, depth, turn] = [(); 5].map(|()| dice.random::<f32>());
        let size = [0.5 + 2.0 * width, 2.0, 0.5 + 2.0 * depth];
        json!({ "at": [(x - 0.5) * side, 0, (z - 0.5) * side], "size": size, "turn": 90.0 * turn })
    };
    (side, (0..count).map(block).collect())
}

/// The least CPU time that loading the level takes.
fn seconds((side, blocks): (f32, Vec<Value>)) -> Result<f64, Problems> {
    let level = json!({ "floor": [side, side], "blocks": blocks });
    let scenario =
        json!({ "format": 1, "name": "blocks", "level": level, "teams": [{ "name": "a" }] });
    let (files, mut least) = (Files::new("blocks.json", scenario.to_string()), f64::INFINITY);
    for _ in 0..ROUNDS {
        let start = ThreadTime::now();
        Scenario::load(&files)?;
        least = least.min(start.elapsed().as_secs_f64());
    }
    Ok(least)
}
