//! The sandbox's game, without a window: scenarios, levels, bodies, senses and the link to the machines.
//!
//! This library exists for the sandbox's own binary, tests and benchmarks. It is no API, and any version may change it.
#![doc(hidden)]

// A module uses only those in the groups above its own.
mod input;
mod lines;
mod source;
mod spec;

mod level;

mod arena;

mod brain;

mod scenario;

mod world;

mod session;

pub use arena::{Character, CharacterId, Command, EffectKind, Item, Signal};
pub use brain::{Brains, Breach, StateCounts};
pub use input::Input;
pub use level::{Level, Surface, Triangle};
pub use lines::Lines;
pub use scenario::Scenario;
pub use session::{Change, Cue, MEMORY_CAP, Match, Session, Stretch, Tape, TapeView};
pub use source::{Files, Folders, Source, read_file, shipped_machines, shipped_scenarios};
pub use spec::{Block, Body, Ramp, ScenarioFile, Spawn};
pub use world::{Phase, Probe, World};

/// Rises whenever a release plays or hashes a match in another way. What two editions played cannot be compared.
pub const EDITION: u32 = 2;
/// Steps in a second of play.
pub const TICK_RATE: u32 = 30;
/// Seconds of play in one step.
pub const DT: f32 = 1.0 / TICK_RATE as f32;
