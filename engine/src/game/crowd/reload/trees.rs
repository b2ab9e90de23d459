//! Gives bots their place in a tree that was edited under them, so that the running steps go on and what lay behind them stays behind.

use super::Pairs;
use crate::compile::chart::StateIndex;
use crate::compile::chart::{Chart, Place};
use crate::document::model::NodeKind;
use crate::program::{Layout, Program, plane_of};
use crate::run::Block;

/// 64 bots of a block.
struct Word<'a> {
    chart: &'a Chart,
    layout: &'a Layout,
    block: &'a mut Block,
    index: usize,
}

pub(super) fn mend(program: &Program, pairs: &Pairs, owner: StateIndex, block: &mut Block) {
    let Program { chart, layout, .. } = program;
    let Some(tree) = &chart.state(owner).tree else { return };
    for index in 0..block.width {
        let mut word = Word { chart, layout, block, index };
        chart.nodes(owner).for_each(|(state, _)| word.pass_earlier_children(state.id));
        word.keep_places(pairs, owner);
        word.count_new_steps_as_done(pairs, owner);
        *word.flag(tree.moving) |= word.active(chart.state(owner).children[0]);
    }
}

impl Word<'_> {
    /// In a running list, all before the running child is passed, and all after it is yet to come.
    fn pass_earlier_children(&mut self, list: StateIndex) {
        let (chart, state) = (self.chart, self.chart.state(list));
        let is_list = state.node.as_ref().is_some_and(|node| node.is_list());
        let children = state
            .children
            .iter()
            .filter_map(|&id| Some((id, chart.state(id).node.as_ref()?.passed?)));
        let mut earlier_runs = 0;
        for (child, passed) in children.clone() {
            self.forget(child, earlier_runs);
            let lost = chart.state(child).node.as_ref().and_then(|node| node.lost);
            for flag in [passed].into_iter().chain(lost) {
                *self.flag(flag) &= !(earlier_runs | self.active(child));
            }
            earlier_runs |= if is_list { self.active(child) } else { 0 };
        }
        let mut is_beyond = 0;
        for (child, passed) in children.rev().filter(|_| is_list) {
            *self.flag(passed) |= is_beyond;
            is_beyond |= (self.active(child) | *self.flag(passed)) & self.active(list);
        }
    }

    /// Drops the results in a node for these bots, but not those of steps that are done.
    fn forget(&mut self, id: StateIndex, bots: u64) {
        let state = self.chart.state(id);
        let Some(node) = state.node.as_ref().filter(|_| bots != 0) else { return };
        let bots = bots & !node.done.map_or(0, |done| *self.flag(done));
        node.results().for_each(|it| *self.flag(it) &= !bots);
        state.children.iter().for_each(|&child| self.forget(child, bots));
    }

    /// In a sequence that resumes, a new step is done if it lies behind the bot.
    fn keep_places(&mut self, pairs: &Pairs, owner: StateIndex) {
        let chart = self.chart;
        for (list, _) in chart.nodes(owner).filter(|it| it.1.resumes) {
            let mut is_beyond = 0;
            for &child in list.children.iter().rev() {
                let node = chart.state(child).node.as_ref();
                if let Some(done) = node.and_then(|it| it.done).filter(|&done| pairs.is_new(done)) {
                    *self.flag(done) |= is_beyond;
                }
                let inside = chart.states[chart.state(child).subtree()].iter();
                let flags = inside.filter_map(|it| it.node.as_ref()?.done);
                is_beyond |= flags.fold(self.active(child), |all, it| all | *self.flag(it));
            }
        }
    }

    /// A recheck would go back to a step that was inserted into a sequence behind the bot, so it gets the result that leads on.
    fn count_new_steps_as_done(&mut self, pairs: &Pairs, owner: StateIndex) {
        let chart = self.chart;
        let at = |node: StateIndex| node.index() - owner.index();
        // By node: the bots that run it or have a result in it, and those for which it has to fail or to succeed.
        let mut has_begun = vec![0; chart.state(owner).subtree().len()];
        let mut owed = vec![[0; 2]; has_begun.len()];
        for (state, node) in chart.nodes(owner).rev() {
            let own = node
                .results()
                .chain(node.endings())
                .fold(self.active(state.id), |all, it| all | *self.flag(it));
            has_begun[at(state.id)] =
                state.children.iter().fold(own, |all, &child| all | has_begun[at(child)]);
        }
        for (state, node) in chart.nodes(owner) {
            let [failure, success] = owed[at(state.id)];
            let is_new = |result: &Place| pairs.is_new(*result) && node.kind != NodeKind::Condition;
            if let Some(succeeded) = node.succeeded.filter(is_new) {
                *self.flag(succeeded) |= success;
            }
            if let Some(failed) = node.failed.filter(is_new).filter(|_| node.kind == NodeKind::Task)
            {
                *self.flag(failed) |= failure;
            }
            let mut is_beyond = 0;
            for &child in state.children.iter().rev() {
                owed[at(child)] = match node.kind {
                    NodeKind::Invert => [success, failure],
                    NodeKind::Succeed | NodeKind::Fail => [0, failure | success],
                    NodeKind::Sequence => [failure & !is_beyond, success | is_beyond],
                    _ => [failure, success],
                };
                is_beyond |= has_begun[at(child)];
            }
        }
    }

    fn active(&self, state: StateIndex) -> u64 {
        self.block.plane(plane_of(state))[self.index]
    }

    fn flag(&mut self, place: Place) -> &mut u64 {
        &mut self.block.plane_mut(self.layout.flag(place))[self.index]
    }
}
