//! A bank's words, shared out among the things that recent frames have needed.
//!
//! The CPU back end reads the words where they lie, and the GPU mirrors the ranges that change.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use lru::LruCache;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

/// Offsets are multiples of this, and never 0, which stands for "nothing".
pub const ALIGN_WORDS: usize = 16;
/// What an entry with no words is reckoned to cost, so that those too are dropped in time.
const OVERHEAD_WORDS: usize = 64;

pub struct Store<K, V> {
    words: Vec<u32>,
    /// Lengths of unused stretches, by offset.
    gaps: BTreeMap<usize, usize>,
    entries: LruCache<K, Entry<V>, FxBuildHasher>,
    held_words: usize,
    budget_words: usize,
    round: u64,
    changed: Vec<Range<usize>>,
}

struct Entry<V> {
    span: Range<usize>,
    round: u64,
    value: V,
}

impl<K: Hash + Ord + Copy + Send + Sync, V: Send> Store<K, V> {
    pub fn new(budget_bytes: usize) -> Self {
        Self {
            words: vec![0; ALIGN_WORDS],
            gaps: BTreeMap::new(),
            entries: LruCache::unbounded_with_hasher(FxBuildHasher),
            held_words: 0,
            budget_words: budget_bytes / 4,
            round: 0,
            changed: Vec::new(),
        }
    }

    /// Lets go of what was required so far. What is required from now on stays, whatever the budget.
    pub fn next_round(&mut self) {
        self.round += 1;
        self.changed.clear();
    }

    pub fn clear(&mut self) {
        self.words.truncate(ALIGN_WORDS);
        self.gaps.clear();
        self.entries.clear();
        self.held_words = 0;
    }

    /// Keeps those of the keys that are here for this round, and returns the others, sorted.
    pub fn missing(&mut self, keys: impl IntoIterator<Item = K>) -> Vec<K> {
        let round = self.round;
        let absent = |key: &K| self.entries.get_mut(key).map(|entry| entry.round = round).is_none();
        let mut missing: Vec<K> = keys.into_iter().filter(absent).collect();
        missing.sort_unstable();
        missing.dedup();
        missing
    }

    /// Makes sure that every key is here, building in parallel.
    pub fn require(&mut self, keys: impl IntoIterator<Item = K>, build: impl Fn(K) -> (V, Vec<u32>) + Sync) {
        let missing = self.missing(keys);
        let store = Mutex::new(self);
        missing.into_par_iter().with_max_len(1).for_each(|key| {
            let (value, words) = build(key);
            store.lock().unwrap_or_else(PoisonError::into_inner).insert(key, value, &words);
        });
    }

    /// The offset and value of a key that was required in this round. The offset is 0 if it has no words.
    pub fn get(&self, key: &K) -> (u32, &V) {
        let entry = self.entries.peek(key).expect("the plan requires what it reads");
        (entry.span.start as u32, &entry.value)
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The words written in this round.
    pub fn changed(&self) -> &[Range<usize>] {
        &self.changed
    }

    fn insert(&mut self, key: K, value: V, words: &[u32]) {
        let length = words.len().next_multiple_of(ALIGN_WORDS);
        self.held_words += length + OVERHEAD_WORDS;
        while self.held_words > self.budget_words && self.drop_oldest() {}
        let start = if words.is_empty() { 0 } else { self.place(words, length) };
        self.entries.push(key, Entry { span: start..start + length, round: self.round, value });
    }

    fn place(&mut self, words: &[u32], length: usize) -> usize {
        let start = match self.gaps.iter().find(|gap| *gap.1 >= length).map(|(start, room)| (*start, *room)) {
            Some((start, room)) => {
                self.gaps.remove(&start);
                self.gaps.extend((room > length).then_some((start + length, room - length)));
                self.words[start..start + words.len()].copy_from_slice(words);
                start
            }
            None => {
                let start = self.words.len();
                // Reserved address space costs nothing until it is written, and saves copying as the bank grows.
                self.words.reserve(self.budget_words.min(1 << 26).saturating_sub(start));
                self.words.extend_from_slice(words);
                self.words.resize(start + length, 0);
                start
            }
        };
        match self.changed.last_mut() {
            Some(last) if last.end == start => last.end += length,
            _ => self.changed.push(start..start + length),
        }
        start
    }

    fn drop_oldest(&mut self) -> bool {
        if self.entries.peek_lru().is_none_or(|(_, entry)| entry.round == self.round) {
            return false;
        }
        let Some((_, Entry { mut span, .. })) = self.entries.pop_lru() else { return false };
        self.held_words -= span.len() + OVERHEAD_WORDS;
        if !span.is_empty() {
            span.end += self.gaps.remove(&span.end).unwrap_or(0);
            let before = self.gaps.range(..span.start).next_back();
            let start = before.filter(|(start, room)| *start + *room == span.start).map_or(span.start, |gap| *gap.0);
            self.gaps.insert(start, span.end - start);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_each_rounds_words_intact_and_reuses_the_rest() {
        let words_of = |key: u32| vec![key; (key as usize * 37) % 300];
        let mut store = Store::new(4 * 4000);
        for round in 0..200 {
            store.next_round();
            let keys = round * 3..round * 3 + 10;
            store.require(keys.clone(), |key| ((), words_of(key)));
            for key in keys {
                assert!(store.words()[store.get(&key).0 as usize..].starts_with(&words_of(key)));
            }
        }
        assert!(store.words().len() < 6000, "{}", store.words().len());
    }
}
