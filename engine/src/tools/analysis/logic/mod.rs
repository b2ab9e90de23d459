//! Answers whether guards can be true together, and with which values.
//!
//! What it does not understand, such as a product of two inputs, is one more unknown. So "never" is
//! always right, while values that it finds may not be possible.

mod formula;
mod search;
mod sums;

use std::collections::{BTreeSet, HashMap};

use crate::compile::chart::{
    Binary, CellId, Chart, Compare, ExprId, Op, Shape, Since, StateIndex, Ternary, Unary,
};
use crate::{Entity, EnumType, Role, StateKind, Text, Type, Value, Variable};
use formula::{ANY, Formulas, Quantity};
pub(super) use formula::{Formula, Sum};
pub(super) use search::Model;
use search::{Search, Stop};

/// The most steps that one question may take.
const STEPS_OF_A_QUESTION: usize = 200_000;
/// The most steps that all questions of one check may take, plus a share for each transition.
const STEPS_OF_A_CHECK: usize = 6_000_000;
const STEPS_OF_A_TRANSITION: usize = 500;
/// What it costs to turn one term into a formula, or to set a question up.
const STEPS_OF_A_TERM: usize = 16;
/// A longer sum is taken as one unknown.
const MOST_PARTS: usize = 8;

const NOT_NEGATIVE: [f64; 2] = [0.0, f64::INFINITY];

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

