//! What the library keeps between calls, and freeing all of it while no call is under way.

use std::cell::{Cell, UnsafeCell};
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use crate::handles::wait_for;

/// A static that is made when it is first used, and can be freed. Use it only during a [`Call`].
pub(crate) struct Global<T> {
    make: fn() -> T,
    value: UnsafeCell<OnceLock<T>>,
}

// SAFETY: threads share the `OnceLock`, except in `free`, whose caller has it alone.
unsafe impl<T: Send + Sync> Sync for Global<T> {}

impl<T> Global<T> {
    pub(crate) const fn new(make: fn() -> T) -> Self {
        Global { make, value: UnsafeCell::new(OnceLock::new()) }
    }

    /// Only for the body of [`between_calls`], once nothing refers to the value.
    pub(crate) unsafe fn free(&self) {
        // SAFETY: the caller has it alone.
        drop(unsafe { (*self.value.get()).take() });
    }
}

impl<T> Deref for Global<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: it is freed only between calls.
        unsafe { &*self.value.get() }.get_or_init(self.make)
    }
}

/// A cache line for each, so that threads do not slow each other.
#[repr(align(64))]
struct Counter(AtomicUsize);

/// How many calls are under way. Threads take the counters in turn.
static CALLS: [Counter; 64] = [const { Counter(AtomicUsize::new(0)) }; _];
static IS_CLOSED: AtomicBool = AtomicBool::new(false);
/// Held for as long as the library is closed.
static CLOSING: Mutex<()> = Mutex::new(());

/// A call from C that is under way.
pub(crate) struct Call(&'static Counter);

impl Call {
    /// It waits only while [`between_calls`] runs.
    #[inline]
    pub(crate) fn begin() -> Call {
        let counter = own_counter();
        loop {
            // This side counts and then looks, and the other closes and then looks. So one of them sees the other.
            counter.0.fetch_add(1, Ordering::SeqCst);
            let call = Call(counter);
            if !IS_CLOSED.load(Ordering::SeqCst) {
                return call;
            }
            drop(call);
            drop(wait_for(&CLOSING));
        }
    }
}

impl Drop for Call {
    #[inline]
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::Release);
    }
}

#[inline]
fn own_counter() -> &'static Counter {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local! {
        static OWN: Cell<Option<&'static Counter>> = const { Cell::new(None) };
    }
    OWN.get().unwrap_or_else(|| {
        let counter = &CALLS[THREADS.fetch_add(1, Ordering::Relaxed) % CALLS.len()];
        OWN.set(Some(counter));
        counter
    })
}

/// Runs `body` unless a call is under way on any thread. Calls that come meanwhile wait for it.
pub(crate) fn between_calls<T>(body: impl FnOnce() -> T) -> Option<T> {
    struct Reopen;

    impl Drop for Reopen {
        fn drop(&mut self) {
            IS_CLOSED.store(false, Ordering::SeqCst);
        }
    }

    let _closing = wait_for(&CLOSING);
    let _reopen = Reopen;
    IS_CLOSED.store(true, Ordering::SeqCst);
    CALLS.iter().all(|counter| counter.0.load(Ordering::SeqCst) == 0).then(body)
}
