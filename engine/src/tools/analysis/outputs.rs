//! Outputs that two layers write in one tick, so that the order of the layers decides.

use std::collections::{BTreeMap, BTreeSet};

use super::Analysis;
use super::effects::{self, Write};
use super::logic::{Formula, GaveUp, Logic};
use super::picking::{self, StepKind};
use crate::compile::chart::{CellId, Chart, List, StateIndex, Transition, Trigger};
use crate::{Origin, Problem, Role, StateKind, StateRole};

/// A write of an output, and when it runs.
struct Site<'c> {
    write: Write,
    state: StateIndex,
    when: When<'c>,
}

#[derive(Clone, Copy)]
enum When<'c> {
    Enter,
    Tick,
    Exit,
    Do(&'c Transition),
}

/// A case in which a write runs.
#[derive(Clone, Copy)]
enum Case<'c> {
    /// The flag says whether its state is among the first of its layer.
    EachTick(Formula, bool),
    Firing(&'c Transition, Formula),
    /// A step of a tree, and whether it is among the first of its layer.
    Step(Formula, bool),
    /// The parallel state is entered.
    Start,
}

impl Site<'_> {
    fn list(&self) -> List {
        match self.when {
            When::Enter => List::Enter(self.state),
            When::Tick => List::Tick(self.state),
            When::Exit => List::Exit(self.state),
            When::Do(transition) => List::Do(transition.id),
        }
    }
}

pub(super) fn output_conflicts(cx: &mut Analysis) {
    let chart = cx.chart;
    let mut logic = Logic::general(chart);
    let mut entering: BTreeMap<StateIndex, Vec<&Transition>> = BTreeMap::new();
    let by_output = sites(chart);
    if by_output.values().any(|layers| layers.len() > 1) {
        for transition in &chart.transitions {
            for state in chart.entered_by(transition) {
                entering.entry(state).or_default().push(transition);
            }
        }
    }
    for (&cell, layers) in &by_output {
        let Some(output) = logic.variable(cell) else { continue };
        let name = &output.name;
        for (index, (&layer, later)) in layers.iter().enumerate() {
            let earlier = layers.iter().take(index);
            let found = first_conflict(cx, &mut logic, &entering, earlier, layer, later);
            if let Some(Some([first, second])) =
                cx.decide("outputs", &place(chart, &later[0]), found)
            {
                let [one, other] = [first, second].map(|site| chart.state(site.state).label());
                let message = format!(
                    "two layers can write the output `{name}` at the same time: `{one}` and `{other}`"
                );
                let remedy = "let one layer own it, or have one ask `in(...)` about the other";
                let problem = Problem::warning("output-conflict", message).remedy(remedy);
                let parts = [&place(chart, first), &output.origin];
                cx.warn_of_all(parts, &place(chart, second), problem);
            }
        }
    }
}

fn first_conflict<'c, 's>(
    cx: &mut Analysis<'c>,
    logic: &mut Logic<'_>,
    entering: &BTreeMap<StateIndex, Vec<&'c Transition>>,
    earlier: impl Iterator<Item = (&'s StateIndex, &'s Vec<Site<'c>>)>,
    layer: StateIndex,
    later: &'s [Site<'c>],
) -> Result<Option<[&'s Site<'c>; 2]>, GaveUp> {
    let chart = cx.chart;
    for (&other, sites) in earlier {
        logic.spend(4)?;
        let fork = chart.lineage(other).find(|&above| chart.holds(above, layer));
        let Some(fork) =
            fork.filter(|&fork| fork != other && chart.state(fork).kind == StateKind::Parallel)
        else {
            continue;
        };
        let mut cases = |site: &'s Site<'c>| Ok((site, cases(cx, logic, entering, site, fork)?));
        let firsts: Vec<_> = sites.iter().map(&mut cases).collect::<Result<_, GaveUp>>()?;
        let seconds: Vec<_> = later.iter().map(cases).collect::<Result<_, GaveUp>>()?;
        for (second, its) in &seconds {
            // A later write that builds on the value, as `noise += 10` does, loses nothing.
            let (read, terms) = chart.exprs.reads([second.write.value]);
            logic.spend(terms + firsts.len())?;
            for (first, theirs) in firsts.iter().filter(|_| !read.contains(&second.write.cell)) {
                if first.write.value != second.write.value
                    && can_meet(cx, logic, theirs, its)?
                    && cx.search.may_both_write([first.list(), second.list()], first.write.cell)
                {
                    return Ok(Some([first, second]));
                }
            }
        }
    }
    Ok(None)
}

