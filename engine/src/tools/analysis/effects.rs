//! What statements write.

use std::collections::BTreeSet;

use crate::compile::chart::{CellId, Chart, ExprId, Statement};

/// One assignment.
pub(super) struct Write {
    pub cell: CellId,
    pub value: ExprId,
    /// The tests of the `if`s around it, each with the result that leads to it.
    pub tests: Vec<(ExprId, bool)>,
}

pub(super) fn writes(statements: &[Statement]) -> Vec<Write> {
    fn gather(statements: &[Statement], tests: &mut Vec<(ExprId, bool)>, found: &mut Vec<Write>) {
        for statement in statements {
            match statement {
                Statement::Set(place, value) => {
                    found.push(Write { cell: place.cell, value: *value, tests: tests.clone() })
                }
                Statement::If(test, then, otherwise) => {
                    for (branch, result) in [(then, true), (otherwise, false)] {
                        tests.push((*test, result));
                        gather(branch, tests, found);
                        tests.pop();
                    }
                }
                _ => {}
            }
        }
    }
    let mut found = Vec::new();
    gather(statements, &mut Vec::new(), &mut found);
    found
}

/// The cells that the statements of states and transitions write.
pub(super) fn written(chart: &Chart) -> BTreeSet<CellId> {
    let lists = chart.states.iter().flat_map(|state| [&state.enter, &state.tick, &state.exit]);
    let lists = lists.chain(chart.transitions.iter().map(|transition| &transition.statements));
    lists.flat_map(|statements| writes(statements)).map(|write| write.cell).collect()
}
