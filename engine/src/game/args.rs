//! The arguments of the game's functions, as Rust types.

use crate::{Data, Type, Value};

/// The arguments of a condition, action or task: a tuple of up to six [`Data`] types, or `Vec<Value>` for any.
pub trait Args: Sized + 'static {
    /// Whether this can stand for arguments of these types.
    fn fits(types: &[Type]) -> bool;

    /// Converts arguments whose types [fit](Args::fits).
    fn from_values(values: &[Value]) -> Option<Self>;
}

/// An int will do for a float, as in `wander(home, 15)`.
fn takes<T: Data>(ty: &Type) -> bool {
    T::fits(ty) || (*ty == Type::Int && T::fits(&Type::Float))
}

#[inline]
fn taken<T: Data>(value: Value) -> Option<T> {
    T::from_value(value).or_else(|| T::from_value(Type::Float.admit(value)?))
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
