//! What is known of values that the game has yet to choose.

mod range;
mod store;
mod zone;

pub(super) use range::{Kind, Range, Relation};
pub(super) use store::{Definition, Impossible, Store, Term};
pub(super) use zone::{NEVER, Stamp, Zone};
