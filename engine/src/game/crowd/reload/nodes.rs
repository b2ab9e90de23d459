//! Which nodes of an edited tree carry on those of the old one. Nodes have no names to go by, so this goes by what they say.

use std::collections::HashMap;

use super::pairing::Pairing;
use crate::compile::chart::{Chart, Node, State, StateIndex};

type Key = fn(&Node) -> u64;

/// Tells whether the tree was edited.
pub(super) fn pair(charts: [&Chart; 2], owners: [StateIndex; 2], pairing: &mut Pairing) -> bool {
    let digests = [0, 1].map(|side| charts[side].branch_digests(owners[side]));
    pair_unedited_branches(charts[1], &digests, pairing);
    let leaves = |side: usize, key: Key| -> Vec<_> {
        let leaves = charts[side].nodes(owners[side]).filter(|it| it.0.children.is_empty());
        leaves.map(|(state, node)| (state.id.index(), key(node))).collect()
    };
    let (signature, label, kind): (Key, Key, Key) =
        (|it| it.signature, |it| it.label, |it| it.kind as u64);
    pairing.line_up(&leaves(0, signature), &leaves(1, signature));
    pairing.pair_by(leaves(0, signature).into_iter(), leaves(1, signature).into_iter());
    pairing.line_up(&leaves(0, label), &leaves(1, label));
    let branches = || charts[1].nodes(owners[1]).filter(|it| !it.0.children.is_empty());
    for key in [signature, kind] {
        branches()
            .for_each(|(state, node)| pair_around_leaves(charts, state, key(node), key, pairing));
    }
    // What is left has lost all of its leaves.
    for parent in [charts[1].state(owners[1])].into_iter().chain(branches().map(|it| it.0)) {
        let Some(before) = pairing.old_of[parent.id.index()] else { continue };
        let [olds, news] =
            [(charts[0], &charts[0].states[before]), (charts[1], parent)].map(|(chart, parent)| {
                let children = parent.children.iter().map(|&child| chart.state(child));
                let branches = children.filter(|child| !child.children.is_empty());
                branches
                    .filter_map(move |child| Some((child.id.index(), kind(child.node.as_ref()?))))
            });
        pairing.pair_by(olds, news);
    }
    let needs_otherwise = |(state, node): (&State, &Node)| {
        let before =
            pairing.old_of[state.id.index()].and_then(|it| charts[0].states[it].node.as_ref());
        before.is_some_and(|before| !before.needs_as_many_as(node))
    };
    digests[0].first().map(|it| it.1) != digests[1].first().map(|it| it.1)
        || branches().any(needs_otherwise)
}

/// Pairs the branches that each tree has exactly once, the largest first.
fn pair_unedited_branches(
    new: &Chart,
    digests: &[Vec<(StateIndex, u64)>; 2],
    pairing: &mut Pairing,
) {
    let [olds, news] = digests.each_ref().map(|digests| {
        let mut unique = HashMap::new();
        for &(node, digest) in digests {
            unique.entry(digest).and_modify(|only| *only = None).or_insert(Some(node));
        }
        unique
    });
    for (node, digest) in &digests[1] {
        if let (Some(Some(old)), Some(_), None) =
            (olds.get(digest), news[digest], pairing.old_of[node.index()])
        {
            (old.index()..)
                .zip(new.state(*node).subtree())
                .for_each(|(old, new)| pairing.pair(old, new));
        }
    }
}

/// Pairs a node with the nearest old one of the same key that stood around its leaves.
fn pair_around_leaves(
    charts: [&Chart; 2],
    state: &State,
    wanted: u64,
    key: Key,
    pairing: &mut Pairing,
) {
    if pairing.old_of[state.id.index()].is_some() {
        return;
    }
    let leaves = state.descendants().filter(|&index| charts[1].states[index].children.is_empty());
    let mut olds = leaves.filter_map(|index| pairing.old_of[index]).map(|it| StateIndex(it as u32));
    let Some(first) = olds.next() else { return };
    let last = olds.next_back().unwrap_or(first);
    let fits = |&around: &StateIndex| {
        let node = charts[0].state(around).node.as_deref();
        charts[0].holds(around, last)
            && pairing.new_of[around.index()].is_none()
            && node.map(key) == Some(wanted)
    };
    if let Some(old) = charts[0].lineage(first).find(fits) {
        pairing.pair(old.index(), state.id.index());
    }
}
