//! The checker names the first value or slope that is not finite and reaches the result.

use crate::{marked, says};
use autodiff_runtime::{Error, implicit, prelude::*, special::xlogy};

#[autodiff]
fn conductivity(k: f64, slope: f64) -> f64 {
    let _discarded = (-k).ln();
    k + (slope * slope).sqrt() // root
}

#[autodiff(Reverse, wrt(k))]
#[autodiff(Forward, wrt(k), name = simulate_along)]
fn simulate(k: f64) -> f64 {
    let mut u = [0.0, k, 0.0];
    for _ in 0..3 {
        let flow = 0.1 * conductivity(k, u[2] - u[0]) * u[1]; // step
        u = [u[0] + flow, u[1] - 2.0 * flow, u[2] + flow];
    }
    u[1]
}

#[test]
fn a_slope_with_its_operands_and_its_callers() {
    let (root, step) = (marked!("root"), marked!("step"));
    let place = format!("at {root}, in `conductivity`\n    called at {step}, in `simulate`");
    let parts = [
        "by `k` it gives NaN",
        "the slope of `sqrt(0.0)` is inf",
        &place,
    ];
    says(check_derivative!(d_simulate(1.0, 1.0)), &parts);
    // A zero tangent wins over the slope.
    check_derivative!(simulate_along(1.0, 1.0)).unwrap();
}

#[autodiff(Reverse, wrt(p))]
fn entropy(p: &[f64]) -> f64 {
    let ignored = (p[0] - 1.0).sqrt().max(0.0);
    let terms = p.iter().map(|p| {
        p * p.ln() // logarithm
    });
    ignored - terms.sum::<f64>()
}

#[test]
fn the_first_value_and_not_the_nan_that_it_leads_to() {
    let outcome = check_derivative!(d_entropy(&[0.5, 0.0, 0.5], &mut [0.0; 3], 1.0));
    assert!(matches!(outcome, Err(Error::NotFinite { input: None, .. })));
    says(
        outcome,
        &[
            "`result` is NaN",
            "`ln(0.0)` is -inf",
            &marked!("logarithm"),
        ],
    );
}

#[autodiff(Reverse, wrt(x))]
#[autodiff(Forward, wrt(x), name = formula_along)]
#[rustfmt::skip]
fn formula(x: &[f64], weight: f64) -> f64 {
    weight * x[0].cbrt()
        + if x[1] > 5.0 { x[1].exp() } else { x[1] * 2.0 }
        + x[2].acos() // arc
        + 1.0 / (1.0 + x[3].exp()) // logistic
}

#[test]
fn the_line_within_a_long_formula() {
    let at = |x: [f64; 4]| {
        let reverse = check_derivative!(d_formula(&x, &mut [0.0; 4], 0.0, 1.0));
        [
            reverse,
            check_derivative!(formula_along(&x, &[0.0; 4], 0.0)),
        ]
    };
    for outcome in at([1.0, 1.0, 1.0, 0.0]) {
        let place = format!("at {}, in", marked!("arc"));
        says(
            outcome,
            &["by `x[2]`", "the slope of `acos(1.0)` is -inf", &place],
        );
    }
    let [_, forward] = at([1.0, 1.0, 0.0, 1000.0]);
    says(
        forward,
        &["by `x[3]`", "`exp(1000.0)` is inf", &marked!("logistic")],
    );
}

#[autodiff(Reverse, wrt(x))]
fn switched_off(x: f64, weight: f64) -> f64 {
    let off = weight * (x - 1.0).sqrt();
    off + (x - 1.0).cbrt() // cube root
}

#[test]
fn a_slope_behind_a_zero_weight_is_not_blamed() {
    says(
        check_derivative!(d_switched_off(1.0, 0.0, 1.0)),
        &["`cbrt(0.0)`", &marked!("cube root")],
    );
}

#[autodiff]
trait Material {
    fn stress(&self, strain: f32) -> f32;
}

#[autodiff]
struct Foam {
    limit: f32,
}

#[autodiff]
impl Material for Foam {
    fn stress(&self, strain: f32) -> f32 {
        match strain > 0.0 {
            true => strain / (self.limit - strain), // pole
            false => strain / self.limit,
        }
    }
}

#[autodiff(Reverse, wrt(strains, stresses))]
fn load(strains: &[f32], stresses: &mut [f32], material: &dyn Material) {
    for (stress, strain) in stresses.iter_mut().zip(strains) {
        *stress = material.stress(*strain); // material
    }
}

#[test]
fn in_an_output_through_a_trait_object() {
    let foam = Foam { limit: 2.0 };
    let outcome = check_derivative!(d_load(
        &[1.0, 2.0],
        &mut [0.0; 2],
        &mut [0.0; 2],
        &mut [0.0; 2],
        &foam
    ));
    let place = format!("at {}, in `Foam::stress`", marked!("pole"));
    says(
        outcome,
        &[
            "`stresses[1]` is inf",
            "`2.0 / 0.0` is inf",
            &place,
            &marked!("material"),
        ],
    );
}

#[autodiff(Reverse, wrt(w))]
fn misfit<T: Material>(w: f32, data: &[f32], material: &T) -> f32 {
    let residual = |y: &f32| material.stress(w) - y; // data
    data.iter().map(residual).sum()
}

#[test]
fn in_the_data_of_a_generic_function() {
    let outcome = check_derivative!(d_misfit(1.0, &[2.0, f32::NAN], &Foam { limit: 2.0 }, 1.0));
    says(
        outcome,
        &[
            "`1.0 - NaN` is given an input or a constant",
            &marked!("data"),
        ],
    );
}

#[autodiff(Reverse, wrt(x))]
fn chaos(mut x: f64) -> f64 {
    for _ in 0..2000 {
        x = 4.0 * x * (1.0 - x); // map
    }
    x
}

#[test]
fn a_derivative_that_overflows_by_degrees() {
    says(
        check_derivative!(d_chaos(0.3, 1.0)),
        &["the derivative grows to", &marked!("map")],
    );
}

#[autodiff]
extern "autodiff" {
    fn length(x: f64) -> f64 {
        x.hypot(0.0)
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn length_rev(x: f64, seed: f64) -> f64 {
        seed * x / x.hypot(0.0)
    }
}

#[autodiff]
fn cube_root(a: f64) -> Result<f64, Error> {
    implicit::root(0.0, &a, |x, a| x * x * x - a) // solver
}

#[autodiff(Forward, wrt(x))]
fn square(x: f64) -> f64 {
    x.sqrt().powi(4) // inner
}

#[test]
fn in_rules_solvers_special_functions_and_inner_derivatives() {
    let rule = check_derivative!(|x: f64| length(x - 1.0), 1.0); // rule
    says(rule, &["the slope of `length` is NaN", &marked!("rule")]);
    let special = check_derivative!(|x: f64| xlogy(x, 0.0), 0.0);
    says(special, &["the slope of `xlogy(0.0, 0.0)` is -inf"]);
    says(
        check_derivative!(|a: f64| cube_root(a), 0.0),
        &["inside a call at", &marked!("solver")],
    );
    let inner = check_derivative!(|x: f64| d_square(x, 1.0).1, 0.0);
    says(inner, &[&marked!("inner"), "in `square`", "in the closure"]);
}
