//! Scratch arrays and tapes, whose memory each thread keeps from call to call.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::mem::{swap, take};
use std::ops::{Deref, DerefMut};

/// For each role, its idle allocations. There are several where derivatives have run inside each other.
type Pool<T> = Vec<Vec<Vec<T>>>;

thread_local! {
    /// The pool of each element type.
    static POOLS: RefCell<Vec<(TypeId, Box<dyn Any>)>> = const { RefCell::new(Vec::new()) };
}

/// Frees the memory that this thread's compiled derivatives have kept.
pub fn release() {
    let _ = POOLS.try_with(RefCell::take);
}

/// Gives nothing while the thread is shutting down.
fn with_idle<T: 'static, R>(role: u32, f: impl FnOnce(&mut Vec<Vec<T>>) -> R) -> Option<R> {
    let reach = |pools: &RefCell<Vec<(TypeId, Box<dyn Any>)>>| {
        let (mut pools, role) = (pools.borrow_mut(), role as usize);
        let known = pools.iter().position(|it| it.0 == TypeId::of::<T>());
        let position = known.unwrap_or_else(|| {
            pools.push((TypeId::of::<T>(), Box::new(Pool::<T>::new())));
            pools.len() - 1
        });
        let pool: &mut Pool<T> = pools[position].1.downcast_mut()?;
        if role >= pool.len() {
            pool.resize_with(role + 1, Vec::new);
        }
        Some(f(&mut pool[role]))
    };
    POOLS.try_with(reach).ok().flatten()
}

/// It takes an allocation from the pool when it first grows, so one on a path that does not run costs nothing.
///
/// The out-of-line helpers take the vector by value. Its address then never escapes, and the
/// caller can keep the pointer and length in registers.
///
/// An `ALIGNED` one starts on a cache line, since a vector that straddles two takes twice as long.
pub struct Buffer<T: 'static, const ALIGNED: bool = true> {
    elements: Vec<T>,
    /// How many elements come before the first cache line.
    padding: usize,
    origin: Origin,
}

#[derive(Clone, Copy)]
struct Origin {
    /// Its number in its derivative, by which the next call finds the same allocation.
    role: u32,
    /// Whether it may hold what its last user left, and so costs no clearing.
    is_stale: bool,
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

/// Grows to at least `len` elements after the padding, which changes if they move.
#[cold]
#[inline(never)]
fn grown<T: Copy + Default + 'static, const ALIGNED: bool>(
    mut elements: Vec<T>,
    padding: usize,
    origin: Origin,
    len: usize,
) -> (Vec<T>, usize) {
    if elements.capacity() == 0 {
        elements = with_idle(origin.role, Vec::pop)
            .flatten()
            .unwrap_or_default();
        if !origin.is_stale || ALIGNED {
            elements.clear();
        } else if elements.len() >= len {
            return (elements, 0);
        }
    }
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
    pub fn empty(role: u32) -> Self {
        let origin = Origin {
            role,
            is_stale: false,
        };
        Buffer {
            elements: Vec::new(),
            padding: 0,
            origin,
        }
    }

    /// A buffer that grows with whatever its last user left.
    #[inline(always)]
    pub fn stale(role: u32) -> Self {
        let mut buffer = Self::empty(role);
        buffer.origin.is_stale = true;
        buffer
    }

    #[inline(always)]
    pub fn grow_to(&mut self, len: usize) {
        if len > self.len() {
            (self.elements, self.padding) =
                grown::<T, ALIGNED>(take(&mut self.elements), self.padding, self.origin, len);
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
            swap(&mut self.elements, &mut other.elements);
            swap(&mut self.padding, &mut other.padding);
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
        fn give_back<T: 'static>(elements: Vec<T>, role: u32) {
            with_idle(role, |idle| idle.push(elements));
        }
        if self.elements.capacity() > 0 {
            give_back(take(&mut self.elements), self.origin.role);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_role_finds_its_allocation_again_in_any_order() {
        let addresses = |order: [usize; 2]| {
            let mut tapes = [0, 1].map(Buffer::<u8, false>::stale);
            order.iter().for_each(|&it| tapes[it].grow_to(100));
            tapes.each_ref().map(|it| it.as_ptr())
        };
        assert_eq!(addresses([0, 1]), addresses([1, 0]));
    }

    #[test]
    fn an_empty_buffer_holds_nothing_of_its_last_user() {
        Buffer::<u8, false>::stale(0).grown(9).fill(7);
        assert_eq!(Buffer::<u8, false>::empty(0).grown(3), [0; 3]);
    }

    #[test]
    fn growing_keeps_the_elements_and_the_alignment() {
        let (mut buffer, mut others) = (Buffer::<f64>::empty(0), Vec::new());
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
