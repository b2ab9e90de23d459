//! Writes the statements that run a tree, by the rules in `docs/decisions.md`.
//!
//! Each node gets up to six procedures, which call those of its children. One that has a result leaves it in the flags
//! `succeeds` and `fails`; with neither, the node has work to do.

use super::timing::Cooldown;
use crate::Value;
use crate::compile::chart::Statement::{Enter, Exit, If, Run, Set};
use crate::compile::chart::{
    Binary, Chart, Compare, ExprId, Node, Op, Place, Shape, StateIndex, Statement, Tree, Work,
};
use crate::document::model::NodeKind;

type Code = Vec<Statement>;

/// A node that has its cells.
pub(super) struct TreeNode {
    pub id: StateIndex,
    pub node: Node,
    pub detail: Detail,
    /// For a large node: false if no result stands inside it.
    pub was_entered: Option<Place>,
}

pub(super) enum Detail {
    Plain,
    /// The `writers` are each `do` before it that writes what it reads. While its latch is set, the guard is true.
    Condition {
        guard: ExprId,
        writers: Vec<StateIndex>,
        latch: Option<Place>,
    },
    /// The flag is set while a look ahead has passed through it.
    Do {
        is_skipped: Place,
    },
    Timer {
        is_due: ExprId,
    },
    Cooldown(Cooldown),
    Loop {
        between: Place,
        start: Place,
        rounds: Option<Rounds>,
    },
    Parallel {
        has_work: Place,
    },
    /// The successes and the failures of its children.
    Quorum([Tally; 2]),
}

#[derive(Clone, Copy)]
pub(super) struct Tally {
    pub count: Place,
    /// The count that decides.
    pub goal: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Rounds {
    /// From 1, or 0 if the loop runs nothing.
    pub round: Place,
    pub times: ExprId,
}

#[derive(Clone, Copy)]
pub(super) struct Flags {
    pub moving: Place,
    pub succeeds: Place,
    pub fails: Place,
    /// Whether this step has run a `do`.
    pub has_acted: Place,
    /// Whether this look ahead has passed through a `do` that has not run.
    pub has_skipped: Place,
    /// Whether the list that is being rechecked has gone back.
    pub went_back: Place,
}

/// The calls of one node's procedures. Each is empty if there is nothing to do.
#[derive(Clone, Default)]
struct Procedures {
    /// Runs it as far as it goes in this step.
    walk: Code,
    /// Has it, or a running node inside it, go back where it must.
    recheck: Code,
    /// Finds how it would end if it were run now, and forgets the results that no longer stand.
    look_ahead: Code,
    /// Finds how it ends by the conditions that come before its first work.
    lead: Code,
    /// Drops all results that stand in it.
    forget: Code,
    /// Has all conditions in it be asked again that had latched.
    unlatch: Code,
}

struct Writer<'a> {
    chart: &'a mut Chart,
    flags: Flags,
    nodes: &'a [TreeNode],
    procedures: Vec<Procedures>,
    /// By node: the conditions that read what it writes.
    readers: Vec<Vec<StateIndex>>,
    first_do: Option<StateIndex>,
}

pub(super) fn write(
    chart: &mut Chart,
    owner: StateIndex,
    nodes: Vec<TreeNode>,
    flags: Flags,
    work: Work,
) {
    let (procedures, readers) =
        (vec![Procedures::default(); nodes.len()], vec![Vec::new(); nodes.len()]);
    let first_do = nodes.iter().find(|it| it.node.kind == NodeKind::Do).map(|it| it.id);
    let mut writer = Writer { chart, flags, nodes: &nodes, procedures, readers, first_do };
    for this in nodes.iter().rev() {
        writer.add(this);
    }
    let tree = writer.tree(owner, work);
    chart.states[owner.index()].tree = Some(Box::new(tree));
    nodes.into_iter().for_each(|it| chart.states[it.id.index()].node = Some(Box::new(it.node)));
}

fn when(test: ExprId, then: Code) -> Code {
    either(test, then, Vec::new())
}

fn either(test: ExprId, then: Code, otherwise: Code) -> Code {
    if then.is_empty() && otherwise.is_empty() { then } else { vec![If(test, then, otherwise)] }
}

