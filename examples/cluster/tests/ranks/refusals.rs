//! What only a run can tell ends every rank with a message.

use crate::launch::refused;
use autodiff_runtime::{checkpoint, implicit, prelude::*};
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator as World;
use mpi::traits::*;

#[autodiff(Reverse, wrt(own))]
fn reduced(own: f64, operation: SystemOperation) -> f64 {
    let mut all = 0.0;
    World::world().all_reduce_into(&own, &mut all, operation);
    all
}

#[test]
fn a_product_of_floats() {
    refused("by `sum`, `max` or `min` alone", |_| {
        d_reduced(2.0, SystemOperation::product(), 1.0);
    });
}

#[test]
fn a_message_in_a_checkpoint() {
    #[autodiff(Reverse, wrt(start))]
    fn doubling(start: f64) -> f64 {
        checkpoint(start, &0.0, 4, |x, _, _| {
            *x = reduced(*x, SystemOperation::sum())
        })
    }
    refused("the closure of `checkpoint` calls MPI", |_| {
        _ = d_doubling(1.0, 1.0)
    });
}

#[test]
fn a_message_in_a_solver() {
    #[autodiff(Reverse, wrt(sum))]
    fn share(sum: f64) -> f64 {
        implicit::root(0.0, &sum, |x, sum| {
            reduced(*x, SystemOperation::sum()) - sum
        })
        .unwrap()
    }
    refused("root` calls MPI", |_| _ = d_share(1.0, 1.0));
}

#[test]
fn a_message_from_outside_the_derivative() {
    #[autodiff(Reverse, wrt(x))]
    fn scaled(x: f64, world: &World) -> f64 {
        x * world.process_at_rank(1).receive::<f64>().0
    }
    refused("not in the same kind of derivative", |world| {
        match world.rank() {
            0 => _ = d_scaled(1.0, world, 1.0),
            _ => world.process_at_rank(0).send(&2.0_f64),
        }
        world.barrier();
    });
}
