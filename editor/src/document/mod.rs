//! The JSON of one file, which may be broken, and the edits that can be made to it. Knows no window.

mod clipboard;
mod edit;
pub(crate) mod layout;
mod lookup;
mod outline;
mod patch;
pub(crate) mod paths;
pub(crate) mod pointer;
mod restructure;
mod states;
mod subject;

pub(crate) use clipboard::{DECLARATIONS, copy, declarations, mentions, meters};
pub(crate) use edit::Edit;
pub(crate) use lookup::{Lookup, Site, Target, alone};
pub(crate) use outline::{Outline, OutlineState, texts};
pub(crate) use patch::{Patch, identical};
pub(crate) use pointer::{Pointer, plain};
pub(crate) use restructure::Outcome;
pub(crate) use subject::Subject;
