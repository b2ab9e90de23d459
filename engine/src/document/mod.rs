//! From text to a document: where files come from, JSON with places, the table of keys, and the syntax of expressions.

pub(crate) mod embedded;
#[cfg(feature = "files")]
pub mod files;
pub mod format;
pub mod json;
pub(crate) mod model;
pub mod paths;
pub(crate) mod sources;
pub mod syntax;

/// How the file of a recording starts.
pub(crate) const RECORDING_MARK: &str = "botchart recording\n";
