//! What the names in one use of a machine file stand for.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::units::Unit;
use crate::chart::{ExprId, StateIndex};
use crate::{Origin, Type, model};

/// The names that one use of a machine file can see.
pub(super) struct Scope<'a> {
    pub parent: Option<usize>,
    pub root: StateIndex,
    /// What stands before the names of its private variables.
    pub prefix: String,
    /// What sets its cells apart from those of other files that are merged into the same state.
    pub layer: usize,
    /// The base, and then each variant on the way to the file that was named.
    pub chain: Vec<&'a Unit>,
    pub names: BTreeMap<&'a str, Name<'a>>,
    /// Declarations of other modules' variables, which are linked once all modules are known.
    pub foreign: Vec<(&'a str, &'a model::Variable, Origin)>,
    pub asks: Signatures<'a>,
    pub actions: Signatures<'a>,
    pub tasks: Signatures<'a>,
    pub peers: BTreeMap<&'a str, Option<Type>>,
    pub trees: BTreeMap<&'a str, (&'a model::Step, Origin)>,
    pub expected_modules: Vec<(&'a str, Origin)>,
    pub modules: BTreeMap<&'a str, StateIndex>,
    /// The scopes of its sub-machines, by their states' names.
    pub children: BTreeMap<&'a str, usize>,
    /// How many states each of the variants' `replace` paths has matched.
    pub replaced: BTreeMap<Origin, usize>,
}

/// The types of the arguments of the game's functions; `None` where they have an error.
pub(super) type Signatures<'a> = BTreeMap<&'a str, Option<Vec<Type>>>;

#[derive(Clone)]
pub(super) enum Name<'a> {
    /// A variable of the chart, and why this scope may not write it.
    Variable { index: usize, read_only: Option<&'static str>, origin: Rc<Origin> },
    /// A named condition, or an input that the host ties to an expression.
    Formula(Formula<'a>),
    /// Its declaration has an error, so its uses need none.
    Broken,
}

#[derive(Clone)]
pub(super) struct Formula<'a> {
    pub text: &'a str,
    pub written_at: Origin,
    pub declared_at: Origin,
    /// The scope whose names it uses.
    pub scope: usize,
    pub ty: Type,
    pub progress: Progress,
}

#[derive(Clone, Copy)]
pub(super) enum Progress {
    Waiting,
    Typing,
    Done(Option<ExprId>),
}
