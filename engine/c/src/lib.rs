//! The C interface of botchart. `docs/c.md` is its manual, and `include/botchart.h` is generated from this source.
//!
//! Every function checks its handles and pointers, catches panics, and returns a code.

#![allow(unsafe_code)]
#![allow(
    clippy::missing_safety_doc,
    reason = "one rule holds for all: a pointer is null, or valid as its type and count say"
)]

mod bots;
mod boundary;
mod callback;
mod changes;
mod crowd;
mod explain;
mod faults;
mod game;
mod handles;
mod jobs;
mod link;
mod machine;
mod population;
mod queue;
mod record;
mod reload;
mod requests;
mod saving;
mod states;
mod supplies;
mod tasks;
mod value;
mod variables;

pub use bots::*;
pub use boundary::*;
pub use changes::*;
pub use crowd::*;
pub use explain::*;
pub use faults::*;
pub use game::*;
pub use jobs::*;
pub use link::*;
pub use machine::*;
pub use population::*;
pub use queue::*;
pub use record::*;
pub use reload::*;
pub use requests::*;
pub use saving::*;
pub use states::*;
pub use supplies::*;
pub use tasks::*;
pub use value::*;
pub use variables::*;

/// Frees every link, population, crowd, recorder, game and machine, and ends all of botchart's threads, so that the library can be unloaded.
///
/// It calls nothing back, and the library can be used again afterwards. What is in a call on another thread stays, and makes it
/// `BOTCHART_BUSY`. From a callback it frees nothing.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_shutdown() -> BotchartCode {
    guarded(|| {
        if callback::calling().is_some() {
            return Err(Failure(BOTCHART_BUSY, "a callback cannot shut botchart down".into()));
        }
        let outcomes = [
            LINKS.clear(),
            POPULATIONS.clear(),
            CROWDS.clear(),
            RECORDERS.clear(),
            GAMES.clear(),
            MACHINES.clear(),
        ];
        outcomes.into_iter().collect()
    })
}
