//! Statements, and the tasks that states run.

use super::{EventId, ExprId, Place, StateIndex, TransitionIndex};
use crate::Text;

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Set(Place, ExprId),
    If(ExprId, Vec<Statement>, Vec<Statement>),
    /// An event, with a value for each of its fields.
    Raise(Call),
    Send(Box<Message>),
    Cancel(Text),
    /// An action of the game.
    Act(Call),
    /// One of the chart's procedures.
    Run(usize),
    /// Enters one node of a tree.
    Enter(StateIndex),
    /// Exits a node, and those inside it, where they are active.
    Exit(StateIndex),
    /// Asks one of the chart's queries.
    Query(usize),
    /// Stops the task of that site if it runs, and starts it.
    Restart(usize),
    /// Has the event in hand come again on the next tick, as the second of the pair that starts with it.
    Defer(Vec<(super::Pattern, EventId)>),
}

/// One of the chart's lists of statements, which may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum List {
    Enter(StateIndex),
    Tick(StateIndex),
    Exit(StateIndex),
    Do(TransitionIndex),
}

impl Statement {
    /// Visits each cell that it may write itself, which leaves out those of procedures and nodes.
    pub(crate) fn for_writes(&self, visit: &mut dyn FnMut(Place)) {
        match self {
            Statement::Set(place, _) => visit(*place),
            Statement::If(_, then, otherwise) => {
                then.iter().chain(otherwise).for_each(|statement| statement.for_writes(visit))
            }
            _ => {}
        }
    }
}

/// An event or a function of the game by its index, with arguments.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub index: usize,
    pub args: Vec<ExprId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub event: EventId,
    pub fields: Vec<ExprId>,
    pub to: Option<ExprId>,
    pub delay: Option<ExprId>,
    pub id: Text,
}

/// How a task or a tree node has ended. Both are false while it runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Work {
    pub succeeded: Place,
    pub failed: Place,
}

/// One state's call of a task.
#[derive(Clone, Debug)]
pub(crate) struct TaskSite {
    pub state: StateIndex,
    /// An index into the chart's tasks.
    pub task: usize,
    /// A digest of its state's path and its call.
    pub key: u64,
    /// Keeps the arguments and sets `running`.
    pub start: Vec<Statement>,
    pub args: Vec<Place>,
    /// How many tasks the bot has started.
    pub count: Place,
    pub serial: Place,
    pub stamp: Place,
    pub running: Place,
    pub work: Work,
    /// For a node: the flag that has its tree take a step.
    pub moving: Option<Place>,
}

/// A cell that keeps the value of an expression.
#[derive(Clone, Debug)]
pub(crate) struct Kept {
    pub place: Place,
    pub value: ExprId,
    /// Whether the value is in use.
    pub is_needed: ExprId,
}
