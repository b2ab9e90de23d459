//! A recording as it is stored. Every type here is part of a released format: change none without a migration.
//!
//! After the [`opening`] come *pieces*, each a [`Lead`], a [`Head`] and a body. Each crowd has a *track* of its own, which is
//! keyframes with runs of [`Op`]s between them. The heads alone say what is where, so opening a long recording reads little.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::digest::mix;
use crate::document::RECORDING_MARK;
use crate::{Entity, Snapshot, Text, Value};

pub(crate) const VERSION: u32 = 1;
/// What a reader looks for after damage.
pub(crate) const SYNC: [u8; 4] = *b"\xb0t\xc4\x9d";
/// The track of the names, places and figures.
pub(crate) const SCENE: u32 = 0;

/// [`SYNC`], the lengths of the head and of the body, and a checksum of those lengths and the head.
pub(crate) type Lead = [u8; 20];

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Head {
    pub track: u32,
    /// Its place in the track, by which a gap shows.
    pub index: u64,
    /// The recorder's tick up to which the track is whole with it, and about the game's time then.
    pub tick: u64,
    pub seconds: f64,
    pub content: Content,
    /// Of the body.
    pub checksum: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Content {
    /// The body has its files' names and texts. It is in no track.
    Machine { digest: u64 },
    /// The body is a [`Keyframe`].
    Crowd { kind: String, machine: u64, start: Start, entities: Vec<Entity> },
    /// The body is a [`Scene`](super::Scene).
    Scene,
    /// The body is a [`Run`].
    Run(Vec<Note>),
}

/// How a keyframe follows from the piece before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Start {
    Continued,
    Reloaded,
    /// Not at all: the recording began, or the game restored a save or rolled back.
    Cut,
}

/// Each has the last tick before it, or for a fault the tick in which it happened.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Note {
    Arrived(u64, Entity),
    Left(u64, Entity),
    Fault {
        tick: u64,
        entity: Entity,
        message: String,
        rule: Option<String>,
    },
    /// The crowd is no longer recorded.
    Ended(u64),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Keyframe {
    /// What the numbers in [`Op::Inputs`] stand for, by the names that snapshots use.
    pub inputs: Vec<String>,
    /// Without its machine, like those in a run.
    pub crowd: Snapshot,
}

/// The ops follow it, to the end of the body.
#[derive(Serialize, Deserialize)]
pub(crate) struct Run {
    /// One for each [`Op::Insert`], in order.
    pub inserted: Vec<Snapshot>,
}

/// Bots are named by their slots.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Op<'a> {
    /// What follows belongs to this tick of the recorder, or leads up to it.
    Frame(u64),
    /// The spelling of a text whose hash is among the words that follow.
    Text(&'a str),
    /// What has changed in the bots since they last ran: see [`Inputs`](super::Inputs).
    Inputs(&'a [u8]),
    /// For the next spawn, tick or reload: see [`Answers`](super::Answers).
    Answers(&'a [u8]),
    Event {
        slot: u32,
        name: &'a str,
        sender: Entity,
        is_message: bool,
        words: Cow<'a, [u32]>,
    },
    Spawn {
        entity: Entity,
        seed: u64,
        values: Vec<(Text, Value)>,
    },
    Remove(u32),
    Take(u32),
    Insert,
    TimeScale(u32, f32),
    Tick(f32),
    /// Of the bot's task with that serial.
    End {
        slot: u32,
        serial: u32,
        has_succeeded: bool,
    },
    /// These are for the scene. A place has the steps from the last entity, and from this one's last place.
    Name(Entity, &'a str),
    Place(i64, [i32; 3]),
    Forget(Entity),
    Draw(&'a str, Option<super::Figure>),
}

pub(crate) fn opening() -> Vec<u8> {
    [RECORDING_MARK.as_bytes(), &VERSION.to_le_bytes()].concat()
}

pub(crate) fn checksum(seed: u64, bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let words = words.iter().map(|&word| u64::from_le_bytes(word));
    words.chain(rest.iter().map(|&byte| byte.into())).fold(mix(seed, bytes.len() as u64), mix)
}

pub(crate) fn write(out: &mut Vec<u8>, value: &impl Serialize) {
    *out = postcard::to_extend(value, std::mem::take(out)).expect("a list has room for any value");
}

pub(crate) fn write_piece(out: &mut Vec<u8>, head: Head, body: &[u8]) {
    let mut written = Vec::new();
    write(&mut written, &Head { checksum: checksum(0, body), ..head });
    out.extend(SYNC);
    out.extend([written.len(), body.len()].into_iter().flat_map(|it| (it as u32).to_le_bytes()));
    out.extend(checksum(body.len() as u64, &written).to_le_bytes());
    out.extend(written);
    out.extend_from_slice(body);
}

/// The lengths of the head and of the body, and the checksum.
pub(crate) fn read_lead(lead: &Lead) -> Option<(u64, u64, u64)> {
    let word = |index: usize| u64::from(u32::from_le_bytes(lead.as_chunks().0[index]));
    lead.starts_with(&SYNC).then(|| (word(1), word(2), word(3) | word(4) << 32))
}

/// Seven bits a byte, lowest first.
#[inline]
pub(crate) fn write_number(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline]
pub(crate) fn read_number(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let &byte = bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// Small numbers of either sign become small ones from 0 up.
#[inline]
pub(crate) fn folded(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

#[inline]
pub(crate) fn unfolded(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}
