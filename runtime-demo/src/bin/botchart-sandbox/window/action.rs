//! What the user can ask for. Widgets only collect these, so that the match does not change under a frame.

use std::path::PathBuf;

use botchart_editor::EditorEvent;
use botchart_sandbox::{CharacterId, Command};

#[derive(Clone)]
pub(super) enum Action {
    Watch(CharacterId),
    Command(Command),
    /// Play this character, or with `None` leave it to its bot.
    Drive(Option<CharacterId>),
    /// Start this scenario with this seed.
    Open(PathBuf, u64),
    ShowDifference,
    DismissGhost,
    CopyOut,
    Editor(EditorEvent),
}
