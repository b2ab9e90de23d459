//! Reads and writes a variable of all bots at once.

use std::fmt;

use super::Crowd;
use super::variables::store;
use crate::compile::chart::{Raw, Shape};
use crate::program::{Column, Slot};
use crate::run::{BLOCK, Bits, Block, lanes_of};
use crate::{Data, Error, Machine, Var};

/// Some thousand bots with the game's structs for them, during [`Crowd::copy_in`].
pub struct Intake<'a, I> {
    machine: &'a Machine,
    slots: &'a [Slot],
    block: &'a mut Block,
    /// The bots of a small block.
    few: Option<u64>,
    items: &'a [I],
    outcome: &'a mut Result<(), Error>,
}

#[inline]
pub(super) fn write<G, T: Data>(
    crowd: &mut Crowd<G>,
    var: Var<T>,
    mut value: impl FnMut(usize) -> T,
) -> Result<(), Error> {
    let (machine, mut outcome) = (&crowd.bots.machine, Ok(()));
    machine.variable(var)?;
    for block in &mut crowd.bots.blocks {
        let first = block.first_slot;
        let mut intake = Intake::new(machine, block, &[(); BLOCK], &mut outcome);
        intake.write_by_lane(var, |lane, ()| value(first + lane));
    }
    outcome
}

#[inline]
pub(super) fn copy_in<G, I>(
    crowd: &mut Crowd<G>,
    items: &[I],
    mut copy: impl FnMut(&mut Intake<'_, I>),
) -> Result<(), Error> {
    check_length(crowd, items.len())?;
    let (machine, mut outcome) = (&crowd.bots.machine, Ok(()));
    for block in &mut crowd.bots.blocks {
        let items = items.get(block.first_slot..).unwrap_or_default();
        copy(&mut Intake::new(machine, block, items, &mut outcome));
    }
    outcome
}

#[inline]
pub(super) fn copy_out<G, T: Data, I>(
    crowd: &Crowd<G>,
    var: Var<T>,
    items: &mut [I],
    take: impl FnMut(&mut I, T),
) -> Result<(), Error> {
    let slots = &crowd.bots.machine.program().slots;
    check_length(crowd, items.len())?;
    match (T::SAMPLE.and_then(|like| Slot::plain(slots, var, like)), &crowd.bots.blocks[..]) {
        (Some(column), [block]) if let Some(few) = block.few() => {
            read_few(block, column, few, items, take)
        }
        (Some(column), blocks) => read_columns(blocks, column.index, items, take),
        (None, _) => return copy_out_one_by_one(crowd, var, items, take),
    }
    Ok(())
}

#[inline(never)]
fn copy_out_one_by_one<G, T: Data, I>(
    crowd: &Crowd<G>,
    var: Var<T>,
    items: &mut [I],
    mut take: impl FnMut(&mut I, T),
) -> Result<(), Error> {
    let column = crowd.bots.machine.column(var)?;
    for block in &crowd.bots.blocks {
        for lane in lanes_of(block.alive()) {
            let slot = block.first_slot + lane;
            let value = T::from_value(block.get(column, lane).value(column.shape));
            take(
                &mut items[slot],
                value.map_or_else(|| crowd.get(crowd.bots.roster.id(slot), var), Ok)?,
            );
        }
    }
    Ok(())
}

#[inline]
fn check_length<G>(crowd: &Crowd<G>, length: usize) -> Result<(), Error> {
    if length >= crowd.bots.roster.slots {
        Ok(())
    } else {
        crowd.bots.roster.check_vacant_from(length)
    }
}

impl<'a, I> Intake<'a, I> {
    /// Sets a variable of each bot to what `value` gives for its struct.
    #[inline]
    pub fn write<T: Data>(&mut self, var: Var<T>, value: impl Fn(&I) -> T) {
        self.write_by_lane(var, |_, item| value(item));
    }

    #[inline(always)]
    fn new(
        machine: &'a Machine,
        block: &'a mut Block,
        items: &'a [I],
        outcome: &'a mut Result<(), Error>,
    ) -> Self {
        Intake { machine, slots: &machine.program().slots, few: block.few(), block, items, outcome }
    }

    #[inline(always)]
    fn write_by_lane<T: Data>(&mut self, var: Var<T>, value: impl FnMut(usize, &I) -> T) {
        let (block, items) = (&mut *self.block, self.items);
        match (T::SAMPLE.and_then(|like| Slot::plain(self.slots, var, like)), self.few) {
            (Some(column), Some(few)) => write_few(block, column, few, items, value),
            (Some(column), None) => write_column(block, column.index, items, value),
            (None, _) => {
                if let Err(error) = write_one_by_one(self.machine, block, var, items, value) {
                    *self.outcome = Err(error);
                }
            }
        }
    }
}

/// Goes on after a value that does not fit.
#[inline(never)]
fn write_one_by_one<T: Data, I>(
    machine: &Machine,
    block: &mut Block,
    var: Var<T>,
    items: &[I],
    mut value: impl FnMut(usize, &I) -> T,
) -> Result<(), Error> {
    let (variable, mut outcome) = (machine.variable(var)?, Ok(()));
    for index in 0..block.width {
        for lane in Bits(block.alive()[index]).map(|bit| index * 64 + bit) {
            outcome =
                store(machine.program(), variable, value(lane, &items[lane]).into(), block, lane)
                    .and(outcome);
        }
    }
    outcome
}

impl<I> fmt::Debug for Intake<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Intake(from slot {})", self.block.first_slot)
    }
}

