//! Cuts a chart down to what a goal depends on. States, cells and transitions keep their indices.

use std::mem::take;

use crate::compile::chart::{
    Chart, ExprId, Op, Pattern, Place, Since, StateIndex, Statement, Transition, Trigger,
};
use crate::document::model::Priority;
use crate::{Role, StateKind, Variable};

/// What matters, each by its index in the chart.
pub(crate) struct Cone {
    pub states: Vec<bool>,
    pub cells: Vec<bool>,
    pub exprs: Vec<bool>,
    pub sites: Vec<bool>,
    pub thinks: Vec<bool>,
    /// The events that something which matters waits for.
    pub events: Vec<bool>,
    /// The states whose time is read, and the thinks whose last time is.
    pub timed: Vec<bool>,
    pub measured: Vec<bool>,
    /// Each assignment that matters.
    pub writes: Vec<(Place, ExprId)>,
    transitions: Vec<bool>,
    procedures: Vec<bool>,
    trees: Vec<bool>,
    has_grown: bool,
    /// What finding it has cost.
    pub steps: usize,
}

impl Cone {
    /// All that the values of `roots` and the activity of `states` depend on.
    pub(crate) fn new(chart: &Chart, roots: &[ExprId], states: &[StateIndex]) -> Cone {
        let none = |count: usize| vec![false; count];
        let mut cone = Cone {
            states: none(chart.states.len()),
            cells: none(chart.cells.len()),
            exprs: none(chart.exprs.nodes.len()),
            sites: none(chart.task_sites.len()),
            thinks: none(chart.thinks.len()),
            events: none(chart.events.len()),
            timed: none(chart.states.len()),
            measured: none(chart.thinks.len()),
            writes: Vec::new(),
            transitions: none(chart.transitions.len()),
            procedures: none(chart.procedures.len()),
            trees: none(chart.states.len()),
            has_grown: true,
            steps: 0,
        };
        roots.iter().for_each(|&root| cone.read(chart, root));
        let ends = chart.states.iter().filter(|state| chart.is_end(state)).map(|state| state.id);
        for state in ends.chain([StateIndex::ROOT]).chain(states.iter().copied()) {
            cone.add_state(chart, state);
        }
        while take(&mut cone.has_grown) {
            cone.writes.clear();
            cone.sweep(chart);
            cone.steps += 8 * (chart.states.len() + chart.transitions.len()) + chart.cells.len();
        }
        cone
    }

    pub(crate) fn has(&self, place: Place) -> bool {
        self.cells[place.cell.index()]
    }

    fn sweep(&mut self, chart: &Chart) {
        for (index, body) in chart.procedures.iter().enumerate() {
            if self.follow(chart, body) {
                self.has_grown |= mark(&mut self.procedures[index]);
            }
        }
        self.follow(chart, chart.birth.iter().map(|it| &it.1));
        for (index, event) in chart.events.iter().enumerate() {
            if self.follow(chart, &event.prelude) {
                self.has_grown |= mark(&mut self.events[index]);
            }
        }
        for (index, site) in chart.task_sites.iter().enumerate() {
            let flags = [site.running, site.work.succeeded, site.work.failed];
            if flags.iter().any(|&flag| self.has(flag)) {
                self.sites[index] = true;
                flags.into_iter().chain(site.moving).for_each(|flag| self.add_cell(flag));
            }
            if self.follow(chart, &site.start) {
                self.add_state(chart, site.state);
            }
        }
        for claim in &chart.claims {
            if self.has(claim.is_granted) {
                self.add_cell(claim.is_waiting);
            }
        }
        chart.states.iter().for_each(|state| self.sweep_state(chart, state.id));
        let mut before = vec![0];
        before.extend(self.states.iter().scan(0, |count, &matters| {
            *count += usize::from(matters);
            Some(*count)
        }));
        for transition in &chart.transitions {
            let bids = transition.bids.iter().flat_map(|bid| bid.ask.iter().chain(&bid.pass));
            let acts = self.follow(chart, transition.statements.iter().chain(bids));
            let moves = before[transition.exits.end] > before[transition.exits.start];
            // One that is picked keeps others from being asked: under `inner` priority even a reaction further in.
            let pre_empts = chart.priority == Priority::Inner
                || (!transition.targets.is_empty() && self.states[transition.asked_at.index()]);
            if (acts || moves || pre_empts) && mark(&mut self.transitions[transition.id.index()]) {
                self.add_transition(chart, transition);
            }
        }
    }

