//! Printing. A reader that has gone away, as `head` does, is no reason to panic.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};

/// A line of the result.
pub(crate) fn say(line: impl Display) {
    writeln!(stdout(), "{line}").ok();
}

/// A message that already starts with `error` or `warning`.
pub(crate) fn complain(message: impl Display) {
    writeln!(stderr(), "{}", message.to_string().trim_end()).ok();
}

pub(crate) fn warn(cause: impl Display) {
    complain(format_args!("warning: {cause}"));
}
