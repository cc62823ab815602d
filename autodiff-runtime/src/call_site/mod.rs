//! What `gradient!`, `jacobian!` and `hessian!` run. A side effect of the closure happens once.

mod lanes;
mod matrix;
mod objective;
pub(crate) mod point;

pub use matrix::Matrix;
pub use point::Point;

/// This module's share of `__private`.
pub mod exports {
    pub use super::lanes::{hessian_by_lanes, jacobian_by_lanes};
    pub use super::objective::{Objective, Unlifted};
    pub use super::{
        Columns, Point, Single, fits_the_lanes, gradient, hessian, jacobian, jacobian_by_columns,
    };
    pub use crate::recording::{Tracing, record};
}

use crate::lifted::adjoint::Inputs;
use crate::lifted::number::{Engine, Forward, Plain, Real, Recorder, Reverse};
use crate::lifted::value::{At, Bare, Convert, values};
use crate::recording::Recording;
use crate::scalar::Float;
use point::Outcome;
use std::borrow::BorrowMut;

/// How many directions or seeds go through together.
const LANES: usize = 8;

/// The engine of a Jacobian whose columns all fit in the lanes.
pub type Columns = Forward<Plain, LANES>;

type Taping = Reverse<Plain>;

/// What the closure of `hessian!` returns.
#[diagnostic::on_unimplemented(
    message = "this closure does not return a single float",
    note = "for several results use `jacobian!` or `record!`"
)]
pub trait Single<E: Engine> {
    type Float: Float;

    fn number(self) -> Real<E, Self::Float>;
}

#[diagnostic::do_not_recommend]
impl<E: Engine, F: Float> Single<E> for Real<E, F> {
    type Float = F;

    #[inline]
    fn number(self) -> Self {
        self
    }
}

/// `function` gives its plain value, and the number to differentiate.
pub fn gradient<X, Y, F: Float>(
    point: &X,
    function: impl FnOnce(<X as Convert<Bare, At<Taping>>>::Owned) -> (Y, Real<Taping, F>),
) -> (Y, <X as Convert<Bare, Bare>>::Owned)
where
    X: Point + Convert<Bare, At<Taping>> + ?Sized,
{
    let recorder = Recorder::<Plain>::start();
    let mut argument = <X as Convert<Bare, At<Taping>>>::convert(point, &values());
    let inputs = Inputs::new::<X, Plain>(argument.borrow_mut());
    let (value, result) = function(argument);
    let mut sweep = recorder.finish();
    sweep.adjoints.add(result.slot(), Real::constant(1.0));
    sweep.run();
    let mut gradient = point.copy();
    sweep.write_to::<X, Bare>(inputs, gradient.borrow_mut());
    (value, gradient)
}

/// Whether one pass of forward mode gives the whole Jacobian. If not, the function is recorded,
/// because its other dimension is unknown until it has run.
pub fn fits_the_lanes<X: Point + ?Sized>(point: &X) -> bool {
    point.count() <= LANES
}

pub fn jacobian_by_columns<X, R: Outcome<Columns>>(
    point: &X,
    function: impl FnOnce(<X as Convert<Bare, At<Columns>>>::Owned) -> R,
) -> (R::Plain, Matrix)
where
    X: Point + Convert<Bare, At<Columns>> + ?Sized,
{
    let mut columns = 0;
    let argument = point::lifted(point, |value| {
        columns += 1;
        Real::<Columns>::constant(value).with_lane(columns - 1, Real::constant(1.0))
    });
    let (value, outputs) = function(argument).split();
    let mut matrix = Matrix::zeros(outputs.len(), columns);
    for (row, output) in outputs.iter().enumerate() {
        (0..columns).for_each(|column| matrix[(row, column)] = output.lane(column).value);
    }
    (value, matrix)
}

pub fn jacobian<X: Point + ?Sized, Y: Point<Owned = Y>>(recording: Recording<X, Y>) -> (Y, Matrix) {
    recording.into_jacobian::<LANES>()
}

#[track_caller]
pub fn hessian<X: Point + ?Sized, Y: Float + Point<Owned = Y>>(
    recording: &Recording<X, Y>,
) -> (Y, X::Owned, Matrix) {
    (
        recording.value(),
        recording.gradient(),
        recording.hessian::<LANES>(),
    )
}
