//! Serde's complaints about the shape of a value, in a designer's words.

use std::fmt::{self, Display, Formatter};

use serde::de::{self, Expected, Unexpected};
use serde_json::Value;

use super::Synonym;
use crate::Problem;

pub(super) const UNKNOWN_KEY: &str = "unknown-key";

/// Why a pass over the document stopped.
#[derive(Debug)]
pub(super) enum Stop {
    /// The value being read is at fault.
    Fault(Box<Problem>),
    /// The object being read lacks this key.
    Missing(&'static str),
    /// The cause is noted, and the next pass will get further.
    Retry,
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Fault(Box::new(problem))
    }
}

impl Display for Stop {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fault(problem) => f.write_str(&problem.message),
            Self::Missing(key) => f.write_str(&missing_key(key).message),
            Self::Retry => f.write_str("something in here is not valid"),
        }
    }
}

impl std::error::Error for Stop {}

impl de::Error for Stop {
    fn custom<T: Display>(message: T) -> Self {
        Problem::error("bad-value", message.to_string()).remedy("correct this value").into()
    }

    fn invalid_type(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Bool(flag) => describe(&flag.into()),
            Unexpected::Unsigned(number) => describe(&number.into()),
            Unexpected::Signed(number) => describe(&number.into()),
            Unexpected::Float(number) => describe(&number.into()),
            Unexpected::Str(text) => describe(&text.into()),
            Unexpected::Unit => "null".to_owned(),
            Unexpected::Seq => "a list".to_owned(),
            Unexpected::Map => "an object".to_owned(),
            other => other.to_string(),
        };
        mismatch(&wanted.to_string(), &found).remedy(format!("write {wanted} here")).into()
    }

    fn invalid_value(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        Self::invalid_type(found, wanted)
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        unknown_choice(name, known, |_| None).into()
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        unknown_key(key, known, |_| None).into()
    }

    fn missing_field(key: &'static str) -> Self {
        Self::Missing(key)
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::String(text) if text.len() <= 60 => format!("the text {value}"),
        Value::String(_) => "text".to_owned(),
        Value::Array(items) => format!("a list of {}", items.len()),
        Value::Object(_) => "an object".to_owned(),
        Value::Number(_) => format!("the number {value}"),
        _ => value.to_string(),
    }
}

fn mismatch(wanted: &str, found: &str) -> Problem {
    Problem::error("wrong-type", format!("expected {wanted}, but found {found}"))
}

pub(super) fn wrong_type(wanted: &str, found: &Value) -> Problem {
    let is_quoted_scalar = |text: &str| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok();
    let remedy = match found {
        Value::Null => format!("write {wanted} here, or leave the key out"),
        Value::Array(_) => format!("write {wanted} here"),
        _ if wanted == "a list" => "put it in square brackets".to_owned(),
        Value::Bool(_) | Value::Number(_) if wanted == "text" => format!("write \"{found}\""),
        Value::String(text) if is_quoted_scalar(text) => format!("write {wanted}, without quotes"),
        _ => format!("write {wanted} here"),
    };
    mismatch(wanted, &describe(found)).remedy(remedy)
}

fn choices(known: &[&str]) -> String {
    known.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// Suggests a synonym or the nearest name, or else lists them all.
fn with_choices(problem: Problem, wrong: &str, known: &[&str], synonym: Synonym) -> Problem {
    if let Some(meant) = synonym(wrong).filter(|meant| known.contains(meant)) {
        return problem.offer(meant);
    }
    match problem.suggest(wrong, known) {
        problem if problem.fix.is_some() => problem,
        problem if known.is_empty() => problem.remedy("remove it"),
        problem => problem.remedy(format!("use one of {}", choices(known))),
    }
}

pub(super) fn unknown_key(key: &str, known: &[&str], synonym: Synonym) -> Problem {
    with_choices(Problem::error(UNKNOWN_KEY, format!("unknown key `{key}`")), key, known, synonym)
}

pub(super) fn unknown_choice(name: &str, known: &[&str], synonym: Synonym) -> Problem {
    let problem = Problem::error("unknown-choice", format!("`{name}` is not a choice here"));
    with_choices(problem, name, known, synonym)
}

pub(super) fn missing_key(key: &str) -> Problem {
    Problem::error("missing-key", format!("the key `{key}` is missing"))
        .remedy(format!("add \"{key}\" to this object"))
}
