//! The handles by which a game knows its bots and their tasks.

use serde::{Deserialize, Serialize};

use crate::Entity;

/// A bot of one [`Crowd`](crate::Crowd). It outlives reloads and snapshots, and is never given to another bot of that crowd.
///
/// Each crowd counts by itself, so in another crowd it may name another bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BotId {
    pub(crate) slot: u32,
    pub(crate) generation: u32,
}

/// The bot that calls one of the game's functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Who {
    /// Its handle in the crowd.
    pub id: BotId,
    /// What it is in the game.
    pub entity: Entity,
}

/// One activation of a task. No other activation in the crowd ever has the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TaskId {
    /// The bot that runs it.
    pub bot: Who,
    pub(crate) serial: u32,
}

impl BotId {
    /// Its *slot*: its place in the columns. Slots count from 0, and a new bot takes that of a removed one.
    #[inline]
    pub fn index(self) -> usize {
        self.slot as usize
    }

    /// The handle as one number.
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.slot)
    }

    /// The handle that [`BotId::to_bits`] made this number from.
    #[inline]
    pub fn from_bits(bits: u64) -> BotId {
        BotId { slot: bits as u32, generation: (bits >> 32) as u32 }
    }
}

impl TaskId {
    /// How many tasks the bot has started, this one included.
    pub fn serial(self) -> u32 {
        self.serial
    }
}
