//! Types what queries, curves, tokens and shared variables add to expressions.

use std::collections::BTreeMap;

use super::expression::{Context, Typed, Typer};
use crate::compile::chart::{ExprId, Op, Place};
use crate::compile::check::ReferenceKind;
use crate::compile::check::reference::Global;
use crate::compile::check::resolve::{Mention, Name};
use crate::document::syntax::ast::{Call, Expr, Kind, Word};
use crate::document::syntax::{Function, Meaning, parser};
use crate::{Origin, Problem, Type};

/// What typing has learnt of the chart's tokens.
#[derive(Default)]
pub(super) struct Tokens {
    /// By token: its group variable.
    groups: Vec<Option<Place>>,
    /// By name: the type of the argument in its first use.
    arguments: BTreeMap<String, Option<Type>>,
}

/// The parts of an [`Op::Ticket`].
#[derive(Clone, Copy)]
pub(in crate::compile::check) struct Ticket {
    pub token: usize,
    pub group: ExprId,
    pub argument: ExprId,
}

/// Finds the group of each token. Returns each shared variable with its group, both as indices into the chart's variables.
pub(super) fn groups(typer: &mut Typer) -> Vec<(usize, usize)> {
    let (symbols, variables) = (&typer.resolved.symbols, &typer.resolved.chart.variables);
    for mention in &symbols.token_groups {
        let group = mention.as_ref().and_then(|it| group(typer, it));
        typer.tokens.groups.push(group.map(|index| variables[index].place));
    }
    let mut shared = BTreeMap::new();
    for (index, mention) in &symbols.sharings {
        if let Some(group) = group(typer, mention)
            && *shared.entry(*index).or_insert(group) != group
        {
            let message =
                format!("another file shares `{}` by another group", variables[*index].name);
            typer.report.error(&mention.at, "conflict", message, "name the same group in both");
        }
    }
    shared.into_iter().collect()
}

fn group(typer: &mut Typer, Mention { text, scope, at }: &Mention) -> Option<usize> {
    let cx = Context::global(*scope, at);
    let expr = typer.parsed(cx, parser::expression(text))?;
    if let Some(words) = words_of(&expr)
        && let (Name::Variable { index, .. }, used) = typer.lookup().variable(cx, words, None)?
        && used == words.len()
        && typer.resolved.chart.variables[index].is_group
    {
        return Some(index);
    }
    let remedy = "name a text or enum variable that has `\"group\": true`";
    typer.reject(cx, &expr.span, "misuse", format!("`{text:.60}` is not a group variable"), remedy)
}

fn words_of<'e, 't>(expr: &'e Expr<'t>) -> Option<&'e [Word<'t>]> {
    match &expr.kind {
        Kind::Word(word) => Some(std::slice::from_ref(word)),
        Kind::Words(words) => Some(words),
        _ => None,
    }
}

/// `it.FIELD`, where the field is the word with that index.
pub(super) fn item(
    typer: &mut Typer,
    cx: Context,
    query: usize,
    words: &[Word],
    index: usize,
) -> Option<Typed> {
    field(typer, cx, query, words, index, &typer.resolved.symbols.queries[query].cells.item)
}

/// `QUERY.FIELD`, likewise.
pub(super) fn pick(
    typer: &mut Typer,
    cx: Context,
    query: usize,
    words: &[Word],
    index: usize,
) -> Option<Typed> {
    field(typer, cx, query, words, index, &typer.resolved.symbols.queries[query].cells.pick)
}

fn field(
    typer: &mut Typer,
    cx: Context,
    query: usize,
    words: &[Word],
    index: usize,
    places: &[Place],
) -> Option<Typed> {
    let (query, owner) = (&typer.resolved.symbols.queries[query], &words[index - 1]);
    let Some(Word { text: name, span }) = words.get(index) else {
        let (message, first) = (format!("`{}` needs a field", owner.text), &query.fields[0].0);
        let remedy = format!("write `{}.{first}`, or ask `found({})`", owner.text, query.name);
        return typer.reject(cx, &owner.span, "type", message, &remedy);
    };
    let Some(position) = query.fields.iter().position(|field| field.0 == *name) else {
        let message = format!("the items of `{}` have no field `{name}`", query.list);
        let problem = Problem::error("unknown-name", message)
            .remedy("declare it in the list's `item`")
            .suggest(name, query.fields.iter().map(|field| &field.0));
        typer.report.add(cx.origin, problem.span(span.clone()));
        return None;
    };
    let global = || Global::ItemField(query.list.to_owned(), name.to_string());
    typer.report.uses.add_global(global, cx.origin, span.clone());
    Some(Typed {
        id: typer.code.exprs.load(places[position]),
        ty: query.fields[position].1.clone(),
    })
}

