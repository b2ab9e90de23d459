//! Turns guards and active states into formulas.

use super::{Formula, Logic, STEPS_OF_A_TERM, Sum, Term};
use crate::compile::chart::{Compare, ExprId, Op, Shape, Since, StateIndex, Unary};
use crate::{Role, StateKind, Value};

impl Logic<'_> {
    /// The expression, which is a bool, is true.
    pub(in crate::tools::analysis) fn truth(&mut self, expr: ExprId) -> Formula {
        if let Some(&known) = self.truths.get(&self.key(expr)) {
            return known;
        }
        self.steps = self.steps.saturating_sub(STEPS_OF_A_TERM);
        let formula = self.translate(expr);
        self.truths.insert(self.key(expr), formula);
        formula
    }

    /// The state is active.
    pub(in crate::tools::analysis) fn active(&mut self, state: StateIndex) -> Formula {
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
