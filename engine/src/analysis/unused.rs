//! Declarations of the checked file that nothing mentions.

use std::collections::{BTreeMap, BTreeSet};

use super::Analysis;
use crate::check::Wildcards;
use crate::{Origin, Problem, Reference, ReferenceKind, Role};

impl Analysis<'_> {
    pub(super) fn unused(&mut self) {
        let Some(file) = self.built.file() else { return };
        let (chart, top) = (self.chart, &self.notes.file);
        let place = |key: &str, name: &str| top.join(key).join(name);
        let wildcards = Wildcards::of(chart);
        let mut declared: Vec<(&str, &str, Origin)> = Vec::new();
        let variables =
            file.vars.iter().filter(|(_, variable)| !variable.published && !variable.group);
        declared
            .extend(variables.map(|(name, _)| ("variable", name.as_str(), place("vars", name))));
        let meters = chart
            .variables
            .iter()
            .filter(|variable| variable.role == Role::Meter && self.notes.is_own(&variable.origin));
        declared.extend(meters.map(|meter| ("meter", meter.name.as_str(), meter.origin.clone())));
        declared.extend(
            file.conditions
                .keys()
                .map(|name| ("condition", name.as_str(), place("conditions", name))),
        );
        let events = file.events.keys().filter(|name| !wildcards.cover(name));
        declared.extend(events.map(|name| ("event", name.as_str(), place("events", name))));
        declared
            .extend(file.trees.keys().map(|name| ("tree", name.as_str(), place("trees", name))));

        let used = used(&self.built.references);
        for (what, name, origin) in
            declared.into_iter().filter(|declared| !used.contains(&declared.2))
        {
            let problem = Problem::warning("unused", format!("the {what} `{name}` is unused"));
            self.warn(&origin, problem.remedy("use it, or remove it"));
        }
    }
}

/// The declarations that are used, and those in other files that declare the same thing.
fn used(references: &[Reference]) -> BTreeSet<&Origin> {
    let mut twins: BTreeMap<&Origin, Vec<&Origin>> = BTreeMap::new();
    let mut waiting = Vec::new();
    let declared = references.iter().filter(|reference| reference.kind != ReferenceKind::Module);
    for Reference { place, span, definition, .. } in declared {
        if span.is_some() {
            waiting.push(definition);
        } else {
            twins.entry(place).or_default().push(definition);
            twins.entry(definition).or_default().push(place);
        }
    }
    let mut used = BTreeSet::new();
    while let Some(origin) = waiting.pop() {
        if used.insert(origin) {
            waiting.extend(twins.get(origin).into_iter().flatten());
        }
    }
    used
}
