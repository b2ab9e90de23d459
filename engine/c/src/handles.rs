//! Numbers in place of pointers, so that one that was freed is an error and not a crash.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, TryLockError};

use crate::boundary::{BOTCHART_BUSY, BOTCHART_INTERNAL, BOTCHART_STALE_HANDLE, Failure, Outcome};

/// No number is used twice, not even for another kind of thing. None is 0.
static NEXT: AtomicU64 = AtomicU64::new(1);

pub(crate) struct Handles<T> {
    kind: &'static str,
    entries: RwLock<BTreeMap<u64, T>>,
}

impl<T: Clone> Handles<T> {
    pub(crate) const fn new(kind: &'static str) -> Self {
        Handles { kind, entries: RwLock::new(BTreeMap::new()) }
    }

    pub(crate) fn add(&self, entry: T) -> u64 {
        let id = NEXT.fetch_add(1, Ordering::Relaxed);
        self.entries.write().unwrap_or_else(PoisonError::into_inner).insert(id, entry);
        id
    }

    pub(crate) fn get(&self, id: u64) -> Outcome<T> {
        self.entries
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&id)
            .cloned()
            .ok_or_else(|| self.stale())
    }

    pub(crate) fn find(&self, is_wanted: impl Fn(&T) -> bool) -> Option<u64> {
        self.entries
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .find(|entry| is_wanted(entry.1))
            .map(|entry| *entry.0)
    }

    pub(crate) fn remove(&self, id: u64) -> Outcome<T> {
        self.entries
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .remove(&id)
            .ok_or_else(|| self.stale())
    }

    fn stale(&self) -> Failure {
        Failure(
            BOTCHART_STALE_HANDLE,
            format!("there is no such {}: it was freed, or never made", self.kind),
        )
    }
}

/// Takes something for one call. It never waits, since the call that has it may be the one that is calling back.
pub(crate) fn lock<'a, T>(entry: &'a Mutex<T>, kind: &str) -> Outcome<MutexGuard<'a, T>> {
    entry.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => Failure(
            BOTCHART_BUSY,
            format!("the {kind} is in another call; a callback cannot use its own {kind}"),
        ),
        TryLockError::Poisoned(_) => Failure(
            BOTCHART_INTERNAL,
            format!("the {kind} has met a bug in botchart, and can only be freed"),
        ),
    })
}
