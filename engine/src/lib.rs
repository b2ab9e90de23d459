//! Statecharts for game bots.

mod analysis;
mod bot;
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
mod game;
#[cfg(feature = "import")]
pub mod import;
pub mod json;
mod limits;
#[cfg(feature = "link")]
pub mod link;
mod machine;
mod model;
mod problem;
mod program;
mod reuse;
mod runtime;
pub mod script;
mod sources;
pub mod syntax;
mod text;
mod trace;
pub mod typed;
mod value;
#[cfg(feature = "watch")]
pub mod watch;

pub use bot::Bot;
#[cfg(feature = "derive")]
pub use botchart_derive::embed;
pub use chart::{
    EventType, GameFunction, Origin, Role, State, StateId, StateKind, StateRole, Transition,
    TransitionId, Variable,
};
pub use check::{Checked, Reference, ReferenceKind, check};
pub use crowd::{Crowd, Fault, Job, Snapshot, Spawn, exchange};
pub use data::{Data, Var};
pub use embedded::Embedded;
pub use error::Error;
pub use event::Event;
pub use game::{Action, Args, Bindings, BotId, Condition, RunningTask, Status, Task, TaskId, Who};
pub use machine::{Machine, Query};
#[cfg(feature = "schema")]
pub use model::schema;
pub use problem::{Problem, Problems, Severity};
pub use runtime::Kernels;
#[cfg(feature = "files")]
pub use sources::Disk;
pub use sources::Sources;
pub use text::Text;
pub use trace::{Cause, Change, Happening, Step, Trace, Verdict};
pub use value::{Entity, EnumType, Type, Value};
