//! The recorder's benchmark: `cargo bench -p botchart --bench recorder`. `docs/performance.md` has the method.
//!
//! After `--`, a number gives the minutes to record, in place of 60.

mod game;
#[path = "../common/noise.rs"]
mod noise;
#[path = "../common/timing.rs"]
mod timing;

use std::error::Error;
use std::time::Instant;

use botchart::record::Recorder;
use botchart::replay::{Recording, Replay};
use botchart::{Entity, Machine};
use game::{BOTS, Game, RATE};
use timing::{median, timed};

/// Each has a machine, and whether the game tells the recorder where each bot is.
const ROWS: [(&str, &str, bool); 3] = [
    ("soldier", include_str!("../frame/soldier/soldier.json"), false),
    ("places", include_str!("../frame/soldier/soldier.json"), true),
    ("queries", include_str!("../../../machines/soldier.json"), false),
];

fn main() -> Result<(), Box<dyn Error>> {
    let minutes = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(60);
    println!("{BOTS} bots, {RATE} ticks a second, {minutes} minutes");
    for (name, machine, has_places) in ROWS {
        print!("{name:8}");
        run(&Machine::from_json(machine)?, has_places, minutes)?;
    }
    Ok(())
}

fn run(machine: &Machine, has_places: bool, minutes: u32) -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("hour.botrec");
    let recorder = Recorder::to_file(&path)?;
    let mut games = [Game::new(machine)?, Game::new(machine)?];
    games[1].record(&recorder, has_places);
    let (mut plain, mut added) = (Vec::new(), Vec::new());
    for now in 1..=minutes * 60 * RATE {
        let [without, with] = games.each_mut().map(|game| {
            game.sense(now);
            timed(|| game.frame()) / 1e6
        });
        plain.push(without);
        added.push(with - without);
        // A game that keeps real time gives the recorder's thread the time to keep up.
        if now % (RATE / 4) == 0 {
            recorder.flush()?;
        }
    }
    assert_eq!(games[0].hash(), games[1].hash(), "recording changed a result");
    drop((games, recorder));
    added.sort_by(f64::total_cmp);
    let mean = |times: &[f64]| times.iter().sum::<f64>() / times.len() as f64;
    let (frame, cost, rare) = (mean(&plain), mean(&added), added[added.len() * 999 / 1000]);
    let megabytes = path.metadata()?.len() as f64 / 1e6 / f64::from(minutes);
    print!(
        "frame {frame:.3} ms, recording adds {cost:.3} ms ({:.2} times; 99.9%: {rare:.3} ms)",
        cost / frame
    );
    print!(", {megabytes:.1} MB a minute");

    let start = Instant::now();
    let (recording, mut replay) = (Recording::open(&path)?, Replay::default());
    print!(", opens in {:.0} ms", start.elapsed().as_secs_f64() * 1e3);
    replay.watch(Some(Entity::new(7)));
    let seek = |round: u32| {
        let (tick, start) =
            (u64::from(noise::hash(round, 0, 0)) % recording.ticks().end(), Instant::now());
        replay.seek(&recording, tick);
        assert!(replay.trace().is_some() && replay.problems().is_empty(), "tick {tick}");
        start.elapsed().as_secs_f64() * 1e3
    };
    let seeks: Vec<f64> = (0..200).map(seek).collect();
    let longest = seeks.iter().copied().fold(0.0, f64::max);
    println!(", a seek {:.0} ms (longest {longest:.0} ms)", median(seeks.into_iter()));
    Ok(())
}
