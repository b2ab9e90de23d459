//! A match under the engine's debugger, so that it can be rewound, changed and played on. It needs no window and touches no file.

mod stretch;
mod tape;

use botchart::debug::{ChangeKind, Debugger, Frame, Rewind, Run, Simulation};
use botchart::record::Recorder;
use botchart::{Entity, Problems};

pub use stretch::Stretch;
pub use tape::{Change, Cue, Tape, TapeView};

use crate::TICK_RATE;
use crate::arena::{CharacterId, Command};
use crate::input::Input;
use crate::scenario::Scenario;
use crate::world::World;

/// The most memory that snapshots take, in bytes: half for the match and half for its ghost.
pub const MEMORY_CAP: usize = 256 << 20;

/// A world, with what its players hold down.
#[derive(Clone)]
pub struct Match {
    world: World,
    inputs: Vec<Input>,
}

impl Simulation for Match {
    type Change = Change;
    const DT: f64 = 1.0 / TICK_RATE as f64;

    fn step(&mut self) {
        self.world.step(&self.inputs);
    }

    fn apply(&mut self, change: &Change) -> Result<(), Problems> {
        match change {
            Change::Inputs(inputs) => self.inputs.clone_from(inputs),
            Change::Command(command) => self.world.apply(command)?,
            Change::Reload(scenario) => self.world.reload(scenario),
        }
        Ok(())
    }

    fn frame(&self) -> Frame<'_> {
        let crowds = self.world.crowds().into_iter().map(|brains| brains.crowd);
        let mut frame = Frame::new(self.world.arena(), crowds);
        for breach in self.world.breaches().filter(|breach| breach.file.is_none()) {
            frame.break_rule(breach.character.entity(), breach.message);
        }
        frame
    }

    fn watch(&mut self, entity: Option<Entity>) {
        self.world.observe(true);
        self.world.watch(entity.and_then(CharacterId::of));
    }

    fn kind(change: &Change) -> ChangeKind {
        match change {
            Change::Inputs(_) | Change::Command(Command::TakeOver { .. }) => ChangeKind::Input,
            Change::Command(_) => ChangeKind::Command,
            Change::Reload(_) => ChangeKind::Reload,
        }
    }

    fn bytes(&self) -> usize {
        self.world.bytes()
    }

    fn record(&mut self, recorder: &Recorder) {
        self.world.record(recorder);
    }

    fn name(&self, entity: Entity) -> Option<String> {
        Some(self.world.character(CharacterId::of(entity)?)?.name.to_string())
    }

    fn places(&self) -> Vec<(Entity, [f32; 3])> {
        self.world.characters().iter().map(|one| (one.id.entity(), one.position.into())).collect()
    }
}

pub struct Session {
    pub debugger: Debugger<Rewind<Match>>,
    /// What the match started from.
    scenario: Scenario,
    seed: u64,
}

impl Session {
    /// With a `memory_cap` of 0 no snapshots are taken, which suits a match that only runs forward.
    pub fn new(tape: Tape, memory_cap: usize) -> Self {
        let (scenario, seed) = (tape.scenario.clone(), tape.seed);
        Self { debugger: Debugger::new(rewind(tape, memory_cap)), scenario, seed }
    }

    /// Plays `tape` with `old` as its ghost.
    pub fn what_if(tape: Tape, old: Tape, memory_cap: usize) -> Self {
        let (scenario, seed) = (tape.scenario.clone(), tape.seed);
        let run = rewind(tape, memory_cap).with_ghost(rewind(old, memory_cap));
        Self { debugger: Debugger::new(run), scenario, seed }
    }

    pub fn world(&self) -> &World {
        &self.debugger.run.world().world
    }

    /// The world, and the old run at the same tick.
    pub fn worlds(&mut self) -> (&World, Option<&World>) {
        let (new, old) = self.debugger.run.worlds();
        (&new.world, old.map(|old| &old.world))
    }

    pub fn tick(&self) -> u64 {
        self.debugger.tick()
    }

    pub fn tape(&self) -> TapeView<'_> {
        let (cues, length) = (self.debugger.run.cues(), *self.debugger.run.ticks().end());
        TapeView { scenario: &self.scenario, seed: self.seed, cues, length }
    }

    /// Goes up whenever a part of the tape that had been played is replaced.
    pub fn rewrites(&self) -> u64 {
        self.debugger.run.rewrites()
    }

    pub fn snapshot_bytes(&self) -> usize {
        self.debugger.run.bytes()
    }

    /// Plays one tick. While no player is present, what the tape holds is played again.
    pub fn step(&mut self, inputs: &[Input], stepped: impl FnOnce(&World)) {
        let present =
            inputs.iter().rposition(|input| input.holds(Input::PRESENT)).map_or(0, |last| last + 1);
        let replaying = self.tick() < self.tape().length;
        let inputs = &inputs[..present];
        let is_news =
            if replaying { present > 0 } else { inputs != self.debugger.run.world().inputs };
        if is_news {
            self.change(Change::Inputs(inputs.to_vec())).expect("inputs always apply");
        }
        self.debugger.step_and(|played| stepped(&played.world));
    }

    /// Changes the match now. If it had been played further, that run stays as the ghost.
    pub fn change(&mut self, change: Change) -> Result<(), Problems> {
        self.debugger.change(change)
    }

    /// Pauses at a tick of the tape.
    pub fn seek(&mut self, tick: u64) {
        self.debugger.seek(tick);
    }

    /// Up to so many ticks, which end with the one that is shown.
    pub fn last(&mut self, ticks: u64) -> Stretch {
        let (end, watched) = (self.tick(), self.debugger.watched());
        let (first, run) = (end.saturating_sub(ticks), &mut self.debugger.run);
        run.seek(first, None);
        let start = run.world().clone();
        run.seek(end, watched);
        let cues = run.cues().iter().filter(|cue| (first + 1..end).contains(&cue.tick));
        Stretch { start, cues: cues.cloned().collect(), end }
    }

    pub fn watched(&self) -> Option<CharacterId> {
        self.debugger.watched().and_then(CharacterId::of)
    }

    pub fn watch(&mut self, character: Option<CharacterId>) {
        self.debugger.watch(character.map(CharacterId::entity));
    }

    /// The character that first decides otherwise than in the old run, and the tick on which it does.
    pub fn parting(&self) -> Option<(CharacterId, u64)> {
        let difference = self.debugger.run.difference()?;
        Some((CharacterId::of(difference.entity)?, difference.tick))
    }

    /// Plays the match and its ghost on until they differ, or one of them ends.
    pub fn compare(&mut self) {
        self.debugger.run.catch_up(&|| true);
    }
}

fn rewind(Tape { scenario, seed, cues, length }: Tape, memory_cap: usize) -> Rewind<Match> {
    let start = Match { world: World::new(&scenario, seed), inputs: Vec::new() };
    Rewind::replaying(start, cues, length, memory_cap)
}
