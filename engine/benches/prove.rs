//! How long the rules of the shipped machines take to decide, and the machines to cover.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use botchart::Machine;
use botchart::prove::{self, Options};
use cpu_time::ProcessTime;

fn main() {
    // `cargo test --all-targets` runs this too, and only needs to see it work.
    let mut options = Options::default();
    options.effort = if std::env::args().any(|arg| arg == "--bench") { 1.0 } else { 0.001 };
    println!("| Machine | Rule | Verdict | Seconds | CPU seconds |\n|---|---|---|---|---|");
    for name in
        ["soldier", "grunt", "ranger", "flyer", "medic", "boss", "director", "trooper", "guard"]
    {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../machines/{name}.json"));
        let machine = Machine::load(path).expect("the shipped machines load");
        for rule in machine.rules() {
            let (start, cpu) = (Instant::now(), ProcessTime::now());
            let verdict = prove::rule(&machine, rule, &options, |_| ControlFlow::Continue(()));
            let [wall, cpu] = [start.elapsed(), cpu.elapsed()].map(|it| it.as_secs_f64());
            println!("| {name} | {} | {} | {wall:.2} | {cpu:.2} |", rule.name, verdict.word());
        }
        let (start, cpu) = (Instant::now(), ProcessTime::now());
        let coverage = prove::cover(&machine, &options, |_| ControlFlow::Continue(()));
        let [wall, cpu] = [start.elapsed(), cpu.elapsed()].map(|it| it.as_secs_f64());
        let reached = coverage.reached[0] + coverage.reached[1];
        let all = reached + coverage.missed.len();
        println!("| {name} | (cover) | {reached} of {all} | {wall:.2} | {cpu:.2} |");
    }
}
