//! Results on their way to a panic, and results that are not.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;
use ui_tests::note;

#[autodiff]
mod solver {
    #[derive(Debug)]
    pub enum Fault {
        Empty,
        Diverged { residual: f64 },
        Syntax,
    }

    impl From<std::num::ParseFloatError> for Fault {
        fn from(_: std::num::ParseFloatError) -> Fault {
            Fault::Syntax
        }
    }

    type Outcome<T> = Result<T, Fault>;

    fn root(a: f64, steps: usize) -> Outcome<f64> {
        let mut y: f64 = 1.0;
        for _ in 0..steps {
            if (y * y - a).abs() < 1e-13 {
                return Ok(y);
            }
            y = 0.5 * (y + a / y);
        }
        Err(Fault::Diverged {
            residual: y * y - a,
        })
    }

    fn check(x: &[f64]) -> Outcome<()> {
        if x.len() > 100 {
            return Err(Fault::Syntax);
        }
        Ok(())
    }

    fn roots(x: &[f64], steps: usize) -> Result<Vec<f64>, Fault> {
        check(x)?;
        let first = x.first().ok_or(Fault::Empty)?;
        let mut all = Vec::new();
        for v in x {
            all.push(root(v * v + 1.5, steps)? * first * "2.5".parse::<f64>()?);
        }
        Ok(all)
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        roots(x, 50).expect("it converges").iter().sum()
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn hasty(x: &[f64]) -> f64 {
        roots(x, 0).unwrap()[0]
    }

    pub mod recovers {
        use super::*;

        fn or_else(a: f64) -> Outcome<f64> {
            let first = root(a, 1);
            match root(a, 2) {
                Ok(y) => first.map(|it| it * y),
                Err(_) => Ok(root(a, 50)? * a),
            }
        }

        #[autodiff(Reverse, wrt(x))]
        pub fn f(x: &[f64]) -> f64 {
            or_else(x[0] * x[0] + 3.0).unwrap()
        }
    }
}

#[test]
#[should_panic(expected = "`Err` value: Diverged { residual: -4.5 }")]
fn the_panic_shows_the_error() {
    solver::d_hasty(&[2.0], &mut [0.0], 1.0);
}

#[test]
#[should_panic(expected = "it converges: Empty")]
fn and_the_message() {
    solver::d_f(&[], &mut [], 1.0);
}

#[autodiff]
fn checked(x: f64) -> Result<f64, String> {
    let x = (x > -9.0).then_some(x).ok_or("too small")?;
    if x == 8.0 {
        Err("unlucky")?;
    }
    if x > 9.0 {
        Err(format!("{x} is too large"))
    } else {
        Ok(x * x * note(1.0))
    }
}

#[autodiff]
fn halved(x: f64) -> Option<f64> {
    (x > 0.0).then_some(x / 2.0)
}

#[autodiff]
fn quartered(x: f64) -> Option<f64> {
    halved(halved(x)?)
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn text_errors_and_options(x: &[f64]) -> f64 {
    checked(x[0]).unwrap() * quartered(x[1]).or(quartered(x[2])).unwrap()
}

ui_tests::cases! {
    solver in solver,
    an_error_that_is_handled in solver::recovers,
    text_errors_and_options by d_text_errors_and_options,
}
