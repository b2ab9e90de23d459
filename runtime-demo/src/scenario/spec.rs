//! A scenario file, as it is stored. Lengths are metres, with y up; angles are degrees; times are seconds.
//!
//! docs/scenarios.md describes every key.
#![allow(missing_docs)]

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Values for a machine's params, by name.
pub type Params = BTreeMap<String, serde_json::Value>;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScenarioFile {
    pub format: u32,
    pub name: String,
    #[serde(default)]
    pub about: String,
    pub level: LevelSpec,
    #[serde(default)]
    pub cover: Vec<Block>,
    pub teams: Vec<TeamSpec>,
    #[serde(default)]
    pub weapons: BTreeMap<String, Weapon>,
    #[serde(default)]
    pub routes: BTreeMap<String, Vec<Vec3>>,
    #[serde(default)]
    pub spawns: Vec<Spawn>,
    #[serde(default)]
    pub pickups: Vec<PickupSpec>,
    pub room: Option<Room>,
    #[serde(default)]
    pub rules: Rules,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct LevelSpec {
    /// An OBJ or glTF file.
    pub mesh: Option<String>,
    pub scale: f32,
    /// A walled floor at height 0, centred on the origin: its size in x and z.
    pub floor: Option<[f32; 2]>,
    pub blocks: Vec<Block>,
    pub ramps: Vec<Ramp>,
    /// The highest step that a walker takes.
    pub climb: f32,
}

impl Default for LevelSpec {
    fn default() -> Self {
        Self {
            mesh: None,
            scale: 1.0,
            floor: None,
            blocks: Vec::new(),
            ramps: Vec::new(),
            climb: 0.5,
        }
    }
}

/// A box that stands on `at`, the middle of its underside.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Block {
    pub at: Vec3,
    pub size: Vec3,
    #[serde(default)]
    pub turn: f32,
}

/// A solid slope, between the middles of its two ends.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ramp {
    pub from: Vec3,
    pub to: Vec3,
    pub width: f32,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TeamSpec {
    pub name: String,
    /// Red, green and blue.
    pub color: Option<[u8; 3]>,
    /// Where the team's flag stands.
    pub flag: Option<Vec3>,
    /// A member that gets here scores, and leaves the field.
    pub goal: Option<Vec3>,
    /// The score that wins a round, in place of the one in the rules.
    pub score: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Weapon {
    /// The least and the most that one hit does.
    pub damage: [f32; 2],
    pub range: f32,
    /// Of the projectile; 0 makes it a melee weapon.
    pub speed: f32,
    pub pellets: u32,
    pub spread: f32,
    pub interval: f32,
    pub ammo: i32,
    pub reload: f32,
    pub noise: f32,
}

impl Default for Weapon {
    fn default() -> Self {
        Self {
            damage: [7.0, 11.0],
            range: 26.0,
            speed: 45.0,
            pellets: 1,
            spread: 3.0,
            interval: 0.25,
            ammo: 12,
            reload: 1.8,
            noise: 400.0,
        }
    }
}

/// What kind of body a character has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    #[default]
    Walker,
    /// Walks, and flies while it is told to.
    Flyer,
    /// Tall, and fixed in place.
    Tower,
}

/// A group of like characters.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    pub team: String,
    pub machine: String,
    pub at: Vec3,
    #[serde(default)]
    pub params: Params,
    #[serde(default)]
    pub names: Vec<String>,
    /// 0 faces +x, and 90 faces +z.
    #[serde(default)]
    pub facing: f32,
    #[serde(default = "one")]
    pub count: u32,
    #[serde(default = "one")]
    pub ranks: u32,
    pub spacing: Option<f32>,
    #[serde(default)]
    pub body: Body,
    pub weapon: Option<String>,
    pub health: Option<f32>,
    #[serde(default)]
    pub armour: f32,
    pub speed: Option<f32>,
    pub route: Option<String>,
    pub respawn: Option<f32>,
    #[serde(default)]
    pub start: f32,
    #[serde(default = "one")]
    pub waves: u32,
    #[serde(default)]
    pub every: f32,
    /// The player who drives the group's first character while present.
    pub player: Option<usize>,
}

fn one() -> u32 {
    1
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PickupSpec {
    /// `health`, `armour` or the name of a weapon.
    pub item: String,
    pub at: Vec3,
    pub respawn: Option<f32>,
}

/// Seats for players, which bots fill after a wait. The scenario's spawns are its seats.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Room {
    pub wait: f32,
    pub names: Vec<String>,
    pub characters: Vec<Hero>,
    /// The machine for each difficulty.
    pub difficulties: BTreeMap<String, String>,
    /// One of the difficulties; absent, each bot draws its own.
    pub difficulty: Option<String>,
}

/// A character that one seat of a room can have.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hero {
    pub name: String,
    pub weapon: Option<String>,
    pub health: Option<f32>,
    pub speed: Option<f32>,
}

/// What gives a team a point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Points {
    #[default]
    Kills,
    Captures,
    Arrivals,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Rules {
    pub points: Points,
    /// The score that wins a round.
    pub score: Option<u32>,
    /// The last team with anybody alive or still to come wins.
    pub last_standing: bool,
    /// When a round ends at the latest; the higher score then wins.
    pub seconds: Option<f32>,
    /// The chance that a hit knocks the weapon from its holder's hands.
    pub disarm: f32,
}
