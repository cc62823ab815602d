//! Neo-Hookean elasticity: stress from the strain energy by reverse mode, and from the stress the
//! stiffness and the sensitivity to the material by forward mode.
//!
//! With `C = I + 2E` and `J = sqrt(det C)`, the energy is
//! `psi = mu/2 (tr C - 3) - mu ln J + lambda/2 (ln J)²`.

use autodiff_runtime::prelude::*;
use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::{Add, Mul};

/// A symmetric tensor in Kelvin-Mandel form: xx, yy, zz, then yz, xz, xy times `sqrt(2)`.
///
/// That basis is orthonormal, so the gradient by the six components is the tensor derivative.
#[derive(Clone, Copy, Debug, Default)]
struct Tensor([f64; 6]);

#[derive(Clone, Copy)]
struct Material {
    mu: f64,
    lambda: f64,
}

impl Tensor {
    const IDENTITY: Tensor = Tensor([1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);

    fn matrix(self) -> [[f64; 3]; 3] {
        let Tensor([xx, yy, zz, yz, xz, xy]) = self;
        let [yz, xz, xy] = [yz, xz, xy].map(|shear| shear * FRAC_1_SQRT_2);
        [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]
    }

    fn trace(self) -> f64 {
        self.0[0] + self.0[1] + self.0[2]
    }

    fn determinant(self) -> f64 {
        let [[a, b, c], [_, d, e], [_, _, f]] = self.matrix();
        a * (d * f - e * e) - b * (b * f - e * c) + c * (b * e - d * c)
    }
}

impl Add for Tensor {
    type Output = Tensor;
    fn add(self, other: Tensor) -> Tensor {
        Tensor(std::array::from_fn(|i| self.0[i] + other.0[i]))
    }
}

impl Mul<Tensor> for f64 {
    type Output = Tensor;
    fn mul(self, tensor: Tensor) -> Tensor {
        Tensor(tensor.0.map(|component| self * component))
    }
}

/// The strain energy at a Green-Lagrange strain.
#[autodiff(Reverse, wrt(strain))]
fn energy(strain: &Tensor, material: &Material) -> f64 {
    let cauchy_green = Tensor::IDENTITY + 2.0 * *strain;
    let log_j = 0.5 * cauchy_green.determinant().ln();
    0.5 * material.mu * (cauchy_green.trace() - 3.0) - material.mu * log_j
        + 0.5 * material.lambda * log_j * log_j
}

/// The second Piola-Kirchhoff stress. Its derivatives give its change for a change of strain, and of material.
#[autodiff(Forward, DuplicatedNoNeed, wrt(strain), name = stiffness)]
#[autodiff(Forward, DuplicatedNoNeed, wrt(material), name = sensitivity)]
fn stress(strain: &Tensor, material: &Material) -> Tensor {
    let mut stress = Tensor::default();
    d_energy(strain, &mut stress, material, 1.0);
    stress
}

const RUBBER: Material = Material {
    mu: 0.4,
    lambda: 1.7,
};
const STRAIN: Tensor = Tensor([0.3, -0.1, 0.15, 0.08, -0.12, 0.2]);

fn main() {
    println!("energy  {:.5}", energy(&STRAIN, &RUBBER));
    println!("stress  {:+.5?}", stress(&STRAIN, &RUBBER).0);
    println!("stiffness");
    for column in 0..6 {
        let mut change = Tensor::default();
        change.0[column] = 1.0;
        println!("        {:+.5?}", stiffness(&STRAIN, &change, &RUBBER).0);
    }
    for (name, mu, lambda) in [("mu    ", 1.0, 0.0), ("lambda", 0.0, 1.0)] {
        let change = sensitivity(&STRAIN, &RUBBER, &Material { mu, lambda });
        println!("stress by {name} {:+.5?}", change.0);
    }
}

#[cfg(test)]
mod closed_forms {
    use super::*;
    use std::array::from_fn;

    type Matrix = [[f64; 3]; 3];

    fn product(a: Matrix, b: Matrix) -> Matrix {
        from_fn(|i| from_fn(|j| (0..3).map(|k| a[i][k] * b[k][j]).sum()))
    }

    /// `C⁻¹` by cofactors, and `ln J`.
    fn kinematics() -> (Matrix, f64) {
        let c = (Tensor::IDENTITY + 2.0 * STRAIN).matrix();
        let at = |i: usize, j: usize| c[i % 3][j % 3];
        let cofactor =
            |i, j| at(i + 1, j + 1) * at(i + 2, j + 2) - at(i + 1, j + 2) * at(i + 2, j + 1);
        let determinant: f64 = (0..3).map(|j| c[0][j] * cofactor(0, j)).sum();
        (
            from_fn(|i| from_fn(|j| cofactor(j, i) / determinant)),
            0.5 * determinant.ln(),
        )
    }

    /// `S = mu (I - C⁻¹) + lambda ln J C⁻¹`.
    fn exact_stress(Material { mu, lambda }: Material) -> Matrix {
        let ((inverse, log_j), identity) = (kinematics(), Tensor::IDENTITY.matrix());
        from_fn(|i| from_fn(|j| mu * identity[i][j] + (lambda * log_j - mu) * inverse[i][j]))
    }

    #[track_caller]
    fn assert_close(got: Tensor, want: Matrix) {
        let (got, want) = (got.matrix().concat(), want.concat());
        let size = want
            .iter()
            .fold(0.0, |size: f64, entry| size.max(entry.abs()));
        assert!(
            got.iter()
                .zip(&want)
                .all(|(got, want)| (got - want).abs() <= 1e-13 * size),
            "{got:?} against {want:?}"
        );
    }

    #[test]
    fn the_stress() {
        assert_close(stress(&STRAIN, &RUBBER), exact_stress(RUBBER));
    }

    /// `dS = lambda (C⁻¹ : dE) C⁻¹ + 2 (mu - lambda ln J) C⁻¹ dE C⁻¹`.
    #[test]
    fn the_stiffness() {
        let (Material { mu, lambda }, (inverse, log_j)) = (RUBBER, kinematics());
        for column in 0..6 {
            let change = Tensor(from_fn(|i| f64::from(i == column)));
            let half = product(inverse, change.matrix());
            let (trace, whole) = (half[0][0] + half[1][1] + half[2][2], product(half, inverse));
            let want = from_fn(|i| {
                from_fn(|j| {
                    lambda * trace * inverse[i][j] + 2.0 * (mu - lambda * log_j) * whole[i][j]
                })
            });
            assert_close(stiffness(&STRAIN, &change, &RUBBER), want);
        }
    }

    /// The stress is linear in the material.
    #[test]
    fn the_sensitivity() {
        let change = Material {
            mu: 0.7,
            lambda: -0.2,
        };
        assert_close(sensitivity(&STRAIN, &RUBBER, &change), exact_stress(change));
    }
}
