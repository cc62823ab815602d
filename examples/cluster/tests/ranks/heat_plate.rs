//! The example's plate against the closed form that its sine modes give.

#[path = "../../examples/heat_plate/plate.rs"]
mod plate;

use crate::{assert_close, launch::on_ranks};
use mpi::traits::Communicator;
use plate::{DT, SIDE, STEPS, TARGET};
use std::f64::consts::PI;

/// The misfit of the whole plate, and its slopes by each cell's power and by the conductivity.
///
/// A mode with eigenvalue `λ` of the negative Laplacian ends at `DT Σ (1 - DT k λ)ⁿ` times its power.
fn closed_form(conductivity: f64) -> (f64, Vec<f64>, f64) {
    let (power, angle) = (plate::heater(0..SIDE), PI / (SIDE + 1) as f64);
    let wave = |number: usize, at: usize| (angle * ((number + 1) * (at + 1)) as f64).sin();
    let curvature = |number: usize| 2.0 - 2.0 * (angle * (number + 1) as f64).cos();
    let (mut misfit, mut by_power, mut by_conductivity) = (0.0, vec![0.0; power.len()], 0.0);
    for (p, q) in (0..SIDE * SIDE).map(|it| (it / SIDE, it % SIDE)) {
        let height = |cell| wave(p, cell / SIDE) * wave(q, cell % SIDE) * 2.0 / (SIDE + 1) as f64;
        let mode = Vec::from_iter((0..power.len()).map(height));
        let eigenvalue = curvature(p) + curvature(q);
        let decay = 1.0 - DT * conductivity * eigenvalue;
        let gain: f64 = (0..STEPS as i32).map(|n| DT * decay.powi(n)).sum();
        let by_decay: f64 = (1..STEPS as i32)
            .map(|n| DT * f64::from(n) * decay.powi(n - 1))
            .sum();

        let driven: f64 = mode.iter().zip(&power).map(|(a, b)| a * b).sum();
        let error = gain * driven - TARGET * mode.iter().sum::<f64>();
        misfit += error * error;
        by_conductivity -= 2.0 * error * driven * by_decay * DT * eigenvalue;
        for (slope, height) in by_power.iter_mut().zip(mode) {
            *slope += 2.0 * error * gain * height;
        }
    }
    (misfit, by_power, by_conductivity)
}

#[test]
fn any_number_of_ranks_gives_the_serial_gradient() {
    on_ranks(&[1, 2, 4], |world| {
        let (misfit, by_power, by_conductivity) = closed_form(0.9);
        let (rows, first) = (plate::band(world), f64::from(world.rank() == 0));
        let power = plate::heater(rows.clone());
        assert_close(plate::misfit(&power, 0.9, world), misfit);

        let mut slopes = vec![0.0; power.len()];
        let (value, slope) = plate::d_misfit(&power, &mut slopes, 0.9, world, first);
        assert_close(value, misfit);
        assert_close(slope, first * by_conductivity);
        for (&found, &expected) in slopes.iter().zip(&by_power[rows.start * SIDE..]) {
            assert_close(found, expected);
        }

        let direction = vec![1.0; power.len()];
        let (_, along) = plate::misfit_along(&power, &direction, 0.9, 2.0, world);
        assert_close(along, by_power.iter().sum::<f64>() + 2.0 * by_conductivity);
    });
}
