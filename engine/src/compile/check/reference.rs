//! The uses of names.

use std::collections::HashMap;
use std::ops::Range;

use super::resolve::{Declared, Provided};
use super::units::Unit;
use crate::document::model::Step;
use crate::document::syntax::ast::{Expr, Kind, Span};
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
    /// A variable, a meter or a query.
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
    /// A field of an event, or of the items of a list.
    Field,
    /// An enum, as a type.
    Enum,
    /// A value of an enum.
    EnumValue,
    /// A condition, an action, a task, a function or a list of the game.
    Function,
    /// A variable of other bots.
    Peer,
    /// A token.
    Token,
    /// A curve.
    Curve,
    /// An argument of a tree. Its definition is an item of the tree's `args`.
    Argument,
}

/// A name that means the same in all files of a bot.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Global {
    Enum(String),
    /// With the enum's name first.
    Value(String, String),
    /// With the event's name first.
    Field(String, String),
    /// With the list's name first.
    ItemField(String, String),
    Function(Provided, String),
    Peer(String),
}

/// The cross-reference that editors and the analysis read. A game's load keeps none.
#[derive(Default)]
pub(super) struct Uses {
    pub is_kept: bool,
    pub references: Vec<Reference>,
    /// The type of each whole expression.
    pub types: Vec<(Origin, Type)>,
    /// Where each global name is first declared.
    globals: HashMap<Global, Origin>,
}

impl Global {
    fn kind(&self) -> ReferenceKind {
        match self {
            Global::Enum(_) => ReferenceKind::Enum,
            Global::Value(..) => ReferenceKind::EnumValue,
            Global::Field(..) | Global::ItemField(..) => ReferenceKind::Field,
            Global::Function(..) => ReferenceKind::Function,
            Global::Peer(_) => ReferenceKind::Peer,
        }
    }
}

/// The type in `name: type`.
pub(super) fn type_of_parameter(written: &str) -> &str {
    written.rsplit(':').next().unwrap_or_default().trim()
}

impl Uses {
    pub(super) fn new(is_kept: bool) -> Uses {
        Uses { is_kept, ..Uses::default() }
    }

    pub(super) fn add(
        &mut self,
        kind: ReferenceKind,
        at: &Origin,
        span: Option<Span>,
        to: &Origin,
    ) {
        if self.is_kept {
            let (place, definition) = (at.clone(), to.clone());
            self.references.push(Reference { kind, place, span, definition });
        }
    }

    /// Notes the global names that `units` declare, and the enums that their declarations use.
    pub(super) fn declare_globals(&mut self, units: &[&Unit]) {
        if !self.is_kept {
            return;
        }
        let mut types: Vec<(&str, Origin)> = Vec::new();
        for unit @ Unit { file, origin, .. } in units {
            for (name, values) in &file.enums {
                let at = origin.join("enums").join(name);
                self.declare_global(Global::Enum(name.clone()), &at);
                for (index, value) in values.iter().enumerate() {
                    let value = Global::Value(name.clone(), value.clone());
                    self.declare_global(value, &at.clone().item(index));
                }
            }
            for (name, variable) in &file.vars {
                types.push((&variable.ty, origin.join("vars").join(name).join("type")));
            }
            for (event, fields) in &file.events {
                for (name, ty) in fields {
                    let at = origin.join("events").join(event).join(name);
                    self.declare_global(Global::Field(event.clone(), name.clone()), &at);
                    types.push((ty, at));
                }
            }
            for (name, ty) in &file.peers {
                let at = origin.join("peers").join(name);
                self.declare_global(Global::Peer(name.clone()), &at);
                types.push((ty, at));
            }
            for (name, tree) in &file.trees {
                if let Step::Node(top) = tree {
                    let at = origin.join("trees").join(name);
                    types.extend(at.items("args", &top.args).map(|(arg, at)| (&**arg, at)));
                }
            }
            for provided in Provided::ALL {
                for Declared { name, at, args, fields, .. } in provided.declared(unit) {
                    self.declare_global(Global::Function(provided, name.into()), &at);
                    types.extend(at.items("args", args).map(|(arg, at)| (&**arg, at)));
                    for (field, ty, at) in fields {
                        if provided == Provided::List {
                            self.declare_global(Global::ItemField(name.into(), field.into()), &at);
                        }
                        types.push((ty, at));
                    }
                }
            }
        }
        for (written, at) in types {
            let name = type_of_parameter(written);
            let end = written.trim_end().len();
            self.add_global(|| Global::Enum(name.to_owned()), &at, end - name.len()..end);
        }
    }

    fn declare_global(&mut self, name: Global, at: &Origin) {
        let kind = name.kind();
        let first = self.globals.entry(name).or_insert_with(|| at.clone()).clone();
        if first != *at {
            self.add(kind, at, None, &first);
        }
    }

    /// Notes a use of a global name, if it is declared. A game's load does not work the name out.
    pub(super) fn add_global(&mut self, name: impl FnOnce() -> Global, at: &Origin, span: Span) {
        let Some(name) = self.is_kept.then(name) else { return };
        if let Some(definition) = self.globals.get(&name).cloned() {
            self.add(name.kind(), at, Some(span), &definition);
        }
    }

    /// Notes each text that `expr` may come to, where it is matched with a value of the enum `of`.
    pub(super) fn add_enum_values(&mut self, at: &Origin, expr: &Expr, of: &EnumType) {
        match &expr.kind {
            Kind::Text(text) => {
                let value = || Global::Value(of.name.clone(), text.clone());
                self.add_global(value, at, expr.span.start + 1..expr.span.end - 1);
            }
            Kind::Select(parts) => {
                parts[1..].iter().for_each(|part| self.add_enum_values(at, part, of))
            }
            _ => {}
        }
    }
}
