//! Which column of a block holds what.

use std::ops::Index;

use crate::StateKind;
use crate::compile::chart::{Cell, Chart, Fact, Place, Shape, State, StateIndex};

/// The bots that are there and have not finished.
pub(crate) const RUNNING: Plane = Plane(0);
/// The bots whose time stands still.
pub(crate) const PAUSED: Plane = Plane(1);
/// The bots that may have a step of settling to take.
pub(crate) const UNSETTLED: Plane = Plane(2);
/// The bots that have reached the limit on steps in this tick.
pub(crate) const HALTED: Plane = Plane(3);
/// The lanes that hold a bot, which is always in the root.
pub(crate) const ALIVE: Plane = Plane(FIRST_STATE);
const FIRST_STATE: u32 = 4;
/// The planes of running tasks come in groups of so many, which are looked at together.
pub(crate) const SITES_AT_ONCE: usize = 8;

/// A column of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Plane(pub u32);

/// Where a value lives: a plane for a bool, one or three columns of 32-bit words for numbers, and a wide column for the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Column {
    pub shape: Shape,
    pub index: u32,
}

/// How many columns of each size there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Columns {
    pub planes: u32,
    pub words: u32,
    pub wides: u32,
}

pub(crate) struct Layout {
    /// Those that hold what a bot stores. Code adds its temporaries after them.
    pub columns: Columns,
    cells: Vec<Column>,
    /// By state: the wide column that keeps the time of its entry.
    pub entry_times: Vec<u32>,
    /// By state: whether it is only ever entered with its parent, and so reads that one's time.
    pub borrows_time: Vec<bool>,
    /// By think interval: the bots that think in this tick.
    pub thinking: Vec<Plane>,
    /// The first of the planes that say which tasks run. They follow each other in document order.
    pub first_running: Plane,
}

/// The bots that are in `state`.
#[inline]
pub(crate) fn plane_of(state: StateIndex) -> Plane {
    Plane(FIRST_STATE + state.0)
}

impl Column {
    #[inline]
    pub(crate) fn plane(self) -> Plane {
        Plane(self.index)
    }

    /// One part of a vector.
    pub(crate) fn part(self, part: usize) -> Column {
        Column { shape: Shape::Float, index: self.index + part as u32 }
    }
}

impl Columns {
    pub(crate) fn add(&mut self, shape: Shape) -> Column {
        let (count, more) = match shape {
            Shape::Bool => (&mut self.planes, 1),
            Shape::Int | Shape::Float => (&mut self.words, 1),
            Shape::Vec3 => (&mut self.words, 3),
            Shape::Entity | Shape::Text | Shape::Wide => (&mut self.wides, 1),
        };
        *count += more;
        Column { shape, index: *count - more }
    }

    pub(crate) fn max(self, other: Columns) -> Columns {
        Columns {
            planes: self.planes.max(other.planes),
            words: self.words.max(other.words),
            wides: self.wides.max(other.wides),
        }
    }
}

impl Layout {
    pub(super) fn new(chart: &Chart) -> Layout {
        let states = chart.states.len();
        let mut columns = Columns { planes: FIRST_STATE + states as u32, words: 0, wides: 0 };
        let mut cells = vec![Column { shape: Shape::Bool, index: 0 }; chart.cells.len()];
        let (mut overlaid, mut running) = (vec![Vec::new(); states], Vec::new());
        for cell in &chart.cells {
            match cell.fact {
                Fact::Running => running.push(cell),
                _ if Layout::is_overlaid(cell) => overlaid[cell.live_in.index()].push(cell.place),
                _ => cells[cell.place.cell.index()] = columns.add(cell.place.shape),
            }
        }
        let first_running = Plane(columns.planes);
        running.sort_by_key(|cell| cell.live_in);
        running.iter().for_each(|cell| cells[cell.place.cell.index()] = columns.add(Shape::Bool));
        columns.planes = first_running.0 + running.len().next_multiple_of(SITES_AT_ONCE) as u32;
        let thinking = chart.thinks.iter().map(|_| columns.add(Shape::Bool).plane()).collect();
        let (entry_times, borrows_time) = (vec![0; states], borrowers(chart));
        let mut layout =
            Layout { columns, cells, entry_times, borrows_time, thinking, first_running };
        layout.columns = layout.overlay(chart, &chart.states[0], &overlaid, columns);
        layout
    }

    /// Whether it shares its columns with the cells of states that are never active with its own.
    pub(crate) fn is_overlaid(cell: &Cell) -> bool {
        matches!(cell.fact, Fact::Serial | Fact::Stamp | Fact::Argument(_))
    }

    /// The plane of a bool cell.
    #[inline]
    pub(crate) fn flag(&self, place: Place) -> Plane {
        self[place].plane()
    }

    /// Places the entry times and the `overlaid` cells of `state` and all inside it from `free` on, and returns their end.
    fn overlay(
        &mut self,
        chart: &Chart,
        state: &State,
        overlaid: &[Vec<Place>],
        mut free: Columns,
    ) -> Columns {
        self.entry_times[state.id.index()] = match state.parent {
            Some(parent) if self.borrows_time[state.id.index()] => self.entry_times[parent.index()],
            _ => free.add(Shape::Wide).index,
        };
        for place in &overlaid[state.id.index()] {
            self.cells[place.cell.index()] = free.add(place.shape);
        }
        let mut end = free;
        for child in chart.live_children(state.id) {
            let start = if state.kind == StateKind::Parallel { end } else { free };
            end = end.max(self.overlay(chart, chart.state(child), overlaid, start));
        }
        end
    }
}

impl Index<Place> for Layout {
    type Output = Column;

    #[inline]
    fn index(&self, place: Place) -> &Column {
        &self.cells[place.cell.index()]
    }
}

/// The layers that no transition restarts alone.
fn borrowers(chart: &Chart) -> Vec<bool> {
    let mut borrows: Vec<bool> = chart.states.iter().map(|state| chart.is_layer(state)).collect();
    for transition in &chart.transitions {
        let mut top = transition.exits.start;
        while top < transition.exits.end && chart.is_layer(&chart.states[top]) {
            borrows[top] = false;
            top = chart.states[top].subtree().end;
        }
    }
    borrows
}
