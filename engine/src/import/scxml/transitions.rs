//! Reads transitions, and the events that they wait for.

use std::ops::Bound::{Included, Unbounded};

use roxmltree::Node;

use super::{Reader, comment, elements};
use crate::import::draft::{Kind, ROOT, Transition};

impl<'a> Reader<'a> {
    pub(super) fn read_transition(&mut self, node: Node<'a, 'a>) {
        self.check_attributes(node, "event cond target type");
        let source = self.state;
        let descriptors = node.attribute("event").unwrap_or_default().split_whitespace();
        self.events = descriptors
            .map(|descriptor| descriptor.trim_end_matches('*').trim_end_matches('.'))
            .collect();
        let mut transition = Transition {
            to: self.targets(node, "target"),
            immediate: self.events.is_empty(),
            ..Default::default()
        };
        if self.waits_for_invoke() {
            self.events.clear();
            transition.result = Some("success");
        }
        transition.on =
            self.events.clone().into_iter().map(|prefix| self.pattern(prefix)).collect();
        if node.attribute("cond").is_some_and(|cond| !cond.trim().is_empty()) {
            transition.when = self.guard(node);
        }
        // A transition into a parallel state exits it either way.
        let leads_inside = transition.to.iter().all(|&target| self.draft.is_below(target, source));
        let is_external = node.attribute("type") != Some("internal") && source != ROOT;
        transition.reenter = !transition.to.is_empty()
            && leads_inside
            && is_external
            && self.draft.states[source].kind == Kind::Plain;
        transition.statements = self.block(elements(node), 0);
        transition.notes.extend(comment(node));
        self.events.clear();
        self.draft.states[source].transitions.push(transition);
    }

    /// Whether the events are just the end of the state's own task.
    fn waits_for_invoke(&self) -> bool {
        let [event] = self.events[..] else { return false };
        let Some(rest) = event.strip_prefix("done.invoke") else { return false };
        let invoke = elements(self.nodes[self.state]).find(|&node| self.tag(node) == "invoke");
        invoke.is_some_and(|invoke| {
            rest.is_empty()
                || rest.strip_prefix('.').is_some_and(|id| invoke.attribute("id") == Some(id))
        })
    }

    /// The `on` for a descriptor, which in SCXML also matches every event that continues it after a dot.
    fn pattern(&mut self, prefix: &'a str) -> String {
        if let Some((id, &state)) =
            prefix.strip_prefix("done.state.").and_then(|id| self.ids.get_key_value(id))
        {
            let longer = format!("{id}.");
            if !self
                .ids
                .range::<str, _>((Included(longer.as_str()), Unbounded))
                .next()
                .is_some_and(|(other, _)| other.starts_with(&longer))
            {
                return self.draft.done_event(state);
            }
        }
        if is_declarable(prefix) {
            self.draft.declarations.event(prefix);
        }
        if prefix.is_empty() { "*".into() } else { format!("{prefix}.*") }
    }
}

/// Whether a descriptor names an event that the game or the chart sends.
pub(super) fn is_declarable(prefix: &str) -> bool {
    !prefix.is_empty() && !format!("{prefix}.").starts_with("done.state.")
}
