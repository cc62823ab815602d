//! Rotation matrices.

use super::series::{self, is_small, number};
use super::{GridMut, Matrix3, Matrix4, SMatrix, SVector, Unit, UnitQuaternion, Vector3};
use crate::intrinsics::{graft, no_derivative};
use num_traits::Float;
use std::ops::{Index, Mul};

#[derive(Clone, Copy)]
pub struct Rotation<T, const N: usize> {
    matrix: SMatrix<T, N, N>,
}

pub type Rotation2<T> = Rotation<T, 2>;
pub type Rotation3<T> = Rotation<T, 3>;

impl<T: Float, const N: usize> Rotation<T, N> {
    pub fn from_matrix_unchecked(matrix: SMatrix<T, N, N>) -> Self {
        Self { matrix }
    }
    pub fn identity() -> Self {
        Self {
            matrix: SMatrix::<T, N, N>::identity(),
        }
    }
    pub fn matrix(&self) -> &SMatrix<T, N, N> {
        &self.matrix
    }
    pub fn into_inner(self) -> SMatrix<T, N, N> {
        self.matrix
    }
    pub fn transpose(&self) -> Self {
        Self {
            matrix: self.matrix.transpose(),
        }
    }
    pub fn inverse(&self) -> Self {
        self.transpose()
    }
    pub fn transform_vector(&self, vector: &SVector<T, N>) -> SVector<T, N> {
        self.matrix * *vector
    }
    pub fn inverse_transform_vector(&self, vector: &SVector<T, N>) -> SVector<T, N> {
        self.matrix.tr_mul(vector)
    }
}

impl<T: Float> Rotation<T, 3> {
    pub fn new(axis: Vector3<T>) -> Self {
        Self::from_scaled_axis(axis)
    }
    pub fn from_scaled_axis(axis: Vector3<T>) -> Self {
        let (square, general) = (axis.norm_squared(), || {
            Self::about(axis.normalize(), axis.norm())
        });
        if !is_small(square) {
            return general();
        }
        let value = if square == T::zero() {
            Self::identity()
        } else {
            general()
        };
        value.grafted(UnitQuaternion::new_unchecked(series::exponential(axis)).to_rotation_matrix())
    }
    pub fn from_axis_angle(axis: &Unit<Vector3<T>>, angle: T) -> Self {
        let general = Self::about(axis.into_inner(), angle);
        if angle == T::zero() {
            Self::identity().grafted(general)
        } else {
            general
        }
    }
    pub fn from_euler_angles(roll: T, pitch: T, yaw: T) -> Self {
        let ((sx, cx), (sy, cy), (sz, cz)) = (roll.sin_cos(), pitch.sin_cos(), yaw.sin_cos());
        Self::from_matrix_unchecked(Matrix3::from([
            [cz * cy, sz * cy, -sy],
            [cz * sy * sx - sz * cx, sz * sy * sx + cz * cx, cy * sx],
            [cz * sy * cx + sz * sx, sz * sy * cx - cz * sx, cy * cx],
        ]))
    }

    pub fn angle(&self) -> T {
        let cosine = self.cosine();
        // No angle has the kink of a zero norm, where `acos` has an infinite slope.
        if cosine == T::one() {
            graft(T::zero(), self.skew().norm() * number::<T>(0.5))
        } else {
            cosine.acos()
        }
    }
    pub fn axis(&self) -> Option<Unit<Vector3<T>>> {
        let axis = self.axis_if_any();
        if axis.is_none() {
            no_derivative(
                (self.skew().sum(),),
                "the `axis` of the identity rotation has no derivative; use `scaled_axis`",
            );
        }
        axis
    }
    fn axis_if_any(&self) -> Option<Unit<Vector3<T>>> {
        Unit::try_new(self.skew(), T::epsilon())
    }
    pub fn scaled_axis(&self) -> Vector3<T> {
        let value = || match self.axis_if_any() {
            Some(axis) => axis.into_inner() * self.cosine().acos(),
            None => Vector3::zeros(),
        };
        if is_small((T::one() - self.cosine()).abs() * number::<T>(2.0)) {
            value().grafted(&series::arcsine(self.skew() * number::<T>(0.5)))
        } else {
            value()
        }
    }
    pub fn euler_angles(&self) -> (T, T, T) {
        let (m, quarter_turn) = (self.matrix, number::<T>(std::f64::consts::FRAC_PI_2));
        if m[(2, 0)].abs() >= T::one() {
            no_derivative(
                (m.sum(),),
                "`euler_angles` has no derivative at gimbal lock; use `scaled_axis` or the quaternion",
            );
        }
        if m[(2, 0)].abs() < T::one() {
            let pitch = -m[(2, 0)].asin();
            let m = m / pitch.cos();
            (
                m[(2, 1)].atan2(m[(2, 2)]),
                pitch,
                m[(1, 0)].atan2(m[(0, 0)]),
            )
        } else if m[(2, 0)] <= -T::one() {
            (m[(0, 1)].atan2(m[(0, 2)]), quarter_turn, T::zero())
        } else {
            (-m[(0, 1)].atan2(-m[(0, 2)]), -quarter_turn, T::zero())
        }
    }
    pub fn to_homogeneous(&self) -> Matrix4<T> {
        let mut matrix = Matrix4::identity();
        matrix.paste((0, 0), (3, 3), &self.matrix);
        matrix
    }

    /// Rodrigues' formula.
    fn about(axis: Vector3<T>, angle: T) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self::from_matrix_unchecked(Matrix3::from_fn(|i, j| {
            let outer = axis[i] * axis[j];
            if i == j {
                outer + (T::one() - outer) * cos
            } else if i == (j + 1) % 3 {
                outer * (T::one() - cos) + axis[(i + 1) % 3] * sin
            } else {
                outer * (T::one() - cos) - axis[(j + 1) % 3] * sin
            }
        }))
    }
    fn cosine(&self) -> T {
        (self[(0, 0)] + self[(1, 1)] + self[(2, 2)] - T::one()) * number::<T>(0.5)
    }
    /// The axis, times twice the sine of the angle.
    pub(super) fn skew(&self) -> Vector3<T> {
        let m = self.matrix - self.matrix.transpose();
        Vector3::new(m[(2, 1)], m[(0, 2)], m[(1, 0)])
    }
    fn grafted(&self, smooth: Self) -> Self {
        Self {
            matrix: self.matrix.grafted(&smooth.matrix),
        }
    }
}

impl<T, const N: usize> Index<(usize, usize)> for Rotation<T, N> {
    type Output = T;
    fn index(&self, index: (usize, usize)) -> &T {
        &self.matrix[index]
    }
}
impl<T: Float, const N: usize> Mul<Rotation<T, N>> for Rotation<T, N> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self {
            matrix: self.matrix * other.matrix,
        }
    }
}
impl<T: Float, const N: usize, const C: usize> Mul<SMatrix<T, N, C>> for Rotation<T, N> {
    type Output = SMatrix<T, N, C>;
    fn mul(self, other: SMatrix<T, N, C>) -> SMatrix<T, N, C> {
        self.matrix * other
    }
}
impl<T: Float, const R: usize, const N: usize> Mul<Rotation<T, N>> for SMatrix<T, R, N> {
    type Output = Self;
    fn mul(self, other: Rotation<T, N>) -> Self {
        self * other.matrix
    }
}
