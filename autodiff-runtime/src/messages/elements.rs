//! What the calls do to a list of one type. Integers travel as they are.

use super::refuse;
use super::transfers::{self, Broadcast, Exchange, Peer, Sum};
use crate::lifted::number::linear::floats;
use crate::lifted::number::transfer::{Stamp, Transfer};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use mpi::collective::SystemOperation;
use mpi::point_to_point::Status;
use mpi::topology::{AnyProcess, Process};
use mpi::traits::{AsRaw, Communicator, CommunicatorCollectives, Equivalence, Root};

#[diagnostic::on_unimplemented(
    message = "a derivative cannot pass `{Self}` between ranks",
    note = "send floats or integers, or move the call to a function with `#[autodiff(passive)]` if its data are constants"
)]
pub trait Element<E>: Copy {
    fn all_reduce(ranks: AnyProcess, given: &[Self], operation: SystemOperation) -> Vec<Self>;
    fn all_gather(ranks: AnyProcess, given: &[Self]) -> Vec<Self>;
    fn broadcast(root: Process, items: &mut [Self]);
    fn exchange(
        given: &[Self],
        to: Option<Peer>,
        from: Option<Peer>,
    ) -> Option<(Vec<Self>, Status)>;
}

/// An integer or a `bool`.
pub trait Discrete: Equivalence + Copy + Default {}

#[diagnostic::do_not_recommend]
impl<E, T: Discrete> Element<E> for T {
    fn all_reduce(ranks: AnyProcess, given: &[T], operation: SystemOperation) -> Vec<T> {
        transfers::all_reduce(ranks, given, operation)
    }

    fn all_gather(ranks: AnyProcess, given: &[T]) -> Vec<T> {
        let mut all = vec![T::default(); given.len() * ranks.size() as usize];
        ranks.all_gather_into(given, &mut all[..]);
        all
    }

    fn broadcast(root: Process, items: &mut [T]) {
        root.broadcast_into(items);
    }

    fn exchange(given: &[T], to: Option<Peer>, from: Option<Peer>) -> Option<(Vec<T>, Status)> {
        transfers::exchange(given, to, from)
    }
}

impl<E: Engine, F: Float> Element<E> for Real<E, F> {
    fn all_reduce(ranks: AnyProcess, given: &[Self], operation: SystemOperation) -> Vec<Self> {
        let is = |other: SystemOperation| operation.as_raw() == other.as_raw();
        if is(SystemOperation::sum()) {
            carried(&Sum(ranks), given)
        } else if is(SystemOperation::max()) || is(SystemOperation::min()) {
            extremes(ranks, given, operation)
        } else {
            refuse(
                "a derivative reduces floats by `sum`, `max` or `min` alone: \
                 for another operation, use `all_gather_into` and a loop",
            )
        }
    }

    fn all_gather(ranks: AnyProcess, given: &[Self]) -> Vec<Self> {
        let mut all = vec![nothing(); given.len() * ranks.size() as usize];
        all[given.len() * ranks.rank() as usize..][..given.len()].copy_from_slice(given);
        carried(&Sum(ranks), &all)
    }

    fn broadcast(root: Process, items: &mut [Self]) {
        if !root.is_self() {
            items.fill(nothing());
        }
        items.copy_from_slice(&carried(&Broadcast(root), items));
    }

    fn exchange(
        given: &[Self],
        to: Option<Peer>,
        from: Option<Peer>,
    ) -> Option<(Vec<Self>, Status)> {
        let exchange = Exchange::new(to, from);
        let got = carried(&exchange, given);
        Some((got, exchange.status.get()?))
    }
}

/// The term that changes no sum, not even the sign of a zero.
fn nothing<E: Engine, F: Float>() -> Real<E, F> {
    Real::constant(F::NEGATIVE_ZERO)
}

fn widened<E: Engine, F: Float>(numbers: &[Real<E, F>]) -> Vec<Real<E>> {
    numbers.iter().map(|&it| E::cast(it)).collect()
}

fn carried<E: Engine, F: Float>(transfer: &dyn Transfer, given: &[Real<E, F>]) -> Vec<Real<E, F>> {
    let got = E::communicate(transfer, &widened(given), Stamp::FIRST);
    got.into_iter().map(E::cast).collect()
}

/// Maxima or minima, each with the derivatives of the lowest rank that has it.
fn extremes<E: Engine, F: Float>(
    ranks: AnyProcess,
    given: &[Real<E, F>],
    operation: SystemOperation,
) -> Vec<Real<E, F>> {
    let (own, rank) = (floats(&widened(given)), ranks.rank());
    let best = transfers::all_reduce(ranks, &own, operation);
    let claim = |(own, best): (&f64, &f64)| match own == best || own.is_nan() && best.is_nan() {
        true => rank,
        false => ranks.size(),
    };
    let claims = Vec::from_iter(own.iter().zip(&best).map(claim));
    let winners = transfers::all_reduce(ranks, &claims, SystemOperation::min());
    let term = |(&number, winner)| if winner == rank { number } else { nothing() };
    let terms = Vec::from_iter(given.iter().zip(winners).map(term));
    let sums = carried(&Sum(ranks), &terms).into_iter().zip(best);
    sums.map(|(sum, best)| sum.with_value(F::narrow(best)))
        .collect()
}
