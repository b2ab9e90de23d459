//! Types expressions: constants and operators.

use super::builder::Builder;
use super::reference::Global;
use crate::chart::{Binary, Compare, EventId, ExprId, Op, Shape, StateIndex, Unary};
use crate::syntax::ast::{Expr, Kind, Span};
use crate::syntax::parser;
use crate::{Origin, Problem, Type, Value, limits};

/// Where an expression stands, which decides what it may use.
#[derive(Clone, Copy)]
pub(super) struct Context<'c> {
    pub scope: usize,
    /// `None` in a named condition.
    pub state: Option<StateIndex>,
    /// The declared events that may be in hand, in a transition with `on`.
    pub events: Option<&'c [EventId]>,
    pub may_draw: bool,
    pub origin: &'c Origin,
}

#[derive(Clone)]
pub(super) struct Typed {
    pub id: ExprId,
    pub ty: Type,
}

impl<'c> Context<'c> {
    pub(super) fn guard(scope: usize, state: StateIndex, origin: &'c Origin) -> Context<'c> {
        Context { scope, state: Some(state), events: None, may_draw: false, origin }
    }

    pub(super) fn drawing(self) -> Context<'c> {
        Context { may_draw: true, ..self }
    }

    pub(super) fn at<'d>(self, origin: &'d Origin) -> Context<'d>
    where
        'c: 'd,
    {
        Context { origin, ..self }
    }
}

