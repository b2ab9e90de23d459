//! All that decides a match.

use crate::arena::Command;
use crate::input::Input;
use crate::scenario::Scenario;

/// A match as its start and everything that came from outside.
#[derive(Clone)]
pub struct Tape {
    pub scenario: Scenario,
    pub seed: u64,
    /// In the order in which they apply.
    pub cues: Vec<Cue>,
    /// How many ticks it covers.
    pub length: u64,
}

/// The [`Tape`] of a match that is being played.
#[derive(Clone, Copy)]
pub struct TapeView<'a> {
    pub scenario: &'a Scenario,
    pub seed: u64,
    pub cues: &'a [Cue],
    pub length: u64,
}

/// A change made once `tick` steps have been played.
pub type Cue = botchart::debug::Cue<Change>;

#[derive(Clone)]
pub enum Change {
    /// What the players hold down from now on.
    Inputs(Vec<Input>),
    Command(Command),
    Reload(Scenario),
}

impl Tape {
    pub fn new(scenario: Scenario, seed: u64) -> Self {
        Self { scenario, seed, cues: Vec::new(), length: 0 }
    }

    /// The same match, with its scenario and each of its reloads replaced.
    pub fn with_scenarios<E>(
        &self,
        replace: impl Fn(&Scenario) -> Result<Scenario, E>,
    ) -> Result<Self, E> {
        let mut tape = self.clone();
        tape.scenario = replace(&tape.scenario)?;
        for cue in &mut tape.cues {
            if let Change::Reload(scenario) = &mut cue.change {
                *scenario = replace(scenario)?;
            }
        }
        Ok(tape)
    }
}