impl<'a> Writer<'a> {
    fn tree(&mut self, owner: StateIndex, work: Work) -> Tree {
        let Flags { moving, succeeds, fails, has_acted, .. } = self.flags;
        let (root, mut think, mut reasons) =
            (self.procedures[0].clone(), Vec::new(), vec![self.is(moving)]);
        let mut around: Vec<(StateIndex, ExprId)> = Vec::new();
        for TreeNode { id, node, detail, .. } in self.nodes {
            match *detail {
                Detail::Timer { is_due } => {
                    let end = node
                        .results()
                        .chain([moving])
                        .flat_map(|flag| self.set(flag, true))
                        .collect();
                    // Nothing ends inside a timeout that falls due with it, or a recheck would undo that timeout.
                    around.retain(|&(timeout, _)| self.chart.holds(timeout, *id));
                    let mut needs = vec![self.is_active(*id), is_due];
                    needs.extend(around.iter().map(|it| it.1));
                    around.push((*id, self.chart.exprs.not(is_due)));
                    think.extend(when(self.all(&needs), end));
                }
                Detail::Loop { between, start, .. } => {
                    let needs = [self.is(between), self.is_active(*id), self.has_aged(start)];
                    reasons.push(self.all(&needs));
                }
                _ => {}
            }
        }
        let recheck = when(self.is_active(self.nodes[0].id), root.recheck);
        think.extend(recheck.clone());
        let results =
            vec![Set(work.succeeded, self.is(succeeds)), Set(work.failed, self.is(fails))];
        let step =
            [recheck, self.set(moving, false), self.set(has_acted, false), root.walk, results]
                .concat();
        let mut setup = Vec::new();
        for (flag, value) in [(work.succeeded, false), (work.failed, false), (moving, true)] {
            setup.extend(self.set(flag, value).into_iter().map(|statement| (flag.cell, statement)));
        }
        setup.extend(root.forget.into_iter().map(|statement| (moving.cell, statement)));
        self.chart.states[owner.index()].setup.extend(setup);
        Tree { moving, wants_step: self.any(&reasons), step, think }
    }

    /// Writes the procedures of a node, after those of all later ones.
    fn add(&mut self, this: &'a TreeNode) {
        if let Detail::Condition { writers, .. } = &this.detail {
            for &writer in writers {
                let index = self.index(writer);
                self.readers[index].push(this.id);
            }
        }
        let bodies = [
            self.walk(this),
            self.recheck(this),
            self.look_ahead(this),
            self.lead(this),
            self.forget(this),
            self.unlatch(this),
        ];
        let [walk, recheck, look_ahead, lead, forget, unlatch] =
            bodies.map(|body| self.procedure(body));
        let mut procedures = Procedures { walk, recheck, look_ahead, lead, forget, unlatch };
        if let Some(done) = this.node.done {
            procedures = self.keep_results(this, done, procedures);
        }
        let index = self.index(this.id);
        self.procedures[index] = procedures;
    }

    /// The call of `body`.
    fn procedure(&mut self, body: Code) -> Code {
        if let [] | [Run(_)] = body[..] {
            return body;
        }
        self.chart.procedures.push(body);
        vec![Run(self.chart.procedures.len() - 1)]
    }

    /// For a step of a sequence that resumes: once it is `done`, nothing outside it makes it forget its results.
    fn keep_results(&mut self, this: &TreeNode, done: Place, plain: Procedures) -> Procedures {
        let Flags { succeeds, has_skipped, .. } = self.flags;
        let is_active = self.is_active(this.id);
        let stays = [self.is(done), self.chart.exprs.not(is_active)];
        let ways = [self.is(succeeds), self.all(&stays)];
        let walk = [plain.walk, vec![Set(done, self.any(&ways))]].concat();
        let forget = either(self.is(done), plain.unlatch.clone(), plain.forget);
        let mut look_ahead = plain.look_ahead;
        if self.first_do.is_some() {
            let needs = [self.is(done), self.is(has_skipped)];
            let shielded =
                [self.set(has_skipped, false), look_ahead.clone(), self.set(has_skipped, true)];
            look_ahead = either(self.all(&needs), shielded.concat(), look_ahead);
        }
        let [walk, forget, look_ahead] =
            [walk, forget, look_ahead].map(|body| self.procedure(body));
        Procedures { walk, forget, look_ahead, ..plain }
    }

