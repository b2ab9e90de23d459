//! Behaviour trees. A result is `Some(true)` for success, `Some(false)` for failure, and `None` while there is work to do.

use std::collections::BTreeSet;

use botchart::Value;

use super::bot::Bot;
use super::chart::{Chart, Node, Role};
use super::evaluate::{Place, reads, writes};
use super::syntax::Expr;
use super::time::{Rest, is_due};

/// How far a tree or a node has got. A result that stands is kept with that of other work.
#[derive(Clone, Default)]
pub(super) struct Progress {
    /// Of the tree's state.
    wants_step: bool,
    /// The result with which the parent has gone past this node.
    passed: Option<bool>,
    /// Whether a sequence that resumes has got past it.
    is_done: bool,
    is_latched: bool,
    round: i32,
    times: Option<i32>,
    round_began: u64,
    is_between_rounds: bool,
}

/// One bot in one tree.
struct Walker<'b, 'c> {
    bot: &'b mut Bot<'c>,
    chart: &'c Chart,
    owner: usize,
    /// Whether this step has run a `do`.
    has_acted: bool,
}

pub(super) fn start(bot: &mut Bot, owner: usize) {
    if let Some(root) = bot.chart.states[owner].tree {
        Walker::new(bot, owner).forget(root);
        bot.states[owner].progress.wants_step = true;
    }
}

/// The task of `state` has ended.
pub(super) fn note_end(bot: &mut Bot, state: usize) {
    let chart = bot.chart;
    if let Some(owner) = chart.lineage(state).find(|&id| chart.states[id].tree.is_some()) {
        bot.states[owner].progress.wants_step = true;
    }
}

pub(super) fn wants_step(bot: &Bot, owner: usize) -> bool {
    let is_round_due = |&node: &usize| {
        let progress = &bot.states[node].progress;
        bot.chart.below(node, owner) && progress.is_between_rounds && progress.round_began < bot.now
    };
    bot.states[owner].progress.wants_step || bot.active.iter().any(is_round_due)
}

pub(super) fn think(bot: &mut Bot, owner: usize) {
    let chart = bot.chart;
    let is_over = |&node: &usize| {
        matches!(chart.states[node].node.kind.as_str(), "wait" | "timeout")
            && is_due(bot.time_in(node), bot.states[node].length)
    };
    let over: Vec<usize> = bot
        .active
        .iter()
        .copied()
        .filter(|&node| chart.below(node, owner))
        .filter(is_over)
        .collect();
    for &node in &over {
        if !over.iter().any(|&timeout| chart.below(node, timeout)) {
            bot.states[node].result = Some(chart.states[node].node.kind == "wait");
            bot.states[owner].progress.wants_step = true;
        }
    }
    Walker::new(bot, owner).recheck(chart.states[owner].tree.expect("a tree"));
}

pub(super) fn step(bot: &mut Bot, owner: usize) {
    let root = bot.chart.states[owner].tree.expect("a tree");
    let mut walker = Walker::new(bot, owner);
    walker.recheck(root);
    walker.progress(owner).wants_step = false;
    bot.states[owner].result = walker.walk(root);
}

pub(super) fn can_end(chart: &Chart, id: usize, result: bool) -> bool {
    let node = &chart.states[id].node;
    let mut children = node.children.iter().map(|&child| can_end(chart, child, result));
    match node.kind.as_str() {
        "task" | "condition" => true,
        "do" | "wait" => result,
        "invert" => can_end(chart, node.children[0], !result),
        "succeed" | "fail" => {
            forced(node) == Some(result)
                && [true, false].iter().any(|&it| can_end(chart, node.children[0], it))
        }
        "parallel" => verdict(node, children.map(|can| can.then_some(result))) == Some(result),
        "timeout" | "cooldown" => !result || children.all(|can| can),
        "repeat" | "retry" if result == goes_on(node) => node.times.is_some(),
        _ if result == goes_on(node) => children.all(|can| can),
        _ => children.any(|can| can),
    }
}

fn forced(node: &Node) -> Option<bool> {
    ["fail", "succeed"].iter().position(|kind| *kind == node.kind).map(|index| index == 1)
}

