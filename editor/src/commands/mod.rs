//! What the designer can ask for. Widgets only return these, and `editor/perform.rs` carries them out.

mod action;
pub(crate) mod command;

pub(crate) use action::{
    Action, BreakpointId, CrowdId, FileAction, GameAction, Link, Picker, order_around_rename,
};
pub(crate) use command::Command;
