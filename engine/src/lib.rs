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
//! | Run | [`Crowd`] or [`Bot`], with [`Spawn`], [`Var`] and [`Event`]; [`exchange`] between crowds |
//! | Offer the game's functions | [`Bindings`] of a [`Condition`], [`Action`] or [`Task`]; [`typed`] for structs and enums |
//! | Save | [`Snapshot`] |
//! | Ask why | [`Trace`], [`Verdict`] and [`Query`] |
//! | Test a bot | [`script`] |
//! | Build a tool | [`check()`], [`outline`], [`format`](mod@format), [`json`] and [`syntax`] |
//!
//! The features `files`, `watch` and `debug` are on by default: they load from disk, hot-reload, and trace and test bots. The others
//! are `threads`, `derive`, `link`, `import` and `schema`.

#![cfg_attr(
    not(feature = "debug"),
    allow(dead_code, reason = "a chart keeps notes for explanations")
)]

mod analysis;
mod bot;
mod catalog;
mod change;
mod chart;
mod check;
mod clock;
mod crowd;
mod data;
mod digest;
mod embedded;
mod error;
mod event;
#[cfg(feature = "files")]
pub mod files;
pub mod format {
    //! The format of machine files as data, for editors and other tools. The built-in functions are in [`syntax`](crate::syntax).
    //!
    //! A file is a [`Record::File`]. Each [`Record`] lists its [`Key`]s; a key has a [`Shape`], and its texts a [`Content`].
    //!
    //! ```
    //! use botchart::format::{Content, Record, key_at};
    //! use serde_json::json;
    //!
    //! // The fields of a form for this node.
    //! let node = json!({ "kind": "wait" });
    //! let keys = Record::Node.keys().iter().filter(|key| Record::Node.allows(key.name, &node, None));
    //! assert_eq!(keys.map(|key| key.name).collect::<Vec<_>>(), ["kind", "name", "seconds", "note", "allow"]);
    //!
    //! // What to complete at this place.
    //! let (key, _) = key_at("/root/states/0/transitions/1/to/0").unwrap();
    //! assert_eq!((key.label, key.content), ("To", Content::State));
    //! ```

    pub use crate::model::{
        Content, Key, Record, Shape, is_machine_file, is_scenario, key_at, synonym, to_text,
    };
}
mod game;
#[cfg(feature = "import")]
pub mod import;
pub mod json;
mod limits;
#[cfg(feature = "link")]
pub mod link;
mod machine;
mod model;
pub mod outline;
pub mod paths;
mod problem;
mod program;
mod reuse;
mod review;
mod runtime;
#[cfg(feature = "debug")]
pub mod script;
mod sources;
pub mod syntax;
mod text;
#[cfg(feature = "debug")]
mod trace;
pub mod typed;
mod value;
#[cfg(feature = "watch")]
pub mod watch;

pub use bot::Bot;
#[cfg(feature = "derive")]
pub use botchart_derive::embed;
pub use catalog::{State, StateId, Transition, TransitionId};
pub use change::{Change, Happening};
pub use chart::{EventType, GameFunction, Origin, Role, StateKind, StateRole, Variable};
pub use check::{Reference, ReferenceKind, StatePaths};
pub use crowd::{Crowd, Fault, Intake, Job, Loss, LossKind, SavedBot, Snapshot, Spawn, exchange};
pub use data::{Data, Var};
pub use embedded::Embedded;
pub use error::Error;
pub use event::Event;
pub use game::{Action, Args, Bindings, BotId, Condition, RunningTask, Status, Task, TaskId, Who};
pub use machine::{Machine, Query};
#[cfg(feature = "schema")]
pub use model::schema;
pub use problem::{Problem, Problems, Severity};
pub use review::{Checked, check, resolve};
pub use runtime::Executor;
#[cfg(feature = "files")]
pub use sources::Disk;
pub use sources::Sources;
pub use text::Text;
#[cfg(feature = "debug")]
pub use trace::{Cause, Choice, Step, Trace, Verdict};
pub use value::{Entity, EnumType, Type, Value};