/// The result of an `invert`, `succeed` or `fail` whose child has this one.
fn converted(node: &Node, result: Option<bool>) -> Option<bool> {
    result.map(|result| forced(node).unwrap_or(!result))
}

/// How a parallel ends whose children have these results.
fn verdict(node: &Node, results: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let results: Vec<bool> = results.into_iter().flatten().collect();
    let count = |result: bool| results.iter().filter(|&&it| it == result).count();
    if count(true) >= node.need {
        Some(true)
    } else {
        (node.children.len() - count(false) < node.need).then_some(false)
    }
}

/// The result of a child after which a list or a loop goes on.
fn goes_on(node: &Node) -> bool {
    !(node.kind == "selector" || node.kind == "retry")
}

fn is_list(node: &Node) -> bool {
    node.kind == "sequence" || node.kind == "selector"
}

fn constant_times(node: &Node) -> Option<i32> {
    if let Some(Expr::Constant(Value::Int(times))) = node.times { Some(times) } else { None }
}

impl<'b, 'c> Walker<'b, 'c> {
    fn new(bot: &'b mut Bot<'c>, owner: usize) -> Self {
        Walker { chart: bot.chart, bot, owner, has_acted: false }
    }

    fn node(&self, id: usize) -> &'c Node {
        &self.chart.states[id].node
    }

    fn progress(&mut self, id: usize) -> &mut Progress {
        &mut self.bot.states[id].progress
    }

    fn result(&mut self, id: usize) -> &mut Option<bool> {
        &mut self.bot.states[id].result
    }

    fn place(&self, state: usize) -> Place<'static> {
        Place::of(state, self.chart.states[self.owner].inner_scope())
    }

    /// Runs a node as far as it goes in this step.
    fn walk(&mut self, id: usize) -> Option<bool> {
        if self.progress(self.owner).wants_step {
            return None;
        }
        if !self.bot.is_active(id) {
            if let Some(result) = self.standing(id) {
                return Some(result);
            } else if self.has_acted {
                self.progress(self.owner).wants_step = true;
                return None;
            }
            self.begin(id);
        }
        self.advance(id).inspect(|_| self.abort(id))
    }

    fn begin(&mut self, id: usize) {
        let (node, place, now) = (self.node(id), self.place(id), self.bot.now);
        self.bot.enter(id);
        node.children.iter().for_each(|&child| self.progress(child).passed = None);
        if let ("wait" | "timeout", Some(seconds)) = (node.kind.as_str(), &node.seconds) {
            self.bot.states[id].length = self.bot.duration(seconds, place);
        }
        let times = node.times.as_ref().map(|times| match self.bot.value(times, place) {
            Value::Int(times) => times,
            other => panic!("{other} times"),
        });
        let round = times.map_or(1, |times| times.clamp(0, 1));
        let progress = self.progress(id);
        *progress =
            Progress { times, round, round_began: now, is_between_rounds: false, ..*progress };
    }

    fn advance(&mut self, id: usize) -> Option<bool> {
        let node = self.node(id);
        match node.kind.as_str() {
            "task" | "wait" => *self.result(id),
            "do" => {
                self.bot.run(&node.statements, self.place(id));
                let readers: Vec<_> =
                    self.nodes().filter(|&it| self.writers(it).contains(&id)).collect();
                readers.into_iter().for_each(|reader| *self.result(reader) = None);
                self.has_acted = true;
                Some(*self.result(id).insert(true))
            }
            "condition" => {
                let truth = self.ask(id);
                self.progress(id).is_latched = truth && node.latch;
                *self.result(id) = self.follows_a_do(id).then_some(truth);
                Some(truth)
            }
            "invert" | "succeed" | "fail" => converted(node, self.walk(node.children[0])),
            "timeout" => self.bot.states[id].result.or_else(|| self.walk(node.children[0])),
            "cooldown" if self.is_cooling(id) => Some(false),
            "cooldown" => {
                let result = self.walk(node.children[0])?;
                if result {
                    let seconds = node.seconds.as_ref().expect("seconds");
                    let length = self.bot.duration(seconds, self.place(id));
                    self.bot.states[id].rest = Rest { since: self.bot.now, length };
                    *self.result(id) = Some(true);
                }
                Some(result)
            }
            "repeat" | "retry" => self.advance_loop(id).inspect(|&it| *self.result(id) = Some(it)),
            "parallel" => {
                for &child in &node.children {
                    if self.progress(child).passed.is_none() && self.verdict_so_far(id).is_none() {
                        let result = self.walk(child);
                        self.pass(child, result);
                    }
                }
                self.verdict_so_far(id)
            }
            _ => {
                let result = self.advance_list(id)?;
                if node.resume && !self.is_step_of_a_resuming_sequence(id) {
                    self.start_over(id);
                }
                Some(result)
            }
        }
    }

    fn verdict_so_far(&self, parallel: usize) -> Option<bool> {
        let node = self.node(parallel);
        verdict(node, node.children.iter().map(|&child| self.bot.states[child].progress.passed))
    }

    fn advance_list(&mut self, id: usize) -> Option<bool> {
        let node = self.node(id);
        for &child in &node.children {
            if self.progress(child).passed.is_none() {
                let result = self.walk(child);
                let stays_done = self.progress(child).is_done && !self.bot.is_active(child);
                self.progress(child).is_done = node.resume && (result == Some(true) || stays_done);
                if result != Some(goes_on(node)) {
                    return result;
                }
                self.pass(child, result);
            }
        }
        Some(goes_on(node))
    }

    /// A branch that is left behind as failed no longer runs, so its latches open.
    fn pass(&mut self, child: usize, result: Option<bool>) {
        self.progress(child).passed = result;
        if result == Some(false) {
            self.unlatch(child);
        }
    }

    fn unlatch(&mut self, id: usize) {
        self.progress(id).is_latched = false;
        self.node(id).children.iter().for_each(|&child| self.unlatch(child));
    }

    fn is_plain_decorator(&self, id: usize) -> bool {
        let node = self.node(id);
        matches!(node.kind.as_str(), "invert" | "succeed" | "fail" | "timeout" | "cooldown")
            || constant_times(node) == Some(1)
    }

    fn is_step_of_a_resuming_sequence(&self, id: usize) -> bool {
        let around = self.chart.lineage(id).skip(1).find(|&it| !self.is_plain_decorator(it));
        around.is_some_and(|it| self.node(it).resume)
    }

    fn start_over(&mut self, id: usize) {
        if self.node(id).resume || self.is_plain_decorator(id) {
            for &child in &self.node(id).children {
                self.progress(child).is_done = false;
                self.start_over(child);
            }
        }
    }

    fn advance_loop(&mut self, id: usize) -> Option<bool> {
        let (node, now) = (self.node(id), self.bot.now);
        let Progress { round, times, round_began, is_between_rounds, .. } = *self.progress(id);
        if round == 0 {
            return Some(goes_on(node));
        } else if is_between_rounds && round_began == now {
            return None;
        } else if is_between_rounds {
            self.forget(node.children[0]);
            let progress = self.progress(id);
            (progress.round, progress.round_began, progress.is_between_rounds) =
                (round + 1, now, false);
        }
        let result = self.walk(node.children[0])?;
        if result != goes_on(node) || times.is_some_and(|times| self.progress(id).round >= times) {
            return Some(result);
        }
        self.progress(id).is_between_rounds = true;
        if self.progress(id).round_began < now {
            self.progress(self.owner).wants_step = true;
        }
        None
    }

    /// Has the running nodes from `id` down go back where they must.
    fn recheck(&mut self, id: usize) {
        let node = self.node(id);
        if !self.bot.is_active(id) {
            return;
        }
        for (index, &child) in node.children.iter().enumerate() {
            if let Some(result) = self.progress(child).passed {
                if self.asks_again(id, child) && self.has_changed(child, result) {
                    self.progress(child).passed = None;
                    self.progress(self.owner).wants_step = true;
                    for &later in node.children[index + 1..].iter().filter(|_| is_list(node)) {
                        self.abort(later);
                        self.forget(later);
                        self.progress(later).passed = None;
                    }
                }
            } else if node.kind == "selector"
                && node.recheck
                && self.bot.is_active(child)
                && self.by_leading_conditions(child) == Some(false)
            {
                self.abort(child);
                self.pass(child, Some(false));
                self.progress(self.owner).wants_step = true;
            } else {
                self.recheck(child);
            }
        }
    }

    fn asks_again(&self, parent: usize, child: usize) -> bool {
        let mut inside = self.nodes().filter(|&id| self.chart.within(id, child));
        // Without a condition or a cooldown in it, its result stands.
        if !inside.any(|id| matches!(self.node(id).kind.as_str(), "condition" | "cooldown")) {
            return false;
        } else if is_list(self.node(parent)) {
            return self.node(parent).recheck;
        }
        let list_above = |id| self.chart.lineage(id).skip(1).find(|&it| is_list(self.node(it)));
        let is_nearest = |&id: &usize| {
            self.chart.within(id, child)
                && is_list(self.node(id))
                && list_above(id) == list_above(child)
        };
        let mut lists: Vec<usize> = self.nodes().filter(is_nearest).collect();
        if lists.is_empty() {
            lists.extend(list_above(child));
        }
        lists.into_iter().all(|list| self.node(list).recheck)
    }

    fn has_changed(&mut self, child: usize, result: bool) -> bool {
        let mut skipped = Vec::new();
        self.look_ahead(child, &mut skipped, 0) != Some(result) || (result && !skipped.is_empty())
    }

    /// How a node would end if it were run now. `skipped` gathers each `do` on the way that has not run, and those
    /// after the first `from` void the results that follow.
    fn look_ahead(&mut self, id: usize, skipped: &mut Vec<usize>, from: usize) -> Option<bool> {
        // A `do` before a step that is done does not void its results.
        let from = if self.progress(id).is_done { skipped.len() } else { from };
        let (node, is_void) = (self.node(id), |skipped: &[usize]| skipped.len() > from);
        if is_void(skipped) {
            *self.result(id) = None;
        }
        let stood = *self.result(id);
        match node.kind.as_str() {
            "task" | "wait" => stood,
            "do" => {
                skipped.extend(stood.is_none().then_some(id));
                Some(true)
            }
            "condition" if self.writers(id).iter().any(|it| skipped.contains(it)) => Some(true),
            "condition" => self.standing(id).or_else(|| Some(self.ask(id))),
            "invert" | "succeed" | "fail" => {
                converted(node, self.look_ahead(node.children[0], skipped, from))
            }
            "parallel" => {
                let mut results = Vec::new();
                for &child in &node.children {
                    match verdict(node, results.iter().copied()) {
                        None => results.push(self.look_ahead(child, skipped, from)),
                        Some(_) => self.forget(child),
                    }
                }
                verdict(node, results)
            }
            "timeout" => {
                let inner = self.look_ahead(node.children[0], skipped, from);
                if inner.is_some() || is_void(skipped) {
                    *self.result(id) = None;
                }
                self.result(id).or(inner)
            }
            "cooldown" if stood.is_none() && self.is_cooling(id) => {
                self.forget(id);
                Some(false)
            }
            "cooldown" => {
                let inner = self.look_ahead(node.children[0], skipped, from);
                if inner == stood && !is_void(skipped) {
                    return inner;
                }
                *self.result(id) = None;
                if self.is_cooling(id) { Some(false) } else { inner }
            }
            "repeat" | "retry" if stood.is_some() && self.progress(id).round == 0 => stood,
            "repeat" | "retry" if constant_times(node) == Some(0) => Some(goes_on(node)),
            "repeat" | "retry" => {
                let inner = self.look_ahead(node.children[0], skipped, from);
                if inner == stood && !is_void(skipped) {
                    return inner;
                }
                *self.result(id) = None;
                inner.filter(|&it| it != goes_on(node) || constant_times(node) == Some(1))
            }
            _ => {
                let mut result = Some(goes_on(node));
                for &child in &node.children {
                    if result != Some(goes_on(node)) {
                        self.forget(child);
                    } else {
                        result = self.look_ahead(child, skipped, from);
                    }
                }
                result
            }
        }
    }

    /// How a node ends by the conditions that come before its first work.
    fn by_leading_conditions(&mut self, id: usize) -> Option<bool> {
        let (node, stood) = (self.node(id), *self.result(id));
        let mut children = node.children.iter();
        match node.kind.as_str() {
            "task" | "wait" => None,
            "do" => stood,
            "condition" if self.follows_a_do(id) => stood,
            "condition" => Some(self.ask(id)),
            "invert" | "succeed" | "fail" => {
                converted(node, self.by_leading_conditions(node.children[0]))
            }
            "cooldown" if stood.is_none() && self.is_cooling(id) => Some(false),
            "timeout" | "cooldown" => self.by_leading_conditions(node.children[0]),
            "repeat" | "retry" => {
                let is_idle = match self.bot.is_active(id) {
                    true => self.progress(id).is_between_rounds,
                    false => stood.is_some() && self.progress(id).round == 0,
                };
                let inner = self.by_leading_conditions(node.children[0]);
                let ends = |&it: &bool| it != goes_on(node) || constant_times(node) == Some(1);
                inner.filter(ends).filter(|_| !is_idle && constant_times(node) != Some(0))
            }
            "parallel" if !self.bot.is_active(id) && self.has_work(id) => None,
            "parallel" => verdict(node, children.map(|&it| self.by_leading_conditions(it))),
            _ => {
                let mut results = children.by_ref().map(|&it| self.by_leading_conditions(it));
                results.find(|&it| it != Some(goes_on(node))).unwrap_or(Some(goes_on(node)))
            }
        }
    }

    fn has_work(&self, id: usize) -> bool {
        let node = self.node(id);
        matches!(node.kind.as_str(), "task" | "wait" | "do")
            || node.children.iter().any(|&child| self.has_work(child))
    }

    fn standing(&mut self, id: usize) -> Option<bool> {
        self.bot.states[id]
            .result
            .filter(|_| self.node(id).kind != "condition" || self.follows_a_do(id))
    }

    fn ask(&mut self, condition: usize) -> bool {
        self.progress(condition).is_latched
            || self.bot.is_met(&self.node(condition).when, self.place(self.owner))
    }

    fn is_cooling(&self, id: usize) -> bool {
        self.bot.states[id].rest.lasts(self.bot.now)
    }

    /// Whether a `do` has run that writes what the condition reads.
    fn follows_a_do(&self, condition: usize) -> bool {
        self.writers(condition).iter().any(|&writer| self.bot.states[writer].result.is_some())
    }

    /// Each `do` before a condition that writes what it reads.
    fn writers(&self, condition: usize) -> Vec<usize> {
        let mut read = BTreeSet::new();
        if let Some(guard) = &self.node(condition).when {
            reads(self.chart, guard, self.place(self.owner), &mut read);
        }
        let writes_it = |&id: &usize| {
            let mut written = BTreeSet::new();
            writes(self.chart, &self.node(id).statements, self.place(id), &mut written);
            !written.is_disjoint(&read)
        };
        self.nodes().take_while(|&id| id < condition).filter(writes_it).collect()
    }

    fn nodes(&self) -> impl Iterator<Item = usize> + use<'c> {
        let chart = self.chart;
        (self.owner + 1..chart.states.len()).take_while(|&id| chart.states[id].role == Role::Node)
    }

    fn abort(&mut self, id: usize) {
        let chart = self.chart;
        let running = self.bot.active.clone().into_iter().rev();
        running.filter(|&node| chart.within(node, id)).for_each(|node| self.bot.exit(node));
    }

    fn forget(&mut self, id: usize) {
        if self.progress(id).is_done {
            return self.unlatch(id);
        }
        (*self.result(id), self.progress(id).is_latched) = (None, false);
        self.node(id).children.iter().for_each(|&child| self.forget(child));
    }
}
