//! Why the program stops early.

use std::fmt::Display;
use std::path::Path;

/// A message that starts with `error`, and the exit status that goes with it.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) message: String,
    pub(crate) status: u8,
}

impl Failure {
    /// Input that cannot be used.
    pub(crate) fn input(cause: impl Display) -> Self {
        Self { message: format!("error: {cause}"), status: 2 }
    }

    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::input(format_args!("{}: {cause}", path.display()))
    }

    /// Something that should have held did not.
    pub(crate) fn expectation(cause: impl Display) -> Self {
        Self { status: 1, ..Self::input(cause) }
    }
}

impl From<botchart::Problems> for Failure {
    fn from(problems: botchart::Problems) -> Self {
        Self { message: problems.to_string(), status: 2 }
    }
}

impl From<botchart::Problem> for Failure {
    fn from(problem: botchart::Problem) -> Self {
        Self { message: problem.to_string(), status: 2 }
    }
}
