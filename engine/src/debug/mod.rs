//! The debugger, without a window: time travel, breakpoints, lanes, counts and search.
//!
//! A [`Debugger`] works on any [`Run`]: the [`Rerun`] of a recording, or the [`Rewind`] of a game that can clone its world. The editor draws it.
//!
//! ```
//! use botchart::debug::{Breakpoint, Debugger, Frame, Rewind, Simulation};
//! use botchart::{Bindings, Crowd, Entity, Machine, Problems, Spawn};
//!
//! #[derive(Clone)]
//! struct World(Crowd);
//!
//! impl Simulation for World {
//!     type Change = Machine;
//!     const DT: f64 = 0.1;
//!
//!     fn step(&mut self) {
//!         self.0.tick(&mut (), 0.1);
//!     }
//!     fn apply(&mut self, machine: &Machine) -> Result<(), Problems> {
//!         self.0.reload(&mut (), machine)
//!     }
//!     fn frame(&self) -> Frame<'_> {
//!         Frame::new(&(), [&self.0])
//!     }
//!     fn watch(&mut self, entity: Option<Entity>) {
//!         self.0.observe(true);
//!         self.0.watch(entity.and_then(|entity| self.0.bot_of(entity)));
//!     }
//! }
//!
//! let door = Machine::from_json(r#"{ "format": 1, "name": "door", "root": { "states": [
//!     { "name": "open", "transitions": [{ "after": 1, "to": "shut" }] }, { "name": "shut" }
//! ] } }"#)?;
//! let mut crowd = Crowd::new(&door, &Bindings::new(), 0)?;
//! crowd.spawn(&mut (), &Spawn::new())?;
//! let mut debugger = Debugger::new(Rewind::new(World(crowd), 64 << 20));
//! debugger.set_breakpoints(|_| vec![Breakpoint::when("in('shut')").any_bot(true)]);
//! debugger.playback.resume();
//! while !debugger.playback.is_paused() {
//!     debugger.step();
//! }
//! assert_eq!(debugger.tick(), 10);
//! debugger.seek(3);
//! assert_eq!(debugger.run.world().0.count(door.state("open")?), 1);
//! # Ok::<(), Problems>(())
//! ```

mod breakpoint;
mod counts;
mod debugger;
mod frame;
mod lanes;
mod playback;
mod queue;
mod rerun;
mod restored;
mod rewind;
mod run;
mod search;
mod spans;
mod survey;

pub use crate::game::crowd::Stake;
pub use breakpoint::Breakpoint;
pub(crate) use breakpoint::Traps;
pub use counts::Counts;
pub use debugger::Debugger;
pub(crate) use frame::Seen;
pub use frame::{Frame, Incident, Inspect};
pub use lanes::{Bar, Lane, LaneKind, Notes, Track};
pub use playback::Playback;
pub use queue::Queue;
pub use rerun::Rerun;
pub use restored::Restored;
pub use rewind::{ChangeKind, Cue, Difference, Rewind, Simulation};
pub use run::{Mark, Run, Scout};
pub use search::{Match, Search};
pub use spans::{Span, Spans};
pub use survey::{Stay, Survey};
