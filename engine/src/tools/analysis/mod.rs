//! Finds design faults in a machine that loads. `docs/checks.md` describes each warning.
//!
//! Work is counted in steps, not in time, so the same file always gets the same warnings.

mod dead;
mod dead_ends;
mod effects;
mod endless;
mod failures;
mod flicker;
mod futile;
mod logic;
mod needs;
mod outputs;
mod picking;
mod search;
mod unused;

use std::collections::{BTreeMap, BTreeSet};

use crate::compile::chart::{Chart, StateIndex, Transition, TransitionIndex};
use crate::compile::check::{Built, Notes};
use crate::{Machine, Origin, Problem};
use logic::GaveUp;
use picking::Lists;
use search::Search;

/// What the analysis found.
pub(crate) struct Findings {
    pub warnings: Vec<Problem>,
    /// The transitions that never fire.
    pub dead: BTreeSet<TransitionIndex>,
}

/// What each check is given, and where it reports.
struct Analysis<'c> {
    machine: &'c Machine,
    built: &'c Built,
    chart: &'c Chart,
    notes: &'c Notes,
    lists: Lists<'c>,
    search: Search<'c>,
    /// The states that a drawn transition leads to or into.
    targets: BTreeSet<StateIndex>,
    warnings: Vec<Problem>,
    /// For each subject, the first place where the work ran out, and at how many places it did.
    undecided: BTreeMap<&'static str, (Origin, usize)>,
}

pub(crate) fn analyse(machine: &Machine, built: &Built) -> Findings {
    let (chart, notes) = (machine.chart(), &built.notes);
    let drawn = chart.transitions.iter().filter(|transition| transition.is_drawn);
    let targets = drawn.flat_map(|it| &it.targets).flat_map(|&it| chart.lineage(it)).collect();
    let (warnings, undecided) = Default::default();
    let (lists, search) = (Lists::new(chart), Search::new(machine));
    let cx =
        &mut Analysis { machine, built, chart, notes, lists, search, targets, warnings, undecided };
    let dead = dead::dead_parts(cx);
    futile::futile_parts(cx);
    futile::weightless_choices(cx);
    futile::full_without_meter(cx);
    endless::endless_reactions(cx, &dead);
    flicker::flicker(cx, &dead);
    outputs::output_conflicts(cx);
    needs::task_conflicts(cx);
    let idle = failures::unhandled_results(cx);
    dead_ends::dead_ends(cx, &dead, &idle);
    unused::unused(cx);
    for (subject, (origin, count)) in std::mem::take(&mut cx.undecided) {
        let others =
            if count > 1 { format!(", and at {} more places", count - 1) } else { String::new() };
        let message =
            format!("the analysis of {subject} gave up here{others}, so a fault may be hidden");
        let remedy = "simplify the guards, or check the parts as sub-machines of their own";
        cx.warn(&origin, "gave-up", message, remedy);
    }
    Findings { warnings: std::mem::take(&mut cx.warnings), dead }
}

impl<'c> Analysis<'c> {
    fn report(&mut self, origin: &Origin, problem: Problem) {
        self.warnings.push(origin.place(problem));
    }

    fn warn(&mut self, origin: &Origin, code: &'static str, message: String, remedy: &str) {
        self.report(origin, Problem::warning(code, message).remedy(remedy));
    }

    /// Warns at `origin` of what `parts` do together, unless one of them allows it.
    fn warn_of_all<'a>(
        &mut self,
        parts: impl IntoIterator<Item = &'a Origin>,
        origin: &Origin,
        mut problem: Problem,
    ) {
        if !self.built.allows(problem.code, parts) {
            if !self.notes.is_own(origin) {
                // That file may be sound by itself.
                problem.remedy += &format!(" (found as part of {})", self.notes.file.file);
            }
            self.report(origin, problem);
        }
    }

    /// The answer, unless the work ran out, which is noted.
    fn decide<T>(
        &mut self,
        subject: &'static str,
        origin: &Origin,
        answer: Result<T, GaveUp>,
    ) -> Option<T> {
        if answer.is_err() {
            self.undecided.entry(subject).or_insert_with(|| (origin.clone(), 0)).1 += 1;
        }
        answer.ok()
    }

    /// The drawn transitions of the file that is checked.
    fn own_transitions(&self) -> impl Iterator<Item = &'c Transition> + use<'c> {
        let (chart, notes) = (self.chart, self.notes);
        chart.transitions.iter().filter(move |it| it.is_drawn && notes.is_own(&it.origin))
    }

    fn is_target(&self, state: StateIndex) -> bool {
        self.targets.contains(&state)
    }
}

/// ``the transition from `a` to `b` ``.
fn describe(chart: &Chart, transition: &Transition) -> String {
    let source = chart.state(transition.source).label();
    match transition.targets.first() {
        Some(&target) => {
            format!("the transition from `{source}` to `{}`", chart.state(target).label())
        }
        None => format!("the reaction in `{source}`"),
    }
}
