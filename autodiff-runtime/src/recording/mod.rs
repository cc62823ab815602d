//! One evaluation, kept so that its derivatives can be asked for later.

pub(crate) mod call;
pub(crate) mod engine;
mod partials;
mod sweeps;
pub(crate) mod trace;
mod traced;

pub use engine::Tracing;

use crate::call_site::point::{self, Outcome, Point, Seed};
use crate::lifted::number::linear::or_panic;
use crate::lifted::value::{At, Bare, Convert, Mismatch};
use crate::scalar::{Dual, Float};
use crate::{Differentiable, Error, Matrix};
use std::array::from_fn;
use std::borrow::Borrow;
use std::cell::OnceCell;
use std::fmt::{self, Debug};
use trace::Trace;

type Owned<X> = <X as Convert<Bare, Bare>>::Owned;

/// One evaluation of a function from `X` to `Y`, made by [`record!`](crate::record).
///
/// No method runs the function again. What they return is an owned value shaped like the point
/// (a `Vec` for a slice) or like the result.
///
/// ```
/// use autodiff_runtime::{Recording, record};
///
/// let recording: Recording<[f64], f64> = record!(|x: &[f64]| x[0] * x[0] * x[1], &[3.0, 5.0]);
/// assert_eq!(recording.gradient(), [30.0, 9.0]);
/// assert_eq!(recording.hvp(&[1.0, 0.0]), Ok(vec![10.0, 6.0]));
/// ```
pub struct Recording<X: Differentiable + ?Sized, Y> {
    trace: Trace,
    point: Owned<X>,
    value: Y,
    /// The nodes of the point's floats and of the result's.
    inputs: Vec<usize>,
    outputs: Vec<usize>,
    /// Kept because a rule that consumes its tape can give it only once.
    gradient: OnceCell<Vec<f64>>,
}

pub fn record<X, R: Outcome<Tracing>>(
    point: &X,
    function: impl FnOnce(<X as Convert<Bare, At<Tracing>>>::Owned) -> R,
) -> Recording<X, R::Plain>
where
    X: Point + Convert<Bare, At<Tracing>> + ?Sized,
{
    let (
        value,
        Evaluation {
            trace,
            inputs,
            outputs,
        },
    ) = Evaluation::of(Trace::new(), point, function);
    Recording {
        trace,
        inputs,
        outputs,
        point: point.copy(),
        value,
        gradient: OnceCell::new(),
    }
}

/// A trace, with the nodes of the point's floats and of the result's.
pub struct Evaluation {
    pub(crate) trace: Trace,
    pub(crate) inputs: Vec<usize>,
    pub(crate) outputs: Vec<usize>,
}

impl Evaluation {
    /// Runs the function on a new trace, and also gives its result.
    pub(crate) fn of<X, R: Outcome<Tracing>>(
        trace: Trace,
        point: &X,
        function: impl FnOnce(<X as Convert<Bare, At<Tracing>>>::Owned) -> R,
    ) -> (R::Plain, Evaluation)
    where
        X: Point + Convert<Bare, At<Tracing>> + ?Sized,
    {
        let (open, mut inputs) = (trace.open(), Vec::new());
        let argument = point::lifted(point, |value| {
            inputs.push(engine::variable(value));
            inputs[inputs.len() - 1]
        });
        let (value, outputs) = function(argument).split();
        let trace = open.close();
        let [inputs, outputs] = [inputs, outputs].map(|it| engine::nodes(&trace, &it));
        (
            value,
            Evaluation {
                trace,
                inputs,
                outputs,
            },
        )
    }
}

impl<X: Differentiable + ?Sized, Y: Differentiable<Owned = Y>> Recording<X, Y> {
    /// The function's result.
    pub fn value(&self) -> Y {
        self.value.copy()
    }

    /// The gradient of the result weighted by `seed`, which is shaped like the result.
    ///
    /// The seed is a `Y` or a reference to one. For a `Vec` it may also be a slice or an array.
    ///
    /// # Panics
    ///
    /// If the seed has another shape, or a rule has already consumed its tape.
    #[track_caller]
    pub fn pullback(&self, seed: impl Seed<Y>) -> Owned<X> {
        match Seed::weights(seed, &self.value) {
            Ok(weights) => self.point.borrow().with(or_panic(self.adjoints(&weights))),
            Err(mismatch) => mismatch.report("the result", "seed"),
        }
    }

    /// The derivative of the result along `direction`.
    ///
    /// # Panics
    ///
    /// If the direction is not shaped like the point, or a rule has already consumed its tape.
    #[track_caller]
    pub fn pushforward(&self, direction: &X) -> Y {
        let tangents = or_panic(self.tangents(direction));
        self.value
            .with(self.outputs.iter().map(|&node| defined(tangents[node][0])))
    }

    fn adjoints(&self, weights: &[f64]) -> Result<Vec<f64>, Error> {
        let adjoints = self.trace.adjoints(one_lane(&self.outputs, weights))?;
        Ok(self.inputs.iter().map(|&node| adjoints[node][0]).collect())
    }