    fn sweep_state(&mut self, chart: &Chart, id: StateIndex) {
        let state = chart.state(id);
        let hidden = state.setup.iter().chain(&state.timers).map(|it| &it.1);
        let lists = [&state.enter, &state.queries, &state.tick, &state.exit];
        if self.follow(chart, hidden.chain(lists.into_iter().flatten())) {
            self.add_state(chart, id);
        }
        // Whether these run depends on what a history remembers of the children.
        if self.follow(chart, &state.initial_do) {
            [id].iter().chain(&state.children).for_each(|&state| self.add_state(chart, state));
        }
        if let Some(tree) = &state.tree
            && self.follow(chart, tree.step.iter().chain(&tree.think))
            && mark(&mut self.trees[id.index()])
        {
            state.subtree().for_each(|index| self.add_state(chart, StateIndex(index as u32)));
            self.read(chart, tree.wants_step);
            self.has_grown = true;
        }
        for &(remembered, flag) in &state.memory {
            if self.states[remembered.index()] {
                self.add_cell(flag);
            }
        }
        if self.states[id.index()] {
            state.is_eligible.into_iter().for_each(|guard| self.read(chart, guard));
            state.think.into_iter().for_each(|think| self.add_think(chart, think));
        }
    }

    fn add_transition(&mut self, chart: &Chart, transition: &Transition) {
        self.has_grown = true;
        let own = [transition.source, transition.asked_at];
        for &state in own.iter().chain(&transition.targets).chain(&transition.holds_in) {
            self.add_state(chart, state);
        }
        transition.gates.iter().for_each(|gate| self.read(chart, gate.1));
        transition.bids.iter().for_each(|bid| self.add_cell(bid.is_pending));
        let Trigger::Events(patterns) = &transition.trigger else { return };
        for pattern in patterns {
            match pattern {
                Pattern::Event(event) => self.events[*event] = true,
                Pattern::Prefix(prefix) => {
                    for (is_heard, event) in self.events.iter_mut().zip(&chart.events) {
                        *is_heard |= Pattern::covers(prefix, &event.name);
                    }
                }
            }
        }
    }

    /// A state matters together with those around it, and with those that it takes turns with.
    fn add_state(&mut self, chart: &Chart, id: StateIndex) {
        for state in chart.lineage(id).map(|it| chart.state(it)) {
            if !mark(&mut self.states[state.id.index()]) {
                break;
            }
            self.has_grown = true;
            if let Some(parent) = state.parent.map(|it| chart.state(it))
                && (parent.kind != StateKind::Parallel || state.is_history())
            {
                parent.children.iter().for_each(|child| self.states[child.index()] = true);
            }
        }
    }

    fn add_cell(&mut self, place: Place) {
        self.has_grown |= mark(&mut self.cells[place.cell.index()]);
    }

    fn add_think(&mut self, chart: &Chart, index: usize) {
        if mark(&mut self.thinks[index]) {
            let think = &chart.thinks[index];
            [think.next, think.last].into_iter().for_each(|place| self.add_cell(place));
            think.formula.into_iter().for_each(|seconds| self.read(chart, seconds));
        }
    }

    fn read(&mut self, chart: &Chart, root: ExprId) {
        let mut waiting = vec![root];
        while let Some(id) = waiting.pop() {
            if !mark(&mut self.exprs[id.0 as usize]) {
                continue;
            }
            let op = &chart.exprs[id].op;
            let (mut timed, mut measured) = (op.timed_state(), None);
            match *op {
                Op::Load(place) => self.add_cell(place),
                Op::Active(state) => self.add_state(chart, state),
                Op::Elapsed(since, _) | Op::Start(since) => match since {
                    Since::Entry(state) => timed = Some(state),
                    Since::Mark(mark) => self.add_cell(mark),
                    Since::Sustained(mark, state) => {
                        self.add_cell(mark);
                        timed = Some(state);
                    }
                },
                Op::Dt(think) => measured = think,
                Op::Every(state, _) | Op::Effort { state, .. } => {
                    measured = chart.state(state).think
                }
                _ => {}
            }
            if let Some(state) = timed {
                self.timed[state.index()] = true;
                self.add_state(chart, state);
            }
            if let Some(think) = measured {
                self.measured[think] = true;
                self.add_think(chart, think);
            }
            waiting.extend(op.parts());
        }
    }

