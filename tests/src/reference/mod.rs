//! A plain interpreter that works straight from a machine's JSON, following the manual line by line.
//!
//! It shares only the value types with the engine. It knows `docs/format.md`, `docs/decisions.md`, `docs/composition.md`,
//! `docs/squads.md` and rules, but for reloading, a variant's `replace`, and the variables that one module declares of another. It trusts its input, and panics on a broken machine.

mod bot;
mod chart;
mod choice;
mod evaluate;
mod functions;
mod meter;
mod pick;
mod query;
mod read;
mod step;
mod syntax;
mod team;
mod time;
mod token;
mod tree;
mod world;

pub use bot::{Bot, Event};
pub use chart::Chart;
pub use world::World;
