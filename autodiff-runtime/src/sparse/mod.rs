//! What `sparse_jacobian!` and `sparse_hessian!` run. `docs/architecture.md` describes the routes.

mod calls;
pub(crate) mod colouring;
mod compiled;
mod compression;
mod detection;
mod function;
mod graph;
pub(crate) mod lists;
mod pattern;
mod plan;
pub(crate) mod probing;
mod recorded;
mod schedule;
mod sweeps;

pub use pattern::Pattern;

/// This module's share of `__private`.
pub mod exports {
    pub use super::calls::Calls;
    pub use super::function::{Arguments, Reply, Request};
    pub use super::graph::Order;
    pub use super::{hessian, jacobian, record};
}

use crate::Error;
use crate::call_site::point::{Outcome, Point};
use crate::lifted::value::{At, Bare, Convert};
use crate::recording::trace::Trace;
use crate::recording::{Evaluation, Tracing};
use function::{Arguments, Reply, Request};
use graph::Order;
use plan::Plan;
use std::fmt::{self, Debug};

/// A plan for the sparse Jacobian of a function of `X`, made by [`sparse_jacobian!`](crate::sparse_jacobian).
///
/// `'a` is for what the closure borrows, so a `move` closure over owned data gives `'static`. `C` is
/// the type of the closure's constant argument, if it has one.
///
/// ```
/// use autodiff_runtime::{SparseJacobian, sparse_jacobian};
///
/// fn plan(scale: f64) -> SparseJacobian<'static> {
///     sparse_jacobian!(move |x: &[f64]| [scale * x[0] * x[1], x[2]], &[0.0; 3])
/// }
///
/// let mut values = [0.0; 3];
/// plan(10.0).evaluate(&[2.0, 3.0, 5.0], &mut values)?;
/// assert_eq!(values, [30.0, 20.0, 1.0]);
/// # Ok::<(), autodiff_runtime::Error>(())
/// ```
pub struct SparseJacobian<'a, X: Point + ?Sized = [f64], C: ?Sized = ()>(Plan<'a, X, C, Vec<f64>>);

/// A plan for the sparse Hessian of a function from `X` to `Y`, made by [`sparse_hessian!`](crate::sparse_hessian).
///
/// It gives the lower triangle for a weighted sum of the result's floats, such as a Lagrangian. `'a`
/// and `C` are as for a [`SparseJacobian`].
///
/// ```
/// use autodiff_runtime::{SparseHessian, sparse_hessian};
///
/// let plan: SparseHessian<[f64], (f64, f64)> =
///     sparse_hessian!(|x: &[f64]| (x[0] * x[0], x[0] * x[1]), &[0.0; 2]);
/// let mut values = [0.0; 2];
/// plan.evaluate(&[2.0, 3.0], &(1.0, 5.0), &mut values)?;
/// assert_eq!(values, [2.0, 5.0]);
/// # Ok::<(), autodiff_runtime::Error>(())
/// ```
pub struct SparseHessian<'a, X: Point + ?Sized = [f64], Y = f64, C: ?Sized = ()>(Plan<'a, X, C, Y>);

impl<X: Point + ?Sized> SparseJacobian<'_, X> {
    /// Overwrites `values` with the entries at `point`, in the pattern's order.
    ///
    /// # Errors
    ///
    /// [`Error::WrongShape`] if a length is not the plan's, [`Error::StalePattern`] if this point needs
    /// an entry that the pattern lacks, and the errors of rules. Nothing is written then.
    pub fn evaluate(&self, point: &X, values: &mut [f64]) -> Result<(), Error> {
        self.evaluate_with(point, &(), values)
    }

    /// Adds to the pattern the entries that `point` needs, for code whose pattern depends on the point.
    ///
    /// # Errors
    ///
    /// [`Error::WrongShape`] if the point or its result is not shaped as the plan's is.
    pub fn cover(&mut self, point: &X) -> Result<(), Error> {
        self.cover_with(point, &())
    }
}

impl<X: Point + ?Sized, C: ?Sized> SparseJacobian<'_, X, C> {
    /// The places of the entries.
    pub fn pattern(&self) -> &Pattern {
        &self.0.pattern
    }

    /// [`evaluate`](SparseJacobian::evaluate), for a closure with a constant argument.
    ///
    /// # Errors
    ///
    /// As for `evaluate`.
    pub fn evaluate_with(&self, point: &X, constants: &C, values: &mut [f64]) -> Result<(), Error> {
        (self.0).evaluate(Arguments { point, constants }, None, values)
    }

    /// [`cover`](SparseJacobian::cover), for a closure with a constant argument.
    ///
    /// # Errors
    ///
    /// As for `cover`.
    pub fn cover_with(&mut self, point: &X, constants: &C) -> Result<(), Error> {
        self.0.cover(Arguments { point, constants })
    }
}