    #[track_caller]
    fn tangents(&self, direction: &X) -> Result<Vec<[f64; 1]>, Error> {
        match direction.floats_like(self.point.borrow()) {
            Ok(floats) => self.trace.tangents(one_lane(&self.inputs, &floats)),
            Err(Mismatch::Length(expected, found)) => Err(Error::WrongLength { expected, found }),
            Err(other) => other.report("the point", "direction"),
        }
    }

    /// Sweeps once for each `W` columns or each `W` rows, whichever are fewer.
    pub(crate) fn into_jacobian<const W: usize>(self) -> (Y, Matrix) {
        let mut matrix = Matrix::zeros(self.outputs.len(), self.inputs.len());
        let forward = self.inputs.len() < self.outputs.len();
        let (seeded, read) = if forward {
            (&self.inputs, &self.outputs)
        } else {
            (&self.outputs, &self.inputs)
        };
        for (first, chunk) in (0..).step_by(W).zip(seeded.chunks(W)) {
            let found = or_panic(match forward {
                true => self.trace.tangents(unit_lanes::<W>(chunk)),
                false => self.trace.adjoints(unit_lanes::<W>(chunk)),
            });
            for (across, &node) in read.iter().enumerate() {
                for (along, &partial) in (first..).zip(&found[node][..chunk.len()]) {
                    matrix[if forward {
                        (across, along)
                    } else {
                        (along, across)
                    }] = defined(partial);
                }
            }
        }
        (self.value, matrix)
    }
}

impl<X: Differentiable + ?Sized, Y: Float + Differentiable<Owned = Y>> Recording<X, Y> {
    /// The gradient of the result.
    ///
    /// # Panics
    ///
    /// If a rule has consumed its tape for another method.
    #[track_caller]
    pub fn gradient(&self) -> Owned<X> {
        self.point
            .borrow()
            .with(or_panic(self.kept_gradient()).iter().copied())
    }

    /// The Hessian times `direction`.
    ///
    /// Tangents go forward over the record, then adjoints and their tangents go back.
    ///
    /// # Errors
    ///
    /// If the direction has the wrong length, or the product depends on a rule that has no second
    /// order or that consumes its tape. The recording stays usable.
    ///
    /// # Panics
    ///
    /// If the direction differs from the point in another way, such as an enum's variant.
    #[track_caller]
    pub fn hvp(&self, direction: &X) -> Result<Owned<X>, Error> {
        if !self.trace.calls.is_empty() {
            // A failure must not use up a tape that the gradient still needs.
            self.kept_gradient()?;
        }
        let adjoints = self
            .trace
            .adjoints_with_tangents(self.unit_seed(), &self.tangents(direction)?)?;
        Ok(self.point.borrow().with(
            self.inputs
                .iter()
                .map(|&node| defined(adjoints[node].tangent())),
        ))
    }

    fn unit_seed<const W: usize>(&self) -> impl Iterator<Item = (usize, Dual<f64, W>)> {
        std::iter::once((self.outputs[0], Dual::new(1.0, [0.0; W])))
    }

    fn kept_gradient(&self) -> Result<&[f64], Error> {
        if let Some(gradient) = self.gradient.get() {
            return Ok(gradient);
        }
        let gradient = self.adjoints(&[1.0])?;
        Ok(self.gradient.get_or_init(|| gradient))
    }

    #[track_caller]
    pub(crate) fn hessian<const W: usize>(&self) -> Matrix {
        let mut matrix = Matrix::zeros(self.inputs.len(), self.inputs.len());
        for (first, chunk) in (0..).step_by(W).zip(self.inputs.chunks(W)) {
            let tangents = or_panic(self.trace.tangents(unit_lanes::<W>(chunk)));
            let adjoints = or_panic(
                self.trace
                    .adjoints_with_tangents(self.unit_seed(), &tangents),
            );
            for (row, &node) in self.inputs.iter().enumerate() {
                for (column, &entry) in (first..).zip(&adjoints[node].tangents()[..chunk.len()]) {
                    matrix[(row, column)] = defined(entry);
                }
            }
        }
        matrix
    }
}

/// A tangent that leaves the recording.
pub(crate) fn defined(tangent: f64) -> f64 {
    #[cfg(feature = "_integrations")]
    crate::lifted::number::undefined::refuse_if_marked(tangent);
    tangent
}

/// Gives each node its float.
fn one_lane(nodes: &[usize], floats: &[f64]) -> impl Iterator<Item = (usize, [f64; 1])> {
    nodes
        .iter()
        .zip(floats)
        .map(|(&node, &float)| (node, [float]))
}

/// Gives each node a lane of its own.
fn unit_lanes<const W: usize>(nodes: &[usize]) -> impl Iterator<Item = (usize, [f64; W])> {
    let numbered = nodes.iter().enumerate();
    numbered.map(|(own, &node)| (node, from_fn(|lane| f64::from(lane == own))))
}

impl<X: Differentiable + ?Sized, Y: Debug> Debug for Recording<X, Y> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (f.debug_struct("Recording"))
            .field("value", &self.value)
            .field("operations", &self.trace.len())
            .finish_non_exhaustive()
    }
}
