//! Numbers in place of pointers, so that one that was freed is an error and not a crash.
//!
//! A number holds the index of its slot, and slots never move. So only making and freeing take a lock that all threads share.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};

use crate::boundary::{
    BOTCHART_BUSY, BOTCHART_FULL, BOTCHART_INTERNAL, BOTCHART_STALE_HANDLE, Failure, Outcome,
};

const INDEX_BITS: u32 = 24;

/// No number is used twice, not even for another kind of thing. None is 0.
fn new_id(index: usize, kind: &str) -> Outcome<u64> {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    if index >> INDEX_BITS != 0 {
        return Err(Failure(BOTCHART_FULL, format!("{index} {kind}s are the limit")));
    }
    Ok(SERIAL.fetch_add(1, Ordering::Relaxed) << INDEX_BITS | index as u64)
}

pub(crate) fn stale(kind: &str) -> Failure {
    Failure(BOTCHART_STALE_HANDLE, format!("there is no such {kind}: it was freed, or never made"))
}

pub(crate) fn wait_for<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An array that grows without moving: each segment is twice as long as the one before.
struct Segments<S>([OnceLock<Box<[S]>>; INDEX_BITS as usize + 1]);

impl<S: Default> Segments<S> {
    const fn new() -> Self {
        Segments([const { OnceLock::new() }; _])
    }

    fn locate(id: u64) -> (usize, usize) {
        let number = (id as usize & ((1 << INDEX_BITS) - 1)) + 1;
        let segment = number.ilog2() as usize;
        (segment, number - (1 << segment))
    }

    fn get(&self, id: u64) -> Option<&S> {
        let (segment, offset) = Self::locate(id);
        self.0[segment].get().map(|slots| &slots[offset])
    }

    fn make(&self, id: u64) -> &S {
        let (segment, offset) = Self::locate(id);
        &self.0[segment].get_or_init(|| (0..1 << segment).map(|_| S::default()).collect())[offset]
    }
}

/// Things that the game makes and frees.
pub(crate) struct Handles<T> {
    kind: &'static str,
    slots: Segments<Slot<T>>,
    vacancies: Mutex<Vacancies>,
}

struct Vacancies {
    freed: Vec<usize>,
    end: usize,
}

/// A cache line for each, so that threads with neighbouring crowds do not slow each other.
#[repr(align(64))]
struct Slot<T> {
    /// 0 if it is vacant. It changes only while `entry` is locked.
    id: AtomicU64,
    entry: Mutex<Option<Box<T>>>,
}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Slot { id: AtomicU64::new(0), entry: Mutex::new(None) }
    }
}

/// A thing that one call has to itself.
pub(crate) struct Held<'a, T>(MutexGuard<'a, Option<Box<T>>>);

impl<T> Handles<T> {
    pub(crate) const fn new(kind: &'static str) -> Self {
        let vacancies = Mutex::new(Vacancies { freed: Vec::new(), end: 0 });
        Handles { kind, slots: Segments::new(), vacancies }
    }

    /// `make` is told the number that the thing will have.
    pub(crate) fn add(&self, make: impl FnOnce(u64) -> T) -> Outcome<u64> {
        let mut vacancies = wait_for(&self.vacancies);
        let index = vacancies.freed.pop().unwrap_or(vacancies.end);
        let id = new_id(index, self.kind)?;
        vacancies.end = vacancies.end.max(index + 1);
        drop(vacancies);
        let slot = self.slots.make(id);
        let mut entry = wait_for(&slot.entry);
        *entry = Some(Box::new(make(id)));
        slot.id.store(id, Ordering::Release);
        Ok(id)
    }

    /// Takes a thing for one call. It never waits, since the call that has it may be the one that is calling back.
    #[inline]
    pub(crate) fn lock(&self, id: u64) -> Outcome<Held<'_, T>> {
        match self.slot(id)?.entry.try_lock() {
            Ok(entry) => self.held(id, entry),
            Err(TryLockError::WouldBlock) => Err(self.busy()),
            Err(TryLockError::Poisoned(_)) => Err(Failure(
                BOTCHART_INTERNAL,
                format!("the {} has met a bug in botchart, and can only be freed", self.kind),
            )),
        }
    }

    /// For things that threads share, and that no call holds while it calls back.
    pub(crate) fn wait(&self, id: u64) -> Outcome<Held<'_, T>> {
        self.held(id, wait_for(&self.slot(id)?.entry))
    }

    pub(crate) fn remove(&self, id: u64) -> Outcome<Box<T>> {
        let slot = self.slot(id)?;
        let entry = match slot.entry.try_lock() {
            Ok(entry) => entry,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return Err(self.busy()),
        };
        self.vacate(id, entry)
    }

    /// Like [`Handles::remove`], for the things of [`Handles::wait`].
    pub(crate) fn wait_and_remove(&self, id: u64) -> Outcome<Box<T>> {
        self.vacate(id, wait_for(&self.slot(id)?.entry))
    }

    #[inline]
    fn slot(&self, id: u64) -> Outcome<&Slot<T>> {
        let is_it = |slot: &&Slot<T>| id != 0 && slot.id.load(Ordering::Acquire) == id;
        self.slots.get(id).filter(is_it).ok_or_else(|| stale(self.kind))
    }

    /// Another thread may have freed it before the lock was taken.
    #[inline]
    fn held<'a>(&self, id: u64, entry: MutexGuard<'a, Option<Box<T>>>) -> Outcome<Held<'a, T>> {
        self.slot(id).map(|_| Held(entry))
    }

    fn vacate(&self, id: u64, mut entry: MutexGuard<'_, Option<Box<T>>>) -> Outcome<Box<T>> {
        let slot = self.slot(id)?;
        slot.id.store(0, Ordering::Release);
        slot.entry.clear_poison();
        let thing = entry.take().ok_or_else(|| stale(self.kind));
        drop(entry);
        wait_for(&self.vacancies).freed.push(id as usize & ((1 << INDEX_BITS) - 1));
        thing
    }

    #[cold]
    fn busy(&self) -> Failure {
        let kind = self.kind;
        let message = format!(
            "the {kind} is in another call; a callback can only read the bots of its own crowd, and make requests of its population"
        );
        Failure(BOTCHART_BUSY, message)
    }
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_deref().expect("a slot with an id has an entry")
    }
}

impl<T> DerefMut for Held<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_deref_mut().expect("a slot with an id has an entry")
    }
}