/// The column with that index, for a `T` that has a sample.
#[inline(always)]
fn column_of<T: Data>(index: u32) -> Column {
    Column { shape: T::SAMPLE.map_or(Shape::Wide, Shape::of_value), index }
}

/// The bots of a word before its first gap, which go in a plain loop, and the others.
#[inline(always)]
fn row_and_rest(alive: u64) -> (usize, Bits) {
    (alive.trailing_ones() as usize, Bits(alive & alive.wrapping_add(1)))
}

/// Visits the lanes of a word. A lone bot takes no loop.
#[inline(always)]
fn each_of(few: u64, mut visit: impl FnMut(usize)) {
    if few == 1 { visit(0) } else { Bits(few).for_each(visit) }
}

#[inline(always)]
fn write_few<T: Data, I>(
    block: &mut Block,
    column: Column,
    few: u64,
    items: &[I],
    mut value: impl FnMut(usize, &I) -> T,
) {
    let mut raw = |lane: usize| Raw::from(value(lane, &items[lane]).into());
    match column.shape {
        Shape::Bool => {
            let mut bits = 0;
            each_of(few, |lane| bits |= u64::from(raw(lane).0[0]) << lane);
            block.planes[column.index as usize] = bits;
        }
        Shape::Int | Shape::Float => {
            let (start, words) = (block.at(column.index, 0), &mut *block.words);
            each_of(few, |lane| words[start + lane] = raw(lane).0[0]);
        }
        _ => each_of(few, |lane| block.put(column, lane, raw(lane))),
    }
}

#[inline(always)]
fn read_few<T: Data, I>(
    block: &Block,
    column: Column,
    few: u64,
    items: &mut [I],
    mut take: impl FnMut(&mut I, T),
) {
    let mut hand = |lane: usize, raw| give(&mut take, &mut items[lane], column, raw);
    match column.shape {
        Shape::Bool => {
            let bits = block.planes[column.index as usize];
            each_of(few, |lane| hand(lane, Raw::word((bits >> lane & 1) as u32)));
        }
        Shape::Int | Shape::Float => {
            let (start, words) = (block.at(column.index, 0), &*block.words);
            each_of(few, |lane| hand(lane, Raw::word(words[start + lane])));
        }
        _ => each_of(few, |lane| hand(lane, block.get(column, lane))),
    }
}

