//! Writes a variable of all bots at once.

use std::fmt;

use super::Crowd;
use super::columns::{store, wrong_type};
use crate::chart::{Place, Shape};
use crate::program::{DIRTY, plane_of};
use crate::runtime::{Bits, Block};
use crate::{Data, Error, Kernels, Machine, StateId, Value, Var, Variable};

/// Some thousand bots with the game's structs for them, during [`Crowd::copy_in`].
pub struct Intake<'a, I> {
    machine: &'a Machine,
    kernels: Kernels,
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
        let (variable, mut outcome) = (self.bots.machine.variable(var)?, Ok(()));
        for block in &mut self.bots.blocks {
            for word in 0..block.width() {
                let first = block.first_slot + word * 64;
                write_word(block, variable, word, &mut outcome, |lane| value(first + lane).into());
            }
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
        let (machine, kernels, mut outcome) =
            (&self.bots.machine, self.bots.moment.kernels, Ok(()));
        for block in &mut self.bots.blocks {
            let items = items.get(block.first_slot..).unwrap_or_default();
            copy(&mut Intake { machine, kernels, block, items, outcome: &mut outcome });
        }
        outcome
    }
}

impl<I> Intake<'_, I> {
    /// Sets a variable of each bot to what `value` gives for its struct.
    #[inline]
    pub fn write<T: Data>(&mut self, var: Var<T>, value: impl Fn(&I) -> T) {
        let Intake { machine, kernels, ref mut block, items, ref mut outcome } = *self;
        let variable = match machine.variable(var) {
            Ok(variable) => variable,
            Err(error) => return **outcome = Err(error),
        };
        let (chunks, rest) = items.as_chunks::<64>();
        kernels.run(
            #[inline(always)]
            || {
                for (word, chunk) in chunks.iter().enumerate().take(block.width()) {
                    write_word(block, variable, word, outcome, |lane| {
                        value(&chunk[lane % 64]).into()
                    });
                }
            },
        );
        if chunks.len() < block.width() {
            write_word(block, variable, chunks.len(), outcome, |lane| value(&rest[lane]).into());
        }
    }
}

impl<I> fmt::Debug for Intake<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Intake(from slot {})", self.block.first_slot)
    }
}

/// Writes the bots of one word of a mask. The type of the values is known when compiling, so most of this vanishes.
#[inline(always)]
fn write_word(
    block: &mut Block,
    variable: &Variable,
    word: usize,
    outcome: &mut Result<(), Error>,
    mut value: impl FnMut(usize) -> Value,
) {
    let (Place { shape, column, .. }, first) = (variable.place, word * 64);
    let alive = block.plane(plane_of(StateId::ROOT))[word];
    let mut odd = |block: &mut Block, lane: usize, value: Value| {
        if store(variable, value, block, first + lane).is_err() {
            *outcome = Err(wrong_type(variable, value));
        }
        block.get(variable.place, first + lane).0[0]
    };
    let mut bits = |block: &mut Block, lane: usize, wanted: Shape| match value(lane) {
        value if Shape::of_value(value) == wanted => crate::chart::Raw::from(value).0[0],
        other => odd(block, lane, other),
    };
    let start = column as usize * block.lanes + first;
    let mut words = [0; 64];
    match shape {
        Shape::Bool if alive == u64::MAX => {
            let mut truths = 0;
            for byte in 0..8 {
                let eight = (0..8)
                    .fold(0, |eight, bit| eight | bits(block, byte * 8 + bit, Shape::Bool) << bit);
                truths |= u64::from(eight) << (byte * 8);
            }
            block.plane_mut(block.flag(variable.place))[word] = truths;
        }
        Shape::Float if alive == u64::MAX => {
            (0..64).for_each(|lane| words[lane] = bits(block, lane, Shape::Float));
            block.words[start..][..64].copy_from_slice(&words);
        }
        Shape::Int if alive == u64::MAX => {
            (0..64).for_each(|lane| words[lane] = bits(block, lane, Shape::Int));
            block.words[start..][..64].copy_from_slice(&words);
        }
        _ => Bits(alive).for_each(|lane| _ = odd(block, lane, value(lane))),
    }
    block.plane_mut(DIRTY)[word] |= alive;
    if let Some(flag) = variable.overridden {
        block.plane_mut(block.flag(flag))[word] = alive;
    }
}
