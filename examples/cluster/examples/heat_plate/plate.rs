//! A square plate with cold edges, heated from within. Each rank holds a band of its rows.

use autodiff_runtime::prelude::*;
use mpi::collective::SystemOperation;
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;
use std::ops::Range;

pub const SIDE: usize = 18;
pub const STEPS: usize = 60;
pub const DT: f64 = 0.2;
pub const TARGET: f64 = 1.0;

/// The rows that this rank holds.
pub fn band(world: &SimpleCommunicator) -> Range<usize> {
    let (rank, size) = (world.rank() as usize, world.size() as usize);
    rank * SIDE / size..(rank + 1) * SIDE / size
}

/// A heater off the centre, for each cell of these rows.
pub fn heater(rows: Range<usize>) -> Vec<f64> {
    let power = |cell: usize| {
        let (x, y) = ((cell % SIDE) as f64 - 11.0, (cell / SIDE) as f64 - 6.0);
        (-(x * x + y * y) / 20.0).exp()
    };
    (rows.start * SIDE..rows.end * SIDE).map(power).collect()
}

/// The first and the last row of `heat` are *halos*: copies of the neighbours' nearest rows.
fn fill_halos(heat: &mut [f64], world: &SimpleCommunicator) {
    let (rank, last) = (world.rank(), heat.len() - SIDE);
    if rank > 0 {
        let above = world.process_at_rank(rank - 1);
        let (halo, own) = heat.split_at_mut(SIDE);
        send_receive_into(&own[..SIDE], &above, halo, &above);
    }
    if rank + 1 < world.size() {
        let below = world.process_at_rank(rank + 1);
        let (own, halo) = heat.split_at_mut(last);
        send_receive_into(&own[last - SIDE..], &below, halo, &below);
    }
}

/// How far the whole plate ends from the target temperature. Only rank 0's `conductivity` counts.
#[autodiff(Reverse, wrt(power, conductivity))]
#[autodiff(Forward, wrt(power, conductivity), name = misfit_along)]
pub fn misfit(power: &[f64], conductivity: f64, world: &SimpleCommunicator) -> f64 {
    let mut conductivity = conductivity;
    world.process_at_rank(0).broadcast_into(&mut conductivity);

    let mut heat = vec![0.0; power.len() + 2 * SIDE];
    let mut change = vec![0.0; power.len()];
    for _ in 0..STEPS {
        fill_halos(&mut heat, world);
        for cell in 0..power.len() {
            let (at, column) = (cell + SIDE, cell % SIDE);
            let left = if column > 0 { heat[at - 1] } else { 0.0 };
            let right = if column + 1 < SIDE { heat[at + 1] } else { 0.0 };
            let around = left + right + heat[at - SIDE] + heat[at + SIDE];
            change[cell] = conductivity * (around - 4.0 * heat[at]) + power[cell];
        }
        for cell in 0..power.len() {
            heat[cell + SIDE] += DT * change[cell];
        }
    }

    let cells = &heat[SIDE..SIDE + power.len()];
    let own: f64 = cells.iter().map(|it| (it - TARGET).powi(2)).sum();
    let mut total = 0.0;
    world.all_reduce_into(&own, &mut total, SystemOperation::sum());
    total
}
