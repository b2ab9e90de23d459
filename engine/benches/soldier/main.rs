//! The soldier benchmark: `cargo bench --workspace --bench soldier`. `docs/performance.md` has the method.
//!
//! After `--`, keys pick rows, and `--json` ends with the speed-ups as JSON.

mod by_botchart;
mod by_hand;
mod by_statig;
mod kinds;
mod large;
mod plain;
mod race;
#[path = "../common/timing.rs"]
mod timing;
mod upkeep;
mod workload;

use by_botchart::Charted;
use plain::Plain;
use race::{Case, Contender};

/// For 200 ticks of so many bots.
const CHECKSUMS: [(usize, u32); 2] = [(40, 0xee81_0578), (1_000, 0xba99_b8ac)];

fn main() {
    let (flags, keys): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|word| word.starts_with('-'));
    let wants_json = flags.iter().any(|flag| flag == "--json");
    let is_picked = |key: &str| keys.is_empty() || keys.iter().any(|picked| picked == key);
    check_checksums();

    let usual = Case::of(100_000);
    let headline = [
        ("100k", usual),
        ("1m", Case::of(1_000_000)),
        ("idle", Case { idle: 98, ..usual }),
        ("cold", Case { is_cold: true, ..usual }),
        ("copied", Case { is_copied: true, ..usual }),
        ("large", usual),
        ("single", Case::of(1)),
    ];
    let sizes = [("2", 2), ("10", 10), ("100", 100), ("1k", 1_000), ("10k", 10_000)]
        .map(|(key, bots)| (key, Case::of(bots)));
    println!("ns for a bot and a tick; medians of {} rounds", race::ROUNDS);
    println!(
        "{:8}{:>9}{:>9}{:>10}{:>10}{:>22}",
        "", "match", "statig", "botchart", "speed-up", "writing (match, ours)"
    );
    let rows = headline.into_iter().filter(|row| is_picked(row.0));
    let speed_ups: serde_json::Map<_, _> =
        rows.map(|(key, case)| (key.to_owned(), row(key, case).into())).collect();
    for (key, case) in sizes.into_iter().filter(|row| is_picked(row.0)) {
        row(key, case);
    }
    for (_, report) in upkeep::REPORTS.into_iter().filter(|row| is_picked(row.0) && !wants_json) {
        report();
    }
    if wants_json {
        println!("{}", serde_json::Value::from(speed_ups));
    }
}

/// Prints one case, and returns its speed-up.
fn row(key: &str, case: Case) -> f64 {
    let outcomes = match (key, case.bots) {
        ("large", bots) => {
            case.race(&mut [&mut Plain::<large::Generated>::new(bots), &mut large::charted(bots)])
        }
        (_, bots) => case.race(
            &mut soldiers(bots).each_mut().map(|soldiers| &mut **soldiers as &mut dyn Contender),
        ),
    };
    let (by_hand, ours) = (outcomes[0], outcomes[1]);
    let statig = outcomes.get(2).map_or(String::new(), |statig| format!("{:.2}", statig.tick));
    println!(
        "{key:8}{:9.2}{statig:>9}{:10.2}{:10.2}{:16.2}{:6.2}",
        by_hand.tick, ours.tick, ours.speed_up, by_hand.writing, ours.writing
    );
    (ours.speed_up * 100.0).round() / 100.0
}

fn soldiers(bots: usize) -> [Box<dyn Contender>; 3] {
    [
        Box::new(Plain::<by_hand::Soldier>::new(bots)),
        Box::new(Charted::soldiers(bots)),
        Box::new(Plain::<by_statig::Soldier>::new(bots)),
    ]
}

fn check_checksums() {
    for (bots, expected) in CHECKSUMS {
        for (mut contender, name) in soldiers(bots).into_iter().zip(["match", "botchart", "statig"])
        {
            let checksum = (1..=200).fold(0, |checksum, tick| {
                contender.play(&[workload::changes(tick, bots, 0)], true);
                contender.checksum(checksum)
            });
            assert!(
                checksum == expected,
                "{name} gives {checksum:08x} for {bots} bots, not {expected:08x}"
            );
        }
        println!("checksum for {bots} bots: {expected:08x} from all");
    }
}
