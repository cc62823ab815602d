//! The number that a recording is made with.

use super::partials::{self, Partials, Probe, STRAIGHT};
use super::trace::{self, Choice, Node};
use crate::scalar::primitive::{self, Binary, Unary};
use crate::scalar::{Float, Partial, Scalar, slope};
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

/// A float whose operations go on the thread's current trace, with their first and second partials.
#[derive(Clone, Copy, Debug)]
pub struct Traced<F> {
    pub(super) value: F,
    /// Its node, or zero for a constant.
    pub(super) node: u32,
    /// The trace that the node is on.
    pub(super) trace: u32,
}

impl<F: Float> Traced<F> {
    #[inline]
    fn result(value: F, a: Self, b: Self, partials: impl FnOnce() -> Partials) -> Self {
        if a.node == 0 && b.node == 0 {
            return Self::from_float(value);
        }
        let Partials { first, second } = partials();
        trace::with_current(|trace| {
            let parents = [trace.node_of(a), trace.node_of(b)];
            trace.push(
                value,
                Node {
                    parents,
                    first,
                    second,
                },
            )
        })
    }

    /// The result of a primitive, whose partials `slopes` gives at any point.
    #[inline]
    fn primitive(
        value: F,
        operands: [Self; 2],
        slopes: impl Fn([Probe; 2]) -> [Partial<Probe>; 2],
    ) -> Self {
        let varies = operands.map(Self::is_active);
        if varies == [false; 2] {
            return Self::from_float(value);
        }
        let point = operands.map(Self::to_f64);
        let (mut partials, units) = partials::in_range(point, varies, &slopes);
        if partials.has_straight(varies) && trace::is_for_a_pattern() {
            partials.curve_as_elsewhere(point, varies, &slopes);
        }
        let [a, b] = [0, 1].map(|side| operands[side].in_units_of(units[side]));
        Self::result(value, a, b, || partials)
    }

    #[inline]
    fn in_units_of(self, unit: f64) -> Self {
        match unit == 1.0 {
            true => self,
            false => self.linear(self.value, unit.recip()),
        }
    }

    #[inline]
    fn linear(self, value: F, slope: f64) -> Self {
        Self::result(value, self, Self::from_f64(0.0), || {
            Partials::linear([slope, 0.0])
        })
    }

    #[inline]
    fn chain(self, value: F, slope: impl Fn(Probe) -> Partial<Probe>) -> Self {
        Self::primitive(value, [self, Self::from_f64(0.0)], |[x, zero]| {
            [slope(x), zero.into()]
        })
    }

    #[inline]
    fn product(self, other: Self, value: F) -> Self {
        Self::result(value, self, other, || Partials {
            first: [other.to_f64(), self.to_f64()],
            second: [STRAIGHT, 1.0, STRAIGHT],
        })
    }
}

impl<F: Float> Scalar for Traced<F> {
    type Float = F;
    type Cast<G: Float> = Traced<G>;
    const ORDER: usize = 1;

    #[inline]
    fn from_float(value: F) -> Self {
        Traced {
            value,
            node: 0,
            trace: 0,
        }
    }

    #[inline]
    fn value(self) -> F {
        self.value
    }

    #[inline]
    fn with_value(self, value: F) -> Self {
        Traced { value, ..self }
    }

    #[inline]
    fn is_active(self) -> bool {
        self.node != 0
    }

    #[inline]
    fn vanishes(self) -> bool {
        self.node == 0 && self.value.vanishes()
    }

    #[inline]
    fn scale(self, partial: Self) -> Self {
        if self.vanishes() {
            return self;
        }
        self.product(partial, self.value.scale(partial.value))
    }

    #[inline]
    fn cast<G: Float>(self) -> Traced<G> {
        let Traced { value, node, trace } = self;
        let value = G::narrow(value.widen());
        Traced { value, node, trace }
    }

    #[inline]
    fn unary<P: Unary>(self) -> Self {
        let value = self.value.unary::<P>();
        self.chain(value, |x| {
            // The value is known, and may be costly.
            let y = value.widen();
            let change = x.lane(0).value.scale(P::slope(x.value, y));
            P::slope(x, partials::varying(y, change)).into()
        })
    }

    #[inline]
    fn binary<P: Binary>(self, other: Self) -> Self {
        let value = self.value.binary::<P>(other.value);
        Self::primitive(value, [self, other], |[a, b]| {
            let y = a.binary::<P>(b);
            [P::slope_0(a, b, y), P::slope_1(a, b, y)]
        })
    }

    #[inline]
    fn chosen_over(self, loser: Self) -> Self {
        if !(self.is_active() || loser.is_active()) || !trace::is_for_a_pattern() {
            return self;
        }
        trace::with_current(|trace| {
            let [won, lost] = [self, loser].map(|it| trace.node_of(it));
            let Partials { first, second } = Partials::linear([1.0, 0.0]);
            let parents = [won, 0];
            let chosen = trace.push(
                self.value,
                Node {
                    parents,
                    first,
                    second,
                },
            );
            trace.choices.get_or_insert_default().push(Choice {
                node: chosen.node,
                candidates: [won.max(lost), won.min(lost)],
            });
            chosen
        })
    }

    #[inline]
    fn powi(self, n: i32) -> Self {
        self.chain(self.value.powi(n), |x| slope::powi_partial(x, n, x.powi(n)))
    }
}

impl<F: Float> Add for Traced<F> {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::result(self.value + other.value, self, other, || {
            Partials::linear([1.0, 1.0])
        })
    }
}

impl<F: Float> Sub for Traced<F> {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::result(self.value - other.value, self, other, || {
            Partials::linear([1.0, -1.0])
        })
    }
}

impl<F: Float> Mul for Traced<F> {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        self.product(other, self.value * other.value)
    }
}

impl<F: Float> Div for Traced<F> {
    type Output = Self;
    #[inline]
    fn div(self, other: Self) -> Self {
        self.binary::<primitive::div>(other)
    }
}

impl<F: Float> Rem for Traced<F> {
    type Output = Self;
    #[inline]
    fn rem(self, other: Self) -> Self {
        self.binary::<primitive::rem>(other)
    }
}

impl<F: Float> Neg for Traced<F> {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        self.linear(-self.value, -1.0)
    }
}
