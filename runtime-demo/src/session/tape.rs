//! All that decides a match, and a place in it.

use botchart::Problems;

use crate::arena::Command;
use crate::input::Input;
use crate::scenario::Scenario;
use crate::world::World;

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

/// A change made once `tick` steps have been played.
#[derive(Clone)]
pub struct Cue {
    pub tick: u64,
    pub change: Change,
}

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

/// A world, and how far along a tape it is.
#[derive(Clone)]
pub(super) struct Playhead {
    pub(super) world: World,
    pub(super) inputs: Vec<Input>,
    pub(super) next_cue: usize,
}

impl Playhead {
    pub(super) fn start(tape: &Tape) -> Self {
        let mut head =
            Self { world: World::new(&tape.scenario, tape.seed), inputs: Vec::new(), next_cue: 0 };
        head.catch_up(tape);
        head
    }

    pub(super) fn tick(&self) -> u64 {
        self.world.tick()
    }

    /// Plays one step and then that tick's cues. `stepped` sees the world between the two.
    pub(super) fn step(&mut self, tape: &Tape, stepped: impl FnOnce(&World)) {
        self.catch_up(tape);
        self.world.step(&self.inputs);
        stepped(&self.world);
        self.catch_up(tape);
    }

    pub(super) fn catch_up(&mut self, tape: &Tape) {
        while let Some(cue) = tape.cues.get(self.next_cue).filter(|cue| cue.tick <= self.tick()) {
            // With a changed brain a command may no longer apply, as when its character is gone. It then does nothing.
            self.apply(&cue.change).ok();
            self.next_cue += 1;
        }
    }

    pub(super) fn apply(&mut self, change: &Change) -> Result<(), Problems> {
        match change {
            Change::Inputs(inputs) => self.inputs.clone_from(inputs),
            Change::Command(command) => self.world.apply(command)?,
            Change::Reload(scenario) => self.world.reload(scenario),
        }
        Ok(())
    }
}
