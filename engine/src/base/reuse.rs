//! Cloning without allocating, which a rollback needs.

/// Implements `Clone` with a `clone_from` that keeps each field's memory. A derived one would not.
macro_rules! clone_in_place {
    ($name:ident $(<$parameter:ident>)? { $($field:ident),* $(,)? }) => {
        impl $(<$parameter>)? Clone for $name $(<$parameter>)? {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}

pub(crate) use clone_in_place;

/// The heap memory that `list` holds.
pub(crate) fn bytes_of<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
