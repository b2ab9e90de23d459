//! Which plane or column of a block holds what.

use crate::StateKind;
use crate::chart::{Chart, Place, StateIndex};

/// The plane of the bots that are there and have not finished.
pub(crate) const RUNNING: usize = 0;
/// The plane of the bots in which something has changed since their guards were last polled.
pub(crate) const DIRTY: usize = 1;

/// The plane of the bots that are in `state`.
#[inline]
pub(crate) fn plane_of(state: StateIndex) -> usize {
    2 + state.index()
}

pub(crate) struct Layout {
    pub states: usize,
    /// The plane of the first bool cell.
    pub first_flag: usize,
    pub planes: usize,
    pub words: usize,
    pub wides: usize,
    pub stamp_columns: usize,
    /// By state: the column that keeps the time of its entry.
    pub stamps: Vec<usize>,
    /// By state: whether it is only ever entered with its parent, and so reads that one's stamp.
    pub borrows_stamp: Vec<bool>,
}

impl Layout {
    pub(super) fn new(chart: &Chart) -> Layout {
        let states = chart.states.len();
        let is_layer = |state: &crate::chart::State| {
            state.node.is_none()
                && state
                    .parent
                    .is_some_and(|parent| chart.state(parent).kind == StateKind::Parallel)
        };
        let mut borrows_stamp: Vec<bool> = chart.states.iter().map(is_layer).collect();
        for transition in &chart.transitions {
            let mut top = transition.exits.start;
            while top < transition.exits.end && is_layer(&chart.states[top]) {
                borrows_stamp[top] = false;
                top = chart.states[top].subtree().end;
            }
        }
        let (first_flag, mut stamps) = (plane_of(StateIndex::ROOT) + states, vec![0; states]);
        Layout {
            states,
            first_flag,
            planes: first_flag + chart.columns.bits as usize,
            words: chart.columns.words as usize,
            wides: chart.columns.wides as usize,
            stamp_columns: share_slots(chart, &borrows_stamp, StateIndex::ROOT, 1, &mut stamps),
            stamps,
            borrows_stamp,
        }
    }

    /// The plane of a bool cell.
    #[inline]
    pub(crate) fn flag(&self, place: Place) -> usize {
        self.first_flag + place.column as usize
    }
}

/// Numbers the stamps inside `state` from `free`, so that states which are never active together share. Returns the next free one.
fn share_slots(
    chart: &Chart,
    borrows: &[bool],
    state: StateIndex,
    free: usize,
    slots: &mut [usize],
) -> usize {
    let is_parallel = chart.state(state).kind == StateKind::Parallel;
    chart.live_children(state).fold(free, |end, child| {
        let start = if is_parallel { end } else { free };
        slots[child.index()] = if borrows[child.index()] { slots[state.index()] } else { start };
        end.max(share_slots(
            chart,
            borrows,
            child,
            start + usize::from(!borrows[child.index()]),
            slots,
        ))
    })
}
