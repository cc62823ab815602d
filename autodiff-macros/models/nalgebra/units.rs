//! Values of length one.

use super::{Quaternion, SVector};
use num_traits::Float;
use std::ops::{Deref, Neg};

#[derive(Clone, Copy)]
pub struct Unit<V> {
    value: V,
}

pub type UnitVector2<T> = Unit<SVector<T, 2>>;
pub type UnitVector3<T> = Unit<SVector<T, 3>>;

pub trait Normed: Copy {
    type Norm: Float;
    fn squared_length(&self) -> Self::Norm;
    fn shrunk(&self, divisor: Self::Norm) -> Self;
}

impl<T: Float, const N: usize> Normed for SVector<T, N> {
    type Norm = T;
    fn squared_length(&self) -> T {
        self.norm_squared()
    }
    fn shrunk(&self, divisor: T) -> Self {
        *self / divisor
    }
}
impl<T: Float> Normed for Quaternion<T> {
    type Norm = T;
    fn squared_length(&self) -> T {
        self.norm_squared()
    }
    fn shrunk(&self, divisor: T) -> Self {
        *self / divisor
    }
}

impl<V> Unit<V> {
    pub fn new_unchecked(value: V) -> Self {
        Self { value }
    }
    pub fn into_inner(self) -> V {
        self.value
    }
}

impl<V: Normed> Unit<V> {
    pub fn new_normalize(value: V) -> Self {
        Self::new_and_get(value).0
    }
    pub fn new_and_get(value: V) -> (Self, V::Norm) {
        let length = value.squared_length().sqrt();
        (
            Self {
                value: value.shrunk(length),
            },
            length,
        )
    }
    pub fn try_new(value: V, least: V::Norm) -> Option<Self> {
        if value.squared_length() > least * least {
            Some(Self::new_normalize(value))
        } else {
            None
        }
    }
    pub fn renormalize(&mut self) -> V::Norm {
        let (unit, length) = Self::new_and_get(self.value);
        *self = unit;
        length
    }
}

impl<V> Deref for Unit<V> {
    type Target = V;
    fn deref(&self) -> &V {
        &self.value
    }
}
impl<V> AsRef<V> for Unit<V> {
    fn as_ref(&self) -> &V {
        &self.value
    }
}
impl<T: Float, const N: usize> Neg for Unit<SVector<T, N>> {
    type Output = Self;
    fn neg(self) -> Self {
        Self { value: -self.value }
    }
}
