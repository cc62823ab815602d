//! Quaternions, and the rotations that those of length one stand for.

use super::series::{self, is_small, number};
use super::{FixedView, Matrix3, Matrix4, Rotation3, Unit, Vector3, Vector4};
use crate::intrinsics::no_derivative;
use num_traits::Float;
use std::ops::{Index, Mul, MulAssign};

/// The real part is the last of `coords`.
#[derive(Clone, Copy)]
pub struct Quaternion<T> {
    pub coords: Vector4<T>,
}

pub type UnitQuaternion<T> = Unit<Quaternion<T>>;

impl<T: Float> Quaternion<T> {
    pub fn new(w: T, i: T, j: T, k: T) -> Self {
        Self {
            coords: Vector4::new(i, j, k, w),
        }
    }
    pub fn from_parts(scalar: T, vector: Vector3<T>) -> Self {
        Self {
            coords: vector.push(scalar),
        }
    }
    pub fn from_imag(vector: Vector3<T>) -> Self {
        Self::from_parts(T::zero(), vector)
    }
    pub fn identity() -> Self {
        Self::from_parts(T::one(), Vector3::zeros())
    }
    pub fn scalar(&self) -> T {
        self.coords[3]
    }
    pub fn imag(&self) -> Vector3<T> {
        self.coords.xyz()
    }
    pub fn vector(&self) -> FixedView<T, 3, 1> {
        self.coords.fixed_rows::<3>(0)
    }
    pub fn as_vector(&self) -> &Vector4<T> {
        &self.coords
    }
    pub fn conjugate(&self) -> Self {
        Self::from_parts(self.scalar(), -self.imag())
    }
    pub fn dot(&self, other: &Self) -> T {
        self.coords.dot(&other.coords)
    }
    pub fn norm_squared(&self) -> T {
        self.coords.norm_squared()
    }
    pub fn norm(&self) -> T {
        self.coords.norm()
    }
    pub fn normalize(&self) -> Self {
        *self / self.norm()
    }
    pub fn lerp(&self, other: &Self, t: T) -> Self {
        *self * (T::one() - t) + *other * t
    }
    pub(super) fn map(&self, f: impl FnMut(T) -> T) -> Self {
        Self {
            coords: self.coords.map(f),
        }
    }
}

macro_rules! fields {
    ($($shared:ident $mutable:ident $index:literal)*) => {
        impl<T> Quaternion<T> {$(
            pub fn $shared(&self) -> &T { &self.coords[$index] }
            pub fn $mutable(&mut self) -> &mut T { &mut self.coords[$index] }
        )*}
    };
}

fields!(field_i field_i_mut 0 field_j field_j_mut 1 field_k field_k_mut 2 field_w field_w_mut 3);

