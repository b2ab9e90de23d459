//! The inputs that all contenders get.

/// Seconds in a tick.
pub(crate) const DT: f32 = 0.1;

#[derive(Clone, Copy, Default)]
pub(crate) struct Inputs {
    pub distance: f32,
    pub health: f32,
    pub visible: bool,
    pub has_weapon: bool,
    pub cover_near: bool,
}

/// The bots whose inputs change before one tick.
pub(crate) type Changes = Vec<(usize, Inputs)>;

/// The changes before `tick`, which counts from 1. Of a hundred bots, `idle` see nobody and never change.
pub(crate) fn changes(tick: u32, bots: usize, idle: u32) -> Changes {
    let awake = (0..bots as u32).filter(|&bot| mix(!bot) % 100 >= idle);
    let hashes = awake.map(|bot| (bot as usize, mix(mix(tick).wrapping_add(bot))));
    hashes
        .filter(|(_, hash)| tick == 1 || hash % 1000 < 30)
        .map(|(bot, hash)| (bot, inputs(mix(hash))))
        .collect()
}

/// Folds one bot's result into a checksum.
pub(crate) fn fold(checksum: u32, states: u32, ammo: i32, speed: f32) -> u32 {
    checksum.wrapping_mul(31).wrapping_add(states | (ammo as u32) << 8 | (speed as u32) << 16)
}

pub(crate) const fn mix(mut x: u32) -> u32 {
    x ^= x >> 16;
    x = x.wrapping_mul(0x7feb_352d);
    x ^= x >> 15;
    x = x.wrapping_mul(0x846c_a68b);
    x ^ x >> 16
}

fn inputs(bits: u32) -> Inputs {
    Inputs {
        distance: (bits & 63) as f32,
        health: (bits >> 6 & 127) as f32,
        visible: bits >> 13 & 3 != 0,
        has_weapon: bits >> 15 & 7 != 0,
        cover_near: bits >> 18 & 1 == 1,
    }
}
