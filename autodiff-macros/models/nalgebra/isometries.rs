//! Rigid motions, and what each kind of rotation does to points and to motions.

use super::{
    GridMut, Matrix4, Point, Rotation2, Rotation3, SVector, Translation, Unit, UnitComplex,
    UnitQuaternion, Vector2, Vector3,
};
use num_traits::Float;
use std::ops::{Div, Mul, MulAssign};

#[derive(Clone, Copy)]
pub struct Isometry<T, R, const N: usize> {
    pub rotation: R,
    pub translation: Translation<T, N>,
}

pub type Isometry2<T> = Isometry<T, UnitComplex<T>, 2>;
pub type Isometry3<T> = Isometry<T, UnitQuaternion<T>, 3>;
pub type IsometryMatrix2<T> = Isometry<T, Rotation2<T>, 2>;
pub type IsometryMatrix3<T> = Isometry<T, Rotation3<T>, 3>;

/// Any kind of rotation.
pub trait Turn: Copy + Mul<Self, Output = Self> {
    type Vector;
    fn no_turn() -> Self;
    fn undone(&self) -> Self;
    fn turn(&self, vector: &Self::Vector) -> Self::Vector;
    fn turn_back(&self, vector: &Self::Vector) -> Self::Vector;
}

impl<T: Float, R: Turn<Vector = SVector<T, N>>, const N: usize> Isometry<T, R, N> {
    pub fn from_parts(translation: Translation<T, N>, rotation: R) -> Self {
        Self {
            rotation,
            translation,
        }
    }
    pub fn identity() -> Self {
        Self::at(SVector::<T, N>::zeros(), R::no_turn())
    }
    pub fn inverse(&self) -> Self {
        let back = self.rotation.undone();
        Self::at(back.turn(&-self.translation.vector), back)
    }
    pub fn inv_mul(&self, other: &Self) -> Self {
        let (back, shift) = (
            self.rotation.undone(),
            other.translation.vector - self.translation.vector,
        );
        Self::at(back.turn(&shift), back * other.rotation)
    }
    pub fn transform_vector(&self, vector: &SVector<T, N>) -> SVector<T, N> {
        self.rotation.turn(vector)
    }
    pub fn transform_point(&self, point: &Point<T, N>) -> Point<T, N> {
        Point {
            coords: self.moved(point.coords),
        }
    }
    pub fn inverse_transform_vector(&self, vector: &SVector<T, N>) -> SVector<T, N> {
        self.rotation.turn_back(vector)
    }
    pub fn inverse_transform_point(&self, point: &Point<T, N>) -> Point<T, N> {
        Point {
            coords: self
                .rotation
                .turn_back(&(point.coords - self.translation.vector)),
        }
    }
    fn at(vector: SVector<T, N>, rotation: R) -> Self {
        Self::from_parts(Translation { vector }, rotation)
    }
    fn moved(&self, position: SVector<T, N>) -> SVector<T, N> {
        self.rotation.turn(&position) + self.translation.vector
    }
}

impl<T: Float> Isometry<T, UnitComplex<T>, 2> {
    pub fn new(translation: Vector2<T>, angle: T) -> Self {
        Self::at(translation, UnitComplex::from_angle(angle))
    }
    pub fn translation(x: T, y: T) -> Self {
        Self::at(Vector2::new(x, y), UnitComplex::identity())
    }
    pub fn rotation(angle: T) -> Self {
        Self::new(Vector2::zeros(), angle)
    }
}

impl<T: Float> Isometry<T, UnitQuaternion<T>, 3> {
    pub fn new(translation: Vector3<T>, axis: Vector3<T>) -> Self {
        Self::at(translation, UnitQuaternion::from_scaled_axis(axis))
    }
    pub fn translation(x: T, y: T, z: T) -> Self {
        Self::at(Vector3::new(x, y, z), UnitQuaternion::identity())
    }
    pub fn rotation(axis: Vector3<T>) -> Self {
        Self::new(Vector3::zeros(), axis)
    }
    pub fn lerp_slerp(&self, other: &Self, t: T) -> Self {
        let vector = self.translation.vector.lerp(&other.translation.vector, t);
        Self::at(vector, self.rotation.slerp(&other.rotation, t))
    }
    pub fn to_homogeneous(&self) -> Matrix4<T> {
        let mut matrix = self.rotation.to_homogeneous();
        matrix.paste((0, 3), (3, 1), &self.translation.vector);
        matrix
    }
}

impl<T: Float> Isometry<T, Rotation3<T>, 3> {
    pub fn new(translation: Vector3<T>, axis: Vector3<T>) -> Self {
        Self::at(translation, Rotation3::from_scaled_axis(axis))
    }
}

