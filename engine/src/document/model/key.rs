//! What the table says about a key, and the macros that make structs and keys from its rows.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde_json::{Map, Value as Json};

use super::rule::Rule;
use super::{Fields, Formula, Given, Names, Need, Record, Step};
use crate::Problem;

/// A key of the format.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    /// As it is written.
    pub name: &'static str,
    /// A few words to stand beside its field in a form.
    pub label: &'static str,
    /// What it means, in a sentence or two.
    pub help: &'static str,
    /// The JSON that it takes.
    pub shape: Shape,
    /// What the texts in its value are, down to the next record.
    pub content: Content,
    /// For a [`Shape::Map`] whose names refer to something: what they are. Otherwise they are the designer's own.
    pub names: Option<Content>,
    /// Whether every such record has it.
    pub is_required: bool,
    /// Whether a form should show it while it is empty.
    pub is_common: bool,
    /// Whether no bot's behaviour depends on it.
    pub is_inert: bool,
    /// The number that counts where the key is left out.
    pub default_number: Option<f32>,
    /// The choice that counts where the key is left out.
    pub default_word: Option<&'static str>,
    /// Whether it takes `null` for no value. If not, `false`, `[]` or `{}` is no value.
    pub(super) is_nullable: bool,
    /// Whether the formatter puts the keys inside it in order.
    pub(super) is_sorted: bool,
    pub(super) rules: &'static [Rule],
    bounds: &'static [Bound],
    /// How it is written, and then how one of its items is.
    pub(super) examples: &'static [&'static str],
    /// Other tools' words for it.
    synonyms: &'static str,
}

/// The JSON that a key takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// `true` or `false`.
    Flag,
    /// A number, and no expression.
    Number,
    /// A text.
    Text,
    /// An expression as a text, or a number or a bool that stands for one.
    Formula,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// One of these words, or a whole number from 1.
    Quantity(&'static [&'static str]),
    /// One text, or a list of at least one.
    OneOrMore,
    /// A list.
    List(&'static Shape),
    /// An object whose keys are names.
    Map(&'static Shape),
    /// An object with that record's keys.
    Record(Record),
    /// A [`Record::Node`], or as short for a task node the text of its call.
    Step,
    /// Any JSON, such as the value of a variable.
    Any,
}

/// What a text stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Itself.
    Plain,
    /// Prose, perhaps of several lines.
    Comment,
    /// An expression of type bool.
    Guard,
    /// An expression of type float.
    Number,
    /// An expression of type int.
    Count,
    /// An expression that may have one of several types.
    Expression,
    /// Statements.
    Statements,
    /// The call of a task.
    Task,
    /// The call of one of the game's lists.
    List,
    /// The name of a token, perhaps with an argument in brackets.
    Claim,
    /// The path of a state.
    State,
    /// The name that a state is given.
    StateName,
    /// The name of an event, a wildcard, or `done.state.` and the path of a state.
    Event,
    /// The name of a variable.
    Variable,
    /// The name of a tree.
    Tree,
    /// The name of one of a tree's arguments.
    Argument,
    /// The name of a module.
    Module,
    /// The name of a type.
    Type,
    /// `name: type`.
    Parameter,
    /// A value that an enum is given.
    EnumValue,
    /// The path of a file, relative to this one.
    File,
    /// The code of a warning.
    Warning,
}

/// A range for a key's number, and the error for one outside it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    pub min: f32,
    pub max: f32,
    pub message: &'static str,
    pub remedy: &'static str,
}

impl Content {
    /// Whether it is written in the language of [`syntax`](crate::syntax).
    pub fn is_code(self) -> bool {
        use Content::{Claim, Count, Expression, Guard, List, Number, Statements, Task};
        matches!(self, Guard | Number | Count | Expression | Statements | Task | List | Claim)
    }
}

impl Shape {
    /// The record that an object of this shape is.
    pub fn record(self) -> Option<Record> {
        match self {
            Shape::Record(record) => Some(record),
            Shape::Step => Some(Record::Node),
            _ => None,
        }
    }

    /// Visits each record that `value` is or lists, but not those inside them. What has the wrong shape is skipped.
    pub fn for_each_record(
        self,
        value: &mut Json,
        visit: &mut dyn FnMut(Record, &mut Map<String, Json>),
    ) {
        match (self, value) {
            (Shape::List(item), Json::Array(items)) => {
                items.iter_mut().for_each(|value| item.for_each_record(value, visit));
            }
            (Shape::Map(item), Json::Object(members)) => {
                members.values_mut().for_each(|value| item.for_each_record(value, visit));
            }
            (_, Json::Object(members)) => {
                self.record().into_iter().for_each(|it| visit(it, members))
            }
            _ => {}
        }
    }
}

