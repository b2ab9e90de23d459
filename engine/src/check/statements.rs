//! Types statements.

use super::ReferenceKind;
use super::builder::Builder;
use super::expression::{Context, Typed};
use super::game_calls::Provided;
use super::reference::Global;
use super::scope::Name;
use crate::chart::{self, Binary, EventId, Message, Statement};
use crate::syntax::ast::{self, Call, Expr, Kind, Span};
use crate::syntax::{FUNCTIONS, KEYWORDS, parser};
use crate::{Origin, Problem, Role, Text, Type};

impl Builder<'_> {
    /// Types the list of statements that stands under `key` at the context's place.
    pub(super) fn statements(
        &mut self,
        cx: Context,
        key: &str,
        texts: &[String],
    ) -> Vec<Statement> {
        let mut typed = Vec::with_capacity(texts.len());
        for (text, origin) in cx.origin.items(key, texts) {
            if self.spend(&origin, text.len() / 64).is_none() {
                break;
            }
            let cx = cx.at(&origin).drawing();
            let parsed = self.parsed(cx, parser::statements(text)).unwrap_or_default();
            parsed.iter().for_each(|statement| _ = self.statement(cx, statement, &mut typed));
        }
        typed
    }

    /// The declared event called `name`, which is the bytes `span` of the string at `at`.
    pub(super) fn event_at(&mut self, name: &str, at: &Origin, span: Span) -> Option<EventId> {
        let found = self.chart.event(name);
        if let Some(event) = found {
            let origin = self.chart.events[event].origin.clone();
            self.refer(ReferenceKind::Event, at, Some(span), &origin);
        } else if !self.is_incomplete {
            let problem = Problem::error("unknown-event", format!("there is no event `{name}`"))
                .remedy(match name {
                    "success" | "failure" => "declare it under `events`; to wait for a task, use the key `result` and not `on`",
                    _ => "declare it under `events`",
                })
                .suggest(name, self.chart.events.iter().map(|event| &event.name).take(self.patience()));
            self.report(at, problem.span(span));
        }
        found
    }

    fn block(&mut self, cx: Context, statements: &[ast::Statement]) -> Vec<Statement> {
        let mut typed = Vec::new();
        statements.iter().for_each(|statement| _ = self.statement(cx, statement, &mut typed));
        typed
    }

    /// Adds what `statement` is lowered to, unless it has an error.
    fn statement(
        &mut self,
        cx: Context,
        statement: &ast::Statement,
        lowered: &mut Vec<Statement>,
    ) -> Option<()> {
        self.spend(cx.origin, 1)?;
        let single = match statement {
            ast::Statement::Assign { target, operator, value } => {
                return self.assignment(cx, target, operator, value, lowered);
            }
            ast::Statement::If { test, then, otherwise } => {
                let test = self.expect(cx, test, &Type::Bool);
                let (then, otherwise) = (self.block(cx, then), self.block(cx, otherwise));
                Statement::If(test?, then, otherwise)
            }
            ast::Statement::Send(send) => Statement::Send(Box::new(self.message(cx, send)?)),
            ast::Statement::Call(call) => match (call.name.text, &call.args[..]) {
                ("raise", _) => Statement::Raise(self.event_call(cx, call)?),
                ("cancel", [id]) => {
                    let (id, _) = self.quoted(cx, id)?;
                    let id = self.message_id(cx, id);
                    self.notes.cancels.push((cx.origin.clone(), id.as_str().to_owned()));
                    Statement::Cancel(id)
                }
                ("switch_on" | "switch_off" | "restart", [] | [_]) => {
                    return self.switch(cx, call).map(|flips| lowered.extend(flips));
                }
                (name, _) => match FUNCTIONS.iter().find(|function| function.name == name) {
                    None => Statement::Act(self.game_call(cx, call, Provided::Action)?),
                    Some(function) => {
                        let start = if function.is_statement() { "" } else { "x = " };
                        let remedy = format!("write `{start}{}`", function.signature());
                        return self.reject(
                            cx,
                            &call.name.span,
                            "arguments",
                            format!("`{name}` is not used like this"),
                            &remedy,
                        );
                    }
                },
            },
        };
        lowered.push(single);
        Some(())
    }

    fn assignment(
        &mut self,
        cx: Context,
        target: &Expr,
        operator: &str,
        value: &Expr,
        lowered: &mut Vec<Statement>,
    ) -> Option<()> {
        let Some(index) = self.writable(cx, target) else {
            self.typed(cx, value, None);
            return None;
        };
        let variable = &self.chart.variables[index];
        let (place, ty, overridden) = (variable.place, variable.ty.clone(), variable.overridden);
        let mut typed = self.typed(cx, value, Some(&ty))?;
        if operator != "=" {
            let old = Typed { id: self.chart.exprs.load(place), ty: ty.clone() };
            let operation = if operator == "+=" { Binary::Add } else { Binary::Subtract };
            typed = self.arithmetic(cx, operation, old, typed, &value.span)?;
        }
        let value = self.convert(cx, typed, &ty, &value.span)?;
        let is_meter = self.chart.variables[index].role == Role::Meter;
        lowered
            .push(Statement::Set(place, if is_meter { self.within_meter(value) } else { value }));
        lowered.extend(overridden.map(|flag| self.set(flag, true)));
        Some(())
    }

    fn writable(&mut self, cx: Context, target: &Expr) -> Option<usize> {
        let refuse = |builder: &mut Self, message: String, remedy| {
            builder.reject(cx, &target.span, "read-only", message, remedy)
        };
        let words = match &target.kind {
            Kind::Word(word) if !KEYWORDS.contains(&word.text) => std::slice::from_ref(word),
            Kind::Words(words) if !KEYWORDS.contains(&words[0].text) => words,
            _ => {
                return refuse(
                    self,
                    "only a variable can be written".into(),
                    "name a variable of the machine",
                );
            }
        };
        let (name, _, used) = self.look_up(cx, words, None)?;
        let text = words[used - 1].text;
        match name {
            Name::Broken => None,
            _ if used < words.len() => refuse(
                self,
                format!("a part of `{text}` cannot be written"),
                "assign the whole value",
            ),
            Name::Variable { index, read_only: None, .. } => Some(index),
            Name::Variable { read_only: Some(cause), .. } => refuse(
                self,
                format!("`{text}` is {cause}"),
                "change its role, or write another variable",
            ),
            Name::Formula(_) => refuse(
                self,
                format!("`{text}` is worked out, not stored"),
                "write the variables that it uses",
            ),
        }
    }

    fn event_call(&mut self, cx: Context, call: &Call) -> Option<chart::Call> {
        let [name] = &call.args[..] else {
            let remedy = format!("write `{}(\"event\", field: value)`", call.name.text);
            return self.reject(
                cx,
                &call.name.span,
                "arguments",
                "this takes an event's name, and then its fields by name",
                &remedy,
            );
        };
        let (name, span) = self.quoted(cx, name)?;
        let index = self.event_at(name, cx.origin, span)?;
        let fields = self.chart.events[index].fields.clone();
        let mut args = vec![None; fields.len()];
        for (word, value) in &call.fields {
            let Some(position) = fields.iter().position(|field| field.0 == word.text) else {
                let problem = Problem::error(
                    "unknown-name",
                    format!("the event `{name}` has no field `{}`", word.text),
                )
                .remedy("declare it with the event, under `events`")
                .suggest(word.text, fields.iter().map(|field| &field.0));
                self.report(cx.origin, problem.span(word.span.clone()));
                continue;
            };
            let field = || Global::Field(name.to_owned(), word.text.to_owned());
            self.refer_to(field, cx.origin, word.span.clone());
            if std::mem::replace(&mut args[position], self.expect(cx, value, &fields[position].1))
                .is_some()
            {
                self.reject::<()>(
                    cx,
                    &word.span,
                    "arguments",
                    format!("`{}` is given twice", word.text),
                    "remove one",
                );
            }
        }
        let args = args.into_iter().zip(&fields);
        let args = args.map(|(given, field)| {
            given.unwrap_or_else(|| self.chart.exprs.constant(field.1.default_value()))
        });
        Some(chart::Call { index, args: args.collect() })
    }

    fn message(&mut self, cx: Context, send: &ast::Send) -> Option<Message> {
        self.refer_to_message(cx, send);
        let call = self.event_call(cx, &send.call);
        let to = send.to.as_ref().and_then(|to| match self.typed(cx, to, None)? {
            typed if matches!(typed.ty, Type::Entity | Type::Text | Type::Enum(_)) => {
                Some(typed.id)
            }
            typed => {
                let message = format!("a message cannot go to a `{}`", typed.ty);
                self.reject(
                    cx,
                    &to.span,
                    "type",
                    message,
                    "give an entity, or a group as text or an enum's value",
                )
            }
        });
        let delay = send.after.as_ref().and_then(|seconds| self.expect(cx, seconds, &Type::Float));
        let id = send
            .id
            .as_ref()
            .and_then(|id| self.quoted(cx, id))
            .map_or(Text::default(), |id| self.message_id(cx, id.0));
        self.notes.message_ids.insert(id.as_str().to_owned());
        call.map(|call| Message { event: call.index, fields: call.args, to, delay, id })
    }

    /// Each use of a sub-machine has ids of its own, as it has variables.
    fn message_id(&mut self, cx: Context, id: &str) -> Text {
        self.intern(&format!("{}{id}", self.scopes[cx.scope].prefix), cx.origin)
    }
}
