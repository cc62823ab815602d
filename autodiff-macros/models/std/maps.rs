//! What hash maps and ordered maps have in common.

/// No entry has this position.
pub const END: usize = u32::MAX as usize;

/// What both maps build from `find`, `add` and `take`. `find` gives an entry or `END`, and where to add one.
macro_rules! map {
    ($Map:ident, $Entry:ident, $Occupied:ident, $Vacant:ident, collects_last_key: $last:literal) => {
        impl<K, V> $Map<K, V> {
            pub fn len(&self) -> usize {
                self.keys.len()
            }
            pub fn is_empty(&self) -> bool {
                self.keys.is_empty()
            }
            pub fn contains_key<Q: ?Sized>(&self, key: &Q) -> bool {
                self.find(key).0 != END
            }
            pub fn get<Q: ?Sized>(&self, key: &Q) -> Option<&V> {
                self.values.get(self.find(key).0)
            }
            pub fn get_mut<Q: ?Sized>(&mut self, key: &Q) -> Option<&mut V> {
                let at = self.find(key).0;
                self.values.get_mut(at)
            }
            pub fn insert(&mut self, key: K, value: V) -> Option<V> {
                let (at, place) = self.find(&key);
                if at == END {
                    self.add(key, place, value);
                    None
                } else {
                    Some(std::mem::replace(&mut self.values[at], value))
                }
            }
            pub fn remove<Q: ?Sized>(&mut self, key: &Q) -> Option<V> {
                let at = self.find(key).0;
                if at == END { None } else { Some(self.take(at)) }
            }
            pub fn entry(&mut self, key: K) -> $Entry<'_, K, V> {
                let (at, place) = self.find(&key);
                if at == END {
                    $Entry::Vacant($Vacant {
                        map: self,
                        key,
                        place,
                    })
                } else {
                    $Entry::Occupied($Occupied { map: self, at })
                }
            }
        }

        pub enum $Entry<'a, K, V> {
            Occupied($Occupied<'a, K, V>),
            Vacant($Vacant<'a, K, V>),
        }
        pub struct $Occupied<'a, K, V> {
            map: &'a mut $Map<K, V>,
            at: usize,
        }
        pub struct $Vacant<'a, K, V> {
            map: &'a mut $Map<K, V>,
            key: K,
            place: usize,
        }

        impl<'a, K, V> $Entry<'a, K, V> {
            pub fn or_insert_with(self, value: impl FnOnce() -> V) -> &'a mut V {
                match self {
                    Self::Vacant(entry) => entry.insert(value()),
                    Self::Occupied(entry) => entry.into_mut(),
                }
            }
            pub fn or_insert(self, value: V) -> &'a mut V {
                self.or_insert_with(|| value)
            }
            pub fn or_default(self) -> &'a mut V {
                self.or_insert_with(V::default)
            }
            pub fn and_modify(mut self, change: impl FnOnce(&mut V)) -> Self {
                if let Self::Occupied(entry) = &mut self {
                    change(entry.get_mut());
                }
                self
            }
        }
        impl<'a, K, V> $Occupied<'a, K, V> {
            pub fn get(&self) -> &V {
                &self.map.values[self.at]
            }
            pub fn get_mut(&mut self) -> &mut V {
                &mut self.map.values[self.at]
            }
            pub fn into_mut(self) -> &'a mut V {
                &mut self.map.values[self.at]
            }
            pub fn remove(self) -> V {
                self.map.take(self.at)
            }
        }
        impl<'a, K, V> $Vacant<'a, K, V> {
            pub fn insert(self, value: V) -> &'a mut V {
                let at = self.map.add(self.key, self.place, value);
                &mut self.map.values[at]
            }
        }

        impl<K, V> Default for $Map<K, V> {
            fn default() -> Self {
                Self::new()
            }
        }
        impl<K, Q: ?Sized, V> Index<&Q> for $Map<K, V> {
            type Output = V;
            fn index(&self, key: &Q) -> &V {
                self.get(key).expect("no entry found for key")
            }
        }
        impl<K, V> Extend<(K, V)> for $Map<K, V> {
            fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
                for (key, value) in entries {
                    self.insert(key, value);
                }
            }
        }
        impl<K, V> FromIterator<(K, V)> for $Map<K, V> {
            fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
                let mut map = Self::new();
                for (key, value) in entries {
                    if $last {
                        map.remove(&key);
                    }
                    map.insert(key, value);
                }
                map
            }
        }
        impl<K, V, const N: usize> From<[(K, V); N]> for $Map<K, V> {
            fn from(entries: [(K, V); N]) -> Self {
                Self::from_iter(entries)
            }
        }
    };
}