impl<T> From<Vector4<T>> for Quaternion<T> {
    fn from(coords: Vector4<T>) -> Self {
        Self { coords }
    }
}
impl<T> Index<usize> for Quaternion<T> {
    type Output = T;
    fn index(&self, i: usize) -> &T {
        &self.coords[i]
    }
}
impl<T: Float> Mul<Quaternion<T>> for Quaternion<T> {
    type Output = Self;
    fn mul(self, b: Self) -> Self {
        let (x, y, z, w) = (self[0], self[1], self[2], self[3]);
        Self::new(
            w * b[3] - x * b[0] - y * b[1] - z * b[2],
            w * b[0] + x * b[3] + y * b[2] - z * b[1],
            w * b[1] - x * b[2] + y * b[3] + z * b[0],
            w * b[2] + x * b[1] - y * b[0] + z * b[3],
        )
    }
}
impl<T: Float> MulAssign<Quaternion<T>> for Quaternion<T> {
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

impl<T: Float> Unit<Quaternion<T>> {
    pub fn identity() -> Self {
        Self::new_unchecked(Quaternion::identity())
    }
    pub fn from_quaternion(quaternion: Quaternion<T>) -> Self {
        Self::new_normalize(quaternion)
    }
    pub fn new(axis: Vector3<T>) -> Self {
        Self::from_scaled_axis(axis)
    }
    pub fn from_scaled_axis(axis: Vector3<T>) -> Self {
        let half = axis * number::<T>(0.5);
        let square = half.norm_squared();
        let general = || {
            let angle = square.sqrt();
            Self::new_unchecked(Quaternion::from_parts(
                angle.cos(),
                half * (angle.sin() / angle),
            ))
        };
        if !is_small(square * number::<T>(4.0)) {
            return general();
        }
        let value = if square <= T::epsilon() * T::epsilon() {
            Self::identity()
        } else {
            general()
        };
        value.grafted(series::exponential(axis).coords)
    }
    pub fn from_axis_angle(axis: &Unit<Vector3<T>>, angle: T) -> Self {
        let (sin, cos) = (angle * number::<T>(0.5)).sin_cos();
        Self::new_unchecked(Quaternion::from_parts(cos, axis.into_inner() * sin))
    }
    pub fn from_euler_angles(roll: T, pitch: T, yaw: T) -> Self {
        let halved = |angle: T| (angle * number::<T>(0.5)).sin_cos();
        let ((sx, cx), (sy, cy), (sz, cz)) = (halved(roll), halved(pitch), halved(yaw));
        let (w, i) = (cx * cy * cz + sx * sy * sz, sx * cy * cz - cx * sy * sz);
        let (j, k) = (cx * sy * cz + sx * cy * sz, cx * cy * sz - sx * sy * cz);
        Self::new_unchecked(Quaternion::new(w, i, j, k))
    }
    pub fn from_rotation_matrix(rotation: &Rotation3<T>) -> Self {
        let (m, skew, one) = (rotation.into_inner(), rotation.skew(), T::one());
        let (x, y, z) = (m[(0, 0)], m[(1, 1)], m[(2, 2)]);
        let (xy, xz, yz) = (
            m[(0, 1)] + m[(1, 0)],
            m[(0, 2)] + m[(2, 0)],
            m[(1, 2)] + m[(2, 1)],
        );
        // Each candidate is the quaternion times four times one of its parts, which must be large.
        let divided = |candidate: Vector4<T>, part: usize| {
            let divisor = candidate[part].sqrt() * number::<T>(2.0);
            let mut coords = candidate / divisor;
            coords[part] = divisor * number::<T>(0.25);
            Self::new_unchecked(Quaternion { coords })
        };
        if x + y + z > T::zero() {
            divided(skew.push(x + y + z + one), 3)
        } else if x > y && x > z {
            divided(Vector4::new(one + x - y - z, xy, xz, skew[0]), 0)
        } else if y > z {
            divided(Vector4::new(xy, one + y - x - z, yz, skew[1]), 1)
        } else {
            divided(Vector4::new(xz, yz, one + z - x - y, skew[2]), 2)
        }
    }

