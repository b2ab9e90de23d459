//! Noticing that files were saved.

mod hot;
mod roots;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub(crate) use hot::Followed;
pub use hot::HotMachine;
use roots::Roots;

/// A save is over when its files have been left alone for this long.
const QUIET: Duration = Duration::from_millis(60);
/// Files that never come to rest are looked at this often.
const LONGEST_WAIT: Duration = Duration::from_millis(150);
/// Some changes send no event: those on a network drive, or the move of a folder higher up.
const IDLE: Duration = Duration::from_secs(1);

enum Signal {
    Event(notify::Result<notify::Event>),
    Look,
    Quit,
}

#[derive(Default)]
struct Outbox {
    changed: Vec<PathBuf>,
    wake: Option<Arc<dyn Fn() + Send + Sync>>,
}

/// Reports each save of the watched files once, however the editor went about it.
///
/// Where the system gives no events, as past its limit on watched files, it looks once a second.
pub struct Watcher {
    roots: Arc<Mutex<Roots>>,
    outbox: Arc<Mutex<Outbox>>,
    signals: Sender<Signal>,
    /// Or, if it could not be started, when [`Watcher::changed`] last looked in its place.
    thread: Result<JoinHandle<()>, Instant>,
    /// It is disconnected once the system's own thread has dropped our handler.
    system_ended: Mutex<Receiver<()>>,
}

impl Watcher {
    /// Starts a watcher, with threads of its own that end when it is dropped.
    pub fn new() -> Self {
        let ((signals, inbox), (handler_lives, system_ended)) = (mpsc::channel(), mpsc::channel());
        let events = signals.clone();
        let system = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let _keep = &handler_lives;
            if !event.as_ref().is_ok_and(|event| event.kind.is_access()) {
                events.send(Signal::Event(event)).ok();
            }
        });
        let (roots, outbox) =
            (Arc::new(Mutex::new(Roots::new(system.ok()))), Arc::<Mutex<_>>::default());
        let shared = (roots.clone(), outbox.clone());
        let thread = std::thread::Builder::new()
            .name("botchart-watch".to_owned())
            .spawn(move || serve(&inbox, &shared.0, &shared.1))
            .map_err(|_| Instant::now());
        Self { roots, outbox, signals, thread, system_ended: Mutex::new(system_ended) }
    }

    /// Adds a file, or a folder with all that is below it but hidden files. It need not exist yet.
    pub fn watch(&mut self, path: impl AsRef<Path>) {
        lock(&self.roots).add(path.as_ref());
        self.signals.send(Signal::Look).ok();
    }

    /// The files created, deleted or given other content since the last call. Never waits.
    ///
    /// Each path starts with what was passed to [`watch`](Self::watch).
    pub fn changed(&mut self) -> Vec<PathBuf> {
        if let Err(looked) = &mut self.thread
            && looked.elapsed() >= IDLE
        {
            *looked = Instant::now();
            return lock(&self.roots).rescan();
        }
        std::mem::take(&mut lock(&self.outbox).changed)
    }

    /// Calls `wake`, on the watcher's thread, whenever [`changed`](Self::changed) has news.
    pub fn on_change(&mut self, wake: impl Fn() + Send + Sync + 'static) {
        lock(&self.outbox).wake = Some(Arc::new(wake));
    }
}

impl Default for Watcher {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.signals.send(Signal::Quit).ok();
        let thread = std::mem::replace(&mut self.thread, Err(Instant::now())).ok();
        // `wake` may be what drops it.
        if let Some(thread) = thread.filter(|it| it.thread().id() != std::thread::current().id()) {
            thread.join().ok();
        }
        lock(&self.roots).disarm();
        lock(&self.system_ended).recv_timeout(IDLE).ok();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn serve(inbox: &Receiver<Signal>, roots: &Mutex<Roots>, outbox: &Mutex<Outbox>) {
    // When the save under way began, and when to look at it.
    let mut save: Option<(Instant, Instant)> = None;
    let mut looked = Instant::now();
    loop {
        let due = save.map_or(looked + IDLE, |(_, due)| due);
        let signal = inbox.recv_timeout(due.saturating_duration_since(Instant::now()));
        let now = Instant::now();
        let stirred = match signal {
            Ok(Signal::Event(event)) => lock(roots).note(event.ok()),
            Ok(Signal::Look) => lock(roots).awaits_folder(),
            Err(RecvTimeoutError::Timeout) => false,
            Ok(Signal::Quit) | Err(RecvTimeoutError::Disconnected) => return,
        };
        if stirred {
            let began = save.map_or(now, |(began, _)| began);
            save = Some((began, (now + QUIET).min(began + LONGEST_WAIT)));
        }
        if save.map_or(due, |(_, due)| due) <= now {
            looked = now;
            let changed = lock(roots).rescan();
            publish(outbox, changed);
            save = lock(roots).awaits_folder().then_some((now, now + QUIET));
        }
    }
}

fn publish(outbox: &Mutex<Outbox>, changed: Vec<PathBuf>) {
    if changed.is_empty() {
        return;
    }
    let mut outbox = lock(outbox);
    outbox.changed.extend(changed);
    outbox.changed.sort();
    outbox.changed.dedup();
    let wake = outbox.wake.clone();
    drop(outbox);
    if let Some(wake) = wake {
        wake();
    }
}