/// Guards and active states as formulas.
impl Logic<'_> {
    /// The expression, which is a bool, is true.
    pub(super) fn truth(&mut self, expr: ExprId) -> Formula {
        if let Some(&known) = self.truths.get(&self.key(expr)) {
            return known;
        }
        self.steps = self.steps.saturating_sub(STEPS_OF_A_TERM);
        let formula = self.translate(expr);
        self.truths.insert(self.key(expr), formula);
        formula
    }

    /// The state is active.
    pub(super) fn active(&mut self, state: StateIndex) -> Formula {
        let chart = self.chart;
        let Some(parent) = chart.state(state).parent.map(|parent| chart.state(parent)) else {
            return Formula::TRUE;
        };
        if let Some(entered) = self.moment.as_ref().map(|moment| moment.1.state) {
            let meeting = chart.lineage(state).find(|&above| chart.holds(above, entered));
            let is_fork =
                |at: StateIndex| at != entered && chart.state(at).kind == StateKind::Compound;
            if meeting.is_some_and(|at| at == state || is_fork(at)) {
                return Formula::TRUE.is(meeting == Some(state));
            }
        } else if let Some(&known) = self.actives.get(&state) {
            return known;
        }
        let is_chosen = if parent.kind == StateKind::Compound {
            let place =
                |child: StateIndex| parent.children.partition_point(|&other| other < child) as f64;
            let first = parent.initial.first().copied();
            let usual = first.filter(|&it| chart.state(it).parent == Some(parent.id));
            let range = [0.0, parent.children.len() as f64 - 1.0];
            let child = self.unknown(Term::Child(parent.id), range, true, usual.map_or(0.0, place));
            self.compare(Compare::Equal, child, &Sum::constant(place(state)))
        } else {
            Formula::TRUE
        };
        let parts =
            [self.active(parent.id), is_chosen, Formula::TRUE.is(!chart.state(state).is_history())];
        let formula = self.all(parts);
        self.actives.extend(self.moment.is_none().then_some((state, formula)));
        formula
    }

    fn translate(&mut self, expr: ExprId) -> Formula {
        let exprs = &self.chart.exprs;
        match exprs[expr].op {
            Op::Const(raw) => Formula::TRUE.is(raw.value(Shape::Bool) == Value::Bool(true)),
            Op::Load(place) => {
                let variable = self.variable(place.cell);
                let usual = variable.is_some_and(|variable| variable.default == Value::Bool(true));
                match variable {
                    Some(variable) if self.has_defaults && variable.role == Role::Param => {
                        Formula::TRUE.is(usual)
                    }
                    _ => self.flag(self.read(place.cell, expr), usual),
                }
            }
            Op::Active(state) => self.active(state),
            Op::Not(part) => !self.truth(part),
            Op::All(ref parts) | Op::Any(ref parts) => {
                let parts: Vec<Formula> = parts.iter().map(|&part| self.truth(part)).collect();
                if matches!(exprs[expr].op, Op::All(_)) { self.all(parts) } else { self.any(parts) }
            }
            Op::Select(test, then, otherwise) => {
                let [test, then, otherwise] = [test, then, otherwise].map(|part| self.truth(part));
                self.select(test, then, otherwise)
            }
            Op::Compare(compare, left, right) => self.comparison(compare, left, right),
            Op::Elapsed(Since::Entry(state), seconds) if exprs.as_constant(seconds).is_some() => {
                let (time, seconds) = (self.time(state), self.sum(seconds));
                self.compare(Compare::AtLeast, time, &seconds)
            }
            Op::Elapsed(Since::Entry(_), _) | Op::Every(..) if self.has_defaults => Formula::FALSE,
            _ => self.flag(Term::Value(expr), false),
        }
    }

    fn comparison(&mut self, compare: Compare, left: ExprId, right: ExprId) -> Formula {
        let exprs = &self.chart.exprs;
        for (index, side) in [left, right].into_iter().enumerate() {
            let side =
                if let Op::Unary(Unary::ToFloat, whole) = exprs[side].op { whole } else { side };
            if let Op::Select(test, then, otherwise) = exprs[side].op
                && left != right
                && self.spend(STEPS_OF_A_TERM).is_ok()
            {
                let [then, otherwise] = [then, otherwise].map(|branch| match index {
                    0 => self.comparison(compare, branch, right),
                    _ => self.comparison(compare, left, branch),
                });
                let test = self.truth(test);
                return self.select(test, then, otherwise);
            }
        }
        let shape = exprs[left].shape;
        let sides = match shape {
            Shape::Bool => {
                let (left, right) = (self.truth(left), self.truth(right));
                return self.select(left, right, !right).is(compare == Compare::Equal);
            }
            // Only NaN tells these apart, so they are meant as a test for it.
            Shape::Float
                if left == right && matches!(compare, Compare::Equal | Compare::NotEqual) =>
            {
                None
            }
            Shape::Int | Shape::Float | Shape::Entity => Some((self.sum(left), self.sum(right))),
            Shape::Text => self.texts_as_numbers(left, right),
            Shape::Vec3 | Shape::Wide => None,
        };
        match sides {
            Some((left, right)) => self.compare(compare, left, &right),
            None => self
                .flag(Term::Equal(left.min(right), left.max(right)), false)
                .is(compare == Compare::Equal),
        }
    }

    fn compare(&mut self, compare: Compare, left: Sum, right: &Sum) -> Formula {
        let excess = left.plus(-1.0, right);
        if self.has_defaults && excess.parts.len() > 1 {
            // Else `d < 0.8 * reach` would meet `d > reach` at a negative reach, which no game has.
            for &unknown in excess.parts.keys() {
                let unknown = &mut self.formulas.quantities[unknown];
                if unknown.usual >= 0.0 && unknown.range[0].is_infinite() && unknown.range[1] >= 0.0
                {
                    unknown.range[0] = 0.0;
                }
            }
        }
        let at_most = self.formulas.not_positive(&excess);
        let at_least = self.formulas.not_positive(&excess.times(-1.0));
        match compare {
            Compare::AtMost => at_most,
            Compare::Greater => !at_most,
            Compare::AtLeast => at_least,
            Compare::Less => !at_least,
            Compare::Equal | Compare::NotEqual => {
                self.all([at_most, at_least]).is(compare == Compare::Equal)
            }
        }
    }

    fn select(&mut self, test: Formula, then: Formula, otherwise: Formula) -> Formula {
        let cases = [self.all([test, then]), self.all([!test, otherwise])];
        self.any(cases)
    }

    fn flag(&mut self, term: Term, usual: bool) -> Formula {
        let flag = self.unknown(term, [0.0, 1.0], true, f64::from(u8::from(usual)));
        !self.formulas.not_positive(&flag)
    }
}

