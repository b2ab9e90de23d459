//! Places in the files of a machine.

use std::fmt::Display;
use std::sync::Arc;

use crate::{Problem, json};

/// Where something is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Origin {
    /// The file, by the name under which it was read.
    pub file: Arc<str>,
    /// The JSON pointer in that file, such as `/root/states/0`.
    pub pointer: String,
}

impl Origin {
    /// The place at `pointer` in `file`.
    pub fn new(file: impl Into<Arc<str>>, pointer: impl Into<String>) -> Origin {
        Origin { file: file.into(), pointer: pointer.into() }
    }

    /// The place of a key or an index inside this one.
    pub(crate) fn join(&self, key: impl Display) -> Origin {
        Origin { file: self.file.clone(), pointer: json::pointer(&self.pointer, key) }
    }

    /// Puts `problem` here.
    pub(crate) fn place(&self, problem: Problem) -> Problem {
        problem.in_file(&*self.file).at(self.pointer.clone())
    }
}
