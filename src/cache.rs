//! A thread-safe cache of pure functions' results, with a memory budget.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use lru::LruCache;
use rustc_hash::FxBuildHasher;

/// What a cached value costs to keep.
pub trait Weigh {
    fn bytes(&self) -> usize;
}

pub struct Cache<K, V> {
    budget_bytes: usize,
    state: Mutex<State<K, V>>,
}

struct State<K, V> {
    slots: LruCache<K, Slot<V>, FxBuildHasher>,
    held_bytes: usize,
}

struct Slot<V> {
    value: Arc<OnceLock<Arc<V>>>,
    bytes: usize,
}

impl<K: Hash + Eq + Clone, V: Weigh> Cache<K, V> {
    pub fn new(budget_bytes: usize) -> Self {
        let state = State { slots: LruCache::unbounded_with_hasher(FxBuildHasher), held_bytes: 0 };
        Self { budget_bytes, state: Mutex::new(state) }
    }

    /// The value for `key`, built at most once while it is held; other callers wait for it.
    ///
    /// `build` must not use rayon: a waiting worker steals tasks, and one that asks for this key would deadlock.
    pub fn get(&self, key: K, build: impl FnOnce() -> V) -> Arc<V> {
        let cell = {
            let mut state = self.lock();
            let slot = state.slots.get_or_insert(key.clone(), || Slot { value: Arc::default(), bytes: 0 });
            if let Some(value) = slot.value.get() {
                return value.clone();
            }
            slot.value.clone()
        };
        let value = cell.get_or_init(|| Arc::new(build())).clone();
        self.charge(&key, value.bytes() + size_of::<(K, Slot<V>, V)>());
        value
    }

    fn charge(&self, key: &K, bytes: usize) {
        let state = &mut *self.lock();
        if let Some(slot) = state.slots.get_mut(key) {
            state.held_bytes = state.held_bytes - std::mem::replace(&mut slot.bytes, bytes) + bytes;
        }
        // The newest value stays even if it alone is over budget, or every use would build it again.
        while state.held_bytes > self.budget_bytes && state.slots.len() > 1 {
            state.held_bytes -= state.slots.pop_lru().map_or(0, |(_, slot)| slot.bytes);
        }
    }

    fn lock(&self) -> MutexGuard<'_, State<K, V>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Weigh for u8 {
        fn bytes(&self) -> usize {
            1000
        }
    }

    #[test]
    fn drops_the_least_recently_used_value_when_over_budget() {
        let cache = Cache::new(2500);
        for key in [1, 2, 1, 3] {
            cache.get(key, || key);
        }
        assert_eq!(*cache.get(1, || 0), 1);
        assert_eq!(*cache.get(2, || 0), 0);
    }
}
