//! The match: what happens in a step, and what can be seen of it from outside.

mod arena;
mod body;
mod character;
mod combat;
mod command;
mod course;
mod crowding;
mod items;
mod jam;
mod pilot;
mod reload;
mod room;
mod roster;
mod rules;
mod senses;

use std::sync::Arc;

use botchart::Query;
use glam::Vec3;
use siphasher::sip::SipHasher13;

pub use arena::Arena;
pub(crate) use arena::ticks;
pub use character::{Character, CharacterId};
pub(crate) use character::{heading, turned};
pub use combat::{Effect, EffectKind, Projectile};
pub use command::Command;
pub(crate) use course::Course;
pub(crate) use crowding::Side;
pub use items::{Flag, Item, Pickup};
pub(crate) use pilot::{Chore, Legs};
pub use rules::{Outcome, Team};
pub(crate) use senses::FAR;

pub use crate::brain::StateCounts;
use crate::brain::{Minds, Tap};
use crate::{Brains, DT, Input, Level, Scenario, Signal};

pub(crate) const MOST_CHARACTERS: usize = 20_000;
pub(crate) const MOST_PLAYERS: usize = 16;
/// Stands for a weapon's name, to give a character none.
pub(crate) const UNARMED: &str = "none";

/// A part of a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Who is in the match, and what each sees and hears.
    Senses,
    /// Writing the inputs, ticking the machines and their tasks, and reading the outputs.
    Brains,
    /// Planning paths, and steering along them.
    Paths,
    /// Bodies, shots, items and the score.
    Physics,
}

/// A match. The scenario, the seed, the inputs and the commands decide it, and a clone goes on exactly alike.
#[derive(Clone)]
pub struct World {
    arena: Arena,
    minds: Minds,
}

impl World {
    /// The match before its first step.
    pub fn new(scenario: &Scenario, seed: u64) -> Self {
        let mut world =
            Self { arena: Arena::new(scenario, seed), minds: Minds::new(scenario, seed) };
        world.arena.muster();
        world.settle();
        world
    }

    /// Plays [`DT`] seconds. `inputs` has one entry for each player; a missing one is absent.
    pub fn step(&mut self, inputs: &[Input]) {
        self.step_in_phases(inputs, |_| ());
    }

    /// Like [`World::step`], and calls `done` after each phase.
    pub fn step_in_phases(&mut self, inputs: &[Input], mut done: impl FnMut(Phase)) {
        self.arena.tick += 1;
        self.arena.next_round();
        self.arena.seat_players(inputs);
        self.arena.muster();
        self.settle();
        self.arena.sense();
        done(Phase::Senses);
        self.minds.think(&mut self.arena);
        done(Phase::Brains);
        self.arena.fill_in_inputs(inputs);
        done(Phase::Paths);
        self.arena.move_bodies();
        self.arena.fight();
        self.arena.handle_items();
        self.arena.judge();
        self.minds.follow_roster(&mut self.arena);
        done(Phase::Physics);
    }

    /// Catches up with characters that have come or gone.
    fn settle(&mut self) {
        self.arena.index_bodies();
        self.minds.follow_roster(&mut self.arena);
    }

    /// Of all that decides how the match goes on. It is the same on every computer.
    pub fn hash(&self) -> u64 {
        let crowds: Vec<u64> = self.crowds().iter().map(|brains| brains.crowd.hash()).collect();
        let bytes = bincode::serialize(&(&self.arena, self.level().cover(), crowds));
        SipHasher13::new().hash(&bytes.expect("the world is plain data"))
    }

    /// About how much memory a clone takes.
    pub fn bytes(&self) -> usize {
        self.arena.bytes() + self.crowds().iter().map(|brains| brains.crowd.bytes()).sum::<usize>()
    }

    /// How many steps have been played.
    pub fn tick(&self) -> u64 {
        self.arena.tick
    }

    /// The scenario as last reloaded.
    pub fn scenario(&self) -> &Scenario {
        &self.arena.scenario
    }

    /// The level, with the cover where it is now.
    pub fn level(&self) -> &Arc<Level> {
        &self.arena.level
    }

    /// The living and the dead, by id.
    pub fn characters(&self) -> &[Character] {
        &self.arena.characters
    }

    /// The character, unless it has left the match.
    pub fn character(&self, id: CharacterId) -> Option<&Character> {
        self.arena.character(id)
    }

    /// The character that is this player's, also while the player is away.
    pub fn character_of(&self, player: usize) -> Option<&Character> {
        self.characters().iter().find(|character| character.owner == Some(player))
    }

    /// For a player who aims with the mouse: `heading`, tilted up or down to the enemy that stands that way.
    pub fn assisted_aim(&self, id: CharacterId, heading: Vec3) -> Vec3 {
        self.character(id).map_or(heading, |shooter| self.arena.assisted_aim(shooter, heading))
    }

    /// In the scenario's order.
    pub fn teams(&self) -> &[Team] {
        &self.arena.teams
    }

    /// Those in flight.
    pub fn projectiles(&self) -> &[Projectile] {
        &self.arena.projectiles
    }

    /// Those of the last two seconds, oldest first.
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.arena.effects.iter()
    }

    /// Those that can be taken now. Waypoints are in `scenario().spec().routes`.
    pub fn pickups(&self) -> impl Iterator<Item = &Pickup> {
        self.arena.pickups()
    }

    /// One for each team that has one.
    pub fn flags(&self) -> &[Flag] {
        &self.arena.flags
    }

    /// `Some` from the end of a round until the next one starts.
    pub fn outcome(&self) -> Option<Outcome> {
        self.arena.outcome
    }

    /// Seconds until bots fill the room's empty seats.
    pub fn room_wait(&self) -> Option<f32> {
        self.arena.room_wait().map(|ticks| ticks as f32 * DT)
    }

    /// One crowd for each machine file that the scenario has had. A reload only adds to them.
    pub fn crowds(&self) -> &[Brains] {
        &self.minds.crowds
    }

    /// Where the bots have spent their time.
    pub fn state_counts(&self) -> StateCounts {
        self.minds.state_counts()
    }

    /// Keeps a trace of this character's bot in its crowd, through all its lives.
    pub fn watch(&mut self, character: Option<CharacterId>) {
        self.minds.watched = character;
        self.minds.instrument(&self.arena);
    }

    /// Has every crowd list the changes of each tick.
    pub fn observe(&mut self, on: bool) {
        self.minds.observed = on;
        self.minds.instrument(&self.arena);
    }

    /// The characters of the crowd with this index for which the query is true.
    pub fn matching(&self, crowd: usize, query: &Query) -> Vec<CharacterId> {
        let Some(Brains { crowd, .. }) = self.crowds().get(crowd) else { return Vec::new() };
        let bots = crowd.matching(&self.arena, query).unwrap_or_default();
        bots.into_iter().filter_map(|bot| CharacterId::of(crowd.entity(bot).ok()?)).collect()
    }

    /// Plays a step, and returns all that the sandbox told the bots in it beyond their inputs.
    pub fn step_tapped(&mut self, inputs: &[Input]) -> Vec<(CharacterId, Signal)> {
        self.arena.tap = Tap::open();
        self.step(inputs);
        self.arena.tap.close()
    }
}
