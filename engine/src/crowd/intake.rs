//! Writes a variable of all bots at once.

use std::fmt;

use super::Crowd;
use super::columns::store_by_handle;
use crate::chart::{Raw, Shape};
use crate::program::Column;
use crate::runtime::{BLOCK, Bits, Block};
use crate::{Data, Error, Machine, Value, Var};

/// Some thousand bots with the game's structs for them, during [`Crowd::copy_in`].
pub struct Intake<'a, I> {
    machine: &'a Machine,
    block: &'a mut Block,
    items: &'a [I],
    outcome: &'a mut Result<(), Error>,
}

impl<G> Crowd<G> {
    /// Sets a variable of every bot to what `value` gives for its [slot](crate::BotId::index).
    ///
    /// If a value does not fit, that bot keeps its old one, and the others are still written.
    #[inline]
    pub fn write<T: Data>(
        &mut self,
        var: Var<T>,
        mut value: impl FnMut(usize) -> T,
    ) -> Result<(), Error> {
        let (machine, mut outcome) = (&self.bots.machine, Ok(()));
        machine.variable(var)?;
        for block in &mut self.bots.blocks {
            let first = block.first_slot;
            let mut intake = Intake { machine, block, items: &[(); BLOCK], outcome: &mut outcome };
            intake.write_by_lane(var, |lane, ()| value(first + lane));
        }
        outcome
    }

    /// Like [`Crowd::write`], from a list by slot that reaches every bot.
    pub fn write_slice<T: Data>(&mut self, var: Var<T>, values: &[T]) -> Result<(), Error> {
        self.copy_in(values, |intake| intake.write(var, |&value| value))
    }

    /// Sets several variables of every bot from the game's structs, a list by slot that reaches them all. This is the fastest way in.
    ///
    /// It calls `copy` for one part of the list after the other, so that each is read from memory once. What does not fit is left
    /// out, and the rest is still written.
    ///
    /// ```
    /// # use botchart::{Bindings, Crowd, Machine, Spawn};
    /// # let machine = Machine::from_json(r#"{ "format": 1, "name": "guard", "root": {}, "vars": {
    /// #     "health": { "type": "float", "role": "input" }, "armed": { "type": "bool", "role": "input" } } }"#)?;
    /// # let mut crowd = Crowd::new(&machine, &Bindings::new(), 0)?;
    /// # let bot = crowd.spawn(&mut (), &Spawn::new())?;
    /// struct Unit { health: f32, rounds: u32 }
    /// let units = [Unit { health: 80.0, rounds: 3 }];
    /// let (health, armed) = (machine.var("health")?, machine.var("armed")?);
    /// crowd.copy_in(&units, |intake| {
    ///     intake.write(health, |unit| unit.health);
    ///     intake.write(armed, |unit| unit.rounds > 0);
    /// })?;
    /// assert_eq!((crowd.get(bot, health)?, crowd.get(bot, armed)?), (80.0, true));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn copy_in<I>(
        &mut self,
        items: &[I],
        mut copy: impl FnMut(&mut Intake<'_, I>),
    ) -> Result<(), Error> {
        self.check_length(items.len())?;
        let (machine, mut outcome) = (&self.bots.machine, Ok(()));
        for block in &mut self.bots.blocks {
            let items = items.get(block.first_slot..).unwrap_or_default();
            copy(&mut Intake { machine, block, items, outcome: &mut outcome });
        }
        outcome
    }
}

