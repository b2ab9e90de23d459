//! The Rust types that stand for a machine's types, and typed handles to variables.

use std::fmt;
use std::marker::PhantomData;

use crate::{Entity, Text, Type, Value};

/// A Rust type that a variable or an argument can be read and written as: `bool`, `i32`, `f32`, `[f32; 3]`, [`Entity`],
/// [`Text`] (also for enums) and [`Value`] (for any). Implement it to use a type of your own, such as a vector or an enum.
///
/// ```
/// use botchart::{Data, Type, Value};
///
/// #[derive(Clone, Copy)]
/// struct Point(f32, f32, f32);
///
/// impl From<Point> for Value {
///     fn from(Point(x, y, z): Point) -> Value {
///         Value::Vec3([x, y, z])
///     }
/// }
///
/// impl Data for Point {
///     fn fits(ty: &Type) -> bool {
///         *ty == Type::Vec3
///     }
///
///     fn from_value(value: Value) -> Option<Point> {
///         <[f32; 3]>::from_value(value).map(|[x, y, z]| Point(x, y, z))
///     }
/// }
/// ```
pub trait Data: Copy + Into<Value> + 'static {
    /// One of its values, if all are of that kind and stand for themselves. Code for columns is then compiled for that kind alone.
    #[doc(hidden)]
    const SAMPLE: Option<Value> = None;

    /// Whether this can stand for values of type `ty`.
    fn fits(ty: &Type) -> bool;

    /// Converts a value whose type [fits](Data::fits).
    fn from_value(value: Value) -> Option<Self>;
}

/// A typed handle to a variable, from [`Machine::var`](crate::Machine::var).
///
/// It works with every machine that has a variable of that name and type, so it outlives reloads.
pub struct Var<T> {
    pub(crate) name: Text,
    /// Where it is in the machine that made the handle, which saves the search.
    pub(crate) hint: u64,
    pub(crate) data: PhantomData<fn() -> T>,
}

macro_rules! data {
    ($($rust:ty: $variant:ident($sample:expr) fits $types:pat,)*) => {$(
        impl From<$rust> for Value {
            #[inline]
            fn from(value: $rust) -> Value {
                Value::$variant(value)
            }
        }

        impl Data for $rust {
            const SAMPLE: Option<Value> = Some(Value::$variant($sample));

            #[inline]
            fn fits(ty: &Type) -> bool {
                matches!(ty, $types)
            }

            #[inline]
            fn from_value(value: Value) -> Option<Self> {
                if let Value::$variant(value) = value { Some(value) } else { None }
            }
        }
    )*};
}

data! {
    bool: Bool(false) fits Type::Bool,
    i32: Int(0) fits Type::Int,
    f32: Float(0.0) fits Type::Float,
    [f32; 3]: Vec3([0.0; 3]) fits Type::Vec3,
    Entity: Entity(Entity::NONE) fits Type::Entity,
    Text: Text(Text(0)) fits Type::Text | Type::Enum(_),
}

impl Data for Value {
    fn fits(_: &Type) -> bool {
        true
    }

    fn from_value(value: Value) -> Option<Value> {
        Some(value)
    }
}

impl<T> Var<T> {
    #[inline]
    pub(crate) fn cast<U>(self) -> Var<U> {
        Var { name: self.name, hint: self.hint, data: PhantomData }
    }
}

impl<T> Clone for Var<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Var<T> {}

impl<T> fmt::Debug for Var<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Var({})", self.name)
    }
}