    pub fn quaternion(&self) -> &Quaternion<T> {
        self.as_ref()
    }
    pub fn conjugate(&self) -> Self {
        Self::new_unchecked(self.quaternion().conjugate())
    }
    pub fn inverse(&self) -> Self {
        self.conjugate()
    }
    pub fn dot(&self, other: &Self) -> T {
        self.coords.dot(&other.coords)
    }
    pub fn angle(&self) -> T {
        self.imag().norm().atan2(self.scalar().abs()) * number::<T>(2.0)
    }
    pub fn axis(&self) -> Option<Unit<Vector3<T>>> {
        let axis = self.axis_if_any();
        if axis.is_none() {
            no_derivative(
                (self.imag().sum(),),
                "the `axis` of the identity rotation has no derivative; use `scaled_axis`",
            );
        }
        axis
    }
    fn axis_if_any(&self) -> Option<Unit<Vector3<T>>> {
        Unit::try_new(self.short_way().imag(), T::zero())
    }
    pub fn scaled_axis(&self) -> Vector3<T> {
        let general = || {
            let turn = self.short_way();
            let sine = turn.imag().norm();
            turn.imag() / sine * (sine.atan2(turn.scalar()) * number::<T>(2.0))
        };
        let square = self.imag().norm_squared();
        if square > T::zero() && !self.is_small_turn() {
            return general();
        }
        let value = if square > T::zero() {
            general()
        } else {
            Vector3::zeros()
        };
        value.grafted(&(series::arctangent(self.imag() / self.scalar()) * number::<T>(2.0)))
    }
    pub fn ln(&self) -> Quaternion<T> {
        Quaternion::from_imag(self.scaled_axis())
    }
    pub fn powf(&self, exponent: T) -> Self {
        let value = || match self.axis_if_any() {
            Some(axis) => Self::from_axis_angle(&axis, self.angle() * exponent),
            None => Self::identity(),
        };
        if self.is_small_turn() {
            value().grafted(Self::new(self.scaled_axis() * exponent).coords)
        } else {
            value()
        }
    }
    pub fn lerp(&self, other: &Self, t: T) -> Quaternion<T> {
        self.quaternion().lerp(other.quaternion(), t)
    }
    pub fn nlerp(&self, other: &Self, t: T) -> Self {
        Self::new_normalize(self.lerp(other, t))
    }
    pub fn slerp(&self, other: &Self, t: T) -> Self {
        let (from, one) = (self.coords, T::one());
        let to = if self.dot(other) < T::zero() {
            -other.coords
        } else {
            other.coords
        };
        let cosine = from.dot(&to);
        let general = || {
            let (angle, sine) = (cosine.acos(), (one - cosine * cosine).sqrt());
            let coords =
                to * ((t * angle).sin() / sine) + from * (((one - t) * angle).sin() / sine);
            Self::new_unchecked(Quaternion { coords })
        };
        let reach = t.abs() + one;
        if cosine >= one {
            self.grafted(series::arc(from, to, t))
        } else if is_small((one - cosine) * reach * reach) {
            general().grafted(series::arc(from, to, t))
        } else {
            general()
        }
    }

    pub fn to_rotation_matrix(self) -> Rotation3<T> {
        let (x, y, z, w) = (self[0], self[1], self[2], self[3]);
        let twice = |a: T, b: T| a * b * number::<T>(2.0);
        let (xx, yy, zz, ww) = (x * x, y * y, z * z, w * w);
        let (xy, xz, yz) = (twice(x, y), twice(x, z), twice(y, z));
        let (wx, wy, wz) = (twice(w, x), twice(w, y), twice(w, z));
        Rotation3::from_matrix_unchecked(Matrix3::from([
            [ww + xx - yy - zz, xy + wz, xz - wy],
            [xy - wz, ww - xx + yy - zz, yz + wx],
            [xz + wy, yz - wx, ww - xx - yy + zz],
        ]))
    }
    pub fn to_homogeneous(self) -> Matrix4<T> {
        self.to_rotation_matrix().to_homogeneous()
    }
    pub fn euler_angles(&self) -> (T, T, T) {
        self.to_rotation_matrix().euler_angles()
    }
    pub fn transform_vector(&self, vector: &Vector3<T>) -> Vector3<T> {
        let twist = self.imag().cross(vector) * number::<T>(2.0);
        twist * self.scalar() + self.imag().cross(&twist) + *vector
    }
    pub fn inverse_transform_vector(&self, vector: &Vector3<T>) -> Vector3<T> {
        self.inverse().transform_vector(vector)
    }

    /// The same rotation with no negative real part. Unlike `abs`, this has a slope at a half turn.
    fn short_way(&self) -> Quaternion<T> {
        if self.scalar() >= T::zero() {
            self.into_inner()
        } else {
            -self.into_inner()
        }
    }
    fn is_small_turn(&self) -> bool {
        self.imag().norm_squared() < self.scalar() * self.scalar() * number::<T>(series::SMALL)
    }
    fn grafted(&self, smooth: Vector4<T>) -> Self {
        Self::new_unchecked(Quaternion {
            coords: self.coords.grafted(&smooth),
        })
    }
}

impl<T: Float> Mul<UnitQuaternion<T>> for UnitQuaternion<T> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self::new_unchecked(self.into_inner() * other.into_inner())
    }
}
impl<T: Float> From<Rotation3<T>> for UnitQuaternion<T> {
    fn from(rotation: Rotation3<T>) -> Self {
        Self::from_rotation_matrix(&rotation)
    }
}
impl<T: Float> From<UnitQuaternion<T>> for Rotation3<T> {
    fn from(rotation: UnitQuaternion<T>) -> Self {
        rotation.to_rotation_matrix()
    }
}
