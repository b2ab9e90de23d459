//! Statecharts for game bots.

#[cfg(feature = "files")]
pub mod files;
pub mod json;
mod problem;
#[cfg(feature = "watch")]
pub mod watch;

pub use problem::{Problem, Problems, Severity};
