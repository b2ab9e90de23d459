//! Reads one track, op by op.

use std::sync::Arc;

use super::recording::{Piece, Recording, Track};
use crate::game::record::format::{Op, Run};
use crate::{Problem, Snapshot};

pub(super) struct Cursor {
    pub track: u32,
    /// The number of the next piece.
    pub next: usize,
    run: Arc<[u8]>,
    offset: usize,
    inserted: std::vec::IntoIter<Snapshot>,
    /// After damage: whether runs are passed over until the next keyframe.
    pub is_lost: bool,
    /// The tick that the last op belongs to.
    pub tick: u64,
}

pub(super) enum Item<'r> {
    Keyframe(&'r Piece),
    /// A run, and the place of an op in it.
    Op(Arc<[u8]>, usize),
}

impl Cursor {
    pub(super) fn new(track: u32, piece: usize) -> Cursor {
        let (run, inserted) = Default::default();
        Cursor { track, next: piece, run, offset: 0, inserted, is_lost: true, tick: 0 }
    }

    /// What comes next, unless that belongs to a tick after `until`. An op must then be [read](Cursor::op).
    pub(super) fn next<'r>(
        &mut self,
        recording: &'r Recording,
        until: u64,
    ) -> Result<Option<Item<'r>>, Problem> {
        let Some(track): Option<&Track> = recording.tracks.get(&self.track) else {
            return Ok(None);
        };
        if self.next < track.first() {
            (self.next, self.is_lost) = (track.first(), true);
        }
        loop {
            if self.offset < self.run.len() && !self.is_lost {
                // Only a frame starts with a zero.
                if self.run[self.offset] != 0 {
                    return Ok(Some(Item::Op(self.run.clone(), self.offset)));
                }
                let (run, start) = (self.run.clone(), self.offset);
                match self.op(recording, &run, start)? {
                    Op::Frame(tick) if tick <= until => self.tick = tick,
                    _ => {
                        self.offset = start;
                        return Ok(None);
                    }
                }
                continue;
            }
            let Some(piece) =
                track.piece(self.next).filter(|it| it.keyframe.is_none() || it.tick < until)
            else {
                return Ok(None);
            };
            (self.next, self.offset) = (self.next + 1, self.run.len());
            if piece.keyframe.is_some() {
                self.tick = piece.tick.saturating_add(1);
                return Ok(Some(Item::Keyframe(piece)));
            }
            if !self.is_lost {
                let run = recording.read(&piece.body)?;
                let (Run { inserted }, ops) =
                    postcard::take_from_bytes(&run).map_err(|_| unreadable(recording))?;
                (self.offset, self.inserted) = (run.len() - ops.len(), inserted.into_iter());
                self.run = run;
            }
        }
    }

    pub(super) fn op<'a>(
        &mut self,
        recording: &Recording,
        run: &'a [u8],
        start: usize,
    ) -> Result<Op<'a>, Problem> {
        let (op, rest) =
            postcard::take_from_bytes(&run[start..]).map_err(|_| unreadable(recording))?;
        self.offset = run.len() - rest.len();
        Ok(op)
    }

    pub(super) fn next_inserted(&mut self) -> Option<Snapshot> {
        self.inserted.next()
    }
}

pub(super) fn unreadable(recording: &Recording) -> Problem {
    recording.damage("a part cannot be read")
}
