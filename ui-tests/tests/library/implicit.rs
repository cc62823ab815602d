use crate::modes::near;
use autodiff_runtime::Error;
use autodiff_runtime::implicit::{fixed_point, root};
use autodiff_runtime::prelude::*;

/// The gradient and Hessian of `a^p b^q`.
pub fn monomial([a, b]: [f64; 2], [p, q]: [f64; 2]) -> ([f64; 2], [[f64; 2]; 2]) {
    let y = a.powf(p) * b.powf(q);
    let mixed = y * p * q / (a * b);
    let hessian = [
        [y * p * (p - 1.0) / (a * a), mixed],
        [mixed, y * q * (q - 1.0) / (b * b)],
    ];
    ([y * p / a, y * q / b], hessian)
}

/// Each case solves for a monomial in `x`, with these powers.
macro_rules! monomials {
    ($($name:ident = $powers:expr, { $($items:tt)* })*) => {$(
        mod $name {
            use super::*;

            autodiff_runtime::autodiff! { $($items)* }

            every_mode!();

            #[test]
            fn has_the_derivatives_of_its_closed_form() {
                for x in [[2.0, 3.0], [0.7, 0.4]] {
                    let (gradient, hessian) = monomial(x, $powers);
                    check(x, gradient, hessian, 1e-13);
                }
            }
        }
    )*};
}

monomials! {
    scalar_root = [1.0 / 3.0, -1.0 / 3.0], {
        fn f(x: &[f64]) -> f64 {
            root(x[0], x, |y, x| x[1] * y.powi(3) - x[0]).unwrap()
        }
    }

    vector_root = [0.5, -0.5], {
        fn f(x: &[f64]) -> f64 {
            let equations = |y: &Vec<f64>, (a, b): &(f64, f64)| vec![y[1] / y[0] - b, y[0] * y[1] - a];
            root(vec![1.0, 1.0], &(x[0], x[1]), equations).unwrap()[0]
        }
    }

    struct_root = [0.5, 0.5], {
        #[derive(Clone)]
        struct Sides {
            long: f64,
            short: f64,
        }

        struct Rectangle {
            area: f64,
            aspect: f64,
        }

        fn misfit(sides: &Sides, wanted: &Rectangle) -> Sides {
            Sides {
                long: sides.long * sides.short - wanted.area,
                short: sides.long - wanted.aspect * sides.short,
            }
        }

        fn f(x: &[f64]) -> f64 {
            let wanted = Rectangle { area: x[0], aspect: x[1] };
            root(Sides { long: 1.0, short: 1.0 }, &wanted, misfit).unwrap().long
        }
    }

    scalar_fixed_point = [0.5, 0.5], {
        fn f(x: &[f64]) -> f64 {
            let half = 0.5;
            fixed_point(1.0, &(x[0] * x[1]), |y, square| half * (y + square / y)).unwrap()
        }
    }

    array_fixed_point = [4.0 / 3.0, 2.0 / 3.0], {
        fn f(x: &[f64]) -> f64 {
            fixed_point([1.0_f64; 2], x, |y, x| [x[0] * y[1].sqrt(), x[1] * y[0].sqrt()]).unwrap()[0]
        }
    }

    root_of_a_root = [0.25, 0.5], {
        fn f(x: &[f64]) -> f64 {
            root(1.0, x, |y, x| y * y - x[1] * root(1.0, &x[0], |z, a| z * z - a).unwrap()).unwrap()
        }
    }
}

autodiff_runtime::autodiff! {
    /// The guess is the answer, so differentiating the iterations would give zero.
    #[autodiff(Reverse, wrt(a))]
    fn solved_elsewhere(a: f64) -> f64 {
        root(detach(a).sqrt(), &a, |x, a| x * x - a).unwrap()
    }

    #[autodiff(Forward, wrt(a))]
    fn first(a: f64) -> f64 {
        d_solved_elsewhere(a, 1.0).1
    }

    #[autodiff(Forward, wrt(a))]
    fn second(a: f64) -> f64 {
        d_first(a, 1.0).1
    }

    #[autodiff(Forward, wrt(a), name = captures_forward)]
    #[autodiff(Reverse, wrt(a), name = captures_reverse)]
    fn captures(a: f64) -> f64 {
        root(1.0, &(), |x, _| x * x - a).unwrap()
    }

    #[autodiff(Reverse, wrt(a))]
    fn single(a: f32) -> f32 {
        root(1.0_f32, &a, |x, a| x * x - a).unwrap()
    }
}

#[test]
fn a_solution_from_elsewhere_gets_every_order() {
    assert_eq!(d_solved_elsewhere(4.0, 1.0), (2.0, 0.25));
    assert_eq!(d_second(4.0, 1.0), (-1.0 / 32.0, 3.0 / 256.0));
}

#[test]
fn a_recorded_derivative_gets_two_more_orders() {
    let recording = record!(|a: f64| d_solved_elsewhere(a, 1.0).1, 4.0);
    assert_eq!(recording.gradient(), -1.0 / 32.0);
    assert_eq!(recording.hvp(&1.0), Ok(3.0 / 256.0));
}

