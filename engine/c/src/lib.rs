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
mod global;
mod handles;
mod interned;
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

/// Frees all that botchart holds and ends all of its threads, so that the library can be unloaded.
///
/// Every handle is then stale, and the texts that lasted until now are gone. It calls nothing back, and the library can be used again
/// afterwards. From a callback, or while another thread is in a call, it frees nothing and is `BOTCHART_BUSY`.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_shutdown() -> BotchartCode {
    // SAFETY: no call is under way, and each is freed before what it refers to. The first four own the threads, and join them.
    let free = || unsafe {
        LINKS.free();
        POPULATIONS.free();
        CROWDS.free();
        RECORDERS.free();
        GAMES.free();
        MACHINES.free();
        VARIABLES.free();
        STATES.free();
        interned::TEXTS.free();
        drop(botchart::Text::hand_over_spellings().map(|spellings| Box::from_raw(spellings)));
    };
    let cause = "botchart cannot shut down from a callback, or while another thread is in a call";
    code_of(|| global::between_calls(free).ok_or_else(|| Failure(BOTCHART_BUSY, cause.into())))
}
