//! Element-wise operators on matrices of fixed size, and on the types that wrap one.

use super::{FixedViewMut, GridMut, Point, Quaternion, SMatrix};
use num_traits::Float;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

macro_rules! operators {
    ($($Op:ident $op:ident $Assign:ident $assign:ident $sign:tt,
        |$a:ident, $b:ident: $ForMatrix:ty|
            $result:expr, $ForPoint:ty, $ForQuaternion:ty => $coords:expr;)*) => {$(
        impl<T: Float, const R: usize, const C: usize> $Op<$ForMatrix> for SMatrix<T, R, C> {
            type Output = Self;
            fn $op(self, $b: $ForMatrix) -> Self {
                let $a = self;
                $result
            }
        }
        impl<T: Float, const R: usize, const C: usize> $Assign<$ForMatrix> for SMatrix<T, R, C> {
            fn $assign(&mut self, other: $ForMatrix) { *self = *self $sign other; }
        }
        impl<T: Float, M: GridMut<Element = T>, const R: usize, const C: usize> $Assign<$ForMatrix>
            for FixedViewMut<'_, M, R, C>
        {
            fn $assign(&mut self, other: $ForMatrix) {
                self.copy_from(&(self.clone_owned() $sign other));
            }
        }
        impl<T: Float, const N: usize> $Op<$ForPoint> for Point<T, N> {
            type Output = Self;
            fn $op(self, other: $ForPoint) -> Self { Self { coords: self.coords $sign other } }
        }
        impl<T: Float, const N: usize> $Assign<$ForPoint> for Point<T, N> {
            fn $assign(&mut self, other: $ForPoint) { *self = *self $sign other; }
        }
        impl<T: Float> $Op<$ForQuaternion> for Quaternion<T> {
            type Output = Self;
            fn $op(self, $b: $ForQuaternion) -> Self { Self { coords: self.coords $sign $coords } }
        }
        impl<T: Float> $Assign<$ForQuaternion> for Quaternion<T> {
            fn $assign(&mut self, other: $ForQuaternion) { *self = *self $sign other; }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign +,
        |a, b: SMatrix<T, R, C>| a.zip_map(&b, |a, b| a + b), SMatrix<T, N, 1>,
            Quaternion<T> => b.coords;
    Sub sub SubAssign sub_assign -,
        |a, b: SMatrix<T, R, C>| a.zip_map(&b, |a, b| a - b), SMatrix<T, N, 1>,
            Quaternion<T> => b.coords;
    Mul mul MulAssign mul_assign *, |a, b: T| a.map(|a| a * b), T, T => b;
    Div div DivAssign div_assign /, |a, b: T| a.map(|a| a / b), T, T => b;
}

macro_rules! negations_and_multiples {
    ($([$($size:ident)*] $Kind:ident;)*) => {$(
        impl<T: Float, $(const $size: usize),*> Neg for $Kind<T, $($size),*> {
            type Output = Self;
            fn neg(self) -> Self { self.map(|a| -a) }
        }
        impl<$(const $size: usize),*> Mul<$Kind<f32, $($size),*>> for f32 {
            type Output = $Kind<f32, $($size),*>;
            fn mul(self, other: $Kind<f32, $($size),*>) -> Self::Output { other * self }
        }
        impl<$(const $size: usize),*> Mul<$Kind<f64, $($size),*>> for f64 {
            type Output = $Kind<f64, $($size),*>;
            fn mul(self, other: $Kind<f64, $($size),*>) -> Self::Output { other * self }
        }
    )*};
}

negations_and_multiples! {
    [R C] SMatrix;
    [N] Point;
    [] Quaternion;
}

impl<T: Float, const R: usize, const C: usize> Sum for SMatrix<T, R, C> {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::zeros(), |sum, term| sum + term)
    }
}
impl<'a, T: Float, const R: usize, const C: usize> Sum<&'a SMatrix<T, R, C>> for SMatrix<T, R, C> {
    fn sum<I: Iterator<Item = &'a Self>>(terms: I) -> Self {
        terms.fold(Self::zeros(), |sum, term| sum + *term)
    }
}