    /// Reads what those of `statements` that matter read, and tells whether there are any.
    fn follow<'s>(
        &mut self,
        chart: &Chart,
        statements: impl IntoIterator<Item = &'s Statement>,
    ) -> bool {
        let mut matters = false;
        for statement in statements {
            self.steps += 2;
            let reads: &[ExprId] = match statement {
                Statement::If(test, then, otherwise) => {
                    if !(self.follow(chart, then) | self.follow(chart, otherwise)) {
                        continue;
                    }
                    std::slice::from_ref(test)
                }
                _ if !self.keeps(chart, statement) => continue,
                Statement::Set(place, value) => {
                    self.writes.push((*place, *value));
                    std::slice::from_ref(value)
                }
                Statement::Raise(call) => &call.args,
                Statement::Send(message) => &message.fields,
                Statement::Query(query) => &chart.queries[*query].tests,
                _ => &[],
            };
            reads.iter().for_each(|&id| self.read(chart, id));
            matters = true;
        }
        matters
    }

    /// For all but an `if`. The game can send any event at any time, which covers the messages that arrive later.
    fn keeps(&self, chart: &Chart, statement: &Statement) -> bool {
        match statement {
            Statement::Set(place, _) => self.has(*place),
            Statement::Raise(call) => self.events[call.index],
            Statement::Send(it) => self.events[it.event] && it.to.is_none() && it.delay.is_none(),
            Statement::Defer(pairs) => pairs.iter().any(|pair| self.events[pair.1]),
            Statement::Run(procedure) => self.procedures[*procedure],
            Statement::Enter(node) | Statement::Exit(node) => self.states[node.index()],
            Statement::Restart(site) => {
                chart.task_sites[*site].start.iter().any(|statement| self.keeps(chart, statement))
            }
            Statement::Query(query) => {
                let cells = &chart.queries[*query].cells;
                cells.pick.iter().chain([&cells.found, &cells.count]).any(|&place| self.has(place))
            }
            Statement::If(..) | Statement::Act(_) | Statement::Cancel(_) => false,
        }
    }

    /// Whether anything is left of `statement`.
    fn trim(&self, whole: &Chart, statement: &mut Statement) -> bool {
        let Statement::If(_, then, otherwise) = statement else {
            return self.keeps(whole, statement);
        };
        then.retain_mut(|inner| self.trim(whole, inner));
        otherwise.retain_mut(|inner| self.trim(whole, inner));
        !then.is_empty() || !otherwise.is_empty()
    }

    /// A copy of `whole` that does only what matters.
    pub(crate) fn cut(&self, whole: &Chart) -> Chart {
        let mut chart = whole.clone();
        let trim = |list: &mut Vec<Statement>| list.retain_mut(|it| self.trim(whole, it));
        chart.birth.retain_mut(|it| self.trim(whole, &mut it.1));
        chart.procedures.iter_mut().for_each(trim);
        chart.events.iter_mut().for_each(|event| trim(&mut event.prelude));
        chart.task_sites.iter_mut().for_each(|site| trim(&mut site.start));
        for state in &mut chart.states {
            state.setup.retain_mut(|it| self.trim(whole, &mut it.1));
            state.timers.retain_mut(|it| self.trim(whole, &mut it.1));
            [
                &mut state.enter,
                &mut state.queries,
                &mut state.tick,
                &mut state.exit,
                &mut state.initial_do,
            ]
            .into_iter()
            .for_each(trim);
            state.is_eligible = state.is_eligible.filter(|_| self.states[state.id.index()]);
            state.task = state.task.filter(|&site| !chart.task_sites[site].start.is_empty());
            state.tree = state.tree.take().filter(|_| self.trees[state.id.index()]);
            if let Some(tree) = &mut state.tree {
                [&mut tree.step, &mut tree.think].into_iter().for_each(trim);
            }
        }
        for transition in &mut chart.transitions {
            if self.transitions[transition.id.index()] {
                trim(&mut transition.statements);
                transition
                    .bids
                    .iter_mut()
                    .flat_map(|bid| [&mut bid.ask, &mut bid.pass])
                    .for_each(trim);
            } else {
                let unasked = Transition::new(
                    transition.source,
                    Trigger::Events(Vec::new()),
                    transition.origin.clone(),
                );
                *transition = Transition { id: transition.id, ..unasked };
            }
        }
        for (think, _) in chart.thinks.iter_mut().zip(&self.thinks).filter(|it| !it.1) {
            (think.interval, think.formula) = (0, None);
        }
        // The game can offer any item alone, so what it is scored by makes no difference.
        let zero = chart.exprs.constant(0.0);
        for query in &mut chart.queries {
            (query.args, query.score, query.margin) = (Vec::new(), zero, zero);
        }
        chart
    }
}

/// Sets `flag`, and tells whether it was clear.
fn mark(flag: &mut bool) -> bool {
    !std::mem::replace(flag, true)
}

/// By cell: whether a statement that the designer wrote assigns it.
pub(crate) fn written(chart: &Chart) -> Vec<bool> {
    let of_states =
        chart.states.iter().flat_map(|it| [&it.enter, &it.tick, &it.exit, &it.initial_do]);
    let lists =
        of_states.chain(chart.transitions.iter().map(|it| &it.statements)).chain(&chart.procedures);
    let mut is_written = vec![false; chart.cells.len()];
    lists.flatten().for_each(|statement| {
        statement.for_writes(&mut |place| is_written[place.cell.index()] = true)
    });
    is_written
}

/// The variables without a role that no statement writes.
pub(crate) fn unwritten(chart: &Chart) -> impl Iterator<Item = &Variable> {
    let is_written = written(chart);
    let own = chart.variables.iter().filter(|it| it.role == Role::Own && it.shared.is_none());
    own.filter(move |variable| !is_written[variable.place.cell.index()])
}
