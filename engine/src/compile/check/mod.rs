//! Turns files into a [`Chart`], and reports every problem on the way.
//!
//! Three passes each take what the one before returns: [`resolve`], [`typing`] and [`lower`]. Each goes on after an error, so that one
//! run finds them all.

mod allow;
mod emit;
mod graph;
mod lower;
mod misread;
mod notes;
mod reference;
mod report;
mod resolve;
mod typing;
mod units;
mod wildcards;

use std::collections::{BTreeSet, HashSet};

use crate::base::limits;
use crate::compile::chart::{Chart, ExprId, TransitionIndex};
use crate::document::model;
use crate::{Origin, Problem, Sources, Type, Variable};
pub(crate) use graph::reachable;
use lower::Lowered;
use misread::Misread;
pub(crate) use notes::Notes;
pub use reference::{Reference, ReferenceKind};
use report::Report;
pub use resolve::StatePaths;
use units::Units;
pub(crate) use wildcards::Wildcards;

/// What the passes made of a file and those that it uses.
#[derive(Default)]
pub(crate) struct Built {
    /// Unless there are errors or the file is a library.
    pub chart: Option<Chart>,
    pub query: Option<ExprId>,
    pub variables: Vec<Variable>,
    pub references: Vec<Reference>,
    pub types: Vec<(Origin, Type)>,
    pub notes: Notes,
    /// Not yet sifted or located.
    problems: Vec<Problem>,
    units: Units,
}

/// Who asks, which decides what is kept besides the chart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose<'a> {
    /// A game, which needs nothing more.
    Run,
    /// A snapshot, whose text counts against the limit on what a game passes in.
    Restore,
    /// A guard to type as one more named condition of the machine.
    Query(&'a str),
    /// An editor or the analysis, which need the references, the types and the guards.
    Review,
}

impl Built {
    pub(crate) fn new(name: &str, sources: &dyn Sources, purpose: Purpose) -> Built {
        let (units, mut problems) = Units::load(name, sources);
        let Some(main) = units.main() else {
            return Built { problems, units, ..Built::default() };
        };
        let query = if let Purpose::Query(guard) = purpose { Some(guard) } else { None };
        let mut report = Report::new(name, purpose);

        let resolved = resolve::resolve(&units, main, &mut report);
        let checked = typing::check(resolved, query, &mut report);
        let Lowered { chart, query, notes } = lower::lower(checked, &mut report);

        let (Report { problems: found, uses, .. }, misread) = (report, Misread::new(&problems));
        problems.extend(found.into_iter().filter(|problem| !misread.explains(problem, &units)));
        let can_run = !main.is_library() && !problems.iter().any(Problem::is_error);
        Built {
            variables: chart.variables.clone(),
            chart: can_run.then_some(chart),
            query,
            references: without_repeats(uses.references, Clone::clone),
            types: without_repeats(uses.types, |typed| typed.0.clone()),
            notes: Notes { file: main.origin.clone(), ..notes },
            problems,
            units,
        }
    }

    /// The file that was asked for.
    pub(crate) fn file(&self) -> Option<&model::File> {
        self.units.main().map(|main| &main.file)
    }

    /// Every file that was asked for, read or not.
    pub(crate) fn names(&self) -> Vec<String> {
        self.units.asked.clone()
    }

    /// The name and the text of each file that was read.
    pub(crate) fn texts(&self) -> Vec<(String, String)> {
        self.units.texts()
    }

    /// Each place that names a file, with that file's name.
    pub(crate) fn uses(&self) -> Vec<(Origin, String)> {
        self.units.uses.clone()
    }

    /// Whether a warning with `code` about all of `places` is silenced at one of them.
    pub(crate) fn allows<'a>(
        &self,
        code: &str,
        places: impl IntoIterator<Item = &'a Origin>,
    ) -> bool {
        self.units.allows_one_of(code, places)
    }

    /// Its problems, with those of the chart's graph and `more`, as the user gets them. The `dead` transitions lead nowhere.
    pub(crate) fn problems(
        &self,
        chart: Option<&Chart>,
        dead: &BTreeSet<TransitionIndex>,
        more: Vec<Problem>,
    ) -> Vec<Problem> {
        let of_graph =
            chart.into_iter().flat_map(|chart| graph::warnings(chart, dead, &self.units));
        let all = self.problems.iter().cloned().chain(of_graph).chain(more);
        let heard = all.filter(|p| p.is_error() || !self.units.allows(p.code, &p.file, &p.pointer));
        let key =
            |p: &Problem| (p.file.clone(), p.pointer.clone(), p.span.clone(), p.message.clone());
        let mut problems = without_repeats(heard.collect(), key);
        problems.sort_by_key(|problem| !problem.is_error());
        problems.truncate(limits::PROBLEMS);
        self.units.locate(&mut problems);
        problems
    }
}

/// A file that is used twice is checked twice, which the user need not hear of.
fn without_repeats<T, K: std::hash::Hash + Eq>(mut list: Vec<T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut seen = HashSet::new();
    list.retain(|item| seen.insert(key(item)));
    list
}

/// The values of all `items`, if each has one. Unlike `collect` it goes on after a `None`, so that every error is reported.
fn all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    let mut is_whole = true;
    let values = items.inspect(|item| is_whole &= item.is_some()).flatten().collect();
    is_whole.then_some(values)
}
