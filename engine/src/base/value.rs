//! The values that machines work with, and their types.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::{Error, Text};

/// Something in the game's world, by a number that the game chooses.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Option<u64>", into = "Option<u64>")]
pub struct Entity(
    /// The number plus one, so that nobody is zero like every other default.
    pub(crate) u64,
);

/// The value of a variable, a field or an argument.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i32),
    /// A `float`.
    Float(f32),
    /// A `vec3`.
    Vec3([f32; 3]),
    /// An `entity`.
    Entity(Entity),
    /// A `text`, or an enum's value.
    Text(Text),
}

/// The type of a variable, a field or an argument.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// True or false.
    Bool,
    /// A whole number of 32 bits.
    Int,
    /// A number of 32 bits with a fraction.
    Float,
    /// Three floats.
    Vec3,
    /// Something in the world, or nobody.
    Entity,
    /// Any text constant.
    Text,
    /// One of a list of text constants.
    Enum(Arc<EnumType>),
}

/// An enum that a machine declares.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EnumType {
    /// Its name.
    pub name: String,
    /// Its values. The first is the default.
    pub values: Vec<Text>,
}

impl Entity {
    /// Nobody: `none` in a machine.
    pub const NONE: Entity = Entity(0);

    /// The entity with this number. `u64::MAX` is [`Entity::NONE`].
    #[inline]
    pub const fn new(number: u64) -> Entity {
        Entity(number.wrapping_add(1))
    }

    /// Its number, unless it is nobody.
    #[inline]
    pub const fn get(self) -> Option<u64> {
        self.0.checked_sub(1)
    }
}

impl Value {
    #[inline]
    pub(crate) fn kept(self) -> Result<Value, Error> {
        if let Value::Text(text) = self { text.kept().map(Value::Text) } else { Ok(self) }
    }

    /// The value as files and scripts write it. A float that is not finite becomes `null`.
    pub fn to_json(self) -> Json {
        // Through its shortest spelling, so that 0.1 does not come out as 0.10000000149.
        let float = |number: f32| number.to_string().parse().unwrap_or(Json::Null);
        match self {
            Value::Bool(truth) => json!(truth),
            Value::Int(number) => json!(number),
            Value::Float(number) => float(number),
            Value::Vec3(parts) => parts.into_iter().map(float).collect(),
            Value::Entity(entity) => json!(entity.get()),
            Value::Text(text) => json!(text.as_str()),
        }
    }

    /// Reads a value of type `ty` as files and scripts write it. The error says what was expected.
    pub fn from_json(ty: &Type, json: &Json) -> Result<Value, String> {
        let float = |json: &Json| {
            json.as_f64().map(|number| number as f32).filter(|number| number.is_finite())
        };
        let value = match (ty, json) {
            (Type::Bool, _) => json.as_bool().map(Value::Bool),
            (Type::Int, _) => {
                json.as_f64().filter(|&n| f64::from(n as i32) == n).map(|n| Value::Int(n as i32))
            }
            (Type::Float, _) => float(json).map(Value::Float),
            (Type::Vec3, Json::Array(parts)) => {
                let parts: Option<Vec<f32>> = parts.iter().map(float).collect();
                parts.and_then(|parts| parts.try_into().ok()).map(Value::Vec3)
            }
            (Type::Entity, Json::Null) => Some(Value::Entity(Entity::NONE)),
            (Type::Entity, _) => {
                // Tools write `7.0`. A larger float may have been rounded to another entity.
                let exact = json.as_f64().filter(|&n| f64::from(n as u32) == n).map(|n| n as u64);
                json.as_u64().or(exact).map(|number| Value::Entity(Entity::new(number)))
            }
            (_, Json::String(text)) => {
                ty.admit(Value::from(text.as_str()).kept().map_err(|it| it.to_string())?)
            }
            _ => None,
        };
        value.ok_or_else(|| format!("expected {}, found {:.80}", ty.describe(), json.to_string()))
    }
}

impl Type {
    /// What a variable of this type holds when nothing else is given.
    pub fn default_value(&self) -> Value {
        match self {
            Type::Bool => Value::Bool(false),
            Type::Int => Value::Int(0),
            Type::Float => Value::Float(0.0),
            Type::Vec3 => Value::Vec3([0.0; 3]),
            Type::Entity => Value::Entity(Entity::NONE),
            Type::Text => Value::Text(Text::default()),
            Type::Enum(of) => Value::Text(of.values.first().copied().unwrap_or_default()),
        }
    }

    /// `value` as this type, if it fits. An int fits a float.
    #[inline]
    pub(crate) fn admit(&self, value: Value) -> Option<Value> {
        match (self, value) {
            (Type::Float, Value::Int(number)) => Some(Value::Float(number as f32)),
            (_, Value::Text(text)) if text.is_refused() => None,
            (Type::Enum(of), Value::Text(text)) => of.values.contains(&text).then_some(value),
            (Type::Bool, Value::Bool(_))
            | (Type::Int, Value::Int(_))
            | (Type::Float, Value::Float(_))
            | (Type::Vec3, Value::Vec3(_))
            | (Type::Entity, Value::Entity(_))
            | (Type::Text, Value::Text(_)) => Some(value),
            _ => None,
        }
    }

    /// The type in words, for messages.
    pub(crate) fn describe(&self) -> String {
        match self {
            Type::Bool => "a bool (true or false)".into(),
            Type::Int => "an int (a whole number of 32 bits)".into(),
            Type::Float => "a float (a number)".into(),
            Type::Vec3 => "a vec3 (three numbers)".into(),
            Type::Entity => "an entity".into(),
            Type::Text => "text".into(),
            Type::Enum(of) => format!(
                "a value of `{}` (one of {:?})",
                of.name,
                &of.values[..of.values.len().min(20)]
            ),
        }
    }
}

impl From<Option<u64>> for Entity {
    fn from(number: Option<u64>) -> Entity {
        number.map_or(Entity::NONE, Entity::new)
    }
}

impl From<Entity> for Option<u64> {
    fn from(entity: Entity) -> Option<u64> {
        entity.get()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Text(Text::new(text))
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get() {
            Some(number) => write!(f, "#{number}"),
            None => f.write_str("none"),
        }
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Bool(truth) => write!(f, "{truth}"),
            Value::Int(number) => write!(f, "{number}"),
            Value::Float(number) => write!(f, "{number}"),
            Value::Vec3([x, y, z]) => write!(f, "vec3({x}, {y}, {z})"),
            Value::Entity(entity) => write!(f, "{entity}"),
            Value::Text(text) => write!(f, "{text:?}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Type::Bool => "bool",
            Type::Int => "int",
            Type::Float => "float",
            Type::Vec3 => "vec3",
            Type::Entity => "entity",
            Type::Text => "text",
            Type::Enum(of) => &of.name,
        })
    }
}
