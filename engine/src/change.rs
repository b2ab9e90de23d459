//! What a crowd reports of its bots' steps.

use crate::{BotId, StateId, TransitionId};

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
    /// What happened.
    pub what: Happening,
}