impl Builder<'_> {
    /// Parses and types `text` as a value of type `ty`.
    pub(super) fn formula(&mut self, cx: Context, text: &str, ty: &Type) -> Option<ExprId> {
        self.spend(cx.origin, text.len() / 64)?;
        let expr = self.parsed(cx, parser::expression(text))?;
        let typed = self.typed(cx, &expr, Some(ty))?;
        self.types.extend(self.keeps_uses.then(|| (cx.origin.clone(), typed.ty.clone())));
        let id = self.convert(cx, typed, ty, &expr.span)?;
        if let (Type::Bool, Some(state), true) = (ty, cx.state, self.keeps_uses) {
            self.notes.guards.insert((cx.origin.clone(), state, id));
        }
        Some(id)
    }

    pub(super) fn parsed<T>(&mut self, cx: Context, result: Result<T, Box<Problem>>) -> Option<T> {
        result.map_err(|problem| self.report(cx.origin, *problem)).ok()
    }

    /// Reports an error at the bytes `span` of the expression.
    pub(super) fn reject<T>(
        &mut self,
        cx: Context,
        span: &Span,
        code: &'static str,
        message: impl Into<String>,
        remedy: &str,
    ) -> Option<T> {
        self.report(cx.origin, Problem::error(code, message).remedy(remedy).span(span.clone()));
        None
    }

    pub(super) fn expect(&mut self, cx: Context, expr: &Expr, ty: &Type) -> Option<ExprId> {
        let typed = self.typed(cx, expr, Some(ty))?;
        self.convert(cx, typed, ty, &expr.span)
    }

    pub(super) fn convert(
        &mut self,
        cx: Context,
        typed: Typed,
        ty: &Type,
        span: &Span,
    ) -> Option<ExprId> {
        let remedy = match (&typed.ty, ty) {
            (from, to) if from == to => return Some(typed.id),
            (Type::Enum(_), Type::Text) => return Some(typed.id),
            (Type::Int, Type::Float) => {
                return Some(self.unary(Unary::ToFloat, typed.id, Type::Float).id);
            }
            (Type::Float, Type::Int) => "round it with `floor`, `ceil` or `round`".to_owned(),
            (Type::Int | Type::Float, Type::Bool) => "compare it, as in `x > 0`".to_owned(),
            (Type::Entity, Type::Bool) => "compare it, as in `x != none`".to_owned(),
            (Type::Bool, Type::Int | Type::Float) => {
                "choose a number, as in `x ? 1 : 0`".to_owned()
            }
            _ => format!("give {}", ty.describe()),
        };
        self.reject(
            cx,
            span,
            "type",
            format!("expected type `{ty}`, found `{}`", typed.ty),
            &remedy,
        )
    }

    /// Types `expr`. `hint` is what is wanted, which only decides whether text is an enum's value.
    pub(super) fn typed(&mut self, cx: Context, expr: &Expr, hint: Option<&Type>) -> Option<Typed> {
        self.spend(cx.origin, 1)?;
        self.nesting += 1;
        let is_too_deep = self.nesting > 2 * limits::EXPRESSION_DEPTH;
        let typed = if is_too_deep { None } else { self.by_kind(cx, expr, hint) };
        self.nesting -= 1;
        let node = typed.as_ref().map(|typed| &self.chart.exprs[typed.id]);
        let (depth, cost) = (limits::EXPRESSION_DEPTH, limits::EXPRESSION_COST);
        let message = if is_too_deep || node.is_some_and(|node| node.depth > depth) {
            format!("with the conditions that it uses, this nests deeper than the limit of {depth}")
        } else if node.is_some_and(|node| node.cost > cost) {
            format!("with the inputs that it uses, this is past the limit of {cost} operations")
        } else {
            return typed;
        };
        self.reject(cx, &expr.span, "limit", message, "keep a part of it in a variable")
    }

    pub(super) fn node(&mut self, op: Op, ty: Type) -> Typed {
        Typed { id: self.chart.exprs.add(op, Shape::of(&ty)), ty }
    }

    pub(super) fn literal(&mut self, value: impl Into<Value>, ty: Type) -> Typed {
        Typed { id: self.chart.exprs.constant(value), ty }
    }

    /// Folds what makes a written constant, so that the runtime sees one.
    pub(super) fn unary(&mut self, operation: Unary, part: ExprId, ty: Type) -> Typed {
        match (operation, self.chart.exprs.as_constant(part)) {
            (Unary::ToFloat, Some(Value::Int(number))) => self.literal(number as f32, ty),
            (Unary::Negate, Some(Value::Int(number))) => self.literal(number.saturating_neg(), ty),
            (Unary::Negate, Some(Value::Float(number))) => self.literal(-number, ty),
            _ => self.node(Op::Unary(operation, part), ty),
        }
    }

    pub(super) fn arithmetic(
        &mut self,
        cx: Context,
        operation: Binary,
        left: Typed,
        right: Typed,
        span: &Span,
    ) -> Option<Typed> {
        use Type::{Float, Int, Vec3};
        let (wanted, ty) = match (operation, &left.ty, &right.ty) {
            (Binary::Divide, Int, Int) => ([Float, Float], Float),
            (_, Int, Int) => ([Int, Int], Int),
            (_, Int | Float, Int | Float) => ([Float, Float], Float),
            (Binary::Add | Binary::Subtract, Vec3, Vec3) => ([Vec3, Vec3], Vec3),
            (Binary::Multiply | Binary::Divide, Vec3, Int | Float) => ([Vec3, Float], Vec3),
            (Binary::Multiply, Int | Float, Vec3) => ([Float, Vec3], Vec3),
            _ => {
                let message = format!(
                    "`{}` does not work on `{}` and `{}`",
                    operation.sign().unwrap_or_default(),
                    left.ty,
                    right.ty
                );
                return self.reject(
                    cx,
                    span,
                    "type",
                    message,
                    "use numbers; vectors can be added, and scaled by a number",
                );
            }
        };
        let (left, right) =
            (self.convert(cx, left, &wanted[0], span)?, self.convert(cx, right, &wanted[1], span)?);
        Some(self.node(Op::Binary(operation, left, right), ty))
    }

    fn by_kind(&mut self, cx: Context, expr: &Expr, hint: Option<&Type>) -> Option<Typed> {
        let id = match &expr.kind {
            Kind::Number(digits) => return self.number(cx, digits, &expr.span),
            Kind::Text(text) => return self.text(cx, text, hint, &expr.span),
            Kind::Word(word) => return self.words(cx, std::slice::from_ref(word), hint),
            Kind::Words(words) => return self.words(cx, words, hint),
            Kind::Member(of, member) => {
                return self.typed(cx, of, None).and_then(|of| self.member(cx, of, member));
            }
            Kind::Call(call) => return self.call(cx, call),
            Kind::Negative(part) => return self.negative(cx, part),
            Kind::Binary(sign, parts) => return self.operator(cx, sign, parts, &expr.span),
            Kind::Select(parts) => {
                let test = self.expect(cx, &parts[0], &Type::Bool);
                let (then, otherwise, ty) = self.alike(cx, &parts[1], &parts[2], hint)?;
                return Some(self.node(Op::Select(test?, then, otherwise), ty));
            }
            Kind::Not(part) => {
                self.expect(cx, part, &Type::Bool).map(|part| self.chart.exprs.not(part))
            }
            Kind::All(parts) => {
                self.each(cx, parts, &Type::Bool).map(|parts| self.chart.exprs.all(&parts))
            }
            Kind::Any(parts) => {
                self.each(cx, parts, &Type::Bool).map(|parts| self.chart.exprs.any(&parts))
            }
        };
        Some(Typed { id: id?, ty: Type::Bool })
    }

    /// Types all of `parts` as `ty`, also after one has failed.
    fn each(&mut self, cx: Context, parts: &[Expr], ty: &Type) -> Option<Vec<ExprId>> {
        let typed: Vec<_> = parts.iter().filter_map(|part| self.expect(cx, part, ty)).collect();
        (typed.len() == parts.len()).then_some(typed)
    }

    fn number(&mut self, cx: Context, digits: &str, span: &Span) -> Option<Typed> {
        if let Ok(whole) = digits.parse::<i32>() {
            return Some(self.literal(whole, Type::Int));
        }
        match digits.parse::<f32>() {
            Ok(number) if number.is_finite() => Some(self.literal(number, Type::Float)),
            _ => self.reject(
                cx,
                span,
                "type",
                format!("{digits:.40} is too large for a float"),
                "stay below 3e38",
            ),
        }
    }

    fn negative(&mut self, cx: Context, part: &Expr) -> Option<Typed> {
        // The least int is the one whose digits alone are not an int.
        if matches!(part.kind, Kind::Number("2147483648")) {
            return Some(self.literal(i32::MIN, Type::Int));
        }
        let typed = self.typed(cx, part, None)?;
        let ty =
            if matches!(typed.ty, Type::Int | Type::Vec3) { typed.ty.clone() } else { Type::Float };
        let id = self.convert(cx, typed, &ty, &part.span)?;
        Some(self.unary(Unary::Negate, id, ty))
    }

    fn text(&mut self, cx: Context, text: &str, hint: Option<&Type>, span: &Span) -> Option<Typed> {
        let value = self.intern(text, cx.origin);
        let Some(ty @ Type::Enum(of)) = hint else { return Some(self.literal(value, Type::Text)) };
        let quoted = span.start + 1..span.end - 1;
        if of.values.contains(&value) {
            self.refer_to(|| Global::Value(of.name.clone(), text.to_owned()), cx.origin, quoted);
            return Some(self.literal(value, ty.clone()));
        }
        let problem =
            Problem::error("unknown-name", format!("the enum `{}` has no value `{text}`", of.name))
                .remedy(format!("give {}", ty.describe()))
                .suggest(text, of.values.iter().map(|value| value.as_str()).take(self.patience()));
        self.report(cx.origin, problem.span(quoted));
        None
    }

    fn operator(
        &mut self,
        cx: Context,
        sign: &str,
        [left, right]: &[Expr; 2],
        span: &Span,
    ) -> Option<Typed> {
        if let Some(&operation) =
            Binary::INFIX.iter().find(|operation| operation.sign() == Some(sign))
        {
            let (left, right) = (self.typed(cx, left, None), self.typed(cx, right, None));
            return self.arithmetic(cx, operation, left?, right?, span);
        }
        let compare = Compare::ALL.into_iter().find(|compare| compare.sign() == sign)?;
        let is_ordering = |sign: &str| sign.starts_with(['<', '>']);
        if is_ordering(sign) && matches!(left.kind, Kind::Binary(inner, _) if is_ordering(inner)) {
            return self.reject(
                cx,
                span,
                "type",
                "comparisons cannot be chained",
                "join two with `&&`, as in `1 < x && x < 5`",
            );
        }
        let (left, right, ty) = self.alike(cx, left, right, None)?;
        if !matches!(compare, Compare::Equal | Compare::NotEqual)
            && !matches!(ty, Type::Int | Type::Float)
        {
            return self.reject(
                cx,
                span,
                "type",
                format!("`{sign}` does not work on `{ty}`"),
                "compare numbers, or use `==`",
            );
        }
        Some(self.node(Op::Compare(compare, left, right), Type::Bool))
    }

    /// Types two expressions as one type. Text takes the type of the other side, which may be an enum.
    fn alike(
        &mut self,
        cx: Context,
        left: &Expr,
        right: &Expr,
        hint: Option<&Type>,
    ) -> Option<(ExprId, ExprId, Type)> {
        let is_swapped = matches!(left.kind, Kind::Text(_));
        let (first, second) = if is_swapped { (right, left) } else { (left, right) };
        let a = self.typed(cx, first, hint);
        let b = self.typed(cx, second, hint.or(a.as_ref().map(|a| &a.ty)));
        let (a, b) = (a?, b?);
        if let (Type::Text, Type::Enum(of), None) = (&a.ty, &b.ty, hint) {
            self.refer_to_values(cx, first, of);
        }
        let is_widened =
            matches!((&a.ty, &b.ty), (Type::Int, Type::Float) | (Type::Enum(_), Type::Text));
        let ty = if is_widened { b.ty.clone() } else { a.ty.clone() };
        let (a, b) =
            (self.convert(cx, a, &ty, &first.span)?, self.convert(cx, b, &ty, &second.span)?);
        Some(if is_swapped { (b, a, ty) } else { (a, b, ty) })
    }
}
