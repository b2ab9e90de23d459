//! What a step of `brawl` costs with 100, 1,000 and 10,000 bots: `cargo bench -p botchart-sandbox --bench brawl`.
//!
//! The scenario is repeated side by side on a wider field, so that every size fights the same kind of battle.

use std::time::Duration;

use botchart::Problems;
use botchart_sandbox::{DT, Folders, Phase, Scenario, TICK_RATE, World};
use cpu_time::ThreadTime;
use glam::Vec3;

const SECONDS: u32 = 10;
const ROUNDS: u64 = 3;
const PHASES: [Phase; 4] = [Phase::Senses, Phase::Brains, Phase::Paths, Phase::Physics];

fn main() -> Result<(), Problems> {
    println!(
        "| Bots | Senses | Brains | Paths | Physics | Step | Times real time | Times the size before |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let mut before = None;
    for (rows, columns) in [(1, 1), (1, 10), (10, 10)] {
        let scenario = battlefield(rows, columns)?;
        let mut rounds: Vec<_> = (0..ROUNDS).map(|seed| play(&scenario, seed)).collect();
        rounds.sort_by(|a, b| a.iter().sum::<f64>().total_cmp(&b.iter().sum()));
        let phases = rounds[rounds.len() / 2];
        let step: f64 = phases.iter().sum();
        let cells: String = phases
            .iter()
            .chain([&step])
            .map(|seconds| format!(" {:.3} ms |", seconds * 1e3))
            .collect();
        let growth =
            before.replace(step).map_or(String::new(), |before| format!("{:.1}", step / before));
        let bots = World::new(&scenario, 0).characters().len();
        println!("| {bots} |{cells} {:.1} | {growth} |", f64::from(DT) / step);
    }
    Ok(())
}

/// The mean CPU seconds of each phase of a step.
fn play(scenario: &Scenario, seed: u64) -> [f64; 4] {
    let (mut world, mut spent) = (World::new(scenario, seed), [Duration::ZERO; 4]);
    let mut last = ThreadTime::now();
    for _ in 0..SECONDS * TICK_RATE {
        world.step_in_phases(&[], |phase| {
            let now = ThreadTime::now();
            spent[PHASES.iter().position(|known| *known == phase).expect("all are listed")] +=
                now.duration_since(last);
            last = now;
        });
    }
    spent.map(|total| total.as_secs_f64() / f64::from(SECONDS * TICK_RATE))
}

fn battlefield(rows: u32, columns: u32) -> Result<Scenario, Problems> {
    let source = Folders::new("brawl", None)?;
    Scenario::load(&source)?.edited(&source, |spec| {
        let [length, width] = spec.level.floor.expect("brawl has a floor");
        let centred = |index: u32, count: u32| index as f32 - (count - 1) as f32 / 2.0;
        let offset = |field: u32| {
            Vec3::new(
                centred(field / columns, rows) * length,
                0.0,
                centred(field % columns, columns) * width,
            )
        };
        let offsets: Vec<_> = (0..rows * columns).map(offset).collect();
        spec.level.floor = Some([length * rows as f32, width * columns as f32]);
        repeat(&mut spec.spawns, &offsets, |spawn| &mut spawn.at);
        repeat(&mut spec.cover, &offsets, |cover| &mut cover.at);
        repeat(&mut spec.pickups, &offsets, |pickup| &mut pickup.at);
    })
}

fn repeat<T: Clone>(things: &mut Vec<T>, offsets: &[Vec3], place: fn(&mut T) -> &mut Vec3) {
    let moved = |(mut thing, offset): (T, Vec3)| {
        *place(&mut thing) += offset;
        thing
    };
    *things = offsets
        .iter()
        .flat_map(|&offset| things.iter().map(move |thing| (thing.clone(), offset)))
        .map(moved)
        .collect();
}
