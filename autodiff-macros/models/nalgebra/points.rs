//! Points and translations.

use super::{SVector, Vector2, Vector3, Vector4};
use num_traits::Float;
use std::ops::{Index, IndexMut, Mul, Sub};

#[derive(Clone, Copy, PartialEq)]
pub struct Point<T, const N: usize> {
    pub coords: SVector<T, N>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Translation<T, const N: usize> {
    pub vector: SVector<T, N>,
}

pub type Point2<T> = Point<T, 2>;
pub type Point3<T> = Point<T, 3>;
pub type Translation2<T> = Translation<T, 2>;
pub type Translation3<T> = Translation<T, 3>;

impl<T: Float, const N: usize> Point<T, N> {
    pub fn origin() -> Self {
        Self {
            coords: SVector::<T, N>::zeros(),
        }
    }
    pub fn from_slice(coords: &[T]) -> Self {
        Self {
            coords: SVector::<T, N>::from_column_slice(coords),
        }
    }
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.coords.iter()
    }
    pub fn map<U: Copy>(&self, f: impl FnMut(T) -> U) -> Point<U, N> {
        Point {
            coords: self.coords.map(f),
        }
    }
    pub fn lerp(&self, other: &Self, t: T) -> Self {
        Self {
            coords: self.coords.lerp(&other.coords, t),
        }
    }
    pub fn xy(&self) -> Point2<T> {
        Point {
            coords: self.coords.xy(),
        }
    }
}
impl<T: Float> Point<T, 2> {
    pub fn new(x: T, y: T) -> Self {
        Self {
            coords: Vector2::new(x, y),
        }
    }
    pub fn to_homogeneous(&self) -> Vector3<T> {
        self.coords.push(T::one())
    }
}
impl<T: Float> Point<T, 3> {
    pub fn new(x: T, y: T, z: T) -> Self {
        Self {
            coords: Vector3::new(x, y, z),
        }
    }
    pub fn to_homogeneous(&self) -> Vector4<T> {
        self.coords.push(T::one())
    }
}

pub fn distance<T: Float, const N: usize>(a: &Point<T, N>, b: &Point<T, N>) -> T {
    (*b - *a).norm()
}
pub fn distance_squared<T: Float, const N: usize>(a: &Point<T, N>, b: &Point<T, N>) -> T {
    (*b - *a).norm_squared()
}
pub fn center<T: Float, const N: usize>(a: &Point<T, N>, b: &Point<T, N>) -> Point<T, N> {
    (*a + b.coords) * T::from(0.5).unwrap()
}

impl<T: Float, const N: usize> Sub<Point<T, N>> for Point<T, N> {
    type Output = SVector<T, N>;
    fn sub(self, other: Self) -> SVector<T, N> {
        self.coords - other.coords
    }
}
impl<T, const N: usize> Index<usize> for Point<T, N> {
    type Output = T;
    fn index(&self, i: usize) -> &T {
        &self.coords[i]
    }
}
impl<T, const N: usize> IndexMut<usize> for Point<T, N> {
    fn index_mut(&mut self, i: usize) -> &mut T {
        &mut self.coords[i]
    }
}

impl<T: Float, const N: usize> Translation<T, N> {
    pub fn identity() -> Self {
        Self {
            vector: SVector::<T, N>::zeros(),
        }
    }
    pub fn inverse(&self) -> Self {
        Self {
            vector: -self.vector,
        }
    }
    pub fn transform_point(&self, point: &Point<T, N>) -> Point<T, N> {
        *point + self.vector
    }
    pub fn inverse_transform_point(&self, point: &Point<T, N>) -> Point<T, N> {
        *point - self.vector
    }
}
impl<T: Float> Translation<T, 2> {
    pub fn new(x: T, y: T) -> Self {
        Self {
            vector: Vector2::new(x, y),
        }
    }
}
impl<T: Float> Translation<T, 3> {
    pub fn new(x: T, y: T, z: T) -> Self {
        Self {
            vector: Vector3::new(x, y, z),
        }
    }
}
impl<T: Float, const N: usize> Mul<Translation<T, N>> for Translation<T, N> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self {
            vector: self.vector + other.vector,
        }
    }
}
impl<T: Float, const N: usize> Mul<Point<T, N>> for Translation<T, N> {
    type Output = Point<T, N>;
    fn mul(self, point: Point<T, N>) -> Point<T, N> {
        point + self.vector
    }
}

macro_rules! coordinates {
    ($($Kind:ident $field:ident)*) => {$(
        impl<T, const N: usize> $Kind<T, N> {
            pub fn field_x(&self) -> &T { &self.$field[0] }
            pub fn field_y(&self) -> &T { &self.$field[1] }
            pub fn field_z(&self) -> &T { &self.$field[2] }
            pub fn field_x_mut(&mut self) -> &mut T { &mut self.$field[0] }
            pub fn field_y_mut(&mut self) -> &mut T { &mut self.$field[1] }
            pub fn field_z_mut(&mut self) -> &mut T { &mut self.$field[2] }
        }
        impl<T, const N: usize> From<SVector<T, N>> for $Kind<T, N> {
            fn from($field: SVector<T, N>) -> Self { Self { $field } }
        }
        impl<T: Float, const N: usize> From<[T; N]> for $Kind<T, N> {
            fn from(elements: [T; N]) -> Self { Self { $field: SVector::<T, N>::from(elements) } }
        }
    )*};
}

coordinates!(Point coords Translation vector);
