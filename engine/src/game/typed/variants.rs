//! What the derive of `Typed` keeps for an enum.

use std::sync::Arc;

use super::matching::agree;
use crate::{EnumType, Text, Type, Value};

/// An enum's values, interned once.
pub struct Variants(Arc<EnumType>);

#[allow(missing_docs)]
impl Variants {
    pub fn new(name: &str, values: &[&str]) -> Variants {
        let values = values.iter().map(|value| Text::new(value)).collect();
        Variants(Arc::new(EnumType { name: name.to_owned(), values }))
    }

    pub fn ty(&self) -> Type {
        Type::Enum(self.0.clone())
    }

    pub fn fits(&self, ty: &Type) -> bool {
        agree(&self.ty(), ty)
    }

    pub fn value(&self, index: usize) -> Value {
        Value::Text(self.0.values[index])
    }

    pub fn index(&self, value: Value) -> Option<usize> {
        self.0.values.iter().position(|&text| Value::Text(text) == value)
    }
}
