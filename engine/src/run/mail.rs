//! The events that wait for the bots of a block.

use super::{Bits, Block, Moment, Queues};
use crate::base::limits;
use crate::base::reuse::clone_in_place;
use crate::program::{Letter, PAUSED};
use crate::{Entity, EventType, Text};

#[derive(Debug, Default)]
pub(crate) struct Mail {
    pub waiting: Queues<Letter>,
    /// Empty between ticks.
    pub raised: Queues<Letter>,
    /// Each bot's, in the order in which it sent them.
    pub delayed: Queues<Delayed>,
    /// No delayed one is due before this, by its bot's clock.
    pub next_due: i64,
}

clone_in_place!(Mail { waiting, raised, delayed, next_due });

#[derive(Clone, Copy, Debug)]
pub(crate) struct Delayed {
    pub due: i64,
    pub id: Text,
    /// `None` for the sender itself.
    pub to: Option<Address>,
    pub letter: Letter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Address {
    Bot(Entity),
    Group(Text),
}

impl Mail {
    /// Queues `letter`, unless too many are waiting.
    #[must_use]
    pub(crate) fn deliver(&mut self, lane: usize, letter: Letter) -> bool {
        let has_room = self.waiting.len(lane) < limits::QUEUED_EVENTS;
        if has_room {
            self.waiting.push(lane, letter);
        }
        has_room
    }

    /// Keeps a message until it is due, unless too many are kept.
    #[must_use]
    pub(crate) fn delay(&mut self, lane: usize, delayed: Delayed) -> bool {
        let has_room = self.delayed.len(lane) < limits::QUEUED_EVENTS;
        if has_room {
            self.next_due = self.next_due.min(delayed.due);
            self.delayed.push(lane, delayed);
        }
        has_room
    }

    pub(super) fn copy_lane(&mut self, lane: usize, from: &Mail, from_lane: usize) {
        from.waiting.iter(from_lane).for_each(|&letter| self.waiting.push(lane, letter));
        for &delayed in from.delayed.iter(from_lane) {
            self.next_due = self.next_due.min(delayed.due);
            self.delayed.push(lane, delayed);
        }
    }

    pub(crate) fn forget(&mut self, lane: usize) {
        self.waiting.retain(lane, |_| false);
        self.raised.retain(lane, |_| false);
        self.delayed.retain(lane, |_| false);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.waiting.bytes() + self.raised.bytes() + self.delayed.bytes()
    }
}

/// Sends off the delayed messages that are due, each bot's earliest first.
#[inline(never)]
pub(super) fn release_delayed(block: &mut Block, moment: &Moment, events: &[EventType]) {
    if block.clocks.is_shared() && moment.time.now < block.mail.next_due {
        return;
    }
    block.mail.next_due = i64::MAX;
    for word in 0..block.mail.delayed.filled().len() {
        for lane in Bits(block.mail.delayed.filled()[word]).map(|bit| word * 64 + bit) {
            let now = block.clocks.time(lane, moment).now;
            let is_awake = !block.bit(PAUSED, lane);
            let Block { mail, output, scratch, .. } = block;
            let due = mail.delayed.iter(lane).filter(|delayed| is_awake && delayed.due <= now);
            scratch.due.extend(due.copied().enumerate());
            if !scratch.due.is_empty() {
                mail.delayed.retain(lane, |delayed| delayed.due > now);
            }
            mail.next_due =
                mail.delayed.iter(lane).fold(mail.next_due, |next, it| next.min(it.due));
            scratch.due.sort_unstable_by_key(|(order, delayed)| (delayed.due, *order));
            // An event that has waited for a token is older than all that wait, and must not be overtaken by them.
            let comes_again =
                |it: &Letter| events.get(it.class as usize).is_some_and(|it| it.is_private);
            for letter in scratch.due.iter().rev().map(|it| it.1.letter).filter(comes_again) {
                match mail.waiting.len(lane) < limits::QUEUED_EVENTS {
                    true => mail.waiting.push_front(lane, letter),
                    false => output.overflow(lane, &letter),
                }
            }
            for (_, Delayed { to, letter, .. }) in scratch.due.drain(..) {
                match to {
                    None if comes_again(&letter) => {}
                    Some(to) => output.message(lane, to, letter),
                    None if mail.deliver(lane, letter) => {}
                    None => output.overflow(lane, &letter),
                }
            }
        }
    }
}

impl Block {
    /// Moves the events that were raised to the waiting ones, for bots that cannot settle now.
    pub(crate) fn postpone_raised(&mut self) {
        std::mem::take(&mut self.mail.raised).drain(|lane, letter| {
            if !self.mail.deliver(lane, letter) {
                self.output.overflow(lane, &letter);
            }
        });
    }
}