/// Numbers, entities, texts and enums as sums of unknowns, and back.
impl<'c> Logic<'c> {
    /// The value of an int, a float or an entity.
    pub(super) fn sum(&mut self, expr: ExprId) -> Sum {
        if let Some(known) = self.sums.get(&self.key(expr)) {
            return known.clone();
        }
        self.steps = self.steps.saturating_sub(STEPS_OF_A_TERM);
        let is_well_conditioned = |sum: &Sum| {
            let fits = |factor: &f64| (1e-12..1e12).contains(&factor.abs());
            sum.parts.len() <= MOST_PARTS
                && sum.constant.abs() < 1e24
                && sum.parts.values().all(fits)
        };
        let sum = self.linear(expr).filter(is_well_conditioned).unwrap_or_else(|| {
            let (range, shape) = (self.range(expr), self.chart.exprs[expr].shape);
            self.unknown(Term::Value(expr), range, shape != Shape::Float, 0.0)
        });
        self.sums.insert(self.key(expr), sum.clone());
        sum
    }

    /// What `number` means as a value of `expr`.
    pub(super) fn value(&self, expr: ExprId, number: f64) -> Option<Value> {
        Some(match self.chart.exprs[expr].shape {
            Shape::Bool => Value::Bool(number > 0.5),
            Shape::Int => Value::Int(number.round() as i32),
            Shape::Float => Value::Float(number as f32),
            Shape::Entity => {
                Value::Entity(if number < 0.5 { Entity::NONE } else { Entity::new(number as u64) })
            }
            Shape::Text => {
                let texts = self.enum_of(expr).map_or(&self.texts, |of| &of.values);
                Value::Text(
                    texts.get(number as usize).copied().unwrap_or_else(|| Text::new("other")),
                )
            }
            Shape::Vec3 | Shape::Wide => return None,
        })
    }

    fn time(&mut self, state: StateIndex) -> Sum {
        match self.has_defaults {
            true => Sum::constant(INSTANT.into()),
            false => self.unknown(Term::Time(state), NOT_NEGATIVE, false, 0.0),
        }
    }

    /// An enum's values are numbered by their order, so the two sides must count alike.
    fn texts_as_numbers(&mut self, left: ExprId, right: ExprId) -> Option<(Sum, Sum)> {
        let of = self.enum_of(left).or(self.enum_of(right));
        Some((self.text(left, of)?, self.text(right, of)?))
    }

    fn text(&mut self, expr: ExprId, of: Option<&EnumType>) -> Option<Sum> {
        let (term, variable) = match self.chart.exprs[expr].op {
            Op::Load(place) => (self.read(place.cell, expr), self.variable(place.cell)),
            _ => (Term::Value(expr), None),
        };
        let tuned = variable.filter(|variable| self.has_defaults && variable.role == Role::Param);
        if let Some(Value::Text(text)) =
            self.chart.exprs.as_constant(expr).or(tuned.map(|param| param.default))
        {
            return Some(Sum::constant(self.number_of(text, of)));
        }
        let usual = match variable.map(|variable| variable.default) {
            Some(Value::Text(text)) => self.number_of(text, of),
            _ => 0.0,
        };
        let range = of.map_or(NOT_NEGATIVE, |of| [0.0, of.values.len() as f64 - 1.0]);
        let name = |of: Option<&EnumType>| of.map(|of| of.name.clone());
        (name(self.enum_of(expr)) == name(of)).then(|| self.unknown(term, range, true, usual))
    }

    fn number_of(&mut self, text: Text, of: Option<&EnumType>) -> f64 {
        if let Some(of) = of {
            self.steps = self.steps.saturating_sub(of.values.len() / 16);
            let index = of.values.iter().position(|&value| value == text);
            return index.map_or(-1.0, |index| index as f64);
        }
        *self.text_numbers.entry(text).or_insert_with(|| {
            self.texts.push(text);
            self.texts.len() - 1
        }) as f64
    }

