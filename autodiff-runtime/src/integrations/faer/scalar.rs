//! The traits that faer asks of its scalars, for lifted numbers.
//!
//! They serve its arithmetic on elements. Its decompositions go by rules, or refuse.

use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;
use faer_0_24::traits::pulp::{self, Simd};
use faer_0_24::traits::{ComplexField, RealField, SimdCapabilities};
use faer_0_24::{Col, ColRef, Mat, MatRef, Scale};
use std::ops::{Div, Mul};

/// faer compares with these to skip work on tiny elements, whose derivatives need not be tiny.
macro_rules! thresholds {
    ($($name:ident -> $result:ty),*) => {$(
        fn $name() -> $result {
            panic!(
                "this routine of faer's cannot be differentiated: use products, `partial_piv_lu`, `llt`, \
                 `determinant` or `self_adjoint_eigen`, or write a rule for it"
            )
        }
    )*};
}

impl<E: Engine, F: Float> RealField for Real<E, F> {
    thresholds! {
        epsilon_impl -> Self, nbits_impl -> usize, min_positive_impl -> Self, max_positive_impl -> Self,
        sqrt_min_positive_impl -> Self, sqrt_max_positive_impl -> Self
    }
}

macro_rules! formulas {
    ($($name:ident($($argument:ident),*) = $formula:expr;)*) => {$(
        #[inline]
        fn $name($($argument: &Self),*) -> Self {
            $formula
        }
    )*};
}

/// faer calls none of these for a scalar that has no SIMD form. All their vectors and masks are `()`.
macro_rules! without_simd {
    ($($($name:ident)* ($arguments:tt -> $result:ty);)*) => {$($(
        without_simd!(@one $name $arguments $result);
    )*)*};
    (@one $name:ident ($($argument:ty),*) $result:ty) => {
        fn $name<S: Simd>(_: &S $(, _: $argument)*) -> $result {
            unreachable!("lifted numbers have no SIMD form")
        }
    };
}

// The trait declares two methods `unsafe`. They have no bodies.
#[allow(unsafe_code, clippy::unused_unit)]
impl<E: Engine, F: Float> ComplexField for Real<E, F> {
    const IS_REAL: bool = true;
    const SIMD_CAPABILITIES: SimdCapabilities = SimdCapabilities::Copy;

    type Arch = pulp::Scalar;
    type Index = usize;
    type Real = Self;
    type Unit = Self;
    type SimdCtx<S: Simd> = S;
    type SimdIndex<S: Simd> = ();
    type SimdMask<S: Simd> = ();
    type SimdMemMask<S: Simd> = ();
    type SimdVec<S: Simd> = ();

    formulas! {
        zero_impl() = Self::from_f64_impl(0.0);
        one_impl() = Self::from_f64_impl(1.0);
        nan_impl() = Self::from_f64_impl(f64::NAN);
        infinity_impl() = Self::from_f64_impl(f64::INFINITY);
        from_real_impl(x) = *x;
        real_part_impl(x) = *x;
        imag_part_impl(_x) = Self::zero_impl();
        copy_impl(x) = *x;
        conj_impl(x) = *x;
        recip_impl(x) = x.recip();
        sqrt_impl(x) = x.sqrt();
        abs_impl(x) = x.abs();
        abs1_impl(x) = x.abs();
        abs2_impl(x) = x * x;
        mul_real_impl(x, factor) = x * factor;
        mul_pow2_impl(x, factor) = x * factor;
    }

    fn from_f64_impl(value: f64) -> Self {
        Real::constant(F::narrow(value))
    }
    fn is_finite_impl(x: &Self) -> bool {
        x.is_finite()
    }
    fn simd_ctx<S: Simd>(simd: S) -> S {
        simd
    }
    fn ctx_from_simd<S: Simd>(simd: &S) -> S {
        *simd
    }
    unsafe fn simd_mask_load_raw<S: Simd>(_: &S, (): (), _: *const ()) {}
    unsafe fn simd_mask_store_raw<S: Simd>(_: &S, (): (), _: *mut (), (): ()) {}

    without_simd! {
        simd_mask_between simd_mem_mask_between ((usize, usize) -> ());
        simd_splat simd_splat_real ((&Self) -> ());
        simd_index_splat ((usize) -> ());
        simd_neg simd_conj simd_abs1 simd_abs_max simd_abs2 simd_not_mask ((()) -> ());
        simd_add simd_sub simd_mul simd_mul_real simd_mul_pow2 simd_conj_mul simd_abs2_add simd_equal
            simd_less_than simd_less_than_or_equal simd_greater_than simd_greater_than_or_equal
            simd_index_add simd_index_less_than simd_and_mask simd_or_mask (((), ()) -> ());
        simd_mul_add simd_conj_mul_add simd_select simd_index_select (((), (), ()) -> ());
        simd_reduce_sum simd_reduce_max ((()) -> Self);
        simd_first_true_mask ((()) -> usize);
    }
}

// faer has these for `f64`, whatever the elements are.
macro_rules! scalar_operands {
    ($($matrix:ty => $output:ty),*) => {$(
        scalar_operands!(@one $matrix => $output);
        scalar_operands!(@one &$matrix => $output);
    )*};
    (@one $matrix:ty => $output:ty) => {
        impl<E: Engine, F: Float> Mul<$matrix> for Real<E> {
            type Output = $output;

            fn mul(self, matrix: $matrix) -> $output {
                Scale(E::cast::<_, F>(self)) * matrix
            }
        }

        impl<E: Engine, F: Float> Mul<Real<E>> for $matrix {
            type Output = $output;

            fn mul(self, factor: Real<E>) -> $output {
                self * Scale(E::cast::<_, F>(factor))
            }
        }

        impl<E: Engine, F: Float> Div<Real<E>> for $matrix {
            type Output = $output;

            fn div(self, divisor: Real<E>) -> $output {
                self / Scale(E::cast::<_, F>(divisor))
            }
        }
    };
}

scalar_operands! {
    Mat<Real<E, F>> => Mat<Real<E, F>>,
    MatRef<'_, Real<E, F>> => Mat<Real<E, F>>,
    Col<Real<E, F>> => Col<Real<E, F>>,
    ColRef<'_, Real<E, F>> => Col<Real<E, F>>
}
