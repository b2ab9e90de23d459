//! The thread that talks to the game. It keeps looking, which also tells the game that the client is alive.

use std::io;
use std::net::Shutdown;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::mirror::{Mirror, News};
use crate::link::lock;
use crate::link::protocol::{REPLY_BYTES, REQUEST_BYTES, Reply, Request, TRACES};
use crate::link::wire::Wire;

const LOOK_INTERVAL: Duration = Duration::from_millis(30);
/// How much of the recording waits to be polled. Older parts are dropped, which leaves a gap in it.
const UNPOLLED_BYTES: usize = 128 << 20;

#[derive(Default)]
pub(super) struct Inbox {
    pub mirror: Mirror,
    pub news: Vec<News>,
}

pub(super) struct Worker {
    wire: Wire,
    mirror: Mirror,
    inbox: Arc<Mutex<Inbox>>,
    wake: Box<dyn Fn() + Send>,
}

impl Worker {
    pub(super) fn new(wire: Wire, inbox: Arc<Mutex<Inbox>>, wake: Box<dyn Fn() + Send>) -> Worker {
        Worker { wire, mirror: Mirror::default(), inbox, wake }
    }

    pub(super) fn run(mut self, requests: &Receiver<Request>) {
        if let Err(error) = self.converse(requests) {
            self.wire.handle().and_then(|socket| socket.shutdown(Shutdown::Both)).ok();
            self.mirror.is_paused = false;
            self.publish(vec![News::Closed(format!("the link to the game is closed: {error}"))]);
        }
    }

    fn converse(&mut self, requests: &Receiver<Request>) -> io::Result<()> {
        loop {
            self.exchange(&Request::Look)?;
            let due = Instant::now() + LOOK_INTERVAL;
            while let Some(left) = due.checked_duration_since(Instant::now()) {
                match requests.recv_timeout(left) {
                    Ok(request) => self.exchange(&request)?,
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
            }
        }
    }

    fn exchange(&mut self, request: &Request) -> io::Result<()> {
        // Writing out a huge push could keep this thread silent until the game gives up on it.
        let is_huge = matches!(request, Request::Push(files)
            if files.iter().map(|file| file.1.len()).sum::<usize>() > REQUEST_BYTES);
        let line = (!is_huge).then(|| serde_json::to_vec(request)).transpose()?;
        let reply = if let Some(line) = line.filter(|line| line.len() <= REQUEST_BYTES) {
            self.wire.send_line(line)?;
            // Without a deadline, since the game may be loading a level or be held by a debugger.
            self.wire.receive(REPLY_BYTES, None)?
        } else {
            Reply::Refused(format!("the link carries at most {} MiB at once", REQUEST_BYTES >> 20))
        };
        let before = self.mirror.summary();
        let news = self.mirror.take_in(reply)?;
        if !news.is_empty() || before != self.mirror.summary() {
            self.publish(news);
        }
        Ok(())
    }

    /// Drops the traces that are outdated, so that the inbox stays small while nobody polls.
    fn publish(&self, news: Vec<News>) {
        let mut inbox = lock(&self.inbox);
        inbox.mirror.clone_from(&self.mirror);
        inbox.news.extend(news);
        let traces = inbox.news.iter().filter(|news| matches!(news, News::Trace { .. })).count();
        let mut later = traces;
        inbox.news.retain(|news| {
            let News::Trace { crowd, trace } = news else { return true };
            later -= 1;
            let machine = self.mirror.crowds.get(*crowd).map(|crowd| &crowd.machine);
            later < 4 * TRACES && machine == Some(&trace.machine)
        });
        let size = |news: &News| match news {
            News::Recording { starts: false, bytes } => bytes.len(),
            _ => 0,
        };
        let mut later: usize = inbox.news.iter().map(size).sum();
        inbox.news.retain(|news| {
            later -= size(news);
            size(news) == 0 || later < UNPOLLED_BYTES
        });
        drop(inbox);
        (self.wake)();
    }
}
