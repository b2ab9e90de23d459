//! Printing. A reader that has gone away, as `head` does, is no reason to panic.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};

use indicatif::{ProgressBar, ProgressStyle};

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

/// A bar on a terminal, and nothing elsewhere.
pub(crate) fn progress(length: u64, unit: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{eta}} left");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(length).with_style(style)
}

/// A user's name for something, as the start of a file's name that every system takes.
pub(crate) fn file_stem(name: &str) -> String {
    name.chars().take(50).map(|it| if it.is_alphanumeric() { it } else { '-' }).collect()
}