#[test]
fn single_precision_converges() {
    let (x, slope) = d_single(2.0, 1.0);
    near("root", x.into(), 2.0_f64.sqrt(), 2e-7);
    near("slope", slope.into(), 0.125_f64.sqrt(), 2e-7);
}

#[test]
#[should_panic(expected = "the closure given to `root` captures an active value")]
fn a_captured_variable_is_refused_forward() {
    captures_forward(2.0, 1.0);
}

#[test]
#[should_panic(expected = "the closure given to `root` captures an active value")]
fn a_captured_variable_is_refused_in_reverse() {
    captures_reverse(2.0, 1.0);
}

#[test]
#[should_panic(expected = "returns 1 numbers for 2 unknowns")]
fn too_few_equations_are_refused() {
    let _ = root(vec![1.0, 2.0], &(), |x, _| vec![x[0]]);
}

#[test]
fn roots_are_found_at_every_scale() {
    let solve = |guess: f64, f: fn(f64) -> f64| root(guess, &(), |&x, _| f(x)).unwrap();
    near(
        "tiny",
        solve(1.0, |x| x.ln() + 50.0),
        (-50.0_f64).exp(),
        1e-13,
    );
    near("huge", solve(1.0, |x| x.ln() - 50.0), 50.0_f64.exp(), 1e-13);
    near(
        "steep",
        solve(100.0, |x| x.exp() - 2.0),
        2.0_f64.ln(),
        1e-15,
    );
    near("flat", solve(20.0, |x| (x - 1.0).atan()), 1.0, 1e-15);
    near("from zero", solve(0.0, |x| x * x * x - 8.0), 2.0, 1e-15);
    near("double", solve(3.0, |x| (x - 1.0).powi(2)), 1.0, 1e-7);
    assert!(solve(1.0, |x| x.exp() - 1.0).abs() < 1e-15);
    assert!(solve(1.0, f64::sin).abs() < 1e-15);
    let mixed = |&[x, y]: &[f64; 2], _: &()| [1e12 * (x * x - 2.0), (x + y).exp() - x.exp()];
    let [x, y] = root([1.0, 1.0], &(), mixed).unwrap();
    assert!((x - 2.0_f64.sqrt()).abs() < 1e-15 && y.abs() < 1e-14);
}

#[test]
fn a_large_unknown_does_not_hide_a_small_one() {
    let solve = |guess: f64, f: fn(f64) -> f64| {
        root([1e5, guess], &(), |&[a, b], _| [a - 1e5, f(b)]).map(|[_, b]| b)
    };
    let logarithm = solve(1e-4, |b| (1e6 * b).ln());
    near("logarithm", logarithm.unwrap(), 1e-6, 1e-13);
    let flat = solve(1e-5, |b| (1e6 * b - 0.5).atan());
    near("flat", flat.unwrap(), 5e-7, 1e-13);
    assert!(solve(1e-4, |b| b * b + 1e-8).is_err());
}

#[test]
fn unknowns_that_are_zero_at_the_root_are_found() {
    for (size, bend) in (2..7).flat_map(|size| [(size, 0.0), (size, 1.0)]) {
        let solution = Vec::from_iter((0..size).map(|i| (i % 2) as f64));
        let equations = |x: &Vec<f64>, _: &()| {
            let error = |j: usize| x[j] - solution[j];
            let hilbert = |i: usize| {
                (0..size)
                    .map(|j| error(j) / (i + j + 1) as f64)
                    .sum::<f64>()
            };
            Vec::from_iter((0..size).map(|i| hilbert(i) + bend * (error(i).exp() - 1.0)))
        };
        let found = root(vec![0.3; size], &(), equations).unwrap();
        assert!(
            found
                .iter()
                .zip(&solution)
                .all(|(x, y)| (x - y).abs() < 1e-8)
        );
    }
}

#[test]
fn slow_and_spiralling_maps_converge() {
    near(
        "slow",
        fixed_point(0.0, &(), |x, _| 0.999 * x + 0.001).unwrap(),
        1.0,
        1e-12,
    );
    assert!(fixed_point(1.0_f64, &(), |x, _| 0.9 * x).unwrap().abs() < 1e-30);
    let spiral = |&[x, y]: &[f64; 2], _: &()| [0.7 * (x - y) + 1.0, 0.7 * (x + y) - 0.4];
    for x in fixed_point([0.0; 2], &(), spiral).unwrap() {
        near("spiral", x, 1.0, 1e-12);
    }
}

#[test]
fn no_solution_is_an_error() {
    let functions: [fn(f64) -> f64; 4] = [
        |x| x * x + 1.0,
        |x| x + x.signum(),
        |x| (-x * x).ln(),
        |_| 1.0,
    ];
    for f in functions {
        let found = root(0.7, &(), |&x, _| f(x - 3.0));
        assert!(
            matches!(found, Err(Error::NotConverged { .. })),
            "{found:?}"
        );
    }
    assert!(fixed_point(1.0, &(), |x, _| 2.0 * x).is_err());
    assert!(fixed_point(1.0, &(), |x: &f64, _| -x).is_err());
}
