//! Reads and writes variables, of one bot or of all.

use super::Crowd;
use crate::chart::{Place, Raw, Shape};
use crate::program::{DIRTY, plane_of};
use crate::runtime::{BLOCK, Bits, Block, lanes_of};
use crate::{BotId, Data, Error, StateId, Value, Var, Variable};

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

    /// Sets a variable of every bot to what `value` gives for its [slot](BotId::index). This is the fast way in.
    ///
    /// If a value does not fit, that bot keeps its old one, and the others are still written.
    #[inline]
    pub fn write<T: Data>(
        &mut self,
        var: Var<T>,
        mut value: impl FnMut(usize) -> T,
    ) -> Result<(), Error> {
        let variable = self.bots.machine.variable(var)?;
        let mut misfit = None;
        for block in &mut self.bots.blocks {
            write_column(block, variable, &mut |slot| value(slot).into(), &mut misfit);
        }
        misfit.map_or(Ok(()), |value| Err(wrong_type(variable, value)))
    }

    /// Like [`Crowd::write`], from a list by slot that reaches every bot.
    pub fn write_slice<T: Data>(&mut self, var: Var<T>, values: &[T]) -> Result<(), Error> {
        self.check_length(values.len())?;
        self.write(var, |slot| values[slot])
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

    fn check_length(&self, length: usize) -> Result<(), Error> {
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
    variable.ty.admit(value).map(Raw::from).ok_or_else(|| wrong_type(variable, value))
}

#[inline(always)]
pub(super) fn store(
    variable: &Variable,
    value: Value,
    block: &mut Block,
    lane: usize,
) -> Result<(), Error> {
    block.change(variable.place, lane, admit(variable, value)?);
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

/// The type of the values is known when compiling, so only one arm of each match is left.
#[inline(always)]
fn write_column(
    block: &mut Block,
    variable: &Variable,
    value: &mut impl FnMut(usize) -> Value,
    misfit: &mut Option<Value>,
) {
    let Place { shape, column, .. } = variable.place;
    for index in 0..block.width() {
        let (alive, first) = (block.alive()[index], block.first_slot + index * 64);
        let mut odd = |lane: usize, value: Value, block: &mut Block| {
            if store(variable, value, block, index * 64 + lane).is_err() {
                *misfit = Some(value);
            }
        };
        match shape {
            Shape::Bool if alive == u64::MAX => {
                let (plane, mut bytes) = (block.flag(variable.place), [0u8; 64]);
                for (lane, byte) in bytes.iter_mut().enumerate() {
                    *byte = match value(first + lane) {
                        Value::Bool(truth) => truth.into(),
                        other => {
                            odd(lane, other, block);
                            block.bit(plane, index * 64 + lane).into()
                        }
                    };
                }
                block.plane_mut(plane)[index] = crate::runtime::pack(&bytes);
            }
            Shape::Float if alive == u64::MAX => {
                let word = |value| {
                    if let Value::Float(number) = value { Ok(number.to_bits()) } else { Err(value) }
                };
                write_words(
                    block,
                    column as usize * block.lanes + index * 64,
                    |lane| word(value(first + lane)),
                    odd,
                );
            }
            Shape::Int if alive == u64::MAX => {
                let word = |value| {
                    if let Value::Int(number) = value { Ok(number as u32) } else { Err(value) }
                };
                write_words(
                    block,
                    column as usize * block.lanes + index * 64,
                    |lane| word(value(first + lane)),
                    odd,
                );
            }
            _ => Bits(alive).for_each(|lane| odd(lane, value(first + lane), block)),
        }
        block.plane_mut(DIRTY)[index] |= alive;
    }
    if let Some(flag) = variable.overridden {
        let (width, flags) = (block.width(), block.flag(flag));
        block.planes.copy_within(
            plane_of(StateId::ROOT) * width..(plane_of(StateId::ROOT) + 1) * width,
            flags * width,
        );
    }
}

/// Writes 64 words from `start`, and hands `odd` the values of other types.
#[inline(always)]
fn write_words(
    block: &mut Block,
    start: usize,
    mut word: impl FnMut(usize) -> Result<u32, Value>,
    mut odd: impl FnMut(usize, Value, &mut Block),
) {
    let mut words = [0; 64];
    for (lane, place) in words.iter_mut().enumerate() {
        *place = word(lane).unwrap_or_else(|other| {
            odd(lane, other, block);
            block.words[start + lane]
        });
    }
    block.words[start..][..64].copy_from_slice(&words);
}

#[cold]
fn wrong_type(variable: &Variable, value: Value) -> Error {
    Error::WrongType(format!("`{}` is {}, not {value}", variable.name, variable.ty.describe()))
}

#[cold]
fn unreadable(variable: &Variable, value: Value, rust: &str) -> Error {
    Error::WrongType(format!("`{}` is {value}, which `{rust}` cannot stand for", variable.name))
}
