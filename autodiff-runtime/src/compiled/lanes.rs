//! Values side by side, written so that LLVM turns them into vector registers.
//!
//! A debug build calls these methods, since copies of them would only slow its compilation.

use super::{scale, scale_either};
use core::ops::{Add, Div, Mul, Neg, Sub};

/// The empty array gives it the alignment of `A`.
#[derive(Clone, Copy)]
pub struct Lanes<T, const W: usize, A>(pub [T; W], pub [A; 0]);

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct CacheLine;

/// A `bool` as a vector comparison gives it. LLVM would pack lanes of `bool`s bit by bit.
#[derive(Clone, Copy, Default)]
pub struct Mask(i64);

impl Mask {
    #[inline(always)]
    pub fn new(holds: bool) -> Self {
        Mask(-(holds as i64))
    }

    #[inline(always)]
    pub fn holds(self) -> bool {
        self.0 < 0
    }
}

impl<const W: usize, A> Lanes<Mask, W, A> {
    #[inline]
    pub fn load_bools(elements: &[bool]) -> Self {
        let elements = &elements[..W];
        Self::each(
            #[inline(always)]
            |lane| Mask::new(elements[lane]),
        )
    }

    #[inline]
    pub fn store_bools(self, elements: &mut [bool]) {
        for (element, lane) in elements[..W].iter_mut().zip(self.0) {
            *element = lane.holds();
        }
    }
}

/// Keeps LLVM from vectorising a loop across its iterations. Where each iteration already works
/// on lanes, that would turn plain loads into gathers.
#[inline(always)]
pub fn keep_lanes() {
    core::hint::black_box(());
}

impl<T: Copy + Default, const W: usize, A> Lanes<T, W, A> {
    #[inline]
    pub fn each(lane: impl Fn(usize) -> T) -> Self {
        let mut lanes = [T::default(); W];
        let mut index = 0;
        while index < W {
            lanes[index] = lane(index);
            index += 1;
        }
        Lanes(lanes, [])
    }

    #[inline]
    pub fn splat(value: T) -> Self {
        // rustc would inline `[value; W]` as a loop, which LLVM must then unroll at every use.
        Self::each(
            #[inline(always)]
            |_| value,
        )
    }

    #[inline]
    pub fn load(elements: &[T]) -> Self {
        let elements = &elements[..W];
        Self::each(
            #[inline(always)]
            |lane| elements[lane],
        )
    }

    #[inline]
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
    #[inline]
    pub fn add_to(self, elements: &mut [T]) {
        (Self::load(elements) + self).store(elements);
    }

    /// Adds halves together, as vector hardware does.
    #[inline]
    pub fn sum(&self) -> T {
        // In pinned lanes themselves, LLVM would have to store each partial sum.
        let (mut sums, mut left) = (self.0, W);
        while left > 1 {
            let half = left.div_ceil(2);
            for lane in half..left {
                sums[lane - half] = sums[lane - half] + sums[lane];
            }
            left = half;
        }
        sums[0]
    }
}

/// A method that combines two sets of lanes, lane by lane.
macro_rules! lanewise {
    ($vis:vis $method:ident, $scalar:path) => {
        #[inline]
        $vis fn $method(mut self, other: Self) -> Self {
            let mut lane = 0;
            while lane < W {
                self.0[lane] = $scalar(self.0[lane], other.0[lane]);
                lane += 1;
            }
            self
        }
    };
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<T: Copy + $operator<Output = T>, const W: usize, A> $operator for Lanes<T, W, A> {
            type Output = Self;
            lanewise!($method, T::$method);
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl<T: Copy + Default + PartialEq + Mul<Output = T>, const W: usize, A> Lanes<T, W, A> {
    lanewise!(pub scale, scale);
    lanewise!(pub scale_either, scale_either);

    #[inline]
    pub fn is_nonzero(&self) -> bool {
        let mut any = false;
        for &lane in &self.0 {
            any |= lane != T::default();
        }
        any
    }
}

impl<T: Copy + Default + Neg<Output = T>, const W: usize, A> Neg for Lanes<T, W, A> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::each(
            #[inline(always)]
            |lane| -self.0[lane],
        )
    }
}

impl<T, const W: usize, A> From<[T; W]> for Lanes<T, W, A> {
    #[inline]
    fn from(lanes: [T; W]) -> Self {
        Lanes(lanes, [])
    }
}

impl<T: Copy + Default, const W: usize, A> Default for Lanes<T, W, A> {
    fn default() -> Self {
        Lanes([T::default(); W], [])
    }
}
