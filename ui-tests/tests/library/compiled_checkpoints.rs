//! Checkpointed loops.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn scalars_and_an_index(x: &[f64]) -> f64 {
    let dt = 0.01;
    let (a, b) = autodiff_runtime::checkpoint((x[0], x[1]), x, 47, move |(a, b), p, i| {
        *b -= dt * p[2 + i % 3] * a.sin();
        *a += dt * *b;
    });
    a * b
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn a_growing_state(x: &[f64]) -> f64 {
    let start = (x[..2].to_vec(), 0.0);
    let (list, total) =
        autodiff_runtime::checkpoint(start, &(x[3], x[4]), 20, |(list, total), (a, b), i| {
            let last = list[list.len() - 1];
            if i % 3 == 0 {
                list.push((last * a + list[0]).sin());
            } else {
                list[0] *= b.cos();
            }
            *total += last * last;
        });
    total + list[4]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn parameters_changed_afterwards(x: &[f64]) -> f64 {
    let mut p = [x[0], x[1]];
    let mut y = x[2];
    for round in 0..x.len() / 2 {
        y = autodiff_runtime::checkpoint(y, &p, 5 * round, |y, p, _| *y = (*y * p[0]).sin() + p[1]);
        p[round % 2] *= y;
    }
    y * p[0]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn nested_checkpoints(x: &[f64]) -> f64 {
    autodiff_runtime::checkpoint(x.to_vec(), x, 5, |u, x, _| {
        let scratch = u.clone();
        for i in 0..6 {
            u[i] = autodiff_runtime::checkpoint(scratch[(i + 1) % 6], &x[i], 7, |v, k, _| {
                *v += 0.05 * (k * *v).cos()
            });
        }
    })[2]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn a_step_that_asserts(x: &[f64]) -> f64 {
    autodiff_runtime::checkpoint(x[0], x, 10, |y, x, i| {
        assert!(y.is_finite(), "step {i} gave {y}");
        *y = (*y * x[1]).tanh() + x[2];
    })
}

ui_tests::cases! {
    scalars_and_an_index by d_scalars_and_an_index,
    a_growing_state by d_a_growing_state,
    parameters_changed_afterwards by d_parameters_changed_afterwards,
    nested_checkpoints by d_nested_checkpoints,
    a_step_that_asserts by d_a_step_that_asserts,
}
