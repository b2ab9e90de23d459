//! Why the editor cannot do what it was asked. Each text is shown to the designer as it is.

use botchart::{Problem, Problems};
use std::path::PathBuf;

pub(crate) type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
#[rustfmt::skip]
pub(crate) enum Error {
    // What a command needs.
    #[error("Open a machine first.")] NothingOpen,
    #[error("Select a state first.")] NoStateSelected,
    #[error("Select a transition, a step or a state first.")] NoItemSelected,
    #[error("Select what to delete first.")] NothingToDelete,
    #[error("Select the states to copy first.")] NothingToCopy,
    #[error("Select the states to wrap first.")] NothingToWrap,
    #[error("The clipboard holds no states.")] NothingToPaste,
    #[error("There is nothing to undo.")] NothingToUndo,
    #[error("There is nothing to redo.")] NothingToRedo,
    #[error("Close the file dialog that is open first.")] DialogOpen,

    // Edits.
    #[error("That is no longer there.")] Gone,
    #[error("Only the items of a list have an order.")] Unordered,
    #[error("`{0}` is not a list: mend or remove it first.")] NotAList(String),
    #[error("There is no room for `{key}` at `{parent}`: mend or remove what is there first.")] NoRoom { key: String, parent: String },
    #[error("This layout has version {found}, and this editor writes {known}. Use a newer editor.")] LayoutVersion { found: String, known: u32 },
    #[error("This file has no root of its own to hold states.")] NoRoot,
    #[error("That is written in another file. Double-click it to open that file.")] Borrowed,
    #[error("That state is the base's. Here you can only add to it: open the base, or replace the state.")] OfBase,
    #[error("Both ends must be states.")] EndIsNoState,
    #[error("A state cannot go inside itself.")] InsideItself,
    #[error("Only states that have the same parent can be wrapped together.")] NotSiblings,
    #[error("Layers all start together. Select a state in one.")] InitialLayer,

    // Renaming and extracting.
    #[error("There is already something called `{0}`.")] NameTaken(String),
    #[error("There is already a state called `{0}` here.")] StateNameTaken(String),
    #[error("A state's name cannot be empty or hold a `/`.")] BadStateName,
    #[error("`{0}` cannot be used in expressions. Use letters, digits and `_`, and no keyword.")] BadName(String),
    #[error("`{0}` is taken, or cannot be used in expressions.")] BadConditionName(String),
    #[error("Write the guard first.")] NoGuard,
    #[error("A named condition cannot use `{0}`.")] NotInCondition(String),
    #[error("That state is a file already.")] ExtractedAlready,
    #[error("A file of its own cannot reach outside itself: {}. Move such transitions to the state itself first.", .0.message)] ReachesOutside(Box<Problem>),
    #[error("That would break {file}: {}.", .problem.message)] WouldBreak { file: String, problem: Box<Problem> },
    #[error("{file}: {cause}")] InFile { file: String, cause: Box<Error> },

    // Files.
    #[error("That file is no longer open.")] Closed,
    #[error("This file cannot be edited until its text is mended.")] NotEditable,
    #[error("This file is not valid JSON, so there is nothing to save.")] NotSavable,
    #[error("There is already a file called {0}.")] FileExists(PathBuf),
    #[error("There is already a test called {0}.")] TestExists(PathBuf),
    #[error("There is no folder called {0}.")] NoFolder(PathBuf),
    #[error("{0} is open in another tab. Close it first.")] OpenElsewhere(PathBuf),
    #[error("{0} was changed by another program. Choose which version to keep first.")] Conflict(String),
    #[error("The other version is not valid JSON, and is never overwritten. Mend it, or use Save as.")] OtherVersionBroken,
    #[error("{file} was not saved: {}. Your edits are kept.", .problem.message)] NotSaved { file: String, problem: Box<Problem> },
    #[error("{path}: {}", .problem.message)] NotWritten { path: PathBuf, problem: Box<Problem> },
    #[error("Recovery copies cannot be kept in {}: {}", .0.file, .0.message)] NoRecovery(Box<Problem>),
    #[error("Give the file a name that ends in .svg, .mmd, .dot or .scxml.")] UnknownExport,
    #[error("Only a machine without errors can be written as SCXML.")] NotExportable,
    #[error("{}", first(.0))] NotConverted(Problems),

    // Running bots.
    #[error("Only a machine without errors can be tried.")] NotRunnable,
    #[error("This game draws its timeline in a place of its own.")] TimelineOfHost,
    #[error("Start a trial first.")] NoTrial,
    #[error("Attach to a game first.")] NoGame,
    #[error("Start a trial, open a recording or attach to a game first.")] NoRun,
    #[error("Open a recording, or attach to a game that records, first.")] NoRecording,
    #[error("This game cannot record, so its bots cannot be kept as tests.")] CannotRecord,
    #[error("{}", .0)] NotOpened(Box<Problem>),
    #[error("No running bot has this state.")] NotRunning,
    #[error("`{0}` is not a port, which is a number up to 65535.")] BadPort(String),
    #[error("The game keeps its version. {}", first(.0))] NotPushed(Problems),
    #[error("{}", .0.first().map(|it| format!("{}; {}", it.message, it.remedy)).unwrap_or_default())] Refused(Problems),
}

/// A notice has room for one problem.
fn first(problems: &Problems) -> String {
    problems.first().map(ToString::to_string).unwrap_or_default()
}
