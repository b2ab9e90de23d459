//! The steps by which a chart is built. A crowd's hash depends on the order in which its cells are made.

use crate::Value;
use crate::base::{clock, digest};
use crate::compile::chart::{
    Cell, CellId, Chart, ExprId, Fact, Owner, Place, Raw, Shape, StateIndex, Statement, Transition,
    TransitionIndex,
};
use crate::document::syntax;

impl Chart {
    /// The id that the next transition to be added will have.
    pub(super) fn next_transition(&self) -> TransitionIndex {
        TransitionIndex(self.transitions.len() as u32)
    }

    pub(super) fn add_transition(&mut self, transition: Transition) {
        self.transitions.push(Transition { id: self.next_transition(), ..transition });
    }

    /// The cell for a fact about a state, made on first use.
    pub(super) fn state_cell(&mut self, owner: StateIndex, fact: Fact, shape: Shape) -> Place {
        self.cell_of(Owner::State(owner), owner, fact, shape)
    }

    /// The cell for a fact that counts while `state` is active, unless it is a lasting one.
    pub(super) fn cell_of(
        &mut self,
        owner: Owner,
        state: StateIndex,
        fact: Fact,
        shape: Shape,
    ) -> Place {
        let Chart { facts, cells, .. } = self;
        *facts.entry((owner, fact.clone())).or_insert_with(|| {
            let place = Place { cell: CellId(cells.len() as u32), shape };
            let initial = Raw::wide(if shape == Shape::Wide { clock::LONG_AGO as u64 } else { 0 });
            let live_in = if fact.is_lasting() { StateIndex::ROOT } else { state };
            cells.push(Cell { owner, fact, source: 0, live_in, place, initial });
            place
        })
    }

    /// Has a reload drop the value at `place` when `code` is edited.
    pub(super) fn depends_on(&mut self, place: Place, code: &str) -> Place {
        self.cells[place.cell.index()].source = digest::mix_text(0, &compact(code));
        place
    }

    pub(super) fn set(&mut self, place: Place, value: impl Into<Value>) -> Statement {
        Statement::Set(place, self.exprs.constant(value))
    }

    /// Has `place` take `value` at spawn, and not again when the root is re-entered.
    pub(super) fn set_at_spawn(&mut self, place: Place, value: ExprId) {
        self.birth.push((place.cell, Statement::Set(place, value)));
    }

    pub(super) fn set_on_entry(&mut self, state: StateIndex, place: Place, value: ExprId) {
        self.states[state.index()].setup.push((place.cell, Statement::Set(place, value)));
    }

    pub(super) fn clear_on_entry(&mut self, state: StateIndex, flag: Place) {
        let no = self.exprs.constant(false);
        self.set_on_entry(state, flag, no);
    }
}

/// Code without its spaces, and a call without empty brackets, since neither is an edit.
pub(super) fn compact(code: &str) -> String {
    let mut words: String = if code.contains(['"', '\'']) {
        syntax::tokens(code).into_iter().map(|token| &code[token.span]).collect()
    } else {
        code.split_whitespace().collect()
    };
    words.truncate(words.trim_end_matches("()").len());
    words
}
