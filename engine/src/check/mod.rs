//! Turns files into a [`Chart`], and reports every problem on the way.
//!
//! The passes run in the order of [`Builder::build`]. Each goes on after an error, so that one run finds them all.

mod builder;
mod calls;
mod declare;
mod expression;
mod graph;
mod instance;
mod lower;
mod names;
mod paths;
mod reach;
mod statements;
mod states;
mod structure;
mod transitions;
mod units;

use std::collections::HashSet;
use std::ops::Range;

use crate::chart::{Chart, ExprId};
use crate::{Machine, Origin, Problem, Problems, Sources, Type, Variable, limits};
use builder::Builder;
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

/// Checks the machine, variant or library called `name`, with all the files that it uses.
pub fn check(name: &str, sources: &dyn Sources) -> Checked {
    compile(name, sources, None).0
}

/// Like [`check`], and also types `query` as one more named condition of the machine.
pub(crate) fn compile(
    name: &str,
    sources: &dyn Sources,
    query: Option<&str>,
) -> (Checked, Option<ExprId>) {
    let (units, mut problems) = Units::load(name, sources);
    let mut checked = Checked { files: units.asked.clone(), ..Checked::default() };
    let mut built: Option<(Chart, Option<ExprId>)> = None;
    if let Some(main) = units.main() {
        let mut builder = Builder::new(&units);
        let query = builder.build(main, query);
        problems.append(&mut builder.problems);
        checked.references = without_repeats(builder.references, Clone::clone);
        checked.types = without_repeats(builder.types, |typed| typed.0.clone());
        checked.variables.clone_from(&builder.chart.variables);
        built = (!main.is_library() && !problems.iter().any(Problem::is_error))
            .then_some((builder.chart, query));
    }
    if let Some((chart, _)) = &built {
        problems.extend(graph::warnings(chart));
    }
    checked.problems = finish(problems, &units).into();
    let Some((chart, query)) = built else { return (checked, None) };
    checked.machine = Some(Machine::new(chart, units.texts(), checked.problems.to_vec()));
    (checked, query)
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
