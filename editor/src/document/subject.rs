//! What kind of thing a pointer names.

use super::layout;
use botchart::format::{Record, key_at};
use botchart::outline::{Outline, Section, outward, split};

/// Something that can be selected, and has a form of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    /// The file with its root state.
    File,
    State,
    Transition,
    Meter,
    Query,
    /// A node of a tree, or a step of a schedule.
    Node,
    Note,
    Declaration(Section),
}

impl Subject {
    /// The innermost subject that holds what `pointer` names, and its own pointer.
    pub(crate) fn around<'a>(outline: &'a Outline, pointer: &'a str) -> (Self, &'a str) {
        let found = outward(pointer).find_map(|at| Some((Self::at(outline, at)?, at)));
        found.unwrap_or((Self::File, &outline.states[0].pointer))
    }

    fn at(outline: &Outline, pointer: &str) -> Option<Self> {
        let record = key_at(pointer).and_then(|(_, shape)| shape.record());
        Some(match (outline.at(pointer), record) {
            (Some(0), _) if pointer.is_empty() => return None,
            (Some(0), _) => Self::File,
            (Some(_), _) => Self::State,
            (_, Some(Record::Transition)) => Self::Transition,
            (_, Some(Record::Meter)) => Self::Meter,
            (_, Some(Record::Query)) => Self::Query,
            (_, Some(Record::Node)) => Self::Node,
            _ if split(pointer).0 == layout::NOTES => Self::Note,
            _ => Self::Declaration(Section::of(pointer)?),
        })
    }
}
