//! What a running game tells the editor, and what the editor asks it to stop at.

use std::path::PathBuf;

/// What the chart shows of a running game. States are named by their full paths.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Live {
    /// The file of the machine that is running.
    pub file: PathBuf,
    /// What to call the watched bot, if there is one.
    pub bot: Option<String>,
    /// The watched bot's active states.
    pub active: Vec<String>,
}

/// A place where the designer wants the game to pause.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Breakpoint {
    /// The file of the machine.
    pub file: PathBuf,
    /// What to pause at.
    pub trigger: Trigger,
    /// Whether any bot of that machine counts, or only the watched one.
    pub any_bot: bool,
}

/// What a [`Breakpoint`] pauses at. States are named by their full paths.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Trigger {
    /// The state is entered.
    Enter(String),
    /// The state is exited.
    Exit(String),
    /// The transition at this place in the state's list fires.
    Transition(String, usize),
    /// The expression becomes true.
    Expression(String),
}
