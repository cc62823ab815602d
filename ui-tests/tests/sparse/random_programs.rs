//! Seeded programs for a small register machine, planned at zero and held against the dense macros elsewhere.
//!
//! The long ones are too tangled for a table, so they are coloured in the compiled engine too.

use crate::harness::{assert_agrees, point};
use autodiff_runtime::prelude::*;

#[autodiff]
mod machine {
    /// Each step is an operation, the register that it writes and the two that it reads.
    pub fn run(x: &[f64], steps: &[[usize; 4]]) -> Vec<f64> {
        let mut registers = x.to_vec();
        for &[operation, to, a, b] in steps {
            let (a, b) = (registers[a], registers[b]);
            match operation {
                0 => registers[to] += 0.5 * (a - b),
                1 => registers[to] = (a * b).sin(),
                2 => registers[to] = a / (2.0 + b * b),
                3 => registers[to] = a.max(0.9 * b + 0.01),
                4 => registers[to] = a,
                5 => registers[to] = 0.3,
                6 => registers[to] = 0.5 * (registers[to] + a.tanh()),
                _ => {
                    if a > 0.0 {
                        registers[to] = (a + 1.0).ln() * b.cos();
                    }
                }
            }
        }
        registers
    }

    pub fn weighted(values: &[f64], weights: &[f64]) -> f64 {
        values
            .iter()
            .zip(weights)
            .map(|(value, weight)| value * weight)
            .sum()
    }
}

/// A size, and steps whose registers are near each other, all over, or have a hub that gives a dense row or column.
fn program(seed: usize, operations: usize) -> (usize, Vec<[usize; 4]>) {
    let mut state = seed as u64;
    let mut below = |limit: usize| {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    let size = [1, 3, 12, 45][below(4)];
    let (count, reach, hub) = (
        size * [1, 2, 12][below(3)],
        [2, 4, size][below(3)],
        below(5),
    );
    let step = |_| {
        let near = below(size);
        let mut step = [(); 4].map(|()| (near + below(reach)) % size);
        step[0] = below(operations);
        if (1..=2).contains(&hub) && below(2) == 0 {
            (step[0], step[hub]) = (6, 0);
        }
        step
    };
    (size, (0..count).map(step).collect())
}

#[test]
fn both_engines_agree_with_the_dense_macros() {
    for seed in 0..60 {
        // A recording sees one arm of a branch, so the last operation is for the compiled engine alone.
        let is_lifted = seed % 2 == 0;
        let (size, steps) = program(seed, if is_lifted { 7 } else { 8 });
        let (steps, zeros) = (&steps[..], vec![0.0; size]);
        let (jacobian, hessian) = match is_lifted {
            false => (
                sparse_jacobian!(|x: &[f64]| machine::run(x, steps), &zeros),
                sparse_hessian!(|x: &[f64]| machine::run(x, steps), &zeros),
            ),
            true => (
                sparse_jacobian!(|x: &[f64]| machine::run(x, steps), &zeros, engine = lifted),
                sparse_hessian!(|x: &[f64]| machine::run(x, steps), &zeros, engine = lifted),
            ),
        };
        for trial in 0..2 {
            let (x, mut weights) = (point(seed + trial, size), point(seed + 7, size));
            weights[0] *= trial as f64;
            let mut values = vec![f64::NAN; jacobian.pattern().len()];
            jacobian.evaluate(&x, &mut values).unwrap();
            let dense = jacobian!(|x: &[f64]| machine::run(x, steps), &x).1;
            assert_agrees(jacobian.pattern(), &values, &dense, false);

            let mut values = vec![f64::NAN; hessian.pattern().len()];
            hessian.evaluate(&x, &weights, &mut values).unwrap();
            let dense = hessian!(
                |x: &[f64]| machine::weighted(&machine::run(x, steps), &weights),
                &x
            )
            .2;
            assert_agrees(hessian.pattern(), &values, &dense, true);
        }
    }
}
