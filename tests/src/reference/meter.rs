//! Meters.

use botchart::Value;
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::bot::Bot;
use super::chart::Meter;
use super::evaluate::Place;
use super::functions::float;
use super::time::{SECOND, duration};

pub(super) fn clamp(level: f32) -> f32 {
    if level.is_nan() { 0.0 } else { level.clamp(0.0, 1.0) }
}

pub(super) fn start(bot: &mut Bot, name: &str, meter: &Meter, place: Place) {
    let Value::Int(seed) = bot.draw(Value::Int(0), Value::Int(i32::MAX)) else { panic!("no int") };
    bot.meter_seeds.insert(name.into(), seed as u64);
    let level = bot.value(&meter.start, place);
    bot.set(name, level);
}

pub(super) fn advance(bot: &mut Bot, name: &str, meter: &Meter, place: Place) {
    let (period, end) = (duration(meter.period), bot.time_in(place.state));
    let (mut time, mut weighted) = (end.saturating_sub(bot.look_back(place.state)), 0.0);
    let chance = float(bot.value(&meter.chance, place));
    while time < end {
        let start = (bot.meter_seeds[name] << 32) ^ (time / period);
        let share =
            (SplitMix64::from_seed(start.to_le_bytes()).next_u64() >> 40) as f32 / 16_777_216.0;
        let next = end.min((time / period + 1) * period);
        weighted += f64::from(1.0 + chance * (2.0 * share - 1.0)) * (next - time) as f64;
        time = next;
    }
    let (level, seconds) = (float(bot.variables[name]), (weighted * SECOND.recip()) as f32);
    let level = if bot.is_true(&meter.filling, place) {
        let level = clamp(level + float(bot.value(&meter.fill, place)) * seconds);
        if level >= 1.0 - 1e-4 { 1.0 } else { level }
    } else {
        let level = clamp(level - float(bot.value(&meter.drain, place)) * seconds);
        if level <= 1e-4 { 0.0 } else { level }
    };
    bot.set(name, Value::Float(level));
}
