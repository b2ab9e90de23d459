//! The uses of names.

use std::ops::Range;

use crate::Origin;

/// One use of a name, for renaming and for finding uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Reference {
    /// What it names.
    pub kind: ReferenceKind,
    /// The string or the key that holds it.
    pub place: Origin,
    /// The bytes of the name or path in that string, without quotes. `None` when the key is the name.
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
    /// A module or a sub-machine, by its state's name alone.
    Module,
}
