//! The transitions of a checked machine.

use std::ops::Range;

use super::{Bid, EventId, ExprId, Origin, StateIndex, Statement};

/// A transition's place in its chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TransitionIndex(pub(crate) u32);

/// A [`crate::Transition`] with all that it asks and does.
#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub id: TransitionIndex,
    pub source: StateIndex,
    pub targets: Vec<StateIndex>,
    pub origin: Origin,
    pub is_drawn: bool,
    /// For a drawn one: how many drawn ones of its source come before it.
    pub position: usize,
    /// What it says, by which a reload knows it. Empty if it can have nothing to remember.
    pub wording: Vec<(&'static str, String)>,
    /// Of its `when` as written.
    pub guard_digest: u64,
    pub trigger: Trigger,
    /// All that must be true for it to be enabled, in the order asked.
    pub gates: Vec<(Gate, ExprId)>,
    /// One for each [`Gate::Claim`], which come last.
    pub bids: Vec<Bid>,
    pub statements: Vec<Statement>,
    pub reenter: bool,
    pub inside: Option<StateIndex>,
    pub is_interrupt: bool,
    /// Whether it waits for its own source's commitment too.
    pub is_patient: bool,
    /// The state in whose list it is asked: the source, or one of its layers.
    pub asked_at: StateIndex,
    /// The indices of the states that it exits where they are active.
    pub exits: Range<usize>,
    /// If all of these are active it holds. Empty if it never does.
    pub holds_in: Vec<StateIndex>,
}

/// In which steps a transition is asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Trigger {
    Polled,
    Immediate,
    Events(Vec<Pattern>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pattern {
    Event(EventId),
    /// The event of this name and those that continue it after a dot. Empty for every event.
    Prefix(String),
}

/// Why a transition has a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gate {
    /// It has not fired since its source was entered.
    Once,
    /// Its source's work has ended in the right way.
    Result,
    /// `after`, `every` or `for`.
    Timer,
    /// `when`.
    Guard,
    /// It, or its target, has cooled down.
    Cooldown,
    /// That state is not committed.
    Commitment(StateIndex),
    /// The bot has the token that this state claims.
    Claim(StateIndex),
}

impl TransitionIndex {
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Transition {
    pub(crate) fn new(source: StateIndex, trigger: Trigger, origin: Origin) -> Transition {
        Transition {
            id: TransitionIndex(0),
            source,
            targets: Vec::new(),
            origin,
            is_drawn: false,
            position: 0,
            wording: Vec::new(),
            guard_digest: 0,
            trigger,
            gates: Vec::new(),
            bids: Vec::new(),
            statements: Vec::new(),
            reenter: false,
            inside: None,
            is_interrupt: false,
            is_patient: false,
            asked_at: source,
            exits: 0..0,
            holds_in: Vec::new(),
        }
    }

    pub(crate) fn when(mut self, guard: ExprId) -> Transition {
        self.gates.push((Gate::Guard, guard));
        self
    }

    pub(crate) fn to(mut self, target: StateIndex) -> Transition {
        self.targets.push(target);
        self
    }

    pub(crate) fn doing(mut self, statement: Statement) -> Transition {
        self.statements.push(statement);
        self
    }

    /// Its `when`.
    pub(crate) fn guard(&self) -> Option<ExprId> {
        self.gates.iter().find(|gate| gate.0 == Gate::Guard).map(|gate| gate.1)
    }
}

impl Gate {
    /// Whether it only stops the transition from firing, and not from holding.
    pub(crate) fn is_late(self) -> bool {
        matches!(self, Gate::Cooldown | Gate::Commitment(_) | Gate::Claim(_))
    }

    pub(crate) fn is_claim(self) -> bool {
        matches!(self, Gate::Claim(_))
    }
}

impl Pattern {
    /// Whether the [`Pattern::Prefix`] `prefix` matches an event called `name`.
    pub(crate) fn covers(prefix: &str, name: &str) -> bool {
        prefix.is_empty()
            || name
                .strip_prefix(prefix)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}
