//! What loading and checking cost, at 1,000 states and at ten times that.

use std::collections::BTreeMap;

use botchart::Machine;
use cpu_time::ProcessTime;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde_json::{Value as Json, json};

const INPUTS: usize = 10;

fn main() {
    // `cargo test --all-targets` runs this too, and only needs to see it work.
    let size = if std::env::args().any(|arg| arg == "--bench") { 1_000 } else { 10 };
    println!("| Machine | States | Load, ms | Check, ms | Gave up |\n|---|---|---|---|---|");
    for (name, root) in
        [("chain", chain as fn(usize) -> Json), ("layers", layers), ("tangle", tangle)]
    {
        for states in [size, 10 * size] {
            let files = BTreeMap::from([("m.json".to_owned(), machine(root(states)))]);
            let (load, _) = timed(|| Machine::from_sources("m.json", &files).unwrap());
            let (check, checked) = timed(|| botchart::check("m.json", &files));
            let gave_up = if checked.problems.iter().any(|problem| problem.code == "gave-up") {
                "yes"
            } else {
                "no"
            };
            println!("| {name} | {states} | {load:.0} | {check:.0} | {gave_up} |");
        }
    }
}

/// The CPU time in milliseconds, and the result.
fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = ProcessTime::now();
    let result = work();
    (start.elapsed().as_secs_f64() * 1e3, result)
}

fn machine(root: Json) -> String {
    let input = |name: String, ty: &str| (name, json!({ "type": ty, "role": "input" }));
    let vars: Json = (0..INPUTS)
        .flat_map(|index| [input(format!("x{index}"), "float"), input(format!("b{index}"), "bool")])
        .collect();
    json!({ "format": 1, "name": "m", "vars": vars, "root": root }).to_string()
}

/// States that lead to the next and back, with a gap between the guards.
fn steps(count: usize, input: usize) -> Json {
    let state = |index: usize| {
        let on = (index + 1 < count).then(|| json!({ "when": format!("x{input} > {}", index + 2), "to": format!("s{}", index + 1) }));
        let back = (index > 0).then(
            || json!({ "when": format!("x{input} < {index}"), "to": format!("s{}", index - 1) }),
        );
        json!({ "name": format!("s{index}"), "transitions": on.into_iter().chain(back).collect::<Json>() })
    };
    (0..count).map(state).collect()
}

fn chain(states: usize) -> Json {
    json!({ "states": steps(states, 0) })
}

fn layers(states: usize) -> Json {
    let layer =
        |index: usize| json!({ "name": format!("l{index}"), "states": steps(9, index % INPUTS) });
    json!({ "kind": "parallel", "states": (0..states / 10).map(layer).collect::<Json>() })
}

/// Three transitions from each state, with random guards and targets.
fn tangle(states: usize) -> Json {
    let mut rng = SplitMix64::seed_from_u64(1);
    let mut transition = || {
        let [number, flag, limit, target] =
            [INPUTS, INPUTS, 100, states].map(|count| rng.random_range(0..count));
        let [sign, not] = [["<", ">"], ["", "!"]].map(|pair| pair[rng.random_range(0..2)]);
        json!({ "when": format!("x{number} {sign} {limit} && {not}b{flag}"), "to": format!("s{target}") })
    };
    let state = |index: usize| json!({ "name": format!("s{index}"), "transitions": [transition(), transition(), transition()] });
    json!({ "states": (0..states).map(state).collect::<Json>() })
}
