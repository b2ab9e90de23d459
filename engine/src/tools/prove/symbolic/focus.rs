//! Makes a chart coarser. A test of something that the goal does not mention becomes a *coin*, which can fall either way.
//!
//! Far less then matters to the goal, and a tick has far fewer paths. The coarse chart can do all that the real one can, and more.

use super::slice::{self, Cone};
use crate::Role;
use crate::compile::chart::{
    Cell, CellId, Chart, ExprId, Fact, Op, Place, Raw, Shape, StateIndex, Trigger,
};

/// How much becomes a coin.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Focus {
    /// Also what immediate transitions read, and how trees end. Coins may then lead round in circles.
    Narrow,
    Wide,
}

pub(super) struct Coin {
    pub place: Place,
    /// Whether it stays the same for a whole tick.
    pub is_steady: bool,
}

/// What an expression reads.
#[derive(Clone, Copy, Default)]
struct Traits {
    /// Something that the goal does not.
    is_foreign: bool,
    /// Something that can change within a tick.
    can_change: bool,
}

/// `roots` are what the goal reads.
pub(super) fn blur(chart: &mut Chart, roots: &[ExprId], focus: Focus) -> Vec<Coin> {
    // The states that matter even so can be asked about at no cost.
    let mut first = chart.clone();
    add_coins(&mut first, roots, focus, &vec![false; chart.states.len()]);
    add_coins(chart, roots, focus, &Cone::new(&first, roots, &[]).states)
}

fn add_coins(chart: &mut Chart, roots: &[ExprId], focus: Focus, near_states: &[bool]) -> Vec<Coin> {
    let is_named = terms(chart, roots.iter().copied());
    // A bot settles when what these read is written. So those writes stay, or else it has to settle after every tick.
    let immediates = chart.transitions.iter().filter(|it| it.trigger == Trigger::Immediate);
    let steps = chart.states.iter().filter_map(|state| Some(state.tree.as_ref()?.wants_step));
    let is_watched =
        terms(chart, immediates.flat_map(|it| &it.gates).map(|gate| gate.1).chain(steps));
    let (is_written, mut roles) = (slice::written(chart), vec![None; chart.cells.len()]);
    chart
        .variables
        .iter()
        .filter(|it| it.shared.is_none())
        .for_each(|it| roles[it.place.cell.index()] = Some(it.role));
    let (mut traits, mut is_coin, mut coins) = (Vec::<Traits>::new(), Vec::new(), Vec::new());
    for index in 0..chart.exprs.nodes.len() {
        let node = &chart.exprs.nodes[index];
        let (is_foreign, can_change) = match node.op {
            Op::Load(Place { cell, .. }) => match (roles[cell.index()], &chart.cell(cell).fact) {
                (Some(Role::Param), _) => (false, is_written[cell.index()]),
                (Some(Role::Input), _) => (true, is_written[cell.index()]),
                (_, Fact::Succeeded | Fact::Failed) => {
                    let owner = chart.state(chart.cell(cell).owner.state(chart));
                    (focus == Focus::Narrow && owner.tree.is_some(), true)
                }
                // Whether a bot gets a token is up to the others. Whether it holds one stays exact, or it could be evicted in circles.
                (_, Fact::Claim(_)) => {
                    (chart.claims.iter().all(|it| it.is_held.cell != cell), true)
                }
                (_, fact) => (
                    matches!(
                        fact,
                        Fact::Variable(..) | Fact::Found(..) | Fact::Count(..) | Fact::Argument(_)
                    ),
                    true,
                ),
            },
            Op::Free(..) | Op::Ticket(..) => (true, true),
            Op::Active(state) => (!near_states[state.index()], true),
            Op::Ask(..) | Op::Call(..) | Op::Peer(..) | Op::Exists(_) => (true, false),
            Op::Const(_)
            | Op::Myself
            | Op::Not(_)
            | Op::All(_)
            | Op::Any(_)
            | Op::Compare(..)
            | Op::Select(..) => (false, false),
            Op::Unary(..) | Op::Binary(..) | Op::Ternary(..) | Op::Curve(..) => (false, false),
            _ => (false, true),
        };
        let parts = || node.op.parts().map(|part| part.0 as usize);
        let own = Traits {
            is_foreign: !is_named[index]
                && (is_foreign || parts().any(|part| traits[part].is_foreign)),
            can_change: can_change || parts().any(|part| traits[part].can_change),
        };
        let is_whole = match node.op {
            Op::Not(_) | Op::All(_) | Op::Any(_) => parts().all(|part| is_coin[part]),
            Op::Load(_)
            | Op::Active(_)
            | Op::Compare(..)
            | Op::Free(..)
            | Op::Ask(..)
            | Op::Call(..)
            | Op::Peer(..)
            | Op::Exists(_) => true,
            _ => false,
        };
        is_coin.push(
            node.shape == Shape::Bool
                && is_whole
                && own.is_foreign
                && !(own.can_change && is_watched[index] && focus == Focus::Wide),
        );
        traits.push(own);
        // A negation stays one, so that a guard and its opposite fall together.
        if is_coin[index] && !matches!(node.op, Op::Not(_)) {
            let (place, root) = (
                Place { cell: CellId(chart.cells.len() as u32), shape: Shape::Bool },
                StateIndex::ROOT,
            );
            let (fact, initial) = (Fact::Variable(0, String::new()), Raw::default());
            chart.cells.push(Cell {
                owner: root.into(),
                fact,
                source: 0,
                live_in: root,
                place,
                initial,
            });
            chart.exprs.nodes[index].op = Op::Load(place);
            coins.push(Coin { place, is_steady: !own.can_change });
        }
    }
    coins
}

/// By expression: whether it is a part of one of `roots`.
fn terms(chart: &Chart, roots: impl Iterator<Item = ExprId>) -> Vec<bool> {
    let mut is_part = vec![false; chart.exprs.nodes.len()];
    roots.for_each(|root| is_part[root.0 as usize] = true);
    for (index, node) in chart.exprs.nodes.iter().enumerate().rev() {
        if is_part[index] {
            node.op.parts().for_each(|part| is_part[part.0 as usize] = true);
        }
    }
    is_part
}
