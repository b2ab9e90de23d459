//! Runs a machine's own instructions on values that are not chosen yet, and so follows all that a game could do.
//!
//! Wherever it is unsure it allows both outcomes. So what it does not find cannot happen, and what it finds has yet to be played.

mod bot;
mod circular;
mod explore;
mod focus;
mod marks;
mod model;
mod node;
mod path;
mod slice;
mod turn;
mod witness;

pub(super) use circular::about_the_bot;
pub(super) use explore::{Explorer, Progress};
pub(super) use focus::Focus;
pub(super) use model::{Evaluator, Model, Reads, Source, slider};
pub(super) use node::Precision;
pub(super) use slice::{unwritten, written};
pub(super) use witness::{Step, Witness};
