//! Reports keys that make no sense where they stand, or beside each other.

use super::builder::Builder;
use super::structure::{Draft, Part};
use super::units::Unit;
use crate::chart::StateIndex;
use crate::model::{self, Choose, Node, NodeKind};
use crate::{Origin, StateKind};

impl Builder<'_> {
    pub(super) fn check_file_keys(&mut self, unit: &Unit) {
        let (file, is_library) = (&unit.file, unit.is_library());
        let is_variant = file.base.is_some() && !is_library;
        let misplaced = [
            (
                "root",
                file.root.is_some() && (is_library || is_variant),
                "a library or a variant has no `root`",
            ),
            ("base", file.base.is_some() && is_library, "a library has no `base`"),
            ("think", file.think.is_some() && is_library, "a library has no `think`"),
            (
                "params",
                !file.params.is_empty() && !is_variant,
                "only a variant, which has a `base`, has `params`",
            ),
            (
                "replace",
                !file.replace.is_empty() && !is_variant,
                "only a variant, which has a `base`, has `replace`",
            ),
        ];
        for (key, _, message) in misplaced.into_iter().filter(|key| key.1) {
            self.error::<()>(&unit.origin.join(key), "misuse", message, "remove this key");
        }
        if file.root.is_none() && !is_library && !is_variant {
            self.error::<()>(
                &unit.origin,
                "missing-key",
                "the machine has no `root`",
                "add `\"root\": { \"states\": [] }`",
            );
        }
    }

    /// Reports each key that makes no sense where it stands. `is_written` is false for a sub-machine's root.
    pub(super) fn check_state_keys(&mut self, id: StateIndex, part: &Part, is_written: bool) {
        let (state, model) = (self.chart.state(id), part.model);
        let chooser = self.chooser(id).filter(|_| is_written);
        let keys = keys(model);
        let has = |key: &str| keys.contains(&key);
        let work = ["task", "tree", "schedule"];
        let is_root = state.parent.is_none() || !is_written;
        let has_siblings = || {
            let mut siblings =
                state.parent.into_iter().flat_map(|parent| self.chart.real_children(parent));
            siblings.any(|sibling| !matches!(self.drafts[sibling.index()], Draft::Hidden))
        };
        let misplaced = |key: &str| match key {
            "kind" if is_root && model.kind != Some(model::Kind::Parallel) => {
                Some("a root can only be parallel or plain")
            }
            "kind" if state.is_history() && !has_siblings() => {
                Some("a history needs siblings to remember")
            }
            "module" if is_root => Some("a root cannot be a module"),
            "kind" | "initial" | "initial_do" if state.is_history() => None,
            _ if state.is_history() => {
                Some("a history is never active, so it has only `initial` and `initial_do`")
            }
            "kind" | "states" | "initial" | "choose" | "task" | "tree" | "schedule"
                if has("machine") =>
            {
                Some("a state with a `machine` takes this from that file's root")
            }
            "params" | "inputs" if !has("machine") => Some("this needs a `machine`"),
            "states" | "choose" | "tree" | "schedule" if state.kind == StateKind::Final => {
                Some("a final state has nothing inside")
            }
            "tree" | "schedule" if has("states") || has("kind") => {
                Some("a state with a tree or schedule has no `states` or `kind`")
            }
            "tree" | "schedule"
                if work.iter().take_while(|other| **other != key).any(|other| has(other)) =>
            {
                Some("a state has only one of `task`, `tree` and `schedule`")
            }
            "choose" if !has("states") || has("kind") => {
                Some("`choose` needs `states` that are not layers")
            }
            "initial" if has("choose") => Some("a state that chooses has no `initial`"),
            "initial" | "initial_do" if !has("states") && !has("machine") => {
                Some("this needs `states`")
            }
            "margin" if model.choose != Some(Choose::Best) => {
                Some("`margin` needs `\"choose\": \"best\"`")
            }
            "when" if chooser.is_none() => Some("`when` on a state needs a parent with `choose`"),
            "weight" if chooser != Some(Choose::Random) => {
                Some("`weight` needs a parent with `\"choose\": \"random\"`")
            }
            "score" if chooser != Some(Choose::Best) => {
                Some("`score` needs a parent with `\"choose\": \"best\"`")
            }
            _ => None,
        };
        let found: Vec<_> = keys.iter().filter_map(|key| Some((key, misplaced(key)?))).collect();
        for (key, message) in found {
            self.error::<()>(
                &part.origin.join(key),
                "misuse",
                message,
                &format!("remove `{key}`, or move it to where it applies"),
            );
        }
    }

    pub(super) fn check_transition_keys(&mut self, model: &model::Transition, at: &Origin) {
        let (has_event, is_reaction) = (model.on.is_some(), model.to.is_none());
        let is_immediate = model.immediate || model.result.is_some();
        let clashes = [
            (
                "immediate",
                model.immediate && has_event,
                "a transition with `on` cannot be `immediate`",
            ),
            (
                "result",
                model.result.is_some() && has_event,
                "a transition with `on` cannot wait for a `result`",
            ),
            (
                "every",
                model.every.is_some() && is_immediate,
                "`every` would fire without end on a transition that is immediate",
            ),
            ("for", model.sustained.is_some() && model.when.is_none(), "`for` needs a `when`"),
            (
                "for",
                model.sustained.is_some() && has_event,
                "a transition with `on` cannot have `for`",
            ),
            (
                "inside",
                model.inside.is_some() && (is_reaction || model.reenter),
                "`inside` needs `to`, and no `reenter`",
            ),
        ];
        for (key, _, message) in clashes.into_iter().filter(|clash| clash.1) {
            self.error::<()>(
                &at.join(key),
                "misuse",
                message,
                &format!("remove `{key}`, or split this into two transitions"),
            );
        }
    }

    pub(super) fn check_node_keys(&mut self, node: &Node, at: &Origin) {
        let (needed, optional): (&[&str], &[&str]) = match node.kind {
            NodeKind::Sequence | NodeKind::Selector => (&["children"], &["recheck"]),
            NodeKind::Parallel => (&["children"], &["need"]),
            NodeKind::Invert => (&["children"], &[]),
            NodeKind::Repeat | NodeKind::Retry => (&["children"], &["times"]),
            NodeKind::Timeout | NodeKind::Cooldown => (&["children", "seconds"], &[]),
            NodeKind::Condition => (&["when"], &[]),
            NodeKind::Task => (&["task"], &[]),
            NodeKind::Do => (&["do"], &[]),
            NodeKind::Wait => (&["seconds"], &[]),
            NodeKind::Subtree => (&["tree"], &[]),
        };
        let keys = [
            ("children", node.children.as_ref().is_some_and(|children| !children.is_empty())),
            ("recheck", node.recheck.is_some()),
            ("need", node.need.is_some()),
            ("times", node.times.is_some()),
            ("seconds", node.seconds.is_some()),
            ("when", node.when.is_some()),
            ("task", node.task.is_some()),
            ("do", node.statements.is_some()),
            ("tree", node.tree.is_some()),
        ];
        let kind = format!("{:?}", node.kind).to_lowercase();
        for (key, is_there) in keys {
            if !is_there && needed.contains(&key) {
                self.error::<()>(
                    at,
                    "missing-key",
                    format!("this `{kind}` node needs `{key}`"),
                    "add it",
                );
            } else if is_there && !needed.contains(&key) && !optional.contains(&key) {
                self.error::<()>(
                    &at.join(key),
                    "misuse",
                    format!("this `{kind}` node has no `{key}`"),
                    "remove it, or change the kind",
                );
            }
        }
        let is_list =
            matches!(node.kind, NodeKind::Sequence | NodeKind::Selector | NodeKind::Parallel);
        if !is_list && node.children.as_ref().is_some_and(|children| children.len() > 1) {
            self.error::<()>(
                &at.join("children"),
                "misuse",
                format!("this `{kind}` node has one child"),
                "put them in a sequence",
            );
        }
    }
}

