//! A serde deserializer that goes on after a fault.
//!
//! A visitor that has failed cannot be resumed. So each pass notes what it met, and the next one
//! leaves out the values at fault and fills in the keys that turned out to be required.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::de::value::MapAccessDeserializer;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess,
    Visitor,
};

use super::Synonym;
use super::placeholder::Placeholder;
use super::shape::{self, Stop};
use super::tree::{Children, Content, Node};
use crate::Problem;
use crate::base::limits;

const MOST_PASSES: usize = 100;
/// How many misspelt keys of one object are read as meant.
const MOST_TYPOS: usize = 4;

/// A struct's name and keys.
type Struct = (&'static str, &'static [&'static str]);

pub(super) fn tolerant<T: DeserializeOwned>(
    value: Node,
    synonym: Synonym,
) -> (Option<T>, Vec<Problem>) {
    let findings = Findings::default();
    let root = Reader { value, path: &Path::Root, findings: &findings, synonym };
    let mut read = None;
    for _ in 0..MOST_PASSES {
        let known = findings.faulty.borrow().len();
        read = root.read(std::marker::PhantomData::<T>).ok();
        if root.is_faulty(value) || findings.is_full() {
            read = None;
            break;
        }
        if read.is_some() && findings.faulty.borrow().len() == known {
            break;
        }
    }
    (read, findings.problems.into_inner().into_values().collect())
}

/// What the passes so far have found.
#[derive(Default)]
pub(super) struct Findings {
    /// One for each pointer and missing key.
    problems: RefCell<BTreeMap<(String, &'static str), Problem>>,
    /// The values to leave out, by index.
    faulty: RefCell<BTreeSet<usize>>,
    required: RefCell<Vec<(Struct, &'static str)>>,
}

impl Findings {
    fn is_full(&self) -> bool {
        self.problems.borrow().len() >= limits::PROBLEMS
    }

    pub(super) fn required(&self, of: Struct) -> Vec<&'static str> {
        let required = self.required.borrow();
        required.iter().filter(|(owner, _)| *owner == of).map(|(_, key)| *key).collect()
    }

    pub(super) fn learn_required(&self, of: Struct, stop: Stop) -> Stop {
        match stop {
            Stop::Missing(key) if of.1.contains(&key) && !self.required(of).contains(&key) => {
                self.required.borrow_mut().push((of, key));
                Stop::Retry
            }
            other => other,
        }
    }
}

enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl Path<'_> {
    fn pointer(&self) -> String {
        match self {
            Self::Root => String::new(),
            Self::Key(parent, key) => super::pointer(&parent.pointer(), key),
            Self::Index(parent, index) => super::pointer(&parent.pointer(), index),
        }
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    value: Node<'a>,
    path: &'a Path<'a>,
    findings: &'a Findings,
    synonym: Synonym,
}

impl<'a> Reader<'a> {
    fn report(self, problem: Problem, missing: &'static str) {
        let pointer = self.path.pointer();
        let mut problems = self.findings.problems.borrow_mut();
        problems.entry((pointer.clone(), missing)).or_insert(problem.at(pointer));
    }

    fn is_faulty(self, value: Node) -> bool {
        self.findings.faulty.borrow().contains(&value.index)
    }

    /// Reports this value, and gives what stands in for it.
    fn reject(self, problem: Problem) -> Placeholder<'a> {
        self.report(problem, "");
        self.leave_out();
        Placeholder(self.findings)
    }

    fn leave_out(self) -> Stop {
        self.findings.faulty.borrow_mut().insert(self.value.index);
        Stop::Retry
    }

    fn expected(self, wanted: &str) -> Placeholder<'a> {
        self.reject(shape::wrong_type(wanted, &self.value.to_value(1)))
    }

    #[inline]
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        if self.findings.is_full() {
            return Err(Stop::Retry);
        }
        seed.deserialize(self).map_err(|stop| {
            match stop {
                Stop::Fault(problem) => self.report(*problem, ""),
                Stop::Missing(key) => self.report(shape::missing_key(key), key),
                Stop::Retry => return Stop::Retry,
            }
            self.leave_out()
        })
    }

    /// Fills a gap in this list or object. If nothing can, the whole of it is left out.
    fn fill<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(Placeholder(self.findings)).map_err(|stop| match stop {
            Stop::Retry => Stop::Retry,
            _ => self.leave_out(),
        })
    }

    fn float(self) -> Option<f64> {
        self.value.number()?.as_f64()
    }

    fn integer<'de, V: Visitor<'de>>(self, low: i128, high: i128, to: V) -> Result<V::Value, Stop> {
        let whole = |number: &f64| number.fract() == 0.0;
        let exact = self.value.number().and_then(|number| number.as_i128());
        match exact.or_else(|| self.float().filter(whole).map(|number| number as i128)) {
            Some(number) if (low..0).contains(&number) => to.visit_i64(number as i64),
            Some(number) if (0..=high).contains(&number) => to.visit_u64(number as u64),
            Some(_) => {
                self.expected(&format!("a whole number from {low} to {high}")).deserialize_u64(to)
            }
            None => self.expected("a whole number").deserialize_u64(to),
        }
    }

    fn members(self, of: Option<Struct>) -> Members<'a> {
        let required = of.map(|of| self.findings.required(of)).unwrap_or_default();
        let known = of.map(|(_, keys)| keys);
        Members { owner: self, rest: self.value.children(), known, required, next: None }
    }
}

