//! A sum over pairs of particles: Lennard-Jones and Coulomb energy.

use autodiff_runtime::prelude::*;

#[autodiff]
fn pair_energy(a: &[f64], b: &[f64], charges: f64) -> f64 {
    let inverse = a
        .iter()
        .zip(b)
        .map(|(a, b)| (a - b).powi(2))
        .sum::<f64>()
        .recip();
    let attraction = inverse.powi(3);
    4.0 * attraction * (attraction - 1.0) + charges * inverse.sqrt()
}

/// The energy of `n` atoms, with three coordinates and a charge each.
#[autodiff(Reverse, wrt(positions))]
pub fn objective(positions: &[f64], charges: &[f64], n: usize) -> f64 {
    let atoms = positions.chunks_exact(3).zip(charges).take(n);
    atoms
        .enumerate()
        .map(|(i, (a, charge))| {
            let earlier = positions.chunks_exact(3).zip(charges).take(i);
            earlier
                .map(|(b, other)| pair_energy(a, b, charge * other))
                .sum::<f64>()
        })
        .sum()
}
