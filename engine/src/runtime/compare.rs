//! Narrows masks by comparing columns: lane by lane for a few bots, and by a kernel for many.

use super::kernels::{Side, Test};
use super::{Kernels, Mask, Run, Size};
use crate::program::{Operand, WideTest};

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
        let sides =
            [Operand::Column(column), Operand::Constant((self.moment.now - wait + 1) as u64)];
        let columns = Columns::new(
            &self.block.wides,
            self.stride(),
            self.moment.kernels,
            &mut self.scratch.truth,
        );
        columns.compare(WideTest::Less, sides, is_negated, lanes)
    }
}

/// All the columns of one size.
pub(super) struct Columns<'a, T, S: Size> {
    elements: &'a [T],
    stride: usize,
    kernels: Kernels,
    truth: &'a mut Mask<S>,
}

impl<'a, T: Copy, S: Size> Columns<'a, T, S> {
    #[inline(always)]
    pub(super) fn new(
        elements: &'a [T],
        stride: usize,
        kernels: Kernels,
        truth: &'a mut Mask<S>,
    ) -> Self {
        Columns { elements, stride, kernels, truth }
    }

    #[inline(always)]
    pub(super) fn compare(
        self,
        test: impl Test<Element = T>,
        [left, right]: [Operand<T>; 2],
        is_negated: bool,
        lanes: &mut Mask<S>,
    ) -> bool {
        let (left, right) = (self.side(left), self.side(right));
        if !lanes.is_spread(self.stride) {
            return lanes.retain(|lane| test.holds(left.at(lane), right.at(lane)) != is_negated);
        }
        test.compare(self.kernels, [left, right], self.truth.words_mut());
        lanes.keep(self.truth, is_negated)
    }

    #[inline(always)]
    fn side(&self, operand: Operand<T>) -> Side<'a, T> {
        match operand {
            Operand::Column(column) => {
                Side::Column(&self.elements[column * self.stride..][..self.stride])
            }
            Operand::Constant(constant) => Side::Constant(constant),
        }
    }
}
