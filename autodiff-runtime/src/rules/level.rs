//! How each engine passes derivatives through a call that is known only as a linear map.

use super::Depth;
use super::group::Mode;
use super::linear::{Few, Linear, few_zeros, or_panic, vanish};
use crate::library::rerun::Rerun;
use crate::lifted::number::{Engine, Forward, Plain, Real, Reverse, new_slots, push_call};
use crate::scalar::Scalar;
use std::rc::Rc;

/// That of one call, on the numbers of `E`.
pub type Jacobian<E> = Rc<dyn Linear<Real<E>>>;

/// Every engine `E` implements `Level<E>`.
pub trait Level<E: Engine>: Rerun<E> {
    /// The mode of rule that suits the top level.
    const MODE: Mode;
    /// Whether a rule may have to be differentiated.
    const HIGHER_ORDER: bool = <Real<E>>::ORDER > 1;
    /// Whether a compiled pullback can stand in for a twin.
    const BRIDGES: bool = false;
    /// The engine that a marked rule runs in, and the way there.
    type Inner: Engine;
    type Passage: Passage<E, Inner = Self::Inner>;

    /// Adds the top level's derivatives to `outputs`, which `map` says how to get from those of `inputs`.
    fn through(
        inputs: &[Real<E>],
        outputs: &[Real<E::Below>],
        map: Jacobian<E::Below>,
    ) -> Vec<Real<E>>;
}

/// The way from engine `E` to the engine that a rule runs in, and back.
pub trait Passage<E: Engine>: Sized {
    type Inner: Engine;
    /// Whether [`Passage::track`] does anything.
    const TRACKS: bool = false;
    /// Whether the inner engine's derivatives of the outputs are wanted.
    const DEPTH: Depth = Depth::Derivatives;

    fn begin() -> Self;
    fn lower(number: Real<E>) -> Real<Self::Inner>;
    /// Sees each lowered input in order, and may replace it.
    fn track(&mut self, input: Real<Self::Inner>) -> Real<Self::Inner> {
        input
    }
    fn raise(number: Real<Self::Inner>) -> Real<E>;
    /// The outputs with their derivatives.
    fn end(
        self,
        inputs: &[Real<E>],
        outputs: &[Real<Self::Inner>],
        map: Jacobian<Self::Inner>,
    ) -> Vec<Real<E>>;
}

/// The mode of the highest level at which an active number varies.
pub(super) fn wanted_mode<E: Engine>(number: Real<E>) -> Mode {
    if E::varies(number) || <Real<E>>::ORDER <= 1 {
        E::MODE
    } else {
        wanted_mode(E::peel(number))
    }
}

/// The passage to the level below.
pub struct Peeling;

impl<E: Engine> Passage<E> for Peeling {
    type Inner = E::Below;

    fn begin() -> Self {
        Peeling
    }
    fn lower(number: Real<E>) -> Real<E::Below> {
        E::peel(number)
    }
    fn raise(number: Real<E::Below>) -> Real<E> {
        E::embed(number)
    }
    fn end(
        self,
        inputs: &[Real<E>],
        outputs: &[Real<E::Below>],
        map: Jacobian<E::Below>,
    ) -> Vec<Real<E>> {
        E::through(inputs, outputs, map)
    }
}

impl Level<Plain> for Plain {
    const MODE: Mode = Mode::Forward;
    type Inner = Plain;
    type Passage = Peeling;

    fn through(_: &[Real<Plain>], outputs: &[Real<Plain>], _: Jacobian<Plain>) -> Vec<Real<Plain>> {
        outputs.to_vec()
    }
}

impl<E: Engine, const W: usize> Level<Self> for Forward<E, W> {
    const MODE: Mode = Mode::Forward;
    type Inner = E;
    type Passage = Peeling;

    fn through(inputs: &[Real<Self>], outputs: &[Real<E>], map: Jacobian<E>) -> Vec<Real<Self>> {
        let mut outputs: Vec<_> = outputs.iter().map(|&output| Self::embed(output)).collect();
        for lane in 0..W {
            let tangents: Few<_> = inputs.iter().map(|input| input.lane(lane)).collect();
            let mut pushed = few_zeros(outputs.len());
            if !vanish(&tangents) {
                or_panic(map.pushforward(&tangents, &mut pushed));
            }
            for (output, tangent) in outputs.iter_mut().zip(pushed) {
                *output = output.with_lane(lane, tangent);
            }
        }
        outputs
    }
}

impl<E: Engine> Level<Self> for Reverse<E> {
    const MODE: Mode = Mode::Reverse;
    const BRIDGES: bool = <Real<E>>::ORDER == 0;
    type Inner = E;
    type Passage = Peeling;

    fn through(inputs: &[Real<Self>], outputs: &[Real<E>], map: Jacobian<E>) -> Vec<Real<Self>> {
        let inputs: Few<_> = inputs.iter().map(|input| input.slot()).collect();
        let (first, count) = (new_slots::<E>(outputs.len()), outputs.len());
        push_call::<E>(move |adjoints| {
            let seeds: Few<_> = (0..count)
                .map(|index| adjoints.get(first.offset(index)))
                .collect();
            if !vanish(&seeds) {
                let mut pulled = few_zeros(inputs.len());
                or_panic(map.pullback(&seeds, &mut pulled));
                for (&slot, adjoint) in inputs.iter().zip(pulled) {
                    adjoints.add(slot, adjoint);
                }
            }
        });
        let numbered = outputs.iter().enumerate();
        numbered
            .map(|(index, &output)| Self::embed(output).with_slot(first.offset(index)))
            .collect()
    }
}
