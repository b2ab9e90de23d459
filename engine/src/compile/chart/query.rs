//! The queries and curves of a checked machine.

use super::{ExprId, Origin, Place, StateIndex};

/// Picks an item of one of the game's lists.
#[derive(Clone, Debug)]
pub(crate) struct Query {
    /// With the prefix of its sub-machine.
    pub name: String,
    pub origin: Origin,
    pub state: StateIndex,
    /// An index into the chart's lists.
    pub list: usize,
    pub args: Vec<ExprId>,
    pub cells: QueryCells,
    /// The parts of its `where`, those that ask the game last.
    pub tests: Vec<ExprId>,
    pub score: ExprId,
    pub margin: ExprId,
}

#[derive(Clone, Debug)]
pub(crate) struct QueryCells {
    /// By field: the item that is being weighed, and the pick.
    pub item: Vec<Place>,
    pub pick: Vec<Place>,
    pub found: Place,
    pub count: Place,
}

/// Straight lines between points, and level beyond the ends.
#[derive(Clone, Debug)]
pub(crate) struct Curve {
    pub name: String,
    /// At least one, with rising x.
    pub points: Vec<[f32; 2]>,
}
