//! What can go wrong in a call from the game.

use std::fmt;

use crate::base::limits;
use crate::{Problem, Problems};

/// A call that could not be carried out. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The bot was removed, or never spawned.
    NoSuchBot,
    /// The handle is of another machine's crowd, or names a state that this machine lacks.
    ForeignHandle,
    /// No state, variable, field or kind has that name. The text says which, and may suggest another.
    UnknownName(String),
    /// A value or a Rust type does not fit. The text says what would.
    WrongType(String),
    /// A number has the right type, but cannot be used. The text says what could.
    OutOfRange(String),
    /// Too many events are waiting for the bot.
    QueueFull,
    /// The crowd cannot hold another bot.
    CrowdFull,
    /// Another bot of the crowd or the population has that entity.
    EntityTaken(crate::Entity),
    /// The program has made too many different [texts](crate::Text).
    TextLimit,
    /// The snapshot cannot be used. The text says why.
    BadSnapshot(String),
}

impl Error {
    pub(crate) fn unknown<'a>(
        message: String,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Error {
        match Problem::error("unknown-name", "").suggest(name, known).fix {
            Some(near) => Error::UnknownName(format!("{message}; did you mean `{near}`?")),
            None => Error::UnknownName(message),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::NoSuchBot => {
                f.write_str("there is no such bot: it was removed, or never spawned")
            }
            Error::ForeignHandle => f.write_str(
                "the handle is of another machine's crowd, or names what this machine lacks",
            ),
            Error::UnknownName(message)
            | Error::WrongType(message)
            | Error::OutOfRange(message) => f.write_str(message),
            Error::QueueFull => write!(
                f,
                "{} events are waiting for the bot, which is the limit",
                limits::QUEUED_EVENTS
            ),
            Error::CrowdFull => {
                write!(f, "the crowd holds {} bots, which is the limit", limits::BOTS)
            }
            Error::EntityTaken(entity) => {
                write!(f, "another bot of the crowd is the entity {entity}")
            }
            Error::TextLimit => {
                write!(f, "the program is past the limit of {}", crate::Text::describe_limit())
            }
            Error::BadSnapshot(cause) => write!(f, "the snapshot cannot be used: {cause}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<Error> for Problems {
    fn from(error: Error) -> Problems {
        Problem::error("call", error.to_string()).into()
    }
}
