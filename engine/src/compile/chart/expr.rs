//! Typed expressions. Equal ones are stored once.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashSet};
use std::ops::Index;

use super::{CellId, Place, Raw, Shape, StateIndex};
use crate::Value;
use crate::base::digest::NumberMap;
pub(crate) use crate::document::syntax::{Binary, Ternary, Unary};

/// An expression's parts always have smaller ids than it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ExprId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Const(Raw),
    Load(Place),
    Active(StateIndex),
    Not(ExprId),
    All(Box<[ExprId]>),
    Any(Box<[ExprId]>),
    Compare(Compare, ExprId, ExprId),
    Select(ExprId, ExprId, ExprId),
    Unary(Unary, ExprId),
    Binary(Binary, ExprId, ExprId),
    Ternary(Ternary, ExprId, ExprId, ExprId),
    Random(ExprId, ExprId),
    /// A field of the event in hand, by its index in the chart.
    Field(usize),
    Sender,
    Myself,
    /// A condition of the game, by its index in the chart.
    Ask(usize, Box<[ExprId]>),
    /// A function of the game, likewise.
    Call(usize, Box<[ExprId]>),
    Curve(usize, ExprId),
    /// Names the token with that index, for a group and an argument. Each is `false` where there is none.
    Ticket(usize, ExprId, ExprId),
    /// Whether one of those is left, or this bot holds it.
    Free(usize, ExprId, ExprId),
    /// A published variable of that entity, by its index in the chart.
    Peer(usize, ExprId),
    Exists(ExprId),
    Now,
    /// The time that a timer counts from.
    Start(Since),
    /// The time since the last tick, or since the last think of that interval.
    Dt(Option<usize>),
    TimeInState(StateIndex),
    /// Whether that many seconds have passed.
    Elapsed(Since, ExprId),
    /// Whether the clock has moved since the state was entered.
    Aged(StateIndex),
    /// Whether the state's time has just passed a multiple of that many seconds.
    Every(StateIndex, ExprId),
    /// The state's last `dt`, weighted by a pace that `salt` draws anew for each period.
    Effort {
        state: StateIndex,
        salt: ExprId,
        chance: ExprId,
        period: i64,
    },
    /// Where this bot's random stream starts.
    Seed,
    /// When this bot first thinks by the clock with that index.
    FirstThink(usize),
}

/// The moment that a timer counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Since {
    Entry(StateIndex),
    Mark(Place),
    /// That mark. While it is not set: the start of this tick, or that state's entry if that is later.
    Sustained(Place, StateIndex),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Compare {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub shape: Shape,
    pub depth: usize,
    /// The operations that it takes. A shared bool is worked out once, so it counts as one.
    pub cost: usize,
    /// Whether working it out draws a random number.
    pub draws: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Exprs {
    pub nodes: Vec<Node>,
    ids: NumberMap<(Op, Shape), ExprId>,
    /// By cell, as far as it reaches. Half of all terms read one, and this is quicker than `ids`.
    loads: Vec<Option<ExprId>>,
}

impl Op {
    /// The expressions that it is made of, in the order in which they are worked out.
    pub(crate) fn parts(&self) -> impl Iterator<Item = ExprId> + '_ {
        let (fixed, list): (_, &[ExprId]) = match *self {
            Op::All(ref list) | Op::Any(ref list) => ([None; 3], list),
            Op::Ask(_, ref list) | Op::Call(_, ref list) => ([None; 3], list),
            Op::Not(a)
            | Op::Curve(_, a)
            | Op::Unary(_, a)
            | Op::Peer(_, a)
            | Op::Exists(a)
            | Op::Elapsed(_, a)
            | Op::Every(_, a) => ([Some(a), None, None], &[]),
            Op::Compare(_, a, b)
            | Op::Binary(_, a, b)
            | Op::Random(a, b)
            | Op::Ticket(_, a, b)
            | Op::Free(_, a, b)
            | Op::Effort { salt: a, chance: b, .. } => ([Some(a), Some(b), None], &[]),
            Op::Select(a, b, c) | Op::Ternary(_, a, b, c) => ([Some(a), Some(b), Some(c)], &[]),
            _ => ([None; 3], &[]),
        };
        fixed.into_iter().flatten().chain(list.iter().copied())
    }

    /// The state whose time it reads.
    pub(crate) fn timed_state(&self) -> Option<StateIndex> {
        match *self {
            Op::TimeInState(state)
            | Op::Elapsed(Since::Entry(state), _)
            | Op::Aged(state)
            | Op::Every(state, _)
            | Op::Effort { state, .. } => Some(state),
            _ => None,
        }
    }
}

impl Exprs {
    pub(crate) fn reserve(&mut self, more: usize) {
        self.nodes.reserve(more);
        self.ids.reserve(more);
    }

