//! A match that can be rewound, changed and played on. It needs no window and touches no file.

mod ghost;
mod history;
mod journal;
mod tape;

use std::ops::RangeInclusive;
use std::time::Instant;

use botchart::Problems;

use ghost::Ghost;
use history::History;
pub use journal::{Entry, Journal};
use tape::Playhead;
pub use tape::{Change, Cue, Tape};

use crate::TICK_RATE;
use crate::arena::CharacterId;
use crate::input::Input;
use crate::world::World;

/// The most memory that snapshots take, in bytes: half for the match and half for its ghost.
pub const MEMORY_CAP: usize = 256 << 20;
/// How far [`Session::seek_transition`] looks, in ticks.
const TRANSITION_REACH: u64 = 60 * TICK_RATE as u64;

pub struct Session {
    history: History,
    head: Playhead,
    journal: Option<Journal>,
    ghost: Option<Ghost>,
    rewrites: u64,
}

impl Session {
    /// With a `memory_cap` of 0 no snapshots are taken, which suits a match that only runs forward.
    pub fn new(tape: Tape, memory_cap: usize) -> Self {
        let (history, head) = History::new(tape, memory_cap / 2);
        Self { history, head, journal: None, ghost: None, rewrites: 0 }
    }

    /// Plays `tape` with `old` as its ghost.
    pub fn what_if(tape: Tape, old: Tape, memory_cap: usize) -> Self {
        let (history, head) = History::new(old, memory_cap / 2);
        Self { ghost: Some(Ghost::new(history, head)), ..Self::new(tape, memory_cap) }
    }

    pub fn world(&self) -> &World {
        &self.head.world
    }

    pub fn tick(&self) -> u64 {
        self.head.tick()
    }

    pub fn tape(&self) -> &Tape {
        &self.history.tape
    }

    /// Goes up whenever a part of the tape that had been played is replaced.
    pub fn rewrites(&self) -> u64 {
        self.rewrites
    }

    pub fn snapshot_bytes(&self) -> usize {
        self.history.bytes()
    }

    /// Plays one tick. While no player is present, what the tape holds is played again.
    pub fn step(&mut self, inputs: &[Input], stepped: impl FnOnce(&World)) {
        let present =
            inputs.iter().rposition(|input| input.holds(Input::PRESENT)).map_or(0, |last| last + 1);
        let replaying = self.tick() < self.tape().length;
        let inputs = &inputs[..present];
        let is_news = if replaying { present > 0 } else { inputs != self.head.inputs };
        if is_news {
            self.change(Change::Inputs(inputs.to_vec())).expect("inputs always apply");
        }
        self.advance(stepped);
    }

    /// Has the crowds list their entries, exits and transitions from the next step on.
    pub fn observe(&mut self) {
        self.head.world.observe(true);
    }

    /// Changes the match now. If it had been played further, that run stays as the ghost.
    pub fn change(&mut self, change: Change) -> Result<(), Problems> {
        let tick = self.tick();
        let rewound = (tick < self.tape().length).then(|| self.head.clone());
        self.head.apply(&change)?;
        if let Some(head) = rewound {
            self.rewrites += 1;
            // Several tries at a mend are all compared with the run that went wrong.
            if self.ghost.as_ref().is_none_or(|ghost| ghost.end() <= tick) {
                self.ghost = Some(Ghost::new(self.history.clone(), head));
            }
        }
        self.history.insert(&mut self.head, change);
        if let Some(ghost) = &mut self.ghost {
            ghost.forget_from(tick);
        }
        if let Some(journal) = &mut self.journal {
            journal.forget_after(tick);
        }
        Ok(())
    }

    /// Goes to a tick of the tape.
    pub fn seek(&mut self, tick: u64) {
        let tick = tick.min(self.tape().length);
        // The last step is always played, since it leaves the trace that explains the tick.
        self.history.seek(&mut self.head, tick.saturating_sub(1));
        if tick > 0 {
            self.advance(|_| ());
        }
    }

    /// Goes to the watched bot's next or previous change of state. Returns whether there is one within a minute.
    pub fn seek_transition(&mut self, forward: bool) -> bool {
        let now = self.tick();
        let Some(journal) = &mut self.journal else { return false };
        if forward {
            return (0..TRANSITION_REACH).any(|_| {
                self.step(&[], |_| ());
                self.journal()
                    .and_then(|journal| journal.entries.get(&self.tick()))
                    .is_some_and(|entry| entry.moved)
            });
        }
        let found = (now.saturating_sub(TRANSITION_REACH)..now).rev().find(|&tick| {
            journal.fill(&mut self.history, tick..=tick, None);
            journal.entries.get(&tick).is_some_and(|entry| entry.moved)
        });
        found.inspect(|&tick| self.seek(tick)).is_some()
    }

    pub fn watched(&self) -> Option<CharacterId> {
        self.journal.as_ref().map(|journal| journal.character)
    }

    pub fn watch(&mut self, character: Option<CharacterId>) {
        if character != self.watched() {
            self.journal = character.map(Journal::new);
            self.seek(self.tick());
        }
    }

    pub fn journal(&self) -> Option<&Journal> {
        self.journal.as_ref()
    }

    pub fn ghost(&self) -> Option<&Ghost> {
        self.ghost.as_ref()
    }

    /// The world, and the old run at the same tick.
    pub fn worlds(&mut self) -> (&World, Option<&World>) {
        (&self.head.world, self.ghost.as_mut().and_then(|ghost| ghost.world_at(self.head.tick())))
    }

    /// Whether [`Session::compare`] has more to do.
    pub fn is_comparing(&self) -> bool {
        self.ghost.as_ref().is_some_and(|ghost| ghost.is_searching(&self.history))
    }

    pub fn dismiss_ghost(&mut self) {
        self.ghost = None;
    }

    /// Looks for the first difference from the ghost, until the time is up. Returns whether the search is over.
    pub fn compare(&mut self, deadline: Option<Instant>) -> bool {
        if let Some(ghost) = &mut self.ghost {
            ghost.search(&mut self.history, deadline);
        }
        !self.is_comparing()
    }

    /// Works out the journal over some ticks, until the time is up. Returns whether it is complete there.
    pub fn fill_journal(&mut self, ticks: RangeInclusive<u64>, deadline: Option<Instant>) -> bool {
        self.journal.as_mut().is_none_or(|journal| journal.fill(&mut self.history, ticks, deadline))
    }

    fn advance(&mut self, stepped: impl FnOnce(&World)) {
        match &mut self.journal {
            Some(journal) => journal.step(&mut self.history, &mut self.head, stepped),
            None => self.history.step(&mut self.head, stepped),
        }
    }
}
