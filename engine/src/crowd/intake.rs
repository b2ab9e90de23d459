//! Writes a variable of all bots at once.

use std::fmt;

use super::Crowd;
use super::columns::{admit, store};
use crate::chart::{Raw, Shape, StateIndex};
use crate::program::{DIRTY, plane_of};
use crate::runtime::{BLOCK, Bits, Block};
use crate::{Data, Error, Kernels, Machine, Role, Value, Var, Variable};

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
            let first = block.first_slot;
            write_column(block, variable, &mut outcome, &[(); BLOCK], |lane, ()| {
                value(first + lane).into()
            });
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
        kernels.run(
            #[inline(always)]
            move || {
                write_column(block, variable, outcome, items, move |_, item| value(item).into())
            },
        );
    }
}

impl<I> fmt::Debug for Intake<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Intake(from slot {})", self.block.first_slot)
    }
}

/// Writes what `value` gives for each bot's lane and item. Its type is known when compiling, so most of this vanishes.
#[inline(always)]
fn write_column<I>(
    block: &mut Block,
    variable: &Variable,
    outcome: &mut Result<(), Error>,
    items: &[I],
    mut value: impl FnMut(usize, &I) -> Value,
) {
    let (place, width) = (variable.place, block.width);
    let (alive, flag) = (plane_of(StateIndex::ROOT) * width, block.flag(place) * width);
    let column = place.column as usize * block.lanes;
    for word in 0..width {
        let (lanes, first) = (block.planes[alive + word], word * 64);
        let full = items
            .as_chunks::<64>()
            .0
            .get(word)
            .filter(|_| lanes == u64::MAX && variable.role != Role::Meter);
        let mut bits = |bit: usize, item: &I, shape: Shape| match value(first + bit, item) {
            value if Shape::of_value(value) == shape => Some(Raw::from(value).0[0]),
            other => converted(variable, other, outcome),
        };
        match (place.shape, full) {
            (Shape::Bool, Some(items)) => {
                write_bits(&mut block.planes[flag + word], items, |bit, item| {
                    bits(bit, item, Shape::Bool)
                })
            }
            (Shape::Float, Some(items)) => {
                write_words(&mut block.words[column + first..], items, |bit, item| {
                    bits(bit, item, Shape::Float)
                })
            }
            (Shape::Int, Some(items)) => {
                write_words(&mut block.words[column + first..], items, |bit, item| {
                    bits(bit, item, Shape::Int)
                })
            }
            _ => {
                for lane in Bits(lanes).map(|bit| first + bit) {
                    let stored = store(variable, value(lane, &items[lane]), block, lane);
                    _ = stored.map_err(|error| *outcome = Err(error));
                }
            }
        }
    }
    for plane in variable.overridden.map(|flag| block.flag(flag)).into_iter().chain([DIRTY]) {
        if let Ok([to, alive]) = block
            .planes
            .get_disjoint_mut([plane * width..(plane + 1) * width, alive..alive + width])
        {
            to.iter_mut().zip(alive).for_each(|(word, alive)| *word |= *alive);
        }
    }
}

#[inline(always)]
fn write_words<I>(
    words: &mut [u32],
    items: &[I; 64],
    mut value: impl FnMut(usize, &I) -> Option<u32>,
) {
    for (index, (word, item)) in words[..64].iter_mut().zip(items).enumerate() {
        *word = value(index, item).unwrap_or(*word);
    }
}

#[inline(always)]
fn write_bits<I>(word: &mut u64, items: &[I; 64], mut value: impl FnMut(usize, &I) -> Option<u32>) {
    let mut bit = |index: usize| value(index, &items[index]).unwrap_or((*word >> index & 1) as u32);
    let mut truths = 0;
    for byte in 0..8 {
        let eight = (0..8).fold(0, |eight, at| eight | bit(byte * 8 + at) << at);
        truths |= u64::from(eight) << (byte * 8);
    }
    *word = truths;
}

/// The word for a value of another shape than the variable's, if it can stand for one.
#[inline]
fn converted(variable: &Variable, value: Value, outcome: &mut Result<(), Error>) -> Option<u32> {
    admit(variable, value).map(|raw| raw.0[0]).map_err(|error| *outcome = Err(error)).ok()
}
