//! What must be true for a node of a tree not to fail at once, which a `recheck` keeps asking.

use super::NodeDraft;
use super::timing::Cooldown;
use crate::chart::{ExprId, Shape};
use crate::check::builder::Builder;
use crate::check::expression::Context;
use crate::check::structure::Draft;
use crate::model::NodeKind;
use crate::{Origin, StateId, Type, limits};

impl<'a> Builder<'a> {
    /// The leading conditions of a node: what must be true for it not to fail at once.
    pub(super) fn precondition(&mut self, id: StateId) -> Option<ExprId> {
        let (node, at) = self.node_draft(id)?;
        let children = self.chart.state(id).children.iter().copied();
        let children: Vec<_> =
            children.filter(|child| matches!(self.drafts[child.index()], Draft::Node(_))).collect();
        let needed = match node.kind {
            NodeKind::Condition => {
                // A recheck asks it while it is not active, so the time is that of the drawn state.
                let owner = self
                    .chart
                    .lineage(id)
                    .find(|state| matches!(self.drafts[state.index()], Draft::Drawn(_)));
                let at = at.join("when");
                return self.formula(
                    Context::guard(node.scope, owner.unwrap_or(id), &at),
                    node.model?.when.as_ref()?,
                    &Type::Bool,
                );
            }
            NodeKind::Invert => children
                .first()
                .filter(|_| self.is_test(id))
                .and_then(|&child| self.precondition(child))
                .map(|inner| self.chart.exprs.not(inner))?,
            NodeKind::Selector => {
                let options = children
                    .into_iter()
                    .map(|child| self.precondition(child))
                    .collect::<Option<Vec<_>>>()?;
                self.chart.exprs.any(&options)
            }
            NodeKind::Retry => return None,
            _ => {
                let tests = children.iter().take_while(|&&child| self.is_test(child)).count();
                let mut needs: Vec<_> = (node.kind == NodeKind::Cooldown)
                    .then(|| self.node_cooldown(id))
                    .flatten()
                    .map(|c| c.is_over)
                    .into_iter()
                    .collect();
                needs.extend(
                    children
                        .iter()
                        .take(tests.max(1))
                        .filter_map(|&child| self.precondition(child)),
                );
                (!needs.is_empty()).then(|| self.chart.exprs.all(&needs))?
            }
        };
        if self.chart.exprs[needed].depth > limits::EXPRESSION_DEPTH {
            return self.give_up(
                &at,
                format!("{} conditions inside each other", limits::EXPRESSION_DEPTH),
            );
        }
        Some(needed)
    }

    /// Whether the node only asks, and does nothing.
    pub(super) fn is_test(&self, id: StateId) -> bool {
        let Draft::Node(node) = &self.drafts[id.index()] else { return true };
        let passes_on = matches!(
            node.kind,
            NodeKind::Sequence | NodeKind::Selector | NodeKind::Invert | NodeKind::Subtree
        );
        node.kind == NodeKind::Condition
            || (passes_on && self.chart.state(id).children.iter().all(|&child| self.is_test(child)))
    }

    pub(super) fn node_cooldown(&mut self, id: StateId) -> Option<Cooldown> {
        let (node, at) = self.node_draft(id)?;
        let mark = self.hidden(id, "last success", Shape::Wide);
        self.cooldown(
            Context::guard(node.scope, id, &at.join("seconds")),
            &node.model?.seconds.as_ref()?.0,
            mark,
        )
    }

    fn node_draft(&self, id: StateId) -> Option<(NodeDraft<'a>, Origin)> {
        let Draft::Node(node) = &self.drafts[id.index()] else { return None };
        Some((node.clone(), self.chart.state(id).origin.clone()))
    }
}
