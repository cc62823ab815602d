//! Derivatives in several directions at once, and their products with slopes.

use core::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy)]
pub struct Lanes<T, const W: usize>(pub [T; W]);

/// A tangent or an adjoint: one number, or one for each lane.
pub trait Derivative<T>: Copy {
    fn each(self, f: impl Fn(T) -> T) -> Self;
}

/// `derivative * factor`, and zero for a zero derivative even if the factor is infinite or NaN.
#[inline(always)]
pub fn scale<T, D>(derivative: D, factor: T) -> D
where
    T: Copy + Default + PartialEq + Mul<Output = T>,
    D: Derivative<T>,
{
    derivative.each(
        #[inline(always)]
        |lane| {
            let product = lane * factor;
            if lane == T::default() {
                T::default()
            } else {
                product
            }
        },
    )
}

/// As [`scale`], where the factor is a derivative too, so that its zero also wins.
#[inline(always)]
pub fn scale_either<T, D>(derivative: D, factor: T) -> D
where
    T: Copy + Default + PartialEq + Mul<Output = T>,
    D: Derivative<T>,
{
    scale(derivative, factor).each(
        #[inline(always)]
        |product| {
            if factor == T::default() {
                T::default()
            } else {
                product
            }
        },
    )
}

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Derivative<$float> for $float {
            #[inline(always)]
            fn each(self, f: impl Fn($float) -> $float) -> $float {
                f(self)
            }
        }
    )*};
}

floats!(f32 f64);

impl<T: Copy, const W: usize> Derivative<T> for Lanes<T, W> {
    #[inline(always)]
    fn each(self, f: impl Fn(T) -> T) -> Self {
        self.zip(self, |lane, _| f(lane))
    }
}

impl<T: Copy, const W: usize> Lanes<T, W> {
    #[inline(always)]
    fn zip(mut self, other: Self, f: impl Fn(T, T) -> T) -> Self {
        for lane in 0..W {
            self.0[lane] = f(self.0[lane], other.0[lane]);
        }
        self
    }
}

impl<T: Copy + Default, const W: usize> Default for Lanes<T, W> {
    fn default() -> Self {
        Lanes([T::default(); W])
    }
}

impl<T: Copy + Add<Output = T>, const W: usize> Add for Lanes<T, W> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, T::add)
    }
}

impl<T: Copy + Sub<Output = T>, const W: usize> Sub for Lanes<T, W> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, T::sub)
    }
}

impl<T: Copy + Neg<Output = T>, const W: usize> Neg for Lanes<T, W> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.each(T::neg)
    }
}
