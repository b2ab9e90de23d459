//! Reads transitions, and the events that they wait for.

use std::ops::Bound::{Included, Unbounded};

use roxmltree::Node;

use super::foreign::{Formula, Shape};
use super::script::{self, Expr};
use super::{Reader, comment, elements};
use crate::compile::chart::Pattern;
use crate::tools::import::draft::{Kind, ROOT, Transition};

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
        let mut cond = node.attribute("cond").unwrap_or_default();
        transition.on = match self.exact_event(cond) {
            Some((event, rest)) => {
                cond = rest;
                vec![event]
            }
            None => self.events.clone().into_iter().map(|prefix| self.pattern(prefix)).collect(),
        };
        if !cond.trim().is_empty() {
            transition.when = self.formula(&Formula::parse(cond), &self.place_of(node, "cond"));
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

    /// Where a `cond` starts by asking for the name of one of the events: the `on` for that, and the rest of the `cond`.
    fn exact_event(&mut self, cond: &'a str) -> Option<(String, &'a str)> {
        let formula = Formula::parse(cond);
        let (first, rest) = match &formula.shape {
            Shape::All(parts) => {
                (parts[0].text, &cond[parts[1].range.start..parts.last()?.range.end])
            }
            _ => (formula.text, ""),
        };
        let Expr::Binary("==" | "===", sides) = script::expression(first)? else { return None };
        let [Expr::Name(asked), Expr::Constant(name)] = &*sides else { return None };
        let name = name.as_str().filter(|name| asked == "_event.name" && !name.ends_with('*'))?;
        self.events.iter().find(|prefix| Pattern::covers(prefix, name))?;
        if let Some(id) = name.strip_prefix("done.state.") {
            return Some((self.draft.done_event(*self.ids.get(id)?), rest));
        }
        is_declarable(name).then(|| {
            self.draft.declarations.event(name);
            (name.to_owned(), rest)
        })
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