    fn walk(&mut self, this: &TreeNode) -> Code {
        let Flags { moving, has_acted, .. } = self.flags;
        let mut begin = vec![Enter(this.id)];
        if self.first_do.is_some() {
            begin = either(
                self.is(has_acted),
                [self.set(moving, true), self.end(None)].concat(),
                begin,
            );
        }
        if let Some(stands) = self.stands(this) {
            begin = either(stands, self.recall(this), begin);
        }
        let advance = [self.advance(this), when(self.has_ended(), vec![Exit(this.id)])].concat();
        let is_active = self.is_active(this.id);
        [either(is_active, Vec::new(), begin), when(is_active, advance)].concat()
    }

    /// What an active node does in a step.
    fn advance(&mut self, this: &TreeNode) -> Code {
        let (node, inner) = (&this.node, self.first_child(this).walk);
        match (&this.detail, node.kind) {
            (_, NodeKind::Task | NodeKind::Wait) => self.recall(this),
            (Detail::Do { .. }, _) => {
                let readers = self.readers[self.index(this.id)].clone();
                let mut code: Code =
                    readers.into_iter().flat_map(|it| self.clear(self.entry(it))).collect();
                code.extend(
                    [
                        self.set(self.flags.has_acted, true),
                        self.end(Some(true)),
                        self.remember(this),
                    ]
                    .concat(),
                );
                code
            }
            (Detail::Condition { guard, writers, latch }, _) => {
                let remember = either(self.has_run(writers), self.remember(this), self.clear(this));
                let latch = latch.map(|latch| Set(latch, self.is(self.flags.succeeds)));
                [self.ask(*guard), remember, Vec::from_iter(latch)].concat()
            }
            (Detail::Cooldown(cooldown), _) => {
                let start = [cooldown.start.clone(), self.remember(this)].concat();
                let run = [inner, when(self.is(self.flags.succeeds), start)].concat();
                either(cooldown.is_over, run, self.end(Some(false)))
            }
            (&Detail::Loop { between, start, rounds }, _) => {
                [self.advance_loop(this, between, start, rounds), self.remember(this)].concat()
            }
            (&Detail::Quorum(tallies), _) => self.advance_quorum(this, tallies),
            (_, NodeKind::Invert | NodeKind::Succeed | NodeKind::Fail) => {
                [inner, self.convert(node)].concat()
            }
            (_, NodeKind::Timeout) => either(self.has_result(this), self.end(Some(false)), inner),
            (_, NodeKind::Subtree) => inner,
            _ => self.advance_children(this),
        }
    }

    fn advance_children(&mut self, this: &TreeNode) -> Code {
        let (goes_on, decides) = (self.flag(this.node.goes_on), self.flag(!this.node.goes_on));
        let (mut code, mut all_passed) = (self.end(Some(this.node.goes_on)), Vec::new());
        for (child, passed) in self.passable_children(this) {
            let mut needs = match this.node.is_list() {
                true => vec![self.is(goes_on)],
                false => vec![self.is_not(decides), self.is_not(self.flags.moving)],
            };
            needs.push(self.is_not(passed));
            let mut walk = [self.of(child).walk, vec![Set(passed, self.is(goes_on))]].concat();
            if !this.node.goes_on {
                walk.extend(when(self.is(passed), self.of(child).unlatch));
            }
            code.extend(when(self.all(&needs), walk));
            all_passed.push(self.is(passed));
        }
        if !this.node.is_list() {
            code.push(Set(goes_on, self.all(&all_passed)));
        }
        if this.node.resumes && !self.is_part_of_resuming(this) {
            let start_over =
                self.steps(this).into_iter().flat_map(|done| self.set(done, false)).collect();
            code.extend(when(self.has_ended(), start_over));
        }
        code
    }

    /// Sequences that resume and stand in each other, with at most decorators between, keep one place, which the outermost gives up.
    fn is_part_of_resuming(&self, this: &TreeNode) -> bool {
        let around = self.chart.lineage(this.id).skip(1).take_while(|&id| id >= self.nodes[0].id);
        around
            .map(|id| self.entry(id))
            .find(|it| !self.runs_child_once(it))
            .is_some_and(|it| it.node.resumes)
    }

    /// The `done` flags of such sequences, from `this` inwards.
    fn steps(&self, this: &TreeNode) -> Vec<Place> {
        let children = self.chart.state(this.id).children.iter().map(|&child| self.entry(child));
        let inside = children.filter(|_| this.node.resumes || self.runs_child_once(this));
        inside.flat_map(|child| child.node.done.into_iter().chain(self.steps(child))).collect()
    }

