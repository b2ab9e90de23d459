//! Finds what was written into bots between their runs, by whatever call, and writes it in few bytes.
//!
//! Each value is stored as the change of its change, since inputs such as distances drift steadily.

use super::format::{folded, read_number, unfolded, write_number};
use crate::Text;
use crate::compile::chart::{Cell, CellId, Chart, Raw, Shape};
use crate::program::{Column, Program};
use crate::run::{BLOCK, Bits, Block};

/// The same on both sides, from one keyframe to the next.
#[derive(Default)]
pub(crate) struct Inputs {
    parts: Vec<Part>,
    /// Each slot with the bits that it has now. It is empty between calls.
    changed: Vec<(usize, u64)>,
}

/// A cell, or one part of a vector. Its lists are by slot.
struct Part {
    cell: CellId,
    column: Column,
    /// Only for writing: the bits after the bot's last run.
    last: Vec<u64>,
    steps: Vec<u32>,
}

/// The cells that the game, or the settling of tokens, can write.
fn cells(chart: &Chart) -> impl Iterator<Item = &Cell> {
    let variables =
        chart.variables.iter().flat_map(|it| [it.place].into_iter().chain(it.overridden));
    let granted = chart.claims.iter().flat_map(|claim| claim.granted_cells());
    variables.chain(granted).map(|place| chart.cell(place.cell))
}

impl Inputs {
    pub(crate) fn names(chart: &Chart) -> Vec<String> {
        cells(chart).map(|cell| cell.name(chart)).collect()
    }

    /// For writing.
    pub(crate) fn new(program: &Program) -> Inputs {
        Inputs::of(program, cells(&program.chart))
    }

    /// For reading what was written with those names.
    pub(crate) fn named(program: &Program, names: &[String]) -> Option<Inputs> {
        let chart = &program.chart;
        let known: std::collections::HashMap<_, _> =
            cells(chart).map(|it| (it.name(chart), it)).collect();
        let cells: Option<Vec<_>> = names.iter().map(|name| known.get(name).copied()).collect();
        Some(Inputs::of(program, cells?.into_iter()))
    }

    fn of<'a>(program: &Program, cells: impl Iterator<Item = &'a Cell>) -> Inputs {
        let parts = cells.flat_map(|cell| {
            let whole = program.layout[cell.place];
            let (is_vector, cell) = (whole.shape == Shape::Vec3, cell.place.cell);
            (0..if is_vector { 3 } else { 1 }).map(move |part| {
                let column = if is_vector { whole.part(part) } else { whole };
                Part { cell, column, last: Vec::new(), steps: Vec::new() }
            })
        });
        Inputs { parts: parts.collect(), changed: Vec::new() }
    }

    /// Starts afresh for a keyframe of the same machine.
    pub(crate) fn restart(&mut self) {
        self.parts.iter_mut().for_each(|part| part.steps.clear());
    }

    /// Notes the bots of `block` in these lanes as they are after a run.
    pub(crate) fn remember(&mut self, block: &Block, lanes: std::ops::Range<usize>) {
        for Part { column, last, .. } in &mut self.parts {
            last.resize(last.len().max(block.first_slot + block.lanes), 0);
            let last = &mut last[block.first_slot..];
            for_bits(block, *column, lanes.clone(), |lane, bits| last[lane] = bits);
        }
    }

    /// Writes what differs from that. Each part that has changed has its number, and then runs of slots with their values.
    pub(crate) fn write(
        &mut self,
        blocks: &[Block],
        out: &mut Vec<u8>,
        mut spell: impl FnMut(Text),
    ) {
        for (index, Part { column, last, steps, .. }) in self.parts.iter_mut().enumerate() {
            for block in blocks {
                for (word, &alive) in block.alive().iter().enumerate().filter(|it| *it.1 != 0) {
                    let (first, mut differs) = (word * 64, 0);
                    let (own, end) =
                        (&last[block.first_slot..], first + 64 - alive.leading_zeros() as usize);
                    for_bits(block, *column, first..end, |lane, bits| {
                        differs |= u64::from(own[lane] != bits) << (lane % 64)
                    });
                    let lanes = Bits(differs & alive).map(|bit| first + bit);
                    self.changed.extend(
                        lanes.map(|lane| {
                            (block.first_slot + lane, block.get(*column, lane).as_wide())
                        }),
                    );
                }
            }
            let Some(&(highest, _)) = self.changed.last() else { continue };
            steps.resize(steps.len().max(highest + 1), 0);
            write_number(out, index as u64);
            let mut next = 0;
            for run in self.changed.chunk_by(|a, b| a.0 + 1 == b.0) {
                write_number(out, run.len() as u64);
                write_number(out, (run[0].0 - next) as u64);
                next = run[0].0 + run.len();
                for &(slot, bits) in run {
                    let step = bits.wrapping_sub(std::mem::replace(&mut last[slot], bits));
                    match column.shape {
                        Shape::Bool => {}
                        Shape::Int | Shape::Float => {
                            let before = std::mem::replace(&mut steps[slot], step as u32);
                            write_number(
                                out,
                                folded(((step as u32).wrapping_sub(before) as i32).into()),
                            );
                        }
                        _ => write_number(out, folded(step as i64)),
                    }
                    if column.shape == Shape::Text {
                        spell(Text(bits));
                    }
                }
            }
            out.push(0);
            self.changed.clear();
        }
    }

    /// Makes the changes that `bytes` has, and tells of each cell and slot. `None` if they do not fit.
    pub(crate) fn read(
        &mut self,
        mut bytes: &[u8],
        blocks: &mut [Block],
        mut tell: impl FnMut(CellId, usize),
    ) -> Option<()> {
        let bytes = &mut bytes;
        let count = |bytes: &mut &[u8]| usize::try_from(read_number(bytes)?).ok();
        while !bytes.is_empty() {
            let (Part { cell, column, steps, .. }, mut next) =
                (self.parts.get_mut(count(bytes)?)?, 0_usize);
            while let length @ 1.. = count(bytes)? {
                let first = next.checked_add(count(bytes)?)?;
                next = first.checked_add(length)?;
                for slot in first..next {
                    let block = blocks.get_mut(slot / BLOCK)?;
                    let lane = block.lane_of(slot)?;
                    let old = block.get(*column, lane).as_wide();
                    let new = match column.shape {
                        Shape::Bool => old ^ 1,
                        Shape::Int | Shape::Float => {
                            steps.resize(steps.len().max(slot + 1), 0);
                            steps[slot] =
                                steps[slot].wrapping_add(unfolded(read_number(bytes)?) as u32);
                            (old as u32).wrapping_add(steps[slot]).into()
                        }
                        _ => old.wrapping_add(unfolded(read_number(bytes)?) as u64),
                    };
                    block.put(*column, lane, Raw::wide(new));
                    tell(*cell, slot);
                }
            }
        }
        Some(())
    }
}

#[inline(always)]
fn for_bits(
    block: &Block,
    column: Column,
    lanes: std::ops::Range<usize>,
    mut visit: impl FnMut(usize, u64),
) {
    let (start, length) = (block.at(column.index, lanes.start), lanes.len());
    match column.shape {
        Shape::Bool => lanes.for_each(|lane| visit(lane, block.bit(column.plane(), lane).into())),
        Shape::Int | Shape::Float => lanes
            .zip(&block.words[start..][..length])
            .for_each(|(lane, &it)| visit(lane, it.into())),
        _ => lanes
            .zip(&block.wides[start..][..length])
            .for_each(|(lane, &it)| visit(lane, it as u64)),
    }
}
