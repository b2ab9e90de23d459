//! The match.
#![allow(unused, missing_docs)]

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::spec::Body;
use crate::{Error, Input, Level, Scenario};

/// Names a character for as long as it is in the match, through deaths and respawns. Never used twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CharacterId(pub u32);

#[derive(Debug, Clone)]
pub struct Character {
    pub id: CharacterId,
    pub name: Arc<str>,
    pub team: usize,
    pub body: Body,
    /// Of the feet.
    pub position: Vec3,
    /// The position one step ago, to draw between steps.
    pub previous: Vec3,
    /// Of length 1; it may point up or down.
    pub facing: Vec3,
    pub health: f32,
    pub max_health: f32,
    pub armour: f32,
    /// The step on which it died; `None` while it lives.
    pub died: Option<u64>,
    pub sneaking: bool,
    pub airborne: bool,
    pub ammo: i32,
    /// How loud it is now. A listener with hearing 1 hears it within `noise_radius()`.
    pub noise: f32,
    pub sight_range: f32,
    /// The whole width of the cone, in degrees.
    pub sight_angle: f32,
    /// The enemy that it sees.
    pub target: Option<CharacterId>,
    /// The player who drives it now; `None` while its bot does.
    pub player: Option<usize>,
    /// What drove it in the last step.
    pub input: Input,
    // With the engine: `pub mind: Option<Mind>`, where `Mind { crowd: usize, bot: botchart's bot id }`.
}

impl Character {
    pub const RADIUS: f32 = 0.35;
    pub fn height(&self) -> f32 {
        1.8
    }
    pub fn eye(&self) -> Vec3 {
        self.position
    }
    pub fn alive(&self) -> bool {
        self.died.is_none()
    }
    pub fn noise_radius(&self) -> f32 {
        0.0
    }
    /// The weapon's name.
    pub fn weapon(&self) -> Option<&str> {
        None
    }
    pub fn reloading(&self) -> bool {
        false
    }
    /// The corners of its path that are still ahead.
    pub fn path(&self) -> &[Vec3] {
        &[]
    }
}

#[derive(Debug, Clone)]
pub struct Team {
    pub name: Arc<str>,
    pub color: [u8; 3],
    /// In this round.
    pub score: u32,
    /// Rounds won.
    pub wins: u32,
    pub goal: Option<Vec3>,
}

#[derive(Debug, Clone)]
pub struct Projectile {
    pub position: Vec3,
    pub velocity: Vec3,
    pub team: usize,
}

/// Something to draw that happened within the last two seconds.
#[derive(Debug, Clone)]
pub struct Effect {
    pub tick: u64,
    pub at: Vec3,
    pub character: CharacterId,
    pub kind: EffectKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum EffectKind {
    Shot {
        direction: Vec3,
    },
    Stab {
        direction: Vec3,
    },
    /// A projectile met the level.
    Impact,
    /// The character lost this much health.
    Hit {
        damage: f32,
    },
    Death {
        killer: Option<CharacterId>,
    },
    /// A machine asked for an effect by name, such as `explosion`.
    Named(Arc<str>),
    Speech(Arc<str>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    Health,
    Armour,
    Weapon(Arc<str>),
}

#[derive(Debug, Clone)]
pub struct Pickup {
    pub item: Item,
    pub position: Vec3,
}

#[derive(Debug, Clone)]
pub struct Flag {
    pub team: usize,
    pub home: Vec3,
    pub position: Vec3,
    pub carrier: Option<CharacterId>,
}

/// How a round ended. The next one starts a few seconds later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Outcome {
    /// `None` is a draw.
    pub winner: Option<usize>,
    pub tick: u64,
}

/// A change from outside, between two steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    /// One more character like those of the scenario's spawn with this index.
    Spawn {
        spawn: usize,
        at: Vec3,
    },
    /// Puts a character on the navmesh near `to`.
    Drag {
        character: CharacterId,
        to: Vec3,
    },
    Remove {
        character: CharacterId,
    },
    /// Bakes the navmesh again: send it when the mouse lets go.
    MoveCover {
        cover: usize,
        to: Vec3,
    },
    /// The player drives this character whenever its input is present.
    TakeOver {
        player: usize,
        character: CharacterId,
    },
    HandBack {
        player: usize,
    },
    /// For one character, or for all that run the machine in this file.
    SetParam {
        machine: String,
        character: Option<CharacterId>,
        name: String,
        value: serde_json::Value,
    },
}

/// For each machine's name, the bot-ticks spent in each leaf state by path, zeros included.
pub type StateCounts = BTreeMap<String, BTreeMap<String, u64>>;

/// A match. The scenario, the seed, the inputs and the commands decide it, and a clone goes on exactly alike.
#[derive(Clone)]
pub struct World {
    scenario: Scenario,
    level: Arc<Level>,
}

impl World {
    pub fn new(scenario: &Scenario, seed: u64) -> Self {
        unimplemented!()
    }
    /// Plays `DT` seconds. `inputs` has one entry for each player; a missing one is absent.
    pub fn step(&mut self, inputs: &[Input]) {}
    pub fn apply(&mut self, command: &Command) -> Result<(), Error> {
        Ok(())
    }
    /// Takes in changed machines and a changed scenario. Bots keep their health, ammo and states.
    pub fn reload(&mut self, scenario: &Scenario) {}
    pub fn hash(&self) -> u64 {
        0
    }
    pub fn tick(&self) -> u64 {
        0
    }
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }
    pub fn level(&self) -> &Arc<Level> {
        &self.level
    }
    pub fn characters(&self) -> &[Character] {
        &[]
    }
    pub fn character(&self, id: CharacterId) -> Option<&Character> {
        None
    }
    /// The character that is this player's, also while the player is away.
    pub fn character_of(&self, player: usize) -> Option<&Character> {
        None
    }
    /// For a player who aims with the mouse: `heading`, tilted up or down to the enemy that stands that way.
    pub fn assisted_aim(&self, id: CharacterId, heading: Vec3) -> Vec3 {
        heading
    }
    pub fn teams(&self) -> &[Team] {
        &[]
    }
    pub fn projectiles(&self) -> &[Projectile] {
        &[]
    }
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        [].iter()
    }
    /// Those that can be taken now. Waypoints are in `scenario().spec().routes`.
    pub fn pickups(&self) -> impl Iterator<Item = &Pickup> {
        [].iter()
    }
    pub fn flags(&self) -> &[Flag] {
        &[]
    }
    /// `Some` from the end of a round until the next one starts.
    pub fn outcome(&self) -> Option<Outcome> {
        None
    }
    /// Seconds until bots fill the room's empty seats.
    pub fn room_wait(&self) -> Option<f32> {
        None
    }
    pub fn state_counts(&self) -> StateCounts {
        StateCounts::new()
    }
    // With the engine: `crowds() -> &[Brains]`, `crowds_mut()`, where `Brains { file: String, crowd: botchart's crowd }`.
}
