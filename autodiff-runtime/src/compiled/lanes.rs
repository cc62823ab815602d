//! Values side by side, written so that LLVM turns them into vector registers.

use core::ops::Add;

/// The empty array gives it the alignment of `A`.
#[derive(Clone, Copy)]
pub struct Lanes<T, const W: usize, A>(pub [T; W], pub [A; 0]);

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct CacheLine;

/// Keeps LLVM from vectorising a loop across its iterations. Where each iteration already works
/// on lanes, that would turn plain loads into gathers.
#[inline(always)]
pub fn keep_lanes() {
    core::hint::black_box(());
}

impl<T: Copy + Default, const W: usize, A> Lanes<T, W, A> {
    #[inline(always)]
    pub fn each(lane: impl Fn(usize) -> T) -> Self {
        let mut lanes = [T::default(); W];
        let mut index = 0;
        while index < W {
            lanes[index] = lane(index);
            index += 1;
        }
        Lanes(lanes, [])
    }

    #[inline(always)]
    pub fn load(elements: &[T]) -> Self {
        let elements = &elements[..W];
        Self::each(
            #[inline(always)]
            |lane| elements[lane],
        )
    }

    #[inline(always)]
    pub fn store(self, elements: &mut [T]) {
        // As one block copy, lanes that were only loaded would go by way of the stack.
        let (elements, mut index) = (&mut elements[..W], 0);
        while index < W {
            elements[index] = self.0[index];
            index += 1;
        }
    }
}

impl<T: Copy + Default + Add<Output = T>, const W: usize, A> Lanes<T, W, A> {
    #[inline(always)]
    pub fn add_to(self, elements: &mut [T]) {
        (Self::load(elements) + self).store(elements);
    }

    /// Adds halves together, as vector hardware does.
    #[inline(always)]
    pub fn sum(mut self) -> T {
        let mut left = W;
        while left > 1 {
            let half = left.div_ceil(2);
            for lane in half..left {
                self.0[lane - half] = self.0[lane - half] + self.0[lane];
            }
            left = half;
        }
        self.0[0]
    }
}

impl<T: Copy + Default + Add<Output = T>, const W: usize, A> Add for Lanes<T, W, A> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::each(
            #[inline(always)]
            |lane| self.0[lane] + other.0[lane],
        )
    }
}

impl<T: Copy + Default, const W: usize, A> Default for Lanes<T, W, A> {
    fn default() -> Self {
        Lanes([T::default(); W], [])
    }
}
