//! A meter is a variable and one `tick` statement.

use crate::chart::{
    Binary, Compare, ExprId, Fact, Op, Place, Shape, StateIndex, Statement, Ternary,
};
use crate::check::builder::Builder;
use crate::check::expression::Context;
use crate::check::scope::Name;
use crate::check::structure::Part;
use crate::model::{Formula, Meter};
use crate::{Role, Type, Value, clock};

const DEFAULT_CHANCE: f32 = 0.5;
const DEFAULT_PERIOD: f32 = 0.25;
/// More than adding up the ticks of one filling loses, so that rounding never costs a tick.
const ROUNDING: f32 = 1e-4;

impl<'a> Builder<'a> {
    pub(in crate::check) fn declare_meters(&mut self, part: &Part<'a>) {
        for name in part.model.meters.keys() {
            let origin = part.origin.join("meters").join(name);
            if self.scopes[part.scope].names.contains_key(name.as_str()) {
                self.error::<()>(
                    &origin,
                    "conflict",
                    format!("the name `{name}` is taken"),
                    "give the meter another",
                );
            } else if self.spellable(name, &origin).and_then(|()| self.spend(&origin, 4)).is_some()
            {
                let index = self.add_variable(
                    part.scope,
                    name,
                    Type::Float,
                    Role::Meter,
                    Value::Float(0.0),
                    &origin,
                );
                (self.chart.variables[index].min, self.chart.variables[index].max) =
                    (Some(0.0), Some(1.0));
                self.scopes[part.scope]
                    .names
                    .insert(name, Name::Variable { index, read_only: None, origin: origin.into() });
            }
        }
    }

    pub(in crate::check) fn lower_meters(&mut self, id: StateIndex, part: &Part) {
        for (name, meter) in &part.model.meters {
            if let Some(Name::Variable { index, .. }) =
                self.scopes[part.scope].names.get(name.as_str())
            {
                let level = self.chart.variables[*index].place;
                self.lower_meter(
                    Context::guard(part.scope, id, &part.origin.join("meters").join(name)),
                    name,
                    level,
                    meter,
                );
            }
        }
    }

    /// The number under `key` at the context's place, or `default`.
    pub(super) fn number_or(
        &mut self,
        cx: Context,
        key: &str,
        written: Option<&Formula>,
        default: f32,
    ) -> Option<ExprId> {
        match written {
            Some(formula) => self.formula(cx.at(&cx.origin.join(key)), &formula.0, &Type::Float),
            None => Some(self.chart.exprs.constant(default)),
        }
    }

    fn lower_meter(&mut self, cx: Context, name: &str, level: Place, meter: &Meter) -> Option<()> {
        let state = cx.state?;
        self.check_allow(&meter.allow, cx.origin);
        let is_filling = self.formula(cx.at(&cx.origin.join("while")), &meter.filling, &Type::Bool);
        let fill = self.number_or(cx, "fill", meter.fill.as_ref(), 1.0);
        let drain = self.number_or(cx, "drain", meter.drain.as_ref(), 1.0);
        let start = self.number_or(cx.drawing(), "start", meter.start.as_ref(), 0.0);
        let chance = self.number_or(cx, "chance", meter.chance.as_ref(), DEFAULT_CHANCE)?;
        for (key, number, most) in [
            ("fill", fill, f32::MAX),
            ("drain", drain, f32::MAX),
            ("start", start, 1.0),
            ("chance", Some(chance), 1.0),
        ] {
            let constant = number.and_then(|number| self.chart.exprs.as_constant(number));
            if matches!(constant, Some(Value::Float(number)) if !(0.0..=most).contains(&number)) {
                let (rule, remedy) = match most == 1.0 {
                    true => ("lies from 0 to 1", "give a number in that range"),
                    false => (
                        "cannot be negative",
                        "give the share of the meter that it moves in a second",
                    ),
                };
                self.error::<()>(&cx.origin.join(key), "range", format!("`{key}` {rule}"), remedy);
            }
        }
        let period = meter.period.unwrap_or(DEFAULT_PERIOD);
        if let Some(problem) = Meter::period.out_of_range(period) {
            self.report(&cx.origin.join("period"), problem);
            return None;
        }
        let salt =
            self.cell(state, Fact::MeterSeed(self.scopes[cx.scope].layer, name.into()), Shape::Int);
        let (least, most) = (self.chart.exprs.constant(0), self.chart.exprs.constant(i32::MAX));
        let drawn = self.random(least, most);
        self.set_up(state, salt, drawn);
        let start = self.within_meter(start?);
        self.set_up(state, level, start);

        let exprs = &mut self.chart.exprs;
        let salt = exprs.load(salt);
        let effort = exprs
            .add(Op::Effort { state, salt, chance, period: clock::span(period) }, Shape::Float);
        let [filling, draining] = [(fill?, true), (drain?, false)]
            .map(|(rate, is_up)| self.move_meter(level, rate, effort, is_up));
        self.chart.states[state.index()].tick.push(Statement::If(is_filling?, filling, draining));
        Some(())
    }

    /// Moves the meter towards one end, and the rest of the way if only rounding is left.
    fn move_meter(
        &mut self,
        level: Place,
        rate: ExprId,
        effort: ExprId,
        is_up: bool,
    ) -> Vec<Statement> {
        let (towards, reaches, near, end) = match is_up {
            true => (Binary::Add, Compare::AtLeast, 1.0 - ROUNDING, 1.0),
            false => (Binary::Subtract, Compare::AtMost, ROUNDING, 0.0),
        };
        let exprs = &mut self.chart.exprs;
        let (value, change) = (exprs.load(level), exprs.binary(Binary::Multiply, rate, effort));
        let (moved, near) = (exprs.binary(towards, value, change), exprs.constant(near));
        let is_there = exprs.compare(reaches, value, near);
        let moves = vec![
            Statement::Set(level, self.within_meter(moved)),
            Statement::If(is_there, vec![self.set(level, end)], Vec::new()),
        ];
        // Most meters rest at an end, which only a formula's rate can lead away from.
        let exprs = &mut self.chart.exprs;
        if exprs.as_constant(rate).is_none() {
            return moves;
        }
        let end = exprs.constant(end);
        vec![Statement::If(exprs.compare(Compare::NotEqual, value, end), moves, Vec::new())]
    }

    pub(in crate::check) fn within_meter(&mut self, level: ExprId) -> ExprId {
        let (empty, full) = (self.chart.exprs.constant(0.0), self.chart.exprs.constant(1.0));
        self.chart.exprs.add(Op::Ternary(Ternary::Clamp, level, empty, full), Shape::Float)
    }
}
