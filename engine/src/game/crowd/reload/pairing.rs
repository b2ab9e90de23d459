//! A one-to-one map between some of the items of two lists.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use similar::{Algorithm, DiffOp};

pub(super) struct Pairing {
    pub old_of: Vec<Option<usize>>,
    pub new_of: Vec<Option<usize>>,
}

impl Pairing {
    pub(super) fn new(old: usize, new: usize) -> Pairing {
        Pairing { old_of: vec![None; new], new_of: vec![None; old] }
    }

    /// It does nothing if either is taken.
    pub(super) fn pair(&mut self, old: usize, new: usize) {
        if self.new_of[old].is_none() && self.old_of[new].is_none() {
            (self.new_of[old], self.old_of[new]) = (Some(new), Some(old));
        }
    }

    /// Pairs the singles with equal keys, in order. Each index comes with its key.
    pub(super) fn pair_by<K: Hash + Eq>(
        &mut self,
        olds: impl Iterator<Item = (usize, K)>,
        news: impl Iterator<Item = (usize, K)>,
    ) {
        let mut singles = HashMap::<K, VecDeque<usize>>::new();
        for (old, key) in olds.filter(|(old, _)| self.new_of[*old].is_none()) {
            singles.entry(key).or_default().push_back(old);
        }
        for (new, key) in news {
            if self.old_of[new].is_none()
                && let Some(old) = singles.get_mut(&key).and_then(VecDeque::pop_front)
            {
                self.pair(old, new);
            }
        }
    }

    /// Pairs the singles with equal keys that a diff of the two lists lines up, between the pairs that there are.
    pub(super) fn line_up(&mut self, olds: &[(usize, u64)], news: &[(usize, u64)]) {
        let olds = olds.iter().map(|&(old, key)| (old, self.new_of[old].ok_or(key)));
        let news = news.iter().map(|&(new, key)| (new, self.old_of[new].map(|_| new).ok_or(key)));
        let lists: [Vec<_>; 2] = [olds.collect(), news.collect()];
        // A diff takes as long as the lists differ, so what only one has is left out.
        let [(olds, old_keys), (news, new_keys)] = [0, 1].map(|side| -> (Vec<_>, Vec<_>) {
            let others: HashSet<_> = lists[1 - side].iter().map(|it| it.1).collect();
            lists[side].iter().copied().filter(|it| others.contains(&it.1)).unzip()
        });
        for operation in similar::capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
            if let DiffOp::Equal { old_index, new_index, len } = operation {
                (0..len).for_each(|at| self.pair(olds[old_index + at], news[new_index + at]));
            }
        }
    }
}
