//! A checked machine, with every feature lowered to states, transitions, expressions and statements.

mod cell;
mod choice;
mod declarations;
mod expr;
mod fact;
mod origin;
mod print;
mod query;
mod state;
mod statement;
mod team;
mod transition;
mod tree;

pub(crate) use cell::{Cell, CellId, Place, Raw, Shape};
pub(crate) use choice::{Candidate, Chooser};
pub(crate) use declarations::{EventId, Field, Peer, Think};
pub use declarations::{EventType, GameFunction, Role, Rule, Variable};
pub(crate) use expr::{Binary, Compare, ExprId, Exprs, Op, Since, Ternary, Unary};
pub(crate) use fact::{Fact, Owner};
pub use origin::Origin;
pub(crate) use query::{Curve, Query, QueryCells};
pub(crate) use state::{State, StateIndex};
pub use state::{StateKind, StateRole};
pub(crate) use statement::{Call, Kept, List, Message, Statement, TaskSite, Work};
pub(crate) use team::{Bid, Claim, Shared, Sum, Token};
pub(crate) use transition::{Gate, Pattern, Transition, TransitionIndex, Trigger};
pub(crate) use tree::{Node, Tree};

use std::collections::HashMap;

use crate::base::digest::mix;
use crate::document::model::Priority;

#[derive(Clone, Debug, Default)]
pub(crate) struct Chart {
    pub name: String,
    pub priority: Priority,
    /// In document order, so a state's descendants follow it without a gap.
    pub states: Vec<State>,
    /// Those of one source are in priority order.
    pub transitions: Vec<Transition>,
    pub exprs: Exprs,
    /// All that a bot stores besides its active states and their times.
    pub cells: Vec<Cell>,
    pub facts: HashMap<(Owner, Fact), Place, foldhash::fast::FixedState>,
    /// The cells that keep a timer's length or a loop's count, which follow an edit.
    pub kept: Vec<Kept>,
    /// Statements that several others run.
    pub procedures: Vec<Vec<Statement>>,
    /// Sorted by name.
    pub variables: Vec<Variable>,
    /// The declared events, sorted by name, and then those of states that complete.
    pub events: Vec<EventType>,
    pub declared_events: usize,
    pub fields: Vec<Field>,
    pub conditions: Vec<GameFunction>,
    pub actions: Vec<GameFunction>,
    pub tasks: Vec<GameFunction>,
    pub functions: Vec<GameFunction>,
    pub lists: Vec<GameFunction>,
    pub task_sites: Vec<TaskSite>,
    pub queries: Vec<Query>,
    pub curves: Vec<Curve>,
    pub shared: Vec<Shared>,
    pub tokens: Vec<Token>,
    /// In document order.
    pub claims: Vec<Claim>,
    pub rules: Vec<Rule>,
    /// What the game always keeps true.
    pub assumptions: Vec<ExprId>,
    pub thinks: Vec<Think>,
    /// In document order.
    pub choosers: Vec<Chooser>,
    pub peers: Vec<Peer>,
    /// What gives hidden cells their values at spawn. A reload runs these for the cells that are new.
    pub birth: Vec<(CellId, Statement)>,
    /// The state of the bot's random stream, if it draws.
    pub random: Option<Place>,
    /// Whether a task has ended since the last tick, if there are tasks.
    pub task_ended: Option<Place>,
}

impl Chart {
    pub(crate) fn state(&self, id: StateIndex) -> &State {
        &self.states[id.index()]
    }

    pub(crate) fn transition(&self, id: TransitionIndex) -> &Transition {
        &self.transitions[id.index()]
    }

    pub(crate) fn cell(&self, id: CellId) -> &Cell {
        &self.cells[id.index()]
    }

    /// `state`, its parent, and so on up to the root.
    pub(crate) fn lineage(&self, state: StateIndex) -> impl Iterator<Item = StateIndex> + '_ {
        std::iter::successors(Some(state), |&state| self.state(state).parent)
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub(crate) fn holds(&self, outer: StateIndex, inner: StateIndex) -> bool {
        self.state(outer).subtree().contains(&inner.index())
    }

