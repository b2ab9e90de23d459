//! Finds how the nodes of a tree ended, from the bot as it was at each exit.

use super::{Trace, explain};
use crate::compile::chart::{Chart, Fact, Place, StateIndex};
use crate::document::model::NodeKind;
use crate::run::Block;
use crate::{Happening, StateId, TransitionId};

/// Why a bot left a node of a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It succeeded.
    Succeeded,
    /// It failed.
    Failed,
    /// It was still running when a node above it ended, or turned to another child.
    Interrupted {
        /// That node.
        by: StateId,
    },
    /// It was still running when the tree's state was exited.
    Abandoned {
        /// The transition that did so.
        by: Option<TransitionId>,
    },
}

/// A happening, and for the exit of a node its result, if it had one.
#[derive(Clone, Copy)]
enum Item {
    NodeExit(StateIndex, Option<bool>),
    Other(Option<StateIndex>),
}

pub(super) fn endings(trace: &Trace) -> Vec<(StateId, Ending)> {
    let (chart, catalog) = (trace.machine.chart(), trace.machine.catalog());
    let (mut exits, mut endings) = (trace.record.exits.iter(), Vec::new());
    for step in &trace.record.happenings {
        let mut items: Vec<Item> = Vec::new();
        for happening in step {
            items.push(match *happening {
                Happening::Exited(id)
                    if let Some(node) =
                        catalog.find(id).filter(|&it| chart.state(it).node.is_some()) =>
                {
                    Item::NodeExit(
                        node,
                        exits.next().and_then(|bot| result(trace, node, bot, &items)),
                    )
                }
                Happening::Entered(id) | Happening::Exited(id) => Item::Other(catalog.find(id)),
                Happening::Fired(_) => Item::Other(None),
            });
        }
        for (index, item) in items.iter().enumerate() {
            let Item::NodeExit(node, result) = *item else { continue };
            let ending = match (abandonment(trace, node, &step[index..]), result) {
                (Some(abandoned), None) => abandoned,
                (_, Some(true)) => Ending::Succeeded,
                (_, Some(false)) => Ending::Failed,
                (None, None) => Ending::Interrupted {
                    by: catalog.state(interrupter(chart, node, &items[index..])).id,
                },
            };
            endings.push((catalog.state(node).id, ending));
        }
    }
    endings
}

/// None if the node was still running. `before` is what happened earlier in the step.
fn result(trace: &Trace, id: StateIndex, bot: &Block, before: &[Item]) -> Option<bool> {
    let chart = trace.machine.chart();
    let is_set = |place: Option<Place>| {
        place.is_some_and(|it| bot.value(trace.machine.program().layout[it], 0) == true.into())
    };
    let either = |success, failure| (is_set(success) || is_set(failure)).then(|| is_set(success));
    // The flags in which the tree's statements pass a result up.
    let flag = |name: &str| chart.fact(StateIndex::ROOT, Fact::Scratch(name.into()));
    let (node, passed_up) =
        (chart.state(id).node.as_ref()?, either(flag("succeeds"), flag("fails")));
    let is_child = |it: StateIndex| chart.state(it).parent == Some(id);
    match (node.kind, before.last()) {
        (NodeKind::Task | NodeKind::Wait, _) => either(node.succeeded, node.failed),
        (NodeKind::Timeout, _) if is_set(node.failed) => Some(false),
        _ if is_set(chart.fact(id, Fact::BetweenRounds)) => None,
        (_, Some(&Item::NodeExit(child, None))) if is_child(child) => {
            let mut inside = before.iter().rev().take_while(|item| match **item {
                Item::NodeExit(it, _) | Item::Other(Some(it)) => chart.holds(id, it),
                Item::Other(None) => false,
            });
            // A parallel that has decided stops its other children, and a list may have given up on its last.
            let has_decided = node.kind == NodeKind::Parallel
                && inside.any(|item| matches!(*item, Item::NodeExit(it, Some(_)) if is_child(it)));
            passed_up.filter(|_| {
                has_decided || is_set(chart.state(child).node.as_ref().and_then(|it| it.passed))
            })
        }
        _ => passed_up,
    }
}

/// If the exits from a node's on reach the state of its tree.
fn abandonment(trace: &Trace, node: StateIndex, rest: &[Happening]) -> Option<Ending> {
    let (chart, catalog) = (trace.machine.chart(), trace.machine.catalog());
    let owner = chart.lineage(node).find(|&it| chart.state(it).node.is_none())?;
    let mut exits = rest.iter().take_while(|it| matches!(it, Happening::Exited(_)));
    exits.find(|it| **it == Happening::Exited(catalog.state(owner).id))?;
    let by = rest.iter().find_map(|happening| match *happening {
        Happening::Fired(id) => {
            explain::transition(trace, id)?.exits.contains(&owner.index()).then_some(id)
        }
        _ => None,
    });
    Some(Ending::Abandoned { by })
}

/// The nearest node above an interrupted one that was not interrupted with it.
fn interrupter(chart: &Chart, node: StateIndex, rest: &[Item]) -> StateIndex {
    let exits = rest.iter().map_while(|item| match *item {
        Item::NodeExit(exited, None) => Some(exited),
        _ => None,
    });
    let interrupted: Vec<StateIndex> = exits.collect();
    chart.lineage(node).find(|above| !interrupted.contains(above)).unwrap_or(node)
}
