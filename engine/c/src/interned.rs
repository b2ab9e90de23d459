//! Things that stand for a name and never change: texts, variables and states. Looking one up takes no lock.

use std::ffi::{CStr, CString};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use botchart::OnceMap;

use crate::boundary::{Outcome, c_string};
use crate::global::Global;
use crate::handles::stale;

pub(crate) static TEXTS: Global<OnceMap<CString>> = Global::new(OnceMap::default);

/// The text with a zero after it, at one address until the library is shut down.
pub(crate) fn lasting(text: &str) -> &'static CStr {
    TEXTS.get_or_insert_with(hash(text), || c_string(text))
}

/// Things whose handle is the hash of their key.
pub(crate) struct Interned<T> {
    kind: &'static str,
    things: OnceMap<T>,
}

impl<T> Interned<T> {
    pub(crate) fn new(kind: &'static str) -> Self {
        Interned { kind, things: OnceMap::default() }
    }

    pub(crate) fn intern(&self, key: impl Hash, make: impl Fn() -> T) -> u64 {
        let id = hash(key);
        self.things.get_or_insert_with(id, make);
        id
    }

    #[inline]
    pub(crate) fn get(&self, id: u64) -> Outcome<&T> {
        self.things.get(id).ok_or_else(|| stale(self.kind))
    }
}

/// Never 0.
fn hash(key: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(key).max(1)
}
