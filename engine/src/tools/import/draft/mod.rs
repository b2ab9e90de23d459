//! A machine in the making, whose states refer to each other by number.

mod code;
mod declarations;
mod names;
mod states;
mod write;

use std::collections::HashMap;

use crate::Problem;
use crate::base::limits;
use crate::document::json::{self, Document};

pub(super) use code::Code;
pub(super) use declarations::{Declarations, Provided};
pub(super) use names::Names;
pub(super) use states::{Kind, ROOT, State, Transition};

/// Where something stands in the original.
#[derive(Clone)]
pub(super) enum Place {
    Byte(usize),
    Pointer(String),
}

#[derive(Clone)]
pub(super) struct Draft {
    pub name: String,
    /// In document order.
    pub states: Vec<State>,
    pub declarations: Declarations,
    by_parent: HashMap<(usize, String), usize>,
    namesakes: HashMap<String, usize>,
    problems: Vec<(Place, Problem)>,
    errors: usize,
    /// The warnings that were left out because there are too many.
    unlisted: usize,
}

impl Draft {
    /// A draft with only the root. `text` is the original, whose words no invented name may take.
    pub(super) fn new(name: &str, text: &str, place: Place) -> Draft {
        Draft {
            name: name.to_owned(),
            states: vec![State::new(String::new(), None, Kind::Plain, place)],
            declarations: Declarations::new(Names::avoiding(text)),
            by_parent: HashMap::new(),
            namesakes: HashMap::new(),
            problems: Vec::new(),
            errors: 0,
            unlisted: 0,
        }
    }

    pub(super) fn report(&mut self, place: &Place, problem: Problem) {
        self.errors += usize::from(problem.is_error());
        let rank = if problem.is_error() { self.errors } else { self.problems.len() };
        if rank <= 10 * limits::PROBLEMS {
            self.problems.push((place.clone(), problem));
        } else {
            self.unlisted += 1;
        }
    }

    pub(super) fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether there are more errors than anyone reads, so that a suggestion is not worth the search.
    pub(super) fn has_many_errors(&self) -> bool {
        self.errors > 50
    }

    /// Reports what stops the import, and returns the `None` that stands for its result.
    pub(super) fn error<T>(
        &mut self,
        place: &Place,
        message: impl Into<String>,
        remedy: &str,
    ) -> Option<T> {
        self.report(place, Problem::error("import", message).remedy(remedy));
        None
    }

    /// Reports a part that is not carried over as it stood.
    pub(super) fn warn(
        &mut self,
        place: &Place,
        message: impl Into<String>,
        outcome: impl Into<String>,
    ) {
        self.report(place, Problem::warning("import", message).remedy(outcome));
    }

    /// Reports a name that had to change.
    pub(super) fn warn_if_respelled(&mut self, place: &Place, original: &str, name: &str) {
        if name != original {
            let message = format!("the name `{}` cannot be used as it is", excerpt(original));
            self.report(
                place,
                Problem::warning("respelled", message).remedy(format!("it is now `{name}`")),
            );
        }
    }

    /// The machine, and the problems with their lines in `text`. `document` is that text, if it is JSON.
    pub(super) fn finish(
        mut self,
        text: &str,
        document: Option<&Document>,
    ) -> (serde_json::Value, Vec<Problem>) {
        let machine = if self.errors == 0 { self.write_checked() } else { serde_json::Value::Null };
        let (places, mut problems): (Vec<_>, Vec<_>) = self.problems.into_iter().unzip();
        let mut by_byte = Vec::new();
        for (place, problem) in places.into_iter().zip(&mut problems) {
            match place {
                Place::Byte(offset) => by_byte.push((offset, problem)),
                Place::Pointer(pointer) => problem.pointer = pointer,
            }
        }
        json::set_lines(text, by_byte);
        document.inspect(|document| document.locate(&mut problems));
        if self.unlisted > 0 {
            problems.push(Problem::warning(
                "import",
                format!("{} more problems are not listed", self.unlisted),
            ));
        }
        (machine, problems)
    }
}

/// The start of some text of the original, on one line.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 80;
    let line = text.split_whitespace().take(LONGEST).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}