macro_rules! integers {
    ($($method:ident $type:ty)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
            self.integer(<$type>::MIN.into(), <$type>::MAX.into(), visitor)
        }
    )*};
}

macro_rules! checked {
    ($($method:ident $content:pat, $wanted:literal)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
            if matches!(self.value.content(), $content) {
                self.deserialize_any(visitor)
            } else {
                self.expected($wanted).$method(visitor)
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Stop;

    serde::forward_to_deserialize_any! { char bytes byte_buf unit unit_struct identifier }

    integers! {
        deserialize_i8 i8 deserialize_i16 i16 deserialize_i32 i32 deserialize_i64 i64
        deserialize_u8 u8 deserialize_u16 u16 deserialize_u32 u32 deserialize_u64 u64
    }

    checked! {
        deserialize_bool Content::Bool(_), "true or false"
        deserialize_f64 Content::Number(_), "a number"
        deserialize_str Content::Text(_), "text"
        deserialize_string Content::Text(_), "text"
        deserialize_seq Content::List(_), "a list"
        deserialize_map Content::Object(_), "an object"
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match self.value.content() {
            Content::Null => visitor.visit_unit(),
            Content::Bool(flag) => visitor.visit_bool(*flag),
            Content::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(whole)) => visitor.visit_i64(whole),
                _ => visitor.visit_f64(number.as_f64().unwrap_or(0.0)),
            },
            Content::Text(text) => visitor.visit_str(self.value.string(*text)),
            Content::List(_) => visitor.visit_seq(Items(self, self.value.children().enumerate())),
            Content::Object(_) => visitor.visit_map(self.members(None)),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        if self.float().is_some_and(|number| (number as f32).is_infinite()) {
            return self.expected("a number within ±3.4e38").deserialize_f32(visitor);
        }
        self.deserialize_f64(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        if matches!(self.value.content(), Content::Null) {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        if name == super::STRUCT_OR_ANY && !matches!(self.value.content(), Content::Object(_)) {
            return self.deserialize_any(visitor);
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Stop> {
        match self.value.content() {
            Content::List(count) if *count as usize == len => self.deserialize_any(visitor),
            _ => self.expected(&format!("a list of {len}")).deserialize_tuple(len, visitor),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        let Content::Object(_) = self.value.content() else {
            return self.expected("an object").deserialize_struct(name, keys, visitor);
        };
        let read = visitor.visit_map(self.members(Some((name, keys))));
        read.map_err(|stop| self.findings.learn_required((name, keys), stop))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        let problem = match self.value.content() {
            Content::Text(text) => match self.value.string(*text) {
                text if variants.contains(&text) => {
                    return visitor.visit_enum(text.into_deserializer());
                }
                text => shape::unknown_choice(text, variants, self.synonym),
            },
            Content::Object(1) => {
                return visitor.visit_enum(MapAccessDeserializer::new(self.members(None)));
            }
            _ => {
                let wanted = format!("one of \"{}\"", variants.join("\", \""));
                shape::wrong_type(&wanted, &self.value.to_value(1))
            }
        };
        match problem.fix.clone() {
            Some(meant) => {
                self.report(problem, "");
                visitor.visit_enum(meant.into_deserializer())
            }
            None => self.reject(problem).deserialize_enum(name, variants, visitor),
        }
    }
}

struct Items<'a>(Reader<'a>, std::iter::Enumerate<Children<'a>>);

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Stop;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        let owner = self.0;
        match self.1.next() {
            None => Ok(None),
            Some((_, value)) if owner.is_faulty(value) => owner.fill(seed).map(Some),
            Some((index, value)) => {
                Reader { value, path: &Path::Index(owner.path, index), ..owner }
                    .read(seed)
                    .map(Some)
            }
        }
    }

    fn size_hint(&self) -> Option<usize> {
        self.1.size_hint().1
    }
}

struct Members<'a> {
    owner: Reader<'a>,
    rest: Children<'a>,
    /// A struct's keys; a map takes any.
    known: Option<&'static [&'static str]>,
    /// The required keys that have not come yet.
    required: Vec<&'static str>,
    next: Option<Node<'a>>,
}

impl<'a> Members<'a> {
    /// The key to read a member as. A misspelt one is read as meant, which spares follow-up errors.
    fn meant(&self, value: Node<'a>) -> Option<&'a str> {
        let (key, keys) = (value.key(), || self.owner.value.children().map(Node::key));
        let Some(known) = self.known.filter(|known| !known.contains(&key)) else {
            return Some(key);
        };
        let unknown = |key| shape::unknown_key(key, known, self.owner.synonym);
        let problem = unknown(key);
        let meant = known.iter().copied().find(|name| problem.fix.as_deref() == Some(name));
        Reader { value, path: &Path::Key(self.owner.path, key), ..self.owner }.report(problem, "");
        let is_first_typo_for = |meant: &str| {
            let earlier =
                keys().take_while(|other| *other != key).filter(|other| !known.contains(other));
            earlier.enumerate().all(|(index, other)| {
                index < MOST_TYPOS && unknown(other).fix.as_deref() != Some(meant)
            })
        };
        meant.filter(|meant| is_first_typo_for(meant) && keys().all(|other| other != *meant))
    }

    fn next_key(&mut self) -> Option<&'a str> {
        while let Some(value) = self.rest.next() {
            if self.owner.findings.is_full() {
                break;
            }
            let Some(key) = self.meant(value) else { continue };
            let is_required = self.required.contains(&key);
            self.required.retain(|other| *other != key);
            self.next = (!self.owner.is_faulty(value)).then_some(value);
            if self.next.is_some() || is_required {
                return Some(key);
            }
        }
        self.next = None;
        let key = self.required.pop()?;
        self.owner.report(shape::missing_key(key), key);
        Some(key)
    }
}

impl<'de> MapAccess<'de> for Members<'_> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        self.next_key().map(|key| seed.deserialize(key.into_deserializer())).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        let owner = self.owner;
        match self.next {
            Some(value) => {
                Reader { value, path: &Path::Key(owner.path, value.key()), ..owner }.read(seed)
            }
            None => owner.fill(seed),
        }
    }
}
