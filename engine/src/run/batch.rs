//! Calls of the game's functions, and the items of queries, for many bots in one loop.

use std::cell::Cell;

use super::{Bits, Block, Context, Replies, Supplier, lanes_of};
use crate::base::limits;
use crate::compile::chart::{Raw, Shape};
use crate::program::{Batch, Column};

thread_local! {
    /// A call takes it out, since the game's function may run another crowd.
    static VALUES: Cell<Replies> = Cell::default();
}

/// The lanes count from `first`.
#[inline(never)]
pub(super) fn run(
    context: &Context,
    block: &mut Block,
    batch: &Batch,
    first: usize,
    lanes: &[u64],
) {
    match *batch {
        Batch::Call { function, ref args, to } => {
            let mut replies = VALUES.take();
            context.supply(block, Supplier::Function(function), (args, first), lanes, &mut replies);
            for (lane, words) in lanes_of(lanes).zip(replies.each()) {
                let raw = if words.is_empty() {
                    Raw::default()
                } else {
                    Raw::from_words(to.shape, words)
                };
                block.put(to, first + lane, raw);
            }
            VALUES.set(replies);
        }
        Batch::List { query, ref args, start, end, kept } => {
            list(context, block, query, (args, first), lanes, [start, end, kept])
        }
        Batch::Item { at, ref fields, is_pick } => {
            fields.iter().for_each(|&field| load(block, at, field, first, lanes));
            #[cfg(feature = "debug")]
            if is_pick && context.moment.watched == Some(block.first_slot + first) && lanes == [1] {
                block.record_pick(block.words[block.at(at, first)] as usize);
            }
            let _ = is_pick;
        }
    }
}

fn list(
    context: &Context,
    block: &mut Block,
    index: usize,
    (args, first): (&[Column], usize),
    lanes: &[u64],
    columns: [u32; 3],
) {
    let (chart, layout) = (&context.program.chart, &context.program.layout);
    let (query, mut items) = (&chart.queries[index], std::mem::take(&mut block.scratch.items));
    context.supply(block, Supplier::List(query.list), (args, first), lanes, &mut items);
    let (list, found) = (&chart.lists[query.list], layout.flag(query.cells.found));
    let (width, identity, mut start) = (list.width(), layout[query.cells.pick[0]], 0);
    for (lane, &(end, is_cut)) in lanes_of(lanes).map(|lane| first + lane).zip(&items.ends) {
        let own = &items.words[start as usize..end as usize];
        let kept = block
            .bit(found, lane)
            .then(|| find(own, width, identity.shape, block.get(identity, lane)));
        let kept = kept.flatten().map_or(u32::MAX, |place| start + (place * width) as u32);
        for (column, word) in columns.into_iter().zip([start, end, kept]) {
            let at = block.at(column, lane);
            block.words[at] = word;
        }
        if is_cut {
            let message = || {
                format!(
                    "`{}` has more than {} items; the rest were dropped",
                    list.name,
                    limits::ITEMS
                )
            };
            block.output.fault_once(lane, list.digest, message);
        }
        #[cfg(feature = "debug")]
        if context.moment.watched == Some(block.first_slot + lane) {
            block.record_query(index, lane, own);
        }
        start = end;
    }
    block.scratch.items = items;
}

/// The index of the first item whose first field is `wanted`.
#[inline]
fn find(items: &[u32], width: usize, shape: Shape, Raw(wanted): Raw) -> Option<usize> {
    let mut items = items.chunks_exact(width);
    let is_same = |(a, b): (&u32, &u32)| a == b || f32::from_bits(*a) == f32::from_bits(*b);
    match shape {
        Shape::Float | Shape::Vec3 => {
            items.position(|item| item[..shape.words()].iter().zip(&wanted).all(is_same))
        }
        Shape::Bool | Shape::Int => items.position(|item| item[0] == wanted[0]),
        _ => items.position(|item| item[..2] == wanted[..2]),
    }
}

fn load(block: &mut Block, at: u32, (offset, to): (u32, Column), first: usize, lanes: &[u64]) {
    let (at, start) = (block.at(at, first), block.at(to.index, first));
    if to.shape == Shape::Bool {
        for lane in lanes_of(lanes) {
            let truth = block.scratch.items.words[(block.words[at + lane] + offset) as usize] != 0;
            block.set_bit(to.plane(), first + lane, truth);
        }
        return;
    }
    let Block { words, wides, scratch, stride, .. } = block;
    let (words, wides, items) =
        (&mut **words, &mut **wides, &scratch.items.words[offset as usize..]);
    if matches!(to.shape, Shape::Entity | Shape::Text) {
        return each_lane(lanes, |lane| {
            let place = words[at + lane] as usize;
            wides[start + lane] = i64::from(items[place]) | i64::from(items[place + 1]) << 32;
        });
    }
    for part in 0..to.shape.words() {
        let (start, items) = (start + part * *stride, &items[part..]);
        each_lane(lanes, |lane| words[start + lane] = items[words[at + lane] as usize]);
    }
}

/// A full word goes in a plain loop.
#[inline(always)]
fn each_lane(lanes: &[u64], mut visit: impl FnMut(usize)) {
    for (first, &word) in (0..).step_by(64).zip(lanes) {
        match word {
            u64::MAX => (first..first + 64).for_each(&mut visit),
            _ => Bits(word).for_each(|bit| visit(first + bit)),
        }
    }
}