impl<I> Intake<'_, I> {
    /// Sets a variable of each bot to what `value` gives for its struct.
    #[inline]
    pub fn write<T: Data>(&mut self, var: Var<T>, value: impl Fn(&I) -> T) {
        self.write_by_lane(var, |_, item| value(item));
    }

    /// The type of the values is known when compiling, so only one of the loops here remains.
    #[inline(always)]
    fn write_by_lane<T: Data>(&mut self, var: Var<T>, mut value: impl FnMut(usize, &I) -> T) {
        let Intake { machine, ref mut block, items, ref mut outcome } = *self;
        let (mut value, mut others) = (|lane, item: &I| value(lane, item).into(), Vec::new());
        macro_rules! for_shapes {
            ($($shape:ident)*) => {
                match machine.plain_column(var) {
                    $(Some(Column { shape: Shape::$shape, index }) => {
                        write_column(block, Column { shape: Shape::$shape, index }, items, &mut value, &mut others)
                    })*
                    _ => {
                        for index in 0..block.width {
                            for lane in Bits(block.alive()[index]).map(|bit| index * 64 + bit) {
                                let value = value(lane, &items[lane]);
                                store_by_handle(machine, var, value, block, lane).unwrap_or_else(|error| **outcome = Err(error));
                            }
                        }
                    }
                }
            };
        }
        for_shapes!(Bool Int Float Vec3 Entity);
        for (lane, value) in others {
            store_by_handle(machine, var, value, block, lane)
                .unwrap_or_else(|error| **outcome = Err(error));
        }
    }
}

impl<I> fmt::Debug for Intake<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Intake(from slot {})", self.block.first_slot)
    }
}

/// Writes the values that have the column's shape, and lists the `others`.
#[inline(always)]
fn write_column<I>(
    block: &mut Block,
    column: Column,
    items: &[I],
    value: &mut impl FnMut(usize, &I) -> Value,
    others: &mut Vec<(usize, Value)>,
) {
    let mut raw = |lane: usize, item: &I| match value(lane, item) {
        value if Shape::of_value(value) == column.shape => Some(Raw::from(value)),
        value => {
            others.push((lane, value));
            None
        }
    };
    for (index, items) in items.chunks(64).enumerate().take(block.width) {
        // The bots before the first gap go in a plain loop.
        let (first, alive) = (index * 64, block.alive()[index]);
        let (row, rest) =
            (&items[..alive.trailing_ones() as usize], Bits(alive & alive.wrapping_add(1)));
        match column.shape {
            Shape::Bool => {
                let word = &mut block.plane_mut(column.plane())[index];
                let mut truth = |bit, item| {
                    raw(first + bit, item).map_or(*word >> bit & 1 == 1, |it| it.0[0] != 0)
                };
                *word = match row.first_chunk::<64>() {
                    Some(row) => pack(|bit| truth(bit, &row[bit])),
                    None => Bits(alive)
                        .fold(0, |bits, bit| bits | u64::from(truth(bit, &items[bit])) << bit),
                };
            }
            Shape::Int | Shape::Float => {
                let start = block.at(column.index, first);
                let words = block.words.get_mut(start..).unwrap_or_default();
                let mut write = |bit, word: &mut u32, item| {
                    *word = raw(first + bit, item).map_or(*word, |it| it.0[0])
                };
                match (words.first_chunk_mut::<64>(), row.first_chunk::<64>()) {
                    (Some(words), Some(row)) => {
                        (0..64).for_each(|bit| write(bit, &mut words[bit], &row[bit]))
                    }
                    _ => {
                        words
                            .iter_mut()
                            .zip(row)
                            .enumerate()
                            .for_each(|(bit, (word, item))| write(bit, word, item));
                        rest.for_each(|bit| write(bit, &mut words[bit], &items[bit]));
                    }
                }
            }
            _ => {
                for bit in Bits(alive) {
                    raw(first + bit, &items[bit])
                        .into_iter()
                        .for_each(|raw| block.put(column, first + bit, raw));
                }
            }
        }
    }
}

/// A bit for each of 64 lanes, a byte at a time.
#[inline(always)]
fn pack(mut is_true: impl FnMut(usize) -> bool) -> u64 {
    let mut byte =
        |first: usize| (0..8).fold(0, |byte, bit| byte | u8::from(is_true(first + bit)) << bit);
    u64::from_le_bytes(std::array::from_fn(|index| byte(index * 8)))
}
