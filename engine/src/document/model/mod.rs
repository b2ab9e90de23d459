//! A machine file as it is written. Nothing here is checked beyond its shape.

mod key;
mod kinds;
mod rule;
#[cfg(feature = "schema")]
mod schema;
mod shorthand;
mod table;
mod write;

pub use key::{Content, Key, Shape, key_at, synonym};
#[cfg(feature = "import")]
pub(crate) use kinds::is_xstate;
pub use kinds::{is_machine_file, is_scenario};
pub(crate) use kinds::{refusal, with_example};
pub(crate) use rule::{Given, Object, Position, violations};
#[cfg(feature = "schema")]
pub use schema::schema;
pub(crate) use shorthand::{Fields, Formula, Names, Need, Step};
pub use table::Record;
pub(crate) use table::*;
pub use write::to_text;

/// The version of the format that this build reads and writes.
pub(crate) const FORMAT: u64 = 1;
