//! Types statements.

use super::expression::{Context, Typer};
use crate::compile::chart::{self, Binary, ExprId, Message, StateIndex};
use crate::compile::check::ReferenceKind;
use crate::compile::check::reference::Global;
use crate::compile::check::resolve::{Name, Provided};
use crate::document::model::Switch;
use crate::document::syntax::ast::{self, Call, Expr, Kind};
use crate::document::syntax::{Action, Function, KEYWORDS, Meaning, parser};
use crate::{Problem, Text, Type};

pub(in crate::compile::check) enum Statement {
    /// To the chart's variable with this index.
    Assign(usize, ExprId),
    /// To or from a shared one.
    Add(usize, Binary, ExprId),
    If(ExprId, Vec<Statement>, Vec<Statement>),
    Raise(chart::Call),
    Send(Box<Message>),
    Cancel(Text),
    Act(chart::Call),
    /// Of the module in this wrapper.
    Switch(StateIndex, Switch),
    Restart(StateIndex),
}

/// Types the list of statements that stands under `key` at the context's place.
pub(super) fn statements(
    typer: &mut Typer,
    cx: Context,
    key: &str,
    texts: &[String],
) -> Vec<Statement> {
    let mut typed = Vec::with_capacity(texts.len());
    for (text, at) in cx.origin.items(key, texts) {
        if typer.report.spend(&at, text.len() / 64).is_none() {
            break;
        }
        let cx = cx.at(&at).drawing();
        let parsed = typer.parsed(cx, parser::statements(text)).unwrap_or_default();
        typed.extend(parsed.iter().filter_map(|it| statement(typer, cx, it)));
    }
    typed
}

/// `None` if it has an error, or switches a module that the bot lacks.
fn statement(typer: &mut Typer, cx: Context, written: &ast::Statement) -> Option<Statement> {
    typer.report.spend(cx.origin, 1)?;
    match written {
        ast::Statement::Assign { target, operator, value } => {
            assignment(typer, cx, target, operator, value)
        }
        ast::Statement::If { test, then, otherwise } => {
            let test = typer.expect(cx, test, &Type::Bool);
            let [then, otherwise] = [then, otherwise]
                .map(|block| block.iter().filter_map(|it| statement(typer, cx, it)).collect());
            Some(Statement::If(test?, then, otherwise))
        }
        ast::Statement::Send(send) => Some(Statement::Send(Box::new(message(typer, cx, send)?))),
        ast::Statement::Call(call) => match Function::reserved(call.name.text) {
            Some(function) => built_in(typer, cx, function, call),
            None => typer.game_call(cx, call, Provided::Action).map(Statement::Act),
        },
    }
}

fn built_in(typer: &mut Typer, cx: Context, function: &Function, call: &Call) -> Option<Statement> {
    let fits = function.arity().contains(&call.args.len());
    let action =
        if let Meaning::Statement(action) = function.meaning { Some(action) } else { None };
    Some(match action {
        Some(Action::Raise) => Statement::Raise(event_call(typer, cx, call)?),
        Some(Action::Cancel) if fits => {
            let id = message_id(typer, cx, &call.args[0])?;
            typer.code.notes.cancels.push((cx.origin.clone(), id.as_str().to_owned()));
            Statement::Cancel(id)
        }
        Some(Action::SwitchOn) if fits => Statement::Switch(typer.module(cx, call)??, Switch::On),
        Some(Action::SwitchOff) if fits => Statement::Switch(typer.module(cx, call)??, Switch::Off),
        Some(Action::Restart) if fits => Statement::Restart(typer.module(cx, call)??),
        _ => {
            let start = if function.is_statement() { "" } else { "x = " };
            let message = format!("`{}` is not used like this", function.name);
            let remedy = format!("write `{start}{}`", function.signature());
            return typer.reject(cx, &call.name.span, "arguments", message, &remedy);
        }
    })
}

fn assignment(
    typer: &mut Typer,
    cx: Context,
    target: &Expr,
    operator: &str,
    value: &Expr,
) -> Option<Statement> {
    let Some(index) = writable(typer, cx, target) else {
        typer.typed(cx, value, None);
        return None;
    };
    let ty = &typer.resolved.chart.variables[index].ty;
    let mut typed = typer.typed(cx, value, Some(ty))?;
    if operator != "=" {
        let operation = if operator == "+=" { Binary::Add } else { Binary::Subtract };
        let operands = [typer.variable(index), typed.clone()];
        let result = typer.arithmetic(cx, operation, operands, &value.span)?;
        if typer.resolved.symbols.sharings.iter().any(|sharing| sharing.0 == index) {
            return Some(Statement::Add(
                index,
                operation,
                typer.convert(cx, typed, ty, &value.span)?,
            ));
        }
        typed = result;
    }
    Some(Statement::Assign(index, typer.convert(cx, typed, ty, &value.span)?))
}