    pub(crate) fn add(&mut self, op: Op, shape: Shape) -> ExprId {
        let vacancy = match self.ids.entry((op, shape)) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(vacancy) => vacancy,
        };
        let op = vacancy.key().0.clone();
        let (mut depth, mut cost, mut draws) = (0, 1_usize, matches!(op, Op::Random(..)));
        op.parts().map(|part| &self.nodes[part.0 as usize]).for_each(|part| {
            let is_shared = part.shape == Shape::Bool && !part.draws;
            cost = cost.saturating_add(if is_shared { 1 } else { part.cost });
            depth = depth.max(part.depth);
            draws |= part.draws;
        });
        let node = Node { op, shape, depth: depth + 1, cost, draws };
        let id = ExprId(self.nodes.len() as u32);
        self.nodes.push(node);
        *vacancy.insert(id)
    }

    pub(crate) fn constant(&mut self, value: impl Into<Value>) -> ExprId {
        let value = value.into();
        self.add(Op::Const(value.into()), Shape::of_value(value))
    }

    /// The value of `id`, if it is a constant.
    pub(crate) fn as_constant(&self, id: ExprId) -> Option<Value> {
        if let Op::Const(raw) = self[id].op { Some(raw.value(self[id].shape)) } else { None }
    }

    pub(crate) fn load(&mut self, place: Place) -> ExprId {
        let cell = place.cell.index();
        if let Some(&Some(known)) = self.loads.get(cell) {
            return known;
        }
        let id = self.add(Op::Load(place), place.shape);
        self.loads.resize(self.loads.len().max(cell + 1), None);
        *self.loads[cell].insert(id)
    }

    /// An expression of type bool.
    pub(crate) fn test(&mut self, op: Op) -> ExprId {
        self.add(op, Shape::Bool)
    }

    /// The cells that `exprs` read, and how many terms it took to find them.
    pub(crate) fn reads(
        &self,
        exprs: impl IntoIterator<Item = ExprId>,
    ) -> (BTreeSet<CellId>, usize) {
        let mut cells = BTreeSet::new();
        let terms = self.terms(exprs).inspect(|op| {
            if let Op::Load(place) = op {
                cells.insert(place.cell);
            }
        });
        let count = terms.count();
        (cells, count)
    }

    /// Whether it reads the event in hand.
    pub(crate) fn reads_event(&self, id: ExprId) -> bool {
        self.terms([id]).any(|op| matches!(op, Op::Field(_) | Op::Sender))
    }

    /// Whether it may ask one of the game's conditions or functions.
    pub(crate) fn asks_game(&self, id: ExprId) -> bool {
        self.terms([id]).any(|op| matches!(op, Op::Ask(..) | Op::Call(..)))
    }

    /// Each operation in `exprs`, once.
    pub(crate) fn terms(
        &self,
        exprs: impl IntoIterator<Item = ExprId>,
    ) -> impl Iterator<Item = &Op> {
        let (mut waiting, mut seen) = (Vec::from_iter(exprs), HashSet::new());
        std::iter::from_fn(move || {
            let op = &self[std::iter::from_fn(|| waiting.pop()).find(|&id| seen.insert(id))?].op;
            waiting.extend(op.parts());
            Some(op)
        })
    }

    pub(crate) fn not(&mut self, part: ExprId) -> ExprId {
        if let Op::Not(inner) = self[part].op { inner } else { self.test(Op::Not(part)) }
    }

    pub(crate) fn all(&mut self, parts: &[ExprId]) -> ExprId {
        match parts {
            [] => self.constant(true),
            [only] => *only,
            _ => self.test(Op::All(parts.into())),
        }
    }

    pub(crate) fn any(&mut self, parts: &[ExprId]) -> ExprId {
        match parts {
            [] => self.constant(false),
            [only] => *only,
            _ => self.test(Op::Any(parts.into())),
        }
    }

    pub(crate) fn compare(&mut self, compare: Compare, left: ExprId, right: ExprId) -> ExprId {
        self.test(Op::Compare(compare, left, right))
    }

    /// An operation whose result has the shape of `left`.
    pub(crate) fn binary(&mut self, operation: Binary, left: ExprId, right: ExprId) -> ExprId {
        self.add(Op::Binary(operation, left, right), self[left].shape)
    }

    pub(crate) fn select(&mut self, test: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        self.add(Op::Select(test, then, otherwise), self[then].shape)
    }

    /// Joins `parts`, which is not empty, as a balanced tree, so that a long list is not a deep expression.
    pub(crate) fn fold(&mut self, operation: Binary, parts: &[ExprId]) -> ExprId {
        if let [only] = parts {
            return *only;
        }
        let (left, right) = parts.split_at(parts.len() / 2);
        let (left, right) = (self.fold(operation, left), self.fold(operation, right));
        self.binary(operation, left, right)
    }
}

impl Index<ExprId> for Exprs {
    type Output = Node;

    #[inline]
    fn index(&self, id: ExprId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}