    fn runs_child_once(&self, this: &TreeNode) -> bool {
        match this.detail {
            Detail::Loop { rounds, .. } => self.constant_times(rounds) == Some(1),
            _ => !this.node.is_list() && this.node.kind != NodeKind::Parallel,
        }
    }

    fn advance_quorum(&mut self, this: &TreeNode, tallies: [Tally; 2]) -> Code {
        let (mut code, mut walks) = (self.reset(tallies), Vec::new());
        for (child, passed) in self.passable_children(this) {
            let Some(lost) = self.entry(child).node.lost else { continue };
            let count = self.count(tallies, [passed, lost]);
            let results = vec![
                Set(passed, self.is(self.flags.succeeds)),
                Set(lost, self.is(self.flags.fails)),
            ];
            let Procedures { walk, unlatch, .. } = self.of(child);
            let walk = [walk, results, when(self.is(lost), unlatch), count.clone()].concat();
            let needs = [
                self.is_open(tallies),
                self.is_not(self.flags.moving),
                self.is_not(passed),
                self.is_not(lost),
            ];
            walks.extend(when(self.all(&needs), walk));
            code.extend(count);
        }
        [code, walks, self.decide(tallies)].concat()
    }

    fn reset(&mut self, tallies: [Tally; 2]) -> Code {
        tallies.map(|tally| Set(tally.count, self.chart.exprs.constant(0))).into()
    }

    /// Adds a success or a failure, as the two flags say.
    fn count(&mut self, tallies: [Tally; 2], flags: [Place; 2]) -> Code {
        let one = self.chart.exprs.constant(1);
        let add = |(Tally { count, .. }, flag)| {
            let before = self.is(count);
            let more = Set(count, self.chart.exprs.binary(Binary::Add, before, one));
            If(self.is(flag), vec![more], Vec::new())
        };
        tallies.into_iter().zip(flags).map(add).collect()
    }

    fn against_goal(&mut self, compare: Compare, tally: Tally) -> ExprId {
        let (count, goal) = (self.is(tally.count), self.chart.exprs.constant(tally.goal as i32));
        self.chart.exprs.compare(compare, count, goal)
    }

    fn is_open(&mut self, tallies: [Tally; 2]) -> ExprId {
        let needs = tallies.map(|tally| self.against_goal(Compare::Less, tally));
        self.all(&needs)
    }

    fn decide(&mut self, tallies: [Tally; 2]) -> Code {
        let [wins, loses] = tallies.map(|tally| self.against_goal(Compare::AtLeast, tally));
        vec![Set(self.flags.succeeds, wins), Set(self.flags.fails, loses)]
    }

    fn advance_loop(
        &mut self,
        this: &TreeNode,
        between: Place,
        start: Place,
        rounds: Option<Rounds>,
    ) -> Code {
        let (child, has_aged) = (self.first_child(this), self.has_aged(start));
        let now = self.chart.exprs.add(Op::Now, Shape::Wide);
        let mut next_round =
            [child.forget, vec![Set(start, now)], self.set(between, false)].concat();
        let mut goes_round = vec![self.is(self.flag(this.node.goes_on))];
        if let Some(Rounds { round, times }) = rounds {
            let (current, one) = (self.is(round), self.chart.exprs.constant(1));
            next_round.push(Set(round, self.chart.exprs.binary(Binary::Add, current, one)));
            goes_round.push(self.chart.exprs.compare(Compare::Less, current, times));
        }
        let rest = [
            self.set(between, true),
            when(has_aged, self.set(self.flags.moving, true)),
            self.end(None),
        ]
        .concat();
        let round = [child.walk, when(self.all(&goes_round), rest)].concat();
        let is_due = [self.is(between), has_aged];
        let code =
            [when(self.all(&is_due), next_round), either(self.is(between), self.end(None), round)]
                .concat();
        match rounds {
            Some(rounds) => {
                either(self.runs_nothing(rounds), self.end(Some(this.node.goes_on)), code)
            }
            None => code,
        }
    }

