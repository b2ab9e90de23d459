//! Values that can be written in more than one way.

use std::fmt;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};

use super::Node;

/// A number, a bool or an expression, as the text of an expression.
#[derive(Debug)]
pub(crate) struct Formula(pub String);

/// One name, or a list of them.
#[derive(Debug)]
pub(crate) enum Names {
    One(String),
    Many(Vec<String>),
}

/// How many children of a parallel node must succeed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Need {
    All,
    Count(usize),
}

/// A tree node, or the call of a task as short for a task node.
#[derive(Debug)]
pub(crate) enum Step {
    Call(String),
    Node(Box<Node>),
}

/// Names with their types, in the order in which they are written.
#[derive(Debug, Default)]
pub(crate) struct Fields(pub Vec<(String, String)>);

impl Need {
    pub(super) const WORDS: &[&str] = &["all", "any"];
}

impl Names {
    pub(crate) fn joined(&self) -> String {
        match self {
            Names::One(name) => name.clone(),
            Names::Many(names) => names.join(","),
        }
    }
}

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Formula, D::Error> {
        struct Expect;
        impl Visitor<'_> for Expect {
            type Value = Formula;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number or an expression")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Formula, E> {
                Ok(Formula(text.to_owned()))
            }

            fn visit_bool<E: Error>(self, truth: bool) -> Result<Formula, E> {
                Ok(Formula(truth.to_string()))
            }

            fn visit_f64<E: Error>(self, number: f64) -> Result<Formula, E> {
                Ok(Formula(number.to_string()))
            }

            fn visit_i64<E: Error>(self, number: i64) -> Result<Formula, E> {
                Ok(Formula(number.to_string()))
            }

            fn visit_u64<E: Error>(self, number: u64) -> Result<Formula, E> {
                Ok(Formula(number.to_string()))
            }
        }
        deserializer.deserialize_any(Expect)
    }
}

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Names, D::Error> {
        struct Expect;
        impl<'de> Visitor<'de> for Expect {
            type Value = Names;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a name or a list of names")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Names, E> {
                Ok(Names::One(text.to_owned()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Names, A::Error> {
                Deserialize::deserialize(SeqAccessDeserializer::new(list)).map(Names::Many)
            }
        }
        deserializer.deserialize_any(Expect)
    }
}

impl<'de> Deserialize<'de> for Need {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Need, D::Error> {
        struct Expect;
        impl Visitor<'_> for Expect {
            type Value = Need;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("`all`, `any` or a whole number from 1")
            }

            fn visit_str<E: Error>(self, word: &str) -> Result<Need, E> {
                let index = Need::WORDS.iter().position(|known| *known == word);
                let need = index.map(|index| [Need::All, Need::Count(1)][index]);
                need.ok_or_else(|| E::unknown_variant(word, Need::WORDS))
            }

            fn visit_u64<E: Error>(self, count: u64) -> Result<Need, E> {
                match usize::try_from(count) {
                    Ok(count @ 1..) => Ok(Need::Count(count)),
                    _ => Err(E::invalid_type(Unexpected::Unsigned(count), &self)),
                }
            }
        }
        deserializer.deserialize_any(Expect)
    }
}

impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Step, D::Error> {
        struct Expect;
        impl<'de> Visitor<'de> for Expect {
            type Value = Step;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the call of a task, or a node with a `kind`")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Step, E> {
                Ok(Step::Call(text.to_owned()))
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(
                self,
                object: D,
            ) -> Result<Step, D::Error> {
                Deserialize::deserialize(object).map(Step::Node)
            }
        }
        deserializer.deserialize_newtype_struct(crate::document::json::STRUCT_OR_ANY, Expect)
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Fields, D::Error> {
        struct Expect;
        impl<'de> Visitor<'de> for Expect {
            type Value = Fields;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Fields, A::Error> {
                let entries = std::iter::from_fn(|| members.next_entry().transpose());
                entries.collect::<Result<_, _>>().map(Fields)
            }
        }
        deserializer.deserialize_map(Expect)
    }
}
