//! Columns that start on a cache line, so that no vector lies across two.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::reuse::{bytes_of, clone_in_place};

/// A type without padding, in which every pattern of bits is a value, and which is aligned to at most 64 bytes.
///
/// # Safety
/// All of that must be true.
pub(crate) unsafe trait Plain: Copy + 'static {}

// SAFETY: they are whole numbers.
unsafe impl Plain for u32 {}
// SAFETY: likewise.
unsafe impl Plain for u64 {}

#[derive(Debug)]
pub(crate) struct Aligned<T> {
    lines: Vec<Line>,
    len: usize,
    element: PhantomData<T>,
}

clone_in_place!(Aligned<T> { lines, len, element });

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Line([u8; 64]);

impl<T: Plain> Aligned<T> {
    pub(crate) fn zeroed(len: usize) -> Self {
        Aligned {
            lines: vec![Line([0; 64]); (len * size_of::<T>()).div_ceil(64)],
            len,
            element: PhantomData,
        }
    }

    pub(crate) fn collect(elements: impl ExactSizeIterator<Item = T>) -> Self {
        let mut aligned = Aligned::zeroed(elements.len());
        aligned.iter_mut().zip(elements).for_each(|(place, element)| *place = element);
        aligned
    }

    pub(crate) fn bytes(&self) -> usize {
        bytes_of(&self.lines)
    }
}

impl<T: Plain> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the lines are initialised, hold `len` elements and are aligned for them, and `T` is plain.
        unsafe { std::slice::from_raw_parts(self.lines.as_ptr().cast(), self.len) }
    }
}

impl<T: Plain> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.lines.as_mut_ptr().cast(), self.len) }
    }
}
