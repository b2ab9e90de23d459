//! botchart for Bevy: machines are assets, and a [`Brain`] makes an entity a bot. See `docs/bevy.md`.

mod app;
mod asset;
mod bots;
mod brain;
mod calls;
#[cfg(feature = "link")]
mod link;
#[cfg(feature = "record")]
mod record;
mod roster;
mod signals;
mod time;

pub use app::{BotApp, BotSystems, BotchartPlugin};
pub use asset::MachineAsset;
pub use bots::{BotFault, Bots};
pub use brain::{Brain, NextBrain, Resume, Target};
pub use calls::{Action, Task, Tasks};
#[cfg(feature = "link")]
pub use link::LinkPlugin;
#[cfg(feature = "record")]
pub use record::{PlacesPlugin, Record};
pub use roster::Refused;
pub use signals::ToBot;
pub use time::TimeScale;

/// The Rust in the manual is built as doc tests.
#[cfg(all(doctest, feature = "link", feature = "record"))]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
