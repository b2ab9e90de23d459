//! What botchart's tests stand on: a plain interpreter, random machines, and trials that set them against the engine.

pub mod game;
pub mod generate;
pub mod reference;
pub mod rig;
pub mod trial;

/// The Rust in the manual runs as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/rust.md")]
#[doc = include_str!("../../docs/recipes.md")]
#[doc = include_str!("../../docs/typed.md")]
#[doc = include_str!("../../docs/squads.md")]
#[doc = include_str!("../../docs/recording.md")]
#[doc = include_str!("../../docs/link.md")]
struct Manual;