    fn recheck(&mut self, this: &TreeNode) -> Code {
        let Flags { moving, went_back, .. } = self.flags;
        if !this.node.is_list() && this.node.kind != NodeKind::Parallel {
            let child = self.chart.state(this.id).children.first().copied();
            return child
                .map_or(Vec::new(), |child| when(self.is_active(child), self.of(child).recheck));
        }
        let (mut code, mut may_have_gone_back) = (Vec::new(), false);
        for (child, passed) in self.passable_children(this) {
            let procedures = self.of(child);
            let (has_conditions, mut running) =
                (self.has_inside(child, is_asked), procedures.recheck);
            // Where all lists inside it recheck, they find the same themselves.
            let has_plain_list = || self.has_inside(child, |node| node.is_list() && !node.rechecks);
            if this.node.kind == NodeKind::Selector
                && this.node.rechecks
                && has_conditions
                && has_plain_list()
            {
                let drop = [
                    vec![Exit(child)],
                    procedures.unlatch,
                    self.set(passed, true),
                    self.set(moving, true),
                ]
                .concat();
                running =
                    [procedures.lead, either(self.is(self.flags.fails), drop, running)].concat();
            }
            if !running.is_empty() {
                running.extend(self.set(went_back, false));
            }
            let looks_back = has_conditions && self.asks_again(this, child);
            let passed_by = if looks_back {
                self.look_back(child, passed, this.node.goes_on)
            } else {
                Vec::new()
            };
            let mut not_passed = when(self.is_active(child), running);
            if let Some(lost) = self.entry(child).node.lost.filter(|_| looks_back) {
                not_passed = either(self.is(lost), self.look_back(child, lost, false), not_passed);
            }
            let own = either(self.is(passed), passed_by, not_passed);
            code.extend(if may_have_gone_back {
                let abort =
                    [vec![Exit(child)], procedures.forget, self.set(passed, false)].concat();
                either(self.is(went_back), abort, own)
            } else {
                own
            });
            may_have_gone_back |= looks_back && this.node.is_list();
        }
        if may_have_gone_back { [self.set(went_back, false), code].concat() } else { code }
    }

    /// Goes back to a child that was passed with `result`, if it would now end otherwise or has work to do.
    fn look_back(&mut self, child: StateIndex, passed: Place, result: bool) -> Code {
        let Flags { moving, has_skipped, went_back, .. } = self.flags;
        let (mut code, mut changes) = (Vec::new(), vec![self.is_not(self.flag(result))]);
        if self.first_do.is_some() {
            code = self.set(has_skipped, false);
            changes.extend(result.then(|| self.is(has_skipped)));
        }
        code.extend(self.of(child).look_ahead);
        for inner in self.subtree(child) {
            if let Detail::Do { is_skipped } = inner.detail
                && !self.readers[self.index(inner.id)].is_empty()
            {
                code.extend(self.set(is_skipped, false));
            }
        }
        let go_back =
            [self.set(passed, false), self.set(moving, true), self.set(went_back, true)].concat();
        [code, when(self.any(&changes), go_back)].concat()
    }

    /// A parallel goes by the lists nearest inside the child, or with none by the nearest one around it.
    fn asks_again(&self, parent: &TreeNode, child: StateIndex) -> bool {
        if parent.node.is_list() {
            return parent.node.rechecks;
        }
        let (mut rest, mut lists) = (self.subtree(child), Vec::new());
        while let [first, ..] = rest {
            lists.extend(first.node.is_list().then_some(first));
            rest = &rest[if first.node.is_list() { self.subtree(first.id).len() } else { 1 }..];
        }
        if lists.is_empty() {
            let around = self.chart.lineage(parent.id).take_while(|&id| id >= self.nodes[0].id);
            lists.extend(around.map(|id| self.entry(id)).find(|it| it.node.is_list()));
        }
        lists.iter().all(|list| list.node.rechecks)
    }

