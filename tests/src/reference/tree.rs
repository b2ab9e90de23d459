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
    /// Whether the parent has gone past this node.
    is_passed: bool,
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
    for node in bot.active.clone().into_iter().filter(|&node| chart.below(node, owner)) {
        let kind = chart.states[node].node.kind.as_str();
        if matches!(kind, "wait" | "timeout") && is_due(bot.time_in(node), bot.states[node].length)
        {
            bot.states[node].result = Some(kind == "wait");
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
        "timeout" | "cooldown" => !result || children.all(|can| can),
        "repeat" | "retry" if result == goes_on(node) => node.times.is_some(),
        _ if result == goes_on(node) => children.all(|can| can),
        _ => children.any(|can| can),
    }
}

/// The result of a child after which a list, a parallel or a loop goes on.
fn goes_on(node: &Node) -> bool {
    !(node.kind == "selector" || node.kind == "retry" || node.needs_any)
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
        node.children.iter().for_each(|&child| self.progress(child).is_passed = false);
        if let ("wait" | "timeout", Some(seconds)) = (node.kind.as_str(), &node.seconds) {
            self.bot.states[id].length = self.bot.duration(seconds, place);
        }
        let times = node.times.as_ref().map(|times| match self.bot.value(times, place) {
            Value::Int(times) => times,
            other => panic!("{other} times"),
        });
        let round = times.map_or(1, |times| times.clamp(0, 1));
        *self.progress(id) = Progress { times, round, round_began: now, ..Progress::default() };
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
                *self.result(id) = self.follows_a_do(id).then_some(truth);
                Some(truth)
            }
            "invert" => self.walk(node.children[0]).map(|result| !result),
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
            _ => {
                let mut has_ended = true;
                for &child in &node.children {
                    if self.progress(child).is_passed {
                        continue;
                    }
                    match self.walk(child) {
                        Some(result) if result != goes_on(node) => return Some(result),
                        Some(_) => self.progress(child).is_passed = true,
                        None if is_list(node) => return None,
                        None => has_ended = false,
                    }
                }
                has_ended.then_some(goes_on(node))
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
            if self.progress(child).is_passed {
                if self.asks_again(id, child) && self.has_changed(child, goes_on(node)) {
                    self.progress(child).is_passed = false;
                    self.progress(self.owner).wants_step = true;
                    for &later in node.children[index + 1..].iter().filter(|_| is_list(node)) {
                        self.abort(later);
                        self.forget(later);
                        self.progress(later).is_passed = false;
                    }
                }
            } else if node.kind == "selector"
                && node.recheck
                && self.bot.is_active(child)
                && self.by_leading_conditions(child) == Some(false)
            {
                self.abort(child);
                self.progress(child).is_passed = true;
                self.progress(self.owner).wants_step = true;
            } else {
                self.recheck(child);
            }
        }
    }

    fn asks_again(&self, parent: usize, child: usize) -> bool {
        if is_list(self.node(parent)) {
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
        self.look_ahead(child, &mut skipped) != Some(result) || (result && !skipped.is_empty())
    }

    /// How a node would end if it were run now. `skipped` gathers each `do` on the way that has not run.
    fn look_ahead(&mut self, id: usize, skipped: &mut Vec<usize>) -> Option<bool> {
        let node = self.node(id);
        if !skipped.is_empty() {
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
            "invert" => self.look_ahead(node.children[0], skipped).map(|result| !result),
            "timeout" => {
                let inner = self.look_ahead(node.children[0], skipped);
                if inner.is_some() || !skipped.is_empty() {
                    *self.result(id) = None;
                }
                self.result(id).or(inner)
            }
            "cooldown" if stood.is_none() && self.is_cooling(id) => {
                self.forget(id);
                Some(false)
            }
            "cooldown" => {
                let inner = self.look_ahead(node.children[0], skipped);
                if inner == stood && skipped.is_empty() {
                    return inner;
                }
                *self.result(id) = None;
                if self.is_cooling(id) { Some(false) } else { inner }
            }
            "repeat" | "retry" if stood.is_some() && self.progress(id).round == 0 => stood,
            "repeat" | "retry" if constant_times(node) == Some(0) => Some(goes_on(node)),
            "repeat" | "retry" => {
                let inner = self.look_ahead(node.children[0], skipped);
                if inner == stood && skipped.is_empty() {
                    return inner;
                }
                *self.result(id) = None;
                inner.filter(|&it| it != goes_on(node) || constant_times(node) == Some(1))
            }
            _ => {
                let mut result = Some(goes_on(node));
                for &child in &node.children {
                    if result == Some(!goes_on(node)) || (result.is_none() && is_list(node)) {
                        self.forget(child);
                    } else if let inner = self.look_ahead(child, skipped)
                        && inner != Some(goes_on(node))
                    {
                        result = inner;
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
            "invert" => self.by_leading_conditions(node.children[0]).map(|result| !result),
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
            "parallel" => {
                let results: Vec<_> = children.map(|&it| self.by_leading_conditions(it)).collect();
                let decisive = Some(!goes_on(node));
                if results.contains(&decisive) { decisive } else { results.into_iter().min()? }
            }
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
        self.bot.is_met(&self.node(condition).when, self.place(self.owner))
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
        *self.result(id) = None;
        self.node(id).children.iter().for_each(|&child| self.forget(child));
    }
}
