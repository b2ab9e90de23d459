use botchart::{Crowd, Spawn};
use botchart_tests::rig::{Rig, machine};
use serde_json::{Value as Json, json};

use super::inputs;

const RATES: [u32; 5] = [5, 10, 30, 60, 144];
const BOTS: usize = 400;

/// For each bot, the seconds until its meter is full, between the two ticks around that moment.
fn times_to_fill(chance: f32, rate: u32) -> Vec<f64> {
    let machine = machine(
        json!({ "root": { "meters": { "alarm": { "while": "true", "fill": 0.5, "chance": chance } } } }),
    );
    let (mut crowd, alarm) = (
        Crowd::new(&machine, &Default::default(), 9).unwrap(),
        machine.var::<f32>("alarm").unwrap(),
    );
    (0..BOTS).for_each(|_| _ = crowd.spawn(&mut (), &Spawn::new()).unwrap());
    let (mut ticks, mut values) = (vec![0; BOTS], vec![0.0; BOTS]);
    while values.iter().any(|&value| value < 1.0) {
        ticks.iter_mut().zip(&values).for_each(|(count, &value)| *count += u32::from(value < 1.0));
        crowd.tick(&mut (), 1.0 / rate as f32);
        crowd.read_slice(alarm, &mut values).unwrap();
        assert!(crowd.time() < 10.0, "a meter never fills");
    }
    ticks.into_iter().map(|count| (f64::from(count) - 0.5) / f64::from(rate)).collect()
}

fn mean_and_deviation(times: &[f64]) -> (f64, f64) {
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    (
        mean,
        (times.iter().map(|time| (time - mean).powi(2)).sum::<f64>() / times.len() as f64).sqrt(),
    )
}

#[test]
fn the_time_to_fill_has_one_distribution_at_every_tick_rate() {
    let finest = times_to_fill(0.5, 144);
    for rate in RATES {
        let (times, tick) = (times_to_fill(0.5, rate), 1.0 / f64::from(rate));
        let (mean, deviation) = mean_and_deviation(&times);
        // Eight paces, each even over 0.5 to 1.5, deviate by 0.25 s * sqrt(8 / 12).
        assert!(
            (mean - 2.0).abs() < 0.05 && (deviation - 0.204).abs() < 0.03,
            "at {rate} Hz: {mean} s, give or take {deviation}"
        );
        assert!(
            times.iter().all(|time| (2.0 / 1.5 - tick..=2.0 / 0.5 + tick).contains(time)),
            "at {rate} Hz"
        );
        assert!(
            times.iter().zip(&finest).all(|(time, fine)| (time - fine).abs() <= tick),
            "a bot's own time differs at {rate} Hz"
        );
    }
}

#[test]
fn the_designer_tunes_the_chance_down_to_none() {
    let [none, some, most] =
        [0.0, 0.25, 1.0].map(|chance| mean_and_deviation(&times_to_fill(chance, 60)).1);
    assert!(
        none < 1e-9 && (0.07..0.13).contains(&some) && (0.34..0.5).contains(&most),
        "{none} {some} {most}"
    );
    for rate in RATES {
        let tick = 1.0 / f64::from(rate);
        assert!(
            times_to_fill(0.0, rate).iter().all(|time| (time + tick / 2.0 - 2.0).abs() < 1e-6),
            "at {rate} Hz"
        );
    }
}

fn watchman(meter: Json) -> Rig {
    Rig::new(json!({ "vars": inputs("float", &["range"]), "events": { "noise": {} }, "root": {
        "meters": { "alarm": meter },
        "transitions": [{ "on": "noise", "do": ["alarm += 0.5"] }],
        "states": [
            { "name": "calm", "transitions": [{ "when": "full(alarm)", "to": "chase" }] },
            { "name": "chase", "transitions": [{ "when": "empty(alarm)", "to": "calm" }] }
        ]
    } }))
}

#[test]
fn a_meter_fills_and_drains_at_the_rates_of_the_moment() {
    let meter = json!({ "while": "range < 10", "fill": "range < 5 ? 2.5 : 1.25", "drain": 0.625, "chance": 0 });
    watchman(meter.clone()).set("range", 7.0).ticks(8).is_in("calm").tick().is_in("chase");
    let mut rig = watchman(meter);
    rig.ticks(4).is_in("calm").ticks(20).is_in("chase").has("alarm", 1.0);
    rig.set("range", 20.0).ticks(16).is_in("chase").tick().is_in("calm").ticks(5).has("alarm", 0.0);
}

#[test]
fn a_meter_has_a_start_and_can_be_pushed() {
    let mut rig = watchman(json!({ "while": "false", "drain": 0, "start": 0.25 }));
    rig.has("alarm", 0.25)
        .send("noise")
        .tick()
        .has("alarm", 0.75)
        .is_in("calm")
        .send("noise")
        .tick()
        .is_in("chase")
        .has("alarm", 1.0);
}
