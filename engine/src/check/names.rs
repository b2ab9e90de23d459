//! Types the names in expressions: variables, named conditions, events' fields and members.

use std::borrow::Cow;

use super::ReferenceKind;
use super::builder::Builder;
use super::expression::{Context, Typed};
use super::reference::Global;
use super::scope::{Formula, Name, Progress};
use crate::chart::{ExprId, Field, Op, Peer, Shape, Unary};
use crate::syntax::ast::{Call, Word};
use crate::syntax::{self, KEYWORDS};
use crate::{Entity, Origin, Problem, Type};

impl<'a> Builder<'a> {
    pub(super) fn words(
        &mut self,
        cx: Context,
        words: &[Word],
        hint: Option<&Type>,
    ) -> Option<Typed> {
        let (mut typed, used) = match words[0].text {
            "event" => (self.field(cx, &words[0], words.get(1))?, 2),
            keyword if KEYWORDS.contains(&keyword) => (self.keyword(cx, &words[0])?, 1),
            name if self.scopes[cx.scope].asks.contains_key(name)
                && !self.scopes[cx.scope].names.contains_key(name) =>
            {
                (
                    self.call(
                        cx,
                        &Call { name: words[0].clone(), args: Vec::new(), fields: Vec::new() },
                    )?,
                    1,
                )
            }
            _ => {
                let (name, key, used) = self.look_up(cx, words, hint)?;
                (self.read(cx, name, &key, &words[0])?, used)
            }
        };
        for member in &words[used..] {
            typed = self.member(cx, typed, member)?;
        }
        Some(typed)
    }

    /// What the first of `words` name, under which key, and how many of them that takes.
    pub(super) fn look_up<'t>(
        &mut self,
        cx: Context,
        words: &[Word<'t>],
        hint: Option<&Type>,
    ) -> Option<(Name<'a>, Cow<'t, str>, usize)> {
        let dotted = |count: usize| match &words[..count] {
            [only] => Cow::Borrowed(only.text),
            words => words.iter().map(|word| word.text).collect::<Vec<_>>().join(".").into(),
        };
        let own =
            (1..=words.len()).rev().map(|count| (dotted(count), count)).find_map(|(key, count)| {
                Some((self.scopes[cx.scope].names.get(&*key)?.clone(), key, count))
            });
        let (name, key, used) = match own {
            Some(found) => found,
            None => self.look_inside(cx, words, hint)?,
        };
        let span = Some(words[used - 1].span.clone());
        match &name {
            Name::Variable { origin, .. } => {
                self.refer(ReferenceKind::Variable, cx.origin, span, origin)
            }
            Name::Formula(formula) => {
                let is_condition = formula.declared_at == formula.written_at;
                let kind =
                    if is_condition { ReferenceKind::Condition } else { ReferenceKind::Variable };
                self.refer(kind, cx.origin, span, &formula.declared_at);
            }
            Name::Broken => {}
        }
        Some((name, key, used))
    }

    pub(super) fn member(&mut self, cx: Context, of: Typed, member: &Word) -> Option<Typed> {
        let peers = &self.scopes[cx.scope].peers;
        let problem = match (&of.ty, member.text) {
            (Type::Vec3, "x") => return Some(self.unary(Unary::X, of.id, Type::Float)),
            (Type::Vec3, "y") => return Some(self.unary(Unary::Y, of.id, Type::Float)),
            (Type::Vec3, "z") => return Some(self.unary(Unary::Z, of.id, Type::Float)),
            (Type::Entity, name) if peers.contains_key(name) => {
                let ty = peers[name].clone()?;
                self.refer_to(|| Global::Peer(name.to_owned()), cx.origin, member.span.clone());
                let peer = Peer {
                    name: name.to_owned(),
                    ty: ty.clone(),
                    shape: Shape::of(&ty),
                    default: ty.default_value().into(),
                };
                let index = index_of(&mut self.chart.peers, peer, |a, b| {
                    a.name == b.name && a.shape == b.shape
                });
                return Some(self.node(Op::Peer(index, of.id), ty));
            }
            (Type::Entity, name) => Problem::error(
                "unknown-name",
                format!("`{name}` is not among this file's `peers`"),
            )
            .remedy("declare there the name and type of each variable that it reads of other bots")
            .suggest(name, peers.keys()),
            (ty, name) => Problem::error("type", format!("a `{ty}` has no part `{name}`"))
                .remedy("a vec3 has x, y and z; an entity has what `peers` declares"),
        };
        self.report(cx.origin, problem.span(member.span.clone()));
        None
    }