fn can_meet(
    cx: &Analysis,
    logic: &mut Logic<'_>,
    firsts: &[Case<'_>],
    seconds: &[Case<'_>],
) -> Result<bool, GaveUp> {
    let together = |a: &Transition, b: &Transition| {
        StepKind::all_of(a).iter().any(|step| step.asks(cx.chart, b))
    };
    for pair in firsts.iter().flat_map(|&first| seconds.iter().map(move |&second| (first, second)))
    {
        logic.spend(4)?;
        let meets = match pair {
            (Case::Start, Case::Start) => true,
            (Case::Start, Case::EachTick(runs, true) | Case::Step(runs, true))
            | (Case::EachTick(runs, true) | Case::Step(runs, true), Case::Start) => {
                logic.is_possible(&[runs])?
            }
            (Case::Start, _) | (_, Case::Start) => false,
            (Case::Firing(a, _), Case::Firing(b, _)) if !together(a, b) && !together(b, a) => false,
            (Case::Step(..), Case::Firing(it, _)) | (Case::Firing(it, _), Case::Step(..))
                if it.trigger != Trigger::Immediate =>
            {
                false
            }
            (
                Case::EachTick(a, _) | Case::Firing(_, a) | Case::Step(a, _),
                Case::EachTick(b, _) | Case::Firing(_, b) | Case::Step(b, _),
            ) => logic.is_possible(&[a, b])?,
        };
        if meets {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The cases in which `site` runs, leaving out those in which all of `fork` is exited.
fn cases<'c>(
    cx: &Analysis<'c>,
    logic: &mut Logic<'_>,
    entering: &BTreeMap<StateIndex, Vec<&'c Transition>>,
    site: &Site<'c>,
    fork: StateIndex,
) -> Result<Vec<Case<'c>>, GaveUp> {
    let chart = cx.chart;
    let tests = site.write.tests.iter();
    let tests: Vec<_> = tests.map(|&(test, result)| logic.truth(test).is(result)).collect();
    let (tests, is_active) = (logic.all(tests), logic.active(site.state));
    let is_initial = |state: StateIndex| {
        let parent = chart.state(state).parent.map(|parent| chart.state(parent));
        parent.is_none_or(|parent| {
            parent.kind == StateKind::Parallel
                || (chart.state(state).node.is_some() && parent.children[0] == state)
                || parent.initial.iter().any(|&first| chart.holds(state, first))
        })
    };
    let is_first = chart.lineage(site.state).take_while(|&above| above != fork).all(is_initial);
    let (transitions, also): (Vec<&Transition>, _) = match site.when {
        When::Tick => {
            let rests = cx.lists.rests(logic, site.state, None)?;
            return Ok(vec![Case::EachTick(logic.all([is_active, tests, rests]), is_first)]);
        }
        When::Enter if chart.state(site.state).node.is_some() => {
            return Ok(vec![Case::Step(logic.all([is_active, tests]), is_first)]);
        }
        When::Do(transition) => (vec![transition], tests),
        When::Enter => (entering.get(&site.state).cloned().unwrap_or_default(), tests),
        When::Exit => {
            let lists = chart.lineage(site.state).flat_map(|above| cx.lists.at(above));
            let exiting = lists.copied().filter(|it| it.exits.contains(&site.state.index()));
            (exiting.collect(), logic.all([is_active, tests]))
        }
    };
    logic.spend(8 * transitions.len())?;
    let is_inside = |transition: &&Transition| {
        transition.asked_at != fork
            && chart.holds(fork, transition.asked_at)
            && !transition.exits.contains(&fork.index())
    };
    let firing = transitions.into_iter().filter(is_inside).map(|transition| {
        let parts = [logic.active(transition.asked_at), picking::fires(logic, transition), also];
        Case::Firing(transition, logic.all(parts))
    });
    let starts = matches!(site.when, When::Enter) && site.write.tests.is_empty() && is_first;
    Ok(firing.chain(starts.then_some(Case::Start)).collect())
}

/// The writes of each output, by the innermost layer that they are in.
fn sites<'c>(chart: &'c Chart) -> BTreeMap<CellId, BTreeMap<StateIndex, Vec<Site<'c>>>> {
    let is_parallel = |state: StateIndex| {
        chart.state(state).kind == StateKind::Parallel
            && chart.state(state).role == StateRole::Drawn
    };
    let of_states = chart.states.iter().flat_map(|state| {
        [(When::Enter, &state.enter), (When::Tick, &state.tick), (When::Exit, &state.exit)]
            .map(|(when, list)| (state.id, when, list))
    });
    let transitions = chart.transitions.iter();
    let of_transitions = transitions.map(|it| (it.asked_at, When::Do(it), &it.statements));
    let outputs = chart.variables.iter().filter(|variable| variable.role == Role::Output);
    let outputs: BTreeSet<CellId> = outputs.map(|variable| variable.place.cell).collect();
    let is_layer = |&state: &StateIndex| chart.state(state).parent.is_some_and(is_parallel);
    let mut sites: BTreeMap<CellId, BTreeMap<StateIndex, Vec<Site<'c>>>> = BTreeMap::new();
    for (state, when, statements) in of_states.chain(of_transitions) {
        for write in effects::writes(statements) {
            if outputs.contains(&write.cell)
                && let Some(layer) = chart.lineage(state).find(is_layer)
            {
                let layers = sites.entry(write.cell).or_default();
                layers.entry(layer).or_default().push(Site { write, state, when });
            }
        }
    }
    sites
}

fn place(chart: &Chart, site: &Site<'_>) -> Origin {
    let key = match site.when {
        When::Do(transition) => return transition.origin.join("do"),
        When::Enter => "enter",
        When::Tick => "tick",
        When::Exit => "exit",
    };
    chart.state(site.state).origin.join(key)
}
