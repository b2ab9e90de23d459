//! The uses of names.

use std::collections::HashMap;
use std::ops::Range;

use super::builder::Builder;
use super::expression::Context;
use super::game_calls::Provided;
use super::units::Unit;
use crate::syntax::ast::{self, Expr, Kind};
use crate::{EnumType, Origin, Type};

/// One use of a name, for renaming and for finding uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Reference {
    /// What it names.
    pub kind: ReferenceKind,
    /// The string or the key that holds it.
    pub place: Origin,
    /// The bytes of the name or path in that string, without quotes.
    ///
    /// `None` when the name is a key, or a value in the list of an enum.
    pub span: Option<Range<usize>>,
    /// Where the thing is declared.
    pub definition: Origin,
}

/// What a [`Reference`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReferenceKind {
    /// A state, by a path.
    State,
    /// A variable or a meter.
    Variable,
    /// A named condition.
    Condition,
    /// An event.
    Event,
    /// A tree.
    Tree,
    /// A module or a sub-machine, by its state's name alone. In a key such as `legs.pace` it is a part before the last.
    Module,
    /// An event that is sent to other bots, which match it by its name. It is an [`Event`](Self::Event) too.
    Message,
    /// A field of an event.
    Field,
    /// An enum, as a type.
    Enum,
    /// A value of an enum.
    EnumValue,
    /// A condition, an action or a task of the game.
    Function,
    /// A variable of other bots.
    Peer,
}

/// A name that means the same in all files of a bot.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Global {
    Enum(String),
    /// With the enum's name first.
    Value(String, String),
    /// With the event's name first.
    Field(String, String),
    Function(Provided, String),
    Peer(String),
}

/// Where each such name is first declared.
pub(super) type Globals = HashMap<Global, Origin>;

impl Global {
    fn kind(&self) -> ReferenceKind {
        match self {
            Global::Enum(_) => ReferenceKind::Enum,
            Global::Value(..) => ReferenceKind::EnumValue,
            Global::Field(..) => ReferenceKind::Field,
            Global::Function(..) => ReferenceKind::Function,
            Global::Peer(_) => ReferenceKind::Peer,
        }
    }
}

impl Builder<'_> {
    /// Notes the global names that `units` declare, and the enums that their declarations use.
    pub(super) fn note_globals(&mut self, units: &[&Unit]) {
        if !self.keeps_uses {
            return;
        }
        let mut types: Vec<(&str, Origin)> = Vec::new();
        for Unit { file, origin, .. } in units {
            for (name, values) in &file.enums {
                let at = origin.join("enums").join(name);
                self.note_global(Global::Enum(name.clone()), &at);
                for (index, value) in values.iter().enumerate() {
                    let value = Global::Value(name.clone(), value.clone());
                    self.note_global(value, &at.clone().item(index));
                }
            }
            for (name, variable) in &file.vars {
                types.push((&variable.ty, origin.join("vars").join(name).join("type")));
            }
            for (event, fields) in &file.events {
                for (name, ty) in fields {
                    let at = origin.join("events").join(event).join(name);
                    self.note_global(Global::Field(event.clone(), name.clone()), &at);
                    types.push((ty, at));
                }
            }
            for (name, ty) in &file.peers {
                let at = origin.join("peers").join(name);
                self.note_global(Global::Peer(name.clone()), &at);
                types.push((ty, at));
            }
            for (provided, key, functions) in [
                (Provided::Condition, "conditions", &file.game.conditions),
                (Provided::Action, "actions", &file.game.actions),
                (Provided::Task, "tasks", &file.game.tasks),
            ] {
                for (name, function) in functions {
                    let at = origin.join("game").join(key).join(name);
                    self.note_global(Global::Function(provided, name.clone()), &at);
                    types.extend(at.items("args", &function.args).map(|(arg, at)| (&**arg, at)));
                }
            }
        }
        for (written, at) in types {
            let name = written.rsplit(':').next().unwrap_or_default().trim();
            let end = written.trim_end().len();
            self.refer_to(|| Global::Enum(name.to_owned()), &at, end - name.len()..end);
        }
    }

    fn note_global(&mut self, name: Global, at: &Origin) {
        let kind = name.kind();
        let first = self.globals.entry(name).or_insert_with(|| at.clone()).clone();
        if first != *at {
            self.refer(kind, at, None, &first);
        }
    }

    /// Notes a use of a global name, if it is declared. A game's load does not work the name out.
    pub(super) fn refer_to(&mut self, name: impl FnOnce() -> Global, at: &Origin, span: ast::Span) {
        let Some(name) = self.keeps_uses.then(name) else { return };
        if let Some(definition) = self.globals.get(&name).cloned() {
            self.refer(name.kind(), at, Some(span), &definition);
        }
    }

    /// Notes each text that `expr` may come to, where it is matched with a value of the enum `of`.
    pub(super) fn refer_to_values(&mut self, cx: Context, expr: &Expr, of: &EnumType) {
        match &expr.kind {
            Kind::Text(text) => {
                let value = || Global::Value(of.name.clone(), text.clone());
                self.refer_to(value, cx.origin, expr.span.start + 1..expr.span.end - 1);
            }
            Kind::Select(parts) => {
                parts[1..].iter().for_each(|part| self.refer_to_values(cx, part, of))
            }
            _ => {}
        }
    }

    /// Notes the event of a message to other bots, and the group that it goes to.
    pub(super) fn refer_to_message(&mut self, cx: Context, send: &ast::Send) {
        let (Some(to), [Expr { kind: Kind::Text(name), span }], true) =
            (&send.to, &send.call.args[..], self.keeps_uses)
        else {
            return;
        };
        if let Some(event) = self.chart.event(name) {
            let (span, origin) = (span.start + 1..span.end - 1, &self.chart.events[event].origin);
            self.refer(ReferenceKind::Message, cx.origin, Some(span), &origin.clone());
        }
        let groups = self.chart.variables.iter().filter(|variable| variable.is_group);
        for ty in groups.map(|group| group.ty.clone()).collect::<Vec<_>>() {
            if let Type::Enum(of) = ty {
                self.refer_to_values(cx, to, &of);
            }
        }
    }

    /// Notes the sub-machines that the key at `at`, such as `legs.pace`, leads through from `scope` to `inner`.
    pub(super) fn refer_to_hosts(&mut self, scope: usize, inner: usize, at: &Origin) {
        for passed in self.enclosing(inner).take_while(|&it| it != scope).collect::<Vec<_>>() {
            let host = self.chart.state(self.scopes[passed].root).origin.clone();
            self.refer(ReferenceKind::Module, at, None, &host);
        }
    }
}
