//! Writes recordings to files, on threads of their own, so that a slow or a full disk never holds up the game.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use super::reel::{Reel, Tail, lock};
use crate::Problem;
use crate::document::files::{Kind, Output, unwritable};

/// A crash of the game loses what came since the last write.
const INTERVAL: Duration = Duration::from_millis(250);

/// A recorder's files. Dropping it ends its threads.
#[derive(Default)]
pub(super) struct Files {
    stream: Option<(Arc<Mutex<Stream>>, Sender<()>)>,
    /// Where the next fault is to be saved.
    pub on_fault: Option<(Output, Arc<Mutex<Reel>>)>,
    threads: Vec<JoinHandle<()>>,
}

pub(super) struct Stream {
    /// Until a write has failed, after which nothing could be read.
    file: Option<File>,
    path: PathBuf,
    tail: Tail,
    reel: Arc<Mutex<Reel>>,
}

pub(super) fn claim(path: &Path) -> Result<Output, Problem> {
    Output::claim(path, Kind::RECORDING, [] as [&Path; 0])
}

impl Files {
    pub(super) fn streaming(path: &Path, reel: &Arc<Mutex<Reel>>) -> Result<Files, Problem> {
        claim(path)?;
        let file = Some(File::create(path).map_err(|error| unwritable(path, &error))?);
        let stream =
            Stream { file, path: path.to_owned(), tail: Tail::new(reel), reel: reel.clone() };
        let (stream, (alive, ended)) = (Arc::new(Mutex::new(stream)), mpsc::channel());
        let shared = stream.clone();
        let thread = Builder::new().name("botchart recorder".into()).spawn(move || {
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                lock(&shared).write();
            }
            lock(&shared).write();
        });
        let threads = vec![thread.map_err(|error| unwritable(path, &error))?];
        Ok(Files { stream: Some((stream, alive)), on_fault: None, threads })
    }

    /// Writes all that waits, on this thread, and waits for the saves under way.
    pub(super) fn flush(&mut self) {
        if self.on_fault.as_ref().is_some_and(|it| lock(&it.1).fault.take().is_some()) {
            self.save_fault();
        }
        self.stream.iter().for_each(|stream| lock(&stream.0).write());
        self.threads
            .drain(usize::from(self.stream.is_some())..)
            .for_each(|thread| drop(thread.join()));
    }

    pub(super) fn save_fault(&mut self) {
        let Some((output, reel)) = self.on_fault.take() else { return };
        let reel = &reel;
        let (mut tail, path, shared) = (Tail::new(reel), output.path().to_owned(), reel.clone());
        let (mut bytes, taken) = tail.take();
        let thread = Builder::new().name("botchart recorder".into()).spawn(move || {
            tail.encode(taken, &mut bytes);
            if let Err(problem) = output.write(bytes) {
                lock(&shared).error.get_or_insert(problem);
            }
        });
        match thread {
            Ok(thread) => self.threads.push(thread),
            Err(error) => drop(lock(reel).error.get_or_insert(unwritable(&path, &error))),
        }
    }
}

impl Stream {
    fn write(&mut self) {
        if let Some(Err(error)) = self.file.as_mut().map(|file| file.write_all(&self.tail.read())) {
            self.file = None;
            lock(&self.reel).error = Some(unwritable(&self.path, &error));
        }
    }
}

impl Drop for Files {
    fn drop(&mut self) {
        self.stream = None;
        self.flush();
    }
}
