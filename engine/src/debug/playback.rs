//! When the next tick is due. A run goes at its own rate, however fast frames come.

/// After a stall, at most this many seconds are made up for.
const LONGEST_DEBT: f64 = 0.25;

/// Whether a run plays, and how fast. It starts paused.
#[derive(Clone, Debug)]
pub struct Playback {
    /// Seconds of the run in a second of the clock.
    pub speed: f64,
    pub(super) pace: Pace,
    reason: Option<String>,
    /// In seconds of the run.
    pub(super) owed: f64,
    last_frame: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pace {
    Paused,
    Playing,
    OneTick,
    /// Flat out, until the watched bot enters a state or the run has reached this time.
    ToChange(f64),
}

impl Default for Playback {
    fn default() -> Playback {
        Playback { speed: 1.0, pace: Pace::Paused, reason: None, owed: 0.0, last_frame: None }
    }
}

impl Playback {
    /// Whether no tick will be due until the user asks for one.
    pub fn is_paused(&self) -> bool {
        self.pace == Pace::Paused
    }

    /// Whether it goes on until it is stopped.
    pub fn is_playing(&self) -> bool {
        self.pace == Pace::Playing
    }

    /// Whether it will pause after one more tick.
    pub fn is_stepping(&self) -> bool {
        self.pace == Pace::OneTick
    }

    /// Why it has paused by itself.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// Tells it the time on the clock, in seconds. Call it once in each frame.
    pub fn pass_time(&mut self, now: f64) {
        if let Some(before) = self.last_frame.filter(|_| self.is_playing()) {
            self.owed += (now - before).min(LONGEST_DEBT) * self.speed;
        }
        self.last_frame = self.is_playing().then_some(now);
    }

    /// Pauses, perhaps with a reason to show.
    pub fn pause(&mut self, reason: Option<String>) {
        (self.pace, self.reason, self.owed) = (Pace::Paused, reason, 0.0);
    }

    /// Plays.
    pub fn resume(&mut self) {
        self.go(Pace::Playing);
    }

    /// Plays if it is paused, and pauses if not.
    pub fn toggle(&mut self) {
        if self.is_paused() { self.resume() } else { self.pause(None) }
    }

    /// Has one tick be due, and then pauses.
    pub fn step(&mut self) {
        self.go(Pace::OneTick);
    }

    pub(super) fn go(&mut self, pace: Pace) {
        (self.pace, self.reason) = (pace, None);
    }

    /// A tick of this length has been played. A run that is too heavy for its speed slows down.
    pub(super) fn pay(&mut self, seconds: f64) {
        self.owed = (self.owed - seconds).clamp(0.0, LONGEST_DEBT * self.speed.max(0.0) + seconds);
    }
}
