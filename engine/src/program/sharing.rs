//! Which expressions are too large to write out at each use, and which are worked out only once in a step.

use std::ops::Range;

use super::{Columns, Plane};
use crate::compile::chart::{ExprId, Exprs, Op, Shape};

/// An expression of more operations than this becomes a routine.
const LARGEST_INLINED: usize = 48;

pub(crate) struct Sharing {
    traits: Vec<Traits>,
    /// Each memo has a plane here for whether it is known, and `memos` planes on one for its value.
    first_memo: u32,
    memos: u32,
}

#[derive(Clone, Default)]
pub(super) struct Traits {
    pub is_routine: bool,
    /// Whether it may ask the game.
    pub asks: bool,
    memo: Option<u32>,
    /// At least the memos that it may use.
    reach: Range<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Memo {
    pub known: Plane,
    pub value: Plane,
}

impl Sharing {
    /// Adds the planes of its memos to `columns`.
    pub(super) fn new(exprs: &Exprs, columns: &mut Columns) -> Sharing {
        let (nodes, mut sizes) = (&exprs.nodes, Vec::<usize>::new());
        let mut traits = vec![Traits::default(); nodes.len()];
        for (node, own) in nodes.iter().zip(&mut traits) {
            let size = 1 + node.op.parts().map(|part| sizes[part.0 as usize]).sum::<usize>();
            own.is_routine = size > LARGEST_INLINED;
            sizes.push(if own.is_routine { 1 } else { size });
        }
        // Conditions that each use the one before twice would otherwise take time that doubles with each.
        let (mut paths, mut has_memo) = (vec![0u8; nodes.len()], vec![false; nodes.len()]);
        for (index, node) in nodes.iter().enumerate().rev() {
            let is_shared =
                traits[index].is_routine && node.shape == Shape::Bool && paths[index] > 1;
            has_memo[index] = !node.draws && (is_shared || matches!(node.op, Op::Ask(..)));
            let own = if has_memo[index] { 1 } else { paths[index].max(1) };
            for part in node.op.parts().map(|part| part.0 as usize) {
                paths[part] = paths[part].saturating_add(own);
            }
        }
        let mut memos = 0;
        for (index, node) in nodes.iter().enumerate() {
            let memo = has_memo[index].then_some(memos);
            memos += u32::from(memo.is_some());
            let parts = || node.op.parts().map(|part| &traits[part.0 as usize]);
            let reach =
                hull(parts().map(|part| part.reach.clone()).chain(memo.map(|it| it..it + 1)));
            let asks =
                matches!(node.op, Op::Ask(..) | Op::Call(..)) || parts().any(|part| part.asks);
            traits[index] = Traits { asks, memo, reach, ..traits[index] };
        }
        let first_memo = columns.planes;
        columns.planes += 2 * memos;
        Sharing { traits, first_memo, memos }
    }

    pub(super) fn of(&self, id: ExprId) -> &Traits {
        &self.traits[id.0 as usize]
    }

    pub(super) fn memo(&self, id: ExprId) -> Option<Memo> {
        let known = self.first_memo + self.of(id).memo?;
        Some(Memo { known: Plane(known), value: Plane(known + self.memos) })
    }

    /// Each use of one of the game's conditions in `ids`, sorted. `None` if they may use other memos too.
    pub(super) fn plain_asks(&self, exprs: &Exprs, ids: &[ExprId]) -> Option<Vec<ExprId>> {
        let (mut waiting, mut asks) = (ids.to_vec(), Vec::new());
        while let Some(id) = waiting.pop() {
            match self.of(id) {
                Traits { reach, .. } if reach.is_empty() => continue,
                Traits { is_routine: true, .. } => return None,
                Traits { memo, .. } => asks.extend(memo.map(|_| id)),
            }
            waiting.extend(exprs[id].op.parts());
        }
        asks.sort_unstable();
        Some(asks)
    }

    /// The first plane and the number of planes that say which parts of `exprs` are known.
    pub(super) fn known_planes(&self, exprs: impl Iterator<Item = ExprId>) -> (Plane, u32) {
        let reach = hull(exprs.map(|id| self.of(id).reach.clone()));
        (Plane(self.first_memo + reach.start), reach.end - reach.start)
    }
}

fn hull(ranges: impl Iterator<Item = Range<u32>>) -> Range<u32> {
    let filled = ranges.filter(|range| !range.is_empty());
    filled.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}
