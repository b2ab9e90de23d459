//! Real rewind and ghosts, for a game that can clone its world.

mod ghost;
mod history;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub use ghost::Difference;
use ghost::Ghost;
use history::{History, Playhead};

use super::{Frame, Mark, Run, Scout};
use crate::record::Recorder;
use crate::replay::Recording;
use crate::{Entity, Problems};

/// The memory for the recording of a stretch that is saved as a test.
const RECORDING_BYTES: usize = 256 << 20;

/// A game's world, of which a clone goes on exactly alike.
pub trait Simulation: Clone {
    /// Anything that comes from outside: what a player presses, a reload, a cheat.
    type Change: Clone;

    /// The seconds in a step.
    const DT: f64;

    /// Plays one step.
    fn step(&mut self);

    /// Takes in a change. After an error nothing has changed.
    fn apply(&mut self, change: &Self::Change) -> Result<(), Problems>;

    /// Its crowds.
    fn frame(&self) -> Frame<'_>;

    /// Has every crowd [observe](crate::Crowd::observe), and [watch](crate::Crowd::watch) this entity's bot. It is called before each step.
    fn watch(&mut self, entity: Option<Entity>);

    /// What a change that is made in the past does to those that came after it.
    fn kind(_change: &Self::Change) -> ChangeKind {
        ChangeKind::Command
    }

    /// About how much memory a clone takes.
    fn bytes(&self) -> usize {
        64 << 10
    }

    /// Has every crowd [record](crate::Crowd::record). Without this, no stretch of a bot can be saved as a test.
    fn record(&mut self, _recorder: &Recorder) {}

    /// What the game calls an entity.
    fn name(&self, _entity: Entity) -> Option<String> {
        None
    }

    /// Where each entity is.
    fn places(&self) -> Vec<(Entity, [f32; 3])> {
        Vec::new()
    }
}

/// What a change that is made in the past does to those that came after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// They all stay.
    Command,
    /// Later reloads go, since they would only undo this one. The rest stay, to try it against.
    Reload,
    /// A player makes a new future. Only the last reload stays, and is made at once.
    Input,
}

/// A change, made once `tick` steps have been played.
#[derive(Clone, Debug)]
pub struct Cue<C> {
    /// The tick.
    pub tick: u64,
    /// The change.
    pub change: C,
}

/// A world with all its changes, and clones along the way. Give it to a [`Debugger`](super::Debugger).
pub struct Rewind<W: Simulation> {
    history: History<W>,
    head: Playhead<W>,
    scouts: [Option<Playhead<W>>; 2],
    ghost: Option<Ghost<W>>,
    rewrites: u64,
}

impl<W: Simulation> Rewind<W> {
    /// Starts from `world`. Clones take at most `bytes`: half for the run, and half for its ghost.
    ///
    /// With 0 none are made, which suits a run that only goes forward.
    pub fn new(world: W, bytes: usize) -> Rewind<W> {
        Rewind::replaying(world, Vec::new(), 0, bytes)
    }

    /// Like [`Rewind::new`], for a run of `length` ticks that was played before, with these changes in order.
    pub fn replaying(world: W, cues: Vec<Cue<W::Change>>, length: u64, bytes: usize) -> Rewind<W> {
        let (history, head) = History::new(world, cues, length, bytes / 2);
        Rewind { history, head, scouts: [None, None], ghost: None, rewrites: 0 }
    }

    /// Has another run be its ghost, from where that one stands.
    #[must_use]
    pub fn with_ghost(self, old: Rewind<W>) -> Rewind<W> {
        Rewind { ghost: Some(Ghost::new(old.history, old.head)), ..self }
    }

    /// The world at the tick that is shown.
    pub fn world(&self) -> &W {
        &self.head.world
    }

    /// That world, and the ghost's at the same tick.
    pub fn worlds(&mut self) -> (&W, Option<&W>) {
        (&self.head.world, self.ghost.as_mut().and_then(|ghost| ghost.world_at(self.head.tick)))
    }

    /// All changes, in the order in which they apply.
    pub fn cues(&self) -> &[Cue<W::Change>] {
        &self.history.cues
    }

    /// Goes up whenever ticks that had been played are replaced.
    pub fn rewrites(&self) -> u64 {
        self.rewrites
    }

    /// How much memory its clones take.
    pub fn bytes(&self) -> usize {
        self.history.bytes()
    }

    /// Whether there is an old run to compare with.
    pub fn has_ghost(&self) -> bool {
        self.ghost.is_some()
    }

