//! What the game's world does to its bots. It is worked out a few frames ahead, so that the clock need not run meanwhile.

use std::ops::Range;

pub(crate) use crate::noise::{drift, hash, held};

/// Frames in a second.
pub(crate) const RATE: u32 = 60;
pub(crate) const DT: f32 = 1.0 / RATE as f32;

/// The game's struct for one bot, which holds its inputs.
pub(crate) trait Sensed: Copy {
    /// One bot in so many is hit in a frame.
    const HIT_ODDS: Option<u32>;

    fn at(slot: u32, now: u32) -> Self;
}

#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub slot: usize,
    pub amount: f32,
}

pub(crate) struct Frame<S> {
    /// Its number, from 1.
    pub now: u32,
    /// By slot.
    pub senses: Vec<S>,
    pub hits: Vec<Hit>,
}

/// Which slots have a bot.
#[derive(Clone, Copy)]
pub(crate) struct Roster {
    pub slots: usize,
    /// A tenth of the bots have been removed, at random.
    pub has_gaps: bool,
}

impl Roster {
    pub(crate) fn full(slots: usize) -> Roster {
        Roster { slots, has_gaps: false }
    }

    pub(crate) fn has(self, slot: usize) -> bool {
        !self.has_gaps || !hash(slot as u32, 0, 0).is_multiple_of(10)
    }

    pub(crate) fn living(self) -> impl Iterator<Item = usize> {
        (0..self.slots).filter(move |&slot| self.has(slot))
    }
}

/// Puts the frames with these numbers on `tape`. It keeps its memory, as a game's structs stay in place.
pub(crate) fn record<S: Sensed>(tape: &mut Vec<Frame<S>>, roster: Roster, numbers: Range<u32>) {
    tape.resize_with(numbers.len(), || Frame { now: 0, senses: Vec::new(), hits: Vec::new() });
    for (frame, now) in tape.iter_mut().zip(numbers) {
        frame.now = now;
        frame.hits.clear();
        if let Some(odds) = S::HIT_ODDS {
            frame.hits.extend(roster.living().filter_map(|slot| {
                let dice = hash(slot as u32, 1, now);
                (dice < u32::MAX / odds).then_some(Hit { slot, amount: (dice & 31) as f32 })
            }));
        }
        frame.senses.clear();
        frame.senses.extend((0..roster.slots as u32).map(|slot| S::at(slot, now)));
    }
}

/// Folds words into a checksum.
pub(crate) fn fold(words: impl IntoIterator<Item = u32>) -> u32 {
    words.into_iter().fold(0, |sum, word| (sum.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b9))
}
