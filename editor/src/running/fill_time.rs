//! How long a meter takes to fill, found by running it in the engine.

use botchart::format::{Key, Record};
use botchart::outline::key;
use botchart::{Bindings, Crowd, Machine, Problems, Spawn};
use serde_json::{Map, Value, json};

const BOTS: usize = 400;
const MAX_TICKS: usize = 600;
/// The tick grows through these until the meters fill in time.
const TICK_SECONDS: [f32; 3] = [0.01, 0.1, 1.0];

#[derive(Debug, thiserror::Error)]
pub(crate) enum NoSample {
    #[error("{}", .0.first().map_or("", |problem| &problem.message))]
    Broken(#[from] Problems),
    #[error("it is not full after ten minutes")]
    TooSlow,
}

/// The keys of a meter that its time to fill depends on, with their values.
pub(crate) fn pace(meter: &Value) -> impl Iterator<Item = (&'static Key, &Value)> {
    let keys = Record::Meter
        .keys()
        .iter()
        .filter(|it| !it.is_inert && ![key::WHILE, key::DRAIN].contains(&it.name));
    keys.filter_map(|key| Some((key, meter.get(key.name)?)))
}

/// The seconds that each of many bots took, sorted, while the guard held and the variables stayed as `vars` declares them.
pub(crate) fn sample(meter: &Value, vars: Map<String, Value>) -> Result<Vec<f32>, NoSample> {
    let mut alone = json!({ key::WHILE: "true" });
    pace(meter).for_each(|(key, value)| alone[key.name] = value.clone());
    let states = json!([{ "name": "filling", "transitions": [{ "immediate": true, "when": "full(_meter)", "to": "full" }] }, { "name": "full" }]);
    let text = json!({ "format": 1, "name": "meter", "vars": vars, "root": { "meters": { "_meter": alone }, "states": states } });
    let machine = Machine::from_json(&text.to_string())?;
    let full = machine.state("full").map_err(Problems::from)?;
    for dt in TICK_SECONDS {
        let mut crowd = Crowd::new(&machine, &Bindings::new(), 0)?;
        for _ in 0..BOTS {
            crowd.spawn(&mut (), &Spawn::new()).map_err(Problems::from)?;
        }
        let mut times = Vec::new();
        for tick in 1..=MAX_TICKS {
            crowd.tick(&mut (), dt);
            times.resize(crowd.count(full), tick as f32 * dt);
            if times.len() == BOTS {
                return Ok(times);
            }
        }
    }
    Err(NoSample::TooSlow)
}
