//! Code that the passes move or copy, where the primal might not have run it.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn a_guarded_shift(x: &[f64]) -> f64 {
    let (level, mut sum) = (x.len() - 6, 0.0);
    for v in x {
        sum += v * v;
        if level > 0 {
            sum += v * ((1usize << (level - 1)) + (64usize >> (level - 1))) as f64;
        }
    }
    sum
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn a_guarded_negation(x: &[f64]) -> f64 {
    let (offset, mut sum) = (i32::MIN + (x.len() - 6) as i32, 0.0);
    for v in x {
        sum += v * v;
        if offset > i32::MIN {
            sum += v * f64::from(-offset);
        }
    }
    sum
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn a_list_in_a_loop_that_never_runs(x: &[f64]) -> f64 {
    let (rounds, mut list) = (x.len() - 6, x.to_vec());
    for round in 0..rounds {
        list = vec![x[round] * list[0]; rounds - 1];
    }
    list[0] * list[1]
}

/// The products are written twice, and the variable that they declare outlives both copies.
#[autodiff(Forward, wrt(x), engine = compiled)]
fn overwritten_after_many_products(x: f64, rounds: usize) -> f64 {
    let mut base = x;
    if rounds > 1 {
        base *= x;
    }
    let mut power = base;
    for _ in 0..15 {
        power *= base;
    }
    for _ in 0..rounds {
        power += power;
        base = power;
    }
    power
}

/// It is 4x³² for two rounds.
#[test]
fn a_variable_that_is_only_written_after_a_run_of_products() {
    assert_eq!(
        d_overwritten_after_many_products(-1.0, 1.0, 2),
        (4.0, -128.0)
    );
}

ui_tests::cases! {
    a_guarded_shift by d_a_guarded_shift,
    a_guarded_negation by d_a_guarded_negation,
    a_list_in_a_loop_that_never_runs by d_a_list_in_a_loop_that_never_runs,
}

#[autodiff]
mod cleared_shadow {
    /// The shadow of `row` must be clear when the next pass declares it again.
    #[autodiff(Reverse, wrt(y), engine = compiled)]
    fn linear(y: &[f64], passes: usize, stride: usize) -> f64 {
        let mut total = 0.0;
        for _ in 0..passes {
            let mut row: Vec<f64> = y.iter().map(|_| (4 / stride) as f64).collect();
            for i in 0..row.len() - 1 {
                row[i] = row[i + 1] * y.iter().sum::<f64>();
            }
            total += row[1];
        }
        total
    }

    #[autodiff(Forward, Duplicated, Duplicated, Const, Const, engine = compiled)]
    pub fn gradient(y: &[f64], out: &mut [f64], passes: usize, stride: usize) {
        d_linear(y, out, passes, stride, 1.0);
    }
}

#[test]
fn a_gradient_inside_a_derivative_still_clears_its_shadows() {
    let (mut slopes, mut curvatures) = ([0.0; 4], [0.0; 4]);
    let y = [1.0, 2.0, 3.0, 4.0];
    cleared_shadow::d_gradient(&y, &[1.0; 4], &mut slopes, &mut curvatures, 3, 2);
    assert_eq!((slopes, curvatures), ([6.0; 4], [0.0; 4]));
}
