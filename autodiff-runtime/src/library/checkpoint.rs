//! Long loops that are run twice, so that they need not be stored.

use super::flat::{Flat, captured_active_value};
use crate::lifted::number::linear::floats;
use crate::lifted::number::{Engine, Real};
use std::borrow::{Borrow, BorrowMut};
use std::cell::RefCell;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::panic::Location;
use std::rc::Rc;

/// Calls `step(&mut state, parameters, index)` for each index in `0..steps`, and returns the state.
///
/// In reverse mode and in a recording, the memory grows as the square root of `steps`: only some
/// states are kept, and the steps between them run again when their derivatives are needed.
///
/// The step must be pure. What it changes goes in `state`, and what is differentiated goes in
/// `state` or `parameters`. Each is a float, a marked type or a container of those. On the lifted
/// engine, every float of the state counts as active once any input is.
///
/// ```
/// use autodiff_runtime::{checkpoint, prelude::*};
///
/// #[autodiff(Reverse, wrt(rate))]
/// fn decay(rate: f64, dt: f64, steps: usize) -> f64 {
///     checkpoint(1.0, &rate, steps, move |x, rate, _| *x -= dt * rate * *x)
/// }
///
/// let (x, slope) = d_decay(2.0, 1e-4, 10_000, 1.0);
/// assert!((slope + x / (1.0 - 2e-4)).abs() < 1e-12);
/// ```
///
/// # Panics
///
/// In a derivative that runs steps again: if they end in other numbers than the first time, or,
/// on the lifted engine, if `step` captures an active value.
pub fn checkpoint<S, P: ?Sized>(
    mut state: S,
    parameters: &P,
    steps: usize,
    step: impl Fn(&mut S, &P, usize) + Sync + 'static,
) -> S {
    (0..steps).for_each(|index| step(&mut state, parameters, index));
    state
}

carrier!(checkpoint<E> {
    #[track_caller]
    pub fn twin<S, P>(
        state: S,
        parameters: &P,
        steps: usize,
        step: impl Fn(&mut S, &P, usize) + Sync + 'static,
    ) -> S
    where
        S: Flat<E, Owned = S> + 'static,
        P: Flat<E> + ?Sized + 'static,
    {
        match E::RECORDS {
            true => in_segments(state, parameters, steps, step),
            false => checkpoint(state, parameters, steps, step),
        }
    }
});

/// Runs each segment without the top level's derivatives, and leaves it to be run again with them.
#[track_caller]
fn in_segments<E: Engine, S, P>(
    mut state: S,
    parameters: &P,
    steps: usize,
    step: impl Fn(&mut S, &P, usize) + 'static,
) -> S
where
    S: Flat<E, Owned = S> + 'static,
    P: Flat<E> + ?Sized + 'static,
{
    #[cfg(feature = "mpi")]
    let _repeated = crate::messages::Repeated::by("checkpoint");
    let parameter_numbers = parameters.numbers();
    let shared = Rc::new((parameters.copy(), step));
    // A step's record is several times the size of a state, so the segments are on the short side.
    let length = (steps / 4).isqrt().max(1);
    for first in (0..steps).step_by(length) {
        let indices = first..first + length.min(steps - first);
        let inputs = [&state.numbers()[..], &parameter_numbers].concat();
        let (size, shared) = (inputs.len() - parameter_numbers.len(), shared.clone());
        let segment = move |inputs: &[Real<E>]| {
            let ((parameters, step), (own, given)) = (&*shared, inputs.split_at(size));
            let parameters = Borrow::<P>::borrow(parameters).with(given);
            run(state.with(own), parameters, first..indices.end, step)
        };
        let constants = Vec::from_iter(inputs.iter().map(|&input| E::embed(E::peel(input))));
        state = segment(&constants);
        let outputs = state.numbers();
        if outputs.iter().any(|&output| E::varies(output)) {
            captured_active_value("checkpoint", Location::caller());
        }
        if inputs.iter().any(|&input| E::varies(input)) {
            let expected = fingerprint(floats(&outputs));
            let rerun = move |inputs: &[Real<E>]| {
                let outputs = segment(inputs).numbers();
                confirm(&indices, expected, fingerprint(floats(&outputs)));
                outputs
            };
            let below = Vec::from_iter(outputs.into_iter().map(E::peel));
            state.set(&E::defer(Box::new(rerun), &inputs, &below));
        }
    }
    state
}

fn run<E: Engine, S, P: Flat<E> + ?Sized>(
    mut state: S,
    mut parameters: P::Owned,
    indices: Range<usize>,
    step: &impl Fn(&mut S, &P, usize),
) -> S {
    let parameters: &P = parameters.borrow_mut();
    let before = fingerprint(floats(&parameters.numbers()));
    indices.for_each(|index| step(&mut state, parameters, index));
    assert!(
        fingerprint(floats(&parameters.numbers())) == before,
        "the step of a `checkpoint` changed a cell in its parameters: move that to the state"
    );
    state
}

/// The fingerprint of the state after each segment of a compiled `checkpoint` whose step cannot be
/// seen to be pure.
#[derive(Default)]
pub struct Fingerprints(RefCell<Vec<u64>>);

impl Fingerprints {
    /// Keeps the state's fingerprint the first time, and holds it against that from then on.
    pub fn check(&self, segment: usize, indices: Range<usize>, state: &[f64]) {
        let (found, mut known) = (fingerprint(state.iter().copied()), self.0.borrow_mut());
        match known.get(segment) {
            Some(&expected) => confirm(&indices, expected, found),
            None => known.push(found),
        }
    }
}

fn confirm(indices: &Range<usize>, expected: u64, found: u64) {
    assert!(
        found == expected,
        "steps {indices:?} of a `checkpoint` gave other numbers when they ran again: \
         make the step pure, with all that it changes (a random generator too) in the state"
    );
}

/// A hash of the values. The bits of a NaN may differ between two runs of pure code.
fn fingerprint(values: impl IntoIterator<Item = f64>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for value in values {
        hasher.write_u64(if value.is_nan() { f64::NAN } else { value }.to_bits());
    }
    hasher.finish()
}
