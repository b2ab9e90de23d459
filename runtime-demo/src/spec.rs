//! A scenario file, as it is stored. Lengths are metres, with y up; angles are degrees; times are seconds.
//!
//! docs/scenarios.md describes every key.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub(crate) const MOST_CHARACTERS: usize = 20_000;
pub(crate) const MOST_PLAYERS: usize = 16;
/// Stands for a weapon's name, to give a character none.
pub(crate) const UNARMED: &str = "none";

const COLORS: [[u8; 3]; 6] =
    [[222, 78, 66], [66, 133, 232], [84, 184, 96], [236, 190, 60], [170, 100, 220], [70, 200, 200]];

/// Values for a machine's params, by name.
pub(crate) type Params = BTreeMap<String, serde_json::Value>;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScenarioFile {
    pub format: u32,
    pub name: String,
    #[serde(default)]
    pub about: String,
    pub note: Option<String>,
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
    #[serde(default)]
    pub bot_rules: BTreeMap<String, BotRule>,
}

impl ScenarioFile {
    /// The scenario's own weapon of this name, or else the stock one.
    pub fn weapon(&self, name: &str) -> Option<Weapon> {
        let stock =
            || STOCK_WEAPONS.iter().find(|(stock, _)| *stock == name).map(|(_, weapon)| *weapon);
        self.weapons.get(name).copied().or_else(stock)
    }

    /// The stock weapons, and then the scenario's others.
    pub fn weapon_names(&self) -> impl Iterator<Item = &str> {
        let stock = STOCK_WEAPONS.map(|(name, _)| name);
        let own = self.weapons.keys().map(String::as_str).filter(move |name| !stock.contains(name));
        stock.into_iter().chain(own)
    }

    /// The red, green and blue of the team with this index.
    pub fn color_of(&self, team: usize) -> [u8; 3] {
        self.teams[team].color.unwrap_or(COLORS[team % COLORS.len()])
    }

    /// Whether a point for this team comes from this.
    pub(crate) fn scores(&self, team: usize, points: Points) -> bool {
        self.teams[team].points.unwrap_or(self.rules.points) == points
    }

    /// The index of the team with this name.
    pub fn team(&self, name: &str) -> Option<usize> {
        self.teams.iter().position(|team| team.name == name)
    }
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
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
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
    /// What scores, in place of what the rules say.
    pub points: Option<Points>,
    /// The score that wins a round, in place of the one in the rules.
    pub score: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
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
        RIFLE
    }
}

const RIFLE: Weapon = Weapon {
    damage: [7.0, 11.0],
    range: 28.0,
    speed: 45.0,
    pellets: 1,
    spread: 3.0,
    interval: 0.25,
    ammo: 12,
    reload: 1.8,
    noise: 400.0,
};

/// The weapons that every scenario has, unless it gives others of these names.
const STOCK_WEAPONS: [(&str, Weapon); 4] = [
    ("rifle", RIFLE),
    (
        "pistol",
        Weapon {
            damage: [9.0, 13.0],
            range: 20.0,
            interval: 0.45,
            ammo: 7,
            reload: 1.2,
            noise: 300.0,
            ..RIFLE
        },
    ),
    (
        "shotgun",
        Weapon {
            damage: [5.0, 8.0],
            range: 14.0,
            pellets: 7,
            spread: 8.0,
            interval: 0.9,
            ammo: 5,
            noise: 500.0,
            ..RIFLE
        },
    ),
    (
        "knife",
        Weapon {
            damage: [25.0, 25.0],
            range: 1.7,
            speed: 0.0,
            interval: 0.6,
            ammo: 0,
            noise: 10.0,
            ..RIFLE
        },
    ),
];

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
    /// Walks, is tall and broad, and cannot crouch.
    Giant,
    /// A director's: it is not in the world at all.
    None,
}

impl Body {
    pub(crate) fn walks(self) -> bool {
        matches!(self, Self::Walker | Self::Giant)
    }
}

/// A group of like characters.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    pub team: String,
    pub machine: String,
    pub note: Option<String>,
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
    /// The name of a character that the group belongs with.
    pub anchor: Option<String>,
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

impl Spawn {
    /// The way that the group faces.
    pub fn heading(&self) -> Vec3 {
        let (z, x) = libm::sincosf(self.facing.to_radians());
        Vec3::new(x, 0.0, z)
    }

    /// Whether the two differ at most in their machines, params and notes.
    pub(crate) fn has_bodies_of(&self, other: &Self) -> bool {
        *other
            == Self {
                machine: other.machine.clone(),
                note: other.note.clone(),
                params: other.params.clone(),
                ..self.clone()
            }
    }

    /// Where a member stands: the front rank is centred on `at`, and the others are behind it.
    pub fn place(&self, member: u32) -> Vec3 {
        let width = self.count.div_ceil(self.ranks.max(1)).max(1);
        let (rank, file) =
            ((member / width) as f32, (member % width) as f32 - (width - 1) as f32 / 2.0);
        self.at
            + (self.heading().cross(Vec3::Y) * file - self.heading() * rank)
                * self.spacing.unwrap_or(1.5)
    }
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
    #[serde(default)]
    pub names: Vec<String>,
    #[serde(default)]
    pub characters: Vec<Hero>,
    /// The machine for each difficulty. With none, a bot runs its seat's.
    #[serde(default)]
    pub difficulties: BTreeMap<String, String>,
    /// One of the difficulties; absent, they are dealt out in turn.
    pub difficulty: Option<String>,
    /// What each player has chosen.
    #[serde(default)]
    pub players: Vec<PlayerChoice>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlayerChoice {
    pub name: String,
    pub character: Option<String>,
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

/// A rule across bots: in no team may a guard be true of more than some of them.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BotRule {
    pub at_most: u32,
    pub when: String,
    /// The only team that it is about.
    pub team: Option<String>,
    /// How long there may be more.
    #[serde(default, rename = "for")]
    pub seconds: f32,
    pub note: Option<String>,
    /// Set where the machines were swapped for others, which need not have what the guard names.
    #[serde(skip)]
    pub may_fit_nobody: bool,
}
