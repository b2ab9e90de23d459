//! Narrows masks by comparing columns: lane by lane for a few bots, and by a kernel for many.

use super::kernels::{Side, Test};
use super::{Block, Mask, Moment, Run, Size};
use crate::program::{Comparison, Form, Operand, WideTest};

/// From one lane in so many, it is quicker to compare a whole column.
pub(super) const DENSE: usize = 112;

impl<S: Size> Run<'_, S> {
    /// Like [`Run::narrow`], for a comparison or a timer.
    #[inline(always)]
    pub(super) fn compare(&mut self, form: &Form, is_negated: bool, lanes: &mut Mask<S>) -> bool {
        let (block, now, stride) = (&*self.block, self.moment.now, self.stride());
        let is_negated = is_negated != form.is_negated();
        if lanes.outnumbers(stride / DENSE) {
            measure(form, block, self.moment, &mut self.scratch.truth);
            return lanes.keep(&self.scratch.truth, is_negated);
        }
        match *form {
            Form::Words(ref words) => by_lanes(words, &block.words, stride, is_negated, lanes),
            Form::Wides(ref wides) => by_lanes(wides, &block.wides, stride, is_negated, lanes),
            Form::Passed { column, wait } => {
                by_lanes(&at_or_before(column, now - wait), &block.wides, stride, is_negated, lanes)
            }
            Form::Aged { column, wait } => {
                lanes.retain(|lane| (block.stamps.get(column, lane) <= now - wait) != is_negated)
            }
            _ => unreachable!("it compares nothing"),
        }
    }
}

/// Writes to `truth` what the kernel of a comparison or a timer gives, which may be its [opposite](Form::is_negated).
#[inline(always)]
pub(super) fn measure<S: Size>(form: &Form, block: &Block, moment: &Moment, truth: &mut Mask<S>) {
    let Moment { now, kernels, .. } = *moment;
    match *form {
        Form::Words(ref it) => {
            it.test.compare(kernels, sides(it, &block.words, block.lanes), truth.words_mut())
        }
        Form::Wides(ref it) => {
            it.test.compare(kernels, sides(it, &block.wides, block.lanes), truth.words_mut())
        }
        Form::Passed { column, wait } => {
            let it = at_or_before(column, now - wait);
            it.test.compare(kernels, sides(&it, &block.wides, block.lanes), truth.words_mut())
        }
        Form::Aged { column, wait } => {
            block.stamps.at_or_before(column, now - wait, kernels, truth)
        }
        _ => unreachable!("it compares nothing"),
    }
}

#[inline(always)]
fn by_lanes<S: Size, T: Test>(
    comparison: &Comparison<T, T::Element>,
    columns: &[T::Element],
    stride: usize,
    is_negated: bool,
    lanes: &mut Mask<S>,
) -> bool {
    let (test, [left, right]) = (comparison.test, sides(comparison, columns, stride));
    lanes.retain(|lane| test.holds(left.at(lane), right.at(lane)) != is_negated)
}

#[inline(always)]
fn sides<'a, T, E: Copy>(
    comparison: &Comparison<T, E>,
    columns: &'a [E],
    stride: usize,
) -> [Side<'a, E>; 2] {
    let side = |operand| match operand {
        Operand::Column(column) => Side::Column(&columns[column as usize * stride..][..stride]),
        Operand::Constant(constant) => Side::Constant(constant),
    };
    [side(comparison.sides[0]), side(comparison.sides[1])]
}

#[inline(always)]
fn at_or_before(column: usize, time: i64) -> Comparison<WideTest, u64> {
    let sides = [Operand::Column(column as u32), Operand::Constant((time + 1) as u64)];
    Comparison { test: WideTest::Less, sides, is_negated: false }
}
