//! Statecharts for game bots.
//!
//! Load a [`Machine`], spawn bots of it, and in each frame write their inputs, tick, and read their outputs.
//!
//! ```
//! use botchart::{Bindings, Crowd, Machine, Spawn};
//!
//! let machine = Machine::from_json(r#"{
//!     "format": 1, "name": "guard",
//!     "vars": { "distance": { "type": "float", "default": 99, "role": "input" } },
//!     "root": { "states": [
//!         { "name": "patrol", "transitions": [{ "when": "distance < 20", "to": "chase" }] },
//!         { "name": "chase" }
//!     ] }
//! }"#)?;
//! let mut crowd = Crowd::new(&machine, &Bindings::new(), 0)?;
//! for _ in 0..3 {
//!     crowd.spawn(&mut (), &Spawn::new())?;
//! }
//! crowd.write_slice(machine.var("distance")?, &[50.0, 12.0, 8.0])?;
//! crowd.tick(&mut (), 1.0 / 60.0);
//! assert_eq!(crowd.count(machine.state("chase")?), 2);
//! # Ok::<(), botchart::Problems>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Load | [`Machine`], from [`Sources`]; what is wrong comes back as [`Problems`] |
//! | Run | [`Crowd`] or [`Bot`], with [`Spawn`], [`Var`] and [`Event`] |
//! | Run several machines | [`Population`], with [`Kind`] and [`Requests`]; or [`exchange`] between crowds |
//! | Offer the game's functions | [`Bindings`] of a [`Condition`], [`Action`] or [`Task`]; [`typed`] for structs and enums |
//! | Save | [`Snapshot`] |
//! | Ask why | [`Trace`], [`Verdict`] and [`Query`] |
//! | Record, and play again with no game | [`record`] and [`replay`] |
//! | Rewind, stop at breakpoints and search a run | [`debug`] |
//! | Test a bot | [`script`] and [`prove`] |
//! | Build a tool | [`check()`], [`outline`], [`format`](mod@format), [`json`] and [`syntax`] |
//!
//! The features `files`, `watch` and `debug` are on by default: they load from disk, hot-reload, and trace and test bots. The others
//! are `threads`, `derive`, `link`, `import` and `schema`.

#![cfg_attr(
    not(feature = "debug"),
    allow(dead_code, reason = "a chart keeps notes for explanations")
)]

// The wings, in the order of the pipeline. Each uses only those above it, which `tests/tools/wings.rs` enforces.
mod base;

mod document;

mod compile;

mod program;

mod run;

mod game;

mod tools;

#[cfg(feature = "debug")]
pub mod debug;

#[cfg(feature = "link")]
pub mod link;

pub use base::data::{Data, Var};
pub use base::error::Error;
pub use base::event::Event;
#[doc(hidden)]
pub use base::once_map::OnceMap;
pub use base::problem::{Problem, Problems, Severity};
pub use base::text::Text;
pub use base::value::{Entity, EnumType, Type, Value};
#[cfg(feature = "derive")]
pub use botchart_derive::embed;
pub use compile::catalog::{State, StateId, Transition, TransitionId};
pub use compile::chart::{
    EventType, GameFunction, Origin, Role, Rule, StateKind, StateRole, Variable,
};
pub use compile::check::{Reference, ReferenceKind, StatePaths};
pub use document::embedded::Embedded;
#[cfg(feature = "files")]
pub use document::files;
#[cfg(feature = "schema")]
pub use document::model::schema;
#[cfg(feature = "files")]
pub use document::sources::Disk;
pub use document::sources::Sources;
pub use document::{format, json, paths, syntax};
pub use game::bot::Bot;
pub use game::calls::{Action, Args, Bindings, Condition, Item, Items, Status, Task};
pub use game::crowd::{
    Crowd, Fault, Intake, Job, Loss, LossKind, SavedBot, Snapshot, Spawn, View, exchange,
};
pub use game::machine::{Machine, Query};
pub use game::population::{Kind, Population, PopulationSnapshot, Requests};
#[cfg(feature = "debug")]
pub use game::record;
#[cfg(feature = "debug")]
pub use game::trace::{
    Candidate, Cause, Choice, Delivery, Ending, Ranking, Standing, Step, Trace, Verdict,
};
pub use game::typed;
#[cfg(feature = "watch")]
pub use game::watch;
pub use run::{BotId, Change, Executor, Happening, RunningTask, TaskId, Who};
#[cfg(feature = "import")]
pub use tools::import;
pub use tools::outline;
#[cfg(feature = "debug")]
pub use tools::prove;
#[cfg(feature = "debug")]
pub use tools::replay;
pub use tools::review::{Checked, check, resolve};
#[cfg(feature = "debug")]
pub use tools::script;
