//! Thinks, `for` and dice, by the rules of `docs/format.md`, so that the twin acts on the same frames.

use crate::tape::RATE;

pub(super) const THINK_FRAMES: u32 = RATE / 10;
const FLICKS_IN_SECOND: u64 = 705_600_000;
const FLICKS_IN_FRAME: u64 = FLICKS_IN_SECOND / RATE as u64;
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

pub(super) fn first_think(entity: u64) -> u32 {
    let interval = u64::from(THINK_FRAMES) * FLICKS_IN_FRAME;
    let head_start =
        ((u128::from(entity.wrapping_mul(GOLDEN)) * u128::from(interval)) >> 64) as u64;
    (interval - head_start).saturating_sub(interval / 1_000_000).div_ceil(FLICKS_IN_FRAME) as u32
}

/// The frame since which a guard has been true.
#[derive(Clone, Copy, Default)]
pub(super) struct Streak(Option<u32>);

impl Streak {
    #[inline]
    pub(super) fn has_lasted(self, frames: u32, now: u32) -> bool {
        self.0.is_some_and(|since| now - since >= frames)
    }

    /// A streak begins at the start of this frame, unless its state was only `entered` in it.
    #[inline]
    pub(super) fn note(&mut self, is_true: bool, entered: u32, now: u32) {
        self.0 = is_true.then(|| self.0.unwrap_or(entered.max(now - 1)));
    }
}

/// SplitMix64.
pub(super) struct Dice(u64);

impl Dice {
    pub(super) fn new(entity: u64) -> Dice {
        Dice(entity.wrapping_mul(0xd134_2543_de82_ef95))
    }

    pub(super) fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(GOLDEN);
        let x = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * ((x >> 40) as f32 / (1 << 24) as f32)
    }

    /// A wait of `low` to `high` seconds, in frames.
    pub(super) fn frames(&mut self, low: f32, high: f32) -> u32 {
        let flicks = (f64::from(self.between(low, high)) * FLICKS_IN_SECOND as f64 + 0.5) as u64;
        (flicks - flicks / 1_000_000).div_ceil(FLICKS_IN_FRAME) as u32
    }
}
