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
unsafe impl Plain for u8 {}
// SAFETY: likewise.
unsafe impl Plain for u32 {}
// SAFETY: likewise.
unsafe impl Plain for u64 {}
// SAFETY: likewise.
unsafe impl Plain for u128 {}
// SAFETY: an array adds no padding.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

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

    /// Its memory as elements of another type.
    #[inline(always)]
    pub(crate) fn view<V: Plain>(&self) -> &[V] {
        // SAFETY: the lines are initialised, are at least that long and are aligned for `V`, which is plain.
        unsafe { std::slice::from_raw_parts(self.lines.as_ptr().cast(), self.count::<V>()) }
    }

    #[inline(always)]
    pub(crate) fn view_mut<V: Plain>(&mut self) -> &mut [V] {
        // SAFETY: as in `view`.
        unsafe { std::slice::from_raw_parts_mut(self.lines.as_mut_ptr().cast(), self.count::<V>()) }
    }

    #[inline(always)]
    fn count<V>(&self) -> usize {
        if size_of::<V>() == size_of::<T>() {
            self.len
        } else {
            self.len * size_of::<T>() / size_of::<V>()
        }
    }

    /// Lengthens each of its columns from `old` to `new` elements.
    pub(crate) fn widen(&mut self, old: usize, new: usize) {
        let mut wider = Aligned::zeroed(self.len / old * new);
        wider
            .chunks_mut(new)
            .zip(self.chunks(old))
            .for_each(|(to, from)| to[..old].copy_from_slice(from));
        *self = wider;
    }

    /// One element of each of its columns of `lanes`.
    pub(crate) fn lane(&self, lanes: usize, lane: usize) -> Self {
        Aligned::collect(self.chunks(lanes).map(|column| column[lane]))
    }
}

impl<T: Plain> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.view()
    }
}

impl<T: Plain> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.view_mut()
    }
}
