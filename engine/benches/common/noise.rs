//! Inputs that change as those of a game do, from a formula.

/// Dice that are thrown again every `period` frames, at another moment for each bot. Each input has its own `channel`, from 2.
#[inline(always)]
pub(crate) fn held(slot: u32, channel: u32, now: u32, period: u32) -> u32 {
    hash(slot, channel, local_time(slot, channel, now) / period)
}

/// A number from 0 to 1 that moves on every frame, towards a new goal every `period` frames. It never repeats.
#[inline(always)]
pub(crate) fn drift(slot: u32, channel: u32, now: u32, period: u32) -> f32 {
    let time = local_time(slot, channel, now);
    let [from, to] = [0, 1].map(|next| (hash(slot, channel, time / period + next) >> 16) as f32);
    (from + (to - from) * ((time % period) as f32 / period as f32)) / 65536.0
}

#[inline(always)]
fn local_time(slot: u32, channel: u32, now: u32) -> u32 {
    now + (hash(slot, channel, u32::MAX) >> 20)
}

#[inline(always)]
pub(crate) fn hash(slot: u32, channel: u32, time: u32) -> u32 {
    let mut x = (slot << 5 | channel).wrapping_mul(0x9e37_79b9) ^ time.wrapping_mul(0x85eb_ca6b);
    x = (x ^ x >> 16).wrapping_mul(0x7feb_352d);
    x = (x ^ x >> 15).wrapping_mul(0x846c_a68b);
    x ^ x >> 16
}
