//! The events that wait for the bots of a block.

use super::Queues;
use crate::program::Letter;
use crate::reuse::clone_in_place;
use crate::{Entity, Text, limits};

#[derive(Debug, Default)]
pub(crate) struct Mail {
    pub waiting: Queues<Letter>,
    /// Each bot's, in the order in which it sent them.
    pub delayed: Queues<Delayed>,
    /// No delayed one is due before this.
    pub next_due: i64,
}

clone_in_place!(Mail { waiting, delayed, next_due });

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

    pub(crate) fn forget(&mut self, lane: usize) {
        self.waiting.retain(lane, |_| false);
        self.delayed.retain(lane, |_| false);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.waiting.bytes() + self.delayed.bytes()
    }
}
