//! Writes the document and its states.

use super::Writer;
use super::content::literal;
use super::names::xml_id;
use super::xml::Element;
use crate::compile::chart::{State, StateIndex};
use crate::{StateKind, StateRole};

impl Writer<'_> {
    pub(super) fn document(&mut self) -> Element {
        let (chart, root) = (self.chart, self.chart.state(StateIndex::ROOT));
        let mut model = Element::new("datamodel");
        for variable in &chart.variables {
            let value = literal(variable.default).or_else(|| {
                self.refuse(&variable.origin, "a `vec3` or an `entity`", "use numbers or text")
            });
            model.children.extend(value.map(|value| {
                Element::new("data")
                    .with("id", &self.names.variables[&variable.place])
                    .with("expr", value)
            }));
        }
        let document = Element::new("scxml")
            .with("xmlns", "http://www.w3.org/2005/07/scxml")
            .with("version", "1.0");
        let document = document.with("name", xml_id(&chart.name)).with("datamodel", "ecmascript");
        let top = self.state(root);
        // Only a final state right inside `<scxml>` ends the chart, so these stay outside the root.
        let finals: Vec<_> = root
            .children
            .iter()
            .map(|&child| chart.state(child))
            .filter(|child| chart.is_end(child))
            .collect();
        if !finals.is_empty() && !root.exit.is_empty() {
            self.refuse::<()>(
                &root.origin.join("exit"),
                "`exit` on a root that can finish",
                "a finished bot never runs it: remove it",
            );
        }
        let finals: Vec<_> = finals.into_iter().map(|state| self.state(state)).collect();
        let document = document.with(
            "initial",
            self.id_list(if root.initial_do.is_empty() { &root.initial } else { &[] }),
        );
        let is_target = chart.transitions.iter().any(|to| to.targets.contains(&StateIndex::ROOT));
        let is_bare = !is_target
            && root.kind == StateKind::Compound
            && top.children.len() + finals.len() == root.children.len();
        let is_bare =
            is_bare && !root.children.iter().any(|&child| chart.state(child).is_history());
        document
            .holding(model.unless_empty())
            .holding(if is_bare { top.children } else { vec![top] })
            .holding(finals)
    }

    fn state(&mut self, state: &State) -> Element {
        let (chart, origin) = (self.chart, &state.origin);
        self.check_features(state);
        let (name, depth) = match state.kind {
            StateKind::Parallel => ("parallel", ""),
            StateKind::Final => ("final", ""),
            StateKind::History => ("history", "shallow"),
            StateKind::DeepHistory => ("history", "deep"),
            _ => ("state", ""),
        };
        let mut element = Element::new(name).with("id", self.id(state.id)).with("type", depth);
        let default =
            Element::new("transition").holding(self.statements(&state.initial_do, origin));
        if let Some(parent) = state.parent.filter(|_| state.is_history()) {
            let (initial, layers) =
                (&chart.state(parent).initial, chart.real_children(parent).collect::<Vec<_>>());
            let targets = [&state.initial, initial]
                .into_iter()
                .find(|targets| !targets.is_empty() && !targets.contains(&state.id));
            let usual = if chart.state(parent).kind == StateKind::Parallel {
                &layers
            } else {
                &layers[..1]
            };
            return element.holding([
                default.with("target", self.id_list(targets.map_or(usual, Vec::as_slice)))
            ]);
        } else if !default.children.is_empty() {
            element.children.push(
                Element::new("initial")
                    .holding([default.with("target", self.id_list(&state.initial))]),
            );
        } else if !state.initial.iter().any(|&initial| chart.is_end(chart.state(initial))) {
            element = element.with("initial", self.id_list(&state.initial));
        }
        let mut entry = Element::new("onentry").holding(self.statements(&state.enter, origin));
        let mut exit = Element::new("onexit").holding(self.statements(&state.exit, origin));
        let transitions = self.transitions(state, &mut entry, &mut exit);
        let children = state
            .children
            .iter()
            .map(|&child| chart.state(child))
            .filter(|child| child.role == StateRole::Drawn);
        let children: Vec<_> = children.filter(|child| !chart.is_end(child)).collect();
        let children = children.into_iter().map(|child| self.state(child));
        element
            .holding(entry.unless_empty())
            .holding(exit.unless_empty())
            .holding(transitions)
            .holding(children)
    }

    fn check_features(&mut self, state: &State) {
        let (chart, parent) = (self.chart, state.parent.map(|parent| self.chart.state(parent)));
        let is_lowered =
            state.children.iter().any(|&child| chart.state(child).role != StateRole::Drawn);
        let is_layer = parent.is_some_and(|parent| parent.kind == StateKind::Parallel);
        let parents_default = parent.filter(|_| state.is_history() && state.initial.is_empty());
        let initial = &parents_default.unwrap_or(state).initial;
        let defaults_to_end = (state.is_history() || !state.initial_do.is_empty())
            && initial.iter().any(|&target| chart.is_end(chart.state(target)));
        let features = [
            (is_lowered, "a choice, a module, a schedule or a tree"),
            (state.task.is_some(), "a task"),
            (chart.is_end(state) && !state.exit.is_empty(), "an `exit` that never runs"),
            (defaults_to_end, "a default entry into a final state of the root"),
            (state.commit.is_some(), "`commit`"),
            (!state.tick.is_empty(), "`tick` statements, a meter or `for`"),
            (state.think != parent.and_then(|parent| parent.think), "`think`"),
            (state.kind == StateKind::Final && is_layer, "a final state that is a layer"),
            (
                state.kind == StateKind::Parallel
                    && !(state.initial.is_empty() && state.initial_do.is_empty()),
                "`initial` on a parallel state",
            ),
        ];
        for (_, what) in features.into_iter().filter(|feature| feature.0) {
            self.refuse::<()>(&state.origin, what, "export a machine without it");
        }
    }
}
