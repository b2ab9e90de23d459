//! Writes a machine as SCXML, where that can behave the same.

mod content;
mod names;
mod states;
mod transitions;
mod xml;

use std::collections::{BTreeSet, HashMap};

use crate::base::limits;
use crate::compile::chart::{Chart, StateIndex, TransitionIndex, Trigger};
use crate::document::json::Document;
use crate::{Machine, Origin, Problem, Problems, Text};
use names::Names;

/// The machine as an SCXML document with an ECMAScript data model.
///
/// SCXML has no tick, so polled transitions wait for an event called `tick`. What SCXML cannot say at all is an error at its place
/// in the machine's files.
pub fn to_scxml(machine: &Machine) -> Result<String, Problems> {
    // A `<cancel>` has to name sends that come after it, so a first draft finds their ids.
    let mut draft = Writer::new(machine.chart());
    draft.document();
    let mut writer = Writer { all_sends: draft.sends, ..Writer::new(machine.chart()) };
    writer.check_priority();
    writer.check_teams();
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
    names: Names,
    /// The names of all events that can occur in the SCXML, but for those of timers.
    events: BTreeSet<String>,
    /// The ids of the `<send>` elements that have been written for each `as`. XML lets no two share one.
    sends: HashMap<Text, Vec<String>>,
    /// The same for the whole document.
    all_sends: HashMap<Text, Vec<String>>,
    by_source: Vec<Vec<TransitionIndex>>,
    /// Whether any transition is polled.
    polls: bool,
    problems: Vec<Problem>,
    /// How many have been written. Named conditions are spelt out, which can multiply them.
    terms: usize,
}

impl<'a> Writer<'a> {
    fn new(chart: &'a Chart) -> Writer<'a> {
        let names = Names::of(chart);
        let declared = chart.events[..chart.declared_events].iter().map(|event| event.name.clone());
        let parents = chart.states.iter().filter(|state| !state.children.is_empty());
        let done = parents.map(|state| format!("done.state.{}", names.states[state.id.index()]));
        let mut by_source = vec![Vec::new(); chart.states.len()];
        for transition in chart.transitions.iter().filter(|transition| transition.is_drawn) {
            by_source[transition.source.index()].push(transition.id);
        }
        Writer {
            chart,
            events: declared.chain(done).chain(["error.execution".to_owned()]).collect(),
            names,
            sends: HashMap::new(),
            all_sends: HashMap::new(),
            by_source,
            polls: chart.transitions.iter().any(|transition| transition.trigger == Trigger::Polled),
            problems: Vec::new(),
            terms: 0,
        }
    }

    fn check_teams(&mut self) {
        let chart = self.chart;
        let queries = chart.queries.iter().map(|query| (query.origin.clone(), "a query"));
        let claims =
            chart.claims.iter().map(|it| (chart.state(it.state).origin.join("claim"), "a token"));
        let shared = chart.variables.iter().filter(|variable| variable.shared.is_some());
        let shared = shared.map(|variable| (variable.origin.join("shared"), "a shared variable"));
        for (origin, what) in queries.chain(claims).chain(shared) {
            self.refuse::<()>(&origin, what, "export a machine without it");
        }
    }

    fn id(&self, state: StateIndex) -> &str {
        &self.names.states[state.index()]
    }

    fn id_list(&self, states: &[StateIndex]) -> String {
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
