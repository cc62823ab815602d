//! How each engine passes derivatives through a call that is known only as a linear map.

use crate::lifted::number::level::{Jacobian, Level, Mode, Passage};
use crate::lifted::number::linear::{Few, few_zeros, or_panic, vanish};
use crate::lifted::number::{Engine, Forward, Plain, Real, Reverse, new_slots, push_call};
use crate::scalar::Scalar;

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
