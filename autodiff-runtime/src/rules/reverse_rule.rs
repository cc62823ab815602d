//! Rules written as a trait's implementation, which can give second derivatives.

use crate::Error;
use crate::lifted::number::linear::{Linear, Number, Transposer, floats, set};
use std::ops::Range;

/// The derivative of one call of an opaque function, to first or second order.
///
/// Implement it for a group's tape, and write `#[autodiff_custom_tape(Tape: ReverseRule)]`. The
/// primal then stores in the tape what these methods need.
///
/// All derivatives are flat lists of `f64`. Inputs are numbered as the primal's parameters are, and
/// each lists its floats in the order of its fields and elements. The outputs are one list: the
/// floats of each `&mut` parameter after the call, then those of the result. Each method's last
/// argument is zero on entry.
///
/// ```
/// use autodiff_runtime::{Error, ReverseRule, prelude::*};
///
/// struct Growth(f64);
///
/// #[autodiff_custom_tape(Growth: ReverseRule)]
/// extern "autodiff" {
///     fn grow(x: f64) -> (Growth, f64) {
///         (Growth(x.exp()), x.exp())
///     }
/// }
///
/// impl ReverseRule for Growth {
///     fn pullback(&self, seeds: &[f64], adjoints: &mut [&mut [f64]]) {
///         adjoints[0][0] += seeds[0] * self.0;
///     }
///
///     fn pullback_with_tangents(
///         &self,
///         seeds: &[f64],
///         seed_tangents: &[f64],
///         input_tangents: &dyn Fn(usize) -> Vec<f64>,
///         adjoint_tangents: &mut [&mut [f64]],
///     ) -> Result<(), Error> {
///         let dx = input_tangents(0)[0];
///         adjoint_tangents[0][0] += (seed_tangents[0] + seeds[0] * dx) * self.0;
///         Ok(())
///     }
/// }
///
/// let recording = record!(|x: f64| grow(2.0 * x), 0.0);
/// assert_eq!((recording.gradient(), recording.hvp(&1.0)?), (2.0, 4.0));
/// # Ok::<(), Error>(())
/// ```
pub trait ReverseRule: 'static {
    /// Adds to `adjoints[i]` the gradient, with respect to input `i`, of the outputs weighted by `seeds`.
    fn pullback(&self, seeds: &[f64], adjoints: &mut [&mut [f64]]);

    /// Sets the outputs' tangents. `input_tangents(i)` gives those of input `i`.
    ///
    /// # Errors
    ///
    /// By default [`Error::HvpNotSupported`], upon which the runtime calls `pullback` once per output.
    fn forward_tangents(
        &self,
        input_tangents: &dyn Fn(usize) -> Vec<f64>,
        output_tangents: &mut [f64],
    ) -> Result<(), Error> {
        let _ = (input_tangents, output_tangents);
        Err(Error::HvpNotSupported { rule: self.name() })
    }

    /// Adds to `adjoint_tangents` the tangent of what `pullback` adds, as the seeds move along
    /// `seed_tangents` and each input `i` along `input_tangents(i)`.
    ///
    /// # Errors
    ///
    /// By default [`Error::HvpNotSupported`], which [`Recording::hvp`](crate::Recording::hvp) passes on.
    fn pullback_with_tangents(
        &self,
        seeds: &[f64],
        seed_tangents: &[f64],
        input_tangents: &dyn Fn(usize) -> Vec<f64>,
        adjoint_tangents: &mut [&mut [f64]],
    ) -> Result<(), Error> {
        let _ = (seeds, seed_tangents, input_tangents, adjoint_tangents);
        Err(Error::HvpNotSupported { rule: self.name() })
    }

    /// The places where the rule's Jacobian may be other than zero, for sparse derivatives. Each is
    /// `(output, input, index)`: a float of the outputs, and float `index` of an input.
    ///
    /// By default every output depends on every input. List what is so at any point, not at this one.
    fn pattern(&self) -> Option<Vec<(usize, usize, usize)>> {
        None
    }

    /// What errors call this rule: by default the name of the type.
    fn name(&self) -> &'static str {
        std::any::type_name::<Self>()
    }
}

/// A [`ReverseRule`] over one flat list of inputs.
pub(super) struct Flattened<R> {
    rule: R,
    /// Where each parameter's numbers are in the list.
    params: Vec<Range<usize>>,
    transposer: Transposer<Number>,
}

impl<R: ReverseRule> Flattened<R> {
    pub fn new(rule: R, mut params: Vec<Range<usize>>) -> Self {
        // The last range is the result's, which is no input.
        params.pop();
        let transposer = Transposer::new();
        Flattened {
            rule,
            params,
            transposer,
        }
    }

    fn by_param<'a>(&'a self, tangents: &'a [Number]) -> impl Fn(usize) -> Vec<f64> {
        |input| floats(&tangents[self.params[input].clone()])
    }

    /// Lets `fill` write `out` as a list per parameter.
    fn fill<T>(&self, out: &mut [Number], fill: impl FnOnce(&mut [&mut [f64]]) -> T) -> T {
        let mut lists: Vec<_> = self
            .params
            .iter()
            .map(|param| vec![0.0; param.len()])
            .collect();
        let result = fill(&mut Vec::from_iter(lists.iter_mut().map(Vec::as_mut_slice)));
        set(out, lists.into_iter().flatten());
        result
    }
}

impl<R: ReverseRule> Linear<Number> for Flattened<R> {
    fn name(&self) -> &'static str {
        self.rule.name()
    }

    fn pattern(&self) -> Option<Vec<(usize, usize)>> {
        let flat = |(output, input, index)| {
            let param: Option<&Range<usize>> = self.params.get(input);
            let Some(position) = param.and_then(|it| it.clone().nth(index)) else {
                let name = self.name();
                panic!(
                    "the pattern of `{name}` names float {index} of input {input}, which it does not have"
                )
            };
            (output, position)
        };
        Some(self.rule.pattern()?.into_iter().map(flat).collect())
    }

    fn pullback(&self, seeds: &[Number], adjoints: &mut [Number]) -> Result<(), Error> {
        self.fill(adjoints, |adjoints| {
            self.rule.pullback(&floats(seeds), adjoints)
        });
        Ok(())
    }

    fn pushforward(&self, tangents: &[Number], outputs: &mut [Number]) -> Result<(), Error> {
        let mut pushed = vec![0.0; outputs.len()];
        match self
            .rule
            .forward_tangents(&self.by_param(tangents), &mut pushed)
        {
            Err(Error::HvpNotSupported { .. }) => {
                self.transposer
                    .apply(|seeds, out| self.pullback(seeds, out), tangents, outputs)
            }
            result => result.map(|()| set(outputs, pushed)),
        }
    }

    fn curvature(
        &self,
        seeds: &[Number],
        seed_tangents: &[Number],
        tangents: &[Number],
        out: &mut [Number],
    ) -> Result<(), Error> {
        let (seeds, seed_tangents) = (floats(seeds), floats(seed_tangents));
        self.fill(out, |out| {
            self.rule
                .pullback_with_tangents(&seeds, &seed_tangents, &self.by_param(tangents), out)
        })
    }
}
