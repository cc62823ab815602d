//! The less common methods of slices and vectors, and the less common elements.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;
use ui_tests::note;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn interval(x: &[f64]) -> f64 {
    let knots = [-1.0, 0.0, 0.5, 1.0, 2.0];
    let index = knots.partition_point(|&knot| note(knot) < x[0] + 0.25);
    x[index] * x[knots[..0].partition_point(|&knot| knot < x[1])]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn rearranged(x: &[f64]) -> f64 {
    let mut list = x.to_vec();
    list.rotate_left(2);
    list.copy_within(0..3, 1);
    list[1..].rotate_right(1);
    list.retain(|v| *v > 0.0);
    list.iter()
        .enumerate()
        .map(|(at, v)| (v * at as f64).sin())
        .sum()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn first_layer_reads_the_input(x: &[f64]) -> f64 {
    let mut hidden = vec![0.0; 0];
    for layer in 0..x.len() / 2 {
        let input: &[f64] = if layer == 0 { x } else { &hidden };
        let next: Vec<f64> = input.windows(2).map(|w| (w[0] * w[1]).tanh()).collect();
        hidden = next;
    }
    hidden.iter().sum()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn one_of_three_lists(x: &[f64]) -> f64 {
    let mut lists = (x[..4].to_vec(), vec![x[4] * x[5], 2.0], vec![x[1]; 3]);
    lists.0[1] *= x[2];
    let mut sum = 0.0;
    for v in x {
        let list = if *v > 1.0 {
            &lists.0
        } else if *v > 0.0 {
            &lists.1
        } else {
            &lists.2
        };
        let copy = list.clone();
        sum += list[list.len() - 1] * list.get(3).unwrap_or(&list[1]);
        lists.1[0] += 1.0;
        sum += copy[0].sin();
    }
    sum
}

const ROWS: [&[f64]; 2] = [&[1.0], &[2.0, 3.0]];

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn ragged_tables(x: &[f64]) -> f64 {
    let local: [&[f64]; 2] = [&[1.0], &[2.0, 4.0]];
    let mut sum = 0.0;
    for row in ROWS {
        sum += row[0] * x[row.len()] * local[1][1];
    }
    sum
}

#[autodiff]
mod units {
    use std::marker::PhantomData;

    #[derive(Clone, Copy)]
    struct Quantity<Unit>(f64, PhantomData<Unit>);

    impl<Unit> Quantity<Unit> {
        fn new(value: f64) -> Self {
            Quantity(value, PhantomData)
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let mut lengths = vec![Quantity::<u8>::new(x[0]); 2];
        lengths[1].0 *= x[1];
        let y = lengths[0].0 * lengths[1].0;
        assert!(y < 1e9, "{y:+.3e}");
        y
    }
}

#[autodiff]
fn norm(list: impl AsRef<[f64]>) -> f64 {
    list.as_ref().iter().map(|v| v * v).sum()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn converted(x: &[f64]) -> f64 {
    norm(x) * norm(<[f64; 2]>::try_from(&x[1..3]).unwrap())
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn lent_by_a_branch(x: &[f64]) -> f64 {
    let mut total = 0.0_f64;
    for (i, &v) in x.iter().enumerate() {
        let weights: &[f64] = if v > 1.0 {
            &[v, total, 0.5]
        } else if v > 0.0 {
            &[v * v, total.sin()]
        } else {
            &[0.25, 0.75]
        };
        total += weights[i % 2] * weights[weights.len() - 1];
    }
    total
}

ui_tests::cases! {
    lent_by_a_branch by d_lent_by_a_branch,
    converted by d_converted,
    interval by d_interval,
    rearranged by d_rearranged,
    first_layer_reads_the_input by d_first_layer_reads_the_input,
    one_of_three_lists by d_one_of_three_lists,
    ragged_tables by d_ragged_tables,
    units in units,
}
