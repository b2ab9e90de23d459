//! A number that survives every reader of JSON.

use std::fmt;

use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// In a format for people it is written as text if a double cannot hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Whole(pub u64);

const EXACT_IN_A_DOUBLE: u64 = 1 << f64::MANTISSA_DIGITS;

impl Whole {
    pub(super) fn of<T: Into<u64>>(number: T) -> Whole {
        Whole(number.into())
    }

    pub(super) fn get<T: TryFrom<u64>>(self) -> Option<T> {
        self.0.try_into().ok()
    }
}

impl Serialize for Whole {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 >= EXACT_IN_A_DOUBLE && serializer.is_human_readable() {
            return serializer.collect_str(&self.0);
        }
        serializer.serialize_u64(self.0)
    }
}

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Whole, D::Error> {
        match deserializer.is_human_readable() {
            true => deserializer.deserialize_any(WholeVisitor),
            false => deserializer.deserialize_u64(WholeVisitor),
        }
    }
}

struct WholeVisitor;

impl Visitor<'_> for WholeVisitor {
    type Value = Whole;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number from 0")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Whole, E> {
        Ok(Whole(number))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Whole, E> {
        number
            .try_into()
            .map(Whole)
            .map_err(|_| E::invalid_value(Unexpected::Signed(number), &self))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Whole, E> {
        let whole = Some(number as u64).filter(|&it| it as f64 == number && it < EXACT_IN_A_DOUBLE);
        whole.map(Whole).ok_or_else(|| E::invalid_value(Unexpected::Float(number), &self))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Whole, E> {
        text.parse().map(Whole).map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }
}
