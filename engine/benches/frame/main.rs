//! The frame benchmark: `cargo bench -p botchart --bench frame`. `docs/performance.md` has the method.
//!
//! After `--`, words pick rows and sizes. `--no-peers` and `--all-peers` say who else runs, and `--json` ends with botchart's shares as JSON.

mod marksman;
#[path = "../common/noise.rs"]
mod noise;
mod race;
mod raider;
mod soldier;
mod tape;
#[path = "../common/timing.rs"]
mod timing;

use std::process::ExitCode;

use race::{Outcome, Peers};
use serde_json::{Map, Value};
use tape::Roster;

type Size = (&'static str, usize);

const SIZES: [Size; 6] =
    [("1", 1), ("10", 10), ("100", 100), ("1k", 1_000), ("10k", 10_000), ("100k", 100_000)];
const TEN_THOUSAND: [Size; 1] = [SIZES[4]];

struct Row {
    key: &'static str,
    sizes: &'static [Size],
    /// Races so many bots.
    run: fn(usize, Peers) -> Vec<Outcome>,
    check: fn(),
    transition_rate: fn(Roster) -> f64,
}

const ROWS: [Row; 5] = [
    Row {
        key: "raider",
        sizes: &SIZES,
        run: raider::by_columns,
        check: raider::check,
        transition_rate: raider::transition_rate,
    },
    Row {
        key: "typed",
        sizes: &TEN_THOUSAND,
        run: raider::by_structs,
        check: raider::check,
        transition_rate: raider::transition_rate,
    },
    Row {
        key: "gaps",
        sizes: &TEN_THOUSAND,
        run: raider::with_gaps,
        check: raider::check,
        transition_rate: raider::transition_rate,
    },
    Row {
        key: "soldier",
        sizes: &SIZES,
        run: soldier::by_columns,
        check: soldier::check,
        transition_rate: soldier::transition_rate,
    },
    Row {
        key: "query",
        sizes: &[SIZES[1], SIZES[3]],
        run: marksman::by_query,
        check: marksman::check,
        transition_rate: marksman::transition_rate,
    },
];

fn main() -> ExitCode {
    let (flags, words): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|word| word.starts_with('-'));
    let has_flag = |flag: &str| flags.iter().any(|given| given == flag);
    let (rows, sizes) = (ROWS.map(|row| row.key), SIZES.map(|size| size.0));
    let is_known = |word: &&String| rows.iter().chain(&sizes).any(|key| key == word);
    if let Some(word) = words.iter().find(|word| !is_known(word)) {
        eprintln!(
            "`{word}` is neither a row ({}) nor a size ({})",
            rows.join(" "),
            sizes.join(" ")
        );
        return ExitCode::FAILURE;
    }
    let is_named = |key: &&str| words.iter().any(|word| word == key);
    let is_picked = |key: &str, kind: &[&str]| is_named(&key) || !kind.iter().any(is_named);

    println!(
        "ns for a bot and a frame (speed as a share of match); medians of {} rounds",
        race::ROUNDS
    );
    let peers = match (has_flag("--no-peers"), has_flag("--all-peers")) {
        (true, _) => Peers::None,
        (false, false) => Peers::Quick,
        (false, true) => Peers::All,
    };
    let mut shares = Map::new();
    for row in ROWS.iter().filter(|row| is_picked(row.key, &rows)) {
        let picked: Vec<_> = row.sizes.iter().filter(|size| is_picked(size.0, &sizes)).collect();
        if !picked.is_empty() {
            (row.check)();
        }
        for &(size, bots) in picked {
            let outcomes = (row.run)(bots, peers);
            print(row.key, size, (row.transition_rate)(Roster::full(bots)), &outcomes);
            let share = (outcomes[1].share * 1000.0).round() / 1000.0;
            shares.insert(format!("{}/{size}", row.key), share.into());
        }
    }
    if has_flag("--json") {
        println!("{}", Value::from(shares));
    }
    ExitCode::SUCCESS
}

fn print(row: &str, size: &str, transition_rate: f64, outcomes: &[Outcome]) {
    print!("{row:8}{size:>4}  {transition_rate:.2} transitions/s");
    for (index, Outcome { name, nanoseconds, share }) in outcomes.iter().enumerate() {
        print!("  {name} {nanoseconds:6.1}");
        if index > 0 {
            print!(" ({share:.3})");
        }
    }
    println!();
}