    /// Whether the search for the first difference from the ghost has more to do.
    pub fn is_comparing(&self) -> bool {
        self.ghost.as_ref().is_some_and(|ghost| ghost.is_searching(&self.history))
    }

    /// Where the run first parts from its ghost, once that has been found.
    pub fn difference(&self) -> Option<&Difference> {
        self.ghost.as_ref()?.difference.as_ref()
    }

    /// Forgets the old run.
    pub fn dismiss_ghost(&mut self) {
        self.ghost = None;
    }

    pub(super) fn change(&mut self, change: W::Change) -> Result<(), Problems> {
        let tick = self.head.tick;
        let rewound = (tick < self.history.length).then(|| self.head.clone());
        self.head.world.apply(&change)?;
        if let Some(head) = rewound {
            self.rewrites += 1;
            // Several tries at a mend are all compared with the run that went wrong.
            if self.ghost.as_ref().is_none_or(|ghost| ghost.end() <= tick) {
                self.ghost = Some(Ghost::new(self.history.clone(), head));
            }
        }
        self.history.insert(&mut self.head, change);
        self.ghost.iter_mut().for_each(|ghost| ghost.forget_from(tick));
        self.scouts.iter_mut().for_each(|scout| _ = scout.take_if(|scout| scout.tick >= tick));
        Ok(())
    }

    pub(super) fn step_and(
        &mut self,
        watched: Option<Entity>,
        look: &mut dyn FnMut(&Frame),
        stepped: impl FnOnce(&W),
    ) {
        self.history.step(&mut self.head, watched, |head| {
            look(&head.frame());
            stepped(&head.world);
        });
    }
}

impl<W: Simulation> Run for Rewind<W> {
    fn ticks(&self) -> RangeInclusive<u64> {
        0..=self.history.length
    }

    fn tick(&self) -> u64 {
        self.head.tick
    }

    fn seconds(&self, tick: u64) -> f64 {
        tick as f64 * W::DT
    }

    fn frame(&self) -> Frame<'_> {
        self.head.frame()
    }

    fn seek(&mut self, tick: u64, watched: Option<Entity>) {
        // The last step is always played, since it leaves the trace that explains the tick.
        self.history.seek(&mut self.head, tick.saturating_sub(1));
        match tick {
            0 => self.head.world.watch(watched),
            _ => self.history.step(&mut self.head, watched, |_| ()),
        }
    }

    fn step(&mut self, watched: Option<Entity>, look: &mut dyn FnMut(&Frame)) -> bool {
        self.step_and(watched, look, |_| ());
        true
    }

    fn scan(
        &mut self,
        scout: Scout,
        from: u64,
        watched: Option<Entity>,
        look: &mut dyn FnMut(&Frame) -> bool,
    ) {
        let (history, start) = (&mut self.history, from.saturating_sub(1));
        let scout =
            self.scouts[scout as usize].get_or_insert_with(|| history.before(start).clone());
        history.seek(scout, start);
        let mut goes_on = from > 0 || look(&scout.frame());
        while goes_on && scout.tick < history.length {
            history.step(scout, watched, |scout| goes_on = look(&scout.frame()));
        }
    }

    fn marks(&self) -> Vec<(u64, Mark)> {
        let reloads = self.cues().iter().filter(|cue| W::kind(&cue.change) == ChangeKind::Reload);
        let difference = self.difference().map(|difference| (difference.tick, Mark::Difference));
        reloads.map(|cue| (cue.tick, Mark::Reload)).chain(difference).collect()
    }

    fn name(&self, entity: Entity) -> Option<String> {
        self.world().name(entity)
    }

    fn places(&self) -> Vec<(Entity, [f32; 3])> {
        self.world().places()
    }

    fn recording(
        &mut self,
        ticks: RangeInclusive<u64>,
    ) -> Option<(Arc<Recording>, RangeInclusive<u64>)> {
        let (start, recorder) = (ticks.start().saturating_sub(1), Recorder::ring(RECORDING_BYTES));
        let mut head = self.history.before(start).clone();
        self.history.seek(&mut head, start);
        head.world.record(&recorder);
        while head.tick < self.history.length.min(*ticks.end()) {
            self.history.step(&mut head, None, |_| ());
        }
        let recording = Recording::from_bytes(&recorder.to_bytes()).ok()?;
        let ticks = Some(recording.ticks()).filter(|ticks| !ticks.is_empty())?;
        Some((Arc::new(recording), ticks))
    }

    fn catch_up(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        self.ghost.iter_mut().for_each(|ghost| ghost.search(&mut self.history, has_time));
        !self.is_comparing()
    }
}