/// `found(QUERY)` or `count(QUERY)`.
pub(super) fn outcome(
    typer: &mut Typer,
    cx: Context,
    function: &Function,
    name: &Expr,
) -> Option<Typed> {
    if let Some(words) = words_of(name)
        && let (Name::Query(query), used) = typer.lookup().variable(cx, words, None)?
        && used == words.len()
    {
        let cells = &typer.resolved.symbols.queries[query].cells;
        let (place, ty) = match function.meaning {
            Meaning::Found => (cells.found, Type::Bool),
            _ => (cells.count, Type::Int),
        };
        return Some(Typed { id: typer.code.exprs.load(place), ty });
    }
    let message = format!("`{}` takes the name of a query", function.name);
    typer.reject(cx, &name.span, "type", message, "name one of a state's `queries`, without quotes")
}

pub(super) fn curve(
    typer: &mut Typer,
    cx: Context,
    call: &Call,
    (index, origin): &(usize, Origin),
) -> Option<Typed> {
    let Word { text: name, span } = &call.name;
    typer.report.uses.add(ReferenceKind::Curve, cx.origin, Some(span.clone()), origin);
    let ([x], []) = (&call.args[..], &call.fields[..]) else {
        let message = format!("the curve `{name}` takes one number");
        return typer.reject(cx, span, "arguments", message, &format!("write `{name}(x)`"));
    };
    typer.report.spend(cx.origin, typer.resolved.chart.curves[*index].points.len())?;
    let x = typer.expect(cx, x, &Type::Float)?;
    Some(typer.node(Op::Curve(*index, x), Type::Float))
}

/// `TOKEN` or `TOKEN(ARGUMENT)`.
pub(super) fn ticket(typer: &mut Typer, cx: Context, expr: &Expr) -> Option<Ticket> {
    let (Word { text: name, span }, given) = match &expr.kind {
        Kind::Word(word) => (word, None),
        Kind::Call(call) if call.args.len() <= 1 && call.fields.is_empty() => {
            (&call.name, call.args.first())
        }
        _ => {
            let remedy = "write its name without quotes, and at most one argument: `cover(place)`";
            return typer.reject(cx, &expr.span, "syntax", "this is not a token", remedy);
        }
    };
    let tokens = &typer.resolved.symbols.scopes[cx.scope].tokens;
    let Some(&token) = tokens.get(name) else {
        let problem = Problem::error("unknown-name", format!("there is no token `{name}`"))
            .remedy("declare it under `tokens`")
            .suggest(name, tokens.keys().take(typer.report.suggestion_limit()));
        return typer.report.unknown(cx.origin, problem.span(span.clone()));
    };
    let origin = &typer.resolved.chart.tokens[token].origin;
    typer.report.uses.add(ReferenceKind::Token, cx.origin, Some(span.clone()), origin);
    let none = typer.code.exprs.constant(false);
    let first = typer.tokens.arguments.get(*name).cloned();
    let typed = match given {
        Some(given) => {
            let cx = Context { may_draw: false, ..cx };
            Some(typer.typed(cx, given, first.as_ref().and_then(Option::as_ref))?)
        }
        None => None,
    };
    let first = first.unwrap_or_else(|| typed.as_ref().map(|typed| typed.ty.clone()));
    typer.tokens.arguments.insert(name.to_string(), first.clone());
    let argument = match (typed, first) {
        (None, None) => none,
        (Some(typed), Some(ty)) => typer.convert(cx, typed, &ty, &expr.span)?,
        _ => {
            let message = format!("the token `{name}` is used both with and without an argument");
            return typer.reject(
                cx,
                &expr.span,
                "arguments",
                message,
                "give it an argument in each `claim` and `free(...)`, or in none",
            );
        }
    };
    let group = typer.tokens.groups[token].map_or(none, |place| typer.code.exprs.load(place));
    Some(Ticket { token, group, argument })
}
