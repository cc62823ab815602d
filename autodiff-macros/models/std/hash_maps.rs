//! Hash maps and sets, by chaining. They iterate in the order of insertion, which is one that std may have too.

use super::maps::END;
use crate::intrinsics::{as_key, hash_key, same_key};
use std::ops::Index;

#[derive(Clone)]
pub struct HashMap<K, V> {
    keys: Vec<K>,
    values: Vec<V>,
    hashes: Vec<usize>,
    /// The first entry of each bucket, and the next of each entry. The number of buckets is a power of two.
    heads: Vec<usize>,
    links: Vec<usize>,
}

impl<K, V> HashMap<K, V> {
    pub fn new() -> Self {
        Self {
            keys: Vec::new(),
            values: Vec::new(),
            hashes: Vec::new(),
            heads: vec![END; 8],
            links: Vec::new(),
        }
    }
    pub fn with_capacity(_: usize) -> Self {
        Self::new()
    }
    pub fn clear(&mut self) {
        self.keys.clear();
        self.values.clear();
        self.hashes.clear();
        self.links.clear();
        self.heads.fill(END);
    }
    /// The entry that has the key, or `END`, and the key's hash.
    fn find<Q: ?Sized>(&self, key: &Q) -> (usize, usize) {
        let key = as_key(&self.keys, key);
        let hash = hash_key(key) as usize;
        let mut at = self.heads[hash & (self.heads.len() - 1)];
        while at != END && !(self.hashes[at] == hash && same_key(&self.keys[at], key)) {
            at = self.links[at];
        }
        (at, hash)
    }
    fn link(&mut self, at: usize) {
        let bucket = self.hashes[at] & (self.heads.len() - 1);
        self.links[at] = std::mem::replace(&mut self.heads[bucket], at);
    }
    fn unlink(&mut self, at: usize) {
        let bucket = self.hashes[at] & (self.heads.len() - 1);
        let mut before = self.heads[bucket];
        if before == at {
            self.heads[bucket] = self.links[at];
        } else {
            while self.links[before] != at {
                before = self.links[before];
            }
            self.links[before] = self.links[at];
        }
    }
    fn add(&mut self, key: K, hash: usize, value: V) -> usize {
        let (at, buckets) = (self.len(), self.heads.len());
        self.keys.push(key);
        self.values.push(value);
        self.hashes.push(hash);
        self.links.push(END);
        if at == buckets {
            self.heads = vec![END; 2 * buckets];
        }
        for entry in if at == buckets { 0 } else { at }..=at {
            self.link(entry);
        }
        at
    }
    fn take(&mut self, at: usize) -> V {
        let last = self.len() - 1;
        self.unlink(at);
        if at != last {
            self.unlink(last);
            self.hashes[at] = self.hashes[last];
            self.link(at);
        }
        self.hashes.truncate(last);
        self.links.truncate(last);
        self.keys.swap_remove(at);
        self.values.swap_remove(at)
    }
    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.keys.iter()
    }
    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.values.iter()
    }
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.values.iter_mut()
    }
    pub fn into_values(self) -> impl Iterator<Item = V> {
        self.values.into_iter()
    }
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.keys.iter().zip(&self.values)
    }
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        self.keys.iter().zip(&mut self.values)
    }
}

map!(HashMap, Entry, OccupiedEntry, VacantEntry, collects_last_key: false);

#[derive(Clone)]
pub struct HashSet<K> {
    map: HashMap<K, ()>,
}

impl<K> HashSet<K> {
    pub fn new() -> Self {
        Self {
            map: HashMap::new(),
        }
    }
    pub fn len(&self) -> usize {
        self.map.len()
    }
    pub fn is_empty(&self) -> bool {
        self.map.is_empty()
    }
    pub fn insert(&mut self, key: K) -> bool {
        self.map.insert(key, ()).is_none()
    }
    pub fn contains<Q: ?Sized>(&self, key: &Q) -> bool {
        self.map.contains_key(key)
    }
    pub fn remove<Q: ?Sized>(&mut self, key: &Q) -> bool {
        self.map.remove(key).is_some()
    }
    pub fn iter(&self) -> impl Iterator<Item = &K> {
        self.map.keys()
    }
}

impl<K> Default for HashSet<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K> FromIterator<K> for HashSet<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut set = Self::new();
        for key in keys {
            set.insert(key);
        }
        set
    }
}
