//! What needs the engine's checker and more than one file: problems, names, uses and refactoring. Knows no window.

mod complete;
pub(crate) mod extract;
mod fix;
mod lexical;
pub(crate) mod rename;
mod review;
pub(crate) mod templates;
mod uses;
mod vocabulary;

pub(crate) use complete::{Completion, Language, Scope};
pub(crate) use fix::fixes;
pub(crate) use review::{Review, Reviewer};
pub(crate) use uses::{Project, Use};
pub(crate) use vocabulary::Vocabulary;
