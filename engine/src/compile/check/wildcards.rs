//! The wildcards that a chart's transitions wait for.

use std::collections::BTreeSet;

use crate::compile::chart::{Chart, Pattern, Trigger};

/// What stands before each `.*`.
pub(crate) struct Wildcards(BTreeSet<String>);

impl Wildcards {
    pub(crate) fn of(chart: &Chart) -> Wildcards {
        let patterns = chart.transitions.iter().flat_map(|transition| match &transition.trigger {
            Trigger::Events(patterns) => &patterns[..],
            _ => &[],
        });
        let prefixes = patterns.filter_map(|pattern| match pattern {
            Pattern::Prefix(prefix) => Some(prefix.clone()),
            Pattern::Event(_) => None,
        });
        Wildcards(prefixes.collect())
    }

    pub(crate) fn prefixes(&self) -> impl Iterator<Item = &String> {
        self.0.iter()
    }

    /// Whether one of them matches an event called `name`.
    pub(crate) fn cover(&self, name: &str) -> bool {
        let mut starts = name.match_indices('.').map(|(dot, _)| &name[..dot]).chain(["", name]);
        starts.any(|start| self.0.contains(start))
    }
}
