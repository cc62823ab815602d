//! What the compiled engine's models of other libraries call.

use core::borrow::Borrow;

/// The hash of a map's key, or of what it is looked up by.
#[cfg(feature = "std")]
pub fn hash_key<Q: core::hash::Hash + ?Sized>(key: &Q) -> u64 {
    use core::hash::{BuildHasher, BuildHasherDefault};
    BuildHasherDefault::<std::hash::DefaultHasher>::new().hash_one(key)
}

#[inline]
pub fn same_key<K: Borrow<Q>, Q: Eq + ?Sized>(key: &K, query: &Q) -> bool {
    key.borrow() == query
}

/// The sign of the comparison.
#[inline]
pub fn compare_keys<K: Borrow<Q>, Q: Ord + ?Sized>(key: &K, query: &Q) -> i32 {
    key.borrow().cmp(query) as i32
}

const SCATTERED: &str = "a compiled derivative cannot read an owned ndarray array with gaps or a negative stride; \
    copy it with `as_standard_layout().into_owned()`, or add `engine = lifted`";

/// The elements of an array, in the order of memory.
#[inline(always)]
pub fn packed<T>(elements: Option<T>) -> T {
    elements.expect(SCATTERED)
}

#[inline(always)]
pub fn strides<const N: usize>(strides: &[isize]) -> [usize; N] {
    core::array::from_fn(|axis| usize::try_from(strides[axis]).expect(SCATTERED))
}
