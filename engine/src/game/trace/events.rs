//! The events that the watched bot got.

use super::{Cause, Trace};
use crate::program::Occasion;
use crate::{Entity, Text, Value};

/// An event as it reached a bot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Delivery {
    /// The event's name.
    pub name: Text,
    /// Who sent it, or nobody.
    pub sender: Entity,
    /// Its fields, sorted by name.
    pub fields: Vec<(Text, Value)>,
    /// Whether a transition took it.
    pub is_taken: bool,
}

pub(super) fn events(trace: &Trace) -> Vec<Delivery> {
    let (events, unhandled) = (&trace.machine.program().events, trace.unhandled());
    // A trace from another process has its steps, and no frames.
    let frames = trace.record.frames.iter();
    let mut frames = frames.filter(|frame| matches!(frame.occasion, Occasion::Event(_)));
    let deliveries = trace.steps.iter().filter_map(|step| {
        let Cause::Event(name) = &step.cause else { return None };
        let letter = frames.next().map(|frame| &frame.letter);
        let read = |it| events.fields_of(it).iter().map(move |field| (field.name, field.read(it)));
        Some(Delivery {
            name: Text::new(name),
            sender: letter.map_or(Entity::NONE, |letter| letter.sender),
            fields: letter.into_iter().flat_map(read).collect(),
            is_taken: !step.happenings.is_empty(),
        })
    });
    deliveries.filter(|it| it.is_taken || unhandled.contains(&it.name.as_str())).collect()
}
