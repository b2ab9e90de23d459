//! Narrows masks by comparing columns: lane by lane for a few bots, and by a kernel for many.

use super::kernels::{Side, Test};
use super::{Block, Mask, Run, Size};
use crate::program::{Comparison, Operand, WideTest};

/// Like [`Run::narrow`], each of these keeps in `lanes` those for which it is true, and tells whether any is left.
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
        if !lanes.outnumbers(self.block.lanes / 128) {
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
        let comparison = Comparison { test: WideTest::Less, sides, is_negated: false };
        self.compare(&comparison, |block| &block.wides, is_negated, lanes)
    }

    /// Whether the comparison holds. `columns` gives those that its sides name.
    #[inline(always)]
    pub(super) fn compare<T: Test>(
        &mut self,
        comparison: &Comparison<T, T::Element>,
        columns: impl Fn(&Block) -> &[T::Element],
        is_negated: bool,
        lanes: &mut Mask<S>,
    ) -> bool {
        let (test, is_negated) = (comparison.test, is_negated != comparison.is_negated);
        let (columns, stride) = (columns(self.block), self.stride());
        let side = |operand| match operand {
            Operand::Column(column) => Side::Column(&columns[column as usize * stride..][..stride]),
            Operand::Constant(constant) => Side::Constant(constant),
        };
        let (left, right) = (side(comparison.sides[0]), side(comparison.sides[1]));
        if !lanes.outnumbers(stride / 96) {
            return lanes.retain(|lane| test.holds(left.at(lane), right.at(lane)) != is_negated);
        }
        test.compare(self.moment.kernels, [left, right], self.scratch.truth.words_mut());
        lanes.keep(&self.scratch.truth, is_negated)
    }
}
