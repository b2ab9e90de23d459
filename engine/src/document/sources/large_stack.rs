//! Gives loading a stack of its own. It recurses as deep as a machine nests, and a game's job or fibre may have very little.

use std::panic::resume_unwind;
use std::sync::mpsc::{Sender, channel};
use std::thread;

use super::Sources;
use crate::Problem;

/// Four times what the deepest machine takes in a debug build.
const STACK_BYTES: usize = 16 << 20;

type Request = Box<dyn FnOnce(&dyn Sources) + Send>;

/// Has the calling thread read the files, since its sources need not be `Sync`.
struct Relay(Sender<Request>);

/// Runs `work` on another thread and waits for it; or on this one, where there are no threads.
pub(crate) fn on_large_stack<R: Send>(
    sources: &dyn Sources,
    work: impl Fn(&dyn Sources) -> R + Sync,
) -> R {
    thread::scope(|scope| {
        let ((relay, requests), work) = (channel(), &work);
        let builder = thread::Builder::new().name("botchart-load".into()).stack_size(STACK_BYTES);
        let Ok(worker) = builder.spawn_scoped(scope, move || work(&Relay(relay))) else {
            return work(sources);
        };
        requests.into_iter().for_each(|request| request(sources));
        worker.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

impl Relay {
    /// `None` if the calling thread has panicked.
    fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&dyn Sources) -> T + Send + 'static,
    ) -> Option<T> {
        let (reply, answer) = channel();
        self.0.send(Box::new(move |sources| _ = reply.send(question(sources)))).ok()?;
        answer.recv().ok()
    }
}

impl Sources for Relay {
    fn read(&self, name: &str) -> Result<String, Problem> {
        let owned = name.to_owned();
        self.ask(move |sources| sources.read(&owned)).unwrap_or_else(|| Err(super::missing(name)))
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        let (from, path) = (from.to_owned(), path.to_owned());
        self.ask(move |sources| sources.resolve(&from, &path)).unwrap_or_default()
    }
}
