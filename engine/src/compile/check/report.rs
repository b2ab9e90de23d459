//! What every pass writes to: problems, the budget of work, and the uses of names.

use super::Purpose;
use super::reference::Uses;
use crate::base::limits;
use crate::document::model::{Key, Object, Position, violations};
use crate::{Origin, Problem, Text};

pub(super) struct Report {
    pub problems: Vec<Problem>,
    pub uses: Uses,
    /// Whether a file is missing, so that an unknown name is likely one of its own.
    pub is_incomplete: bool,
    /// The name of the main file.
    machine: String,
    /// Whether its text counts against the limit on what a game passes in.
    is_foreign: bool,
    parts: usize,
    has_given_up: bool,
}

impl Report {
    pub(super) fn new(machine: &str, purpose: Purpose) -> Report {
        Report {
            problems: Vec::new(),
            uses: Uses::new(purpose == Purpose::Review),
            is_incomplete: false,
            machine: machine.to_owned(),
            is_foreign: matches!(purpose, Purpose::Restore | Purpose::Query(_)),
            parts: 0,
            has_given_up: false,
        }
    }

    pub(super) fn add(&mut self, at: &Origin, problem: Problem) {
        if self.has_given_up {
            return;
        }
        self.problems.push(at.place(problem));
        // Repeats from files that are used several times are dropped later, hence the margin.
        self.has_given_up = self.problems.len() >= 4 * limits::PROBLEMS
            && self.problems.iter().any(Problem::is_error);
    }

    pub(super) fn error(
        &mut self,
        at: &Origin,
        code: &'static str,
        message: impl Into<String>,
        remedy: &str,
    ) {
        self.add(at, Problem::error(code, message).remedy(remedy));
    }

    /// Reports an error, and returns the `None` that stands for its result.
    pub(super) fn fail<T>(
        &mut self,
        at: &Origin,
        code: &'static str,
        message: impl Into<String>,
        remedy: &str,
    ) -> Option<T> {
        self.error(at, code, message, remedy);
        None
    }

    /// Reports an unknown name, unless a file that may declare it is missing.
    pub(super) fn unknown<T>(&mut self, at: &Origin, problem: Problem) -> Option<T> {
        if !self.is_incomplete {
            self.add(at, problem);
        }
        None
    }

    /// Reports each key of the record at `at` that the table's rules refuse or miss.
    pub(super) fn check_keys(&mut self, object: &dyn Object, position: Position, at: &Origin) {
        for (key, problem) in violations(object, position) {
            self.add(&key.map_or_else(|| at.clone(), |key| at.join(key)), problem);
        }
    }

    pub(super) fn check_range(&mut self, key: &Key, number: f32, at: &Origin) -> Option<()> {
        let Some(problem) = key.out_of_range(number) else { return Some(()) };
        self.add(at, problem);
        None
    }

    /// Among how many names a misspelt one is looked for. A file full of errors gets suggestions only for the first.
    pub(super) fn suggestion_limit(&self) -> usize {
        if self.problems.len() < 200 { usize::MAX } else { 0 }
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.has_given_up
    }

    /// Reports that the machine is past a limit, and stops all further work.
    pub(super) fn give_up<T>(&mut self, at: &Origin, limit: String) -> Option<T> {
        let remedy = "make it smaller; each use of a sub-machine or a tree counts in full";
        let message = format!("the machine {} is past the limit of {limit}", self.machine);
        self.error(at, "limit", message, remedy);
        self.has_given_up = true;
        None
    }

    /// Counts work against the budget that keeps files which multiply each other from running away.
    pub(super) fn spend(&mut self, at: &Origin, parts: usize) -> Option<()> {
        self.parts += parts + at.pointer.len() / 128;
        if self.parts > limits::PARTS {
            let limit = format!("{} declarations, transitions and terms", limits::PARTS);
            return self.give_up(at, limit);
        }
        (!self.has_given_up).then_some(())
    }

    pub(super) fn intern(&mut self, text: &str, at: &Origin) -> Text {
        let interned = if self.is_foreign { Text::new(text) } else { Text::declared(text) };
        if interned.is_refused() {
            self.give_up::<()>(at, Text::describe_limit());
        }
        interned
    }
}
