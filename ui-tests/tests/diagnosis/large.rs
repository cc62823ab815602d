//! A large Jacobian is checked along directions, and a failure is still traced to one entry.

use crate::{marked, says};
use autodiff_runtime::prelude::*;
use std::cell::Cell;

fn wavy(count: usize) -> Vec<f64> {
    Vec::from_iter((0..count).map(|at| 1.5 + (at as f64).sin()))
}

thread_local!(static RUNS: Cell<usize> = const { Cell::new(0) });

fn count_run() {
    RUNS.set(RUNS.get() + 1);
}

#[autodiff(Reverse, wrt(x))]
fn energy(x: &[f64]) -> f64 {
    count_run();
    let mut sum = 0.0;
    for x in x {
        let counts = *x != 3.0; // skip
        sum += if counts { (x - 3.0) * x.sqrt() } else { 0.0 }; // root
    }
    sum
}

#[test]
fn one_input_among_many_in_few_runs() {
    let (mut x, mut shadow) = (wavy(20_000), vec![0.0; 20_000]);
    check_derivative!(d_energy(&x, &mut shadow, 1.0)).unwrap();
    assert!(RUNS.get() < 100);
    x[12_345] = 3.0;
    says(
        check_derivative!(d_energy(&x, &mut shadow, 1.0)),
        &["`x[12345]`", &marked!("skip")],
    );
    (x[12_345], x[777]) = (1.0, 0.0);
    says(
        check_derivative!(d_energy(&x, &mut shadow, 1.0)),
        &["`x[777]`", &marked!("root")],
    );
    assert!(RUNS.get() < 400);
}

#[autodiff(Reverse, wrt(x, y), name = smooth_rev, width = 2)]
#[autodiff(Forward, wrt(x, y), name = smooth_fwd)]
fn smooth(x: &[f32], y: &mut [f32], flawed: usize) {
    for i in 1..x.len() {
        let neighbour = if i == flawed {
            detach(x[i - 1])
        } else {
            x[i - 1]
        };
        y[i] = x[i] * neighbour * if i % 2 == 0 { 1e6 } else { 1.0 };
    }
}

#[test]
fn one_output_among_many_of_other_sizes_in_both_modes() {
    let x = Vec::from_iter(wavy(300).into_iter().map(|it| it as f32));
    let [mut dx, mut ex, mut y, mut dy, mut ey] = [(); 5].map(|()| vec![0.0; x.len()]);
    for flawed in [0, 201] {
        let reverse = check_derivative!(smooth_rev(
            &x, &mut dx, &mut ex, &mut y, &mut dy, &mut ey, flawed
        ));
        for outcome in [
            reverse,
            check_derivative!(smooth_fwd(&x, &dx, &mut y, &mut dy, flawed)),
        ] {
            match flawed {
                0 => outcome.unwrap(),
                _ => drop(says(outcome, &["of `y[201]` by `x[200]`", "`detach`"])),
            }
        }
    }
}

#[test]
fn many_kinks_near_the_point_raise_no_alarm() {
    let ramps = check_derivative!(
        |x: &[f64]| x.iter().map(|x| (x - 1.4).max(0.0)).sum(),
        &wavy(5000)
    );
    ramps.unwrap();
}
