//! Turns a model into values for variables, answers of the game, and states to start in.

use std::collections::BTreeMap;
use std::fmt;

use crate::compile::chart::{Binary, ExprId, Op, StateIndex, Unary};
use crate::tools::analysis::logic::{Logic, Model, Term};
use crate::{StateKind, Value, Variable};

/// How many values a message lists.
const SHOWN: usize = 12;

pub(super) struct Example<'c> {
    pub values: BTreeMap<&'c str, Value>,
    pub answers: BTreeMap<&'c str, bool>,
    /// A state for each active layer.
    pub states: Vec<StateIndex>,
}

impl<'c> Example<'c> {
    /// `start` is active in it.
    pub(super) fn new(logic: &Logic<'c>, model: &Model, start: StateIndex) -> Example<'c> {
        let chart = logic.chart;
        let mut example =
            Example { values: BTreeMap::new(), answers: BTreeMap::new(), states: vec![start] };
        let (mut children, mut functions) = (BTreeMap::new(), Vec::new());
        for (&unknown, &number) in model {
            match logic.term(unknown) {
                Term::Child(state) => children.extend(
                    chart.state(state).children.get(number as usize).map(|&child| (state, child)),
                ),
                Term::Value(expr) if matches!(chart.exprs[expr].op, Op::Load(_)) => {
                    example.give(logic, expr, number);
                }
                Term::Value(expr) => functions.push((expr, number)),
                _ => {}
            }
        }
        for (expr, number) in functions {
            example.give(logic, expr, number);
        }
        for (&state, &child) in &children {
            let is_on_the_way = |inner: StateIndex| {
                chart.state(inner).parent.map(|parent| chart.state(parent)).is_none_or(|parent| {
                    match children.get(&parent.id) {
                        _ if parent.kind == StateKind::Parallel || chart.holds(inner, start) => {
                            true
                        }
                        Some(&chosen) => chosen == inner,
                        None => parent.initial.iter().any(|&first| chart.holds(inner, first)),
                    }
                })
            };
            if !chart.state(child).is_history() && chart.lineage(state).all(is_on_the_way) {
                example.states.retain(|&known| !chart.holds(known, child));
                example.states.push(child);
            }
        }
        example
    }

    /// Tries to make `expr` come out as `number`, by a value for one variable in it that has none yet.
    fn give(&mut self, logic: &Logic<'c>, expr: ExprId, number: f64) -> Option<()> {
        match logic.chart.exprs[expr].op {
            Op::Load(_) => self.assign(logic, expr, logic.value(expr, number)?),
            Op::Ask(index, _) => {
                self.answers.insert(&logic.chart.conditions[index].name, number > 0.5);
                Some(())
            }
            Op::Unary(
                Unary::Abs | Unary::ToFloat | Unary::Floor | Unary::Ceil | Unary::Round,
                part,
            ) => self.give(logic, part, number),
            Op::Unary(Unary::Sqrt, part) => self.give(logic, part, number * number),
            Op::Unary(Unary::Cos, part) => self.give(logic, part, libm::acos(number)),
            Op::Unary(Unary::Sin, part) => self.give(logic, part, libm::asin(number)),
            Op::Binary(Binary::Multiply, a, b) if a == b => self.give(logic, a, number.sqrt()),
            Op::Binary(Binary::Dot, a, b) if a == b => {
                self.point(logic, a, [number.sqrt() as f32, 0.0, 0.0])
            }
            Op::Binary(Binary::Dot, a, b) => {
                let across = (1.0 - number * number).max(0.0).sqrt();
                self.point(logic, a, [1.0, 0.0, 0.0])?;
                self.point(logic, b, [number as f32, 0.0, across as f32])
            }
            Op::Unary(axis @ (Unary::Length | Unary::X | Unary::Y | Unary::Z), vector) => {
                let Value::Vec3(mut parts) = self.value(logic, vector)? else { return None };
                match [Unary::X, Unary::Y, Unary::Z].iter().position(|&known| known == axis) {
                    Some(index) => parts[index] = number as f32,
                    None => parts = [number as f32, 0.0, 0.0],
                }
                self.values.insert(&variable(logic, vector)?.name, Value::Vec3(parts));
                Some(())
            }
            Op::Binary(operation, a, b) => self
                .give_beside(logic, operation, [a, b], true, number)
                .or_else(|| self.give_beside(logic, operation, [b, a], false, number)),
            _ => None,
        }
    }

    /// Tries to make the vector `expr` come out as `wanted`, or point that way if it is normalised.
    fn point(&mut self, logic: &Logic<'c>, expr: ExprId, wanted: [f32; 3]) -> Option<()> {
        match logic.chart.exprs[expr].op {
            Op::Unary(Unary::Normalize, part) => self.point(logic, part, wanted),
            Op::Binary(Binary::Subtract, to, from) => {
                let Value::Vec3(start) = self.value(logic, from)? else { return None };
                self.assign(logic, from, Value::Vec3(start));
                self.point(logic, to, std::array::from_fn(|axis| start[axis] + wanted[axis]))
            }
            _ => self.assign(logic, expr, Value::Vec3(wanted)),
        }
    }

    /// Keeps `fixed` as it is, and moves `free`.
    fn give_beside(
        &mut self,
        logic: &Logic<'c>,
        operation: Binary,
        [free, fixed]: [ExprId; 2],
        is_left: bool,
        number: f64,
    ) -> Option<()> {
        let fixed = if let Op::Unary(Unary::ToFloat, whole) = logic.chart.exprs[fixed].op {
            whole
        } else {
            fixed
        };
        let mut other = match self.value(logic, fixed)? {
            Value::Vec3([x, y, z]) if operation == Binary::Distance => {
                self.assign(logic, free, Value::Vec3([x + number as f32, y, z]))?;
                self.assign(logic, fixed, Value::Vec3([x, y, z]));
                return Some(());
            }
            Value::Float(other) => f64::from(other),
            Value::Int(other) => f64::from(other),
            _ => return None,
        };
        if other == 0.0 && matches!(operation, Binary::Multiply | Binary::Divide) {
            other = 100.0;
        }
        self.give(logic, fixed, other);
        let wanted = match (operation, is_left) {
            (Binary::Add, _) => number - other,
            (Binary::Subtract, true) => number + other,
            (Binary::Subtract, false) => other - number,
            (Binary::Multiply, _) => number / other,
            (Binary::Divide, true) => number * other,
            (Binary::Divide, false) => other / number,
            (Binary::Pow, true) => libm::pow(number, other.recip()),
            (Binary::Min | Binary::Max, _) | (Binary::Remainder, true) => number,
            _ => return None,
        };
        self.give(logic, free, wanted)
    }

    fn assign(&mut self, logic: &Logic<'c>, expr: ExprId, value: Value) -> Option<()> {
        let variable =
            variable(logic, expr).filter(|variable| variable.role != crate::Role::Param)?;
        (*self.values.entry(&variable.name).or_insert(value) == value).then_some(())
    }

    /// The value of a constant or a variable.
    fn value(&self, logic: &Logic<'c>, expr: ExprId) -> Option<Value> {
        let of_variable = |variable: &Variable| {
            self.values.get(variable.name.as_str()).copied().unwrap_or(variable.default)
        };
        logic.chart.exprs.as_constant(expr).or(variable(logic, expr).map(of_variable))
    }
}

fn variable<'c>(logic: &Logic<'c>, expr: ExprId) -> Option<&'c Variable> {
    if let Op::Load(place) = logic.chart.exprs[expr].op { logic.variable(place.cell) } else { None }
}

/// `, for example with distance = 22, visible = true`, or nothing if any values do.
impl fmt::Display for Example<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let answers = self.answers.iter().map(|(name, answer)| (name, Value::Bool(*answer)));
        for (index, (name, value)) in
            self.values.iter().map(|(name, value)| (name, *value)).chain(answers).enumerate()
        {
            match index {
                0 => write!(f, ", for example with {name} = {value}")?,
                SHOWN => return f.write_str(", ..."),
                _ => write!(f, ", {name} = {value}")?,
            }
        }
        Ok(())
    }
}