    fn look_ahead(&mut self, this: &TreeNode) -> Code {
        let Flags { succeeds, fails, has_skipped, .. } = self.flags;
        let (child, node) = (self.first_child(this), &this.node);
        let has_skipped = self.first_do.map(|_| self.is(has_skipped));
        let is_void = has_skipped.filter(|_| self.first_do < Some(this.id));
        let mut code = is_void.map_or(Vec::new(), |is_void| when(is_void, self.clear(this)));
        code.extend(match (&this.detail, node.kind) {
            (_, NodeKind::Task | NodeKind::Wait) => self.recall(this),
            (&Detail::Do { is_skipped }, _) => {
                let is_read = !self.readers[self.index(this.id)].is_empty();
                let flags =
                    [self.flags.has_skipped].into_iter().chain(is_read.then_some(is_skipped));
                let skip = flags.flat_map(|flag| self.set(flag, true)).collect();
                [either(self.has_result(this), Vec::new(), skip), self.end(Some(true))].concat()
            }
            (Detail::Condition { guard, writers, .. }, _) => match self.stands(this) {
                None => self.ask(*guard),
                Some(stands) => {
                    let skipped = writers.iter().filter_map(|&it| match self.entry(it).detail {
                        Detail::Do { is_skipped } => Some(self.is(is_skipped)),
                        _ => None,
                    });
                    let skipped: Vec<_> = skipped.collect();
                    let known = either(stands, self.recall(this), self.ask(*guard));
                    either(self.any(&skipped), self.end(Some(true)), known)
                }
            },
            (Detail::Cooldown(cooldown), _) => {
                let refuse = either(cooldown.is_over, Vec::new(), self.end(Some(false)));
                let inner =
                    [child.look_ahead, self.unless_it_stands(this, has_skipped, refuse)].concat();
                let is_open = [self.has_result(this), cooldown.is_over];
                either(self.any(&is_open), inner, [child.forget, self.end(Some(false))].concat())
            }
            (&Detail::Loop { rounds, .. }, _) => {
                let goes_round = self.go_round(this, rounds);
                let mut code =
                    [child.look_ahead, self.unless_it_stands(this, has_skipped, goes_round)]
                        .concat();
                if let Some(rounds) = rounds {
                    let is_idle = match self.constant_times(Some(rounds)) {
                        Some(0) => self.chart.exprs.constant(true),
                        _ => self.ran_nothing(this, rounds),
                    };
                    code = either(is_idle, self.end(Some(node.goes_on)), code);
                }
                code
            }
            (_, NodeKind::Timeout) => {
                let changes: Vec<_> =
                    [self.is(succeeds), self.is(fails)].into_iter().chain(has_skipped).collect();
                let late = when(self.has_result(this), self.end(Some(false)));
                [child.look_ahead, either(self.any(&changes), self.clear(this), late)].concat()
            }
            (_, NodeKind::Invert | NodeKind::Succeed | NodeKind::Fail) => {
                [child.look_ahead, self.convert(node)].concat()
            }
            (_, NodeKind::Subtree) => child.look_ahead,
            _ => self.fold(this, |child| (child.look_ahead, child.forget)),
        });
        code
    }

    /// After a look into a decorator's child: drops the decorator's result and runs `code`, unless the child still ends that way.
    fn unless_it_stands(
        &mut self,
        this: &TreeNode,
        has_skipped: Option<ExprId>,
        code: Code,
    ) -> Code {
        let mut agreements = Vec::new();
        for (stood, result) in [(this.node.succeeded, true), (this.node.failed, false)] {
            if let Some(stood) = stood {
                let both = [self.is(stood), self.is(self.flag(result))];
                agreements.push(self.all(&both));
            }
        }
        let mut needs = vec![self.any(&agreements)];
        needs.extend(has_skipped.map(|test| self.chart.exprs.not(test)));
        either(self.all(&needs), Vec::new(), [self.clear(this), code].concat())
    }

    fn lead(&mut self, this: &TreeNode) -> Code {
        let inner = self.first_child(this).lead;
        match (&this.detail, this.node.kind) {
            (_, NodeKind::Task | NodeKind::Wait) => self.end(None),
            (Detail::Do { .. }, _) => self.recall(this),
            (Detail::Condition { guard, writers, .. }, _) if writers.is_empty() => self.ask(*guard),
            (Detail::Condition { guard, writers, .. }, _) => {
                either(self.has_run(writers), self.recall(this), self.ask(*guard))
            }
            (Detail::Cooldown(cooldown), _) => {
                let is_open = [self.has_result(this), cooldown.is_over];
                either(self.any(&is_open), inner, self.end(Some(false)))
            }
            (&Detail::Loop { rounds, .. }, _) if self.constant_times(rounds) == Some(0) => {
                self.end(None)
            }
            (&Detail::Loop { between, rounds, .. }, _) => {
                let rests = [self.is_active(this.id), self.is(between)];
                let mut is_idle = vec![self.all(&rests)];
                is_idle.extend(rounds.map(|rounds| self.ran_nothing(this, rounds)));
                either(
                    self.any(&is_idle),
                    self.end(None),
                    [inner, self.go_round(this, rounds)].concat(),
                )
            }
            (_, NodeKind::Invert | NodeKind::Succeed | NodeKind::Fail) => {
                [inner, self.convert(&this.node)].concat()
            }
            (_, NodeKind::Timeout | NodeKind::Subtree) => inner,
            (_, kind) => {
                let code = self.fold(this, |child| (child.lead, Vec::new()));
                let is_work = |node: &Node| {
                    matches!(node.kind, NodeKind::Task | NodeKind::Wait | NodeKind::Do)
                };
                match kind == NodeKind::Parallel && self.has_inside(this.id, is_work) {
                    true => either(self.is_active(this.id), code, self.end(None)),
                    false => code,
                }
            }
        }
    }