    /// Types `text` as one more named condition of the main file.
    pub(super) fn query(&mut self, text: &str) -> Option<ExprId> {
        let origin = Origin::default();
        self.formula(
            Context { scope: 0, state: None, events: None, may_draw: false, origin: &origin },
            text,
            &Type::Bool,
        )
    }

    /// Reports the errors in conditions that nothing uses, without making the game provide what only they ask.
    pub(super) fn check_unused_conditions(&mut self) {
        let used =
            (self.chart.exprs.nodes.len(), self.chart.conditions.len(), self.chart.peers.len());
        for scope in 0..self.scopes.len() {
            let names = self.scopes[scope].names.iter();
            let keys: Vec<_> = names
                .filter(|name| matches!(name.1, Name::Formula(_)))
                .map(|name| *name.0)
                .collect();
            for key in keys {
                self.named_formula(scope, key);
            }
        }
        self.chart.exprs.nodes.truncate(used.0);
        self.notes.fulls.retain(|full| (full.2.0 as usize) < used.0);
        self.chart.conditions.truncate(used.1);
        self.chart.peers.truncate(used.2);
    }

    /// Looks among the variables of sub-machines, and reports the name if it is not there either.
    fn look_inside<'t>(
        &mut self,
        cx: Context,
        words: &[Word<'t>],
        hint: Option<&Type>,
    ) -> Option<(Name<'a>, Cow<'t, str>, usize)> {
        let (mut scope, mut used) = (cx.scope, 0);
        while let Some(&child) =
            self.scopes[scope].children.get(words[used].text).filter(|_| used + 1 < words.len())
        {
            let origin = self.chart.state(self.scopes[child].root).origin.clone();
            self.refer(ReferenceKind::Module, cx.origin, Some(words[used].span.clone()), &origin);
            (scope, used) = (child, used + 1);
        }
        let Word { text, span } = &words[used];
        if used > 0 {
            return Some((
                self.exported(scope, text, |problem| problem.span(span.clone()), cx.origin)?,
                Cow::default(),
                used + 1,
            ));
        }
        if let Some(&index) = self.shared.get(text).filter(|_| scope == 0) {
            let variable = &self.chart.variables[index];
            let read_only = (variable.role == crate::Role::Input)
                .then_some("an input, which only the game writes");
            return Some((
                Name::Variable { index, read_only, origin: variable.origin.clone().into() },
                Cow::default(),
                1,
            ));
        }
        let remedy = match hint {
            Some(Type::Enum(_) | Type::Text) => {
                format!("put text or an enum's value in quotes: '{text}'")
            }
            _ if words.len() > 1 => {
                format!("declare it under `vars`; another module's as `{text}.{}`", words[1].text)
            }
            _ if syntax::FUNCTIONS.iter().any(|function| function.name == *text) => {
                format!("call it: `{text}(...)`")
            }
            _ => "declare it under `vars` or `conditions`".to_owned(),
        };
        let scope = &self.scopes[scope];
        let known =
            scope.names.keys().chain(scope.asks.keys()).chain(KEYWORDS).take(self.patience());
        let problem =
            Problem::error("unknown-name", format!("there is no variable or condition `{text}`"));
        if !self.is_incomplete {
            self.report(cx.origin, problem.remedy(remedy).suggest(text, known).span(span.clone()));
        }
        None
    }

    fn read(&mut self, cx: Context, name: Name, key: &str, word: &Word) -> Option<Typed> {
        match name {
            Name::Variable { index, .. } => {
                let variable = &self.chart.variables[index];
                Some(Typed { id: self.chart.exprs.load(variable.place), ty: variable.ty.clone() })
            }
            Name::Formula(Formula { progress: Progress::Typing, .. }) => {
                let message = format!("`{key}` is defined in terms of itself");
                self.reject(
                    cx,
                    &word.span,
                    "condition-cycle",
                    message,
                    "break the cycle between these conditions",
                )
            }
            Name::Formula(formula) => {
                Some(Typed { id: self.named_formula(cx.scope, key)?, ty: formula.ty })
            }
            Name::Broken => None,
        }
    }

