//! The arguments of the game's functions, as Rust types.

use crate::{Data, Type, Value};

/// The arguments of a condition, action or task: a tuple of up to six [`Data`] types, or `Vec<Value>` for any.
pub trait Args: Sized + 'static {
    /// Whether this can stand for arguments of these types.
    fn fits(types: &[Type]) -> bool;

    /// Converts arguments whose types [fit](Args::fits).
    fn from_values(values: &[Value]) -> Option<Self>;

    /// The same for `count` arguments that `value` gives by their indices, and the sooner for a sample of what they are.
    #[doc(hidden)]
    #[inline]
    fn gather(count: usize, value: impl Fn(usize, Option<Value>) -> Value) -> Option<Self> {
        with_values(count, |index| value(index, None), Self::from_values)
    }
}

#[inline]
pub(crate) fn with_values<R>(
    count: usize,
    value: impl Fn(usize) -> Value,
    work: impl FnOnce(&[Value]) -> R,
) -> R {
    let mut values = [Value::Bool(false); crate::base::limits::ARGUMENTS];
    (0..count).for_each(|index| values[index] = value(index));
    work(&values[..count])
}

/// An int will do for a float, as in `wander(home, 15)`.
fn takes<T: Data>(ty: &Type) -> bool {
    T::fits(ty) || (*ty == Type::Int && T::fits(&Type::Float))
}

#[inline(always)]
fn taken<T: Data>(value: Value) -> Option<T> {
    match (T::from_value(value), value) {
        (None, Value::Int(number)) => T::from_value(Value::Float(number as f32)),
        (taken, _) => taken,
    }
}

macro_rules! tuples {
    ($(($($rust:ident $part:ident)*))*) => {$(
        impl<$($rust: Data),*> Args for ($($rust,)*) {
            fn fits(types: &[Type]) -> bool {
                matches!(types, [$($part),*] if true $(&& takes::<$rust>($part))*)
            }

            #[inline]
            fn from_values(values: &[Value]) -> Option<Self> {
                let &[$($part),*] = values else { return None };
                Some(($(taken::<$rust>($part)?,)*))
            }

            #[inline(always)]
            fn gather(_: usize, _value: impl Fn(usize, Option<Value>) -> Value) -> Option<Self> {
                let mut _indices = 0..;
                Some(($(taken::<$rust>(_value(_indices.next()?, $rust::SAMPLE))?,)*))
            }
        }
    )*};
}

tuples! { () (A a) (A a B b) (A a B b C c) (A a B b C c D d) (A a B b C c D d E e) (A a B b C c D d E e F f) }

/// This allocates on every call, so it suits tools more than games.
impl Args for Vec<Value> {
    fn fits(_: &[Type]) -> bool {
        true
    }

    fn from_values(values: &[Value]) -> Option<Self> {
        Some(values.to_vec())
    }
}
