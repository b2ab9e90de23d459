//! Reads variables, and writes those of one bot.

use super::Crowd;
use crate::chart::{Raw, Shape};
use crate::program::{Column, Program};
use crate::runtime::{BLOCK, Bits, Block};
use crate::{BotId, Data, Error, Machine, Value, Var, Variable};

impl<G> Crowd<G> {
    /// The value of one bot's variable.
    #[inline]
    pub fn get<T: Data>(&self, bot: BotId, var: Var<T>) -> Result<T, Error> {
        let (machine, (block, lane)) = (&self.bots.machine, self.bots.lane(bot)?);
        let value =
            machine.plain_column(var).map(|column| block.get(column, lane).value(column.shape));
        match value.and_then(T::from_value) {
            Some(value) => Ok(value),
            None => load(machine, var, block, lane),
        }
    }

    /// Sets one bot's variable. A `param` that was set keeps its value when the file's default changes.
    #[inline]
    pub fn set<T: Data>(&mut self, bot: BotId, var: Var<T>, value: T) -> Result<(), Error> {
        let (slot, machine, value) =
            (self.bots.roster.slot(bot)?, &self.bots.machine, value.into());
        let (block, lane) = (&mut self.bots.blocks[slot / BLOCK], slot % BLOCK);
        // The shape of the value is known when compiling.
        let shape = Shape::of_value(value);
        match machine.plain_column(var).filter(|column| column.shape == shape) {
            Some(column) => block.put(Column { shape, ..column }, lane, value.into()),
            None => return store_by_handle(machine, var, value, block, lane),
        }
        Ok(())
    }

    /// Copies a variable of every bot into a list by slot that reaches them all. The vacant slots are left alone.
    #[inline]
    pub fn read_slice<T: Data>(&self, var: Var<T>, values: &mut [T]) -> Result<(), Error> {
        self.copy_out(var, values, |slot, value| *slot = value)
    }

    /// Hands a variable of every bot to `take`, with the game's struct for that bot from a list by slot that reaches them all.
    #[inline]
    pub fn copy_out<T: Data, I>(
        &self,
        var: Var<T>,
        items: &mut [I],
        mut take: impl FnMut(&mut I, T),
    ) -> Result<(), Error> {
        let machine = &self.bots.machine;
        let column = machine.plain_column(var).map_or_else(|| machine.column(var), Ok)?;
        self.check_length(items.len())?;
        let mut all_fit = true;
        for block in &self.bots.blocks {
            let items = items.get_mut(block.first_slot..).unwrap_or_default();
            // One loop for each shape, in which the conversion is known when compiling.
            macro_rules! for_shapes {
                ($($shape:ident)*) => {
                    match column.shape {
                        $(Shape::$shape => read_column(block, Column { shape: Shape::$shape, ..column }, items, &mut take),)*
                        Shape::Wide => false,
                    }
                };
            }
            all_fit &= for_shapes!(Bool Int Float Vec3 Entity Text);
        }
        if all_fit { Ok(()) } else { self.bots().try_for_each(|bot| self.get(bot, var).map(drop)) }
    }

    #[inline]
    pub(super) fn check_length(&self, length: usize) -> Result<(), Error> {
        if length >= self.bots.roster.slots {
            Ok(())
        } else {
            self.bots.roster.check_vacant_from(length)
        }
    }
}

/// Tells whether every value could be converted.
#[inline(always)]
fn read_column<T: Data, I>(
    block: &Block,
    column: Column,
    items: &mut [I],
    take: &mut impl FnMut(&mut I, T),
) -> bool {
    let mut all_fit = true;
    let mut give = |item: &mut I, raw: Raw| match T::from_value(raw.value(column.shape)) {
        Some(value) => take(item, value),
        None => all_fit = false,
    };
    for ((index, &alive), items) in block.alive().iter().enumerate().zip(items.chunks_mut(64)) {
        let (first, count) = (index * 64, alive.trailing_ones() as usize);
        let (row, others) = (&mut items[..count], alive & alive.wrapping_add(1));
        match column.shape {
            Shape::Bool => {
                let bits = block.plane(column.plane())[index];
                (0..)
                    .zip(row)
                    .for_each(|(bit, item)| give(item, Raw::word((bits >> bit & 1) as u32)));
            }
            Shape::Int | Shape::Float => {
                let words = block.words.get(block.at(column.index, first)..).unwrap_or_default();
                row.iter_mut().zip(words).for_each(|(item, &word)| give(item, Raw::word(word)));
            }
            _ => (first..).zip(row).for_each(|(lane, item)| give(item, block.get(column, lane))),
        }
        Bits(others).for_each(|bit| give(&mut items[bit], block.get(column, first + bit)));
    }
    all_fit
}

#[inline]
pub(super) fn admit(variable: &Variable, value: Value) -> Result<Raw, Error> {
    variable.admit(value).map(Raw::from).ok_or_else(|| wrong_type(variable, value))
}

pub(super) fn store(
    program: &Program,
    variable: &Variable,
    value: Value,
    block: &mut Block,
    lane: usize,
) -> Result<(), Error> {
    block.put(program.layout[variable.place], lane, admit(variable, value)?);
    if let Some(flag) = variable.overridden {
        block.set_bit(program.layout.flag(flag), lane, true);
    }
    Ok(())
}

#[inline(never)]
pub(super) fn store_by_handle<T: Data>(
    machine: &Machine,
    var: Var<T>,
    value: Value,
    block: &mut Block,
    lane: usize,
) -> Result<(), Error> {
    store(machine.program(), machine.variable(var)?, value, block, lane)
}

#[inline(never)]
fn load<T: Data>(machine: &Machine, var: Var<T>, block: &Block, lane: usize) -> Result<T, Error> {
    let column = machine.column(var)?;
    let value = block.get(column, lane).value(column.shape);
    let rust = std::any::type_name::<T>();
    T::from_value(value).ok_or_else(|| {
        Error::WrongType(format!("`{}` is {value}, which `{rust}` cannot stand for", var.name))
    })
}

#[cold]
fn wrong_type(variable: &Variable, value: Value) -> Error {
    let message = format!("`{}` is {}, not {value}", variable.name, variable.ty.describe());
    value.kept().err().unwrap_or(Error::WrongType(message))
}
