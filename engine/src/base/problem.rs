//! What is wrong with a file, where, and what to do about it.

use std::fmt::{self, Debug, Display, Formatter};
use std::ops::{Deref, DerefMut, Range};

/// Whether a problem stops a file from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The file cannot be used.
    Error,
    /// The file loads, but probably does not do what was meant.
    Warning,
}

/// One fault, with its place and its remedy.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Error or warning.
    pub severity: Severity,
    /// The kind of fault, such as `unknown-key`.
    pub code: &'static str,
    /// The file's name, or empty.
    pub file: String,
    /// The line, from 1; 0 when there is none.
    pub line: u32,
    /// The column in characters, from 1; 0 when there is none.
    pub column: u32,
    /// The JSON pointer of the value at fault.
    pub pointer: String,
    /// The bytes at fault inside the string at `pointer`.
    pub span: Option<Range<usize>>,
    /// The cause.
    pub message: String,
    /// What to do about it.
    pub remedy: String,
    /// Text that replaces `span`, or else the key or string at `pointer`.
    pub fix: Option<String>,
    /// The text of a script that shows the fault, or empty.
    pub script: String,
}

impl Problem {
    /// A fault that stops the file from loading.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            file: String::new(),
            line: 0,
            column: 0,
            pointer: String::new(),
            span: None,
            message: message.into(),
            remedy: String::new(),
            fix: None,
            script: String::new(),
        }
    }

    /// A likely mistake in a file that still loads.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    /// Adds advice, after any that is there.
    #[must_use]
    pub fn remedy(mut self, text: impl Into<String>) -> Self {
        self.remedy = join(&self.remedy, &text.into());
        self
    }

    /// Sets the JSON pointer.
    #[must_use]
    pub fn at(mut self, pointer: impl Into<String>) -> Self {
        self.pointer = pointer.into();
        self
    }

    /// Narrows the place to some bytes of the string at the pointer.
    #[must_use]
    pub fn span(mut self, range: Range<usize>) -> Self {
        self.span = Some(range);
        self
    }

    /// Names the file.
    #[must_use]
    pub fn in_file(mut self, name: impl Into<String>) -> Self {
        self.file = name.into();
        self
    }

    /// Offers the candidate nearest to `wrong` as the fix, if one is near.
    #[must_use]
    pub fn suggest(
        self,
        wrong: &str,
        candidates: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        match nearest(wrong, candidates) {
            Some(near) => self.offer(&near),
            None => self,
        }
    }

    pub(crate) fn offer(mut self, fix: &str) -> Self {
        self.remedy = join(&format!("did you mean `{fix}`?"), &self.remedy);
        self.fix = Some(fix.to_owned());
        self
    }

    /// Whether it stops the file from loading.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

fn join(first: &str, second: &str) -> String {
    match (first, second) {
        ("", only) | (only, "") => only.to_owned(),
        _ if first.ends_with('?') => format!("{first} If not, {second}"),
        _ => format!("{first}; {second}"),
    }
}

/// The candidate that `wrong` is most likely a slip for.
fn nearest(wrong: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    const LONGEST_NAME: usize = 100;
    const MOST_COMPARISONS: usize = 1000;
    let length = wrong.chars().count();
    if length == 0 || length > LONGEST_NAME {
        return None;
    }
    let slips = ((length + 1) / 3).min(3);
    let lower = wrong.to_lowercase();
    let distance = |name: &str| strsim::osa_distance(&lower, &name.to_lowercase());
    candidates
        .into_iter()
        .take(20 * MOST_COMPARISONS)
        .filter(|name| name.as_ref() != wrong)
        .filter(|name| name.as_ref().chars().count().abs_diff(length) <= slips)
        .take(MOST_COMPARISONS)
        .map(|name| (distance(name.as_ref()), name))
        .filter(|(distance, _)| *distance <= slips)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| name.as_ref().to_owned())
}

/// Users' text on one line of bounded length, with nothing in it that a terminal would obey.
struct Plain<'a>(&'a str);

impl Display for Plain<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 1000;
        let mut chars = self.0.chars();
        for c in chars.by_ref().take(LONGEST) {
            if c.is_control() { write!(f, "{}", c.escape_default())? } else { write!(f, "{c}")? }
        }
        if chars.next().is_some() { f.write_str("...") } else { Ok(()) }
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_error() { "error: " } else { "warning: " })?;
        match (Plain(&self.file), self.line) {
            (Plain(""), 0) => {}
            (Plain(""), line) => write!(f, "line {line}, column {}: ", self.column)?,
            (file, 0) => write!(f, "{file}: ")?,
            (file, line) => write!(f, "{file}:{line}:{}: ", self.column)?,
        }
        write!(f, "{}", Plain(&self.message))?;
        if !self.is_error() {
            write!(f, " [{}]", self.code)?;
        }
        if !self.remedy.is_empty() {
            write!(f, "\n  {}", Plain(&self.remedy))?;
        }
        const LINES: usize = 30;
        self.script.lines().take(LINES).try_for_each(|line| write!(f, "\n    {}", Plain(line)))?;
        if self.script.lines().nth(LINES).is_some() { f.write_str("\n    ...") } else { Ok(()) }
    }
}

impl Debug for Problem {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Problem {}

/// All that is wrong with a file. It prints the first 50, errors before warnings.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Problems(Vec<Problem>);

impl Problems {
    /// Whether any of them stops the file from loading.
    pub fn has_errors(&self) -> bool {
        self.iter().any(Problem::is_error)
    }

    /// Adds one.
    pub fn push(&mut self, problem: Problem) {
        self.0.push(problem);
    }
}

impl Deref for Problems {
    type Target = [Problem];
    fn deref(&self) -> &[Problem] {
        &self.0
    }
}

impl DerefMut for Problems {
    fn deref_mut(&mut self) -> &mut [Problem] {
        &mut self.0
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl From<Vec<Problem>> for Problems {
    fn from(problems: Vec<Problem>) -> Self {
        Self(problems)
    }
}

impl From<Problems> for Vec<Problem> {
    fn from(problems: Problems) -> Self {
        problems.0
    }
}

impl FromIterator<Problem> for Problems {
    fn from_iter<I: IntoIterator<Item = Problem>>(problems: I) -> Self {
        Self(problems.into_iter().collect())
    }
}

impl Extend<Problem> for Problems {
    fn extend<I: IntoIterator<Item = Problem>>(&mut self, problems: I) {
        self.0.extend(problems);
    }
}

impl IntoIterator for Problems {
    type Item = Problem;
    type IntoIter = std::vec::IntoIter<Problem>;
    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Problems {
    type Item = &'a Problem;
    type IntoIter = std::slice::Iter<'a, Problem>;
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl Display for Problems {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 50;
        let errors = self.iter().filter(|problem| problem.is_error());
        let warnings = self.iter().filter(|problem| !problem.is_error());
        for (index, problem) in errors.chain(warnings).take(SHOWN).enumerate() {
            write!(f, "{}{problem}", if index == 0 { "" } else { "\n" })?;
        }
        if self.len() > SHOWN {
            write!(f, "\nwarning: {} more problems are not shown", self.len() - SHOWN)?;
        }
        Ok(())
    }
}

impl Debug for Problems {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Problems {}
