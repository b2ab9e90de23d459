//! Plays real bots. Only what happens to one of these is ever reported as possible.

mod follow;
mod shrink;
mod take;
mod wander;

pub(super) use follow::{follow, follow_exactly, steps_to_play};
pub(super) use shrink::shrink;
pub(super) use take::{Director, Sight};
pub(super) use wander::Wanderer;
