//! Dual numbers: forward mode, with any number of directions.

use super::primitive::{self, Binary, Unary};
use super::{Float, Partial, Scalar, slope};
use core::array::from_fn;
use core::ops::{Add, Div, Mul, Neg, Rem, Sub};

/// A value and its derivatives along `W` directions. `S` may be a dual number itself.
#[derive(Clone, Copy, Debug)]
pub struct Dual<S, const W: usize = 1> {
    pub(crate) primal: S,
    pub(crate) tangents: [S; W],
}

impl<S: Scalar> Dual<S> {
    /// The number with respect to which a derivative is taken.
    #[inline(always)]
    pub fn variable(primal: S) -> Self {
        Self::new(primal, [S::from_f64(1.0)])
    }

    #[inline(always)]
    pub fn constant(primal: S) -> Self {
        Self::passive(primal)
    }

    #[inline(always)]
    pub fn tangent(self) -> S {
        self.tangents[0]
    }
}

impl<S: Scalar, const W: usize> Dual<S, W> {
    #[inline(always)]
    pub fn new(primal: S, tangents: [S; W]) -> Self {
        Dual { primal, tangents }
    }

    /// A number that is constant in every lane.
    #[inline(always)]
    pub fn passive(primal: S) -> Self {
        Self::new(primal, [S::from_f64(0.0); W])
    }

    /// The number one level down.
    #[inline(always)]
    pub fn primal(self) -> S {
        self.primal
    }

    #[inline(always)]
    pub fn tangents(self) -> [S; W] {
        self.tangents
    }

    #[inline(always)]
    pub(crate) fn chain(self, primal: S, partial: Partial<S>) -> Self {
        let tangents = from_fn(|lane| partial.apply(self.tangents[lane], S::scale));
        Self::new(primal, tangents)
    }

    /// The result of an operation on `self` and `other`, from a rule for one lane of each.
    #[inline(always)]
    pub(crate) fn combine(self, other: Self, primal: S, rule: impl Fn(S, S) -> S) -> Self {
        Dual {
            primal,
            tangents: from_fn(|lane| rule(self.tangents[lane], other.tangents[lane])),
        }
    }
}

impl<S: Scalar, const W: usize> Scalar for Dual<S, W> {
    type Float = S::Float;
    type Cast<F: Float> = Dual<S::Cast<F>, W>;
    const ORDER: usize = S::ORDER + 1;

    #[inline(always)]
    fn from_float(value: S::Float) -> Self {
        Self::passive(S::from_float(value))
    }

    #[inline(always)]
    fn value(self) -> S::Float {
        self.primal.value()
    }

    #[inline(always)]
    fn with_value(self, value: S::Float) -> Self {
        Dual {
            primal: self.primal.with_value(value),
            ..self
        }
    }

    #[inline(always)]
    fn is_active(self) -> bool {
        // It keeps no record, and a tangent that happens to be zero does not say.
        true
    }

    #[inline(always)]
    fn vanishes(self) -> bool {
        self.primal.vanishes() && self.tangents.iter().all(|tangent| tangent.vanishes())
    }

    #[inline(always)]
    fn scale(self, partial: Self) -> Self {
        let (a, b) = (self.primal, partial.primal);
        // Both `a` and `db` are guards: the first is the seed, and the second is a tangent.
        let through_partial = |db: S| if db.vanishes() { db } else { a.scale(db) };
        self.combine(partial, a.scale(b), |da, db| {
            da.scale(b) + through_partial(db)
        })
    }

    #[inline(always)]
    fn cast<F: Float>(self) -> Self::Cast<F> {
        Dual {
            primal: self.primal.cast(),
            tangents: self.tangents.map(Scalar::cast),
        }
    }

    #[inline(always)]
    fn unary<P: Unary>(self) -> Self {
        let y = self.primal.unary::<P>();
        self.chain(y, P::slope(self.primal, y).into())
    }

    #[inline(always)]
    fn binary<P: Binary>(self, other: Self) -> Self {
        let (a, b) = (self.primal, other.primal);
        let y = a.binary::<P>(b);
        let first = self.chain(y, P::slope_0(a, b, y));
        let second = other.chain(y, P::slope_1(a, b, y));
        first.combine(second, y, |da, db| da + db)
    }

    #[inline(always)]
    fn powi(self, n: i32) -> Self {
        let y = self.primal.powi(n);
        self.chain(y, slope::powi_partial(self.primal, n, y))
    }
}

impl<S: Scalar, const W: usize> Add for Dual<S, W> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.combine(other, self.primal + other.primal, |da, db| da + db)
    }
}

impl<S: Scalar, const W: usize> Sub for Dual<S, W> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.combine(other, self.primal - other.primal, |da, db| da - db)
    }
}

impl<S: Scalar, const W: usize> Mul for Dual<S, W> {
    type Output = Self;
    #[inline(always)]
    #[expect(clippy::suspicious_arithmetic_impl, reason = "the product rule")]
    fn mul(self, other: Self) -> Self {
        let (a, b) = (self.primal, other.primal);
        self.combine(other, a * b, |da, db| da.scale(b) + db.scale(a))
    }
}

impl<S: Scalar, const W: usize> Div for Dual<S, W> {
    type Output = Self;
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        self.binary::<primitive::div>(other)
    }
}

impl<S: Scalar, const W: usize> Rem for Dual<S, W> {
    type Output = Self;
    #[inline(always)]
    fn rem(self, other: Self) -> Self {
        self.binary::<primitive::rem>(other)
    }
}

impl<S: Scalar, const W: usize> Neg for Dual<S, W> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.combine(self, -self.primal, |tangent, _| -tangent)
    }
}
