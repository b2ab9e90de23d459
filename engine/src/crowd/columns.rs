//! Reads variables, and writes those of one bot.

use super::Crowd;
use crate::chart::{Place, Raw, Shape};
use crate::runtime::{BLOCK, Block, lanes_of};
use crate::{BotId, Data, Error, Value, Var, Variable};

impl<G> Crowd<G> {
    /// The value of one bot's variable.
    #[inline]
    pub fn get<T: Data>(&self, bot: BotId, var: Var<T>) -> Result<T, Error> {
        let (block, lane) = self.bots.lane(bot)?;
        load(self.bots.machine.variable(var)?, block, lane)
    }

    /// Sets one bot's variable. A `param` that was set keeps its value when the file's default changes.
    #[inline]
    pub fn set<T: Data>(&mut self, bot: BotId, var: Var<T>, value: T) -> Result<(), Error> {
        let slot = self.bots.roster.slot(bot)?;
        store(
            self.bots.machine.variable(var)?,
            value.into(),
            &mut self.bots.blocks[slot / BLOCK],
            slot % BLOCK,
        )
    }

    /// Copies a variable of every bot into a list by slot that reaches them all. The vacant slots are left alone.
    pub fn read_slice<T: Data>(&self, var: Var<T>, values: &mut [T]) -> Result<(), Error> {
        let variable = self.bots.machine.variable(var)?;
        self.check_length(values.len())?;
        for block in &self.bots.blocks {
            lanes_of(block.alive()).try_for_each(|lane| {
                load(variable, block, lane).map(|value| values[block.first_slot + lane] = value)
            })?;
        }
        Ok(())
    }

    pub(super) fn check_length(&self, length: usize) -> Result<(), Error> {
        let roster = &self.bots.roster;
        match (length..roster.slots).rev().find(|&slot| roster.slot(roster.id(slot)).is_ok()) {
            Some(slot) => Err(Error::WrongType(format!(
                "the list has {length} values, but there is a bot in slot {slot}"
            ))),
            None => Ok(()),
        }
    }
}

#[inline]
pub(super) fn admit(variable: &Variable, value: Value) -> Result<Raw, Error> {
    variable.admit(value).map(Raw::from).ok_or_else(|| wrong_type(variable, value))
}

#[inline(always)]
pub(super) fn store(
    variable: &Variable,
    value: Value,
    block: &mut Block,
    lane: usize,
) -> Result<(), Error> {
    let value = variable.admit(value).ok_or_else(|| wrong_type(variable, value))?;
    // The shape of the value is known when compiling.
    block.change(Place { shape: Shape::of_value(value), ..variable.place }, lane, value.into());
    if let Some(flag) = variable.overridden {
        block.put(flag, lane, Raw::word(1));
    }
    Ok(())
}

#[inline(always)]
fn load<T: Data>(variable: &Variable, block: &Block, lane: usize) -> Result<T, Error> {
    let value = block.get(variable.place, lane).value(variable.place.shape);
    T::from_value(value).ok_or_else(|| unreadable(variable, value, std::any::type_name::<T>()))
}

#[cold]
pub(super) fn wrong_type(variable: &Variable, value: Value) -> Error {
    let message = format!("`{}` is {}, not {value}", variable.name, variable.ty.describe());
    value.kept().err().unwrap_or(Error::WrongType(message))
}

#[cold]
fn unreadable(variable: &Variable, value: Value, rust: &str) -> Error {
    Error::WrongType(format!("`{}` is {value}, which `{rust}` cannot stand for", variable.name))
}
