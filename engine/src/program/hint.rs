//! Lets a [`Var`] find its column without a search.
//!
//! A handle's hint is its column, xored with a digest of where all variables of its machine live. Only a machine with the same
//! digest gets a small number back, so one test tells whether the hint holds there and has the wanted shape.

use super::{Column, Layout};
use crate::base::digest::mix;
use crate::compile::chart::Shape;
use crate::{Role, Type, Value, Var, Variable};

/// Above the bits of a column: set for a variable that takes more to write than a store.
const GUARDED: u64 = 1 << 24;

pub(crate) struct Hints {
    /// By shape.
    digests: [u64; Shape::Wide as usize],
}

impl Hints {
    pub(super) fn new(variables: &[Variable], layout: &Layout) -> Hints {
        let digest = variables.iter().fold(0, |digest, variable| {
            let place = number(variable, layout) << 8 | variable.place.shape as u64;
            mix(mix(digest, variable.key.0), place)
        });
        Hints { digests: std::array::from_fn(|shape| mix(digest, shape as u64)) }
    }

    pub(crate) fn of(&self, variable: &Variable, layout: &Layout) -> u64 {
        self.digests[variable.place.shape as usize] ^ number(variable, layout)
    }

    /// The column of `var`, if the hint holds and its values are of the kind of `like`.
    #[inline(always)]
    pub(crate) fn to_read<T>(&self, var: Var<T>, like: Value) -> Option<Column> {
        let (shape, number) = self.undo(var, like);
        (number < 2 * GUARDED).then_some(Column { shape, index: (number % GUARDED) as u32 })
    }

    /// The same, if every such value can be stored there with nothing more to do.
    #[inline(always)]
    pub(crate) fn to_write<T>(&self, var: Var<T>, like: Value) -> Option<Column> {
        let (shape, number) = self.undo(var, like);
        (number < GUARDED).then_some(Column { shape, index: number as u32 })
    }

    #[inline(always)]
    fn undo<T>(&self, var: Var<T>, like: Value) -> (Shape, u64) {
        let shape = Shape::of_value(like);
        (shape, var.hint ^ self.digests[shape as usize])
    }
}

fn number(variable: &Variable, layout: &Layout) -> u64 {
    let is_guarded = variable.role == Role::Meter
        || matches!(variable.ty, Type::Text | Type::Enum(_))
        || variable.overridden.or(variable.assigned).is_some();
    match u64::from(layout[variable.place].index) {
        GUARDED.. => 2 * GUARDED,
        index => index + u64::from(is_guarded) * GUARDED,
    }
}
