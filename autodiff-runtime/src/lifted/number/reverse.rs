//! Reverse mode: numbers that record each operation on the thread's tape.

use super::tape::Slot;
use super::{Engine, Link, Real};
use crate::scalar::primitive::{self, Binary, Unary};
use crate::scalar::{Float, Partial, Scalar, slope};
use core::ops::{Add, Div, Mul, Neg, Rem, Sub};

/// Reverse mode on top of `E`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reverse<E>(E);

#[derive(Clone, Copy)]
pub struct Recorded<L> {
    below: L,
    slot: Slot,
}

impl<L: Link> Link for Recorded<L> {
    const NONE: Self = Recorded {
        below: L::NONE,
        slot: Slot::PASSIVE,
    };

    #[inline(always)]
    fn nth(self, count: usize) -> Self {
        Recorded {
            below: self.below.nth(count),
            slot: self
                .slot
                .offset(if self.slot.is_active() { count } else { 0 }),
        }
    }
    #[inline(always)]
    fn is(self, other: Self) -> bool {
        self.below.is(other.below) & self.slot.is(other.slot)
    }
}

impl<E: Engine> Engine for Reverse<E> {
    type Below = E;
    type Room = <E::Room as super::Room>::Less;
    type Link<F: Float> = Recorded<E::Link<F>>;
    type Scalar<F: Float> = Taped<E, F>;
    type Observer = E::Observer;

    #[inline(always)]
    fn pack<F: Float>(number: Real<Self, F>) -> Taped<E, F> {
        Taped {
            primal: Self::peel(number),
            slot: number.link.slot,
        }
    }
    #[inline(always)]
    fn unpack<F: Float>(Taped { primal, slot }: Taped<E, F>) -> Real<Self, F> {
        Real {
            value: primal.value,
            link: Recorded {
                below: primal.link,
                slot,
            },
        }
    }
    #[inline(always)]
    fn cast<F: Float, G: Float>(number: Real<Self, F>) -> Real<Self, G> {
        Self::unpack(Self::pack(number).cast())
    }
    #[inline(always)]
    fn embed<F: Float>(primal: Real<E, F>) -> Real<Self, F> {
        Self::unpack(Taped {
            primal,
            slot: Slot::PASSIVE,
        })
    }
    #[inline(always)]
    fn peel<F: Float>(number: Real<Self, F>) -> Real<E, F> {
        Real {
            value: number.value,
            link: number.link.below,
        }
    }
    #[inline(always)]
    fn varies<F: Float>(number: Real<Self, F>) -> bool {
        number.link.slot.is_active()
    }
}

impl<E: Engine, F: Float> Real<Reverse<E>, F> {
    /// Where the number's adjoint is kept.
    #[inline(always)]
    pub fn slot(self) -> Slot {
        self.link.slot
    }

    #[inline(always)]
    pub fn with_slot(mut self, slot: Slot) -> Self {
        self.link.slot = slot;
        self
    }
}

/// A value and its place on the tape. Partials are recorded in double precision.
#[derive(Clone, Copy)]
pub struct Taped<E: Engine, F: Float> {
    primal: Real<E, F>,
    slot: Slot,
}

impl<E: Engine, F: Float> Taped<E, F> {
    #[inline(always)]
    fn chain(self, primal: Real<E, F>, slope: impl FnOnce() -> Real<E, F>) -> Self {
        let mut slot = self.slot;
        if slot.is_active() {
            slot = slot.through(slope().cast());
        }
        Taped { primal, slot }
    }

    /// The operand to record and the partial by it, as one number.
    #[inline(always)]
    fn with_partial(self, partial: impl FnOnce() -> Partial<Real<E, F>>) -> (Self, Real<E, F>) {
        if !self.slot.is_active() {
            return (self, Real::default());
        }
        match partial() {
            Partial::Whole(slope) => (self, slope),
            Partial::Factors(first, second) => {
                let slope = first * second;
                match slope::is_normal(slope) || !slope::is_normal(second) {
                    true => (self, slope),
                    false => (self.scaled_on_tape(first), second),
                }
            }
        }
    }

    /// A node of its own keeps this factor apart from the next.
    #[cold]
    fn scaled_on_tape(self, factor: Real<E, F>) -> Self {
        let slot = Slot::join([self.slot; 2], [factor.cast(), Real::default()]);
        Taped { slot, ..self }
    }

