//! Results that have no derivative, or only a first one by convention.

use super::attach::{Point, Unary, attach};
use super::{Dense, Floats};
use crate::lifted::number::undefined::{self, UNDEFINED};
use crate::lifted::number::{Engine, Real};

impl<E: Engine> Dense<E> {
    /// A function of this matrix with a known value, whose derivative is refused if it is ever needed.
    pub fn without_derivative(&self, value: Floats) -> Self {
        attach(Undefined, [self], value)
    }

    /// The norm of a matrix of zeros.
    ///
    /// Its slope counts as zero. That would give its square no curvature, so higher orders are refused.
    pub fn norm_at_zero(&self) -> Real<E> {
        let slope = if E::HIGHEST_ORDER > 1 { UNDEFINED } else { 0.0 };
        attach(Apex { slope }, [self], Dense::scalar(Real::default())).at(0, 0)
    }
}

#[derive(Clone)]
struct Undefined;

impl Unary for Undefined {
    fn pull<E: Engine>(&self, _: &Point<E, 1>, _: Dense<E>) -> Dense<E> {
        undefined::refuse()
    }

    fn push<E: Engine>(&self, at: &Point<E, 1>, _: Dense<E>) -> Dense<E> {
        at.output.map(|_| Real::constant(UNDEFINED))
    }
}

#[derive(Clone)]
struct Apex {
    /// The tangent along any direction that leaves the apex.
    slope: f64,
}

impl Unary for Apex {
    fn pull<E: Engine>(&self, at: &Point<E, 1>, _: Dense<E>) -> Dense<E> {
        let [input] = &at.inputs;
        input.without_derivative(input.floats().map(|_| Real::default()))
    }

    fn push<E: Engine>(&self, _: &Point<E, 1>, _: Dense<E>) -> Dense<E> {
        Dense::scalar(Real::constant(self.slope))
    }
}
