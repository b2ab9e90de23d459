//! The analysis does a bounded amount of work, and says where that ran out.

use serde_json::{Value as Json, json};

use super::flicker::flickers;
use super::{guarded, machine, pair, plain, quiet, warnings};

#[test]
fn a_guard_that_is_too_hard_is_named_and_the_rest_is_still_checked() {
    // Twelve pigeons do not fit into eleven holes, but no search finds that out soon.
    let name = |pigeon: usize, hole: usize| format!("p{pigeon}_{hole}");
    let cells = || (0..12).flat_map(|pigeon| (0..11).map(move |hole| (pigeon, hole)));
    let housed = (0..12).map(|pigeon| {
        format!("({})", (0..11).map(|hole| name(pigeon, hole)).collect::<Vec<_>>().join("||"))
    });
    let apart = cells().flat_map(|(pigeon, hole)| {
        (0..pigeon).map(move |other| format!("!({}&&{})", name(pigeon, hole), name(other, hole)))
    });
    let guard = housed.chain(apart).collect::<Vec<_>>().join("&&");
    let vars: Json = cells()
        .map(|(pigeon, hole)| (name(pigeon, hole), json!({ "type": "bool", "role": "input" })))
        .collect();
    let mut root = guarded(&guard);
    root["states"][1]["transitions"] = json!([{ "when": "p0_0 && !p0_0" }]);
    let found = warnings(&machine(root, json!({ "vars": vars })));
    let places: Vec<_> =
        found.iter().map(|problem| (problem.code, problem.pointer.as_str())).collect();
    assert_eq!(
        places,
        [
            ("gave-up", "/root/states/0/transitions/0/when"),
            ("never-true", "/root/states/1/transitions/0/when")
        ]
    );
}

#[test]
fn large_sound_machines_are_checked_to_the_end() {
    let chain = (0..1000).map(|index| {
        let on = json!({ "when": format!("d > {index}"), "to": format!("s{}", (index + 1).min(999)) });
        let back = json!({ "when": format!("d < {}", index - 2), "to": format!("s{}", (index - 1).max(0)) });
        let transitions = match index {
            0 => vec![on],
            999 => vec![back],
            _ => vec![on, back],
        };
        json!({ "name": format!("s{index}"), "transitions": transitions })
    });
    quiet(&plain(json!({ "states": chain.collect::<Json>() })));

    let mut conditions = json!({ "c0": "d > 1" });
    for index in 1..=30 {
        conditions[format!("c{index}")] =
            json!(format!("(c{0} && see) || (c{0} && hp > {index})", index - 1));
    }
    quiet(&machine(pair("c30", "d < 1"), json!({ "conditions": conditions })));
    flickers("flicker", &machine(pair("c30", "d < 2"), json!({ "conditions": conditions })));
}
