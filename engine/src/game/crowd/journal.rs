//! What a crowd has to tell the game.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// News that is told once. What comes up between two ticks waits for the next one, unless it is read before.
pub(crate) struct Journal<T> {
    items: Vec<T>,
    /// How many of them have been read.
    read: AtomicUsize,
    /// How many of them there were at the end of the last tick.
    ticked: usize,
}

impl<T> Journal<T> {
    pub(crate) fn read(&self) -> &[T] {
        self.read.store(self.items.len(), Relaxed);
        &self.items
    }

    /// For a debugger, which must not take the news from the game.
    pub(crate) fn peek(&self) -> &[T] {
        &self.items
    }

    /// Drops what has been read, before the crowd changes between ticks.
    #[inline]
    pub(crate) fn begin(&mut self) {
        let read = std::mem::take(self.read.get_mut());
        self.items.drain(..read);
        self.ticked = self.ticked.saturating_sub(read);
    }

    #[inline]
    pub(crate) fn begin_tick(&mut self) {
        if !self.items.is_empty() {
            let old = self.ticked.max(std::mem::take(self.read.get_mut()));
            self.items.drain(..old);
        }
    }

    #[inline]
    pub(crate) fn end_tick(&mut self) {
        self.ticked = self.items.len();
    }

    pub(crate) fn extend(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items);
    }
}

impl<T> Default for Journal<T> {
    fn default() -> Self {
        Journal { items: Vec::new(), read: AtomicUsize::new(0), ticked: 0 }
    }
}

impl<T: Clone> Clone for Journal<T> {
    fn clone(&self) -> Self {
        let mut copy = Journal::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.items.clone_from(&source.items);
        (*self.read.get_mut(), self.ticked) = (source.read.load(Relaxed), source.ticked);
    }
}
