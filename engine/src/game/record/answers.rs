//! Writes the game's answers in few bytes. A bot asks much the same on each think, so each is stored as its change from an earlier one.

use super::format::{folded, read_number, unfolded, write_number};
use crate::base::digest::NumberMap;
use crate::run::Notes;

/// How many answers of one bot are kept to compare with.
const KEPT: usize = 32;

/// The same on both sides, from one keyframe to the next.
#[derive(Default)]
pub(crate) struct Answers {
    /// By slot.
    bots: NumberMap<usize, Vec<Earlier>>,
    /// Counts the calls of [`Answers::write`].
    round: u64,
}

#[derive(Default)]
struct Earlier {
    key: u32,
    /// Each with its last change.
    words: Vec<(u32, u32)>,
    /// These two are only for writing: when it was last used, and whether its question has come twice.
    round: u64,
    has_recurred: bool,
}

impl Answers {
    /// Starts afresh for a keyframe, and keeps its memory.
    pub(crate) fn restart(&mut self) {
        for earlier in self.bots.values_mut().flatten() {
            earlier.words.clear();
            (earlier.key, earlier.round, earlier.has_recurred) = (0, 0, false);
        }
    }

    /// Each answer has the step from the last slot, and a number that names the earlier answer and says whether a new key and
    /// a new length follow. Then come its words in eights: a bit for each that has changed, and for those the change of the change.
    pub(crate) fn write(&mut self, notes: &Notes, out: &mut Vec<u8>) {
        self.round += 1;
        let mut last_slot = 0;
        for (slot, key, words) in notes.each() {
            let kept = self.bots.entry(slot).or_default();
            let index = most_alike(kept, key, words.len(), self.round);
            kept.resize_with(kept.len().max(index + 1), Earlier::default);
            let earlier = &mut kept[index];
            let (is_new, is_resized) = (earlier.key != key, earlier.words.len() != words.len());
            (earlier.key, earlier.round, earlier.has_recurred) = (key, self.round, !is_new);
            write_number(out, folded(slot as i64 - std::mem::replace(&mut last_slot, slot as i64)));
            out.push((index as u8) << 2 | u8::from(is_new) << 1 | u8::from(is_resized));
            if is_new {
                out.extend(key.to_le_bytes());
            }
            if is_resized {
                write_number(out, words.len() as u64);
                earlier.words.resize(words.len(), (0, 0));
            }
            for (words, before) in words.chunks(8).zip(earlier.words.chunks_mut(8)) {
                let changed = out.len();
                out.push(0);
                for (bit, (&word, (last, last_step))) in words.iter().zip(before).enumerate() {
                    let step = word.wrapping_sub(std::mem::replace(last, word));
                    let turn = step.wrapping_sub(std::mem::replace(last_step, step));
                    if step != 0 {
                        out[changed] |= 1 << bit;
                        write_number(out, folded((turn as i32).into()));
                    }
                }
            }
        }
    }

    /// Adds them to `notes`. `None` if the bytes make no sense.
    pub(crate) fn read(&mut self, mut bytes: &[u8], notes: &mut Notes) -> Option<()> {
        let (bytes, mut slot) = (&mut bytes, 0_usize);
        while !bytes.is_empty() {
            slot = slot.checked_add_signed(unfolded(read_number(bytes)?).try_into().ok()?)?;
            let &tag = bytes.split_off_first()?;
            let (kept, index) = (self.bots.entry(slot).or_default(), usize::from(tag >> 2));
            kept.resize_with(kept.len().max(index + 1), Earlier::default);
            let Earlier { key, words, .. } = &mut kept[index];
            if tag & 2 != 0 {
                *key = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
            }
            if tag & 1 != 0 {
                let length = usize::try_from(read_number(bytes)?).ok()?;
                (length / 8 <= bytes.len()).then(|| words.resize(length, (0, 0)))?;
            }
            for words in words.chunks_mut(8) {
                let &changed = bytes.split_off_first()?;
                for (bit, (word, step)) in words.iter_mut().enumerate() {
                    *step = match changed >> bit & 1 {
                        0 => 0,
                        _ => step.wrapping_add(unfolded(read_number(bytes)?) as u32),
                    };
                    *word = word.wrapping_add(*step);
                    notes.words.push(*word);
                }
            }
            notes.answers.push((slot, *key, notes.words.len()));
        }
        Some(())
    }
}

/// The same question's. Or else that of one whose arguments drift, so that it never comes twice; or a free place; or the oldest.
fn most_alike(kept: &[Earlier], key: u32, length: usize, round: u64) -> usize {
    let drifts = |it: &Earlier| !it.has_recurred && it.round < round && it.words.len() == length;
    let oldest = || (0..kept.len()).min_by_key(|&index| kept[index].round);
    kept.iter()
        .position(|it| it.key == key)
        .or_else(|| kept.iter().position(drifts))
        .or_else(|| oldest().filter(|&index| kept.len() == KEPT || kept[index].round == 0))
        .unwrap_or(kept.len())
}