    fn named_formula(&mut self, scope: usize, key: &str) -> Option<ExprId> {
        let Name::Formula(formula) = self.scopes[scope].names.get_mut(key)? else { return None };
        if let Progress::Done(id) = formula.progress {
            return id;
        }
        formula.progress = Progress::Typing;
        let formula = formula.clone();
        let cx = Context {
            scope: formula.scope,
            state: None,
            events: None,
            may_draw: false,
            origin: &formula.written_at,
        };
        let id = self.formula(cx, formula.text, &formula.ty);
        *self.scopes[scope].names.get_mut(key)? =
            Name::Formula(Formula { progress: Progress::Done(id), ..formula });
        id
    }

    fn keyword(&mut self, cx: Context, word: &Word) -> Option<Typed> {
        Some(match (word.text, cx.state) {
            ("true" | "false", _) => self.literal(word.text == "true", Type::Bool),
            ("none", _) => self.literal(Entity::NONE, Type::Entity),
            ("self", _) => self.node(Op::Myself, Type::Entity),
            ("dt", state) => {
                let state =
                    self.chart.states.get(state.unwrap_or(self.scopes[cx.scope].root).index());
                self.node(Op::Dt(state.and_then(|state| state.think)), Type::Float)
            }
            ("time_in_state", Some(state)) => self.node(Op::TimeInState(state), Type::Float),
            ("time_in_state", None) => {
                let message =
                    "a named condition belongs to no state, so it cannot use `time_in_state`";
                return self.reject(
                    cx,
                    &word.span,
                    "misuse",
                    message,
                    "put that part in the transition's own `when`",
                );
            }
            (text, _) => {
                return self.reject(
                    cx,
                    &word.span,
                    "syntax",
                    format!("`{text}` has no value"),
                    "write `c ? a : b`",
                );
            }
        })
    }

    fn field(&mut self, cx: Context, event: &Word, field: Option<&Word>) -> Option<Typed> {
        let Some(events) = cx.events else {
            let remedy =
                "use it in a transition with `on`, and keep what is needed later in a variable";
            return self.reject(cx, &event.span, "misuse", "there is no `event` here", remedy);
        };
        let Some(field) = field else {
            return self.reject(
                cx,
                &event.span,
                "syntax",
                "`event` needs a field",
                "write `event.NAME`",
            );
        };
        for &id in if self.keeps_uses { events } else { &[] } {
            let name = Global::Field(self.chart.events[id].name.clone(), field.text.to_owned());
            self.refer_to(|| name, cx.origin, field.span.clone());
        }
        let layouts = || {
            events
                .iter()
                .flat_map(|&id| self.chart.events[id].layout().map(move |field| (id, field)))
        };
        let found: Vec<_> = layouts().filter(|(_, (name, ..))| *name == field.text).collect();
        let problem = match found.first() {
            None if field.text == "sender" => return Some(self.node(Op::Sender, Type::Entity)),
            None => {
                Problem::error("unknown-name", format!("the event has no field `{}`", field.text))
                    .remedy("declare it with the event, under `events`")
                    .suggest(field.text, layouts().map(|(_, (name, ..))| name).chain(["sender"]))
            }
            Some((_, (_, ty, _)))
                if found.len() == events.len() && found.iter().all(|other| other.1.1 == *ty) =>
            {
                let ty = Type::clone(ty);
                let offsets = found.iter().map(|&(id, (.., offset))| (id, offset)).collect();
                let field = Field { name: field.text.to_owned(), offsets };
                let index = index_of(&mut self.chart.fields, field, |a, b| a.offsets == b.offsets);
                return Some(self.node(Op::Field(index), ty));
            }
            Some(_) => Problem::error(
                "type",
                format!("not all of these events have `{}`, with one type", field.text),
            )
            .remedy("give them transitions of their own"),
        };
        self.report(cx.origin, problem.span(field.span.clone()));
        None
    }
}

/// The index of `item` in `list`, to which it is added unless the same is there.
pub(super) fn index_of<T>(list: &mut Vec<T>, item: T, is_same: impl Fn(&T, &T) -> bool) -> usize {
    list.iter().position(|known| is_same(known, &item)).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
