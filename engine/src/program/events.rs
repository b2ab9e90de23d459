//! Events as the runtime queues them, and the transitions that wait for each.

use std::collections::BTreeMap;

use crate::base::digest::NumberMap;
use crate::base::limits;
use crate::compile::chart::{Chart, EventId, Pattern, Raw, Shape, TransitionIndex, Trigger};
use crate::{Entity, Error, Event, Text, Type, Value};

/// An event on its way to a bot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Letter {
    pub name: Text,
    pub sender: Entity,
    /// The event's id; or past those, for one that is not declared, the longest wildcard that it matches.
    pub class: u32,
    /// Whether the bot sent it to itself just now, which counts towards the limit on steps.
    pub is_echo: bool,
    pub words: [u32; limits::EVENT_WORDS],
}

pub(crate) struct Events {
    /// The class of the events that nothing matches.
    unmatched: usize,
    /// By event.
    pub fields: Vec<Box<[Field]>>,
    ids: NumberMap<Text, EventId>,
    /// The class of each wildcard.
    wildcards: BTreeMap<String, usize>,
}

pub(crate) struct Field {
    pub name: Text,
    pub ty: Type,
    pub offset: usize,
}

impl Events {
    /// Also returns the transitions of each class.
    pub(super) fn new(chart: &Chart) -> (Events, Vec<Vec<TransitionIndex>>) {
        let mut members: Vec<Vec<TransitionIndex>> = vec![Vec::new(); chart.events.len()];
        let mut waiting: BTreeMap<&str, Vec<TransitionIndex>> = BTreeMap::new();
        for transition in &chart.transitions {
            let Trigger::Events(patterns) = &transition.trigger else { continue };
            for pattern in patterns {
                match pattern {
                    Pattern::Event(event) => members[*event].push(transition.id),
                    Pattern::Prefix(prefix) => {
                        waiting.entry(prefix).or_default().push(transition.id)
                    }
                }
            }
        }
        members.resize(members.len() + waiting.len() + 1, Vec::new());
        let names =
            chart.events.iter().map(|event| event.name.as_str()).chain(waiting.keys().copied());
        let is_private = |class: usize| chart.events.get(class).is_some_and(|it| it.is_private);
        for (class, name) in names.enumerate().filter(|it| !is_private(it.0)) {
            members[class]
                .extend(prefixes(name).filter_map(|prefix| waiting.get(prefix)).flatten());
        }
        let fields = |event: &crate::EventType| {
            event
                .layout()
                .map(|(name, ty, offset)| Field { name: Text::new(name), ty: ty.clone(), offset })
                .collect()
        };
        let events = Events {
            unmatched: members.len() - 1,
            fields: chart.events.iter().map(fields).collect(),
            // Backwards, so that a declared event wins over a state's of the same name.
            ids: chart.events.iter().enumerate().rev().map(|(id, event)| (event.key, id)).collect(),
            wildcards: waiting
                .keys()
                .map(|&prefix| prefix.to_owned())
                .zip(chart.events.len()..)
                .collect(),
        };
        (events, members)
    }

    /// A prefix stands for the undeclared events whose longest wildcard it is.
    pub(super) fn class_of(&self, pattern: &Pattern) -> Option<usize> {
        match pattern {
            Pattern::Event(event) => Some(*event),
            Pattern::Prefix(prefix) => self.wildcards.get(prefix).copied(),
        }
    }

    /// The event called `name`, with every field at its default.
    pub(crate) fn blank(&self, name: Text) -> Letter {
        let wildcard = || {
            self.wildcards.first_key_value()?;
            prefixes(name.as_str()).find_map(|prefix| self.wildcards.get(prefix))
        };
        let class = self.ids.get(&name).or_else(wildcard).map_or(self.unmatched, |&class| class);
        let mut letter = Letter { name, class: class as u32, ..Letter::default() };
        self.fields_of(&letter)
            .iter()
            .for_each(|field| field.write(&mut letter, field.ty.default_value().into()));
        letter
    }

    /// What the game sends. The fields of an event that is not declared are dropped, since nothing can read them.
    pub(crate) fn letter(&self, event: &Event) -> Result<Letter, Error> {
        let mut letter = self.blank(event.name.kept()?);
        let Some(fields) = self.fields.get(letter.class as usize) else { return Ok(letter) };
        for &(name, value) in event.fields() {
            let Some(field) = fields.iter().find(|field| field.name == name) else {
                let message = format!("the event `{}` has no field `{name}`", event.name);
                return Err(Error::unknown(
                    message,
                    name.as_str(),
                    fields.iter().map(|field| field.name.as_str()),
                ));
            };
            let misfit = || {
                Error::WrongType(format!(
                    "`{name}` of `{}` is {}, not {value}",
                    event.name,
                    field.ty.describe()
                ))
            };
            field.write(&mut letter, field.ty.admit(value.kept()?).ok_or_else(misfit)?.into());
        }
        Ok(letter)
    }

    /// A letter of another machine for this one. Fields are matched by name. The error tells of one that does not fit.
    pub(crate) fn translate(&self, foreign: &Letter, from: &Events) -> Result<Letter, String> {
        let mut letter = Letter { sender: foreign.sender, ..self.blank(foreign.name) };
        for field in self.fields_of(&letter) {
            let Some(given) = from.fields_of(foreign).iter().find(|given| given.name == field.name)
            else {
                continue;
            };
            let value = given.read(foreign);
            let misfit = || {
                format!(
                    "its `{}` has to be {}, and is the `{}` {value}",
                    field.name,
                    field.ty.describe(),
                    given.ty
                )
            };
            field.write(&mut letter, field.ty.admit(value).ok_or_else(misfit)?.into());
        }
        Ok(letter)
    }

    pub(crate) fn fields_of(&self, letter: &Letter) -> &[Field] {
        self.fields.get(letter.class as usize).map_or(&[], |fields| fields)
    }
}

impl Field {
    pub(crate) fn read(&self, letter: &Letter) -> Value {
        let shape = Shape::of(&self.ty);
        Raw::from_words(shape, &letter.words[self.offset..]).value(shape)
    }

    pub(crate) fn write(&self, letter: &mut Letter, raw: Raw) {
        let words = Shape::of(&self.ty).words();
        letter.words[self.offset..][..words].copy_from_slice(&raw.0[..words]);
    }
}

/// The wildcards that match `name`, longest first.
fn prefixes(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(name.rmatch_indices('.').map(|(dot, _)| &name[..dot])).chain([""])
}
