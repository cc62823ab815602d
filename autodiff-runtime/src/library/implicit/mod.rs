//! Solutions of equations, differentiated by the implicit function theorem.
//!
//! The solver's iterations carry no derivatives. Those come from the equation at its solution, to
//! every order, so their cost and accuracy do not depend on how the solution was found.
//!
//! The unknown and the parameters are each a float, a marked type or a container of those. The
//! closure must be pure. It may capture constants, and takes all that is differentiated through
//! `parameters`. The guess gets no derivative.
//!
//! For `n` unknowns a derivative forms and factors an `n` by `n` Jacobian, which from 100 unknowns
//! on is kept sparse. Where it is singular the derivatives are not finite.

mod lu;
mod slopes;
mod solvers;
mod sparse_lu;

use super::flat::{Flat, captured_active_value};
use crate::call_site::Point;
use crate::lifted::number::linear::{constants, floats};
use crate::lifted::number::{Engine, Real};
use crate::lifted::value::{At, Bare, Convert, Element, Lifted, Shape, values};
use crate::scalar::Scalar;
use crate::{Differentiable, Error};
use lu::Lu;
use slopes::Slopes;
use solvers::Equation;
use std::borrow::Borrow;
use std::panic::Location;

/// Solves `residual(&x, parameters) = 0` for `x`, by a damped Newton's method from `guess`.
///
/// The residual has the shape of `x`. To use a solver of your own, run it on detached parameters
/// and pass its answer as the guess.
///
/// ```
/// use autodiff_runtime::{implicit::root, prelude::*};
///
/// #[autodiff(Reverse, wrt(a))]
/// fn cube_root(a: f64) -> f64 {
///     root(1.0, &a, |x, a| x * x * x - a).unwrap()
/// }
///
/// let (x, slope) = d_cube_root(8.0, 1.0);
/// assert!((x - 2.0).abs() < 1e-15 && (slope - 1.0 / 12.0).abs() < 1e-15);
/// ```
///
/// # Errors
///
/// [`Error::NotConverged`] if no root is found from this guess.
///
/// # Panics
///
/// If the residual has another length than `x`, or if the closure captures an active value.
#[track_caller]
pub fn root<X: Differentiable<Owned = X>, P: ?Sized>(
    guess: X,
    parameters: &P,
    residual: impl Fn(&X, &P) -> X,
) -> Result<X, Error> {
    solve_plain(Equation::Root, &guess, |x| residual(x, parameters))
}

/// Solves `x = map(&x, parameters)` for `x`, by applying `map` until `x` stops changing.
///
/// ```
/// use autodiff_runtime::{implicit::fixed_point, prelude::*};
///
/// /// Kepler's equation.
/// #[autodiff(Reverse, wrt(mean))]
/// fn anomaly(mean: f64, eccentricity: f64) -> f64 {
///     fixed_point(mean, &mean, |x, mean| mean + eccentricity * x.sin()).unwrap()
/// }
///
/// let (x, slope) = d_anomaly(1.0, 0.3, 1.0);
/// assert!((slope - 1.0 / (1.0 - 0.3 * x.cos())).abs() < 1e-15);
/// ```
///
/// # Errors
///
/// [`Error::NotConverged`] if `x` stops being finite, or still changes after 100,000 iterations.
///
/// # Panics
///
/// If `map` changes the length of `x`, or captures an active value.
#[track_caller]
pub fn fixed_point<X: Differentiable<Owned = X>, P: ?Sized>(
    guess: X,
    parameters: &P,
    map: impl Fn(&X, &P) -> X,
) -> Result<X, Error> {
    solve_plain(Equation::FixedPoint, &guess, |x| map(x, parameters))
}

