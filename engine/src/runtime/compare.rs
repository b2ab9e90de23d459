//! Compares columns with each other or with constants: lane by lane for a few bots, and by a kernel for many.

use super::kernels::{Side, Wanted};
use super::{Block, Kernels, Mask, Run, Size, vectorised};
use crate::program::{Operand, WideTest, WordTest};

/// A comparison of the elements of one size.
pub(super) trait Test: Copy {
    type Element: Copy;

    fn columns(block: &Block) -> &[Self::Element];
    fn holds(self, left: Self::Element, right: Self::Element) -> bool;
    fn run(self, kernels: Kernels, sides: [Side<Self::Element>; 2], wanted: Wanted);
}

macro_rules! test {
    ($test:ty, $element:ty, $columns:ident, $kernel:ident) => {
        impl Test for $test {
            type Element = $element;

            #[inline(always)]
            fn columns(block: &Block) -> &[$element] {
                &block.$columns
            }

            #[inline(always)]
            fn holds(self, left: $element, right: $element) -> bool {
                <$test>::holds(self, left, right)
            }

            #[inline(always)]
            fn run(self, kernels: Kernels, [left, right]: [Side<$element>; 2], wanted: Wanted) {
                kernels.$kernel(self, left, right, wanted.0, wanted.1);
            }
        }
    };
}

test!(WordTest, u32, words, compare_words);
test!(WideTest, u64, wides, compare_wides);

impl<S: Size> Run<'_, S> {
    /// Whether the time in the wide column lies at least `wait` ago. Bits outside `lanes` mean nothing.
    #[inline(always)]
    pub(super) fn passed(&mut self, column: usize, wait: i64, lanes: &Mask<S>) -> Mask<S> {
        let bound = Operand::Constant((self.moment.now - wait + 1) as u64);
        self.compare(WideTest::Less, [Operand::Column(column), bound], lanes)
    }

    /// The results for `lanes`. The other bits mean nothing.
    #[inline]
    pub(super) fn compare<T: Test>(
        &mut self,
        test: T,
        sides: [Operand<T::Element>; 2],
        lanes: &Mask<S>,
    ) -> Mask<S> {
        vectorised!({
            let (columns, stride) = (T::columns(self.block), self.column(0).len());
            let element = |side, lane| match side {
                Operand::Column(column) => columns[column * stride + lane],
                Operand::Constant(constant) => constant,
            };
            let holds = |lane: usize| test.holds(element(sides[0], lane), element(sides[1], lane));
            let mut truth = Mask::EMPTY;
            if S::LANES == 1 {
                return truth.flipped(holds(0));
            }
            let filled = lanes.filled();
            if lanes.count() <= 2 * filled.count_ones() as usize {
                lanes.visit(|lane| truth.insert_if(lane, holds(lane)));
                return truth;
            }
            let (kernels, wanted) = (self.moment.kernels, (truth.words_mut(), filled));
            let mut chunks = |column: usize| {
                self.ahead.note::<T::Element>(column);
                columns[column * stride..][..stride].as_chunks().0
            };
            match sides {
                [Operand::Column(a), Operand::Column(b)] => {
                    test.run(kernels, [chunks(a), chunks(b)], wanted)
                }
                [Operand::Column(a), Operand::Constant(b)] => {
                    test.run(kernels, [chunks(a), &[[b; 64]]], wanted)
                }
                [Operand::Constant(a), Operand::Column(b)] => {
                    test.run(kernels, [&[[a; 64]], chunks(b)], wanted)
                }
                [Operand::Constant(a), Operand::Constant(b)] => {
                    return Mask::EMPTY.flipped(test.holds(a, b));
                }
            }
            truth
        })
    }
}
