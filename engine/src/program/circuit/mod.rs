//! The polled step as one straight run of operations on masks, for blocks whose bots keep much of the chart busy.
//!
//! Walking the chart skips what nobody needs, but pays for each choice. A circuit makes next to none, and exits, enters and
//! stamps each state once however many transitions lead there.

mod firing;
mod picking;
mod registers;
mod wiring;

use super::{Program, Term};
use crate::chart::{StateIndex, TransitionIndex};
use crate::model::Priority;
use wiring::Wiring;

/// Larger machines spread a block's bots so thinly that skipping is worth more.
const MOST_TRANSITIONS: usize = 64;
const MOST_STATES: usize = 512;

/// A mask that the circuit keeps for a while.
pub(crate) type Register = u8;
pub(crate) const REGISTERS: usize = 1 << Register::BITS;
/// It starts with the lanes in which something has changed. Those that think at each interval follow it.
pub(crate) const CHANGED: usize = 0;

pub(crate) struct Circuit {
    pub operations: Box<[Operation<Register>]>,
    /// The gates and the other operations.
    pub size: usize,
}

#[derive(Debug)]
pub(crate) enum Operation<R> {
    Gates(Vec<Gate<R>>),
    /// A comparison or a timer, as its kernel gives it. The output need only be right for `lanes`, or else for all bots.
    Measure {
        term: Term,
        lanes: Option<R>,
        output: R,
    },
    /// Those of `lanes` for which a costly guard is true.
    Ask {
        term: Term,
        lanes: R,
        output: R,
    },
    /// For these lanes, if there are any.
    Act(Action, R),
}

/// It reads registers and planes, and writes the last of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gate<R> {
    Both(R, R, R),
    FirstOnly(R, R, R),
    Either(R, R, R),
    Load(Plane, R),
    Inside(R, Plane, R),
    Outside(R, Plane, R),
    Leave(R, Plane),
    Join(R, Plane),
}

type Plane = u32;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    /// Notes that they have changed.
    Touch,
    RecordHistories(TransitionIndex),
    /// These three run statements.
    Exit(StateIndex),
    Do(TransitionIndex),
    Enter(StateIndex),
    Stamp(usize),
    /// Makes the entries that are not known beforehand, as through a history.
    Arrive(TransitionIndex),
}

impl Circuit {
    pub(super) fn new(program: &Program) -> Option<Circuit> {
        let lists = &program.polled.lists.entries;
        let transitions: usize = lists.iter().map(|list| list.transitions.len()).sum();
        if program.chart.priority == Priority::Inner
            || !(1..=MOST_TRANSITIONS).contains(&transitions)
            || program.chart.states.len() > MOST_STATES
        {
            return None;
        }
        let mut wiring = Wiring::new(CHANGED + 1 + program.chart.thinks.len());
        let picks = picking::wire(program, &mut wiring);
        firing::wire(program, &picks, &mut wiring);
        wiring.finish()
    }
}
