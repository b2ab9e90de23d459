//! The difference between two versions of a document, which undo keeps in place of whole copies.

use botchart::outline::{Pointer, child};
use serde_json::Value;

/// The parts of a document that an edit replaced.
#[derive(Debug, Default)]
pub(crate) struct Patch(Vec<(Pointer, Value)>);

/// Equality that also minds the order of keys, as the saved bytes do.
pub(crate) fn identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && identical(a.1, b.1))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| identical(a, b))
        }
        _ => a == b,
    }
}

impl Patch {
    /// What turns `from` into `to`.
    pub(crate) fn between(from: &Value, to: &Value) -> Self {
        let mut patch = Self::default();
        patch.collect(from, to, String::new().into());
        patch
    }

    fn collect(&mut self, from: &Value, to: &Value, at: Pointer) {
        match (from, to) {
            (Value::Object(from), Value::Object(to)) if from.keys().eq(to.keys()) => {
                for ((key, from), to) in
                    from.iter().zip(to.values()).filter(|((_, from), to)| !identical(from, to))
                {
                    self.collect(from, to, child(&at, key));
                }
            }
            (Value::Array(from), Value::Array(to)) if from.len() == to.len() => {
                for (index, (from, to)) in
                    from.iter().zip(to).enumerate().filter(|(_, (from, to))| !identical(from, to))
                {
                    self.collect(from, to, child(&at, index));
                }
            }
            _ if identical(from, to) => {}
            _ => self.0.push((at, to.clone())),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Applies the patch, and becomes the one that takes it back.
    pub(crate) fn swap(&mut self, document: &mut Value) {
        for (pointer, value) in &mut self.0 {
            if let Some(slot) = document.pointer_mut(pointer) {
                std::mem::swap(slot, value);
            }
        }
    }
}
