//! How each level takes its derivatives through a transfer, by way of the level below.
//!
//! A level adds one number to the message, which is not zero if any of the others varies. A constant
//! therefore arrives as a constant, and both ends know whether an adjoint will come back.

use super::refuse;
use crate::lifted::number::level::Level;
use crate::lifted::number::linear::{constants, floats};
use crate::lifted::number::tape::in_piece;
use crate::lifted::number::transfer::{Packing, Stamp, Transfer, Varying};
use crate::lifted::number::{Engine, Forward, Plain, Real, Reverse, new_slots, push_call};

pub(crate) fn plain(
    transfer: &dyn Transfer,
    given: &[Real<Plain>],
    stamp: Stamp,
) -> Vec<Real<Plain>> {
    constants(&transfer.carry(floats(given), stamp))
}

/// For an engine whose sweeps each rank runs alone. The macros refuse what they can see of this.
pub(crate) fn unsupported() -> ! {
    refuse("a recording or a check cannot follow MPI: use `gradient!` or a declared derivative")
}

/// Carries `packed`, which stands for `given` one level down.
fn below<E: Engine>(
    transfer: &dyn Transfer,
    given: &[Real<E>],
    packed: impl Iterator<Item = Real<E::Below>>,
    stamp: Stamp,
) -> (Vec<Real<E::Below>>, Varying) {
    let given = given.iter().any(|&it| E::varies(it));
    let flag = Real::constant(f64::from(given));
    let mut numbers = E::Below::communicate(transfer, &Vec::from_iter(packed.chain([flag])), stamp);
    let got = numbers.pop().is_some_and(|flag| flag.value != 0.0);
    (numbers, Varying { given, got })
}

pub(crate) fn forward<E: Engine, const W: usize>(
    transfer: &dyn Transfer,
    given: &[Real<Forward<E, W>>],
    stamp: Stamp,
) -> Vec<Real<Forward<E, W>>> {
    let packed = given.iter().flat_map(|&number| {
        let lanes = (0..W).map(move |lane| number.lane(lane));
        [Forward::<E, W>::peel(number)].into_iter().chain(lanes)
    });
    let stamp = stamp.and(Packing::Tangents { width: W });
    let (got, varying) = below(transfer, given, packed, stamp);
    let unpacked = |parts: &[Real<E>]| {
        let lanes = parts[1..].iter().enumerate().filter(|_| varying.got);
        lanes.fold(Forward::embed(parts[0]), |number, (lane, &tangent)| {
            number.with_lane(lane, tangent)
        })
    };
    got.chunks(1 + W).map(unpacked).collect()
}

pub(crate) fn reverse<E: Engine>(
    transfer: &dyn Transfer,
    given: &[Real<Reverse<E>>],
    stamp: Stamp,
) -> Vec<Real<Reverse<E>>> {
    if in_piece::<E>() {
        refuse("reverse mode cannot follow MPI inside a parallel loop: communicate outside it");
    }
    let values = given.iter().map(|&it| Reverse::<E>::peel(it));
    let (got, varying) = below(transfer, given, values, stamp.and(Packing::Values));
    let mut got = Vec::from_iter(got.into_iter().map(Reverse::embed));
    let Some(back) = transfer.transposed(varying) else {
        return got;
    };
    let count = if varying.got { got.len() } else { 0 };
    let first = new_slots::<E>(count);
    for (index, number) in got[..count].iter_mut().enumerate() {
        *number = number.with_slot(first.offset(index));
    }
    let inputs = Vec::from_iter(given.iter().map(|it| it.slot()));
    let stamp = stamp.and(Packing::Adjoints);
    push_call::<E>(move |adjoints| {
        let pulled = E::communicate(&*back, adjoints.run(first, count), stamp);
        for (&slot, adjoint) in inputs.iter().zip(pulled) {
            adjoints.add(slot, adjoint);
        }
    });
    got
}