impl<X: Point + ?Sized, Y: Point> SparseHessian<'_, X, Y> {
    /// Overwrites `values` with the entries at `point`, in the pattern's order. The weights are shaped
    /// like the result, so for a single float they are `&1.0`.
    ///
    /// # Errors
    ///
    /// As for [`SparseJacobian::evaluate`].
    pub fn evaluate(&self, point: &X, weights: &Y, values: &mut [f64]) -> Result<(), Error> {
        self.evaluate_with(point, &(), weights, values)
    }

    /// Adds to the pattern the entries that `point` needs, for code whose pattern depends on the point.
    ///
    /// # Errors
    ///
    /// As for [`SparseJacobian::cover`].
    pub fn cover(&mut self, point: &X) -> Result<(), Error> {
        self.cover_with(point, &())
    }
}

impl<X: Point + ?Sized, Y: Point, C: ?Sized> SparseHessian<'_, X, Y, C> {
    /// The places of the entries on and below the diagonal.
    pub fn pattern(&self) -> &Pattern {
        &self.0.pattern
    }

    /// [`evaluate`](SparseHessian::evaluate), for a closure with a constant argument.
    ///
    /// # Errors
    ///
    /// As for `evaluate`.
    pub fn evaluate_with(
        &self,
        point: &X,
        constants: &C,
        weights: &Y,
        values: &mut [f64],
    ) -> Result<(), Error> {
        (self.0).evaluate(Arguments { point, constants }, Some(weights), values)
    }

    /// [`cover`](SparseHessian::cover), for a closure with a constant argument.
    ///
    /// # Errors
    ///
    /// As for `cover`.
    pub fn cover_with(&mut self, point: &X, constants: &C) -> Result<(), Error> {
        self.0.cover(Arguments { point, constants })
    }
}

fn describe(name: &str, pattern: &Pattern, f: &mut fmt::Formatter) -> fmt::Result {
    (f.debug_struct(name))
        .field("rows", &pattern.nrows())
        .field("columns", &pattern.ncols())
        .field("entries", &pattern.len())
        .finish_non_exhaustive()
}

impl<X: Point + ?Sized, C: ?Sized> Debug for SparseJacobian<'_, X, C> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        describe("SparseJacobian", &self.0.pattern, f)
    }
}

impl<X: Point + ?Sized, Y, C: ?Sized> Debug for SparseHessian<'_, X, Y, C> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        describe("SparseHessian", &self.0.pattern, f)
    }
}

/// `rows` is the length of the slice that the closure writes into, if it does.
pub fn jacobian<'a, X: Point + ?Sized, C: ?Sized, Y: Point>(
    start: Arguments<X, C>,
    rows: usize,
    mut function: impl FnMut(Arguments<X, C>, usize, Request<X>) -> Reply<Y> + 'a,
) -> SparseJacobian<'a, X, C> {
    let function = move |at: Arguments<X, C>, it: Request<X>| function(at, rows, it).flattened();
    SparseJacobian(Plan::new(Box::new(function), Order::Jacobian, start))
}

pub fn hessian<'a, X: Point + ?Sized, C: ?Sized, Y: Point>(
    start: Arguments<X, C>,
    rows: usize,
    mut function: impl FnMut(Arguments<X, C>, usize, Request<X>) -> Reply<Y> + 'a,
) -> SparseHessian<'a, X, Y, C> {
    let function = move |at: Arguments<X, C>, it: Request<X>| function(at, rows, it);
    SparseHessian(Plan::new(Box::new(function), Order::Hessian, start))
}

pub fn record<X, R: Outcome<Tracing>>(
    point: &X,
    function: impl FnOnce(<X as Convert<Bare, At<Tracing>>>::Owned) -> R,
) -> Reply<R::Plain>
where
    X: Point + Convert<Bare, At<Tracing>> + ?Sized,
{
    let (value, evaluation) = Evaluation::of(Trace::for_a_pattern(), point, function);
    Reply::Recording(value, evaluation.into())
}
