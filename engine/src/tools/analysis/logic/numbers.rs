//! Turns numbers, entities, texts and enums into sums of unknowns, and a model's numbers back into values.

use super::formula::ANY;
use super::{INSTANT, Logic, STEPS_OF_A_TERM, Sum, Term};
use crate::compile::chart::{Binary, ExprId, Op, Shape, StateIndex, Ternary, Unary};
use crate::{Entity, EnumType, Role, Text, Type, Value};

/// A longer sum is taken as one unknown.
const MOST_PARTS: usize = 8;

const NOT_NEGATIVE: [f64; 2] = [0.0, f64::INFINITY];

impl<'c> Logic<'c> {
    /// The value of an int, a float or an entity.
    pub(in crate::tools::analysis) fn sum(&mut self, expr: ExprId) -> Sum {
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
    pub(in crate::tools::analysis) fn value(&self, expr: ExprId, number: f64) -> Option<Value> {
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

    pub(super) fn time(&mut self, state: StateIndex) -> Sum {
        match self.has_defaults {
            true => Sum::constant(INSTANT.into()),
            false => self.unknown(Term::Time(state), NOT_NEGATIVE, false, 0.0),
        }
    }

    /// An enum's values are numbered by their order, so the two sides must count alike.
    pub(super) fn texts_as_numbers(&mut self, left: ExprId, right: ExprId) -> Option<(Sum, Sum)> {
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
