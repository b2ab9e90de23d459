//! The one hash that results and stored files depend on. It never changes.

use std::collections::HashMap;

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

/// Folds `value` into `hash`.
#[inline]
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    SplitMix64::seed_from_u64(hash ^ value).next_u64()
}

/// Folds `text` and its length into `hash`.
pub(crate) fn mix_text(hash: u64, text: &str) -> u64 {
    text.bytes().fold(mix(hash, text.len() as u64), |hash, byte| mix(hash, u64::from(byte)))
}

/// A map whose keys are a few numbers. Nothing may depend on its order.
pub(crate) type NumberMap<K, V> = HashMap<K, V, foldhash::fast::FixedState>;
