//! The number that a recording is made with.

use super::trace::{self, Node};
use crate::scalar::primitive::{self, Binary, Unary};
use crate::scalar::{Dual, Float, Scalar, slope};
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
    /// The result of an operation with partials `[a, b]` and second partials `[aa, ab, bb]`.
    #[inline]
    fn result(value: F, a: Self, b: Self, partials: impl FnOnce() -> ([f64; 2], [f64; 3])) -> Self {
        if a.node == 0 && b.node == 0 {
            return Self::from_float(value);
        }
        let (first, second) = partials();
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

    #[inline]
    fn chain(self, value: F, slope: impl FnOnce(Dual<f64>) -> Dual<f64>) -> Self {
        Self::result(value, self, Self::from_f64(0.0), || {
            let slope = slope(Dual::variable(self.to_f64()));
            ([slope.primal(), 0.0], [slope.tangent(), 0.0, 0.0])
        })
    }

    #[inline]
    fn product(self, other: Self, value: F) -> Self {
        Self::result(value, self, other, || {
            ([other.to_f64(), self.to_f64()], [0.0, 1.0, 0.0])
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
            let y = Dual::new(value.widen(), [P::slope(x.primal(), value.widen())]);
            P::slope(x, y)
        })
    }

    #[inline]
    fn binary<P: Binary>(self, other: Self) -> Self {
        let value = self.value.binary::<P>(other.value);
        Self::result(value, self, other, || {
            let lane = |number: Self, tangents| match number.node {
                0 => Dual::passive(number.to_f64()),
                _ => Dual::new(number.to_f64(), tangents),
            };
            let (a, b) = (lane(self, [1.0, 0.0]), lane(other, [0.0, 1.0]));
            let y = a.binary::<P>(b);
            let (by_a, by_b) = (P::slope_0(a, b, y), P::slope_1(a, b, y));
            let ([aa, ab], [_, bb]) = (by_a.tangents(), by_b.tangents());
            ([by_a.primal(), by_b.primal()], [aa, ab, bb])
        })
    }

    #[inline]
    fn powi(self, n: i32) -> Self {
        self.chain(self.value.powi(n), |x| slope::powi(x, n, x.powi(n)))
    }
}

impl<F: Float> Add for Traced<F> {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::result(self.value + other.value, self, other, || {
            ([1.0, 1.0], [0.0; 3])
        })
    }
}

impl<F: Float> Sub for Traced<F> {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::result(self.value - other.value, self, other, || {
            ([1.0, -1.0], [0.0; 3])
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
        self.chain(-self.value, |_| Dual::constant(-1.0))
    }
}
