//! Tells which problems only follow from a value that could not be read.

use std::collections::BTreeSet;

use super::units::Units;
use crate::Problem;
use crate::document::json;

/// The places where reading met a fault and went on without the value.
pub(super) struct Misread(BTreeSet<(String, String)>);

impl Misread {
    pub(super) fn new(problems: &[Problem]) -> Misread {
        let faults =
            problems.iter().filter(|problem| matches!(problem.code, "missing-key" | "wrong-type"));
        Misread(faults.map(|problem| (problem.file.clone(), problem.pointer.clone())).collect())
    }

    /// Whether `problem` follows from such a fault, and will go with it.
    pub(super) fn explains(&self, problem: &Problem, units: &Units) -> bool {
        let has = |pointer: &str| self.0.contains(&(problem.file.clone(), pointer.to_owned()));
        let Some(file) = (!self.0.is_empty()).then(|| units.json(&problem.file)).flatten() else {
            return false;
        };
        let Some(value) = file.pointer(&problem.pointer) else {
            return problem.pointer.rsplit_once('/').is_some_and(|(parent, _)| has(parent));
        };
        let sections: &[&str] = match problem.code {
            "unknown-name" => &["/vars", "/conditions"],
            "unknown-event" => &["/events"],
            _ => &[],
        };
        let name = value.as_str().zip(problem.span.clone()).and_then(|(text, span)| text.get(span));
        let was_lost = |section: &&str| {
            has(section) || name.is_some_and(|name| has(&json::pointer(section, name)))
        };
        (has(&problem.pointer) && !value.is_object()) || sections.iter().any(was_lost)
    }
}
