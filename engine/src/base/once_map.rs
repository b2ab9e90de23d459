//! A map that only grows, which threads share without a lock.

use std::sync::OnceLock;

const ROOT_BITS: u32 = 8;

/// Values by a 64-bit hash, in a digital search tree: the bits of a key choose the way down to it.
///
/// Reading never waits. Adding waits only for a thread that is filling the very same branch.
#[derive(Debug)]
pub struct OnceMap<V>([Branch<V>; 1 << ROOT_BITS]);

type Branch<V> = OnceLock<Box<Node<V>>>;

#[derive(Debug)]
struct Node<V> {
    key: u64,
    value: V,
    children: [Branch<V>; 2],
}

impl<V> Default for OnceMap<V> {
    fn default() -> Self {
        OnceMap([const { OnceLock::new() }; _])
    }
}

impl<V> OnceMap<V> {
    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: u64) -> Option<&V> {
        self.branch(key).get().filter(|node| node.key == key).map(|node| &node.value)
    }

    /// The value of `key`, which `make` gives if it has none yet.
    pub fn get_or_insert_with(&self, key: u64, make: impl Fn() -> V) -> &V {
        loop {
            let new = || Box::new(Node { key, value: make(), children: Default::default() });
            let node = self.branch(key).get_or_init(new);
            // Otherwise another thread has just filled that branch.
            if node.key == key {
                return &node.value;
            }
        }
    }

    /// The branch that holds `key`, or the empty one where it belongs.
    #[inline]
    fn branch(&self, key: u64) -> &Branch<V> {
        let (mut branch, mut way) = (&self.0[key as usize % self.0.len()], key >> ROOT_BITS);
        while let Some(node) = branch.get().filter(|node| node.key != key) {
            (branch, way) = (&node.children[way as usize & 1], way >> 1);
        }
        branch
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_add_the_same_keys_get_one_value_for_each() {
        let map = OnceMap::default();
        // They all start at one root, so the threads meet.
        let keys = || (0..2000_u64).map(|number| number << ROOT_BITS);
        let add = |thread: u8| -> Vec<(u64, u8)> {
            keys().map(|key| *map.get_or_insert_with(key, || (key, thread))).collect()
        };
        let seen = std::thread::scope(|scope| {
            [0, 1, 2, 3].map(|thread| scope.spawn(move || add(thread))).map(|it| it.join().unwrap())
        });
        assert!(seen.iter().all(|values| *values == seen[0]));
        assert!(keys().zip(&seen[0]).all(|(key, it)| it.0 == key && map.get(key) == Some(it)));
        assert_eq!(map.get(2000 << ROOT_BITS), None);
    }
}
