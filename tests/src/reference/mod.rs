//! A plain interpreter that works straight from a machine's JSON, following the manual line by line.
//!
//! It shares only the value types with the engine. It knows all of `docs/format.md` but reloading, and also tasks, `for`,
//! `cooldown`, `commit` and events that a bot sends to itself. It trusts its input, and panics on a broken machine.

mod bot;
mod chart;
mod evaluate;
mod functions;
mod pick;
mod step;
mod syntax;

pub use bot::{Bot, Event};
pub use chart::Chart;
