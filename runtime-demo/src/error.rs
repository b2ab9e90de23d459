use std::fmt;

/// Why a file or a command cannot be used, as text for the user: each problem starts with `error` and names its place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self(format!("error: {cause}"))
    }

    pub(crate) fn in_file(file: &str, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("{file}: {cause}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
