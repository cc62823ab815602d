//! Forward mode goes through a reverse derivative, structs and operators: energy, stress, then stiffness.
use autodiff_runtime::prelude::*;
use std::ops::Mul;

/// A symmetric tensor by its principal values.
#[autodiff]
#[derive(Clone, Copy, Debug)]
struct KM([f64; 3]);

#[autodiff]
struct NH {
    mu: f64,
    lambda: f64,
}

#[autodiff]
impl KM {
    fn zero() -> Self {
        KM([0.0; 3])
    }

    fn cauchy_green(&self) -> Self {
        KM(self.0.map(|e| 1.0 + 2.0 * e))
    }
}

#[autodiff]
impl Mul for KM {
    type Output = KM;
    fn mul(self, other: KM) -> KM {
        KM(std::array::from_fn(|i| self.0[i] * other.0[i]))
    }
}

#[autodiff(Reverse, Active, Duplicated, Const)]
fn psi(e: &KM, nh: &NH) -> f64 {
    let b = e.cauchy_green();
    let log_j = 0.5 * b.0.iter().product::<f64>().ln();
    let trace: f64 = b.0.iter().sum();
    0.5 * nh.mu * (trace - 3.0) - nh.mu * log_j + 0.5 * nh.lambda * log_j * log_j
}

autodiff_runtime::autodiff! {
    extern "autodiff" {
        fn primal(e: &KM, nh: &NH) -> KM {
            let mut slope = KM::zero();
            d_psi(e, &mut slope, nh, 1.0);
            slope * e.cauchy_green()
        }

        #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const)]
        fn d_stress(e: &KM, tangent_e: &KM, nh: &NH) -> KM;

        #[autodiff(Forward, DuplicatedNoNeed, Const, Duplicated)]
        fn d2_stress(e: &KM, nh: &NH, tangent_nh: &NH) -> KM;
    }
}

// The stress is 2 mu e + lambda ln J, and here b = (2, 1, 4).
const E: KM = KM([0.5, 0.0, 1.5]);
const RUBBER: NH = NH {
    mu: 3.0,
    lambda: 5.0,
};

fn log_j() -> f64 {
    0.5 * 8.0_f64.ln()
}

#[test]
fn stress() {
    all_close(
        &primal(&E, &RUBBER).0,
        &E.0.map(|e| 6.0 * e + 5.0 * log_j()),
    );
}

#[test]
fn stiffness() {
    let got = d_stress(&E, &KM([1.0, 2.0, 4.0]), &RUBBER);
    all_close(&got.0, &[23.5, 29.5, 41.5]);
}

/// `nh` is `Const` to the inner derivative and still active to the outer one.
#[test]
fn sensitivity_to_the_material() {
    let tangent = NH {
        mu: 1.0,
        lambda: 2.0,
    };
    let got = d2_stress(&E, &RUBBER, &tangent);
    all_close(&got.0, &E.0.map(|e| 2.0 * e + 2.0 * log_j()));
}

#[track_caller]
fn all_close(got: &[f64], want: &[f64]) {
    let near = |(g, w): (&f64, &f64)| (g - w).abs() <= 1e-12 * w.abs().max(1.0);
    assert!(
        got.len() == want.len() && got.iter().zip(want).all(near),
        "got {got:?}, want {want:?}"
    );
}
