//! Interned text, which keeps a bot plain data.

use std::cell::Cell;
use std::fmt;
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;
use crate::base::limits;
use crate::base::once_map::OnceMap;

/// A text constant or an enum's value.
///
/// It is a 64-bit hash of the text, so it is the same in every process. The text itself is kept until the program ends, so use
/// it for names. Besides what machines say, 8 MiB of different texts are kept. Past that a new one is refused wherever it is
/// passed in, with [`Error::TextLimit`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Text(pub(crate) u64);

#[derive(Default)]
struct Spellings {
    by_hash: OnceMap<Box<str>>,
    /// Of the texts that no machine brought.
    bytes: AtomicUsize,
}

/// The table in use, with the pointer that owns it. Each thread asks for it once.
static SPELLINGS: Mutex<Option<(&'static Spellings, AtomicPtr<Spellings>)>> = Mutex::new(None);

/// Goes up when the table is handed over, so that no thread goes on using it.
static GENERATION: AtomicU64 = AtomicU64::new(1);

/// A prime, since the addresses of texts have patterns.
const RECENT_TEXTS: usize = 251;

/// What a thread remembers. Only `generation` may be read until that is found to be the current one.
struct Local {
    generation: Cell<u64>,
    spellings: Cell<Option<&'static Spellings>>,
    /// By the address that each came from. A game names the same events on every frame, which then takes no hash.
    recent: [Cell<(&'static str, Text)>; RECENT_TEXTS],
}

thread_local! {
    static LOCAL: Local = const {
        Local {
            generation: Cell::new(0),
            spellings: Cell::new(None),
            recent: [const { Cell::new(("", Text(0))) }; _],
        }
    };
}

impl Local {
    #[inline]
    fn with<T>(body: impl FnOnce(&Local) -> T) -> T {
        LOCAL.with(|local| {
            if local.generation.get() != GENERATION.load(Ordering::Acquire) {
                local.renew();
            }
            body(local)
        })
    }

    #[cold]
    fn renew(&self) {
        let mut current = SPELLINGS.lock().unwrap_or_else(PoisonError::into_inner);
        let (spellings, _) = current.get_or_insert_with(|| {
            let spellings = Box::leak(Box::default());
            let owner = AtomicPtr::new(&raw mut *spellings);
            (spellings, owner)
        });
        self.spellings.set(Some(spellings));
        self.recent.iter().for_each(|recent| recent.set(("", Text(0))));
        self.generation.set(GENERATION.load(Ordering::Acquire));
    }

    fn spellings() -> &'static Spellings {
        Local::with(|local| local.spellings.get()).expect("renewing has set it")
    }
}

/// About what the table and the allocator spend on each text.
const OVERHEAD: usize = 64;

impl Text {
    const REFUSED: Text = Text(u64::MAX);

    /// Interns `text`.
    #[inline]
    pub fn new(text: &str) -> Text {
        let place = (text.as_ptr().addr() ^ text.len()) % RECENT_TEXTS;
        Local::with(|Local { recent, .. }| match recent[place].get() {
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
        Local::spellings().by_hash.get(self.0).map_or("", |spelling| spelling)
    }

    /// For the C interface, before it is unloaded: forgets every spelling, and gives the box that holds them all.
    #[doc(hidden)]
    pub fn hand_over_spellings() -> Option<*mut impl Sized> {
        let mut current = SPELLINGS.lock().unwrap_or_else(PoisonError::into_inner);
        GENERATION.fetch_add(1, Ordering::Release);
        current.take().map(|(_, owner)| owner.into_inner())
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
        let Spellings { by_hash, bytes } = Local::spellings();
        if !text.is_empty() && by_hash.get(id.0).is_none() {
            let spend = |spent| Some(spent + cost).filter(|&all| all <= limits::TEXT_BYTES);
            if bytes.try_update(Ordering::Relaxed, Ordering::Relaxed, spend).is_err() {
                return Text::REFUSED;
            }
            by_hash.get_or_insert_with(id.0, || text.into());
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
