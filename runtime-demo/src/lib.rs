//! The sandbox's game, without a window: scenarios, levels, bodies, senses and the link to the machines.
//!
//! This library exists for the sandbox's own binary, tests and benchmarks. It is not a stable API.
#![doc(hidden)]

mod brain;
mod error;
mod input;
mod level;
mod scenario;
pub mod session;
mod world;

pub use brain::{Brains, Mind, Signal};
pub use error::Error;
pub use input::Input;
pub use level::{Level, Navmesh, Surface, Triangle};
pub use scenario::source::{Files, Folders, Source, shipped_machines, shipped_scenarios};
pub use scenario::{Scenario, spec};
pub use world::*;

/// Steps in a second of play.
pub const TICK_RATE: u32 = 30;
/// Seconds of play in one step.
pub const DT: f32 = 1.0 / TICK_RATE as f32;
