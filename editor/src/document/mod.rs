//! The edits that can be made to the JSON of one file, which may be broken. Knows no window.

mod clipboard;
mod edit;
pub(crate) mod layout;
mod patch;
pub(crate) mod pointer;
mod restructure;
mod states;
mod subject;

pub(crate) use clipboard::copy;
pub(crate) use edit::Edit;
pub(crate) use patch::{Patch, identical};
pub(crate) use pointer::plain;
pub(crate) use restructure::Outcome;
pub(crate) use subject::Subject;

/// Resolves a document's paths among the files around the one that is edited.
pub(crate) type Resolver<'a> = &'a dyn Fn(&serde_json::Value) -> botchart::outline::ResolvedOutline;
