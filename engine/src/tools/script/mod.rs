//! Scripts: inputs, events and expectations in JSON Lines, which unit-test a bot without a game.
//!
//! ```
//! use botchart::script::{Options, Outcome, Script};
//!
//! let door = botchart::Machine::from_json(
//!     r#"{ "format": 1, "name": "door", "root": { "states": [
//!         { "name": "open", "transitions": [{ "after": 1, "to": "shut" }] }, { "name": "shut" }
//!     ] } }"#,
//! )?;
//! let script = Script::parse("door.jsonl", r#"{"ticks": 10, "expect": {"active": ["shut"]}}"#)?;
//! assert_eq!(script.play(&door, &[], &Options::default()).outcome, Outcome::Passed);
//! # Ok::<(), botchart::Problems>(())
//! ```

mod answers;
mod expect;
mod game;
mod line;
mod peers;
mod play;
mod rehearsal;
mod stage;
mod values;

use std::fmt;

use crate::base::limits;
use crate::document::json::{self, Document};
use crate::{Problem, Problems};
pub use game::Call;
pub use line::{Ending, Expect, Line};
pub use play::{Moment, Options, Outcome, Report};
pub(crate) use rehearsal::Rehearsal;
pub use stage::Stage;
pub(crate) use values::write_value;

const ONE_A_LINE: &str =
    "a script has one whole object on each line, with no commas or brackets around them";
const MOST_LINES: usize = 250_000;
const MOST_VALUES: usize = 2_000_000;

/// A script. It prints as the text of its file.
#[derive(Clone, Debug)]
pub struct Script {
    file: String,
    lines: Vec<Line>,
    /// The number and text of each of `lines`.
    written: Vec<(u32, String)>,
}

impl Script {
    /// Reads a script. `file` names it in problems, and is what `reload` is relative to.
    pub fn parse(file: &str, text: &str) -> Result<Self, Problems> {
        let mut script = Self::new(file, []);
        let mut problems = Problems::default();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let numbered = (1..).zip(text.split(['\n', '\r']));
        let mut values = 0;
        for (number, text) in numbered.filter(|(_, text)| !text.trim().is_empty()) {
            if script.lines.len() >= MOST_LINES || values > MOST_VALUES {
                let message = format!(
                    "the script is past the limit of {MOST_LINES} lines or {MOST_VALUES} values"
                );
                let problem = Problem::error("limit", message).remedy("split it up").in_file(file);
                return Err(Problem { line: number, column: 1, ..problem }.into());
            }
            // After a broken line, such as a comment, this may be the one that was meant to be first.
            let may_spawn = script.lines.is_empty() || !problems.is_empty();
            let (line, found) = read_line(file, text, may_spawn, &mut values);
            problems.extend(found.into_iter().map(|problem| Problem { line: number, ..problem }));
            if problems.len() >= limits::PROBLEMS {
                break;
            }
            script.lines.push(line.unwrap_or_default());
            script.written.push((number, text.to_owned()));
        }
        if problems.is_empty() { Ok(script) } else { Err(problems) }
    }

    /// Makes a script out of lines.
    pub fn new(file: &str, lines: impl IntoIterator<Item = Line>) -> Self {
        let lines: Vec<Line> = lines.into_iter().collect();
        let write = |line| json::format_line(&serde_json::to_value(line).unwrap_or_default());
        let written = (1..).zip(lines.iter().map(write)).collect();
        Self { file: file.to_owned(), lines, written }
    }

    /// Its lines, without the blank ones.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// Gives a problem that points into line `index` its place in the file.
    fn locate(&self, index: usize, mut problem: Problem) -> Problem {
        let Some((number, text)) = self.written.get(index) else { return problem };
        if problem.file.is_empty()
            && let Ok(line) = Document::parse(&self.file, text)
        {
            line.locate(std::slice::from_mut(&mut problem));
            problem.line = *number;
        }
        problem
    }
}

fn read_line(
    file: &str,
    text: &str,
    may_spawn: bool,
    values: &mut usize,
) -> (Option<Line>, Vec<Problem>) {
    let document = match Document::parse(file, text) {
        Ok(document) => document,
        Err(problems) => {
            let is_cut = !(text.trim_start().starts_with('{') && text.trim_end().ends_with('}'));
            let advise = |problem: Problem| match problem.code {
                "syntax" if is_cut => Problem { remedy: ONE_A_LINE.into(), ..problem },
                _ => problem,
            };
            return (None, problems.into_iter().map(advise).collect());
        }
    };
    *values += document.size();
    let (line, mut problems) = document.read::<Line>(crate::document::model::synonym);
    if let Some(key) = line.as_ref().and_then(Line::opening_key).filter(|_| !may_spawn) {
        let problem = Problem::error("late-spawn", format!("only the first line can have `{key}`"));
        let remedy = if key == "spawn" { "use `set` here" } else { "move it there" };
        problems.push(problem.remedy(remedy).at(format!("/{key}")));
        document.locate(&mut problems);
    }
    (line, problems)
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.written.iter().try_for_each(|(_, text)| writeln!(f, "{text}"))
    }
}
