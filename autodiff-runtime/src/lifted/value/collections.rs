//! The forms of slices, vectors, deques and maps.

use super::fixed::{container, sequence};
use super::{
    Convert, Element, In, Inert, Lifted, Map, Mismatch, Native, Number, Shape, World, addresses,
    constant_key,
};
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

container! {
    [T] Vec<T> => Vec<T::Plain>;
    [T] VecDeque<T> => VecDeque<T::Plain>;
    [T; K: Inert] BTreeMap<K, T> => BTreeMap<K, T::Plain>;
    [T; K: Inert, S] HashMap<K, T, S> => HashMap<K, T::Plain, S>;
}

sequence!([] [D]: [D::In], Vec<In<D, B>>,
    |from, map| from.iter().map(|element| D::convert(element, map)).collect());
sequence!([] Vec<D>: Vec<D::In>, Vec<In<D, B>>,
    |from, map| {
        addresses::note(from.as_slice());
        <[D]>::convert(from, map)
    }, resize: truncate);
sequence!([] VecDeque<D>: VecDeque<D::In>, VecDeque<In<D, B>>,
    |from, map| from.iter().inspect(|element| addresses::note(*element)).map(|element| D::convert(element, map)).collect(), resize: truncate);

/// Puts the entries of a map in an order that depends on the keys alone.
fn by_hash<'a, K: Hash + 'a, V>(entries: impl Iterator<Item = (&'a K, V)>) -> Vec<(&'a K, V)> {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let mut hashed = Vec::from_iter(entries.map(|entry| (hasher.hash_one(entry.0), entry)));
    hashed.sort_unstable_by_key(|(hash, _)| *hash);
    assert!(
        hashed.windows(2).all(|pair| pair[0].0 != pair[1].0),
        "two keys of a `HashMap` have one hash, so their derivatives cannot be told apart: hash the \
         whole of `{}`, or use a `BTreeMap`",
        std::any::type_name::<K>()
    );
    Vec::from_iter(hashed.into_iter().map(|(_, entry)| entry))
}

/// The entries in an order of insertion that gives a map with the same hasher and capacity the same
/// order of iteration, on which the rounding of a sum depends.
///
/// The map's own order will do, except for keys that collisions have carried past the end of the
/// table. So it is tried from several starting points, to find one between two runs of collisions.
fn in_insertion_order<K: Hash + Eq, V, S: BuildHasher + Clone>(
    map: &HashMap<K, V, S>,
) -> Vec<(&K, &V)> {
    // After a removal no order may do.
    const TRIES: usize = 64;
    let mut entries = Vec::from_iter(map);
    let mut trial = HashSet::with_capacity_and_hasher(map.capacity(), map.hasher().clone());
    let stride = entries.len().div_ceil(TRIES);
    for _ in 0..TRIES.min(entries.len()) {
        trial.clear();
        trial.extend(entries.iter().map(|(key, _)| *key));
        if trial.iter().copied().eq(map.keys()) {
            break;
        }
        entries.rotate_left(stride);
    }
    entries
}

/// Makes a form of a map. Its keys are a form too, whose floats are constants.
macro_rules! map {
    ($map:ident<$($hasher:ident)?>, keys: [$($bounds:tt)*], $order:path, |$from:ident| $empty:expr, $entries:expr) => {
        impl<W: World, K, D: Shape<W, In: Sized> $(, $hasher: BuildHasher)?> Shape<W> for $map<K, D $(, $hasher)?>
        where
            K: Shape<W, In: Sized + $($bounds)*>,
        {
            type In = $map<K::In, D::In $(, $hasher)?>;

            fn walk(value: &Self::In, other: &Self::In, visit: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
                Mismatch::lengths(value.len(), other.len())?;
                for (key, value) in $order(value.iter()) {
                    K::visit(key, &mut |number| {
                        constant_key::<_, W::Engine>(number);
                    });
                    D::walk(value, other.get(key).ok_or(Mismatch::Keys)?, visit)?;
                }
                Ok(())
            }
            fn update(value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>) {
                for (_, value) in $order(value.iter_mut()) {
                    D::update(value, change);
                }
            }
        }

        impl<A: World, B: World, C, K, D $(, $hasher: BuildHasher + Clone)?> Convert<A, B, C> for $map<K, D $(, $hasher)?>
        where
            D: Element<A, B, C>,
            K: Element<A, B, C> + Shape<A, In: $($bounds)*> + Shape<B, In: $($bounds)*>,
        {
            type Owned = In<Self, B>;

            fn convert($from: &In<Self, A>, map: &impl Map<A, B, C>) -> In<Self, B> {
                let mut to = $empty;
                for (key, value) in $entries {
                    addresses::note(value);
                    to.insert(K::convert(key, &map.keys()), D::convert(value, map));
                }
                to
            }
            fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>) {
                if map.whole() {
                    *to = <Self as Convert<A, B, C>>::convert(from, map);
                    return;
                }
                for (key, from) in from {
                    let to = to.get_mut(&K::convert(key, &map.keys())).expect("the shapes were checked");
                    D::merge(from, to, map);
                }
            }
            fn merge_cells(from: &In<Self, A>, to: &In<Self, B>, map: &impl Map<A, B, C>) {
                for (key, from) in from {
                    D::merge_cells(from, &to[&K::convert(key, &map.keys())], map);
                }
            }
        }
    };
}

map!(BTreeMap<>, keys: [Ord], core::convert::identity, |from| BTreeMap::new(), from);
map!(HashMap<S>, keys: [Hash + Eq], by_hash,
    |from| HashMap::with_capacity_and_hasher(from.capacity(), from.hasher().clone()), in_insertion_order(from));

impl<W: World> Shape<W> for str {
    type In = str;

    fn walk(_: &str, _: &str, _: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
        Ok(())
    }
    fn update(_: &mut str, _: &mut impl FnMut(Number<W>) -> Number<W>) {}
}

/// For the names in a table such as `[(&str, f64); 3]`.
impl<A: World, B: World, C> Convert<A, B, C> for str {
    type Owned = Box<str>;

    fn convert(from: &str, _: &impl Map<A, B, C>) -> Box<str> {
        from.into()
    }
    fn merge(_: &str, _: &mut str, _: &impl Map<A, B, C>) {}
    fn merge_cells(_: &str, _: &str, _: &impl Map<A, B, C>) {}
}