impl Record {
    /// Its key called `name`.
    pub fn key(self, name: &str) -> Option<&'static Key> {
        self.keys().iter().find(|key| key.name == name)
    }
}

/// The innermost key on the way to a JSON pointer in a machine file, and the shape of the value at that pointer.
pub fn key_at(pointer: &str) -> Option<(&'static Key, Shape)> {
    let (mut key, mut shape) = (None, Shape::Record(Record::File));
    for step in pointer.split('/').skip(1) {
        shape = match shape {
            Shape::List(item) | Shape::Map(item) => *item,
            Shape::OneOrMore => Shape::Text,
            Shape::Any => Shape::Any,
            _ => key.insert(shape.record()?.key(step)?).shape,
        };
    }
    Some((key?, shape))
}

/// The key that other tools call `word`, for [`Document::read`](crate::json::Document::read).
pub fn synonym(word: &str) -> Option<&'static str> {
    let mut keys = Record::ALL.iter().flat_map(|record| record.keys());
    keys.find(|key| key.synonyms.split_whitespace().any(|other| other == word)).map(|key| key.name)
}

/// Starts a row of the table. The macro fills in what the field's name, type and comment say.
pub(super) const fn key(label: &'static str) -> Key {
    Key {
        name: "",
        label,
        help: "",
        shape: Shape::Any,
        content: Content::Plain,
        names: None,
        is_required: false,
        is_common: false,
        is_inert: false,
        default_number: None,
        default_word: None,
        is_nullable: false,
        is_sorted: true,
        rules: &[],
        bounds: &[],
        examples: &[],
        synonyms: "",
    }
}

/// Defines a method for each part of a key that a row can set.
macro_rules! setters {
    ($($method:ident($($argument:ident: $type:ty)?) { $field:ident: $value:expr })*) => {$(
        pub(super) const fn $method(self $(, $argument: $type)?) -> Key {
            Key { $field: $value, ..self }
        }
    )*};
}

