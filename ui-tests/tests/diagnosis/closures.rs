//! `check_derivative!` takes a closure and a point, as `gradient!` does.

use crate::{marked, says};
use autodiff_runtime::prelude::*;

#[autodiff]
struct Line {
    slope: f64,
    offset: f64,
}

#[autodiff]
fn density(x: f64) -> Result<f64, Box<dyn std::error::Error>> {
    if x > 0.0 {
        Ok(x.ln())
    } else {
        Err("not positive".into())
    }
}

#[test]
fn right_gradients_pass() {
    let (data, mut runs) = (vec![1.0, 4.0], 0);
    let line = Line {
        slope: 2.0,
        offset: 1.0,
    };
    check_derivative!(
        move |it: &Line| (it.slope * data[1] + it.offset).sin(),
        &line
    )
    .unwrap();
    check_derivative!(|(a, b): (f32, f32)| a * b.exp(), (2.0, 0.5)).unwrap();
    check_derivative!(|x: Vec<f64>| x.iter().product(), data.clone()).unwrap();
    check_derivative!(|x: f64| density(x), 2.0).unwrap();
    let counted = check_derivative!(
        |x: f64| {
            runs += 1;
            x * x
        },
        3.0
    );
    assert!(counted.is_ok() && runs > 1);
}

#[test]
fn a_failure_names_the_closures_own_line() {
    let outcome = check_derivative!(|v: &[f64]| v[0] + v[1].sqrt(), &[1.0, 0.0]); // closure
    let place = format!("at {}, in the closure", marked!("closure"));
    says(outcome, &["by `v[1]`", "`sqrt(0.0)`", &place]);
}

#[test]
fn a_point_without_a_value_is_no_pass() {
    says(
        check_derivative!(|x: f64| density(x), -2.0),
        &["an `Err` or a `None`"],
    );
}