    /// The children of `state` that transitions and defaults enter: no histories, and no nodes.
    pub(crate) fn real_children(&self, state: StateIndex) -> impl Iterator<Item = StateIndex> + '_ {
        self.live_children(state).filter(|&child| self.state(child).role != StateRole::Node)
    }

    /// The children of `state` that can be active.
    pub(crate) fn live_children(&self, state: StateIndex) -> impl Iterator<Item = StateIndex> + '_ {
        self.state(state).children.iter().copied().filter(|&child| !self.state(child).is_history())
    }

    /// The nodes of the state's tree, in document order.
    pub(crate) fn nodes(
        &self,
        owner: StateIndex,
    ) -> impl DoubleEndedIterator<Item = (&State, &Node)> {
        let owner = self.state(owner);
        let nodes = if owner.tree.is_some() { &self.states[owner.descendants()] } else { &[] };
        nodes.iter().filter_map(|state| Some((state, state.node.as_deref()?)))
    }

    /// Each node of the state's tree with a digest of it and all below it, in document order.
    pub(crate) fn branch_digests(&self, owner: StateIndex) -> Vec<(StateIndex, u64)> {
        let mut digests: Vec<_> =
            self.nodes(owner).map(|(state, node)| (state.id, node.signature)).collect();
        for index in (0..digests.len()).rev() {
            let children = self.state(digests[index].0).children.iter();
            let of_child = |child: &StateIndex| digests[child.index() - owner.index() - 1].1;
            digests[index].1 = children.map(of_child).fold(mix(0, digests[index].1), mix);
        }
        digests
    }

    pub(crate) fn fact(&self, owner: impl Into<Owner>, fact: Fact) -> Option<Place> {
        self.facts.get(&(owner.into(), fact)).copied()
    }

    /// States that `transition` is sure to enter; of a vast entry, only the first.
    pub(crate) fn entered_by(&self, transition: &Transition) -> Vec<StateIndex> {
        const MOST: usize = 64;
        let mut states: Vec<StateIndex> = transition
            .targets
            .iter()
            .copied()
            .filter(|&target| !self.state(target).is_history())
            .collect();
        let mut next = 0;
        while next < states.len() && states.len() < MOST {
            let state = self.state(states[next]);
            match state.kind {
                StateKind::Parallel if state.initial.is_empty() => {
                    states.extend(self.real_children(state.id).take(MOST))
                }
                StateKind::Compound => states.extend(&state.initial),
                _ => {}
            }
            next += 1;
        }
        let above = transition.targets.iter().flat_map(|&target| self.lineage(target).skip(1));
        states.extend(above.filter(|state| transition.exits.contains(&state.index())));
        states
    }

    /// The choice that a bot in `state` is making, if that is the hidden child of one.
    pub(crate) fn choice_in(&self, state: StateIndex) -> Option<&Chooser> {
        let found = self.choosers.binary_search_by_key(&state, |chooser| chooser.choosing);
        found.ok().map(|index| &self.choosers[index])
    }

    /// The state that waits for a child to enter, while a bot is in the hidden `state`.
    pub(crate) fn waiting_in(&self, state: &State) -> Option<StateIndex> {
        let parent = self.state(state.parent.filter(|_| state.role == StateRole::Hidden)?);
        (parent.role == StateRole::Drawn && parent.kind == StateKind::Compound).then_some(parent.id)
    }

    pub(crate) fn claim_of(&self, state: StateIndex) -> Option<&Claim> {
        let found = self.claims.binary_search_by_key(&state, |claim| claim.state);
        found.ok().map(|index| &self.claims[index])
    }

    /// Whether `state` is active whenever its parent is.
    pub(crate) fn is_layer(&self, state: &State) -> bool {
        state.node.is_none()
            && state.parent.is_some_and(|it| self.state(it).kind == StateKind::Parallel)
    }

    /// Whether a bot in `state` has finished.
    #[inline]
    pub(crate) fn is_end(&self, state: &State) -> bool {
        state.kind == StateKind::Final
            && state.parent == Some(StateIndex::ROOT)
            && self.states[0].kind == StateKind::Compound
    }

    /// The published variable that another bot reads as `peer`, or else one of that name and another type.
    pub(crate) fn published(&self, peer: &Peer) -> Option<&Variable> {
        let named = self.variables.iter().filter(|variable| {
            variable.published && variable.name.rsplit('.').next() == Some(&peer.name)
        });
        named.min_by_key(|variable| (!peer.can_read(variable), variable.name != peer.name))
    }

    /// The declared event called `name`.
    pub(crate) fn event(&self, name: &str) -> Option<EventId> {
        self.events[..self.declared_events]
            .binary_search_by(|event| event.name.as_str().cmp(name))
            .ok()
    }
}