/// The index of the variable that `target` names, if it may be written.
fn writable(typer: &mut Typer, cx: Context, target: &Expr) -> Option<usize> {
    let words = match &target.kind {
        Kind::Word(word) if !KEYWORDS.contains(&word.text) => std::slice::from_ref(word),
        Kind::Words(words) if !KEYWORDS.contains(&words[0].text) => words,
        _ => {
            let (message, remedy) =
                ("only a variable can be written", "name a variable of the machine");
            return typer.reject(cx, &target.span, "read-only", message, remedy);
        }
    };
    if let Some(argument) = cx.argument(words[0].text) {
        let message = format!("`{}` is an argument of this tree", argument.name);
        return typer.reject(cx, &target.span, "read-only", message, "write a variable");
    }
    let (name, used) = typer.lookup().variable(cx, words, None)?;
    let text = words[used - 1].text;
    let (message, remedy) = match name {
        Name::Query(_) => (format!("`{text}` is picked by its query"), "copy it into a variable"),
        _ if used < words.len() => {
            (format!("a part of `{text}` cannot be written"), "assign the whole value")
        }
        Name::Variable { index, read_only: None, .. } => return Some(index),
        Name::Variable { read_only: Some(cause), .. } => {
            (format!("`{text}` is {cause}"), "change its role, or write another variable")
        }
        _ => (format!("`{text}` is worked out, not stored"), "write the variables that it uses"),
    };
    typer.reject(cx, &target.span, "read-only", message, remedy)
}

fn event_call(typer: &mut Typer, cx: Context, call: &Call) -> Option<chart::Call> {
    let [name] = &call.args[..] else {
        let message = "this takes an event's name, and then its fields by name";
        let remedy = format!("write `{}(\"event\", field: value)`", call.name.text);
        return typer.reject(cx, &call.name.span, "arguments", message, &remedy);
    };
    let (name, span) = typer.quoted(cx, name)?;
    let index = typer.lookup().event(name, cx.origin, span)?;
    let fields = &typer.resolved.chart.events[index].fields;
    let mut args = vec![None; fields.len()];
    for (word, value) in &call.fields {
        let Some(position) = fields.iter().position(|field| field.0 == word.text) else {
            let message = format!("the event `{name}` has no field `{}`", word.text);
            let problem = Problem::error("unknown-name", message)
                .remedy("declare it with the event, under `events`")
                .suggest(word.text, fields.iter().map(|field| &field.0));
            typer.report.add(cx.origin, problem.span(word.span.clone()));
            continue;
        };
        let field = || Global::Field(name.to_owned(), word.text.to_owned());
        typer.report.uses.add_global(field, cx.origin, word.span.clone());
        let value = typer.expect(cx, value, &fields[position].1);
        if std::mem::replace(&mut args[position], value).is_some() {
            let message = format!("`{}` is given twice", word.text);
            typer.reject::<()>(cx, &word.span, "arguments", message, "remove one");
        }
    }
    let args = args.into_iter().zip(fields).map(|(given, (_, ty))| {
        given.unwrap_or_else(|| typer.code.exprs.constant(ty.default_value()))
    });
    Some(chart::Call { index, args: args.collect() })
}

fn message(typer: &mut Typer, cx: Context, send: &ast::Send) -> Option<Message> {
    refer_to_message(typer, cx, send);
    let call = event_call(typer, cx, &send.call);
    let to = send.to.as_ref().and_then(|to| address(typer, cx, to));
    let delay = send.after.as_ref().and_then(|seconds| typer.expect(cx, seconds, &Type::Float));
    let id = send.id.as_ref().and_then(|id| message_id(typer, cx, id)).unwrap_or_default();
    typer.code.notes.message_ids.insert(id.as_str().to_owned());
    call.map(|call| Message { event: call.index, fields: call.args, to, delay, id })
}

fn address(typer: &mut Typer, cx: Context, to: &Expr) -> Option<ExprId> {
    let typed = typer.typed(cx, to, None)?;
    if matches!(typed.ty, Type::Entity | Type::Text | Type::Enum(_)) {
        return Some(typed.id);
    }
    let remedy = "give an entity, or a group as text or an enum's value";
    typer.reject(cx, &to.span, "type", format!("a message cannot go to a `{}`", typed.ty), remedy)
}

/// Each use of a sub-machine has ids of its own, as it has variables.
fn message_id(typer: &mut Typer, cx: Context, id: &Expr) -> Option<Text> {
    let ((id, _), scope) = (typer.quoted(cx, id)?, &typer.resolved.symbols.scopes[cx.scope]);
    Some(typer.report.intern(&format!("{}{id}", scope.prefix), cx.origin))
}

/// Notes the event of a message to other bots, and the group that it goes to.
fn refer_to_message(typer: &mut Typer, cx: Context, send: &ast::Send) {
    let (chart, uses) = (&typer.resolved.chart, &mut typer.report.uses);
    let Some(to) = send.to.as_ref().filter(|_| uses.is_kept) else { return };
    let [Expr { kind: Kind::Text(name), span }] = &send.call.args[..] else { return };
    if let Some(event) = chart.event(name) {
        let span = Some(span.start + 1..span.end - 1);
        uses.add(ReferenceKind::Message, cx.origin, span, &chart.events[event].origin);
    }
    for group in chart.variables.iter().filter(|variable| variable.is_group) {
        if let Type::Enum(of) = &group.ty {
            uses.add_enum_values(cx.origin, to, of);
        }
    }
}
