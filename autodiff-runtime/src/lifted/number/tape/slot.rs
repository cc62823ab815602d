//! Where a number is on a tape.

use super::{Node, push};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Scalar;

/// An active number's place: which tape, and which of its adjoints.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    /// The tape's id, then the adjoint's index.
    place: u64,
    /// The number's derivative by what is at that place. At first order an operation on one active
    /// operand changes only this, and records nothing.
    weight: f64,
}

impl Slot {
    pub const PASSIVE: Slot = Slot {
        place: 0,
        weight: 1.0,
    };

    #[inline(always)]
    pub(super) fn first_of(tape: u32) -> Slot {
        Slot::PASSIVE.moved_to(u64::from(tape) << 32)
    }

    #[inline(always)]
    fn moved_to(self, place: u64) -> Slot {
        Slot { place, ..self }
    }

    /// The slot of what is at this place itself.
    #[inline(always)]
    pub(super) fn fresh(self) -> Slot {
        Slot::PASSIVE.moved_to(self.place)
    }

    #[inline(always)]
    pub(super) fn shares_tape(self, a: Slot, b: Slot) -> bool {
        ((self.place ^ a.place) | (self.place ^ b.place)) >> 32 == 0
    }

    /// Equality without branches.
    #[inline(always)]
    pub fn is(self, other: Slot) -> bool {
        (self.place ^ other.place) | (self.weight.to_bits() ^ other.weight.to_bits()) == 0
    }

    #[inline(always)]
    pub fn is_active(self) -> bool {
        self.place != 0
    }

    #[inline(always)]
    pub(super) fn tape(self) -> u32 {
        (self.place >> 32) as u32
    }

    #[inline(always)]
    pub(super) fn index(self) -> u32 {
        self.place as u32
    }

    /// The slot that was handed out `count` places after this one.
    #[inline(always)]
    pub fn offset(self, count: usize) -> Slot {
        self.moved_to(self.place + count as u64)
    }

    /// The slot of a function of this number alone.
    #[inline(always)]
    pub(in crate::lifted::number) fn through<E: Engine>(self, slope: Real<E>) -> Slot {
        match <Real<E>>::ORDER {
            0 => Slot {
                weight: self.weigh(slope).value,
                ..self
            },
            _ => push(
                [self, self],
                Node {
                    partials: [slope, Real::constant(0.0)],
                    operands: [self.index(), 0],
                },
            ),
        }
    }

    /// The slot of a function of two active numbers.
    #[inline(always)]
    pub(in crate::lifted::number) fn join<E: Engine>(
        [a, b]: [Slot; 2],
        [by_a, by_b]: [Real<E>; 2],
    ) -> Slot {
        push(
            [a, b],
            Node {
                partials: [a.weigh(by_a), b.weigh(by_b)],
                operands: [a.index(), b.index()],
            },
        )
    }

    /// Turns a derivative by the number into one by what is at its place.
    #[inline(always)]
    pub(super) fn weigh<E: Engine>(self, derivative: Real<E>) -> Real<E> {
        match <Real<E>>::ORDER {
            0 => derivative.scale(Real::constant(self.weight)),
            _ => derivative,
        }
    }
}
