//! Writes the editor's own files beside the window's thread, since a busy disk can take seconds to confirm one.

use botchart::{Problem, files};
use serde_json::Value;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};

enum Job {
    Write(PathBuf, Value),
    Remove(PathBuf),
    /// Drops this, once all before it is done.
    Signal(Sender<()>),
}

pub(super) struct Writer {
    jobs: Sender<Job>,
    failures: Receiver<Problem>,
}

impl Writer {
    pub(super) fn new() -> Self {
        let ((jobs, queue), (failed, failures)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            for job in queue {
                match job {
                    Job::Write(path, value) => {
                        // If the folder cannot be made, the save says why.
                        path.parent().map(std::fs::create_dir_all);
                        files::save(&path, &botchart::format::to_text(&value))
                            .or_else(|problem| failed.send(problem))
                            .ok();
                    }
                    Job::Remove(path) => drop(std::fs::remove_file(path)),
                    Job::Signal(done) => drop(done),
                }
            }
        });
        Self { jobs, failures }
    }

    pub(super) fn write(&self, path: PathBuf, value: Value) {
        self.jobs.send(Job::Write(path, value)).ok();
    }

    pub(super) fn remove(&self, path: PathBuf) {
        self.jobs.send(Job::Remove(path)).ok();
    }

    pub(super) fn wait(&self) {
        let (done, finished) = mpsc::channel();
        self.jobs.send(Job::Signal(done)).ok();
        finished.recv().ok();
    }

    pub(super) fn failure(&self) -> Option<Problem> {
        self.failures.try_iter().last()
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.wait();
    }
}
