//! Scratch arrays and tapes, whose memory each thread keeps from call to call.

use std::any::Any;
use std::cell::RefCell;
use std::mem::{swap, take};
use std::ops::{Deref, DerefMut};

thread_local! {
    /// For each element type `T`, a `Vec<Vec<T>>` of idle allocations.
    static POOLS: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Frees the memory that this thread's compiled derivatives have kept.
pub fn release() {
    let _ = POOLS.try_with(RefCell::take);
}

/// Gives nothing while the thread is shutting down.
fn with_pool<T: 'static, R>(f: impl FnOnce(&mut Vec<Vec<T>>) -> R) -> Option<R> {
    let reach = |pools: &RefCell<Vec<Box<dyn Any>>>| {
        let mut pools = pools.borrow_mut();
        if !pools.iter().any(|pool| pool.is::<Vec<Vec<T>>>()) {
            pools.push(Box::new(Vec::<Vec<T>>::new()));
        }
        pools.iter_mut().find_map(|pool| pool.downcast_mut()).map(f)
    };
    POOLS.try_with(reach).ok().flatten()
}

/// Buffers are dropped in the reverse of the order they were made in, so the next call of the
/// same derivative finds each allocation in its old role.
///
/// The out-of-line helpers take the vector by value. Its address then never escapes, and the
/// caller can keep the pointer and length in registers.
///
/// An `ALIGNED` one starts on a cache line, since a vector that straddles two takes twice as long.
#[derive(Default)]
pub struct Buffer<T: 'static, const ALIGNED: bool = true> {
    elements: Vec<T>,
    /// How many elements come before the first cache line.
    padding: usize,
}

/// An element of a buffer that holds several tapes side by side.
#[derive(Clone, Copy)]
pub struct Row<T, const N: usize>(pub [T; N]);

impl<T: Copy + Default, const N: usize> Default for Row<T, N> {
    fn default() -> Self {
        Row([T::default(); N])
    }
}

const CACHE_LINE: usize = 64;

/// Grows to `len` elements after the padding, which changes if they move.
#[cold]
#[inline(never)]
fn grown<T: Copy + Default, const ALIGNED: bool>(
    mut elements: Vec<T>,
    padding: usize,
    len: usize,
) -> (Vec<T>, usize) {
    let (used, spare) = (padding..elements.len(), CACHE_LINE / size_of::<T>());
    let more = len.saturating_add(if ALIGNED { spare } else { 0 }) - used.end;
    assert!(
        elements.try_reserve(more).is_ok(),
        "there is no memory for a derivative to keep {len} values: if it steps through time, use `checkpoint`"
    );
    let gap = elements.as_ptr().addr().wrapping_neg() % CACHE_LINE;
    let wanted = if ALIGNED { gap / size_of::<T>() } else { 0 };
    if wanted != padding {
        elements.resize(used.end.max(wanted + used.len()), T::default());
        elements.copy_within(used.clone(), wanted);
        elements.truncate(wanted + used.len());
    }
    elements.resize(wanted + len, T::default());
    (elements, wanted)
}

impl<T: Copy + Default, const ALIGNED: bool> Buffer<T, ALIGNED> {
    #[inline(always)]
    pub fn empty() -> Self {
        let mut buffer = Self::stale();
        buffer.elements.clear();
        buffer
    }

    /// A buffer that holds whatever its last user left, and so costs no clearing.
    #[inline(always)]
    pub fn stale() -> Self {
        #[inline(never)]
        fn idle<T: 'static>() -> Vec<T> {
            with_pool(Vec::pop).flatten().unwrap_or_default()
        }
        let (elements, padding) = (idle(), 0);
        Buffer { elements, padding }
    }

    #[inline(always)]
    pub fn grow_to(&mut self, len: usize) {
        if len > self.len() {
            (self.elements, self.padding) =
                grown::<T, ALIGNED>(take(&mut self.elements), self.padding, len);
        }
    }

    /// All the elements, after growing to `len`.
    #[cold]
    #[inline(never)]
    pub fn grown(&mut self, len: usize) -> &mut [T] {
        self.grow_to(len);
        self
    }

    /// Swaps the first `count` elements with those of `other`.
    #[inline(always)]
    pub fn exchange(&mut self, other: &mut Self, count: usize) {
        if self.len() == count && other.len() == count {
            swap(self, other);
        } else {
            self[..count].swap_with_slice(&mut other[..count]);
        }
    }
}

impl<T, const ALIGNED: bool> Deref for Buffer<T, ALIGNED> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.elements[if ALIGNED { self.padding } else { 0 }..]
    }
}

impl<T, const ALIGNED: bool> DerefMut for Buffer<T, ALIGNED> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.elements[if ALIGNED { self.padding } else { 0 }..]
    }
}

impl<T, const ALIGNED: bool> Drop for Buffer<T, ALIGNED> {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        fn give_back<T: 'static>(elements: Vec<T>) {
            if elements.capacity() > 0 {
                with_pool(|pool| pool.push(elements));
            }
        }
        give_back(take(&mut self.elements));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growing_keeps_the_elements_and_the_alignment() {
        let (mut buffer, mut others) = (Buffer::<f64>::empty(), Vec::new());
        for len in 1..300 {
            buffer.grow_to(len);
            assert_eq!((buffer.len(), buffer[len - 1]), (len, 0.0));
            assert_eq!(buffer.as_ptr().addr() % CACHE_LINE, 0);
            buffer[len - 1] = len as f64;
            assert!(
                buffer
                    .iter()
                    .zip(1..)
                    .all(|(it, want)| *it == f64::from(want))
            );
            // These keep the allocator from growing it in place.
            others.push(vec![0u8; len]);
        }
    }
}
