//! Turns files into a [`Chart`], and reports every problem on the way.
//!
//! The passes run in the order of [`Builder::build`]. Each goes on after an error, so that one run finds them all.

mod allow;
mod builder;
mod calls;
mod declare;
mod expression;
mod graph;
mod instance;
mod lower;
mod misread;
mod names;
mod paths;
mod reach;
mod statements;
mod states;
mod structure;
mod transitions;
mod units;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use crate::analysis::{self, Notes};
use crate::chart::ExprId;
use crate::{Machine, Origin, Problem, Problems, Sources, Type, Variable, limits};
use builder::Builder;
use misread::Misread;
use units::Units;

/// All that checking a file found out, whether or not it loads.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Checked {
    /// The machine, unless there are errors or the file is a library.
    pub machine: Option<Machine>,
    /// Errors and warnings, by file and place.
    pub problems: Problems,
    /// Every file that was asked for, read or not, starting with the one checked.
    pub files: Vec<String>,
    /// Every use of a name.
    pub references: Vec<Reference>,
    /// The type of each whole expression.
    pub types: Vec<(Origin, Type)>,
    /// The variables whose declarations are sound, sorted by name.
    pub variables: Vec<Variable>,
}

/// One use of a name, for renaming and for finding uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Reference {
    /// What it names.
    pub kind: ReferenceKind,
    /// The string or the key that holds it.
    pub place: Origin,
    /// The bytes of the name or path in that string, without quotes. `None` when the key is the name.
    pub span: Option<Range<usize>>,
    /// Where the thing is declared.
    pub definition: Origin,
}

/// What a [`Reference`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReferenceKind {
    /// A state, by a path.
    State,
    /// A variable or a meter.
    Variable,
    /// A named condition.
    Condition,
    /// An event.
    Event,
    /// A tree.
    Tree,
    /// A module or a sub-machine, by its state's name alone.
    Module,
}

/// Checks the machine, variant or library called `name`, with all the files that it uses, and looks for design faults.
pub fn check(name: &str, sources: &dyn Sources) -> Checked {
    let (units, problems) = Units::load(name, sources);
    let (mut checked, notes, _) = build(&units, problems, None);
    if let (Some(machine), Some(main)) = (&checked.machine, units.main()) {
        let found = analysis::analyse(machine, &main.file, &notes, &checked.references);
        let kept = checked
            .problems
            .iter()
            .filter(|problem| !graph::CODES.contains(&problem.code))
            .cloned();
        let problems =
            kept.chain(graph::warnings(machine.chart(), &found.dead)).chain(found.warnings);
        checked.problems = finish(problems.collect(), &units).into();
    }
    checked
}

/// Like [`check`] without the search for design faults, and also types `query` as one more named condition of the machine.
pub(crate) fn compile(
    name: &str,
    sources: &dyn Sources,
    query: Option<&str>,
) -> (Checked, Option<ExprId>) {
    let (units, problems) = Units::load(name, sources);
    let (checked, _, query) = build(&units, problems, query);
    (checked, query)
}

fn build(
    units: &Units,
    mut problems: Vec<Problem>,
    query: Option<&str>,
) -> (Checked, Notes, Option<ExprId>) {
    let mut checked = Checked { files: units.asked.clone(), ..Checked::default() };
    let Some(main) = units.main() else {
        return (
            Checked { problems: finish(problems, units).into(), ..checked },
            Notes::default(),
            None,
        );
    };
    let mut builder = Builder::new(units);
    let query = builder.build(main, query);
    let misread = Misread::new(&problems);
    problems
        .extend(builder.problems.into_iter().filter(|problem| !misread.explains(problem, units)));
    checked.references = without_repeats(builder.references, Clone::clone);
    checked.types = without_repeats(builder.types, |typed| typed.0.clone());
    checked.variables.clone_from(&builder.chart.variables);
    let chart =
        (!main.is_library() && !problems.iter().any(Problem::is_error)).then_some(builder.chart);
    problems.extend(chart.iter().flat_map(|chart| graph::warnings(chart, &BTreeSet::new())));
    checked.problems = finish(problems, units).into();
    checked.machine =
        chart.map(|chart| Machine::new(chart, units.texts(), checked.problems.to_vec()));
    (checked, builder.notes, query)
}

/// A file that is used twice is checked twice, which the user need not hear of.
fn without_repeats<T, K: std::hash::Hash + Eq>(mut list: Vec<T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut seen = HashSet::new();
    list.retain(|item| seen.insert(key(item)));
    list
}

fn finish(mut problems: Vec<Problem>, units: &Units) -> Vec<Problem> {
    problems.retain(|problem| problem.is_error() || !units.allows(problem));
    let key = |p: &Problem| (p.file.clone(), p.pointer.clone(), p.span.clone(), p.message.clone());
    let mut problems = without_repeats(problems, key);
    problems.sort_by_key(|problem| !problem.is_error());
    problems.truncate(limits::PROBLEMS);
    units.locate(&mut problems);
    problems
}
