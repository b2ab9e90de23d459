//! Writes a machine as SCXML, where that can behave the same.

mod content;
mod states;
mod transitions;
mod xml;

use std::collections::{HashMap, HashSet};

use crate::chart::{Chart, Place, Trigger};
use crate::json::Document;
use crate::{Machine, Origin, Problem, Problems, StateId, TransitionId, limits};

/// The machine as an SCXML document with an ECMAScript data model.
///
/// SCXML has no tick, so polled transitions wait for an event called `tick`. What SCXML cannot say at all is an error at its place
/// in the machine's files.
pub fn to_scxml(machine: &Machine) -> Result<String, Problems> {
    let chart = machine.chart();
    let names = chart.variables.iter().map(|variable| variable.name.as_str());
    let names = unique(names, |c| c.is_alphanumeric() || c == '_', &content::RESERVED);
    let mut writer = Writer {
        chart,
        ids: state_ids(chart),
        variables: chart.variables.iter().map(|variable| variable.place).zip(names).collect(),
        by_source: vec![Vec::new(); chart.states.len()],
        polls: chart.transitions.iter().any(|transition| transition.trigger == Trigger::Polled),
        problems: Vec::new(),
        terms: 0,
    };
    for transition in chart.transitions.iter().filter(|transition| transition.is_drawn) {
        writer.by_source[transition.source.index()].push(transition.id);
    }
    let document = writer.document();
    let mut problems = writer.problems;
    if problems.is_empty() {
        return Ok(format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{document}"));
    }
    for (file, text) in machine.files() {
        Document::parse(file, text)?.locate(&mut problems);
    }
    problems.sort_by(|a, b| {
        (&a.file, a.line, a.column, &a.message).cmp(&(&b.file, b.line, b.column, &b.message))
    });
    problems.dedup();
    Err(problems.into())
}

struct Writer<'a> {
    chart: &'a Chart,
    /// The id of each state.
    ids: Vec<String>,
    variables: HashMap<Place, String>,
    by_source: Vec<Vec<TransitionId>>,
    /// Whether any transition is polled.
    polls: bool,
    problems: Vec<Problem>,
    /// How many have been written. Named conditions are spelt out, which can multiply them.
    terms: usize,
}

impl Writer<'_> {
    fn id(&self, state: StateId) -> &str {
        &self.ids[state.index()]
    }

    fn id_list(&self, states: &[StateId]) -> String {
        states.iter().map(|&state| self.id(state)).collect::<Vec<_>>().join(" ")
    }

    /// Reports something that SCXML lacks, and returns the `None` that stands for it.
    fn refuse<T>(&mut self, origin: &Origin, what: &str, remedy: &str) -> Option<T> {
        if self.problems.len() < limits::PROBLEMS {
            self.problems.push(origin.place(
                Problem::error("export", format!("SCXML cannot express {what}")).remedy(remedy),
            ));
        }
        None
    }
}

/// A state's id is its name, or its path where several have that name.
fn state_ids(chart: &Chart) -> Vec<String> {
    let mut namesakes: HashMap<&str, usize> = HashMap::new();
    chart.states.iter().for_each(|state| *namesakes.entry(&state.name).or_default() += 1);
    // The root comes last, so that it takes no other state's name.
    let wishes = chart.states[1..]
        .iter()
        .map(|state| if namesakes[state.name.as_str()] == 1 { &state.name } else { &state.path });
    let mut ids = unique(
        wishes.map(String::as_str).chain(["root"]),
        |c| c.is_alphanumeric() || "_-.".contains(c),
        &[],
    );
    ids.rotate_right(1);
    ids
}

/// Different names that start with a letter or `_`, and have only characters that `fit`.
fn unique<'a>(
    wishes: impl Iterator<Item = &'a str>,
    fit: fn(char) -> bool,
    reserved: &[&str],
) -> Vec<String> {
    let mut taken: HashSet<String> = reserved.iter().map(|&name| name.to_owned()).collect();
    let name = |(index, wish): (usize, &str)| {
        let start =
            if wish.starts_with(|c: char| c.is_alphabetic() || c == '_') { "" } else { "_" };
        let mut name = format!("{start}{}", wish.replace(|c| !fit(c), "_"));
        while !taken.insert(name.clone()) {
            name = format!("{name}_{index}");
        }
        name
    };
    wishes.enumerate().map(name).collect()
}
