//! Reads a recording, as far as it goes.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use botchart_sandbox::{Change, Cue, EDITION, Lines, Scenario, Tape, World};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Entry, FORMAT, Header, KIND, LONGEST_MATCH, Line, hash_text};
use crate::failure::Failure;

const NOT_ONE: &str = "this is not a recording, or its first line is cut; `--record FILE` makes one, and `botchart replay` plays those of games";

pub(crate) struct Recording {
    pub(crate) tape: Tape,
    pub(crate) hashes: Hashes,
}

/// What the world hashed to when it was recorded.
pub(crate) struct Hashes {
    sandbox: String,
    /// False for those of another edition, which would differ even where the match does not.
    pub(crate) are_comparable: bool,
    after_step: BTreeMap<u64, String>,
    /// `None` for a recording that was cut short.
    pub(crate) end: Option<(u64, Option<String>)>,
}

impl Hashes {
    pub(crate) fn check_step(&self, world: &World) -> Result<(), Failure> {
        self.check(self.after_step.get(&world.tick()), world)
    }

    pub(crate) fn check_end(&self, world: &World) -> Result<(), Failure> {
        self.check(
            self.end
                .as_ref()
                .filter(|(tick, _)| *tick == world.tick())
                .and_then(|(_, hash)| hash.as_ref()),
            world,
        )
    }

    fn check(&self, recorded: Option<&String>, world: &World) -> Result<(), Failure> {
        match recorded {
            Some(recorded) if self.are_comparable && *recorded != hash_text(world.hash()) => {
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
        let file = File::open(path).map_err(|error| Failure::file(path, error))?;
        Self::parse(&path.display().to_string(), file)
    }

    pub(crate) fn parse(file: &str, bytes: impl Read) -> Result<Self, Failure> {
        let at = |number: usize, cause: String| {
            Failure::input(format_args!("{file}:{number}: {}", cause.trim_start_matches("error: ")))
        };
        let unreadable = |error| Failure::file(Path::new(file), error);
        let mut lines = Lines::new(bytes);
        // What is no text may have no end of line either.
        if lines
            .peek()
            .map_err(unreadable)?
            .is_some_and(|byte| byte != b'{' && !byte.is_ascii_whitespace())
        {
            return Err(at(1, NOT_ONE.to_owned()));
        }
        let mut begun: Option<(Self, Scenario)> = None;
        while let Some(line) = lines.next_line().map_err(unreadable)? {
            let here = |cause| at(line.number, cause);
            match &mut begun {
                _ if line.bytes.trim_ascii().is_empty() => {}
                None => {
                    let recording = Self::start(line.bytes).map_err(here)?;
                    let scenario = recording.tape.scenario.clone();
                    begun = Some((recording, scenario));
                }
                Some((recording, scenario)) => match parse(line.bytes) {
                    Err(_) if !line.is_ended => break,
                    entry => {
                        entry.and_then(|entry| recording.add(entry, scenario)).map_err(here)?
                    }
                },
            }
        }
        begun.map(|(recording, _)| recording).ok_or_else(|| at(1, NOT_ONE.to_owned()))
    }

    fn start(line: &[u8]) -> Result<Self, String> {
        /// What every format has.
        #[derive(Deserialize)]
        struct Stamp {
            format: f64,
            kind: String,
        }
        let Stamp { format, .. } =
            parse(line).ok().filter(|stamp: &Stamp| stamp.kind == KIND).ok_or(NOT_ONE)?;
        if !(1..=FORMAT).any(|known| f64::from(known) == format) {
            return Err(format!(
                "this recording has format {format}, and this sandbox reads up to {FORMAT}"
            ));
        }
        let header: Header = parse(line)?;
        let scenario = Scenario::load(&header.files).map_err(|error| error.to_string())?;
        let hashes = Hashes {
            sandbox: header.sandbox,
            are_comparable: header.edition == Some(EDITION),
            after_step: BTreeMap::new(),
            end: None,
        };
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
                let files = changed.over(scenario.files());
                *scenario = scenario.load_again(&files).map_err(|error| error.to_string())?;
                cue(Change::Reload(scenario.clone()));
            }
            Entry::Hash(hash) => drop(self.hashes.after_step.insert(tick, hash)),
            Entry::End(hash) => self.hashes.end = Some((tick, hash)),
        }
        Ok(())
    }
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T, String> {
    serde_json::from_slice(line)
        .map_err(|error| error.to_string().replace(" at line 1 column ", " at column "))
}
