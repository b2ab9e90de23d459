//! The handles by which a game knows its bots and their tasks.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Entity;
use crate::base::limits;

/// A bot of one [`Crowd`](crate::Crowd), and of its clones and its restored snapshots. It outlives reloads, and is never given to another
/// bot of that crowd. A restore goes back in time, so drop the handles that you got after its snapshot.
///
/// A crowd of another machine refuses it. Two crowds that were made for the same machine cannot tell their handles apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BotId {
    /// The bits that these do not need hold the crowd's [`Brand`].
    slot: u32,
    generation: u32,
}

/// The bits that all handles of a crowd have, which follow from the machine that it was made for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Brand(pub u64);

/// The bot that calls one of the game's functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Who {
    /// Its handle in the crowd.
    pub id: BotId,
    /// What it is in the game.
    pub entity: Entity,
}

/// One activation of a task. No other activation in the crowd ever has the same, also not after a restore.
///
/// It stays equal when its bot [moves](crate::Crowd::take) to another crowd. JSON and the like hold it as text, so it can be the
/// key of a map that is saved.
#[derive(Clone, Copy, Debug, Eq)]
pub struct TaskId {
    /// The bot that runs it.
    pub bot: Who,
    pub(crate) serial: Serial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Serial {
    /// A restore takes the count back, so it may come again.
    pub count: u32,
    /// A digest of which task began for which bot when, with which arguments, and after how many restores.
    pub stamp: u32,
}

impl Brand {
    const BITS: u64 = !((limits::BOTS as u64 - 1) | (BotId::GENERATIONS as u64 - 1) << 32);

    pub(crate) fn new(digest: u64) -> Brand {
        Brand(digest & Brand::BITS)
    }
}

impl BotId {
    pub(crate) const GENERATIONS: u32 = 1 << 15;

    /// Its *slot*: its place in the columns. Slots count from 0, and a new bot takes that of a removed one.
    #[inline]
    pub fn index(self) -> usize {
        self.slot as usize % limits::BOTS
    }

    /// The handle as one number. It needs all 64 bits, so a double cannot hold it.
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.slot)
    }

    /// The handle that [`BotId::to_bits`] made this number from.
    #[inline]
    pub fn from_bits(bits: u64) -> BotId {
        BotId { slot: bits as u32, generation: (bits >> 32) as u32 }
    }

    /// Its slot, and above 32 bits how many bots had that before.
    #[inline]
    pub(crate) fn number(self) -> u64 {
        self.to_bits() & !Brand::BITS
    }

    #[inline]
    pub(crate) fn brand(self) -> Brand {
        Brand::new(self.to_bits())
    }
}

impl TaskId {
    /// How many tasks the bot has started, this one included.
    pub fn serial(self) -> u32 {
        self.serial.count
    }

    /// A number that no other task of the bot has, also not after a restore.
    pub fn number(self) -> u64 {
        u64::from(self.serial.stamp) << 32 | u64::from(self.serial.count)
    }

    /// A bot's handle changes when it moves, so that counts only where neither an entity nor a stamp tells the bots apart.
    #[inline]
    fn key(&self) -> (Entity, Option<BotId>, Serial) {
        let Who { id, entity } = self.bot;
        (entity, (entity == Entity::NONE || self.serial.stamp == 0).then_some(id), self.serial)
    }
}

impl PartialEq for TaskId {
    #[inline]
    fn eq(&self, other: &TaskId) -> bool {
        self.key() == other.key()
    }
}

impl Ord for TaskId {
    #[inline]
    fn cmp(&self, other: &TaskId) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for TaskId {
    fn partial_cmp(&self, other: &TaskId) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for TaskId {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.bot.entity, self.number()).hash(hasher);
    }
}

impl fmt::Debug for BotId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BotId(slot {}, generation {})", self.index(), self.number() >> 32)
    }
}

/// In a binary format this bit of the count says that a stamp follows. Saves of format 1 have none.
const STAMPED: u32 = 1 << 31;

impl Serialize for TaskId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let TaskId { bot, serial } = self;
        if serializer.is_human_readable() {
            let (id, entity) = (bot.id.to_bits(), bot.entity.0);
            return serializer.collect_str(&format_args!("{id:x}-{entity:x}-{:x}", self.number()));
        }
        (bot, serial.count | STAMPED, serial.stamp).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for TaskId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<TaskId, D::Error> {
        match deserializer.is_human_readable() {
            true => deserializer.deserialize_any(TaskIdVisitor),
            false => deserializer.deserialize_struct(
                "TaskId",
                &["bot", "serial", "stamp"],
                TaskIdVisitor,
            ),
        }
    }
}

struct TaskIdVisitor;

impl<'de> Visitor<'de> for TaskIdVisitor {
    type Value = TaskId;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the id of a task")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<TaskId, E> {
        let parts: Result<Vec<_>, _> =
            text.split('-').map(|part| u64::from_str_radix(part, 16)).collect();
        let Ok(&[id, entity, number]) = parts.as_deref() else {
            return Err(E::invalid_value(de::Unexpected::Str(text), &self));
        };
        let bot = Who { id: BotId::from_bits(id), entity: Entity(entity) };
        Ok(TaskId { bot, serial: Serial { count: number as u32, stamp: (number >> 32) as u32 } })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<TaskId, A::Error> {
        let missing = |index| de::Error::invalid_length(index, &self);
        let bot = parts.next_element()?.ok_or_else(|| missing(0))?;
        let count: u32 = parts.next_element()?.ok_or_else(|| missing(1))?;
        let stamp = if count & STAMPED == 0 {
            0
        } else {
            parts.next_element()?.ok_or_else(|| missing(2))?
        };
        Ok(TaskId { bot, serial: Serial { count: count & !STAMPED, stamp } })
    }

    /// As games stored it beside a snapshot of format 1.
    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<TaskId, A::Error> {
        #[derive(Deserialize)]
        struct Unstamped {
            bot: Who,
            serial: u32,
        }
        let Unstamped { bot, serial } =
            Deserialize::deserialize(de::value::MapAccessDeserializer::new(members))?;
        Ok(TaskId { bot, serial: Serial { count: serial, stamp: 0 } })
    }
}
