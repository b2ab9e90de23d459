//! What the panels and the canvas ask of the editor. Nothing changes until the frame is drawn.

use super::Command;
use crate::document::Edit;
use crate::project::Fix;
use crate::running::{Move, Trigger};
use crate::workspace::FileId;
use botchart::outline::Pointer;
use std::path::PathBuf;

pub(crate) type Picker = crate::widgets::Picker<Action>;

/// A breakpoint's place in the editor's list.
#[derive(Clone, Copy)]
pub(crate) struct BreakpointId(pub usize);

/// A crowd's place in the attached game's list.
#[derive(Clone, Copy)]
pub(crate) struct CrowdId(pub usize);

pub(crate) enum Action {
    /// One step of undo.
    Edit(Vec<Edit>),
    /// A keystroke or a slider's move, which merges with those before it in the same field.
    Adjust(egui::Id, Edit),
    /// An edit, after which the keyboard goes to a field that it has made.
    Create(Edit, Pointer),
    Fix(Fix),
    Run(Command),
    /// Adds a state at a place in a box, perhaps with an arrow to it, and asks for its name.
    AddState {
        parent: Pointer,
        at: Option<egui::Pos2>,
        link: Option<Link>,
    },
    /// Ends an arrow at this state.
    Link(Link, Pointer),
    /// Selects something, and brings it into sight.
    Reveal(Pointer),
    /// Likewise in another file.
    RevealIn(PathBuf, Pointer),
    /// Likewise a part of the running machine.
    RevealRunning(botchart::Origin),
    /// The mouse has selected something.
    Selected,
    /// Fills the canvas with this state.
    OpenState(Pointer),
    Open(PathBuf),
    /// Opens a file by a path relative to the present one, with a breadcrumb back.
    Descend(PathBuf),
    File(FileAction),
    Game(GameAction),
    /// Renames a state or a declaration, with every use of it.
    Rename {
        target: Pointer,
        name: String,
    },
    FindUses(Pointer),
    /// Turns a guard into a named condition.
    ExtractCondition {
        guard: Pointer,
        name: String,
    },
    /// Moves what is inside a state to a file of this name.
    ExtractState {
        state: Pointer,
        name: String,
    },
    /// With the clipboard's text.
    Paste(String),
    Duplicate {
        states: Vec<Pointer>,
        parent: Pointer,
    },
    Pick(Picker),
    Trial(Move),
    /// Starts a trial that plays this script.
    Play(botchart::script::Script),
    /// Opens a recording at a bot and a tick, and keeps the comparison that led there.
    OpenRunAt(PathBuf, botchart::Entity, u64),
    ToggleBreakpoint(Trigger),
    RemoveBreakpoint(BreakpointId),
    ToggleAnyBot(BreakpointId),
}

pub(crate) enum FileAction {
    Show(FileId),
    OpenFolder(PathBuf),
    /// Closes a tab, but asks first if it has edits.
    Close(FileId),
    Create {
        name: String,
        template: serde_json::Value,
    },
    SaveAs(FileId, PathBuf),
    Export(FileId, PathBuf),
    /// Saves the trial, or else the watched bot's marked stretch, as a script.
    SaveScript {
        name: String,
    },
    /// Settles a conflict with another program in favour of the edits.
    KeepEdits(FileId),
    /// Settles it in favour of the version on disk.
    Reload(FileId),
    /// Takes the recovery copy that a crash left.
    Recover(FileId),
    DiscardRecovery(FileId),
}

/// What is asked of a game in another process.
pub(crate) enum GameAction {
    /// Both are as they were typed.
    Attach {
        port: String,
        token: String,
    },
    Follow(CrowdId),
    /// Offers the bots to watch.
    ListBots,
    Watch(botchart::Who),
}

/// An arrow that waits for its target.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Link {
    /// A new transition from this state.
    From(Pointer),
    /// This transition.
    Retarget(Pointer),
}

impl Link {
    pub(crate) fn edit(&self, target: Pointer) -> Edit {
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
                        | SetField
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
    if actions.iter().any(|action| matches!(action, Action::Rename { .. })) {
        actions.sort_by_key(|action| match action {
            Action::Rename { target, .. } if is_item(target) => 0,
            Action::Edit(_)
            | Action::Adjust(..)
            | Action::Create(..)
            | Action::Fix(_)
            | Action::Reveal(_) => 1,
            Action::Rename { .. } => 2,
            _ => 3,
        });
    }
}

impl From<Edit> for Action {
    fn from(edit: Edit) -> Self {
        Self::Edit(vec![edit])
    }
}

impl From<Picker> for Action {
    fn from(picker: Picker) -> Self {
        Self::Pick(picker)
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
