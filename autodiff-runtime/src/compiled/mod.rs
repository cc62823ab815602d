//! What the compiled engine's output calls.

pub mod approximate;
#[cfg(feature = "std")]
mod buffer;
mod generic;
mod held;
mod lanes;
#[cfg(feature = "std")]
mod link;
mod models;

#[cfg(feature = "std")]
pub use buffer::{Buffer, Row, release};
pub use generic::{is_f64, same};
pub use held::*;
pub use lanes::{CacheLine, Lanes, Mask, keep_lanes};
#[cfg(feature = "std")]
pub use link::{__Below, Adjoints, Along, Journal, Linked, Noted, Tangents, constants};
pub use models::*;

use core::ops::Mul;

/// Runs `work`, which must be `#[inline(always)]`, compiled for the widest vectors of this CPU.
/// A debug build compiles it once.
#[cfg_attr(
    not(debug_assertions),
    multiversion::multiversion(targets(
        "x86_64+avx+avx2+fma+bmi1+bmi2+avx512f+avx512bw+avx512dq+avx512vl",
        "x86_64+avx+avx2+fma+bmi1+bmi2",
    ))
)]
pub fn dispatch<R, F: FnOnce() -> R>(work: F) -> R {
    work()
}

/// Runs `work`, which must be `#[inline(always)]`, as a function that LLVM compiles by itself.
#[inline(never)]
pub fn apart<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// `derivative * factor`, and zero for a zero derivative even if the factor is infinite or NaN.
#[inline(always)]
pub fn scale<T: Copy + Default + PartialEq + Mul<Output = T>>(derivative: T, factor: T) -> T {
    let (zero, product) = (T::default(), derivative * factor);
    if derivative == zero { zero } else { product }
}

/// As [`scale`], where the factor is a derivative too, so that its zero also wins.
#[inline(always)]
pub fn scale_either<T: Copy + Default + PartialEq + Mul<Output = T>>(
    derivative: T,
    factor: T,
) -> T {
    let (zero, product) = (T::default(), derivative * factor);
    if (derivative == zero) | (factor == zero) {
        zero
    } else {
        product
    }
}

#[inline(always)]
pub fn bound(index: usize, len: usize) {
    #[cold]
    fn fail(index: usize, len: usize) -> ! {
        panic!("index out of bounds: the len is {len} but the index is {index}")
    }
    if index >= len {
        fail(index, len);
    }
}

#[inline(always)]
pub fn require(holds: bool, message: &'static str) {
    #[cold]
    #[inline(never)]
    fn fail(message: &'static str) -> ! {
        panic!("{message}")
    }
    if !holds {
        fail(message);
    }
}

/// A scalar that unmarked code gave, by value or by reference.
pub trait Scalar<T> {
    fn get(&self) -> T;
}

macro_rules! scalars {
    ($($scalar:ty)*) => {$(
        impl Scalar<$scalar> for $scalar {
            #[inline(always)]
            fn get(&self) -> $scalar {
                *self
            }
        }
    )*};
}

scalars!(f32 f64 bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

impl<T, S: Scalar<T>> Scalar<T> for &S {
    #[inline(always)]
    fn get(&self) -> T {
        S::get(self)
    }
}

impl<T, S: Scalar<T>> Scalar<T> for &mut S {
    #[inline(always)]
    fn get(&self) -> T {
        S::get(self)
    }
}

/// `vec![value; len]`, whatever `vec` means where the derivative stands.
#[cfg(feature = "std")]
#[inline]
pub fn filled<T: Clone>(value: T, len: usize) -> Vec<T> {
    vec![value; len]
}

#[cfg(feature = "std")]
#[inline]
pub fn list<T>(capacity: usize) -> Vec<T> {
    Vec::with_capacity(capacity)
}

/// A list that was built to the array's length.
#[cfg(feature = "std")]
pub fn array<T, const N: usize>(list: Vec<T>) -> [T; N] {
    list.try_into().unwrap_or_else(|_| unreachable!())
}
