//! A plain interpreter that works straight from a machine's JSON, following the manual line by line.
//!
//! It shares only the value types with the engine. It knows `docs/format.md`, `docs/decisions.md` and `docs/composition.md`, but for
//! reloading, a variant's `replace`, and the variables that one module declares of another. It trusts its input, and panics on a broken machine.

mod bot;
mod chart;
mod choice;
mod evaluate;
mod functions;
mod meter;
mod pick;
mod read;
mod step;
mod syntax;
mod time;
mod tree;
mod world;

pub use bot::{Bot, Event};
pub use chart::Chart;
pub use world::World;