    /// Joins the results of the children of a list or a parallel. `parts` gives what runs for a child that is reached, and for one that is not.
    fn fold(&mut self, this: &TreeNode, parts: fn(Procedures) -> (Code, Code)) -> Code {
        let (goes_on, decides) = (self.flag(this.node.goes_on), self.flag(!this.node.goes_on));
        let children = self.chart.state(this.id).children.clone();
        if let Detail::Quorum(tallies) = this.detail {
            let mut code = self.reset(tallies);
            for child in children {
                let (reached, unreached) = parts(self.of(child));
                let count = self.count(tallies, [self.flags.succeeds, self.flags.fails]);
                code.extend(either(self.is_open(tallies), [reached, count].concat(), unreached));
            }
            return [code, self.decide(tallies)].concat();
        }
        let Detail::Parallel { has_work } = this.detail else {
            let mut code = parts(self.of(children[0])).0;
            for &child in &children[1..] {
                let (reached, unreached) = parts(self.of(child));
                code.extend(either(self.is(goes_on), reached, unreached));
            }
            return code;
        };
        let mut code = [self.end(None), self.set(has_work, false)].concat();
        for child in children {
            let (reached, unreached) = parts(self.of(child));
            let note = either(self.is(goes_on), Vec::new(), self.set(has_work, true));
            code.extend(either(self.is(decides), unreached, [reached, note].concat()));
        }
        code.push(Set(goes_on, self.is_not(has_work)));
        code
    }

    fn forget(&mut self, this: &TreeNode) -> Code {
        let children =
            self.chart.state(this.id).children.iter().flat_map(|&child| self.of(child).forget);
        let inside: Code = children.collect();
        let inside = match this.was_entered.filter(|_| !inside.is_empty()) {
            Some(flag) => when(self.is(flag), [self.set(flag, false), inside].concat()),
            None => inside,
        };
        [self.clear(this), self.open_latch(this), inside].concat()
    }

    fn unlatch(&mut self, this: &TreeNode) -> Code {
        let children = self.chart.state(this.id).children.iter();
        let inside: Code = children.flat_map(|&child| self.of(child).unlatch).collect();
        [self.open_latch(this), inside].concat()
    }

    fn open_latch(&mut self, this: &TreeNode) -> Code {
        match this.detail {
            Detail::Condition { latch: Some(latch), .. } => self.set(latch, false),
            _ => Vec::new(),
        }
    }

    /// Where a loop's child ends a round, the loop has work to do, unless it is known to have only one.
    fn go_round(&mut self, this: &TreeNode, rounds: Option<Rounds>) -> Code {
        match self.constant_times(rounds) {
            Some(1) => Vec::new(),
            _ => self.set(self.flag(this.node.goes_on), false),
        }
    }

    fn constant_times(&self, rounds: Option<Rounds>) -> Option<i32> {
        if let Value::Int(times) = self.chart.exprs.as_constant(rounds?.times)? {
            Some(times)
        } else {
            None
        }
    }

    fn runs_nothing(&mut self, rounds: Rounds) -> ExprId {
        let (round, zero) = (self.is(rounds.round), self.chart.exprs.constant(0));
        self.chart.exprs.compare(Compare::Equal, round, zero)
    }

    fn ran_nothing(&mut self, this: &TreeNode, rounds: Rounds) -> ExprId {
        let needs = [self.has_result(this), self.runs_nothing(rounds)];
        self.all(&needs)
    }

    /// Whether the node has a result that stands; `None` if it never has.
    fn stands(&mut self, this: &TreeNode) -> Option<ExprId> {
        this.node.results().next()?;
        let mut needs = vec![self.has_result(this)];
        if let Detail::Condition { writers, .. } = &this.detail {
            needs.push(self.has_run(writers));
        }
        Some(self.all(&needs))
    }

    fn has_result(&mut self, this: &TreeNode) -> ExprId {
        let results: Vec<_> = this.node.results().map(|flag| self.is(flag)).collect();
        self.any(&results)
    }

