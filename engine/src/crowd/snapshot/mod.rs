//! A crowd as it is stored. Every type here is part of a released format: change none without a migration.

mod restore;
mod save;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::digest::mix;
use crate::{Entity, Text};

const FORMAT: u32 = 1;

/// A crowd or a bot at one moment, for any serde format.
///
/// It holds the machine's files too, so that it opens after they were edited. Its numbers are all whole, so that no
/// format rounds them.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    format: Format,
    checksum: u64,
    crowd: StoredCrowd,
}

/// It is read first, so that a newer snapshot is refused for what it is.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Format;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct StoredCrowd {
    /// Each name with its text, starting with the main one.
    files: Vec<(String, String)>,
    /// Each state's parent and name. The rest names states by their index here.
    states: Vec<(Option<u32>, String)>,
    /// Each cell's state, name and number of words.
    cells: Vec<(u32, String, u8)>,
    /// The spelling of each text whose hash is among the words.
    texts: Vec<Text>,
    seed: u64,
    ticks: u64,
    /// In flicks, like all times.
    now: i64,
    slots: u32,
    generations: Vec<u16>,
    free: Vec<u32>,
    /// One for each slot that is not vacant.
    bots: Vec<StoredBot>,
    messages: Vec<(StoredAddress, StoredLetter, bool)>,
    /// What this crowd has read of the bots of others.
    strangers: Vec<(Entity, Vec<[u32; 3]>)>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct StoredBot {
    entity: Entity,
    /// Each state with the time of its entry.
    active: Vec<(u32, i64)>,
    /// The words of all cells.
    words: Vec<u32>,
    /// What other bots read of it.
    published: Vec<[u32; 3]>,
    /// Whether it is hidden from the bots that are spawned before the next tick.
    is_new: bool,
    waiting: Vec<StoredLetter>,
    delayed: Vec<StoredDelayed>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct StoredLetter {
    event: Text,
    sender: Entity,
    /// The words of its fields, in the order of their names.
    words: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct StoredDelayed {
    due: i64,
    id: Text,
    to: Option<StoredAddress>,
    letter: StoredLetter,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredAddress {
    Bot(Entity),
    Group(Text),
}

impl Snapshot {
    /// How many bots it holds.
    pub fn bots(&self) -> usize {
        self.crowd.bots.len()
    }
}

impl StoredCrowd {
    /// Of its compact JSON, whatever format it travels in.
    fn checksum(&self) -> u64 {
        let bytes = serde_json::to_vec(self).unwrap_or_default();
        let (words, rest) = bytes.as_chunks();
        words
            .iter()
            .map(|&word| u64::from_le_bytes(word))
            .chain(rest.iter().map(|&byte| byte.into()))
            .fold(0, mix)
    }
}

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(format: u32) -> Result<Format, String> {
        match format {
            FORMAT => Ok(Format),
            0 => Err("there is no snapshot format 0".into()),
            _ => Err(format!(
                "the snapshot has format {format}, which is newer than this version of botchart reads ({FORMAT})"
            )),
        }
    }
}

impl From<Format> for u32 {
    fn from(_: Format) -> u32 {
        FORMAT
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Snapshot({} bots at tick {}, {:016x})",
            self.crowd.bots.len(),
            self.crowd.ticks,
            self.checksum
        )
    }
}
