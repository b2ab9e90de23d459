//! Keeps a file up to date with a session's tape.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use botchart::files::Output;
use botchart_sandbox::{Change, EDITION, Files, Session, TICK_RATE, World};
use serde::Serialize;

use super::{Entry, FILE_KIND, FORMAT, Header, KIND, LONGEST_MATCH, Line, hash_text};
use crate::failure::Failure;
use crate::output;

pub(crate) struct Recorder {
    /// What `--record` named. A what-if goes beside it.
    first: PathBuf,
    output: Output,
    file: File,
    /// Whether the file has a what-if that was not played on, and which the next try may therefore replace.
    is_draft: bool,
    rewrites: u64,
    cues_written: usize,
    /// The tape's length as of the last flush.
    length: u64,
    /// As of the last reload written.
    files: Files,
    hashed_tick: u64,
    pending: String,
}

impl Recorder {
    pub(crate) fn create(output: Output, session: &Session) -> Result<Self, Failure> {
        let tape = session.tape();
        let files = tape.scenario.files().clone();
        let sandbox = env!("CARGO_PKG_VERSION").to_owned();
        let (kind, edition) = (KIND.to_owned(), Some(EDITION));
        let header = Header { format: FORMAT, kind, sandbox, edition, seed: tape.seed, files };
        output.write_with(|file| {
            serde_json::to_writer(&mut *file, &header)?;
            writeln!(file)
        })?;
        let file = OpenOptions::new().append(true).open(output.path());
        Ok(Self {
            first: output.path().to_owned(),
            file: file.map_err(|error| Failure::file(output.path(), error))?,
            output,
            is_draft: false,
            rewrites: session.rewrites(),
            cues_written: 0,
            length: 0,
            files: header.files,
            hashed_tick: 0,
            pending: String::new(),
        })
    }

    /// Notes the hash once a second, which also tells how far a cut recording got.
    pub(crate) fn stepped(&mut self, world: &World) {
        self.is_draft = false;
        if world.tick() >= self.hashed_tick + u64::from(TICK_RATE) {
            self.hashed_tick = world.tick();
            self.pending +=
                &line(&Line { tick: world.tick(), entry: Entry::Hash(hash_text(world.hash())) });
        }
    }

    /// Writes what is new. After a change to the past it goes on in another file.
    pub(crate) fn flush(&mut self, session: &Session) -> Result<(), Failure> {
        if self.rewrites != session.rewrites() {
            self.start_what_if(session)?;
        }
        if session.tape().length > LONGEST_MATCH {
            return Err(Failure::file(self.output.path(), "a recording ends after a week of play"));
        }
        // Cues go first, so that no hash is on disk without all that led to it.
        let mut text = String::new();
        for cue in &session.tape().cues[self.cues_written..] {
            text += &line(&Line { tick: cue.tick, entry: self.entry(&cue.change) });
        }
        (self.cues_written, self.length) = (session.tape().cues.len(), session.tape().length);
        text += &std::mem::take(&mut self.pending);
        self.append(&text)
    }

    /// `session` has to be at the end of its tape.
    pub(crate) fn close(mut self, session: &Session) -> Result<(), Failure> {
        self.flush(session)?;
        let hash = hash_text(session.world().hash());
        self.append(&line(&Line { tick: session.tick(), entry: Entry::End(Some(hash)) }))
    }

    /// Ends this file where its run ended, and moves on to `NAME.what-if-N.jsonl`.
    fn start_what_if(&mut self, session: &Session) -> Result<(), Failure> {
        let mut output = self.output.clone();
        if !self.is_draft {
            self.append(&line(&Line { tick: self.length, entry: Entry::End(None) }))?;
            let mut names = (1..).map(|n| self.first.with_extension(format!("what-if-{n}.jsonl")));
            let free = names.find(|path| path.symlink_metadata().is_err()).expect("they never end");
            output = Output::claim(free, FILE_KIND, [&self.first])?;
            output::complain(format_args!(
                "note: the what-if is recorded in {}",
                output.path().display()
            ));
        }
        *self =
            Self { first: self.first.clone(), is_draft: true, ..Self::create(output, session)? };
        Ok(())
    }

    fn append(&mut self, text: &str) -> Result<(), Failure> {
        self.file
            .write_all(text.as_bytes())
            .map_err(|error| Failure::file(self.output.path(), error))
    }

    fn entry(&mut self, change: &Change) -> Entry {
        match change {
            Change::Inputs(inputs) => Entry::Inputs(inputs.clone()),
            Change::Command(command) => Entry::Command(command.clone()),
            Change::Reload(scenario) => {
                let old = std::mem::replace(&mut self.files, scenario.files().clone());
                Entry::Reload(self.files.without(&old))
            }
        }
    }
}

fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("these types have only text keys") + "\n"
}
