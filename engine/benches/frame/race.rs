//! Lets contenders take turns on the same frames, and holds them to the same checksums.

use std::hint::black_box;
use std::ops::Range;

use crate::tape::{self, Frame, RATE, Roster, Sensed};
use crate::timing::{median, timed};

pub(crate) const ROUNDS: u32 = 15;
/// Long enough for bots that were spawned together to spread over their states.
const WARM_UP: u32 = 3 * RATE;
/// Bots times frames in a round.
const ROUND: usize = 100_000;
/// Likewise between two readings of the clock: few enough to stay in the cache, and enough to hide the reading.
const STRETCH: usize = 4_000;

/// One way to run the bots of a game whose structs are `S`.
pub(crate) trait Contender<S> {
    /// All that the game does for its bots in a frame.
    fn frame(&mut self, frame: &Frame<S>);
    /// Covers the outputs, and all that tasks have done so far.
    fn checksum(&self) -> u32;

    fn play(&mut self, tape: &[Frame<S>]) {
        for frame in tape {
            // So that no frame's work is dropped, and no bot stays in registers from one to the next.
            black_box(&mut *self).frame(black_box(frame));
        }
    }
}

pub(crate) type Entry<S> = (&'static str, Box<dyn Contender<S>>);

/// Which other libraries take part.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Peers {
    None,
    /// Not bonsai-bt above 10,000 bots, where it would take longer than all the rest of a run.
    Quick,
    All,
}

/// Medians over the rounds.
pub(crate) struct Outcome {
    pub name: &'static str,
    /// For a bot and a frame.
    pub nanoseconds: f64,
    /// The first contender's time in the same round, over this one's.
    pub share: f64,
}

/// Panics if the contenders ever disagree.
pub(crate) fn race<S: Sensed>(roster: Roster, mut entries: Vec<Entry<S>>) -> Vec<Outcome> {
    let (length, mut tape) = (round_length(roster), Vec::new());
    let mut round = |frames: Range<u32>| -> Vec<f64> {
        let work = (roster.living().count() * (frames.len() - 1)) as f64;
        let turn = |entry: &mut Entry<S>| turn(&mut *entry.1, &mut tape, roster, frames.clone());
        let times = entries.iter_mut().map(turn).map(|time| time / work).collect();
        compare(&entries, frames.end - 1);
        times
    };
    round(1..WARM_UP + 1);
    let starts = timed_frames(roster).step_by(length as usize);
    let rounds: Vec<_> = starts.map(|start| round(start..start + length)).collect();
    let outcome = |(index, entry): (usize, &Entry<S>)| Outcome {
        name: entry.0,
        nanoseconds: median(rounds.iter().map(|times| times[index])),
        share: median(rounds.iter().map(|times| times[0] / times[index])),
    };
    entries.iter().enumerate().map(outcome).collect()
}

/// Compares the contenders after every frame of a minute, since a race does so only after each round.
pub(crate) fn check<S: Sensed>(roster: Roster, mut entries: Vec<Entry<S>>) {
    let mut tape = Vec::new();
    for now in 1..=60 * RATE {
        tape::record(&mut tape, roster, now..now + 1);
        entries.iter_mut().for_each(|entry| entry.1.play(&tape));
        compare(&entries, now);
    }
}

/// How often in a second a layer of a bot changes its state, in the frames that a race times. A thousand bots stand for more.
pub(crate) fn transition_rate<S: Sensed, C: Contender<S>>(
    roster: Roster,
    new: impl Fn(Roster) -> C,
    states: impl Fn(&C) -> Vec<u8>,
) -> f64 {
    let (frames, sample) = (timed_frames(roster), Roster::full(roster.slots.min(1_000)));
    let (mut contender, mut tape, mut count) = (new(sample), Vec::new(), 0);
    let mut before = states(&contender);
    for now in 1..frames.end {
        tape::record(&mut tape, sample, now..now + 1);
        contender.play(&tape);
        let after = states(&contender);
        if frames.contains(&now) {
            count += before.iter().zip(&after).filter(|(before, after)| before != after).count();
        }
        before = after;
    }
    count as f64 * f64::from(RATE) / (sample.slots * frames.len()) as f64
}

/// With the frame that is not timed.
fn round_length(roster: Roster) -> u32 {
    1 + (ROUND / roster.slots).max(3) as u32
}

fn timed_frames(roster: Roster) -> Range<u32> {
    WARM_UP + 1..WARM_UP + 1 + ROUNDS * round_length(roster)
}

/// The nanoseconds that `frames` take, but for the first, which fills the caches that the last contender emptied.
///
/// Each contender records its own tape, so that all find it equally fresh in the cache.
fn turn<S: Sensed>(
    contender: &mut dyn Contender<S>,
    tape: &mut Vec<Frame<S>>,
    roster: Roster,
    frames: Range<u32>,
) -> f64 {
    tape::record(tape, roster, frames.start..frames.start + 1);
    contender.play(tape);
    let (stretch, end) = ((STRETCH / roster.slots).max(1), frames.end);
    let play = |start: u32| {
        tape::record(tape, roster, start..end.min(start + stretch as u32));
        // Reading the clock is a system call, whose cost would flatter the slower contenders.
        let idle = timed(|| ());
        timed(|| contender.play(tape)) - idle
    };
    frames.skip(1).step_by(stretch).map(play).sum()
}

fn compare<S>(entries: &[Entry<S>], now: u32) {
    let sums: Vec<_> = entries.iter().map(|entry| (entry.0, entry.1.checksum())).collect();
    let agree = sums.iter().all(|sum| sum.1 == sums[0].1);
    assert!(agree, "the checksums differ after frame {now}: {sums:08x?}");
}