#[inline(never)]
fn write_column<T: Data, I>(
    block: &mut Block,
    index: u32,
    items: &[I],
    mut value: impl FnMut(usize, &I) -> T,
) {
    let (column, mut raw) =
        (column_of::<T>(index), |lane, item: &I| Raw::from(value(lane, item).into()));
    for (index, items) in items.chunks(64).enumerate().take(block.width) {
        let (first, alive) = (index * 64, block.alive()[index]);
        let (row, rest) = row_and_rest(alive);
        match column.shape {
            Shape::Bool => {
                let mut truth = |bit: usize, item: &I| u64::from(raw(first + bit, item).0[0]);
                let (eights, odd) = items[..row].as_chunks::<8>();
                let mut bits = 0;
                for (index, eight) in eights.iter().enumerate() {
                    let bytes =
                        std::array::from_fn(|bit| truth(index * 8 + bit, &eight[bit]) as u8);
                    bits |= pack(bytes) << (index * 8);
                }
                for bit in (row - odd.len()..row).chain(rest) {
                    bits |= truth(bit, &items[bit]) << bit;
                }
                block.plane_mut(column.plane())[index] = bits;
            }
            Shape::Int | Shape::Float => {
                let start = block.at(column.index, first);
                let words = block.words.get_mut(start..).unwrap_or_default();
                for (bit, (word, item)) in words.iter_mut().zip(&items[..row]).enumerate() {
                    *word = raw(first + bit, item).0[0];
                }
                rest.for_each(|bit| words[bit] = raw(first + bit, &items[bit]).0[0]);
            }
            _ => Bits(alive)
                .for_each(|bit| block.put(column, first + bit, raw(first + bit, &items[bit]))),
        }
    }
}

#[inline(never)]
fn read_columns<T: Data, I>(
    blocks: &[Block],
    index: u32,
    items: &mut [I],
    mut take: impl FnMut(&mut I, T),
) {
    let column = column_of::<T>(index);
    for (block, items) in blocks.iter().zip(items.chunks_mut(BLOCK)) {
        for ((index, &alive), items) in block.alive().iter().enumerate().zip(items.chunks_mut(64)) {
            let (first, (row, rest)) = (index * 64, row_and_rest(alive));
            match column.shape {
                Shape::Bool => {
                    let bits = block.plane(column.plane())[index];
                    let (eights, odd) = items[..row].as_chunks_mut::<8>();
                    let done = row - odd.len();
                    for (eight, byte) in eights.iter_mut().zip(bits.to_le_bytes()) {
                        for (item, truth) in eight.iter_mut().zip(unpack(byte)) {
                            give(&mut take, item, column, Raw::word((truth & 1).into()));
                        }
                    }
                    for bit in (done..row).chain(rest) {
                        give(
                            &mut take,
                            &mut items[bit],
                            column,
                            Raw::word((bits >> bit & 1) as u32),
                        );
                    }
                }
                Shape::Int | Shape::Float => {
                    let words =
                        block.words.get(block.at(column.index, first)..).unwrap_or_default();
                    for (item, &word) in items[..row].iter_mut().zip(words) {
                        give(&mut take, item, column, Raw::word(word));
                    }
                    rest.for_each(|bit| {
                        give(&mut take, &mut items[bit], column, Raw::word(words[bit]))
                    });
                }
                _ => Bits(alive).for_each(|bit| {
                    give(&mut take, &mut items[bit], column, block.get(column, first + bit))
                }),
            }
        }
    }
}

#[inline(always)]
fn give<T: Data, I>(take: &mut impl FnMut(&mut I, T), item: &mut I, column: Column, raw: Raw) {
    if let Some(value) = T::from_value(raw.value(column.shape)) {
        take(item, value);
    }
}

/// Eight bytes of 0 or 1 as eight bits. The product has each in its top byte.
#[inline(always)]
fn pack(bytes: [u8; 8]) -> u64 {
    u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

/// The reverse, but only the lowest bit of each byte counts.
#[inline(always)]
fn unpack(bits: u8) -> [u8; 8] {
    let low = u64::from(bits & 0x7f) * 0x0000_0408_1020_4081;
    (low | u64::from(bits >> 7) << 56).to_le_bytes()
}
