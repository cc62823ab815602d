//! Matrices of fixed size: their elements, and work on each element.

use super::{Matrix3, SVector, Vector2, Vector3, Vector4};
use crate::intrinsics::graft;
use num_traits::Float;
use std::array::from_fn;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, PartialEq)]
pub struct SMatrix<T, const R: usize, const C: usize> {
    columns: [[T; R]; C],
}

impl<T: Copy, const R: usize, const C: usize> SMatrix<T, R, C> {
    pub fn from_fn(mut element: impl FnMut(usize, usize) -> T) -> Self {
        Self {
            columns: from_fn(|j| from_fn(|i| element(i, j))),
        }
    }
    pub fn nrows(&self) -> usize {
        R
    }
    pub fn ncols(&self) -> usize {
        C
    }
    pub fn len(&self) -> usize {
        R * C
    }
    pub fn shape(&self) -> (usize, usize) {
        (R, C)
    }
    pub fn into_owned(self) -> Self {
        self
    }
    pub fn clone_owned(&self) -> Self {
        *self
    }
    pub fn as_slice(&self) -> &[T] {
        if C == 1 {
            &self.columns[0]
        } else {
            self.columns.as_flattened()
        }
    }
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        if C == 1 {
            &mut self.columns[0]
        } else {
            self.columns.as_flattened_mut()
        }
    }
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        (0..R * C).map(move |k| &self[k])
    }
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.as_mut_slice().iter_mut()
    }
    pub fn transpose(&self) -> SMatrix<T, C, R> {
        SMatrix::<T, C, R>::from_fn(|i, j| self[(j, i)])
    }
    pub fn map<U: Copy>(&self, mut f: impl FnMut(T) -> U) -> SMatrix<U, R, C> {
        SMatrix::<U, R, C>::from_fn(|i, j| f(self[(i, j)]))
    }
    pub fn zip_map<U: Copy, V: Copy>(
        &self,
        other: &SMatrix<U, R, C>,
        mut f: impl FnMut(T, U) -> V,
    ) -> SMatrix<V, R, C> {
        SMatrix::<V, R, C>::from_fn(|i, j| f(self[(i, j)], other[(i, j)]))
    }
    pub fn fold<A>(&self, start: A, mut f: impl FnMut(A, T) -> A) -> A {
        (0..R * C).fold(start, |so_far, k| f(so_far, self[k]))
    }
}

impl<T: Float, const R: usize, const C: usize> SMatrix<T, R, C> {
    pub fn fill(&mut self, element: T) {
        *self = Self::repeat(element);
    }
    pub fn apply(&mut self, f: impl FnMut(&mut T)) {
        self.iter_mut().for_each(f);
    }
    pub fn scale(&self, factor: T) -> Self {
        *self * factor
    }
    pub fn unscale(&self, divisor: T) -> Self {
        *self / divisor
    }
    pub fn add_scalar(&self, term: T) -> Self {
        self.map(|a| a + term)
    }
    pub fn abs(&self) -> Self {
        self.map(|a| a.abs())
    }
    pub fn component_mul(&self, other: &Self) -> Self {
        self.zip_map(other, |a, b| a * b)
    }
    pub fn component_div(&self, other: &Self) -> Self {
        self.zip_map(other, |a, b| a / b)
    }
    pub fn sum(&self) -> T {
        self.fold(T::zero(), |sum, a| sum + a)
    }
    pub fn product(&self) -> T {
        self.fold(T::one(), |product, a| product * a)
    }
    pub fn mean(&self) -> T {
        self.sum() / T::from((R * C).max(1)).unwrap()
    }
    pub fn max(&self) -> T {
        self.fold(self[0], |best, a| if best >= a { best } else { a })
    }
    pub fn min(&self) -> T {
        self.fold(self[0], |best, a| if best <= a { best } else { a })
    }
    pub fn amax(&self) -> T {
        self.abs().max()
    }
    pub fn axpy(&mut self, a: T, x: &Self, b: T) {
        *self = x.zip_map(self, |x, y| plus_multiple(a * x, b, y));
    }
    pub fn lerp(&self, other: &Self, t: T) -> Self {
        other.zip_map(self, |to, from| plus_multiple(t * to, T::one() - t, from))
    }
    /// These values with the derivatives of `smooth`.
    pub(super) fn grafted(&self, smooth: &Self) -> Self {
        self.zip_map(smooth, |value, smooth| graft(value, smooth))
    }
}

