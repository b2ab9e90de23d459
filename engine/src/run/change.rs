//! What a crowd reports of its bots' steps.

use crate::{BotId, Entity, StateId, TaskId, TransitionId, Value, Who};

/// One part of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Happening {
    /// The bot entered a state.
    Entered(StateId),
    /// The bot exited a state.
    Exited(StateId),
    /// The bot took a transition.
    Fired(TransitionId),
}

/// What happened to one bot of an [observed](crate::Crowd::observe) crowd.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The bot.
    pub bot: BotId,
    /// What it is in the game, also if it is gone by now.
    pub entity: Entity,
    /// What happened.
    pub what: Happening,
}

impl Change {
    pub(crate) fn new(Who { id, entity }: Who, what: Happening) -> Change {
        Change { bot: id, entity, what }
    }
}

/// A task that has started and not yet stopped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RunningTask {
    /// This activation.
    pub id: TaskId,
    /// The state or tree node that runs it.
    pub state: StateId,
    /// The name that it is bound by.
    pub name: String,
    /// Its arguments, as they were when it started.
    pub args: Vec<Value>,
}
