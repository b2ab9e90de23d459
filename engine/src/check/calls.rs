//! Types calls in expressions, and the built-in functions.

use super::builder::Builder;
use super::expression::{Context, Typed};
use super::game_calls::Provided;
use crate::Type;
use crate::chart::{Compare, ExprId, Fact, Op, Shape, StateIndex, Unary};
use crate::syntax::ast::{Call, Expr, Kind, Span};
use crate::syntax::{Function, Meaning, Operand};

impl Builder<'_> {
    pub(super) fn call(&mut self, cx: Context, call: &Call) -> Option<Typed> {
        let name = call.name.text;
        let Some(function) = Function::named(name) else {
            let asked = self.game_call(cx, call, Provided::Condition)?;
            return Some(self.node(Op::Ask(asked.index, asked.args.into()), Type::Bool));
        };
        if function.is_statement() {
            return self.reject(
                cx,
                &call.name.span,
                "misuse",
                format!("`{name}` has no value"),
                "use it as a statement",
            );
        }
        if !function.arity().contains(&call.args.len()) || !call.fields.is_empty() {
            let message = format!("`{name}` does not take these arguments");
            return self.reject(
                cx,
                &call.name.span,
                "arguments",
                message,
                &format!("write `{}`", function.signature()),
            );
        }
        match function.meaning {
            Meaning::In => self.is_in(cx, &call.args[0]),
            Meaning::IsOn => Some(Typed { id: self.is_on(cx, call)?, ty: Type::Bool }),
            Meaning::Random if !cx.may_draw => {
                let remedy = "draw into a variable in a statement, or use `choose` or a meter";
                self.reject(
                    cx,
                    &call.name.span,
                    "misuse",
                    "`random` is for statements: a guard has no side effects",
                    remedy,
                )
            }
            _ => self.maths(cx, function, &call.args),
        }
    }

    /// The text between the quotes of `expr`, and its bytes.
    pub(super) fn quoted<'e>(&mut self, cx: Context, expr: &'e Expr) -> Option<(&'e str, Span)> {
        match &expr.kind {
            Kind::Text(text) => Some((text, expr.span.start + 1..expr.span.end - 1)),
            _ => self.reject(
                cx,
                &expr.span,
                "type",
                "expected a name in quotes",
                "write it as \"name\" or 'name'",
            ),
        }
    }

    /// Makes sure that the bot has a random stream.
    pub(super) fn random(&mut self, low: ExprId, high: ExprId) -> ExprId {
        if self.chart.random.is_none() {
            let stream = self.cell(StateIndex::ROOT, Fact::RandomStream, Shape::Wide);
            let seed = self.chart.exprs.add(Op::Seed, Shape::Wide);
            self.set_up_once(stream, seed);
            self.chart.random = Some(stream);
        }
        self.chart.exprs.add(Op::Random(low, high), self.chart.exprs[low].shape)
    }

    fn is_in(&mut self, cx: Context, path: &Expr) -> Option<Typed> {
        let (path, span) = self.quoted(cx, path)?;
        let from = cx.state.unwrap_or(self.scopes[cx.scope].root);
        if self.is_library || self.chart.states.is_empty() {
            return Some(self.literal(false, Type::Bool));
        }
        let state = self.state_at(cx.scope, from, path, cx.origin, span)?;
        Some(self.node(Op::Active(state), Type::Bool))
    }

    fn maths(&mut self, cx: Context, function: &Function, exprs: &[Expr]) -> Option<Typed> {
        let typed: Vec<_> = exprs.iter().map(|argument| self.typed(cx, argument, None)).collect();
        let typed: Vec<Typed> = typed.into_iter().collect::<Option<_>>()?;
        let are_ints = typed.iter().all(|argument| argument.ty == Type::Int);
        let is_vector = typed[0].ty == Type::Vec3;
        let type_of = |operand| match operand {
            Operand::Bool => Type::Bool,
            Operand::Int => Type::Int,
            Operand::Number if are_ints => Type::Int,
            Operand::Vec3 => Type::Vec3,
            Operand::FloatOrVec3 if is_vector => Type::Vec3,
            Operand::Entity => Type::Entity,
            _ => Type::Float,
        };
        if are_ints
            && matches!(function.meaning, Meaning::Unary(Unary::Floor | Unary::Ceil | Unary::Round))
        {
            return typed.into_iter().next();
        }
        let (ty, last) = (type_of(function.result?), function.parameters.len() - 1);
        let args = typed.into_iter().zip(exprs).enumerate().map(|(index, (typed, expr))| {
            self.convert(cx, typed, &type_of(function.parameters[index.min(last)].1), &expr.span)
        });
        let args: Vec<ExprId> = args.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        let op = match (function.meaning, &args[..]) {
            (Meaning::Unary(operation), &[a]) => Op::Unary(operation, a),
            (Meaning::Binary(operation), &[a, b]) => Op::Binary(operation, a, b),
            (Meaning::Binary(operation), _) => {
                return Some(Typed { id: self.chart.exprs.fold(operation, &args), ty });
            }
            (Meaning::Ternary(operation), &[a, b, c]) => Op::Ternary(operation, a, b, c),
            (Meaning::Random, &[low, high]) => {
                return Some(Typed { id: self.random(low, high), ty });
            }
            (Meaning::Exists, &[entity]) => Op::Exists(entity),
            (Meaning::Full, &[level]) => {
                self.notes.fulls.push((cx.origin.clone(), exprs[0].span.clone(), level));
                Op::Compare(Compare::AtLeast, level, self.chart.exprs.constant(1.0))
            }
            (Meaning::Empty, &[level]) => {
                Op::Compare(Compare::AtMost, level, self.chart.exprs.constant(0.0))
            }
            _ => unreachable!("the table gives `{}` other parameters", function.name),
        };
        Some(self.node(op, ty))
    }
}
