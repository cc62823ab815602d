//! Forward mode: dual numbers that know whether they are active.
//!
//! A flag would make each number half as large again. So a passive number has the tangent `-0.0`,
//! and an active one never has: its zero is `+0.0`. Addition keeps that true by itself.

use super::{Engine, Link, Real};
use crate::scalar::primitive::{self, Binary, Unary};
use crate::scalar::{Dual, Float, Scalar};
use core::array::from_fn;
use core::ops::{Add, Div, Mul, Neg, Rem, Sub};

/// Forward mode along `W` directions, on top of `E`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Forward<E, const W: usize>(E);

#[derive(Clone, Copy)]
pub struct Tangents<E: Engine, F: Float, const W: usize> {
    below: E::Link<F>,
    lanes: [Real<E, F>; W],
}

impl<E: Engine, F: Float, const W: usize> Link for Tangents<E, F, W> {
    const NONE: Self = Tangents {
        below: Link::NONE,
        lanes: [Real::constant(F::NEGATIVE_ZERO); W],
    };

    #[inline(always)]
    fn nth(self, count: usize) -> Self {
        let below = self.below.nth(count);
        Tangents { below, ..self }
    }
}

impl<E: Engine, const W: usize> Engine for Forward<E, W> {
    type Below = E;
    type Room = <E::Room as super::Room>::Less;
    type Link<F: Float> = Tangents<E, F, W>;
    type Scalar<F: Float> = Tracked<E, F, W>;
    type Observer = E::Observer;

    #[inline(always)]
    fn pack<F: Float>(number: Real<Self, F>) -> Self::Scalar<F> {
        Tracked(Dual::new(Self::peel(number), number.link.lanes))
    }
    #[inline(always)]
    fn unpack<F: Float>(Tracked(Dual { primal, tangents }): Self::Scalar<F>) -> Real<Self, F> {
        Real {
            value: primal.value,
            link: Tangents {
                below: primal.link,
                lanes: tangents,
            },
        }
    }
    #[inline(always)]
    fn cast<F: Float, G: Float>(number: Real<Self, F>) -> Real<Self, G> {
        Self::unpack(Self::pack(number).cast())
    }
    #[inline(always)]
    fn embed<F: Float>(number: Real<E, F>) -> Real<Self, F> {
        Self::unpack(Tracked::passive(number))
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
        Self::pack(number).varies()
    }
}

impl<E: Engine, F: Float, const W: usize> Real<Forward<E, W>, F> {
    #[inline(always)]
    pub fn lane(self, lane: usize) -> Real<E, F> {
        #[cfg(feature = "_integrations")]
        crate::lifted::number::undefined::refuse_if_marked(self.link.lanes[lane].to_f64());
        without_negative_zero(self.link.lanes[lane])
    }

    /// The number with this tangent in one lane. It is active from then on, even if that is zero.
    #[inline(always)]
    pub fn with_lane(mut self, lane: usize, tangent: Real<E, F>) -> Self {
        self.link.lanes[lane] = tangent;
        self.link.lanes[0] = without_negative_zero(self.link.lanes[0]);
        self
    }
}

#[inline(always)]
fn without_negative_zero<E: Engine, F: Float>(number: Real<E, F>) -> Real<E, F> {
    number.with_value(number.value + F::ZERO)
}

/// A dual number whose first lane says whether it is active.
#[derive(Clone, Copy)]
pub struct Tracked<E: Engine, F: Float, const W: usize>(Dual<Real<E, F>, W>);

impl<E: Engine, F: Float, const W: usize> Tracked<E, F, W> {
    #[inline(always)]
    fn passive(primal: Real<E, F>) -> Self {
        Tracked(Dual::new(primal, Tangents::<E, F, W>::NONE.lanes))
    }

    #[inline(always)]
    fn active(mut dual: Dual<Real<E, F>, W>) -> Self {
        dual.tangents[0] = without_negative_zero(dual.tangents[0]);
        Tracked(dual)
    }

    #[inline(always)]
    fn varies(self) -> bool {
        self.0.tangents[0].to_f64().to_bits() != (-0.0_f64).to_bits()
    }

    /// The result of an operation: `dual` if either operand is active, else `primal` alone.
    #[inline(always)]
    fn result(
        self,
        other: Self,
        primal: impl FnOnce() -> Real<E, F>,
        dual: impl FnOnce() -> Dual<Real<E, F>, W>,
    ) -> Self {
        if self.varies() || other.varies() {
            Self::active(dual())
        } else {
            Self::passive(primal())
        }
    }

