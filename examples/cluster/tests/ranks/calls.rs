//! Each call in both modes and both engines, where a rank's seed is zero, its data are passive, or
//! its result is unused.
//!
//! Every case maps one float on each rank to one float on each, and has its Jacobian by hand.

use crate::{assert_close, launch::on_ranks};
use autodiff_runtime::prelude::*;
use mpi::collective::SystemOperation;
use mpi::point_to_point as p2p;
use mpi::topology::{Color, SimpleCommunicator as World};
use mpi::traits::*;

/// The derivatives of one function.
struct Case {
    forward: [fn(f64, f64, &World) -> Pair; 2],
    reverse: [fn(f64, &World, f64) -> Pair; 2],
    primal: fn(f64, &World) -> f64,
}

fn x(rank: i32) -> f64 {
    [1.5, 4.0, -2.0, 3.0][rank as usize]
}

impl Case {
    /// Seeds each rank in turn, and the others with zero. `slope(i, j)` is that of result `i` by input `j`.
    #[track_caller]
    fn check(&self, world: &World, slope: impl Fn(i32, i32) -> f64) {
        let rank = world.rank();
        let value = (self.primal)(x(rank), world);
        for (forward, reverse) in self.forward.iter().zip(self.reverse) {
            for seeded in 0..world.size() {
                let seed = f64::from(seeded == rank);
                let (pushed, pulled) =
                    (forward(x(rank), seed, world), reverse(x(rank), world, seed));
                assert_close(pushed.0, value);
                assert_close(pulled.0, value);
                assert_close(pushed.1, slope(rank, seeded));
                assert_close(pulled.1, slope(seeded, rank));
            }
        }
    }
}

macro_rules! case {
    ($name:ident, $engine:ident, |$x:ident, $world:ident| $body:block) => {
        mod $name {
            use super::*;

            #[autodiff(Forward, wrt($x), name = forward, engine = $engine)]
            #[autodiff(Reverse, wrt($x), name = reverse, engine = $engine)]
            #[autodiff(Forward, wrt($x), name = lifted_forward, engine = lifted)]
            #[autodiff(Reverse, wrt($x), name = lifted_reverse, engine = lifted)]
            pub fn primal($x: f64, $world: &World) -> f64 $body

            pub const CASE: Case = Case {
                forward: [forward, lifted_forward],
                reverse: [reverse, lifted_reverse],
                primal,
            };
        }
    };
}

case!(sums, compiled, |x, world| {
    let mut sums = [0.0; 2];
    world.all_reduce_into(&[x, x * x], &mut sums, SystemOperation::sum());
    x * sums[0] + sums[1]
});

case!(range, compiled, |x, world| {
    let (mut most, mut least) = (0.0, 0.0);
    world.all_reduce_into(&x, &mut most, SystemOperation::max());
    // Every rank ties, and the lowest wins.
    world.all_reduce_into(&(x - detach(x)), &mut least, SystemOperation::min());
    most + 10.0 * least
});

/// It has no mark, and nothing that it is given is active.
fn listen(world: &World) -> f64 {
    let mut heard = 0.0;
    world.process_at_rank(0).broadcast_into(&mut heard);
    heard
}

// Rank 0 has no use for what it says.
case!(announcement, compiled, |x, world| {
    if world.rank() == 0 {
        world.process_at_rank(0).broadcast_into(&mut (x * x));
        return 0.0;
    }
    3.0 * listen(world)
});

// The odd ranks send constants.
case!(ring, compiled, |x, world| {
    let (rank, size) = (world.rank(), world.size());
    let next = world.process_at_rank((rank + 1) % size);
    let previous = world.process_at_rank((rank + size - 1) % size);
    let mut got = 0.0;
    if rank % 2 == 0 {
        p2p::send_receive_into(&(x * x), &next, &mut got, &previous);
    } else {
        p2p::send_receive_into(&7.0, &next, &mut got, &previous);
    }
    got
});

// A running product along the ranks, into a buffer that is too long.
case!(pipeline, compiled, |x, world| {
    let rank = world.rank();
    let mut before = Vec::from([1.0, x]);
    if rank > 0 {
        let previous = world.process_at_rank(rank - 1);
        previous.receive_into(&mut before[..]);
    }
    let product = before[0] * before[1];
    if rank + 1 < world.size() {
        world.process_at_rank(rank + 1).send_with_tag(&product, 5);
    }
    product
});

case!(gathered_at_root, lifted, |x, world| {
    let root = world.process_at_rank(0);
    if world.rank() > 0 {
        root.send(&[x as f32; 3][..]);
        root.reduce_into(&x, SystemOperation::sum());
        return 0.0;
    }
    let (mut total, mut sum) = (0.0, 0.0);
    for rank in 1..world.size() {
        let (floats, status) = world.process_at_rank(rank).receive_vec::<f32>();
        total += f64::from(floats[2]) * f64::from(status.source_rank());
    }
    root.reduce_into_root(&x, &mut sum, SystemOperation::sum());
    total + 100.0 * sum
});

fn everyones(own: f64, ranks: &impl Communicator) -> Vec<f64> {
    let mut count = 0;
    ranks.all_reduce_into(&1_usize, &mut count, SystemOperation::sum());
    let mut all = vec![0.0; count];
    ranks.all_gather_into(&own, &mut all[..]);
    all
}

// The communicator is freed before the reverse sweep.
case!(halves, lifted, |x, world| {
    let half = world
        .split_by_color(Color::with_value(world.rank() % 2))
        .unwrap();
    let all = everyones(x, &half);
    let last = half.process_at_rank(half.size() - 1 - half.rank());
    let (mirrored, _): (f64, _) = p2p::send_receive(&x, &last, &last);
    all[0] + 10.0 * mirrored
});

