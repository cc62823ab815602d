//! Reads and replaces the floats of a value whose type may be unmarked.
//!
//! Generated code takes the value apart, and writes `(&&Argument::new(part)).swapped(swap)` for each
//! part. Method lookup takes [`WithFloats`] where it applies.

use super::arguments::Argument;
use crate::call_site::Point;
use std::slice;

/// The floats that a value had, and those that it is to have.
pub struct Swap<'a> {
    pub(super) old: Vec<f64>,
    keeps_old: bool,
    /// Zeros follow them. Absent to leave the floats as they are.
    new: Option<slice::Iter<'a, f64>>,
    has_opaque_part: bool,
}

impl<'a> Swap<'a> {
    pub(super) fn new(keeps_old: bool, new: Option<&'a [f64]>) -> Swap<'a> {
        Swap {
            old: Vec::new(),
            keeps_old,
            new: new.map(<[f64]>::iter),
            has_opaque_part: false,
        }
    }

    pub fn read<T: Point + ?Sized>(&mut self, value: &T) {
        if self.keeps_old {
            self.old.extend(value.floats());
        }
    }

    pub fn copy<T: Point + ?Sized>(&mut self, value: &T) -> T::Owned {
        self.read(value);
        match &mut self.new {
            Some(floats) => value.with(floats.copied()),
            None => value.copy(),
        }
    }

    pub(super) fn skip<T>(&mut self, value: T) -> T {
        self.has_opaque_part = true;
        value
    }

    pub(super) fn has_found_nothing(&self) -> bool {
        self.has_opaque_part && self.old.is_empty()
    }
}

pub trait WithFloats<T> {
    fn swapped(&self, swap: &mut Swap) -> T;
}

impl<T: Point<Owned = T>> WithFloats<T> for &Argument<T> {
    fn swapped(&self, swap: &mut Swap) -> T {
        swap.copy(&self.take())
    }
}

pub trait WithoutFloats<T> {
    fn swapped(&self, swap: &mut Swap) -> T;
}

impl<T> WithoutFloats<T> for Argument<T> {
    fn swapped(&self, swap: &mut Swap) -> T {
        swap.skip(self.take())
    }
}
