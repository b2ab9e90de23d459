use std::fmt;

use botchart::{Problem, Problems};

/// Why a file or a command cannot be used. Each problem prints with `error`, its place and its cause.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Problems);

impl Error {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Problem::error("sandbox", cause).into()
    }

    /// The problems, one by one.
    pub fn problems(&self) -> &Problems {
        &self.0
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self(problem.into())
    }
}

impl From<Problems> for Error {
    fn from(problems: Problems) -> Self {
        Self(problems)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}
