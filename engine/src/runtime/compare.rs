//! Narrows masks by comparing columns: lane by lane for a few bots, and by a kernel for many.

use super::kernels::{Side, Test};
use super::{Kernels, Mask, Run, Size};
use crate::program::{Comparison, Operand, WideTest, WordTest};

/// Each of these keeps in `lanes`, which is not empty, those for which it is true, and tells whether any is left.
impl<S: Size> Run<'_, S> {
    /// Whether the stamp in that column lies at least `wait` ago.
    #[inline(always)]
    pub(super) fn aged(
        &mut self,
        column: usize,
        wait: i64,
        is_negated: bool,
        lanes: &mut Mask<S>,
    ) -> bool {
        let (stamps, time) = (&self.block.stamps, self.moment.now - wait);
        if !lanes.is_spread(self.block.lanes / 4) {
            return lanes.retain(|lane| (stamps.get(column, lane) <= time) != is_negated);
        }
        stamps.at_or_before(column, time, self.moment.kernels, &mut self.scratch.truth);
        lanes.keep(&self.scratch.truth, is_negated)
    }

    /// Whether the time in that wide column lies at least `wait` ago.
    #[inline(always)]
    pub(super) fn passed(
        &mut self,
        column: usize,
        wait: i64,
        is_negated: bool,
        lanes: &mut Mask<S>,
    ) -> bool {
        let sides = [
            Operand::Column(column as u32),
            Operand::Constant((self.moment.now - wait + 1) as u64),
        ];
        self.compare_wides(
            &Comparison { test: WideTest::Less, sides, is_negated: false },
            is_negated,
            lanes,
        )
    }

    #[inline(always)]
    pub(super) fn compare_words(
        &mut self,
        comparison: &Comparison<WordTest, u32>,
        is_negated: bool,
        lanes: &mut Mask<S>,
    ) -> bool {
        let sides = sides(comparison.sides, &self.block.words, self.stride());
        let (stride, is_negated) = (self.stride(), is_negated != comparison.is_negated);
        compare(
            comparison.test,
            sides,
            is_negated,
            lanes,
            (stride, self.moment.kernels, &mut self.scratch.truth),
        )
    }

    #[inline(always)]
    pub(super) fn compare_wides(
        &mut self,
        comparison: &Comparison<WideTest, u64>,
        is_negated: bool,
        lanes: &mut Mask<S>,
    ) -> bool {
        let sides = sides(comparison.sides, &self.block.wides, self.stride());
        let (stride, is_negated) = (self.stride(), is_negated != comparison.is_negated);
        compare(
            comparison.test,
            sides,
            is_negated,
            lanes,
            (stride, self.moment.kernels, &mut self.scratch.truth),
        )
    }
}

#[inline(always)]
fn compare<T: Test, S: Size>(
    test: T,
    [left, right]: [Side<T::Element>; 2],
    is_negated: bool,
    lanes: &mut Mask<S>,
    (stride, kernels, truth): (usize, Kernels, &mut Mask<S>),
) -> bool {
    if !lanes.is_spread(stride) {
        return lanes.retain(|lane| test.holds(left.at(lane), right.at(lane)) != is_negated);
    }
    test.compare(kernels, [left, right], truth.words_mut());
    lanes.keep(truth, is_negated)
}

#[inline(always)]
fn sides<T: Copy>(
    [left, right]: [Operand<T>; 2],
    columns: &[T],
    stride: usize,
) -> [Side<'_, T>; 2] {
    let side = |operand| match operand {
        Operand::Column(column) => Side::Column(&columns[column as usize * stride..][..stride]),
        Operand::Constant(constant) => Side::Constant(constant),
    };
    [side(left), side(right)]
}
