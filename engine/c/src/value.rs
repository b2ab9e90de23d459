//! Values of any type.

use std::ffi::c_char;

use botchart::{Args, Entity, Text, Type, Value};

use crate::boundary::{Outcome, bad_argument, items, text};
use crate::interned::lasting;

/// Which member of a `BotchartValue` counts, or what the items of a column are.
pub type BotchartType = u32;
/// `bool`.
pub const BOTCHART_BOOL: BotchartType = 1;
/// `int32_t`.
pub const BOTCHART_INT: BotchartType = 2;
/// `float`.
pub const BOTCHART_FLOAT: BotchartType = 3;
/// `float[3]`.
pub const BOTCHART_VEC3: BotchartType = 4;
/// `uint64_t`: the game's own number for something, or `BOTCHART_NOBODY`.
pub const BOTCHART_ENTITY: BotchartType = 5;
/// `const char *`: text or an enum's value. Text from botchart lasts until `botchart_shutdown`, and equal texts have one address.
pub const BOTCHART_TEXT: BotchartType = 6;

/// The entity that a machine calls `none`.
pub const BOTCHART_NOBODY: u64 = u64::MAX;

/// The value of a variable, a field or an argument.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartValue {
    /// Which member of `as` counts.
    pub r#type: BotchartType,
    /// The value.
    pub r#as: BotchartContent,
}

/// The content of a `BotchartValue`.
#[repr(C)]
#[derive(Clone, Copy)]
pub union BotchartContent {
    /// For `BOTCHART_BOOL`.
    pub boolean: bool,
    /// For `BOTCHART_INT`.
    pub integer: i32,
    /// For `BOTCHART_FLOAT`.
    pub number: f32,
    /// For `BOTCHART_VEC3`.
    pub vec3: [f32; 3],
    /// For `BOTCHART_ENTITY`.
    pub entity: u64,
    /// For `BOTCHART_TEXT`.
    pub text: *const c_char,
}

/// A value for the variable or field of this name.
#[repr(C)]
pub struct BotchartNamed {
    /// The name.
    pub name: *const c_char,
    /// The value.
    pub value: BotchartValue,
}

impl BotchartValue {
    pub(crate) unsafe fn read(&self) -> Outcome<Value> {
        // SAFETY: the caller has set the member that the type names.
        unsafe {
            Ok(match self.r#type {
                // Other languages' bools may hold any byte.
                BOTCHART_BOOL => Value::Bool((&raw const self.r#as).cast::<u8>().read() != 0),
                BOTCHART_INT => Value::Int(self.r#as.integer),
                BOTCHART_FLOAT => Value::Float(self.r#as.number),
                BOTCHART_VEC3 => Value::Vec3(self.r#as.vec3),
                BOTCHART_ENTITY => Value::Entity(Entity::new(self.r#as.entity)),
                BOTCHART_TEXT => text(self.r#as.text, "text")?.into(),
                other => return Err(bad_argument(format!("{other} is not a type"))),
            })
        }
    }
}

impl From<Value> for BotchartValue {
    fn from(value: Value) -> Self {
        let (r#type, r#as) = match value {
            Value::Bool(boolean) => (BOTCHART_BOOL, BotchartContent { boolean }),
            Value::Int(integer) => (BOTCHART_INT, BotchartContent { integer }),
            Value::Float(number) => (BOTCHART_FLOAT, BotchartContent { number }),
            Value::Vec3(vec3) => (BOTCHART_VEC3, BotchartContent { vec3 }),
            Value::Entity(entity) => {
                (BOTCHART_ENTITY, BotchartContent { entity: number_of(entity) })
            }
            Value::Text(text) => (BOTCHART_TEXT, BotchartContent { text: spelling(text) }),
            _ => (0, BotchartContent { entity: 0 }),
        };
        BotchartValue { r#type, r#as }
    }
}

/// No machine with more loads.
pub(crate) const MOST_ARGUMENTS: usize = 6;

/// The arguments of a callback, off the heap.
pub(crate) struct Arguments {
    pub values: [BotchartValue; MOST_ARGUMENTS],
    pub count: usize,
}

impl Arguments {
    pub(crate) fn of(values: &[Value]) -> Arguments {
        Arguments::from_values(values).unwrap_or_default()
    }

    /// Turns ints into floats at the places whose bits are set in `floats`.
    #[inline]
    pub(crate) fn widen(&mut self, floats: u8) {
        for (index, value) in self.values[..self.count].iter_mut().enumerate() {
            if floats >> index & 1 != 0 && value.r#type == BOTCHART_INT {
                // SAFETY: the type names that member.
                *value = Value::Float(unsafe { value.r#as.integer } as f32).into();
            }
        }
    }
}

impl Default for Arguments {
    fn default() -> Self {
        Arguments { values: [Value::Bool(false).into(); _], count: 0 }
    }
}

impl Args for Arguments {
    fn fits(_: &[Type]) -> bool {
        true
    }

    fn from_values(values: &[Value]) -> Option<Self> {
        let mut arguments = Arguments { count: values.len(), ..Arguments::default() };
        for (slot, &value) in arguments.values.get_mut(..values.len())?.iter_mut().zip(values) {
            *slot = value.into();
        }
        Some(arguments)
    }
}

pub(crate) fn type_of(ty: &Type) -> BotchartType {
    match ty {
        Type::Bool => BOTCHART_BOOL,
        Type::Int => BOTCHART_INT,
        Type::Float => BOTCHART_FLOAT,
        Type::Vec3 => BOTCHART_VEC3,
        Type::Entity => BOTCHART_ENTITY,
        _ => BOTCHART_TEXT,
    }
}

/// As a binding spells it.
pub(crate) fn name_of(ty: BotchartType) -> Outcome<&'static str> {
    let names = ["bool", "int", "float", "vec3", "entity", "text"];
    let name = names.get((ty as usize).wrapping_sub(1));
    name.copied().ok_or_else(|| bad_argument(format!("{ty} is not a type")))
}

pub(crate) fn number_of(entity: Entity) -> u64 {
    entity.get().unwrap_or(BOTCHART_NOBODY)
}

/// Like [`lasting`].
pub(crate) fn spelling(text: Text) -> *const c_char {
    lasting(text.as_str()).as_ptr()
}

/// Adds each named value to `start`.
pub(crate) unsafe fn fold_named<T>(
    values: *const BotchartNamed,
    count: usize,
    start: T,
    add: impl Fn(T, &str, Value) -> T,
) -> Outcome<T> {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        items(values, count, "values")?.iter().try_fold(start, |sum, named| {
            Ok(add(sum, text(named.name, "name")?, named.value.read()?))
        })
    }
}
