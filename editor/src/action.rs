//! What the panels and the canvas ask of the editor. Nothing changes until the frame is drawn.

use crate::Trigger;
use crate::command::Command;
use crate::document::Edit;
use crate::panels::Picker;
use crate::running::Move;
use crate::workspace::FileId;
use std::path::PathBuf;

pub(crate) enum Action {
    /// One step of undo.
    Edit(Vec<Edit>),
    /// A keystroke or a slider's move, which merges with those before it in the same field.
    Adjust(egui::Id, Edit),
    Run(Command),
    /// Adds a state at a place in a box, perhaps with an arrow to it, and asks for its name.
    AddState {
        parent: usize,
        at: Option<egui::Pos2>,
        link: Option<Link>,
    },
    /// Links to the state at this pointer.
    Link(Link, String),
    /// Selects what a pointer names, in another file if one is given, and brings it into sight.
    Reveal(Option<PathBuf>, String),
    /// The mouse has selected something.
    Selected,
    /// Fills the canvas with this state of the outline.
    OpenState(usize),
    Open(PathBuf),
    /// Opens a file that the present one names, with a breadcrumb back.
    Descend(String),
    File(FileAction),
    Game(GameAction),
    /// Renames the state or the declaration at a pointer, with every use of it.
    Rename(String, String),
    FindUses(String),
    /// Turns the guard at this pointer into a condition of this name.
    ExtractCondition(String, String),
    /// Moves what is inside the state at this pointer to a file of this name.
    ExtractState(String, String),
    Paste(String),
    /// Pastes a copy of these states in this one.
    Duplicate(Vec<String>, String),
    Pick(Picker),
    Trial(Move),
    ToggleBreakpoint(Trigger),
    RemoveBreakpoint(usize),
    SetAnyBot(usize, bool),
}

pub(crate) enum FileAction {
    Show(FileId),
    OpenFolder(PathBuf),
    /// Closes a tab, but asks first if it has edits.
    Close(FileId),
    /// Starts a file of this name.
    Create(String, serde_json::Value),
    SaveAs(FileId, PathBuf),
    Export(FileId, PathBuf),
    /// Saves the trial as a script of this name.
    SaveScript(String),
    /// After a change outside: whether to keep the edits.
    Settle(FileId, bool),
    /// After a crash: whether to take the recovery copy.
    Recover(FileId, bool),
}

/// What is asked of a game in another process.
pub(crate) enum GameAction {
    /// With the port and the token, as they were typed.
    Attach(String, String),
    Detach,
    /// Pauses it, or lets it run on.
    Pause,
    Step,
    Push,
    /// Shows the crowd with this index.
    Follow(usize),
    /// Offers the bots to watch: all, or those in the state with this path.
    ListBots(Option<String>),
    Watch(botchart::Who),
}

/// An arrow that waits for its target.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Link {
    /// A new transition from this state.
    From(String),
    /// This transition.
    Retarget(String),
}

impl Link {
    pub(crate) fn edit(&self, target: String) -> Edit {
        match self.clone() {
            Self::From(source) => Edit::Connect { source, target },
            Self::Retarget(transition) => Edit::Retarget { transition, target },
        }
    }
}

impl Action {
    /// Whether the designer may go on to type a text, without waiting to see its field.
    pub(crate) fn opens_field(&self) -> bool {
        use Command::*;
        matches!(
            self,
            Self::AddState { .. }
                | Self::Link(Link::From(_), _)
                | Self::Run(
                    AddState
                        | AddChild
                        | AddLayer
                        | AddNote
                        | Connect
                        | AddReaction
                        | Rename
                        | Inspect
                        | MoveInto
                        | Wrap
                        | Extract
                )
        )
    }
}

/// Orders the actions of a frame in which a name was typed, so that each finds what its pointer meant when it was drawn.
pub(crate) fn order_around_rename(actions: &mut [Action]) {
    let is_item =
        |pointer: &str| pointer.rsplit('/').next().is_some_and(|key| key.parse::<usize>().is_ok());
    if actions.iter().any(|action| matches!(action, Action::Rename(..))) {
        actions.sort_by_key(|action| match action {
            Action::Rename(pointer, _) if is_item(pointer) => 0,
            Action::Edit(_) | Action::Adjust(..) | Action::Reveal(None, _) => 1,
            Action::Rename(..) => 2,
            _ => 3,
        });
    }
}

impl From<Edit> for Action {
    fn from(edit: Edit) -> Self {
        Self::Edit(vec![edit])
    }
}

impl From<Command> for Action {
    fn from(command: Command) -> Self {
        Self::Run(command)
    }
}

impl From<GameAction> for Action {
    fn from(action: GameAction) -> Self {
        Self::Game(action)
    }
}

impl From<FileAction> for Action {
    fn from(action: FileAction) -> Self {
        Self::File(action)
    }
}
