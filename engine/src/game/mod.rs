//! What a game holds: machines, its bindings, and crowds of bots.

pub(crate) mod bot;
pub(crate) mod calls;
pub(crate) mod crowd;
pub(crate) mod machine;
pub(crate) mod population;
#[cfg(feature = "debug")]
pub mod record;
#[cfg(feature = "debug")]
pub(crate) mod trace;
pub mod typed;
#[cfg(feature = "watch")]
pub mod watch;