/// `term + factor * y`. The library skips the product if `factor` is zero, but it has a derivative.
pub(super) fn plus_multiple<T: Float>(term: T, factor: T, y: T) -> T {
    let sum = term + factor * y;
    if factor == T::zero() {
        graft(term, sum)
    } else {
        sum
    }
}

impl<T: Float, const N: usize> SMatrix<T, N, N> {
    pub fn diagonal(&self) -> SVector<T, N> {
        SVector::<T, N>::from_fn(|i, _| self[(i, i)])
    }
    pub fn trace(&self) -> T {
        self.diagonal().sum()
    }
}

impl<T: Float, const N: usize> SMatrix<T, N, 1> {
    pub fn xy(&self) -> Vector2<T> {
        Vector2::new(self[0], self[1])
    }
    pub fn xyz(&self) -> Vector3<T> {
        Vector3::new(self[0], self[1], self[2])
    }
}

impl<T: Float> SMatrix<T, 2, 1> {
    pub fn push(&self, last: T) -> Vector3<T> {
        Vector3::new(self[0], self[1], last)
    }
}

impl<T: Float> SMatrix<T, 3, 1> {
    pub fn push(&self, last: T) -> Vector4<T> {
        Vector4::new(self[0], self[1], self[2], last)
    }
    pub fn cross_matrix(&self) -> Matrix3<T> {
        let (x, y, z, zero) = (self[0], self[1], self[2], T::zero());
        Matrix3::new(zero, -z, y, z, zero, -x, -y, x, zero)
    }
}

impl<T, const R: usize, const C: usize> Index<(usize, usize)> for SMatrix<T, R, C> {
    type Output = T;
    fn index(&self, (i, j): (usize, usize)) -> &T {
        &self.columns[j][i]
    }
}
impl<T, const R: usize, const C: usize> IndexMut<(usize, usize)> for SMatrix<T, R, C> {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut T {
        &mut self.columns[j][i]
    }
}
impl<T, const R: usize, const C: usize> Index<usize> for SMatrix<T, R, C> {
    type Output = T;
    fn index(&self, k: usize) -> &T {
        &self[position::<R, C>(k)]
    }
}
impl<T, const R: usize, const C: usize> IndexMut<usize> for SMatrix<T, R, C> {
    fn index_mut(&mut self, k: usize) -> &mut T {
        &mut self[position::<R, C>(k)]
    }
}

/// The row and column of element `k`. A vector's needs no division.
fn position<const R: usize, const C: usize>(k: usize) -> (usize, usize) {
    if C == 1 { (k, 0) } else { (k % R, k / R) }
}

/// Named elements such as `v.x`, which the library gives through `Deref`.
macro_rules! fields {
    ($($shared:ident $mutable:ident $index:expr;)*) => {
        impl<T, const R: usize, const C: usize> SMatrix<T, R, C> {$(
            pub fn $shared(&self) -> &T { &self[$index] }
            pub fn $mutable(&mut self) -> &mut T { &mut self[$index] }
        )*}
    };
}

fields! {
    field_x field_x_mut 0usize;
    field_y field_y_mut 1usize;
    field_z field_z_mut 2usize;
    field_w field_w_mut 3usize;
    field_a field_a_mut 4usize;
    field_b field_b_mut 5usize;
    field_m11 field_m11_mut (0, 0); field_m12 field_m12_mut (0, 1);
    field_m13 field_m13_mut (0, 2); field_m14 field_m14_mut (0, 3);
    field_m21 field_m21_mut (1, 0); field_m22 field_m22_mut (1, 1);
    field_m23 field_m23_mut (1, 2); field_m24 field_m24_mut (1, 3);
    field_m31 field_m31_mut (2, 0); field_m32 field_m32_mut (2, 1);
    field_m33 field_m33_mut (2, 2); field_m34 field_m34_mut (2, 3);
    field_m41 field_m41_mut (3, 0); field_m42 field_m42_mut (3, 1);
    field_m43 field_m43_mut (3, 2); field_m44 field_m44_mut (3, 3);
}