impl Key {
    setters! {
        holds(content: Content) { content: content }
        names(content: Content) { names: Some(content) }
        common() { is_common: true }
        inert() { is_inert: true }
        unsorted() { is_sorted: false }
        default_number(number: f32) { default_number: Some(number) }
        default_word(word: &'static str) { default_word: Some(word) }
        rules(rules: &'static [Rule]) { rules: rules }
        bounds(bounds: &'static [Bound]) { bounds: bounds }
        examples(examples: &'static [&'static str]) { examples: examples }
        also(synonyms: &'static str) { synonyms: synonyms }
    }

    /// Completes a row whose field has the type `T`. The last of `names` counts.
    pub(super) const fn of<T: Stored>(
        self,
        names: &[&'static str],
        help: &'static str,
        is_required: bool,
    ) -> Key {
        let (name, help) = (names[names.len() - 1], help.trim_ascii());
        Key { name, help, shape: T::SHAPE, is_nullable: T::IS_NULLABLE, is_required, ..self }
    }

    /// The numbers that it takes.
    pub fn range(&self) -> RangeInclusive<f32> {
        let min = self.bounds.iter().map(|bound| bound.min).fold(f32::MIN, f32::max);
        min..=self.bounds.iter().map(|bound| bound.max).fold(f32::MAX, f32::min)
    }

    /// The error for `number`, if it is not in the [`range`](Self::range).
    pub(crate) fn out_of_range(&self, number: f32) -> Option<Problem> {
        let bound = self.bounds.iter().find(|bound| !(bound.min..=bound.max).contains(&number))?;
        let message = bound.message.replace("{key}", self.name);
        Some(Problem::error("range", message).remedy(bound.remedy))
    }
}

impl Bound {
    pub(super) const fn least(min: f32, message: &'static str, remedy: &'static str) -> Bound {
        Bound { min, max: f32::MAX, message, remedy }
    }

    pub(super) const fn positive(message: &'static str, remedy: &'static str) -> Bound {
        Bound::least(0_f32.next_up(), message, remedy)
    }
}

/// A type that a key's value is read into.
pub(super) trait Stored {
    const SHAPE: Shape;
    const IS_NULLABLE: bool = false;

    fn given(&self) -> Given<'_> {
        Given::Other
    }
}

impl<T: Stored> Stored for Option<T> {
    const SHAPE: Shape = T::SHAPE;
    const IS_NULLABLE: bool = true;

    fn given(&self) -> Given<'_> {
        self.as_ref().map_or(Given::Absent, T::given)
    }
}

macro_rules! stored {
    ($($(<$item:ident> for)? { $type:ty } $shape:expr $(, |$it:ident| $given:expr)?;)*) => {$(
        impl$(<$item: Stored>)? Stored for $type {
            const SHAPE: Shape = $shape;

            $(fn given(&self) -> Given<'_> {
                let $it = self;
                $given
            })?
        }
    )*};
}

stored! {
    { bool } Shape::Flag, |flag| Given::Count(usize::from(*flag));
    { u64 } Shape::Number;
    { f32 } Shape::Number;
    { String } Shape::Text, |text| Given::Word(text);
    { Formula } Shape::Formula;
    { Names } Shape::OneOrMore;
    { Need } Shape::Quantity(Need::WORDS);
    { Step } Shape::Step;
    { Fields } Shape::Map(&Shape::Text);
    { Json } Shape::Any;
    <T> for { Vec<T> } Shape::List(&T::SHAPE), |list| Given::Count(list.len());
    <T> for { BTreeMap<String, T> } Shape::Map(&T::SHAPE), |map| Given::Count(map.len());
}

/// Defines a struct for each record with a [`Key`] for each of its fields, and [`Record`], which lists them.
macro_rules! records {
    ($(
        #[doc = $about:literal] $(#[derive($derive:ident)])? $record:ident {$(
            #[doc = $help:literal]
            $field:ident $(as $name:literal)?: $type:ty $([required: $required:tt])? = $key:expr,
        )*}
    )*) => {
        /// A kind of JSON object whose keys are the format's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Record {
            $(#[doc = $about] $record,)*
        }

        impl Record {
            /// All of them.
            pub const ALL: &[Record] = &[$(Record::$record),*];

            /// Its keys, in the order in which they are written.
            pub fn keys(self) -> &'static [Key] {
                match self {
                    $(Record::$record => &[$($record::$field),*],)*
                }
            }

            /// What it is, in a sentence.
            pub fn help(self) -> &'static str {
                match self {
                    $(Record::$record => $about.trim(),)*
                }
            }
        }

        $(
            #[doc = $about]
            #[derive(Debug, Deserialize $(, $derive)?)]
            #[serde(deny_unknown_fields)]
            pub(crate) struct $record {$(
                #[doc = $help]
                $(#[serde(rename = $name)])?
                #[cfg_attr(not(any($($required)?)), serde(default))]
                pub $field: $type,
            )*}

            #[allow(non_upper_case_globals, reason = "each has the name of its field")]
            impl $record {$(
                pub(crate) const $field: Key = $key.of::<$type>(
                    &[stringify!($field) $(, $name)?],
                    $help,
                    cfg!(any($($required)?)),
                );
            )*}

            impl Stored for $record {
                const SHAPE: Shape = Shape::Record(Record::$record);
            }

            impl Object for $record {
                fn get(&self, key: &str) -> Given<'_> {
                    $(if key == const { $record::$field.name } {
                        return self.$field.given().under(&$record::$field);
                    })*
                    Given::Absent
                }

                fn for_each_ruled(&self, visit: &mut dyn FnMut(&'static Key, Given)) {
                    $(if const { !$record::$field.rules.is_empty() } {
                        match self.$field.given().under(&$record::$field) {
                            Given::Absent if const { !$record::$field.may_be_needed() } => {}
                            given => visit(&$record::$field, given),
                        }
                    })*
                }
            }
        )*
    };
}

/// Defines enums whose values are written as words.
macro_rules! choices {
    ($($choice:ident { $($value:ident $word:literal),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
        pub(crate) enum $choice {
            $(#[serde(rename = $word)] $value,)*
        }

        impl $choice {
            const WORDS: &[&str] = &[$($word),*];

            pub(crate) const fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl Stored for $choice {
            const SHAPE: Shape = Shape::Choice(Self::WORDS);

            fn given(&self) -> Given<'_> {
                Given::Word(self.word())
            }
        }
    )*};
}

pub(super) use {choices, records};
