//! A map whose entries stay where they were added, beside a sorted list of their positions.
//!
//! Adding a key in the middle moves only those integers, but it takes linear time.

use super::maps::END;
use crate::intrinsics::{as_key, compare_keys};
use std::ops::{Index, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

#[derive(Clone)]
pub struct BTreeMap<K, V> {
    keys: Vec<K>,
    values: Vec<V>,
    order: Vec<usize>,
}

impl<K, V> BTreeMap<K, V> {
    pub fn new() -> Self {
        Self {
            keys: Vec::new(),
            values: Vec::new(),
            order: Vec::new(),
        }
    }
    pub fn clear(&mut self) {
        self.keys.clear();
        self.values.clear();
        self.order.clear();
    }
    /// The entry that has the key, or `END`, and how many keys are less.
    fn find<Q: ?Sized>(&self, key: &Q) -> (usize, usize) {
        let key = as_key(&self.keys, key);
        match self
            .order
            .binary_search_by(|&at| compare_keys(&self.keys[at], key))
        {
            Ok(rank) => (self.order[rank], rank),
            Err(rank) => (END, rank),
        }
    }
    /// How many keys are less or equal.
    fn rank_after(&self, key: &K) -> usize {
        let (at, rank) = self.find(key);
        rank + usize::from(at != END)
    }
    fn add(&mut self, key: K, rank: usize, value: V) -> usize {
        let at = self.len();
        self.keys.push(key);
        self.values.push(value);
        self.order.insert(rank, at);
        at
    }
    fn take(&mut self, at: usize) -> V {
        let last = self.len() - 1;
        self.order.retain(|&other| other != at);
        for other in &mut self.order {
            *other = if *other == last { at } else { *other };
        }
        self.keys.swap_remove(at);
        self.values.swap_remove(at)
    }
    pub fn range(&self, keys: impl Span<K>) -> impl Iterator<Item = (&K, &V)> {
        let (start, end) = keys.ranks(self);
        self.order[start..end]
            .iter()
            .map(move |&at| (&self.keys[at], &self.values[at]))
    }
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.range(..)
    }
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        self.order
            .iter()
            .map(move |&at| (&self.keys[at], &mut self.values[at]))
    }
    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.iter().map(|entry| entry.0)
    }
    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|entry| entry.1)
    }
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.iter_mut().map(|entry| entry.1)
    }
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        let mut rank = 0usize;
        while rank < self.order.len() {
            let at = self.order[rank];
            if keep(&self.keys[at], &mut self.values[at]) {
                rank += 1;
            } else {
                self.take(at);
            }
        }
    }
    pub fn first_key_value(&self) -> Option<(&K, &V)> {
        self.iter().next()
    }
    pub fn last_key_value(&self) -> Option<(&K, &V)> {
        self.iter().next_back()
    }
}

map!(
    BTreeMap,
    OrderedEntry,
    OrderedOccupiedEntry,
    OrderedVacantEntry, collects_last_key: true);

/// A range of keys.
pub trait Span<K> {
    /// How many keys lie before it, and how many before its end.
    fn ranks<V>(self, map: &BTreeMap<K, V>) -> (usize, usize);
}

macro_rules! spans {
    ($($Range:ty, |$keys:pat_param, $map:ident| $ranks:expr;)*) => {$(
        impl<K> Span<K> for $Range {
            fn ranks<V>(self, $map: &BTreeMap<K, V>) -> (usize, usize) {
                let $keys = self;
                $ranks
            }
        }
    )*};
}

spans! {
    RangeFull, |_, map| (0, map.len());
    RangeFrom<K>, |keys, map| (map.find(&keys.start).1, map.len());
    RangeTo<K>, |keys, map| (0, map.find(&keys.end).1);
    RangeToInclusive<K>, |keys, map| (0, map.rank_after(&keys.end));
    Range<K>, |keys, map| (map.find(&keys.start).1, map.find(&keys.end).1);
    RangeInclusive<K>, |keys, map| (map.find(keys.start()).1, map.rank_after(keys.end()));
}
