//! Answers whether guards can be true together, and with which values.
//!
//! What it does not understand, such as a product of two inputs, is one more unknown. So "never" is
//! always right, while values that it finds may not be possible.

mod formula;
mod numbers;
mod search;
mod sums;
mod truths;

use std::collections::{BTreeSet, HashMap};

use crate::compile::chart::{CellId, Chart, ExprId, StateIndex};
use crate::{Text, Variable};
pub(super) use formula::{Formula, Sum};
use formula::{Formulas, Quantity};
pub(super) use search::Model;
use search::{Search, Stop};

/// The most steps that one question may take.
const STEPS_OF_A_QUESTION: usize = 200_000;
/// The most steps that all questions of one check may take, plus a share for each transition.
const STEPS_OF_A_CHECK: usize = 6_000_000;
const STEPS_OF_A_TRANSITION: usize = 500;
/// What it costs to turn one term into a formula, or to set a question up.
const STEPS_OF_A_TERM: usize = 16;

/// The seconds that a state has been active for when a flicker leaves it again.
pub(super) const INSTANT: f32 = 0.001;

/// What an unknown stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// The value of an expression.
    Value(ExprId),
    /// The value of a variable after the statements of that moment have written it.
    Written(CellId, usize),
    /// The index of a compound state's active child.
    Child(StateIndex),
    /// A state's time.
    Time(StateIndex),
    /// Whether two values are equal.
    Equal(ExprId, ExprId),
}

/// One tick in a run of ticks on unchanged inputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Moment {
    /// The state that has just been entered.
    pub state: StateIndex,
    /// The variables that have been written since the run began.
    pub written: BTreeSet<CellId>,
}

/// A question was too hard, or there have been too many.
#[derive(Debug)]
pub(super) struct GaveUp;

pub(super) struct Logic<'c> {
    pub chart: &'c Chart,
    /// Whether params have their defaults, variables keep to their sliders, and no time passes.
    has_defaults: bool,
    variables: HashMap<CellId, &'c Variable>,
    formulas: Formulas,
    search: Search,
    steps: usize,
    terms: HashMap<usize, Term>,
    unknowns: HashMap<Term, usize>,
    /// The text constants, by the numbers that stand for them.
    texts: Vec<Text>,
    text_numbers: HashMap<Text, usize>,
    moment: Option<(usize, Moment)>,
    moments: HashMap<Moment, usize>,
    truths: HashMap<(ExprId, Option<usize>), Formula>,
    sums: HashMap<(ExprId, Option<usize>), Sum>,
    actives: HashMap<StateIndex, Formula>,
}

impl<'c> Logic<'c> {
    /// Reasons about every bot that the machine can run, at any time.
    pub(super) fn general(chart: &'c Chart) -> Logic<'c> {
        Logic {
            chart,
            has_defaults: false,
            variables: chart.variables.iter().map(|it| (it.place.cell, it)).collect(),
            formulas: Formulas::new(),
            search: Search::default(),
            steps: STEPS_OF_A_CHECK + STEPS_OF_A_TRANSITION * chart.transitions.len().min(50_000),
            terms: HashMap::new(),
            unknowns: HashMap::new(),
            texts: vec![Text::default()],
            text_numbers: [(Text::default(), 0)].into(),
            moment: None,
            moments: HashMap::new(),
            truths: HashMap::new(),
            sums: HashMap::new(),
            actives: HashMap::new(),
        }
    }

    /// Reasons about a bot as the files tune it, whose states have all just been entered.
    pub(super) fn with_defaults(chart: &'c Chart) -> Logic<'c> {
        Logic { has_defaults: true, ..Logic::general(chart) }
    }

    /// Makes the formulas that follow speak of `moment`.
    pub(super) fn go_to(&mut self, moment: Moment) {
        self.steps = self.steps.saturating_sub(STEPS_OF_A_TERM + moment.written.len());
        let next = self.moments.len();
        self.moment = Some((*self.moments.entry(moment.clone()).or_insert(next), moment));
    }

    /// Counts work against the check's allowance.
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), GaveUp> {
        self.steps = self.steps.saturating_sub(steps);
        if self.steps == 0 { Err(GaveUp) } else { Ok(()) }
    }

    /// Values that make all of `parts` true, or `None` if there are none.
    pub(super) fn solve(&mut self, parts: &[Formula]) -> Result<Option<Model>, GaveUp> {
        self.spend(STEPS_OF_A_TERM)?;
        let goal = self.all(parts.iter().copied());
        let fuel = self.steps.min(STEPS_OF_A_QUESTION);
        self.search.fuel = fuel;
        let found = self.search.run(&self.formulas, goal);
        self.steps -= fuel - self.search.fuel;
        match found {
            Ok(model) => Ok(Some(model)),
            Err(Stop::Conflict(_)) => Ok(None),
            Err(Stop::TooHard) => Err(GaveUp),
        }
    }

    pub(super) fn is_possible(&mut self, parts: &[Formula]) -> Result<bool, GaveUp> {
        Ok(self.solve(parts)?.is_some())
    }

    pub(super) fn all(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        let parts: Vec<Formula> = parts.into_iter().collect();
        self.steps = self.steps.saturating_sub(parts.len());
        self.formulas.all(parts)
    }

    pub(super) fn any(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        !self.all(parts.into_iter().map(|part| !part))
    }

    /// What an unknown of a model stands for.
    pub(super) fn term(&self, unknown: usize) -> Term {
        self.terms[&unknown]
    }

    /// The least and the most that an unknown can be.
    pub(super) fn bounds(&self, unknown: usize) -> [f64; 2] {
        self.formulas.quantities[unknown].range
    }

    pub(super) fn variable(&self, cell: CellId) -> Option<&'c Variable> {
        self.variables.get(&cell).copied()
    }

    fn unknown(&mut self, term: Term, range: [f64; 2], is_integer: bool, usual: f64) -> Sum {
        Sum::of(*self.unknowns.entry(term).or_insert_with(|| {
            self.formulas.quantities.push(Quantity { range, is_integer, usual, parts: Vec::new() });
            self.terms.insert(self.formulas.quantities.len() - 1, term);
            self.formulas.quantities.len() - 1
        }))
    }

    /// What the translation of `expr` is kept under.
    fn key(&self, expr: ExprId) -> (ExprId, Option<usize>) {
        (expr, self.moment.as_ref().map(|moment| moment.0))
    }

    /// The term for a read of `cell` by `expr` at this moment.
    fn read(&self, cell: CellId, expr: ExprId) -> Term {
        match &self.moment {
            Some((index, moment)) if moment.written.contains(&cell) => Term::Written(cell, *index),
            _ => Term::Value(expr),
        }
    }
}
