//! What kind of thing a pointer names.

use super::pointer::{outward, split};
use super::{DECLARATIONS, Outline, layout};

/// Something that can be selected, and has a form of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    /// The file with its root state.
    File,
    State,
    Transition,
    Meter,
    /// A node of a tree, or a step of a schedule.
    Node,
    Note,
    /// An entry of this section, such as `/vars`.
    Declaration(&'static str),
}

impl Subject {
    /// The innermost subject that holds what `pointer` names, and its own pointer.
    pub(crate) fn around<'a>(outline: &'a Outline, pointer: &'a str) -> (Self, &'a str) {
        let found = outward(pointer).find_map(|at| Some((Self::at(outline, at)?, at)));
        found.unwrap_or((Self::File, &outline.states[0].pointer))
    }

    fn at(outline: &Outline, pointer: &str) -> Option<Self> {
        let (container, key) = split(pointer);
        let (owner, list) = split(container);
        let is_state = |pointer: &str| !pointer.is_empty() && outline.at(pointer).is_some();
        let is_schedule = || split(owner).1 == "schedule" && is_state(split(owner).0);
        Some(match (outline.at(pointer), list.as_str()) {
            (Some(0), _) if pointer.is_empty() => return None,
            (Some(0), _) => Self::File,
            (Some(_), _) => Self::State,
            _ if container == layout::NOTES => Self::Note,
            _ if container == "/trees" || (key == "tree" && is_state(container)) => Self::Node,
            (_, "transitions") if is_state(owner) => Self::Transition,
            (_, "meters") if is_state(owner) => Self::Meter,
            (_, "steps" | "fallback") if is_schedule() => Self::Node,
            (_, "children") if Self::at(outline, owner) == Some(Self::Node) => Self::Node,
            _ => Self::Declaration(DECLARATIONS.into_iter().find(|section| *section == container)?),
        })
    }
}