/// The keys that a state has, of those that do not suit every state.
fn keys(state: &model::State) -> Vec<&'static str> {
    let keys = [
        ("kind", state.kind.is_some()),
        ("module", state.module.is_some()),
        ("machine", state.machine.is_some()),
        ("params", !state.params.is_empty()),
        ("inputs", !state.inputs.is_empty()),
        ("think", state.think.is_some()),
        ("when", state.when.is_some()),
        ("weight", state.weight.is_some()),
        ("score", state.score.is_some()),
        ("cooldown", state.cooldown.is_some()),
        ("commit", state.commit.is_some()),
        ("choose", state.choose.is_some()),
        ("margin", state.margin.is_some()),
        ("initial", state.initial.is_some()),
        ("initial_do", !state.initial_do.is_empty()),
        ("meters", !state.meters.is_empty()),
        ("enter", !state.enter.is_empty()),
        ("tick", !state.tick.is_empty()),
        ("exit", !state.exit.is_empty()),
        ("task", state.task.is_some()),
        ("schedule", state.schedule.is_some()),
        ("tree", state.tree.is_some()),
        ("transitions", !state.transitions.is_empty()),
        ("states", !state.states.is_empty()),
    ];
    keys.into_iter().filter(|key| key.1).map(|key| key.0).collect()
}
