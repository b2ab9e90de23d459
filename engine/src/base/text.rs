//! Interned text, which keeps a bot plain data.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::sync::{PoisonError, RwLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;
use crate::base::limits;

/// A text constant or an enum's value.
///
/// It is a 64-bit hash of the text, so it is the same in every process. The text itself is kept until the program ends, so use
/// it for names. Besides what machines say, 8 MiB of different texts are kept. Past that a new one is refused wherever it is
/// passed in, with [`Error::TextLimit`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Text(pub(crate) u64);

struct Spellings {
    by_hash: BTreeMap<u64, &'static str>,
    /// Of the texts that no machine brought.
    bytes: usize,
}

static SPELLINGS: RwLock<Spellings> = RwLock::new(Spellings { by_hash: BTreeMap::new(), bytes: 0 });

/// A prime, since the addresses of texts have patterns.
const RECENT_TEXTS: usize = 251;

thread_local! {
    /// By the address that each came from. A game names the same events on every frame, which then takes no lock and no hash.
    static RECENT: [Cell<(&'static str, Text)>; RECENT_TEXTS] = const { [const { Cell::new(("", Text(0))) }; _] };
}

/// About what the table and the allocator spend on each text.
const OVERHEAD: usize = 64;

impl Text {
    const REFUSED: Text = Text(u64::MAX);

    /// Interns `text`.
    #[inline]
    pub fn new(text: &str) -> Text {
        let place = (text.as_ptr().addr() ^ text.len()) % RECENT_TEXTS;
        RECENT.with(|recent| match recent[place].get() {
            (spelling, known) if spelling == text => known,
            _ => {
                let new = Text::intern(text, text.len() + OVERHEAD);
                if !new.is_refused() {
                    recent[place].set((new.as_str(), new));
                }
                new
            }
        })
    }

    /// The text itself.
    pub fn as_str(self) -> &'static str {
        if self.is_refused() {
            return "(text past the limit)";
        }
        let spellings = SPELLINGS.read().unwrap_or_else(PoisonError::into_inner);
        spellings.by_hash.get(&self.0).copied().unwrap_or_default()
    }

    /// Interns what one of the game's own machines says, for which there is always room.
    pub(crate) fn declared(text: &str) -> Text {
        Text::intern(text, 0)
    }

    #[inline]
    pub(crate) fn is_refused(self) -> bool {
        self == Text::REFUSED
    }

    #[inline]
    pub(crate) fn kept(self) -> Result<Text, Error> {
        if self.is_refused() { Err(Error::TextLimit) } else { Ok(self) }
    }

    pub(crate) fn describe_limit() -> String {
        format!("{} MiB of different texts", limits::TEXT_BYTES >> 20)
    }

    fn intern(text: &str, cost: usize) -> Text {
        let id = Text::lookup_key(text);
        if id.as_str().len() == text.len() {
            return id;
        }
        let Spellings { by_hash, bytes } =
            &mut *SPELLINGS.write().unwrap_or_else(PoisonError::into_inner);
        if let Entry::Vacant(entry) = by_hash.entry(id.0) {
            if *bytes + cost > limits::TEXT_BYTES {
                return Text::REFUSED;
            }
            *bytes += cost;
            entry.insert(String::from(text).leak());
        }
        id
    }

    /// What `text` would intern to, for comparing only. Empty text is zero, like every other default.
    pub(crate) fn lookup_key(text: &str) -> Text {
        Text(text.bytes().fold(0, |hash, byte| crate::base::digest::mix(hash, u64::from(byte))))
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
        Text::new(&String::deserialize(deserializer)?).kept().map_err(serde::de::Error::custom)
    }
}
