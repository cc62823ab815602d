//! The memory of large matrices, which each thread keeps from one derivative to the next.
//!
//! A gradient frees a dozen matrices at once. The allocator would return them to the system, and to
//! fault them in again costs as much as the gradient's products.

use std::any::Any;
use std::cell::RefCell;
use std::mem::take;
use std::ops::{Deref, DerefMut};

/// The allocator is quick enough below this many elements.
const SMALLEST: usize = 4096;
const MOST_IDLE: usize = 64;

thread_local! {
    /// Empty `Vec`s, of any types.
    static IDLE: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Frees the memory that this thread's matrix rules have kept.
pub fn release() {
    let _ = IDLE.try_with(RefCell::take);
}

/// An empty vector with room for `count` elements. It comes back as part of a [`Pooled`].
pub fn with_capacity<T: 'static>(count: usize) -> Vec<T> {
    let best_fit = |idle: &RefCell<Vec<Box<dyn Any>>>| {
        let mut idle = idle.borrow_mut();
        let sizes = idle.iter().enumerate().rev();
        let sizes =
            sizes.filter_map(|(place, it)| Some((place, it.downcast_ref::<Vec<T>>()?.capacity())));
        // If none fits one is freed, so that the pool holds no more than were in use together.
        let (place, size) = sizes.min_by_key(|&(_, size)| (size < count, size))?;
        let vector = idle.remove(place).downcast().ok()?;
        (size >= count).then_some(*vector)
    };
    let reused = (count >= SMALLEST).then(|| IDLE.try_with(best_fit).ok().flatten());
    reused
        .flatten()
        .unwrap_or_else(|| Vec::with_capacity(count))
}

pub fn collect<T: 'static>(count: usize, elements: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut vector = with_capacity(count);
    vector.extend(elements);
    vector
}

pub fn zeros(count: usize) -> Vec<f64> {
    collect(count, std::iter::repeat_n(0.0, count))
}

/// A vector that goes back to the pool when it is dropped.
pub struct Pooled<T: 'static>(pub Vec<T>);

impl<T: Copy> Clone for Pooled<T> {
    fn clone(&self) -> Self {
        Pooled(collect(self.len(), self.iter().copied()))
    }
}

impl<T> Deref for Pooled<T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Pooled<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> Drop for Pooled<T> {
    fn drop(&mut self) {
        if self.capacity() < SMALLEST {
            return;
        }
        self.clear();
        let _ = IDLE.try_with(|idle| {
            let mut idle = idle.borrow_mut();
            if idle.len() < MOST_IDLE {
                idle.push(Box::new(take(&mut self.0)));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn idle() -> usize {
        IDLE.with_borrow(Vec::len)
    }

    #[test]
    fn memory_is_reused_until_it_is_released() {
        drop(Pooled(vec![1.0; 2 * SMALLEST]));
        let again = Pooled(zeros(SMALLEST));
        assert_eq!((again.capacity(), again.iter().sum()), (2 * SMALLEST, 0.0));
        drop(again);
        assert_eq!(idle(), 1);
        crate::release_memory();
        assert_eq!(idle(), 0);
    }

    #[test]
    fn growing_sizes_do_not_pile_up() {
        (1..10).for_each(|factor| drop(Pooled(zeros(factor * SMALLEST))));
        assert_eq!(idle(), 1);
    }
}
