//! The answers to "why did it not fire?".

use std::fmt;

use crate::{Entity, Machine, StateId, TransitionId};

/// Why a transition did or did not fire in one tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// It fired.
    Fired,
    /// The bot was not in its source when it would have been asked.
    SourceInactive,
    /// None of its events came.
    NoEvent,
    /// It was enabled, but the bot was between two thinks.
    NotThinking,
    /// This part of its guard was false. It is written with the values: `distance 23.4 < 20`.
    GuardFalse(String),
    /// Its timer had not run out.
    Waiting {
        /// What was left.
        seconds: f32,
    },
    /// It, or its target, was cooling down.
    CoolingDown {
        /// What was left.
        seconds: f32,
    },
    /// It fires once for each entry of its source, and had done so.
    AlreadyFired,
    /// Its source's work had not ended.
    NoResult,
    /// Its source's work had ended, but not in the way that it waits for.
    OtherResult {
        /// How that ended.
        has_succeeded: bool,
    },
    /// The bot was in its target already.
    Holds,
    /// It was enabled, but another came first.
    Lost {
        /// The one that fired or held.
        to: TransitionId,
    },
    /// It was enabled, but would have exited a committed state.
    Committed {
        /// That state.
        state: StateId,
    },
    /// It was enabled, but the bot had not got the token that a state on its way claims.
    NoToken {
        /// That token, with its argument.
        token: String,
        /// The other bots that had it.
        holders: Vec<Entity>,
    },
    /// The bot's time scale was 0.
    Paused,
    /// Nothing asked it.
    NotAsked,
}

impl Verdict {
    /// Like its `Display`, but it names the states of `machine` that it is about.
    pub fn describe(&self, machine: &Machine) -> String {
        let name = |state: &StateId| machine.find(*state).map_or("?", |state| state.label());
        match self {
            Verdict::Committed { state } => format!("`{}` was committed", name(state)),
            Verdict::Lost { to } if let Some(winner) = machine.find_transition(*to) => {
                let targets: String = winner
                    .targets
                    .first()
                    .map(|target| format!(" to `{}`", name(target)))
                    .unwrap_or_default();
                format!("the transition from `{}`{targets} won", name(&winner.source))
            }
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounded = |seconds: &f32| (seconds * 1000.0).round() / 1000.0;
        match self {
            Verdict::Fired => f.write_str("it fired"),
            Verdict::SourceInactive => f.write_str("its source was not active"),
            Verdict::NoEvent => f.write_str("its event did not come"),
            Verdict::NotThinking => f.write_str("the bot was between two thinks"),
            Verdict::GuardFalse(part) => write!(f, "this was false: {part}"),
            Verdict::Waiting { seconds } => write!(f, "its timer had {} s to go", rounded(seconds)),
            Verdict::CoolingDown { seconds } => {
                write!(f, "a cooldown had {} s to go", rounded(seconds))
            }
            Verdict::AlreadyFired => {
                f.write_str("it had already fired since its source was entered")
            }
            Verdict::NoResult => f.write_str("the task or tree had not ended yet"),
            Verdict::OtherResult { has_succeeded: true } => {
                f.write_str("it waits for a failure, but the task or tree had succeeded")
            }
            Verdict::OtherResult { has_succeeded: false } => {
                f.write_str("it waits for a success, but the task or tree had failed")
            }
            Verdict::Holds => f.write_str("it held: the bot was in its target already"),
            Verdict::Lost { .. } => f.write_str("another transition won"),
            Verdict::Committed { .. } => f.write_str("a commitment held it back"),
            Verdict::NoToken { token, holders } if holders.is_empty() => {
                write!(f, "it waited for the token `{token}`")
            }
            Verdict::NoToken { token, holders } => {
                let holders: Vec<_> = holders.iter().map(Entity::to_string).collect();
                write!(f, "it waited for the token `{token}`, held by {}", holders.join(", "))
            }
            Verdict::Paused => f.write_str("the bot stood still, at a time scale of 0"),
            Verdict::NotAsked => f.write_str("it was not asked"),
        }
    }
}
