//! Times, in 705,600,000ths of a second.

pub(super) const SECOND: f64 = 705_600_000.0;

/// A cooldown.
#[derive(Clone, Copy, Default)]
pub(super) struct Rest {
    pub(super) since: u64,
    pub(super) length: u64,
}

impl Rest {
    pub(super) fn lasts(self, now: u64) -> bool {
        !is_due(now - self.since, self.length)
    }
}

/// A float stands for the decimal that a designer would write for it.
pub(super) fn duration(seconds: f64) -> u64 {
    let seconds: f64 = (seconds as f32).to_string().parse().expect("a number");
    (seconds * SECOND).round() as u64
}

pub(super) fn seconds(duration: u64) -> f32 {
    (duration as f64 / SECOND) as f32
}

pub(super) fn is_due(passed: u64, length: u64) -> bool {
    passed >= length - length / 1_000_000
}

pub(super) fn passes_multiple(from: u64, to: u64, period: u64) -> bool {
    let slack = period / 1_000_000;
    (to + slack) / period > (from + slack) / period
}
