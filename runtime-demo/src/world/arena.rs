//! All of a match but its bots: the game that their conditions, actions and tasks work on.

use std::collections::VecDeque;
use std::sync::Arc;

use botchart::Entity;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde::{Serialize, Serializer};

use super::crowding::Bodies;
use super::{Character, CharacterId, Effect, Flag, Outcome, Pickup, Projectile, Team};
use crate::brain::{Notice, Tap};
use crate::{Level, Mind, Scenario, TICK_RATE};

/// The game that bots act on. What is serialised is what the world's hash covers.
#[derive(Clone, Serialize)]
pub struct Arena {
    #[serde(skip)]
    pub(crate) scenario: Scenario,
    #[serde(skip)]
    pub(crate) level: Arc<Level>,
    pub(crate) tick: u64,
    pub(crate) dice: Dice,
    /// Sorted by id.
    pub(crate) characters: Vec<Character>,
    pub(super) next_id: u32,
    /// For each spawn, how many of its waves have come in this round.
    pub(super) waves_sent: Vec<u32>,
    pub(crate) teams: Vec<Team>,
    pub(super) round_start: u64,
    pub(super) outcome: Option<Outcome>,
    pub(super) projectiles: Vec<Projectile>,
    pub(super) pickups: Vec<Pickup>,
    pub(crate) flags: Vec<Flag>,
    /// Events that the bots get on the next step.
    pub(crate) notices: Vec<(CharacterId, Notice)>,
    /// The bots of characters that have left or been born again.
    pub(crate) retired: Vec<Mind>,
    #[serde(skip)]
    pub(super) effects: VecDeque<Effect>,
    #[serde(skip)]
    pub(super) bodies: Arc<Bodies>,
    #[serde(skip)]
    pub(crate) tap: Tap,
}

impl Arena {
    pub(super) fn new(scenario: &Scenario, seed: u64) -> Self {
        let spec = scenario.spec();
        let mut arena = Self {
            scenario: scenario.clone(),
            level: scenario.level().clone(),
            tick: 0,
            dice: Dice(SplitMix64::seed_from_u64(seed)),
            characters: Vec::new(),
            next_id: 0,
            waves_sent: vec![0; spec.spawns.len()],
            teams: Team::all_of(spec),
            round_start: 0,
            outcome: None,
            projectiles: Vec::new(),
            pickups: Vec::new(),
            flags: Vec::new(),
            notices: Vec::new(),
            retired: Vec::new(),
            effects: VecDeque::new(),
            bodies: Arc::default(),
            tap: Tap::default(),
        };
        arena.lay_out_pickups();
        arena.lay_out_flags();
        arena
    }

    pub(crate) fn index_of(&self, id: CharacterId) -> Option<usize> {
        // Until somebody leaves, an id is its index, which spares a large battle the search.
        if self.characters.get(id.0 as usize).is_some_and(|character| character.id == id) {
            return Some(id.0 as usize);
        }
        self.characters.binary_search_by_key(&id, |character| character.id).ok()
    }

    pub(crate) fn character(&self, id: CharacterId) -> Option<&Character> {
        self.index_of(id).map(|index| &self.characters[index])
    }

    /// The character that a machine means, if it is alive.
    pub(crate) fn living(&self, entity: Entity) -> Option<&Character> {
        self.character(CharacterId::of(entity)?).filter(|character| character.alive())
    }

    pub(super) fn bytes(&self) -> usize {
        let errands: usize = self.characters.iter().map(|character| character.pilot.bytes()).sum();
        size_of::<Self>()
            + size_of_val(&self.characters[..])
            + errands
            + size_of_val(&self.projectiles[..])
            + self.effects.len() * size_of::<Effect>()
            + self.bodies.bytes()
    }
}

/// The whole number of steps nearest to this many seconds.
pub(crate) fn ticks(seconds: f32) -> u64 {
    (seconds * TICK_RATE as f32).round() as u64
}

/// The world's own random stream. Each bot has another.
#[derive(Clone)]
pub(crate) struct Dice(SplitMix64);

impl Dice {
    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.random::<f32>()
    }

    /// A level direction of length 1.
    pub(crate) fn heading(&mut self) -> glam::Vec3 {
        super::character::turned(glam::Vec3::X, self.between(0.0, 360.0))
    }

    /// One of `count` indices, which must not be 0.
    pub(super) fn index(&mut self, count: usize) -> usize {
        self.0.random_range(0..count as u32) as usize
    }
}

impl Serialize for Dice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(self.0.clone().random())
    }
}
