//! What `gradient!`, `jacobian!` and `hessian!` run. Each evaluates its closure once.

mod matrix;
pub(crate) mod point;

pub use matrix::Matrix;
pub use point::Point;

/// This module's share of `__private`.
pub mod exports {
    pub use super::{
        Columns, Point, fits_the_lanes, gradient, hessian, jacobian, jacobian_by_columns,
    };
    pub use crate::recording::{Tracing, record};
}

use crate::lifted::adjoint::Inputs;
use crate::lifted::entry::entering;
use crate::lifted::number::{Engine, Forward, Plain, Real, Recorder, Reverse};
use crate::lifted::value::{At, Bare, Convert, In, Leaf, World, values};
use crate::recording::Recording;
use crate::scalar::{Float, Scalar};
use point::Outcome;
use std::borrow::BorrowMut;

/// How many directions or seeds go through together.
const LANES: usize = 8;

/// The engine of a Jacobian whose columns all fit in the lanes.
pub type Columns = Forward<Plain, LANES>;

type Above<A> = At<Reverse<<A as World>::Engine>>;

/// The value and the gradient, for a caller in world `A`.
pub fn gradient<X, A: World, F: Float>(
    point: &In<X, A>,
    function: impl FnOnce(<X as Convert<A, Above<A>>>::Owned) -> Real<Reverse<A::Engine>, F>,
) -> (A::Float<F>, <X as Convert<A, A>>::Owned)
where
    X: Convert<A, Above<A>> + Convert<A, A> + ?Sized,
{
    let recorder = Recorder::<A::Engine>::start();
    let mut argument = <X as Convert<A, Above<A>>>::convert(point, &entering(()));
    let inputs = Inputs::new::<X, A::Engine>(argument.borrow_mut());
    let result = function(argument);
    let mut sweep = recorder.finish();
    sweep.adjoints.add(result.slot(), Real::constant(1.0));
    sweep.run();
    let mut gradient = <X as Convert<A, A>>::convert(point, &values());
    sweep.write_to::<X, A>(inputs, gradient.borrow_mut());
    (Leaf::write(Reverse::peel(result).cast()), gradient)
}

/// Whether one pass of forward mode gives the whole Jacobian. If not, the function is recorded,
/// because its other dimension is unknown until it has run.
pub fn fits_the_lanes<X: Point + ?Sized>(point: &X) -> bool {
    let mut count = 0;
    X::visit(point, &mut |_| count += 1);
    count <= LANES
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
