//! What does not compile. The test builds this file again with the module that is at fault.

use std::process::{Command, Stdio};

#[cfg(refused)]
mod refused {
    use autodiff_runtime::prelude::*;
    use mpi::collective::SystemOperation;
    use mpi::topology::SimpleCommunicator as World;
    use mpi::traits::*;

    #[autodiff(Reverse, wrt(own))]
    fn total(own: f64, world: &World) -> f64 {
        let mut sum = 0.0;
        world.all_reduce_into(&own, &mut sum, SystemOperation::sum());
        sum
    }

    fn repeats(world: &World) {
        jacobian!(|x: f64| total(x, world), 1.0);
        hessian!(|x: f64| total(x, world), 1.0);
        record!(|x: f64| total(x, world), 1.0);
        sparse_jacobian!(|x: &[f64]| total(x[0], world), &[1.0]);
        check_derivative!(|x: f64| total(x, world), 1.0);
        check_derivative!(d_total(1.0, world, 1.0));
    }

    #[autodiff]
    extern "autodiff" {
        fn ruled(x: f64) -> f64 {
            x
        }

        #[autodiff(Reverse, DuplicatedNoNeed, Active)]
        fn ruled_rev(_x: f64, seed: f64) -> f64 {
            total(seed, &World::world())
        }
    }

    #[autodiff(Reverse, wrt(x))]
    fn dealt(x: f64, world: &World) -> f64 {
        let mut own = 0.0;
        world.process_at_rank(0).scatter_into(&mut own);
        x * own
    }

    #[autodiff(Reverse, wrt(x))]
    fn from_anyone(x: f64, world: &World) -> f64 {
        let mut got = 0.0;
        world.any_process().receive_into(&mut got);
        x * got
    }
}

#[test]
fn each_error_says_what_to_write() {
    let output = Command::new(env!("CARGO"))
        .args("rustc -p cluster --features mpi --test refusals -- --cfg refused".split(' '))
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    for (message, count) in [
        ("`jacobian!` cannot take code that calls MPI", 1),
        ("`hessian!` cannot take code that calls MPI", 1),
        ("`record!` cannot take code that calls MPI", 1),
        ("`sparse_jacobian!` cannot take code that calls MPI", 1),
        ("`check_derivative!` cannot take code that calls MPI", 2),
        ("a group with rules cannot call MPI", 1),
        (
            "cannot follow MPI's `scatter_into`: use `all_reduce_into`",
            1,
        ),
        ("must know the rank at the other end", 1),
    ] {
        assert!(
            errors.matches(message).count() >= count,
            "no {message:?} in\n{errors}"
        );
    }
}
