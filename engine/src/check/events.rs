//! Declares events, which all files of a bot share.

use std::collections::BTreeMap;

use super::ReferenceKind;
use super::builder::Builder;
use super::units::Unit;
use crate::chart::Shape;
use crate::{EventType, limits, syntax};

impl<'a> Builder<'a> {
    pub(super) fn declare_events(&mut self, unit: &'a Unit) {
        for (name, fields) in &unit.file.events {
            let at = unit.origin.join("events").join(name);
            let first =
                self.events.entry(name).or_insert_with(|| (BTreeMap::new(), at.clone())).1.clone();
            if first != at {
                self.refer(ReferenceKind::Event, &at, None, &first);
            }
            for (field, ty) in fields {
                let at = at.join(field);
                if !syntax::KEYWORDS.contains(&field.as_str()) {
                    self.spellable(field, &at);
                }
                let Some(ty) = self.resolve_type(ty, &at) else { continue };
                let known = self
                    .events
                    .entry(name)
                    .or_default()
                    .0
                    .entry(field)
                    .or_insert_with(|| ty.clone());
                if *known != ty {
                    let message =
                        format!("another file of this bot makes the field `{field}` a `{known}`");
                    self.error::<()>(&at, "conflict", message, "give both the same type");
                }
            }
        }
    }

    /// Moves the events into the chart, once every file has added its own.
    pub(super) fn settle_events(&mut self) {
        for (name, (fields, origin)) in std::mem::take(&mut self.events) {
            let words: usize = fields.values().map(|ty| Shape::of(ty).words()).sum();
            if words > limits::EVENT_WORDS {
                let message = format!(
                    "the fields of `{name}` take {words} words; the limit is {}",
                    limits::EVENT_WORDS
                );
                self.error::<()>(&origin, "limit", message, "split it into two events");
            }
            fields.keys().for_each(|field| _ = self.intern(field, &origin));
            let fields = fields.into_iter().map(|(name, ty)| (name.to_owned(), ty)).collect();
            let key = self.intern(name, &origin);
            self.chart.events.push(EventType::new(name.to_owned(), key, fields, origin));
        }
        self.chart.declared_events = self.chart.events.len();
    }
}
