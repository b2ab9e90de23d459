//! All of a match but its bots: the game that their conditions, actions and tasks work on.

mod body;
mod character;
mod combat;
mod command;
mod course;
mod crowding;
mod dice;
mod items;
mod jam;
mod notice;
mod pilot;
mod reload;
mod room;
mod roster;
mod rules;
mod senses;
mod survey;
mod tap;

use std::collections::VecDeque;
use std::sync::Arc;

use botchart::Entity;
use serde::Serialize;

pub use character::{Character, CharacterId};
pub(crate) use character::{Mind, heading, turned};
pub use combat::EffectKind;
pub(crate) use combat::{Effect, Projectile};
pub use command::Command;
pub(crate) use course::Course;
use crowding::Bodies;
pub(crate) use crowding::Side;
use dice::Dice;
pub use items::Item;
pub(crate) use items::{Flag, Pickup};
pub(crate) use notice::Notice;
pub(crate) use pilot::{Chore, Legs};
pub(crate) use rules::{Outcome, Team};
pub(crate) use senses::FAR;
pub use tap::Signal;
pub(crate) use tap::Tap;

use crate::TICK_RATE;
use crate::level::Level;
use crate::spec::ScenarioFile;

/// The game that bots act on. What is serialised is what the world's hash covers.
#[derive(Clone, Serialize)]
pub struct Arena {
    #[serde(skip)]
    pub(crate) spec: Arc<ScenarioFile>,
    #[serde(skip)]
    pub(crate) level: Arc<Level>,
    pub(crate) tick: u64,
    pub(crate) dice: Dice,
    /// Sorted by id.
    pub(crate) characters: Vec<Character>,
    next_id: u32,
    /// For each spawn, how many of its waves have come in this round.
    waves_sent: Vec<u32>,
    pub(crate) teams: Vec<Team>,
    round_start: u64,
    pub(crate) outcome: Option<Outcome>,
    pub(crate) projectiles: Vec<Projectile>,
    pickups: Vec<Pickup>,
    pub(crate) flags: Vec<Flag>,
    /// Events that the bots get on the next step.
    pub(crate) notices: Vec<(CharacterId, Notice)>,
    /// The bots of characters that have left or been born again.
    pub(crate) retired: Vec<Mind>,
    #[serde(skip)]
    pub(crate) effects: VecDeque<Effect>,
    #[serde(skip)]
    bodies: Arc<Bodies>,
    #[serde(skip)]
    pub(crate) tap: Tap,
}

impl Arena {
    pub(crate) fn new(spec: &Arc<ScenarioFile>, level: &Arc<Level>, seed: u64) -> Self {
        let mut arena = Self {
            spec: spec.clone(),
            level: level.clone(),
            tick: 0,
            dice: Dice::new(seed),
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

    /// The character that a machine means, if it is alive and has a body.
    pub(crate) fn living(&self, entity: Entity) -> Option<&Character> {
        self.character(CharacterId::of(entity)?).filter(|character| character.is_present())
    }

    pub(crate) fn bytes(&self) -> usize {
        let plans: usize = self.characters.iter().map(|character| character.pilot.bytes()).sum();
        size_of::<Self>()
            + size_of_val(&self.characters[..])
            + plans
            + size_of_val(&self.projectiles[..])
            + self.effects.len() * size_of::<Effect>()
            + self.bodies.bytes()
    }
}

/// The whole number of steps nearest to this many seconds.
pub(crate) fn ticks(seconds: f32) -> u64 {
    (seconds * TICK_RATE as f32).round() as u64
}