    fn enum_of(&self, expr: ExprId) -> Option<&'c EnumType> {
        let ty = match self.chart.exprs[expr].op {
            Op::Load(place) => &self.variable(place.cell)?.ty,
            Op::Field(index) => {
                let field = &self.chart.fields[index];
                let fields = &self.chart.events[field.offsets.first()?.0].fields;
                &fields.iter().find(|known| known.0 == field.name)?.1
            }
            _ => return None,
        };
        if let Type::Enum(of) = ty { Some(of) } else { None }
    }

    fn linear(&mut self, expr: ExprId) -> Option<Sum> {
        let node = &self.chart.exprs[expr];
        Some(match node.op {
            Op::Const(raw) => Sum::constant(number(raw.value(node.shape))?),
            Op::Load(place) => {
                let variable = self.variable(place.cell)?;
                let usual = number(variable.default)?;
                let range = match (variable.role, self.has_defaults) {
                    (Role::Param, true) => return Some(Sum::constant(usual)),
                    _ if node.shape == Shape::Entity => NOT_NEGATIVE,
                    (_, true) => {
                        let min = variable.min.map_or(ANY[0], f64::from);
                        [min, variable.max.map_or(ANY[1], f64::from)]
                    }
                    _ => ANY,
                };
                self.unknown(self.read(place.cell, expr), range, node.shape != Shape::Float, usual)
            }
            Op::TimeInState(state) => self.time(state),
            Op::Unary(Unary::ToFloat, part) => self.sum(part),
            Op::Unary(Unary::Negate, part) => self.sum(part).times(-1.0),
            Op::Binary(Binary::Add, a, b) => self.sum(a).plus(1.0, &self.sum(b)),
            Op::Binary(Binary::Subtract, a, b) => self.sum(a).plus(-1.0, &self.sum(b)),
            Op::Binary(Binary::Divide, a, b) => {
                let divisor = self.sum(b).as_constant().filter(|divisor| *divisor != 0.0)?;
                self.sum(a).times(divisor.recip())
            }
            Op::Binary(Binary::Multiply, a, b) => {
                let (a, b) = (self.sum(a), self.sum(b));
                a.as_constant()
                    .map(|factor| b.times(factor))
                    .or(b.as_constant().map(|factor| a.times(factor)))?
            }
            _ => return None,
        })
    }

    /// What a function's result is sure to lie in.
    fn range(&mut self, expr: ExprId) -> [f64; 2] {
        let node = &self.chart.exprs[expr];
        let mut constant = |part: ExprId| self.sum(part).as_constant();
        match node.op {
            _ if node.shape == Shape::Entity => NOT_NEGATIVE,
            Op::Dt(_)
            | Op::Unary(Unary::Abs | Unary::Length | Unary::Sqrt | Unary::Exp, _)
            | Op::Binary(Binary::Distance, ..) => NOT_NEGATIVE,
            Op::Unary(Unary::Sin | Unary::Cos | Unary::Sign, _) => [-1.0, 1.0],
            Op::Binary(Binary::Min, a, b) => {
                [ANY[0], constant(a).or(constant(b)).unwrap_or(ANY[1])]
            }
            Op::Binary(Binary::Max, a, b) => {
                [constant(a).or(constant(b)).unwrap_or(ANY[0]), ANY[1]]
            }
            Op::Ternary(Ternary::Clamp, _, a, b) | Op::Select(_, a, b) => {
                constant(a).zip(constant(b)).map_or(ANY, |(a, b)| [a.min(b), a.max(b)])
            }
            _ => ANY,
        }
        .map(|end| if node.shape == Shape::Float { f64::from(end as f32) } else { end })
    }
}

fn number(value: Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some(number.into()),
        // As it was written, so that ten times 0.7 is 7.
        Value::Float(number) => number.to_string().parse().ok(),
        Value::Entity(entity) => Some(entity.0 as f64),
        _ => None,
    }
}
