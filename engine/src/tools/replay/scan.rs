//! Finds the pieces in a recording's bytes, also behind damage.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::Range;

use crate::Problem;
use crate::document::RECORDING_MARK;
use crate::game::record::format::{self, Head, Lead, SYNC, VERSION};

pub(super) const OPENING_BYTES: usize = RECORDING_MARK.len() + 4;
/// So that a damaged length costs little.
const MOST_HEAD_BYTES: u64 = 256 << 20;

pub(super) enum Found {
    /// With the place of its body.
    Piece(Head, Range<u64>),
    /// What should be a piece is none, and the next may start there.
    Damage(u64),
    /// The bytes end before the piece does.
    End,
}

pub(super) fn check_opening(bytes: &[u8]) -> Result<(), Problem> {
    let version = bytes.strip_prefix(RECORDING_MARK.as_bytes()).and_then(<[u8]>::first_chunk);
    match version.map(|&version| u32::from_le_bytes(version)) {
        Some(VERSION) => Ok(()),
        Some(version) if version > VERSION => {
            let message = format!("the recording has format {version}, and this botchart reads format {VERSION}");
            Err(Problem::error("version", message).remedy("update botchart"))
        }
        _ => Err(Problem::error("foreign", "this is not a recording of bots").remedy(
            "give a file that a `Recorder` or `botchart run --record` wrote; a match of the sandbox is played by `botchart-sandbox`",
        )),
    }
}

/// What stands at `start` of a source that has `length` bytes.
pub(super) fn next(
    source: &mut (impl BufRead + Seek),
    start: u64,
    length: u64,
) -> io::Result<Found> {
    let mut lead = Lead::default();
    let head_start = start + lead.len() as u64;
    if head_start > length {
        return Ok(Found::End);
    }
    source.seek(SeekFrom::Start(start))?;
    source.read_exact(&mut lead)?;
    if let Some((head_bytes, body_bytes, checksum)) =
        format::read_lead(&lead).filter(|it| it.0 <= MOST_HEAD_BYTES)
    {
        let (body, mut head) =
            (head_start + head_bytes..head_start + head_bytes + body_bytes, Vec::new());
        if body.start > length {
            return Ok(resume(source, start, length)?.map_or(Found::End, Found::Damage));
        }
        source.take(head_bytes).read_to_end(&mut head)?;
        if format::checksum(body_bytes, &head) == checksum
            && let Ok(head) = postcard::from_bytes(&head)
        {
            return Ok(if body.end <= length { Found::Piece(head, body) } else { Found::End });
        }
    }
    Ok(Found::Damage(resume(source, start, length)?.unwrap_or(length + 1 - SYNC.len() as u64)))
}

/// The first place after `start` at which a piece may begin.
fn resume(source: &mut (impl BufRead + Seek), start: u64, length: u64) -> io::Result<Option<u64>> {
    source.seek(SeekFrom::Start(start + 1))?;
    let mut last = [0; SYNC.len()];
    for (end, byte) in (start + 2..=length).zip(source.bytes()) {
        last = [last[1], last[2], last[3], byte?];
        if last == SYNC {
            return Ok(Some(end - SYNC.len() as u64));
        }
    }
    Ok(None)
}
