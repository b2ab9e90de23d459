//! When the next tick is due. The match steps at its own rate, however fast frames come.

use botchart_sandbox::TICK_RATE;

/// After a stall, at most this many seconds are made up for.
const LONGEST_DEBT: f64 = 0.25;

pub(super) struct Playback {
    pub(super) paused: bool,
    /// Why it paused by itself.
    pub(super) reason: Option<String>,
    pub(super) speed: f64,
    /// In ticks.
    owed: f64,
    last_frame: Option<f64>,
}

impl Playback {
    pub(super) fn new() -> Self {
        Self { paused: false, reason: None, speed: 1.0, owed: 0.0, last_frame: None }
    }

    /// `now` is in seconds.
    pub(super) fn pass_time(&mut self, now: f64) {
        let rate = self.speed * f64::from(TICK_RATE);
        if let Some(before) = self.last_frame.filter(|_| !self.paused) {
            self.owed = (self.owed + (now - before) * rate).min(1.0 + LONGEST_DEBT * rate);
        }
        self.last_frame = (!self.paused).then_some(now);
    }

    pub(super) fn is_due(&self) -> bool {
        !self.paused && self.owed >= 1.0
    }

    pub(super) fn played(&mut self) {
        self.owed = (self.owed - 1.0).max(0.0);
    }

    /// How far to draw from the previous step (0) to the last one (1).
    pub(super) fn blend(&self) -> f32 {
        if self.paused { 1.0 } else { self.owed.min(1.0) as f32 }
    }

    pub(super) fn pause(&mut self, reason: Option<String>) {
        (self.paused, self.reason, self.owed) = (true, reason, 0.0);
    }

    pub(super) fn resume(&mut self) {
        (self.paused, self.reason) = (false, None);
    }

    pub(super) fn toggle(&mut self) {
        if self.paused { self.resume() } else { self.pause(None) }
    }
}
