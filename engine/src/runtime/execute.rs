//! Runs instructions, by whole columns where there are bots enough.

use super::{Kernels, Mask, Run, Size, vectorised};
use crate::program::{Instruction, Term};

/// From one lane in so many, it is quicker to write a whole column.
const DENSE: usize = 16;

impl<S: Size> Run<'_, S> {
    /// Runs `instructions` for `lanes`, which is not empty.
    #[inline(always)]
    pub(crate) fn execute(&mut self, instructions: &[Instruction], lanes: &Mask<S>) {
        for instruction in instructions {
            self.fetch_ahead();
            self.execute_one(instruction, lanes);
        }
    }

    fn execute_one(&mut self, instruction: &Instruction, lanes: &Mask<S>) {
        vectorised!({
            match *instruction {
                Instruction::Flag(plane, true) => self.plane_mut(plane).add(lanes),
                Instruction::Flag(plane, false) => _ = self.plane_mut(plane).remove(lanes),
                Instruction::Word(column, word) => {
                    let range = self.column(column);
                    fill(self.moment.kernels, &mut self.block.words[range], lanes, word);
                }
                Instruction::Wide(column, wide) => {
                    let (range, wide) =
                        (self.column(column), wide.unwrap_or(self.moment.now as u64));
                    fill(self.moment.kernels, &mut self.block.wides[range], lanes, wide);
                }
                // They saturate, in fewer vector instructions than `saturating_add`.
                Instruction::AddInt(column, change @ 0..) => {
                    self.update_words(column, lanes, move |old| {
                        ((old as i32).min(i32::MAX - change) + change) as u32
                    })
                }
                Instruction::AddInt(column, change) => {
                    self.update_words(column, lanes, move |old| {
                        ((old as i32).max(i32::MIN - change) + change) as u32
                    })
                }
                Instruction::AddFloat(column, change) => self.add_float(column, change, lanes),
                Instruction::AddDt(column, sign) => {
                    self.add_float(column, sign * self.moment.dt_seconds, lanes)
                }
                Instruction::CopyWords { to, from } => {
                    let columns = [self.column(to), self.column(from)];
                    copy(self.moment.kernels, &mut self.block.words, columns, lanes);
                }
                Instruction::CopyWides { to, from } => {
                    let columns = [self.column(to), self.column(from)];
                    copy(self.moment.kernels, &mut self.block.wides, columns, lanes);
                }
                Instruction::Decide(plane, term) => self.decide(plane, term, lanes),
                Instruction::Compute(place, value) => self.assign(place, value, lanes),
                Instruction::If(term, ref branches) => return self.branch(term, branches, lanes),
                Instruction::Effect(ref effect) => return self.cause(effect, lanes),
                Instruction::Run(index) => {
                    return self.execute(&self.program.procedures[index], lanes);
                }
                Instruction::Enter(node) => return self.enter_node(node, lanes),
                Instruction::Exit(node) => {
                    return self.exit_active(self.chart().state(node).subtree(), lanes);
                }
            }
            if self.is_ticking {
                self.touched.add(lanes);
            }
        })
    }

    #[inline(never)]
    fn decide(&mut self, plane: usize, term: Term, lanes: &Mask<S>) {
        vectorised!({
            let mut truth = *lanes;
            self.look_afresh();
            self.narrow(term, &mut truth);
            self.plane_mut(plane).remove(lanes);
            self.plane_mut(plane).add(&truth);
        })
    }

    #[inline(never)]
    fn branch(&mut self, term: Term, [then, otherwise]: &[Box<[Instruction]>; 2], lanes: &Mask<S>) {
        vectorised!({
            let mut truth = *lanes;
            self.look_afresh();
            if !self.narrow(term, &mut truth) {
                return self.execute(otherwise, lanes);
            }
            self.execute(then, &truth);
            let mut rest = *lanes;
            if !otherwise.is_empty() && rest.remove(&truth) {
                self.execute(otherwise, &rest);
            }
        })
    }

    #[inline(always)]
    fn add_float(&mut self, column: usize, change: f32, lanes: &Mask<S>) {
        self.update_words(column, lanes, move |old| (f32::from_bits(old) + change).to_bits());
    }

    #[inline(always)]
    fn update_words(&mut self, column: usize, lanes: &Mask<S>, change: impl Fn(u32) -> u32) {
        let range = self.column(column);
        let column = &mut self.block.words[range];
        if lanes.outnumbers(column.len() / DENSE) {
            return self.moment.kernels.update(column, lanes.words(), change);
        }
        lanes.visit(|lane| column[lane] = change(column[lane]));
    }
}

#[inline(always)]
pub(super) fn fill<T: Copy, S: Size>(
    kernels: Kernels,
    column: &mut [T],
    lanes: &Mask<S>,
    value: T,
) {
    if lanes.outnumbers(column.len() / DENSE) {
        return kernels.update(column, lanes.words(), move |_| value);
    }
    lanes.scatter(column, value);
}

#[inline(always)]
fn copy<T: Copy, S: Size>(
    kernels: Kernels,
    elements: &mut [T],
    columns: [std::ops::Range<usize>; 2],
    lanes: &Mask<S>,
) {
    match elements.get_disjoint_mut(columns) {
        Ok([to, from]) if lanes.outnumbers(to.len() / DENSE) => {
            kernels.copy(to, from, lanes.words())
        }
        Ok([to, from]) => lanes.cover(|lane| to[lane] = from[lane]),
        Err(_) => {}
    }
}
