//! Where a finite derivative disagrees with differences, the checker names what may hide a slope.

use crate::{marked, says};
use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(w))]
fn sparse_dot(w: &[f64], x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for (w, x) in w.iter().zip(x) {
        let counts = *w != 0.0; // skip
        if *x != 5.0 || counts {
            sum += w * x;
        }
    }
    sum
}

#[test]
fn an_exact_tie_of_the_input_at_fault() {
    let outcome = check_derivative!(d_sparse_dot(&[0.0, 0.0], &mut [0.0; 2], &[3.0, 5.0], 1.0));
    let message = says(
        outcome,
        &["by `w[1]`", "`0.0 != 0.0` ties exactly", &marked!("skip")],
    );
    assert!(
        !message.contains("5.0 != 5.0") && !message.contains("implicit"),
        "{message}"
    );
}

#[autodiff(Forward, wrt(x))]
fn kinks(x: f64, table: &[f64]) -> f64 {
    let ramp = (x - 0.25).max(0.0); // ramp
    let cell = x as usize; // cell
    ramp + table[cell] + (x - cell as f64) * (table[cell + 1] - table[cell])
}

#[test]
fn kinks_and_steps() {
    let at = |x: f64| check_derivative!(d_kinks(x, 1.0, &[0.0, 1.0, 4.0]));
    at(0.5).unwrap();
    says(
        at(0.25),
        &["`max(0.0, 0.0)` ties exactly", &marked!("ramp")],
    );
    says(at(1.0), &["`1.0 as _` ties exactly", &marked!("cell")]);
    says(at(0.25 + 1e-12), &["nearly ties", &marked!("ramp")]);
}

#[autodiff(Reverse, wrt(a))]
fn bisect(a: f64, brackets_by_a: bool) -> f64 {
    let (mut low, mut high) = (0.0, if brackets_by_a { a } else { 10.0 });
    for _ in 0..60 {
        let middle = 0.5 * (low + high);
        let is_short = middle * middle < a; // bisection
        (low, high) = if is_short {
            (middle, high)
        } else {
            (low, middle)
        };
    }
    low
}

#[test]
fn a_result_that_only_comparisons_decide() {
    let parts = [
        "`result` depends on `a` only through comparisons",
        "implicit",
        &marked!("bisection"),
    ];
    says(check_derivative!(d_bisect(2.0, false, 1.0)), &parts);
    let parts = ["through a search", "implicit", &marked!("bisection")];
    says(check_derivative!(d_bisect(2.0, true, 1.0)), &parts);
}

#[autodiff]
extern "autodiff" {
    fn cube(x: f64) -> f64 {
        x * x * x
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn cube_rev(x: f64, seed: f64) -> f64 {
        2.0 * x * x * seed
    }
}

#[autodiff(Reverse, wrt(x))]
fn suspects(x: &[f64]) -> f64 {
    let frozen = detach(x[0]); // detach
    frozen * x[0] + cube(x[1]) // rule
}

#[test]
fn detach_and_rules_for_the_input_at_fault() {
    let at = |x: [f64; 2]| check_derivative!(d_suspects(&x, &mut [0.0; 2], 1.0));
    let detached = says(at([2.0, 0.0]), &["`detach`", "`x[0]`", &marked!("detach")]);
    let ruled = says(
        at([0.0, 2.0]),
        &["the rule of `cube`", "check_rule!", &marked!("rule")],
    );
    assert!(!detached.contains("cube") && !ruled.contains("detach"));
}

#[test]
fn a_point_at_the_edge_of_the_domain() {
    says(
        check_derivative!(|x: f64| x.powf(1.5), 0.0),
        &["not finite on both sides of `x`"],
    );
}
