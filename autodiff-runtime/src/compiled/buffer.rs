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
#[derive(Default)]
pub struct Buffer<T: 'static>(Vec<T>);

impl<T: Copy + Default> Buffer<T> {
    #[inline(always)]
    pub fn empty() -> Self {
        let mut buffer = Buffer::stale();
        buffer.0.clear();
        buffer
    }

    /// A buffer that holds whatever its last user left, and so costs no clearing.
    #[inline(always)]
    pub fn stale() -> Self {
        #[inline(never)]
        fn idle<T: 'static>() -> Vec<T> {
            with_pool(Vec::pop).flatten().unwrap_or_default()
        }
        Buffer(idle())
    }

    #[inline(always)]
    pub fn grow_to(&mut self, len: usize) {
        #[cold]
        #[inline(never)]
        fn grown<T: Copy + Default>(mut elements: Vec<T>, len: usize) -> Vec<T> {
            assert!(
                elements.try_reserve(len - elements.len()).is_ok(),
                "there is no memory for a derivative to keep {len} values: if it steps through time, use `checkpoint`"
            );
            elements.resize(len, T::default());
            elements
        }
        if len > self.0.len() {
            self.0 = grown(take(&mut self.0), len);
        }
    }

    /// Swaps the first `count` elements with those of `other`.
    #[inline(always)]
    pub fn exchange(&mut self, other: &mut Self, count: usize) {
        if self.len() == count && other.len() == count {
            swap(&mut self.0, &mut other.0);
        } else {
            self[..count].swap_with_slice(&mut other[..count]);
        }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> Drop for Buffer<T> {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        fn give_back<T: 'static>(elements: Vec<T>) {
            with_pool(|pool| pool.push(elements));
        }
        if self.0.capacity() > 0 {
            give_back(take(&mut self.0));
        }
    }
}
