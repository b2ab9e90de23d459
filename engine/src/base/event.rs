//! An event that the game sends.

use std::fmt;

use crate::base::limits;
use crate::{Entity, Text, Value};

/// An event with its fields, by name, so that it suits every machine that declares it. It holds no heap memory.
///
/// ```
/// let hit = botchart::Event::new("damaged").with("amount", 5.0);
/// assert_eq!(hit.name(), "damaged");
/// ```
#[derive(Clone, Copy)]
pub struct Event {
    pub(crate) name: Text,
    pub(crate) sender: Entity,
    /// One more than any event can have, so that sending too many fails on an unknown one.
    fields: [(Text, Value); limits::EVENT_WORDS + 1],
    count: usize,
}

impl Event {
    /// The event called `name`, with every field at its type's default.
    #[inline]
    pub fn new(name: &str) -> Event {
        Event::named(Text::new(name))
    }

    #[inline]
    pub(crate) fn named(name: Text) -> Event {
        Event {
            name,
            sender: Entity::NONE,
            fields: [(Text::default(), Value::Bool(false)); _],
            count: 0,
        }
    }

    /// Sets a field.
    #[must_use]
    #[inline]
    pub fn with(self, field: &str, value: impl Into<Value>) -> Event {
        self.with_field(Text::new(field), value.into())
    }

    #[inline]
    pub(crate) fn with_field(mut self, field: Text, value: Value) -> Event {
        let index = self
            .fields()
            .iter()
            .position(|given| given.0 == field)
            .unwrap_or(self.count)
            .min(limits::EVENT_WORDS);
        self.fields[index] = (field, value);
        self.count = self.count.max(index + 1);
        self
    }

    /// Sets what the bot reads as `event.sender`, which is otherwise `none`.
    #[must_use]
    pub fn sent_by(self, sender: Entity) -> Event {
        Event { sender, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name.as_str()
    }

    #[inline]
    pub(crate) fn fields(&self) -> &[(Text, Value)] {
        &self.fields[..self.count]
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Event({:?}, {:?})", self.name, self.fields())
    }
}
