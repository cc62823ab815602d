//! A sum over pairs of particles: Lennard-Jones and Coulomb energy.

use autodiff_runtime::prelude::*;

#[autodiff]
fn pair_energy(distance_squared: f64, charges: f64) -> f64 {
    let inverse = 1.0 / distance_squared;
    let attraction = inverse * inverse * inverse;
    4.0 * attraction * (attraction - 1.0) + charges * inverse.sqrt()
}

/// The energy of `n` atoms, with three coordinates and a charge each.
#[autodiff(Reverse, wrt(positions))]
pub fn objective(positions: &[f64], charges: &[f64], n: usize) -> f64 {
    let mut total = 0.0;
    for i in 0..n {
        let mut energy = 0.0;
        for j in 0..i {
            let mut distance_squared = 0.0;
            for axis in 0..3 {
                distance_squared += (positions[3 * i + axis] - positions[3 * j + axis]).powi(2);
            }
            energy += pair_energy(distance_squared, charges[i] * charges[j]);
        }
        total += energy;
    }
    total
}
