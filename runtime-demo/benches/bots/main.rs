//! The shipped bots in crowds of 100,000, on inputs recorded from the sandbox: `cargo bench -p botchart-sandbox --bench bots`.
//!
//! Words after `--` pick machines by name, and a number there sets the size of the crowd.

mod recording;
mod replay;

use std::time::{Duration, Instant};

use botchart::{Crowd, Happening, Job};
use botchart_sandbox::DT;
use cpu_time::ThreadTime;
use recording::Recording;
use replay::{Game, Replay};

const CASES: [(&str, &str); 4] =
    [("brawl", "modular"), ("swarm", "flyer"), ("squad", "grunt"), ("squad", "ranger")];
const WARM_UP_TICKS: usize = 90;
/// A multiple of every think interval, so that a round is a fair sample.
const ROUND_TICKS: u32 = 6;
const ROUNDS: usize = 15;

fn main() {
    let words: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let bots = words.iter().find_map(|word| word.parse().ok()).unwrap_or(100_000);
    let is_picked = |machine: &str| words.iter().any(|word| word == machine);
    let picks_all = !CASES.iter().any(|case| is_picked(case.1));
    println!("{bots} bots; the median of {ROUNDS} rounds of {ROUND_TICKS} ticks");
    println!(
        "| Machine | ns a bot-tick | ms a tick | Inputs, ns a bot-tick | Two threads | Their limit | Two crowds at once | Bytes a bot | Transitions a bot-second | In the sandbox |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    for (scenario, machine) in CASES.into_iter().filter(|case| picks_all || is_picked(case.1)) {
        println!(
            "| {machine} | {} |",
            measure(&Recording::of(scenario, &format!("{machine}.json")), bots)
        );
    }
}

/// One round, in seconds a tick.
struct Round {
    feeding: f64,
    cpu: f64,
    wall: f64,
}

fn measure(recording: &Recording, bots: usize) -> String {
    let mut alone = Replay::new(recording, bots);
    for _ in 0..WARM_UP_TICKS {
        alone.feed();
        alone.crowd.tick(&mut alone.game, DT);
    }
    let mut paired = alone.clone();
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("two threads can be started");
    let rounds: Vec<_> = (0..ROUNDS)
        .map(|_| {
            let one = round(&mut alone, |crowd, game| crowd.tick(game, DT));
            let two =
                pool.install(|| round(&mut paired, |crowd, game| crowd.tick_parallel(game, DT)));
            (one, two, pool.install(|| rate_side_by_side([&mut alone, &mut paired])))
        })
        .collect();
    assert_eq!(
        alone.crowd.hash(),
        paired.crowd.hash(),
        "two threads must give the same result as one"
    );

    let median = |figure: fn(&(Round, Round, f64)) -> f64| {
        let mut figures: Vec<_> = rounds.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    };
    let (tick, each) = (median(|(one, ..)| one.cpu), 1e9 / bots as f64);
    format!(
        "{:.1} | {:.2} | {:.1} | {:.2}x | {:.2}x | {:.2}x | {} | {:.1} | {:.1}",
        tick * each,
        tick * 1e3,
        median(|(one, ..)| one.feeding) * each,
        median(|(one, two, _)| one.wall / two.wall),
        two_thread_limit(&mut alone),
        median(|(one, _, rate)| one.wall * rate),
        alone.crowd.bytes() / bots,
        transition_rate(&mut alone),
        recording.transition_rate,
    )
}

fn round(replay: &mut Replay, tick: impl Fn(&mut Crowd<Game>, &mut Game)) -> Round {
    let [mut feeding, mut cpu, mut wall] = [Duration::ZERO; 3];
    for _ in 0..ROUND_TICKS {
        let start = ThreadTime::now();
        replay.feed();
        feeding += start.elapsed();
        let (start, clock) = (ThreadTime::now(), Instant::now());
        tick(&mut replay.crowd, &mut replay.game);
        (cpu, wall) = (cpu + start.elapsed(), wall + clock.elapsed());
    }
    let [feeding, cpu, wall] =
        [feeding, cpu, wall].map(|total| (total / ROUND_TICKS).as_secs_f64());
    Round { feeding, cpu, wall }
}

/// The ticks in a second of two crowds that share nothing, each on its thread. It shows what two cores give at the moment.
fn rate_side_by_side([left, right]: [&mut Replay; 2]) -> f64 {
    let tick = |replay: &mut Replay| {
        let clock = Instant::now();
        replay.crowd.tick(&mut replay.game, DT);
        clock.elapsed()
    };
    let mut totals = [Duration::ZERO; 2];
    for _ in 0..ROUND_TICKS {
        left.feed();
        right.feed();
        let times = rayon::join(|| tick(left), || tick(right));
        totals = [totals[0] + times.0, totals[1] + times.1];
    }
    totals.iter().map(|total| f64::from(ROUND_TICKS) / total.as_secs_f64()).sum()
}

/// What two threads could gain at most, since actions and tasks stay on the game's. It does not depend on other load.
fn two_thread_limit(replay: &mut Replay) -> f64 {
    let [mut all, mut shared] = [Duration::ZERO; 2];
    for _ in 0..ROUND_TICKS {
        replay.feed();
        let start = ThreadTime::now();
        replay.crowd.tick_jobs(&mut replay.game, DT, |jobs| {
            let start = ThreadTime::now();
            jobs.into_iter().for_each(Job::run);
            shared += start.elapsed();
        });
        all += start.elapsed();
    }
    all.div_duration_f64(all - shared / 2)
}

/// Shows whether the replayed bots are as busy as those in the sandbox.
fn transition_rate(replay: &mut Replay) -> f32 {
    replay.crowd.observe(true);
    let tick = |_| {
        replay.feed();
        replay.crowd.tick(&mut replay.game, DT);
        fired(&replay.crowd)
    };
    let fired: usize = (0..ROUND_TICKS).map(tick).sum();
    fired as f32 / (replay.crowd.len() as f32 * ROUND_TICKS as f32 * DT)
}

fn fired<G>(crowd: &Crowd<G>) -> usize {
    crowd.changes().iter().filter(|change| matches!(change.what, Happening::Fired(_))).count()
}
