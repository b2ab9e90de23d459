//! Declarations of the checked file that nothing mentions.

use std::collections::{BTreeMap, BTreeSet};

use super::Analysis;
use crate::compile::check::Wildcards;
use crate::{Origin, Reference, ReferenceKind, Role};

pub(super) fn unused(cx: &mut Analysis) {
    let Some(file) = cx.built.file() else { return };
    let (chart, notes, used) = (cx.chart, cx.notes, used(&cx.built.references));
    let mut check = |what: &str, name: &str, origin: &Origin| {
        if !used.contains(origin) {
            let message = format!("the {what} `{name}` is unused");
            cx.warn(origin, "unused", message, "use it, or remove it");
        }
    };
    for meter in chart.variables.iter().filter(|variable| variable.role == Role::Meter) {
        if notes.is_own(&meter.origin) {
            check("meter", &meter.name, &meter.origin);
        }
    }
    let mut check = |what, key, name| check(what, name, &notes.file.join(key).join(name));
    let private = file.vars.iter().filter(|(_, it)| !it.published && !it.group);
    private.for_each(|(name, _)| check("variable", "vars", name));
    file.conditions.keys().for_each(|name| check("condition", "conditions", name));
    let wildcards = Wildcards::of(chart);
    let events = file.events.keys().filter(|name| !wildcards.cover(name));
    events.for_each(|name| check("event", "events", name));
    file.trees.keys().for_each(|name| check("tree", "trees", name));
    file.curves.keys().for_each(|name| check("curve", "curves", name));
    file.tokens.keys().for_each(|name| check("token", "tokens", name));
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
