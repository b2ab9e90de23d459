//! Reads and writes the variables of one bot.

use super::Crowd;
use crate::compile::chart::Raw;
use crate::program::Program;
use crate::run::{BLOCK, Block};
use crate::{BotId, Data, Error, Machine, Value, Var, Variable};

/// One bot whose handle has been checked. `B` is a reference to its block.
pub(crate) struct Lane<'a, B> {
    machine: &'a Machine,
    block: B,
    lane: usize,
}

impl Lane<'_, &Block> {
    #[inline(always)]
    pub(crate) fn get<T: Data>(&self, var: Var<T>) -> Result<T, Error> {
        let column = T::SAMPLE.and_then(|sample| self.machine.program().hints.to_read(var, sample));
        match column
            .and_then(|column| T::from_value(self.block.get(column, self.lane).value(column.shape)))
        {
            Some(value) => Ok(value),
            None => load(self.machine, var, self.block, self.lane),
        }
    }
}

impl Lane<'_, &mut Block> {
    /// The shape of the value is known when compiling.
    #[inline(always)]
    pub(crate) fn set<T: Data>(&mut self, var: Var<T>, value: Value) -> Result<(), Error> {
        match self.machine.program().hints.to_write(var, value) {
            Some(column) => self.block.put(column, self.lane, value.into()),
            None => return store_by_handle(self.machine, var, value, self.block, self.lane),
        }
        Ok(())
    }
}

#[inline(always)]
pub(crate) fn lane<G>(crowd: &Crowd<G>, bot: BotId) -> Result<Lane<'_, &Block>, Error> {
    let (block, lane) = crowd.bots.lane(bot)?;
    Ok(Lane { machine: &crowd.bots.machine, block, lane })
}

#[inline(always)]
pub(crate) fn lane_mut<G>(crowd: &mut Crowd<G>, bot: BotId) -> Result<Lane<'_, &mut Block>, Error> {
    let slot = crowd.bots.roster.slot(bot)?;
    Ok(Lane {
        machine: &crowd.bots.machine,
        block: &mut crowd.bots.blocks[slot / BLOCK],
        lane: slot % BLOCK,
    })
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
    if let Some(flag) = variable.overridden.or(variable.assigned) {
        block.set_bit(program.layout.flag(flag), lane, true);
    }
    Ok(())
}

#[inline(never)]
fn store_by_handle<T: Data>(
    machine: &Machine,
    var: Var<T>,
    value: Value,
    block: &mut Block,
    lane: usize,
) -> Result<(), Error> {
    store(machine.program(), machine.variable(var)?, value, block, lane)
}

#[inline(never)]
pub(super) fn load<T: Data>(
    machine: &Machine,
    var: Var<T>,
    block: &Block,
    lane: usize,
) -> Result<T, Error> {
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