macro_rules! products {
    ($generics:tt $(|$a:ident: $A:ty, $b:ident: $B:ty| -> $Output:ty { $result:expr })*) => {
        $(products!(@ $generics $a $A, $b $B, $Output, $result);)*
    };
    (@ [$($generics:tt)*] $a:ident $A:ty, $b:ident $B:ty, $Output:ty, $result:expr) => {
        impl<T: Float, $($generics)*> Mul<$B> for $A {
            type Output = $Output;
            fn mul(self, $b: $B) -> $Output {
                let $a = self;
                $result
            }
        }
    };
}

products! {
    [R: Turn<Vector = SVector<T, N>>, const N: usize]
    |a: Isometry<T, R, N>, b: Isometry<T, R, N>| -> Self {
        Self::at(a.moved(b.translation.vector), a.rotation * b.rotation)
    }
    |a: Isometry<T, R, N>, b: Translation<T, N>| -> Self { Self::at(a.moved(b.vector), a.rotation) }
    |a: Isometry<T, R, N>, b: Point<T, N>| -> Point<T, N> { a.transform_point(&b) }
    |a: Isometry<T, R, N>, b: SVector<T, N>| -> SVector<T, N> { a.transform_vector(&b) }
    |a: Isometry<T, R, N>, b: Unit<SVector<T, N>>| -> Unit<SVector<T, N>> {
        Unit::new_unchecked(a * b.into_inner())
    }
    |a: Translation<T, N>, b: Isometry<T, R, N>| -> Isometry<T, R, N> {
        Isometry { translation: a * b.translation, ..b }
    }
}

products! {
    []
    |a: UnitComplex<T>, b: Vector2<T>| -> Vector2<T> { a.transform_vector(&b) }
    |a: UnitQuaternion<T>, b: Vector3<T>| -> Vector3<T> { a.transform_vector(&b) }
    |a: UnitQuaternion<T>, b: Rotation3<T>| -> Self { a * Self::from_rotation_matrix(&b) }
    |a: Rotation3<T>, b: UnitQuaternion<T>| -> UnitQuaternion<T> {
        UnitQuaternion::from_rotation_matrix(&a) * b
    }
}

impl<T: Float, R: Turn<Vector = SVector<T, N>>, const N: usize> MulAssign<Isometry<T, R, N>>
    for Isometry<T, R, N>
{
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

macro_rules! rotations {
    ($($R:ident $N:literal)*) => {$(
        impl<T: Float> Turn for $R<T> {
            type Vector = SVector<T, $N>;
            fn no_turn() -> Self { Self::identity() }
            fn undone(&self) -> Self { self.inverse() }
            fn turn(&self, vector: &SVector<T, $N>) -> SVector<T, $N> {
                self.transform_vector(vector)
            }
            fn turn_back(&self, vector: &SVector<T, $N>) -> SVector<T, $N> {
                self.inverse_transform_vector(vector)
            }
        }
        impl<T: Float> $R<T> {
            pub fn rotation_to(&self, other: &Self) -> Self { *other * self.inverse() }
            pub fn angle_to(&self, other: &Self) -> T { self.rotation_to(other).angle() }
            pub fn transform_point(&self, point: &Point<T, $N>) -> Point<T, $N> {
                Point { coords: self.turn(&point.coords) }
            }
            pub fn inverse_transform_point(&self, point: &Point<T, $N>) -> Point<T, $N> {
                Point { coords: self.turn_back(&point.coords) }
            }
        }
        impl<T: Float> Div<$R<T>> for $R<T> {
            type Output = Self;
            fn div(self, other: Self) -> Self { other.rotation_to(&self) }
        }
        impl<T: Float> MulAssign<$R<T>> for $R<T> {
            fn mul_assign(&mut self, other: Self) { *self = *self * other; }
        }
        products! {
            []
            |a: $R<T>, b: Point<T, $N>| -> Point<T, $N> { a.transform_point(&b) }
            |a: $R<T>, b: Unit<SVector<T, $N>>| -> Unit<SVector<T, $N>> {
                Unit::new_unchecked(a.turn(b.as_ref()))
            }
            |a: $R<T>, b: Translation<T, $N>| -> Isometry<T, $R<T>, $N> {
                Isometry::at(a.turn(&b.vector), a)
            }
            |a: $R<T>, b: Isometry<T, $R<T>, $N>| -> Isometry<T, $R<T>, $N> {
                Isometry::at(a.turn(&b.translation.vector), a * b.rotation)
            }
            |a: Translation<T, $N>, b: $R<T>| -> Isometry<T, $R<T>, $N> {
                Isometry { translation: a, rotation: b }
            }
            |a: Isometry<T, $R<T>, $N>, b: $R<T>| -> Self {
                Self::from_parts(a.translation, a.rotation * b)
            }
        }
    )*};
}

rotations!(UnitComplex 2 UnitQuaternion 3 Rotation2 2 Rotation3 3);