macro_rules! twins {
    ($($name:ident: $equation:ident),*) => {$(
        carrier!($name<E> {
            #[track_caller]
            pub fn twin<X: Flat<E, Owned = X>, P: Flat<E> + ?Sized>(
                guess: X,
                parameters: &P,
                function: impl Fn(&X, &P) -> X,
            ) -> Result<X, Error> {
                solve_lifted(Equation::$equation, &guess, parameters, function)
            }

            /// For compiled code, which has seen that the function captures nothing active, and
            /// has it on plain floats too.
            #[track_caller]
            pub fn twin_with_plain<X, P, PlainX, PlainP>(
                guess: X,
                parameters: &P,
                function: impl Fn(&X, &P) -> X,
                plain: impl Fn(&PlainX, &PlainP) -> PlainX,
            ) -> Result<X, Error>
            where
                X: Flat<E, Owned = X> + Lifted<Plain = PlainX>,
                P: Flat<E> + Lifted<Plain = PlainP> + ?Sized,
                PlainX: Element<Bare, Bare> + Point + Element<At<E>, Bare> + Shape<At<E>, In = X>,
                PlainP: Convert<At<E>, Bare> + Shape<At<E>, In = P> + Shape<Bare, In = PlainP> + ?Sized,
            {
                let start = <PlainX as Convert<At<E>, Bare>>::convert(&guess, &values());
                let given = PlainP::convert(parameters, &values());
                let solution = $name(start, given.borrow(), plain)?.floats();
                Ok(differentiate(Equation::$equation, &guess, &solution, parameters, function))
            }
        });
    )*};
}

twins!(root: Root, fixed_point: FixedPoint);

fn solve_plain<X: Point<Owned = X>>(
    equation: Equation,
    guess: &X,
    function: impl Fn(&X) -> X,
) -> Result<X, Error> {
    let shaped = |floats: &[f64]| guess.with(floats.iter().copied());
    let rounded = |x: &[f64]| shaped(x).floats();
    let values = |x: &[f64]| function(&shaped(x)).floats();
    let solution = equation.solve(guess.floats(), &rounded, &values)?;
    Ok(shaped(&solution))
}

#[track_caller]
fn solve_lifted<E: Engine, X: Flat<E, Owned = X>, P: Flat<E> + ?Sized>(
    equation: Equation,
    guess: &X,
    parameters: &P,
    function: impl Fn(&X, &P) -> X,
) -> Result<X, Error> {
    #[cfg(feature = "mpi")]
    let _repeated = crate::messages::Repeated::by(equation.name());
    let detached = parameters.with(&constants(&floats(&parameters.numbers())));
    let call = Location::caller();
    let values = |x: &[f64]| {
        let results = function(&guess.with(&constants(x)), detached.borrow()).numbers();
        if results.iter().any(|result| result.is_active()) {
            captured_active_value(equation.name(), call);
        }
        floats(&results)
    };
    let rounded = |x: &[f64]| floats(&guess.with(&constants(x)).numbers());
    let solution = equation.solve(floats(&guess.numbers()), &rounded, &values)?;
    Ok(differentiate(
        equation, guess, &solution, parameters, function,
    ))
}

/// The solution, shaped like the guess, with its derivatives by the parameters.
fn differentiate<E: Engine, X: Flat<E, Owned = X>, P: Flat<E> + ?Sized>(
    equation: Equation,
    guess: &X,
    solution: &[f64],
    parameters: &P,
    function: impl Fn(&X, &P) -> X,
) -> X {
    #[cfg(feature = "mpi")]
    let _repeated = crate::messages::Repeated::by(equation.name());
    let (parameter_numbers, mut x) = (parameters.numbers(), constants(solution));
    if parameter_numbers.iter().any(|number| number.is_active()) {
        let detached = parameters.with(&constants(&floats(&parameter_numbers)));
        let residual = |x: &[Real<E>], parameters: &P| {
            equation.residual(x, function(&guess.with(x), parameters).numbers())
        };
        let jacobian = Slopes::of::<E>(&|x| residual(x, detached.borrow()), solution);
        let jacobian = Lu::new(&jacobian);
        // At the solution, each Newton step leaves the value alone and makes one more order exact.
        for _ in 0..E::HIGHEST_ORDER {
            let residual = residual(&x, parameters).into_iter();
            let step = jacobian.solve(residual.map(|r| r.with_value(0.0)).collect());
            for (x, step) in x.iter_mut().zip(step) {
                *x = (*x - step).with_value(x.value);
            }
        }
    }
    guess.with(&x)
}
