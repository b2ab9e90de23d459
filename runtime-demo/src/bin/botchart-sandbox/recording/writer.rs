//! Keeps a file up to date with a session's tape.

use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use botchart_sandbox::{Change, Files, Session, TICK_RATE, World};
use serde::Serialize;

use super::{Entry, FORMAT, Header, KIND, Line, gather, hash_text};
use crate::failure::Failure;

pub(crate) struct Recorder {
    path: PathBuf,
    file: File,
    rewrites: u64,
    cues_written: usize,
    /// As of the last reload written.
    files: Files,
    hashed_tick: u64,
    pending: String,
}

impl Recorder {
    pub(crate) fn create(path: &Path, session: &Session) -> Result<Self, Failure> {
        refuse_other_file(path)?;
        Self::start(path, session)
    }

    fn start(path: &Path, session: &Session) -> Result<Self, Failure> {
        let tape = session.tape();
        let files = tape.scenario.files().clone();
        let sandbox = env!("CARGO_PKG_VERSION").to_owned();
        let header =
            Header { format: FORMAT, kind: KIND.to_owned(), sandbox, seed: tape.seed, files };
        botchart::files::save(path, &line(&header))?;
        Ok(Self {
            path: path.to_owned(),
            file: OpenOptions::new()
                .append(true)
                .open(path)
                .map_err(|error| Failure::file(path, error))?,
            rewrites: session.rewrites(),
            cues_written: 0,
            files: header.files,
            hashed_tick: 0,
            pending: String::new(),
        })
    }

    /// Notes the hash once a second, which also tells how far a cut recording got.
    pub(crate) fn stepped(&mut self, world: &World) {
        if world.tick() >= self.hashed_tick + u64::from(TICK_RATE) {
            self.hashed_tick = world.tick();
            self.pending +=
                &line(&Line { tick: world.tick(), entry: Entry::Hash(hash_text(world.hash())) });
        }
    }

    /// Writes what is new. After a change to the past it starts the file again.
    pub(crate) fn flush(&mut self, session: &Session) -> Result<(), Failure> {
        if self.rewrites != session.rewrites() {
            *self = Self::start(&self.path, session)?;
        }
        // Cues go first, so that no hash is on disk without all that led to it.
        let mut text = String::new();
        for cue in &session.tape().cues[self.cues_written..] {
            text += &line(&Line { tick: cue.tick, entry: self.entry(&cue.change) });
        }
        self.cues_written = session.tape().cues.len();
        text += &std::mem::take(&mut self.pending);
        self.file.write_all(text.as_bytes()).map_err(|error| Failure::file(&self.path, error))
    }

    /// `session` has to be at the end of its tape.
    pub(crate) fn close(mut self, session: &Session) -> Result<(), Failure> {
        self.flush(session)?;
        self.pending = line(&Line {
            tick: session.tick(),
            entry: Entry::End(hash_text(session.world().hash())),
        });
        self.flush(session)
    }

    fn entry(&mut self, change: &Change) -> Entry {
        match change {
            Change::Inputs(inputs) => Entry::Inputs(inputs.clone()),
            Change::Command(command) => Entry::Command(command.clone()),
            Change::Reload(scenario) => {
                let (new, old) = (
                    scenario.files(),
                    std::mem::replace(&mut self.files, scenario.files().clone()),
                );
                Entry::Reload(gather(
                    new,
                    new.iter().filter(|file| !old.iter().any(|was| was == *file)),
                ))
            }
        }
    }
}

fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("these types have only text keys") + "\n"
}

/// A forgotten name after `--record` makes the scenario the file to write.
fn refuse_other_file(path: &Path) -> Result<(), Failure> {
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path)
            .and_then(|file| file.take(64).read_to_end(&mut start))
            .map_err(|error| Failure::file(path, error))?;
    }
    if start.is_empty() || String::from_utf8_lossy(&start).contains(&format!("\"kind\":\"{KIND}\""))
    {
        return Ok(());
    }
    Err(Failure::input(format_args!(
        "{} is not a recording, so it is not replaced: give `--record` another name",
        path.display()
    )))
}
