//! `jacobian!` and `hessian!` run compiled code once for each four columns, and each call in it once in all.

use autodiff_runtime::prelude::*;
use std::cell::Cell;

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

fn count() {
    CALLS.set(CALLS.get() + 1);
}

#[autodiff]
extern "autodiff" {
    fn product(a: f64, b: f64) -> f64 {
        count();
        a * b
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active, Active)]
    fn product_rev(a: f64, b: f64, seed: f64) -> (f64, f64) {
        (seed * b, seed * a)
    }
}

#[autodiff]
extern "autodiff" {
    fn square_all(x: &mut [f64], weights: &[f64]) {
        count();
        x.iter_mut()
            .zip(weights)
            .for_each(|(x, w)| *x = *x * *x * w);
    }

    #[autodiff(Forward, Duplicated, Const)]
    fn square_all_fwd(x: &mut [f64], dx: &mut [f64], weights: &[f64]) {
        (0..x.len()).for_each(|i| dx[i] *= 2.0 * x[i] * weights[i]);
    }
}

#[autodiff]
extern "autodiff" {
    #[autodiff]
    fn cube(x: f64) -> f64 {
        count();
        x * x * x
    }

    #[autodiff]
    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn cube_rev(x: f64, seed: f64) -> f64 {
        3.0 * x * x * seed
    }
}

autodiff_runtime::autodiff! {
    fn pure_square(x: f64) -> f64 {
        std::collections::BinaryHeap::from([1]).len() as f64 * std::collections::VecDeque::from([x]).into_iter().rev().cycle().take(2).product::<f64>()
    }

    fn counted_pair(x: f64, y: f64) -> [f64; 2] {
        count();
        let x = std::collections::LinkedList::from([x]).pop_front().unwrap();
        [x * y, x * x]
    }
}

fn point(size: usize) -> Vec<f64> {
    CALLS.set(0);
    Vec::from_iter((1..=size).map(|it| it as f64))
}

#[test]
fn a_rule_runs_once_under_a_jacobian() {
    for size in [2, 4, 11, 200] {
        let x = point(size);
        let (y, j) = jacobian!(
            |x: &[f64]| x
                .windows(2)
                .map(|w| product(w[0], w[1]) + product(2.0, 3.0))
                .collect::<Vec<f64>>(),
            &x
        );
        assert_eq!(CALLS.get(), 2 * (size - 1));
        for i in 0..size - 1 {
            let mut row = vec![0.0; size];
            (row[i], row[i + 1]) = (x[i + 1], x[i]);
            assert_eq!((y[i], j.row(i)), (x[i] * x[i + 1] + 6.0, &row[..]));
        }
    }
}

#[test]
fn only_the_rule_says_the_type_of_the_result() {
    let (_, j) = jacobian!(|x: &[f64]| [product(x[0], x[1])], &point(2));
    assert_eq!((CALLS.get(), j.row(0)), (1, &[2.0, 1.0][..]));
}

#[test]
fn a_rule_writes_its_argument_in_every_run() {
    let (x, weights) = (point(9), vec![3.0; 9]);
    let (y, j) = jacobian!(
        |x: &[f64]| {
            let mut y = x.to_vec();
            square_all(&mut y, &weights);
            y[0] *= y[8];
            y
        },
        &x
    );
    assert_eq!((CALLS.get(), y[0], y[5]), (1, 729.0, 108.0));
    assert_eq!(
        [j[(0, 0)], j[(0, 8)], j[(5, 5)], j[(5, 4)]],
        [1458.0, 162.0, 36.0, 0.0]
    );
}

#[test]
fn a_marked_rule_runs_once_under_a_hessian() {
    let x = point(9);
    let (_, gradient, h) = hessian!(
        |x: &[f64]| x.iter().map(|&it| cube(it)).sum::<f64>() + cube(x[0] * x[8]),
        &x
    );
    assert_eq!((CALLS.get(), gradient[4], gradient[8]), (10, 75.0, 486.0));
    assert_eq!(
        [h[(4, 4)], h[(0, 8)], h[(8, 0)], h[(8, 8)], h[(4, 8)]],
        [30.0, 729.0, 729.0, 108.0, 0.0]
    );
}

#[test]
#[should_panic(expected = "`product`")]
fn an_opaque_rule_has_no_hessian() {
    hessian!(|x: &[f64]| product(x[0], x[1]), &point(2));
}

#[test]
fn a_twin_with_a_side_effect_runs_once() {
    let x = point(6);
    let (_, j) = jacobian!(|x: &[f64]| counted_pair(x[1], x[5]), &x);
    assert_eq!(
        (CALLS.get(), j[(0, 1)], j[(0, 5)], j[(1, 1)]),
        (1, 6.0, 2.0, 4.0)
    );
    let (_, _, h) = hessian!(
        |x: &[f64]| {
            let [a, b] = counted_pair(x[1], x[5]);
            a * b
        },
        &x
    );
    assert_eq!(
        (CALLS.get(), h[(1, 1)], h[(1, 5)], h[(5, 1)], h[(5, 5)]),
        (2, 72.0, 12.0, 12.0, 0.0)
    );
}

#[test]
fn a_pure_twin_is_run_again() {
    let x = point(6);
    let (_, j) = jacobian!(|x: &[f64]| [pure_square(x[5]) * x[0]], &x);
    assert_eq!(j.row(0), [36.0, 0.0, 0.0, 0.0, 0.0, 12.0]);
    let (_, _, h) = hessian!(|x: &[f64]| pure_square(x[5]) * x[0], &x);
    assert_eq!([h[(0, 5)], h[(5, 0)], h[(5, 5)]], [12.0, 12.0, 2.0]);
}

autodiff_runtime::autodiff! {
    fn weighed(weights: &[f64], x: f64) -> f64 {
        count();
        std::collections::LinkedList::from([weights[0] * x]).pop_front().unwrap()
    }

    fn product_of_all(x: &[f64], weights: &[f64]) -> f64 {
        match x.len() {
            1 => weighed(weights, x[0]),
            len => product(product_of_all(&x[..len / 2], weights), product_of_all(&x[len / 2..], weights)),
        }
    }
}

#[test]
fn calls_in_a_recursion_run_once() {
    let (x, weights) = (point(5), [2.0]);
    let (y, j) = jacobian!(|x: &[f64]| [product_of_all(x, &weights)], &x);
    assert_eq!((CALLS.get(), y), (9, [3840.0]));
    assert_eq!(j.row(0), Vec::from_iter(x.iter().map(|x| 3840.0 / x)));
    let (_, gradient) = gradient!(|x: &[f64]| product_of_all(x, &weights), &x);
    assert_eq!((CALLS.get(), &gradient[..]), (18, j.row(0)));
}
