//! A match in a file: JSON Lines that are only ever added to, so that a crash costs at most the last second.

mod reader;
#[cfg(test)]
mod tests;
mod writer;

use botchart::files::Kind;
use botchart_sandbox::{Command, Files, Input, TICK_RATE};
pub(crate) use reader::{Hashes, Recording};
use serde::{Deserialize, Serialize};
pub(crate) use writer::Recorder;

const FORMAT: u32 = 2;
const KIND: &str = "recording";
/// In ticks: a week.
pub(crate) const LONGEST_MATCH: u64 = 7 * 24 * 3600 * TICK_RATE as u64;

/// What `--record` may replace. Its first line may be far longer than what is looked at, so it is not parsed.
pub(crate) const FILE_KIND: Kind = Kind {
    name: "a recording",
    matches: |text| {
        let start: String = text.chars().take(64).filter(|c| !c.is_whitespace()).collect();
        start.starts_with('{') && start.contains(&format!("\"kind\":\"{KIND}\",\"sandbox\""))
    },
};

/// The first line.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    format: u32,
    kind: String,
    /// The sandbox's version.
    sandbox: String,
    /// Its [`EDITION`](botchart_sandbox::EDITION), which format 1 lacks.
    edition: Option<u32>,
    seed: u64,
    files: Files,
}

/// Each later line.
#[derive(Serialize, Deserialize)]
struct Line {
    tick: u64,
    #[serde(flatten)]
    entry: Entry,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    Inputs(Vec<Input>),
    Command(Command),
    /// The scenario file, and those other files that changed.
    Reload(Files),
    /// The world's hash right after the step.
    Hash(String),
    /// The world's hash when the match was closed. A run that was left for a what-if has none.
    End(Option<String>),
}

/// Sixteen hexadecimal digits, since many JSON readers round numbers of 64 bits.
pub(crate) fn hash_text(hash: u64) -> String {
    format!("{hash:016x}")
}
