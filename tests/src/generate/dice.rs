use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

/// A seeded source of choices.
pub struct Dice(SplitMix64);

impl Dice {
    /// Dice that depend on all of these numbers.
    pub fn new(seeds: &[u64]) -> Dice {
        let mix = |mixed: u64, seed: &u64| SplitMix64::seed_from_u64(mixed ^ seed).random();
        Dice(SplitMix64::seed_from_u64(seeds.iter().fold(0, mix)))
    }

    /// Any number.
    pub fn seed(&mut self) -> u64 {
        self.0.random()
    }

    /// A number from 0 up to, but without, `count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    /// True this often in a hundred.
    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    /// One of the items.
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// One of the items, if there are any.
    pub fn any<T: Clone>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| self.pick(&items))
    }
}
