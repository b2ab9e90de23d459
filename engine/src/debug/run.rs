//! What the debugger needs of the thing that it debugs.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Frame;
use crate::Entity;
use crate::record::Figure;
use crate::replay::Recording;

/// A run of a game's bots that can be played again from any of its ticks. It shows one of them.
///
/// A game does not implement this. It records, or it implements [`Simulation`](super::Simulation).
pub trait Run {
    /// The ticks that there are so far.
    fn ticks(&self) -> RangeInclusive<u64>;

    /// The tick that is shown.
    fn tick(&self) -> u64;

    /// The time from the start to the end of a tick. Beyond the last tick it is an estimate.
    fn seconds(&self, tick: u64) -> f64;

    /// The bots at the tick that is shown.
    fn frame(&self) -> Frame<'_>;

    /// Shows one of its ticks, with a trace of `watched`.
    fn seek(&mut self, tick: u64, watched: Option<Entity>);

    /// Shows the next tick, and lets `look` see it. Returns false if there is none.
    fn step(&mut self, watched: Option<Entity>, look: &mut dyn FnMut(&Frame)) -> bool;

    /// Lets `look` see the ticks from `from` on, until it returns false or they end. What is shown stays.
    fn scan(
        &mut self,
        scout: Scout,
        from: u64,
        watched: Option<Entity>,
        look: &mut dyn FnMut(&Frame) -> bool,
    );

    /// What to point out on a timeline.
    fn marks(&self) -> Vec<(u64, Mark)>;

    /// What the game calls an entity.
    fn name(&self, entity: Entity) -> Option<String>;

    /// Where each entity is at the tick that is shown, as far as the game has said.
    fn places(&self) -> Vec<(Entity, [f32; 3])>;

    /// The shapes that the game has drawn by the tick that is shown.
    fn figures(&self) -> Vec<Figure> {
        Vec::new()
    }

    /// A recording that has these ticks, and their numbers in it. None if the game cannot record.
    fn recording(
        &mut self,
        ticks: RangeInclusive<u64>,
    ) -> Option<(Arc<Recording>, RangeInclusive<u64>)>;

    /// Does work of its own while `has_time` says so. Returns whether all is done.
    fn catch_up(&mut self, _has_time: &dyn Fn() -> bool) -> bool {
        true
    }
}

/// Who [scans](Run::scan). Each keeps its place, so that going on from there is cheap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scout {
    /// It fills the lanes that are in view.
    Lanes,
    /// It goes through the whole run.
    Survey,
}

/// A tick of note.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mark {
    /// A machine was reloaded.
    Reload,
    /// The game went back to a snapshot.
    Cut,
    /// The first decision differs from the run before a change.
    Difference,
    /// A bot had a fault, or broke a rule.
    Fault,
}
