//! How each engine passes derivatives through a call that is known only as a linear map.

use super::tabulated::Tabulated;
use crate::Error;
use crate::lifted::number::level::{Jacobian, Level, Mode, Passage, Spawn, Task};
use crate::lifted::number::linear::{Few, few_zeros, or_panic, vanish};
use crate::lifted::number::tape::{self, Adjoints, Slot, in_piece, push_portable_call};
use crate::lifted::number::{Engine, Forward, Plain, Real, Reverse, new_slots, push_call};
use crate::scalar::Scalar;
#[cfg(feature = "mpi")]
use crate::{
    lifted::number::transfer::{Stamp, Transfer},
    messages::levels,
};

/// The mode of the highest level at which an active number varies.
pub(super) fn wanted_mode<E: Engine>(number: Real<E>) -> Mode {
    if E::varies(number) || <Real<E>>::ORDER <= 1 {
        E::mode()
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

    #[cfg(feature = "mpi")]
    fn communicate(transfer: &dyn Transfer, given: &[Real<Self>], stamp: Stamp) -> Vec<Real<Self>> {
        levels::plain(transfer, given, stamp)
    }

    fn fork(tasks: Vec<Task>, spawn: Spawn) {
        spawn(tasks);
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

    #[cfg(feature = "mpi")]
    fn communicate(transfer: &dyn Transfer, given: &[Real<Self>], stamp: Stamp) -> Vec<Real<Self>> {
        levels::forward(transfer, given, stamp)
    }

    fn fork(tasks: Vec<Task>, spawn: Spawn) {
        E::fork(tasks, spawn);
    }

    fn rename(change: &mut dyn FnMut(u32) -> u32) {
        E::rename(change);
    }
}

impl<E: Engine> Level<Self> for Reverse<E> {
    const MODE: Mode = Mode::Reverse;
    const BRIDGES: bool = <Real<E>>::ORDER == 0;
    type Inner = E;
    type Passage = Peeling;

    fn through(inputs: &[Real<Self>], outputs: &[Real<E>], map: Jacobian<E>) -> Vec<Real<Self>> {
        let inputs: Few<_> = inputs.iter().map(|input| input.slot()).collect();
        let portable = in_piece::<E>().then(|| {
            (map.portable()).ok_or_else(|| Tabulated::of(&*map, inputs.len(), outputs.len()))
        });
        let (first, count) = (new_slots::<E>(outputs.len()), outputs.len());
        let call = Slots {
            inputs,
            first,
            count,
        };
        match portable {
            None => push_call(call.pulled(move |from, to| map.pullback(from, to))),
            Some(Ok(map)) => {
                push_portable_call(call.pulled(move |from, to| map.pullback(from, to)))
            }
            Some(Err(table)) => {
                push_portable_call(call.pulled(move |from, to| table.pullback(from, to)))
            }
        }
        let numbered = outputs.iter().enumerate();
        numbered
            .map(|(index, &output)| Self::embed(output).with_slot(first.offset(index)))
            .collect()
    }

    #[cfg(feature = "mpi")]
    fn communicate(transfer: &dyn Transfer, given: &[Real<Self>], stamp: Stamp) -> Vec<Real<Self>> {
        levels::reverse(transfer, given, stamp)
    }

    #[cfg(feature = "rayon")]
    fn fork(tasks: Vec<Task>, spawn: Spawn) {
        tape::pieces::fork::<E>(tasks, spawn);
    }

    fn rename(change: &mut dyn FnMut(u32) -> u32) {
        tape::rename::<E>(change);
        E::rename(change);
    }
}

/// Where a call's inputs and outputs are on the tape.
struct Slots {
    inputs: Few<Slot>,
    first: Slot,
    count: usize,
}

impl Slots {
    /// The call's step in a sweep.
    fn pulled<E: Engine>(
        self,
        pullback: impl Fn(&[Real<E>], &mut [Real<E>]) -> Result<(), Error>,
    ) -> impl FnMut(&mut Adjoints<E>) {
        move |adjoints| {
            let seeds = adjoints.run(self.first, self.count);
            if !vanish(seeds) {
                let mut pulled = few_zeros(self.inputs.len());
                or_panic(pullback(seeds, &mut pulled));
                for (&slot, adjoint) in self.inputs.iter().zip(pulled) {
                    adjoints.add(slot, adjoint);
                }
            }
        }
    }
}
