//! `gradient!` and its kin on code without any mark.
use autodiff_runtime::prelude::*;

mod physics {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Spring {
        pub stiffness: f64,
        pub rest: f64,
    }

    fn square(x: f64) -> f64 {
        x * x
    }

    impl Spring {
        pub fn energy(&self, x: &[f64]) -> f64 {
            self.stiffness * square(x[1] - x[0] - self.rest)
        }
    }

    pub fn forces(spring: &Spring, x: &[f64]) -> Vec<f64> {
        x.windows(2).map(|pair| spring.energy(pair)).collect()
    }
}

use physics::{Spring, forces};

#[test]
fn a_method_of_a_captured_value() {
    let spring = Spring {
        stiffness: 2.0,
        rest: 1.0,
    };
    assert_eq!(
        gradient!(|x: &[f64]| spring.energy(x), &[0.0, 4.0]),
        (18.0, vec![-12.0, 12.0])
    );
    let (.., hessian) = hessian!(|x: &[f64]| spring.energy(x), &[0.0, 4.0]);
    assert_eq!(hessian.as_slice(), [4.0, -4.0, -4.0, 4.0]);
    let recording = record!(|x: &[f64]| spring.energy(x), &[0.0, 4.0]);
    assert_eq!(recording.gradient(), [-12.0, 12.0]);
    check_derivative!(|x: &[f64]| spring.energy(x), &[0.0, 4.0]).unwrap();
}

#[test]
fn dense_and_sparse_jacobians() {
    let (spring, x) = (
        &Spring {
            stiffness: 2.0,
            rest: 1.0,
        },
        [0.0, 4.0, 6.0],
    );
    let (_, dense) = jacobian!(|x: &[f64]| forces(spring, x), &x);
    assert_eq!(dense.as_slice(), [-12.0, 12.0, 0.0, 0.0, -4.0, 4.0]);
    let (plan, mut values) = (
        sparse_jacobian!(|x: &[f64]| physics::forces(spring, x), &x),
        [0.0; 4],
    );
    plan.evaluate(&x, &mut values).unwrap();
    assert_eq!(values, [-12.0, 12.0, -4.0, 4.0]);
}

#[test]
fn a_point_of_an_unmarked_type() {
    let spring = |stiffness, rest| Spring { stiffness, rest };
    let got = gradient!(
        |spring: &Spring| spring.energy(&[0.0, 4.0]),
        &spring(2.0, 1.0)
    );
    assert_eq!(got, (18.0, spring(9.0, -12.0)));
}

#[test]
fn functions_beside_the_call() {
    const POWER: i32 = 3;
    fn cube(x: f64) -> f64 {
        x.powi(POWER)
    }
    assert_eq!(gradient!(|x: f64| cube(x), 2.0), (8.0, 12.0));
    assert_eq!(record!(|x: f64| cube(x), 2.0).hvp(&1.0), Ok(12.0));
}

struct Fit {
    spring: Spring,
}

impl Fit {
    fn slopes(&self, x: &[f64]) -> Vec<f64> {
        gradient!(|x: &[f64]| self.spring.energy(x), x).1
    }

    fn recorded(&self, x: &[f64]) -> Vec<f64> {
        record!(
            |x: &[f64]| self.spring.energy(x) + forces(&self.spring, x)[0],
            x
        )
        .gradient()
    }
}

#[test]
fn a_field_of_self() {
    let fit = Fit {
        spring: Spring {
            stiffness: 2.0,
            rest: 1.0,
        },
    };
    assert_eq!(fit.slopes(&[0.0, 4.0]), [-12.0, 12.0]);
    assert_eq!(fit.recorded(&[0.0, 4.0]), [-24.0, 24.0]);
}

#[test]
fn a_capture_whose_type_is_not_written() {
    let springs = Vec::from_iter([1.0, 2.0].map(|stiffness| Spring {
        stiffness,
        rest: 1.0,
    }));
    for (spring, want) in springs.iter().zip([6.0, 12.0]) {
        assert_eq!(
            record!(|x: &[f64]| spring.energy(x), &[0.0, 4.0]).gradient()[1],
            want
        );
        assert_eq!(
            jacobian!(|x: &[f64]| forces(spring, x), &[0.0, 4.0]).1[(0, 1)],
            want
        );
    }
}
