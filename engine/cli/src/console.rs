//! What the command prints, and how it ends.

use std::fmt::Display;
use std::io::{self, Write};

use botchart::Problems;
use botchart::script::Outcome;

/// The exit status, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Fine = 0,
    Failed = 1,
    Unusable = 2,
}

impl From<Outcome> for Status {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Passed => Self::Fine,
            Outcome::Failed => Self::Failed,
            Outcome::Unusable => Self::Unusable,
        }
    }
}

/// Prints a line of the result. A reader that has left, such as `head`, does not change the status.
pub(crate) fn say(line: impl Display) {
    if let Err(error) = writeln!(io::stdout(), "{line}")
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        writeln!(io::stderr(), "error: cannot write the output: {error}").ok();
        std::process::exit(Status::Unusable as i32);
    }
}

/// Prints a whole file as the result.
pub(crate) fn print(text: &str) -> Status {
    say(text.trim_end());
    Status::Fine
}

/// Prints problems, and returns the status of input that has them.
pub(crate) fn report(problems: &Problems) -> Status {
    if !problems.is_empty() {
        io::stderr().write_all(format!("{problems}\n").as_bytes()).ok();
    }
    if problems.has_errors() { Status::Unusable } else { Status::Fine }
}

/// Users' text with nothing in it that a terminal would obey.
pub(crate) fn plain(text: impl Display) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.to_string().chars().map(escape).collect()
}

/// `1 file`, `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
