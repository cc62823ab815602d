//! Rotations of the plane.

use super::{Complex, Matrix2, Rotation, Rotation2, Unit, Vector2};
use num_traits::Float;
use std::ops::Mul;

pub type UnitComplex<T> = Unit<Complex<T>>;

impl<T: Float> Unit<Complex<T>> {
    pub fn identity() -> Self {
        Self::new_unchecked(Complex::one())
    }
    pub fn new(angle: T) -> Self {
        Self::from_angle(angle)
    }
    pub fn from_angle(angle: T) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self::from_cos_sin_unchecked(cos, sin)
    }
    pub fn from_cos_sin_unchecked(cos: T, sin: T) -> Self {
        Self::new_unchecked(Complex::new(cos, sin))
    }
    pub fn from_complex(number: Complex<T>) -> Self {
        Self::new_unchecked(number / number.norm_sqr().sqrt())
    }
    pub fn complex(&self) -> &Complex<T> {
        self.as_ref()
    }
    pub fn angle(&self) -> T {
        self.im.atan2(self.re)
    }
    pub fn cos_angle(&self) -> T {
        self.re
    }
    pub fn sin_angle(&self) -> T {
        self.im
    }
    pub fn inverse(&self) -> Self {
        Self::new_unchecked(self.conj())
    }
    pub fn powf(&self, exponent: T) -> Self {
        Self::from_angle(self.angle() * exponent)
    }
    pub fn slerp(&self, other: &Self, t: T) -> Self {
        *self * self.rotation_to(other).powf(t)
    }
    pub fn to_rotation_matrix(self) -> Rotation2<T> {
        Rotation2::from_matrix_unchecked(Matrix2::new(self.re, -self.im, self.im, self.re))
    }
    pub fn transform_vector(&self, vector: &Vector2<T>) -> Vector2<T> {
        self.to_rotation_matrix().transform_vector(vector)
    }
    pub fn inverse_transform_vector(&self, vector: &Vector2<T>) -> Vector2<T> {
        self.inverse().transform_vector(vector)
    }
}

impl<T: Float> Mul<UnitComplex<T>> for UnitComplex<T> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self::new_unchecked(self.into_inner() * other.into_inner())
    }
}

impl<T: Float> Rotation<T, 2> {
    pub fn new(angle: T) -> Self {
        UnitComplex::from_angle(angle).to_rotation_matrix()
    }
    pub fn angle(&self) -> T {
        self[(1, 0)].atan2(self[(0, 0)])
    }
}