    fn has_run(&mut self, writers: &[StateIndex]) -> ExprId {
        let results: Vec<_> = writers.iter().map(|&id| self.has_result(self.entry(id))).collect();
        self.any(&results)
    }

    /// Ends as the node's result says.
    fn recall(&mut self, this: &TreeNode) -> Code {
        let no = self.chart.exprs.constant(false);
        let results = [(true, this.node.succeeded), (false, this.node.failed)];
        results
            .map(|(result, stood)| Set(self.flag(result), stood.map_or(no, |it| self.is(it))))
            .into()
    }

    /// Lets the result in the flags stand.
    fn remember(&mut self, this: &TreeNode) -> Code {
        let results = [(true, this.node.succeeded), (false, this.node.failed)];
        results
            .into_iter()
            .filter_map(|(result, stood)| Some(Set(stood?, self.is(self.flag(result)))))
            .collect()
    }

    fn clear(&mut self, this: &TreeNode) -> Code {
        this.node.results().flat_map(|flag| self.set(flag, false)).collect()
    }

    fn end(&mut self, result: Option<bool>) -> Code {
        [true, false]
            .into_iter()
            .flat_map(|it| self.set(self.flag(it), result == Some(it)))
            .collect()
    }

    fn ask(&mut self, guard: ExprId) -> Code {
        vec![
            Set(self.flags.succeeds, guard),
            Set(self.flags.fails, self.is_not(self.flags.succeeds)),
        ]
    }

    /// Turns the result of a decorator's child into the one that it forces, or else into the opposite.
    fn convert(&mut self, node: &Node) -> Code {
        let Flags { succeeds, fails, .. } = self.flags;
        let code = match node.forced() {
            None => vec![Set(succeeds, self.is(fails)), Set(fails, self.is_not(succeeds))],
            forced => self.end(forced),
        };
        when(self.has_ended(), code)
    }

    fn has_ended(&mut self) -> ExprId {
        let ends = [true, false].map(|result| self.is(self.flag(result)));
        self.any(&ends)
    }

    /// Whether the clock has moved since the time in `mark`.
    fn has_aged(&mut self, mark: Place) -> ExprId {
        let (then, now) = (self.is(mark), self.chart.exprs.add(Op::Now, Shape::Wide));
        self.chart.exprs.compare(Compare::NotEqual, then, now)
    }

    fn flag(&self, result: bool) -> Place {
        if result { self.flags.succeeds } else { self.flags.fails }
    }

    fn set(&mut self, flag: Place, value: bool) -> Code {
        vec![Set(flag, self.chart.exprs.constant(value))]
    }

    fn is(&mut self, place: Place) -> ExprId {
        self.chart.exprs.load(place)
    }

    fn is_not(&mut self, flag: Place) -> ExprId {
        let is = self.is(flag);
        self.chart.exprs.not(is)
    }

    fn is_active(&mut self, node: StateIndex) -> ExprId {
        self.chart.exprs.test(Op::Active(node))
    }

    fn all(&mut self, parts: &[ExprId]) -> ExprId {
        self.chart.exprs.all(parts)
    }

    fn any(&mut self, parts: &[ExprId]) -> ExprId {
        self.chart.exprs.any(parts)
    }

    fn index(&self, node: StateIndex) -> usize {
        node.index() - self.nodes[0].id.index()
    }

    fn entry(&self, node: StateIndex) -> &'a TreeNode {
        &self.nodes[self.index(node)]
    }

    fn subtree(&self, node: StateIndex) -> &'a [TreeNode] {
        &self.nodes[self.index(node)..][..self.chart.state(node).subtree().len()]
    }

    fn has_inside(&self, node: StateIndex, test: fn(&Node) -> bool) -> bool {
        self.subtree(node).iter().any(|it| test(&it.node))
    }

    fn of(&self, node: StateIndex) -> Procedures {
        self.procedures[self.index(node)].clone()
    }

    fn first_child(&self, this: &TreeNode) -> Procedures {
        self.chart
            .state(this.id)
            .children
            .first()
            .map_or_else(Procedures::default, |&it| self.of(it))
    }

    fn passable_children(&self, this: &TreeNode) -> Vec<(StateIndex, Place)> {
        let children = self.chart.state(this.id).children.iter();
        children.filter_map(|&child| Some((child, self.entry(child).node.passed?))).collect()
    }
}

/// Whether a recheck can get another answer from it.
fn is_asked(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Condition | NodeKind::Cooldown)
}
