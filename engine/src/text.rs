//! Interned text, which keeps a bot plain data.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{PoisonError, RwLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A text constant or an enum's value.
///
/// It is a 64-bit hash of the text, so it is the same in every process. The text itself is kept until the program ends:
/// use it for names, not for an endless supply of different strings.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Text(pub(crate) u64);

static SPELLINGS: RwLock<BTreeMap<u64, &'static str>> = RwLock::new(BTreeMap::new());

impl Text {
    /// Interns `text`.
    pub fn new(text: &str) -> Text {
        let id = Text::lookup_key(text);
        if id.as_str().len() != text.len() {
            let mut spellings = SPELLINGS.write().unwrap_or_else(PoisonError::into_inner);
            spellings.entry(id.0).or_insert_with(|| String::from(text).leak());
        }
        id
    }

    /// The text itself.
    pub fn as_str(self) -> &'static str {
        SPELLINGS
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&self.0)
            .copied()
            .unwrap_or_default()
    }

    /// What `text` would intern to, for comparing only. Empty text is zero, like every other default.
    pub(crate) fn lookup_key(text: &str) -> Text {
        Text(text.bytes().fold(0, |hash, byte| crate::digest::mix(hash, u64::from(byte))))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        Text::new(text)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
        String::deserialize(deserializer).map(|text| Text::new(&text))
    }
}
