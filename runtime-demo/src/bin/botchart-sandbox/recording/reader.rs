//! Reads a recording, as far as it goes.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use botchart::json;
use botchart_sandbox::{Change, Cue, Scenario, Tape, World};
use serde::de::DeserializeOwned;

use super::{Entry, FORMAT, Header, KIND, LONGEST_MATCH, Line, gather, hash_text};
use crate::failure::Failure;

pub(crate) struct Recording {
    pub(crate) tape: Tape,
    pub(crate) hashes: Hashes,
}

/// What the world hashed to when it was recorded.
pub(crate) struct Hashes {
    sandbox: String,
    after_step: BTreeMap<u64, String>,
    /// `None` for a recording that was cut short.
    pub(crate) end: Option<(u64, String)>,
}

impl Hashes {
    pub(crate) fn check_step(&self, world: &World) -> Result<(), Failure> {
        self.check(self.after_step.get(&world.tick()), world)
    }

    pub(crate) fn check_end(&self, world: &World) -> Result<(), Failure> {
        self.check(
            self.end.as_ref().filter(|(tick, _)| *tick == world.tick()).map(|(_, hash)| hash),
            world,
        )
    }

    fn check(&self, recorded: Option<&String>, world: &World) -> Result<(), Failure> {
        match recorded {
            Some(recorded) if *recorded != hash_text(world.hash()) => {
                Err(Failure::expectation(format_args!(
                    "the replay differs from the recording by tick {} (it was recorded by sandbox {}, and this is {})",
                    world.tick(),
                    self.sandbox,
                    env!("CARGO_PKG_VERSION")
                )))
            }
            _ => Ok(()),
        }
    }
}

impl Recording {
    pub(crate) fn read(path: &Path) -> Result<Self, Failure> {
        let mut bytes = Vec::new();
        let read = File::open(path)
            .and_then(|file| file.take(json::MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| Failure::file(path, error))?;
        Self::parse(&path.display().to_string(), &bytes)
    }

    pub(crate) fn parse(file: &str, bytes: &[u8]) -> Result<Self, Failure> {
        if bytes.len() > json::MAX_BYTES {
            return Err(Failure::input(format_args!(
                "{file}: a recording has at most {} MiB",
                json::MAX_BYTES >> 20
            )));
        }
        // A cut may fall inside a character.
        let whole_lines =
            &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1)];
        let text = json::decode(file, bytes)
            .or_else(|problem| json::decode(file, whole_lines).or(Err(problem)))?;
        let mut lines =
            (1..).zip(text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty());
        let at = |number: usize| {
            move |cause: String| {
                Failure::input(format_args!(
                    "{file}:{number}: {}",
                    cause.trim_start_matches("error: ")
                ))
            }
        };
        let (number, first) = lines.next().unwrap_or((1, ""));
        let mut recording = Self::start(first).map_err(at(number))?;
        let mut scenario = recording.tape.scenario.clone();
        for (number, text) in lines {
            match parse(text) {
                Err(_) if !text.ends_with('\n') => break,
                line => {
                    line.and_then(|line| recording.add(line, &mut scenario)).map_err(at(number))?
                }
            }
        }
        Ok(recording)
    }

    fn start(line: &str) -> Result<Self, String> {
        let not_one =
            "this is not a recording, or its first line is cut; `--record FILE` makes one";
        let value = parse::<serde_json::Value>(line)
            .ok()
            .filter(|value| value["kind"] == KIND)
            .ok_or(not_one)?;
        if value["format"] != FORMAT {
            return Err(format!(
                "this recording has format {}, and this sandbox reads {FORMAT}",
                value["format"]
            ));
        }
        let header: Header = parse(line)?;
        let scenario = Scenario::load(&header.files).map_err(|error| error.to_string())?;
        let hashes = Hashes { sandbox: header.sandbox, after_step: BTreeMap::new(), end: None };
        Ok(Self { tape: Tape::new(scenario, header.seed), hashes })
    }

    /// `scenario` is the one that is running at this point.
    fn add(&mut self, Line { tick, entry }: Line, scenario: &mut Scenario) -> Result<(), String> {
        let earliest = match entry {
            _ if self.hashes.end.is_some() => {
                return Err("the recording goes on after its end".to_owned());
            }
            Entry::Hash(_) => 0,
            Entry::End(_) => self.tape.length,
            _ => self.tape.cues.last().map_or(0, |cue| cue.tick),
        };
        if !(earliest..=LONGEST_MATCH).contains(&tick) {
            return Err(format!(
                "the tick is {tick}, where it has to be from {earliest} to {LONGEST_MATCH}"
            ));
        }
        self.tape.length = self.tape.length.max(tick);
        let mut cue = |change| self.tape.cues.push(Cue { tick, change });
        match entry {
            Entry::Inputs(inputs) => cue(Change::Inputs(inputs)),
            Entry::Command(command) => cue(Change::Command(command)),
            Entry::Reload(changed) => {
                let files = gather(&changed, scenario.files().iter().chain(changed.iter()));
                *scenario = scenario.load_again(&files).map_err(|error| error.to_string())?;
                cue(Change::Reload(scenario.clone()));
            }
            Entry::Hash(hash) => drop(self.hashes.after_step.insert(tick, hash)),
            Entry::End(hash) => self.hashes.end = Some((tick, hash)),
        }
        Ok(())
    }
}

fn parse<T: DeserializeOwned>(line: &str) -> Result<T, String> {
    serde_json::from_str(line)
        .map_err(|error| error.to_string().replace(" at line 1 column ", " at column "))
}