#[autodiff(passive)]
fn total_before(own: f64, world: &World) -> f64 {
    let mut total = 0.0;
    world.scan_into(&own, &mut total, SystemOperation::sum());
    total
}

// A constant arrives as a constant, so passive code can take it.
case!(constants, lifted, |x, world| {
    let mut size = 0.0;
    world.all_reduce_into(&1.0, &mut size, SystemOperation::sum());
    x * total_before(size, world)
});

/// A solver's own wrapper, with no mark.
struct Domain<'a> {
    world: &'a World,
}

impl Domain<'_> {
    fn total(&self, own: f64) -> f64 {
        let mut total = 0.0;
        (self.world).all_reduce_into(&own, &mut total, SystemOperation::sum());
        total
    }

    fn abstain(&self) {
        self.total(0.0);
    }
}

/// Only rank 0 has a say, and it and the last listen. The others give constants, and drop the result.
fn votes(x: f64, world: &World) -> f64 {
    let domain = Domain { world };
    let is_last = world.rank() + 1 == world.size();
    let vote = |own: f64| domain.total(own);
    let mut heard = 0.0;
    for _ in 0..3 {
        if world.rank() == 0 {
            heard += vote(x * x);
        } else if is_last {
            heard += vote(0.0);
        } else {
            domain.abstain();
        }
    }
    heard
}

case!(wrapped, compiled, |x, world| { votes(x, world) });

fn one_if(holds: bool) -> f64 {
    f64::from(holds)
}

#[test]
fn each_call_has_its_jacobian() {
    on_ranks(&[1, 2, 4], |world| {
        let size = world.size();
        let sum: f64 = (0..size).map(x).sum();
        sums::CASE.check(world, |i, j| one_if(i == j) * sum + x(i) + 2.0 * x(j));
        range::CASE.check(world, |_, j| {
            one_if(j == 1.min(size - 1)) + 10.0 * one_if(j == 0)
        });
        announcement::CASE.check(world, |i, j| one_if(i > 0 && j == 0) * 6.0 * x(0));
        ring::CASE.check(world, |i, j| {
            one_if((j + 1) % size == i && j % 2 == 0) * 2.0 * x(j)
        });
        pipeline::CASE.check(world, |i, j| {
            one_if(j <= i) * (0..=i).map(x).product::<f64>() / x(j)
        });
        gathered_at_root::CASE.check(world, |i, j| one_if(i == 0) * f64::from(100 + j));
        halves::CASE.check(world, |i, j| {
            let mirror = if size == 4 { (i + 2) % 4 } else { i };
            one_if(j == i % 2) + 10.0 * one_if(j == mirror)
        });
        wrapped::CASE.check(world, |i, j| {
            one_if((i == 0 || i + 1 == size) && j == 0) * 6.0 * x(0)
        });
        constants::CASE.check(world, |i, j| one_if(i == j) * f64::from(size * (i + 1)));
    });
}

/// The cube of the sum of all ranks' numbers.
#[autodiff(Reverse, wrt(own))]
#[autodiff(Reverse, wrt(own), width = 2, name = cube_twice)]
#[autodiff(Forward, wrt(own), width = 2, name = cube_along)]
fn cube(own: f64, world: &World) -> f64 {
    let mut sum = 0.0_f64;
    world.all_reduce_into(&own, &mut sum, SystemOperation::sum());
    sum.powi(3)
}

#[autodiff(Forward, wrt(own), name = slope_along)]
#[autodiff(Reverse, wrt(own))]
fn slope(own: f64, world: &World, seed: f64) -> f64 {
    d_cube(own, world, seed).1
}

/// Its loops would earn it a bridge, which only a rank with a long list would take.
#[autodiff]
fn spread(list: &[f64], world: &World) -> f64 {
    let mut own = 0.0;
    for a in list {
        for b in list {
            own += a * b;
        }
    }
    cube(own, world)
}

/// The lock keeps it off the compiled engine.
#[autodiff]
fn locked(list: &[f64], world: &World) -> f64 {
    std::sync::Mutex::new(spread(list, world))
        .into_inner()
        .unwrap()
}

/// Fails on every rank but the first, once all have given their share.
fn checked_cube(own: f64, world: &World) -> Option<f64> {
    let cube = cube(own, world);
    (world.rank() == 0).then_some(cube)
}

#[test]
fn widths_higher_orders_and_closures_agree_across_ranks() {
    on_ranks(&[3], |world| {
        let (rank, sum) = (world.rank(), x(0) + x(1) + x(2));
        let (own, first, last) = (x(rank), one_if(rank == 0), one_if(rank == 2));
        let once = 3.0 * sum * sum;
        assert_eq!(
            cube_twice(own, world, [first, 2.0 * last]).1,
            [once, 2.0 * once]
        );
        assert_eq!(cube_along(own, first, 1.0, world)[1..], [once, 3.0 * once]);
        assert_close(slope_along(own, last, world, first).1, 6.0 * sum);
        assert_close(d_slope(own, world, first, last).1, 6.0 * sum);

        // Every rank seeds its result, so this is the gradient of their sum.
        assert_close(gradient!(|own: f64| cube(own, world), own).1, 3.0 * once);

        assert_close(gradient!(|own: f64| checked_cube(own, world), own).1, once);

        let list = vec![0.25; if rank == 0 { 40 } else { 4 }];
        let (_, slopes) = gradient!(|it: &[f64]| locked(it, world), &list);
        let by_own = 3.0 * 3.0 * (100.0_f64 + 1.0 + 1.0).powi(2);
        assert_close(slopes[0], by_own * 2.0 * list.iter().sum::<f64>());
    });
}

/// A value and its slope.
type Pair = (f64, f64);
