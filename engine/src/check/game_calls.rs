//! Types calls of the game's conditions, actions and tasks.

use super::builder::Builder;
use super::expression::{Context, Typed};
use super::names::index_of;
use super::reference::Global;
use crate::syntax::FUNCTIONS;
use crate::syntax::ast::Call;
use crate::{GameFunction, Problem, Type, chart, limits};

/// What the game provides.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Provided {
    Condition,
    Action,
    Task,
}

impl Builder<'_> {
    pub(super) fn game_call(
        &mut self,
        cx: Context,
        call: &Call,
        provided: Provided,
    ) -> Option<chart::Call> {
        let (name, span) = (call.name.text, &call.name.span);
        self.refer_to(|| Global::Function(provided, name.to_owned()), cx.origin, span.clone());
        let declared = self.declaration(cx, call, provided)?;
        if let Some((field, _)) = call.fields.first() {
            return self.reject(
                cx,
                &field.span,
                "arguments",
                "only an event's fields are given by name",
                "leave the name out",
            );
        }
        if call.args.len() > limits::ARGUMENTS {
            let message = format!("this is past the limit of {} arguments", limits::ARGUMENTS);
            return self.reject(cx, span, "limit", message, "pass the rest in outputs");
        }
        if let Some(types) = declared.as_ref().filter(|types| types.len() != call.args.len()) {
            let listed = types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
            let message = format!(
                "`{name}` takes {} argument{}, not {}",
                types.len(),
                if types.len() == 1 { "" } else { "s" },
                call.args.len()
            );
            return self.reject(
                cx,
                span,
                "arguments",
                message,
                &format!("call it as `{name}({listed})`"),
            );
        }
        let typed = call.args.iter().enumerate().map(|(index, argument)| match &declared {
            Some(types) => Some(Typed {
                id: self.expect(cx, argument, &types[index])?,
                ty: types[index].clone(),
            }),
            None => self.typed(cx, argument, None),
        });
        let typed: Vec<Typed> = typed.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        let (args, types) = typed.into_iter().map(|typed| (typed.id, typed.ty)).unzip();
        let list = match provided {
            Provided::Condition => &mut self.chart.conditions,
            Provided::Action => &mut self.chart.actions,
            Provided::Task => &mut self.chart.tasks,
        };
        let function =
            GameFunction { name: name.to_owned(), args: types, origin: cx.origin.clone() };
        let known = list.len();
        let index = index_of(list, function, |a, b| a.name == b.name && a.args == b.args);
        self.spend(cx.origin, known / 256)?;
        Some(chart::Call { index, args })
    }

    /// The declared types of the function's arguments, or `Some(None)` where it needs no declaration.
    fn declaration(
        &mut self,
        cx: Context,
        call: &Call,
        provided: Provided,
    ) -> Option<Option<Vec<Type>>> {
        let (name, scope) = (call.name.text, &self.scopes[cx.scope]);
        let (signatures, what) = match provided {
            Provided::Condition => (&scope.asks, "condition"),
            Provided::Action => (&scope.actions, "action"),
            Provided::Task => (&scope.tasks, "task"),
        };
        if let Some(types) = signatures.get(name) {
            return types.clone().map(Some);
        }
        let is_wanted = |is_statement: bool| {
            provided == if is_statement { Provided::Action } else { Provided::Condition }
        };
        let built_in = FUNCTIONS
            .iter()
            .filter(|function| is_wanted(function.is_statement()))
            .map(|function| &function.name);
        let kinds = [
            (&scope.asks, "a condition", "ask it in a guard"),
            (&scope.actions, "an action", "call it as a statement"),
            (&scope.tasks, "a task", "start it as a state's `task`, or in a tree or schedule"),
        ];
        let must_be_declared = provided == Provided::Condition || !signatures.is_empty();
        let other = kinds.into_iter().find(|kind| must_be_declared && kind.0.contains_key(name));
        if let Some((_, kind, remedy)) = other {
            return self.reject(
                cx,
                &call.name.span,
                "misuse",
                format!("`{name}` is {kind} of the game, which cannot stand here"),
                remedy,
            );
        }
        let remedy = format!("if the game provides it, declare it under `game`, in `{what}s`");
        if provided != Provided::Condition && signatures.is_empty() {
            let doubt = Problem::warning(
                "near-built-in",
                format!("`{name}` is taken for an action of the game"),
            );
            let doubt = doubt.remedy(remedy).suggest(name, built_in).span(call.name.span.clone());
            if provided == Provided::Action
                && doubt.fix.as_ref().is_some_and(|near| strsim::osa_distance(near, name) == 1)
            {
                self.report(cx.origin, doubt);
            }
            return Some(None);
        }
        let problem =
            Problem::error("unknown-name", format!("there is no function or game {what} `{name}`"));
        let problem = problem
            .remedy(remedy)
            .suggest(name, signatures.keys().chain(built_in).take(self.patience()));
        if !self.is_incomplete {
            self.report(cx.origin, problem.span(call.name.span.clone()));
        }
        None
    }
}
