//! Types calls in expressions, and the built-in functions.

use super::builder::Builder;
use super::expression::{Context, Typed};
use super::game_calls::Provided;
use crate::Type;
use crate::chart::{Binary, Compare, ExprId, Fact, Op, Shape, StateIndex, Ternary, Unary};
use crate::syntax::FUNCTIONS;
use crate::syntax::ast::{Call, Expr, Kind, Span};

impl Builder<'_> {
    pub(super) fn call(&mut self, cx: Context, call: &Call) -> Option<Typed> {
        let name = call.name.text;
        let Some(function) = FUNCTIONS.iter().find(|function| function.name == name) else {
            let asked = self.game_call(cx, call, Provided::Condition)?;
            return Some(self.node(Op::Ask(asked.index, asked.args.into()), Type::Bool));
        };
        if function.is_statement {
            return self.reject(
                cx,
                &call.name.span,
                "misuse",
                format!("`{name}` has no value"),
                "use it as a statement",
            );
        }
        let is_sound = match name {
            "is_on" => call.args.len() <= 1,
            "min" | "max" => call.args.len() >= 2,
            _ => call.args.len() == function.signature.split(',').count(),
        };
        if !is_sound || !call.fields.is_empty() {
            let message = format!("`{name}` does not take these arguments");
            return self.reject(
                cx,
                &call.name.span,
                "arguments",
                message,
                &format!("write `{}`", function.signature),
            );
        }
        match name {
            "in" => self.is_in(cx, &call.args[0]),
            "is_on" => Some(Typed { id: self.is_on(cx, call)?, ty: Type::Bool }),
            "random" if !cx.may_draw => {
                let remedy = "draw into a variable in a statement, or use `choose` or a meter";
                self.reject(
                    cx,
                    &call.name.span,
                    "misuse",
                    "`random` is for statements: a guard has no side effects",
                    remedy,
                )
            }
            _ => self.maths(cx, name, &call.args),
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

    fn maths(&mut self, cx: Context, name: &str, exprs: &[Expr]) -> Option<Typed> {
        use Type::{Bool, Entity, Float, Int, Vec3};
        let typed: Vec<_> = exprs.iter().map(|argument| self.typed(cx, argument, None)).collect();
        let typed: Vec<Typed> = typed.into_iter().collect::<Option<_>>()?;
        let number = if typed.iter().all(|argument| argument.ty == Int) { Int } else { Float };
        let (takes, gives) = match name {
            "abs" | "sign" | "min" | "max" | "clamp" | "random" => (number.clone(), number),
            "floor" | "ceil" | "round" if number == Int => return typed.into_iter().next(),
            "floor" | "ceil" | "round" => (Float, Int),
            "lerp" if typed[0].ty == Vec3 => (Vec3, Vec3),
            "vec3" => (Float, Vec3),
            "length" | "distance" | "dot" => (Vec3, Float),
            "cross" | "normalize" => (Vec3, Vec3),
            "full" | "empty" => (Float, Bool),
            "exists" => (Entity, Bool),
            _ => (Float, Float),
        };
        let args = typed.into_iter().zip(exprs).enumerate().map(|(index, (typed, expr))| {
            self.convert(
                cx,
                typed,
                if name == "lerp" && index == 2 { &Float } else { &takes },
                &expr.span,
            )
        });
        let args: Vec<ExprId> = args.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        let op = match name {
            "random" => return Some(Typed { id: self.random(args[0], args[1]), ty: gives }),
            "min" => {
                return Some(Typed { id: self.chart.exprs.fold(Binary::Min, &args), ty: gives });
            }
            "max" => {
                return Some(Typed { id: self.chart.exprs.fold(Binary::Max, &args), ty: gives });
            }
            "full" => {
                self.notes.fulls.push((cx.origin.clone(), exprs[0].span.clone(), args[0]));
                Op::Compare(Compare::AtLeast, args[0], self.chart.exprs.constant(1.0))
            }
            "empty" => Op::Compare(Compare::AtMost, args[0], self.chart.exprs.constant(0.0)),
            _ => operation(name, &args)?,
        };
        Some(self.node(op, gives))
    }
}

fn operation(name: &str, args: &[ExprId]) -> Option<Op> {
    let unary = |operation| Op::Unary(operation, args[0]);
    let binary = |operation| Op::Binary(operation, args[0], args[1]);
    let ternary = |operation| Op::Ternary(operation, args[0], args[1], args[2]);
    Some(match name {
        "abs" => unary(Unary::Abs),
        "sign" => unary(Unary::Sign),
        "floor" => unary(Unary::Floor),
        "ceil" => unary(Unary::Ceil),
        "round" => unary(Unary::Round),
        "sqrt" => unary(Unary::Sqrt),
        "exp" => unary(Unary::Exp),
        "ln" => unary(Unary::Ln),
        "sin" => unary(Unary::Sin),
        "cos" => unary(Unary::Cos),
        "tan" => unary(Unary::Tan),
        "length" => unary(Unary::Length),
        "normalize" => unary(Unary::Normalize),
        "pow" => binary(Binary::Pow),
        "atan2" => binary(Binary::Atan2),
        "distance" => binary(Binary::Distance),
        "dot" => binary(Binary::Dot),
        "cross" => binary(Binary::Cross),
        "clamp" => ternary(Ternary::Clamp),
        "lerp" => ternary(Ternary::Lerp),
        "vec3" => ternary(Ternary::Vec3),
        "exists" => Op::Exists(args[0]),
        _ => return None,
    })
}
