//! What a bot stores, and how values become plain words.

use super::{Chart, Fact, Owner, StateIndex};
use crate::{Entity, Text, Type, Value};

/// Any value as words. Those that its shape does not use are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Raw(pub [u32; 3]);

/// A type as the runtime sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Bool,
    Int,
    Float,
    Vec3,
    Entity,
    Text,
    /// A time on the clock, or the state of a random stream.
    Wide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CellId(pub u32);

/// A cell, with its shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub cell: CellId,
    pub shape: Shape,
}

/// One thing that a bot stores: a variable, or a fact about a state or a transition.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub owner: Owner,
    pub fact: Fact,
    /// A digest of the text that its value follows from. A reload does not carry the value across an edit of that text.
    pub source: u64,
    /// Its value means nothing while this state is not active.
    pub live_in: StateIndex,
    pub place: Place,
    pub initial: Raw,
}

impl Cell {
    /// What snapshots and recordings call it.
    pub(crate) fn name(&self, chart: &Chart) -> String {
        format!("{}: {}", self.owner.name(chart), self.fact.name(chart))
    }
}

impl CellId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Shape {
    pub(crate) fn of(ty: &Type) -> Shape {
        match ty {
            Type::Bool => Shape::Bool,
            Type::Int => Shape::Int,
            Type::Float => Shape::Float,
            Type::Vec3 => Shape::Vec3,
            Type::Entity => Shape::Entity,
            Type::Text | Type::Enum(_) => Shape::Text,
        }
    }

    #[inline]
    pub(crate) fn of_value(value: Value) -> Shape {
        match value {
            Value::Bool(_) => Shape::Bool,
            Value::Int(_) => Shape::Int,
            Value::Float(_) => Shape::Float,
            Value::Vec3(_) => Shape::Vec3,
            Value::Entity(_) => Shape::Entity,
            Value::Text(_) => Shape::Text,
        }
    }

    /// How many words of a [`Raw`] it uses.
    pub(crate) fn words(self) -> usize {
        match self {
            Shape::Bool | Shape::Int | Shape::Float => 1,
            Shape::Entity | Shape::Text | Shape::Wide => 2,
            Shape::Vec3 => 3,
        }
    }
}

impl Raw {
    #[inline]
    pub(crate) fn word(word: u32) -> Raw {
        Raw([word, 0, 0])
    }

    #[inline]
    pub(crate) fn wide(wide: u64) -> Raw {
        Raw([wide as u32, (wide >> 32) as u32, 0])
    }

    /// The value that `words` starts with.
    pub(crate) fn from_words(shape: Shape, words: &[u32]) -> Raw {
        Raw(std::array::from_fn(|index| if index < shape.words() { words[index] } else { 0 }))
    }

    #[inline]
    pub(crate) fn as_wide(self) -> u64 {
        u64::from(self.0[0]) | u64::from(self.0[1]) << 32
    }

    #[inline]
    pub(crate) fn as_float(self) -> f32 {
        f32::from_bits(self.0[0])
    }

    #[inline]
    pub(crate) fn value(self, shape: Shape) -> Value {
        match shape {
            Shape::Bool => Value::Bool(self.0[0] != 0),
            Shape::Int => Value::Int(self.0[0] as i32),
            Shape::Float => Value::Float(self.as_float()),
            Shape::Vec3 => Value::Vec3(self.0.map(f32::from_bits)),
            Shape::Entity | Shape::Wide => Value::Entity(Entity(self.as_wide())),
            Shape::Text => Value::Text(Text(self.as_wide())),
        }
    }
}

impl From<Value> for Raw {
    #[inline]
    fn from(value: Value) -> Raw {
        match value {
            Value::Bool(truth) => Raw::word(truth.into()),
            Value::Int(number) => Raw::word(number as u32),
            Value::Float(number) => Raw::word(number.to_bits()),
            Value::Vec3(parts) => Raw(parts.map(f32::to_bits)),
            Value::Entity(Entity(wide)) | Value::Text(Text(wide)) => Raw::wide(wide),
        }
    }
}
