//! Second order: the tangents of a forward derivative around the one that a link serves.
//!
//! Before each step of the link, the compiled side gives the tangents of every buffer that the
//! step reads. Afterwards it takes those of every buffer that the step wrote, in the same order.

use super::Derivative;
use crate::compiled::Buffer;
use crate::lifted::number::{Engine, Forward, Plain, Real};
use crate::scalar::Scalar;
use std::collections::VecDeque;

/// What generated code calls the engine below a link, until a forward derivative replaces the name.
pub type __Below = Plain;
pub type Along<const W: usize> = Forward<Plain, W>;

#[derive(Default)]
pub struct Outer<E: Engine> {
    /// Numbers that hold only tangents. A list is empty if its buffer is constant.
    given: VecDeque<Vec<Real<E>>>,
    found: VecDeque<Found<E>>,
}

enum Found<E: Engine> {
    Stored(Vec<Real<E>>),
    Added(Vec<Real<E>>),
}

impl<E: Engine> Outer<E> {
    pub(super) const EXISTS: bool = <Real<E>>::ORDER > 0;

    /// Makes numbers of the floats of the next buffer that is read, one after the other.
    #[inline]
    pub(super) fn read(&mut self) -> impl FnMut(f64) -> Real<E> + use<E> {
        let given = Self::EXISTS.then(|| self.given.pop_front()).flatten();
        let mut given = given.unwrap_or_default().into_iter();
        move |value| match given.next() {
            Some(tangents) if Self::EXISTS => tangents.with_value(value),
            _ => Real::constant(value),
        }
    }

    #[inline]
    pub(super) fn stored(&mut self, numbers: impl Iterator<Item = Real<E>>) {
        if Self::EXISTS {
            self.found.push_back(Found::Stored(numbers.collect()));
        }
    }

    #[inline]
    pub(super) fn added(&mut self, numbers: impl Iterator<Item = Real<E>>) {
        if Self::EXISTS {
            self.found.push_back(Found::Added(numbers.collect()));
        }
    }

    /// The next buffer that was written starts with this many constant zeros.
    #[inline]
    pub(super) fn cleared(&mut self, length: usize) {
        self.stored(core::iter::repeat_n(Real::constant(0.0), length));
    }
}

impl<const W: usize> Outer<Along<W>> {
    pub fn give<T: Derivative<W>>(&mut self, tangents: &[T]) {
        let number = |&(mut it): &T| {
            let lanes = it.lanes().map(Real::constant).into_iter().enumerate();
            lanes.fold(Real::<Along<W>>::constant(0.0), |it, (lane, tangent)| {
                it.with_lane(lane, tangent)
            })
        };
        self.given.push_back(tangents.iter().map(number).collect());
    }

    pub fn give_nothing(&mut self) {
        self.given.push_back(Vec::new());
    }

    pub fn take<T: Derivative<W>>(&mut self, tangents: &mut Buffer<T>) {
        let (numbers, adds) = match self.found.pop_front() {
            Some(Found::Stored(numbers)) => (numbers, false),
            Some(Found::Added(numbers)) => (numbers, true),
            None => unreachable!("each buffer that is written has its tangents"),
        };
        tangents.grow_to(numbers.len());
        for (to, from) in tangents.iter_mut().zip(numbers) {
            for (lane, to) in to.lanes().iter_mut().enumerate() {
                *to = from.lane(lane).value + if adds { *to } else { 0.0 };
            }
        }
    }

    pub fn take_nothing(&mut self) {
        self.found.pop_front();
    }
}
