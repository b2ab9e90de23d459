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
mod crowd;
mod game;
mod handles;
mod link;
mod machine;
mod saving;
mod value;
mod variables;

pub use bots::*;
pub use boundary::*;
pub use crowd::*;
pub use game::*;
pub use link::*;
pub use machine::*;
pub use saving::*;
pub use value::*;
pub use variables::*;