    #[inline(always)]
    fn chain_both(
        self,
        other: Self,
        primal: Real<E, F>,
        first: impl FnOnce() -> Real<E, F>,
        second: impl FnOnce() -> Real<E, F>,
    ) -> Self {
        if !other.slot.is_active() {
            return self.chain(primal, first);
        }
        if !self.slot.is_active() {
            return other.chain(primal, second);
        }
        let slot = Slot::join([self.slot, other.slot], [first().cast(), second().cast()]);
        Taped { primal, slot }
    }
}

impl<E: Engine, F: Float> Scalar for Taped<E, F> {
    type Float = F;
    type Cast<G: Float> = Taped<E, G>;
    const ORDER: usize = <Real<E, F>>::ORDER + 1;

    #[inline(always)]
    fn from_float(value: F) -> Self {
        Taped {
            primal: Real::constant(value),
            slot: Slot::PASSIVE,
        }
    }
    #[inline(always)]
    fn value(self) -> F {
        self.primal.value
    }
    #[inline(always)]
    fn with_value(self, value: F) -> Self {
        Taped {
            primal: self.primal.with_value(value),
            ..self
        }
    }
    #[inline(always)]
    fn is_active(self) -> bool {
        self.slot.is_active() || self.primal.is_active()
    }
    #[inline(always)]
    fn vanishes(self) -> bool {
        !self.slot.is_active() && self.primal.vanishes()
    }
    #[inline(always)]
    fn scale(self, mut partial: Self) -> Self {
        let (a, b) = (self.primal, partial.primal);
        if a.vanishes() {
            // Nothing may flow back through a partial that a zero seed has discarded.
            partial.slot = Slot::PASSIVE;
        }
        self.chain_both(partial, a.scale(b), || b, || a)
    }
    #[inline(always)]
    fn cast<G: Float>(self) -> Taped<E, G> {
        Taped {
            primal: self.primal.cast(),
            slot: self.slot,
        }
    }
    #[inline(always)]
    fn unary<P: Unary>(self) -> Self {
        let y = self.primal.unary::<P>();
        self.chain(y, || P::slope(self.primal, y))
    }
    #[inline(always)]
    fn binary<P: Binary>(self, other: Self) -> Self {
        let (a, b) = (self.primal, other.primal);
        let y = a.binary::<P>(b);
        let (first, by_first) = self.with_partial(|| P::slope_0(a, b, y));
        let (second, by_second) = other.with_partial(|| P::slope_1(a, b, y));
        first.chain_both(second, y, || by_first, || by_second)
    }
    #[inline(always)]
    fn powi(self, n: i32) -> Self {
        let y = self.primal.powi(n);
        let (base, slope) = self.with_partial(|| slope::powi_partial(self.primal, n, y));
        base.chain(y, || slope)
    }
}

impl<E: Engine, F: Float> Add for Taped<E, F> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (primal, one) = (self.primal + other.primal, || Real::from_f64(1.0));
        // Adding a constant leaves the adjoint as it is, so the result shares the other's slot.
        match (self.slot.is_active(), other.slot.is_active()) {
            (true, true) => self.chain_both(other, primal, one, one),
            (true, false) => Taped { primal, ..self },
            (false, _) => Taped { primal, ..other },
        }
    }
}

impl<E: Engine, F: Float> Sub for Taped<E, F> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let primal = self.primal - other.primal;
        if !other.slot.is_active() {
            return Taped { primal, ..self };
        }
        self.chain_both(
            other,
            primal,
            || Real::from_f64(1.0),
            || Real::from_f64(-1.0),
        )
    }
}

impl<E: Engine, F: Float> Mul for Taped<E, F> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let (a, b) = (self.primal, other.primal);
        self.chain_both(other, a * b, || b, || a)
    }
}

impl<E: Engine, F: Float> Div for Taped<E, F> {
    type Output = Self;
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        self.binary::<primitive::div>(other)
    }
}

impl<E: Engine, F: Float> Rem for Taped<E, F> {
    type Output = Self;
    #[inline(always)]
    fn rem(self, other: Self) -> Self {
        self.binary::<primitive::rem>(other)
    }
}

impl<E: Engine, F: Float> Neg for Taped<E, F> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.chain(-self.primal, || Real::from_f64(-1.0))
    }
}
