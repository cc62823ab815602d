//! Flags and enums that stay the same throughout a call, and those that only seem to.
use autodiff_runtime::prelude::*;
use std::cell::Cell;

#[autodiff]
mod fit {
    type Real = f64;

    #[derive(Clone, Copy, PartialEq)]
    pub enum Loss {
        Square,
        Huber(f64),
        Power { exponent: i32, scale: Real },
        Band(f64, f64),
    }

    impl Loss {
        fn of(&self, r: f64) -> f64 {
            match self {
                Self::Square => r * r,
                Self::Huber(delta) if r.abs() > *delta => delta * (r.abs() - 0.5 * delta),
                Self::Huber(_) => 0.5 * r * r,
                &Self::Power { exponent, scale } => scale * r.powi(exponent),
                Self::Band(low, ..) => low * r,
            }
        }
    }

    pub enum Weights {
        Equal,
        Listed(Vec<f64>),
    }

    pub struct Options {
        pub loss: Loss,
        pub weights: Weights,
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn by_value(x: &[f64], loss: Loss) -> f64 {
        let one = |&r: &f64| match loss {
            Loss::Power { exponent: 1, scale } => 100.0 * scale * r,
            Loss::Band(.., high) => high * r,
            Loss::Huber(mut delta) => {
                delta *= 2.0;
                delta * r
            }
            other => other.of(r),
        };
        x.iter().map(one).sum()
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn in_options(x: &[f64], options: &Options) -> f64 {
        let mut sum = 0.0;
        for i in 0..x.len() {
            let weight = match &options.weights {
                Weights::Equal => 1.0,
                Weights::Listed(weights) => weights[i],
            };
            sum += weight * options.loss.of(x[i]);
        }
        sum
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn replaced(x: &[f64], mut loss: Loss) -> f64 {
        let mut sum = 0.0;
        for &r in x {
            sum += loss.of(r);
            loss = Loss::Band(7.0, 0.0);
        }
        sum
    }
}
use fit::*;

const X: [f64; 2] = [0.5, -3.0];

fn gradient(derivative: impl FnOnce(&mut [f64]) -> f64) -> [f64; 2] {
    let mut dx = [0.0; 2];
    derivative(&mut dx);
    dx
}

#[test]
fn an_enum_argument_chooses_its_arm() {
    let power = |exponent| Loss::Power {
        exponent,
        scale: 2.0,
    };
    for (loss, want) in [
        (Loss::Square, [1.0, -6.0]),
        (Loss::Huber(1.5), [3.0, 3.0]),
        (Loss::Band(4.0, 5.0), [5.0, 5.0]),
        (power(1), [200.0, 200.0]),
        (power(3), [1.5, 54.0]),
    ] {
        assert_eq!(gradient(|dx| d_by_value(&X, dx, loss, 1.0)), want);
    }
}

#[test]
fn an_enum_in_a_borrowed_struct_chooses_its_arm() {
    for (loss, weights, want) in [
        (Loss::Huber(1.5), Weights::Equal, [0.5, -1.5]),
        (
            Loss::Band(4.0, 5.0),
            Weights::Listed(vec![2.0, 3.0]),
            [8.0, 12.0],
        ),
    ] {
        let options = Options { loss, weights };
        assert_eq!(gradient(|dx| d_in_options(&X, dx, &options, 1.0)), want);
    }
}

#[test]
fn an_enum_that_is_assigned_is_read_each_time() {
    assert_eq!(
        gradient(|dx| d_replaced(&X, dx, Loss::Square, 1.0)),
        [1.0, 7.0]
    );
}

enum Gain {
    Growing(Cell<f64>),
}

#[autodiff(Reverse, wrt(x))]
fn amplified(x: &[f64], gain: &Gain) -> f64 {
    let mut sum = 0.0;
    for r in x {
        let Gain::Growing(factor) = gain;
        factor.set(factor.get() + 1.0);
        sum += factor.get() * r;
    }
    sum
}

#[test]
fn a_cell_in_an_enum_is_read_each_time() {
    let gain = Gain::Growing(Cell::new(1.0));
    assert_eq!(gradient(|dx| d_amplified(&X, dx, &gain, 1.0)), [2.0, 3.0]);
}

#[autodiff(Reverse, wrt(u), engine = compiled)]
fn upwind(u: &[f64], speed: f64) -> f64 {
    let mut sum = 0.0;
    for i in 0..u.len() - 1 {
        sum += if speed > 0.0 {
            u[i] * u[i]
        } else {
            u[i + 1] * speed
        };
    }
    sum
}

#[test]
fn a_loop_is_right_for_each_value_of_its_flag() {
    let u = Vec::from_iter((0..20).map(f64::from));
    let (mut right, mut left) = ([0.0; 20], [0.0; 20]);
    d_upwind(&u, &mut right, 1.0, 1.0);
    d_upwind(&u, &mut left, -3.0, 1.0);
    for i in 0..20 {
        assert_eq!(right[i], if i < 19 { 2.0 * u[i] } else { 0.0 });
        assert_eq!(left[i], if i > 0 { -3.0 } else { 0.0 });
    }
}