    /// `primal`, with these tangents times `slope`.
    #[inline(always)]
    fn scaled(self, primal: Real<E, F>, slope: Real<E, F>) -> Self {
        if <Real<E, F>>::ORDER > 0 {
            return self.result(self, || primal, || self.0.chain(primal, slope.into()));
        }
        // A zero passes through with its sign. Without branches, loops can use vector instructions.
        let scaled = |tangent: Real<E, F>| {
            if tangent.vanishes() {
                tangent
            } else {
                without_negative_zero(tangent * slope)
            }
        };
        Tracked(Dual::new(
            primal,
            from_fn(|lane| scaled(self.0.tangents[lane])),
        ))
    }

    /// The sum of the parts that two operands contribute to one result.
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Tracked(self.0.combine(other.0, self.0.primal, |da, db| da + db))
    }

    #[inline(always)]
    fn negated(self, primal: Real<E, F>) -> Self {
        // Only the sign of a zero value has a meaning: the derivatives under it change theirs.
        let negated = |tangent: Real<E, F>| {
            (-tangent).with_value(if tangent.value == F::ZERO {
                tangent.value
            } else {
                -tangent.value
            })
        };
        Tracked(Dual::new(
            primal,
            from_fn(|lane| negated(self.0.tangents[lane])),
        ))
    }
}

impl<E: Engine, F: Float, const W: usize> Scalar for Tracked<E, F, W> {
    type Float = F;
    type Cast<G: Float> = Tracked<E, G, W>;
    const ORDER: usize = <Real<E, F>>::ORDER + 1;

    #[inline(always)]
    fn from_float(value: F) -> Self {
        Self::passive(Real::constant(value))
    }
    #[inline(always)]
    fn value(self) -> F {
        self.0.value()
    }
    #[inline(always)]
    fn with_value(self, value: F) -> Self {
        Tracked(self.0.with_value(value))
    }
    #[inline(always)]
    fn is_active(self) -> bool {
        self.varies() || self.0.primal.is_active()
    }
    #[inline(always)]
    fn vanishes(self) -> bool {
        self.0.vanishes()
    }
    #[inline(always)]
    fn scale(self, partial: Self) -> Self {
        self.result(
            partial,
            || self.0.primal.scale(partial.0.primal),
            || self.0.scale(partial.0),
        )
    }
    #[inline(always)]
    fn cast<G: Float>(self) -> Self::Cast<G> {
        let narrows = size_of::<G>() < size_of::<F>();
        // A small negative tangent may round to -0.0.
        if narrows && self.varies() {
            Tracked::active(self.0.cast())
        } else {
            Tracked(self.0.cast())
        }
    }
    #[inline(always)]
    fn unary<P: Unary>(self) -> Self {
        self.result(self, || self.0.primal.unary::<P>(), || self.0.unary::<P>())
    }
    #[inline(always)]
    fn binary<P: Binary>(self, other: Self) -> Self {
        let (a, b) = (self.0.primal, other.0.primal);
        let y = a.binary::<P>(b);
        let scaled = |number: Self, factor| number.scaled(y, factor);
        // The partial by a passive operand may cost a logarithm, and is not needed.
        let first = if self.varies() {
            P::slope_0(a, b, y).apply(self, scaled)
        } else {
            Self::passive(y)
        };
        if other.varies() {
            first.plus(P::slope_1(a, b, y).apply(other, scaled))
        } else {
            first
        }
    }
    #[inline(always)]
    fn powi(self, n: i32) -> Self {
        self.result(self, || self.0.primal.powi(n), || self.0.powi(n))
    }
}

impl<E: Engine, F: Float, const W: usize> Add for Tracked<E, F, W> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Tracked(self.0 + other.0)
    }
}

impl<E: Engine, F: Float, const W: usize> Sub for Tracked<E, F, W> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let primal = self.0.primal - other.0.primal;
        other.negated(primal).plus(self)
    }
}

impl<E: Engine, F: Float, const W: usize> Mul for Tracked<E, F, W> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let (a, b) = (self.0.primal, other.0.primal);
        let primal = a * b;
        self.scaled(primal, b).plus(other.scaled(primal, a))
    }
}

impl<E: Engine, F: Float, const W: usize> Div for Tracked<E, F, W> {
    type Output = Self;
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        self.binary::<primitive::div>(other)
    }
}

impl<E: Engine, F: Float, const W: usize> Rem for Tracked<E, F, W> {
    type Output = Self;
    #[inline(always)]
    fn rem(self, other: Self) -> Self {
        self.binary::<primitive::rem>(other)
    }
}

impl<E: Engine, F: Float, const W: usize> Neg for Tracked<E, F, W> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.negated(-self.0.primal)
    }
}
