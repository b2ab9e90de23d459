//! Lists that start at a cache line, so that no vector is read from two.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

use crate::base::reuse::{bytes_of, clone_in_place};

/// Its length is rounded up to whole lines.
#[derive(Debug, Default)]
pub(crate) struct Aligned<T> {
    lines: Vec<CacheLine>,
    of: PhantomData<T>,
}

clone_in_place!(Aligned<T> { lines, of });

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

impl<T> Aligned<T> {
    /// Adds zeros until it has that length.
    pub(super) fn lengthen(&mut self, length: usize) {
        let lines =
            (length * size_of::<T>()).div_ceil(size_of::<CacheLine>()).max(self.lines.len());
        self.lines.reserve_exact(lines - self.lines.len());
        self.lines.resize(lines, CacheLine::zeroed());
    }

    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.lines)
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::must_cast_slice(&self.lines)
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::must_cast_slice_mut(&mut self.lines)
    }
}
