//! Parameters and results that are more than containers of floats.
use autodiff_runtime::prelude::*;
use std::ops::RangeInclusive;

#[autodiff(Reverse, wrt(x))]
fn sourced<'a>(
    x: f64,
    weights: impl IntoIterator<Item = &'a f64>,
    table: impl AsRef<[f64]>,
    gain: impl Into<f64>,
    limits: RangeInclusive<f64>,
) -> f64 {
    let total: f64 = weights.into_iter().map(|weight| weight * x).sum();
    total * table.as_ref()[0] * gain.into() * limits.end()
}

#[test]
fn iterators_conversions_and_ranges() {
    assert_eq!(
        d_sourced(2.0, &[1.0, 2.0], vec![5.0], 2u8, 0.0..=0.5, 1.0),
        (30.0, 15.0)
    );
}

#[autodiff(Reverse, wrt(x))]
fn checked_square(x: f64) -> std::io::Result<f64> {
    match x.partial_cmp(&0.0) {
        Some(std::cmp::Ordering::Less) => Err(std::io::Error::other("negative")),
        _ => Ok(x * x),
    }
}

#[test]
fn an_error_is_returned_with_a_gradient_of_zero() {
    let (value, slope) = d_checked_square(3.0, Ok(1.0));
    assert_eq!((value.unwrap(), slope), (9.0, 6.0));
    let (value, slope) = d_checked_square(-3.0, Ok(1.0));
    assert_eq!(
        (value.unwrap_err().to_string().as_str(), slope),
        ("negative", 0.0)
    );
}

#[autodiff]
#[derive(Clone, Debug, PartialEq)]
struct Solver<'a> {
    rates: &'a [f64],
    name: &'a str,
    state: f64,
    steps: usize,
}

#[autodiff]
impl<'a> Solver<'a> {
    #[autodiff(Forward, wrt(self, dt), name = step_along)]
    #[autodiff(Reverse, wrt(self, dt))]
    fn step(&mut self, dt: f64) {
        self.state *= self.rates[self.steps] * dt;
        self.steps += 1;
    }

    #[autodiff(Forward, wrt(dt), engine = lifted)]
    fn skip(&mut self, dt: f64) -> f64 {
        self.rates = &self.rates[1..];
        dt
    }
}

#[test]
fn a_mutable_struct_that_borrows() {
    let (rates, name) = (vec![2.0, 3.0], String::from("euler"));
    let mut solver = Solver {
        rates: &rates,
        name: &name,
        state: 5.0,
        steps: 0,
    };
    let mut shadow = Solver {
        rates: &[],
        state: 1.0,
        ..solver
    };
    solver.step_along(&mut shadow, 0.5, 1.0);
    assert_eq!((solver.state, solver.steps, shadow.state), (5.0, 1, 11.0));
    assert_eq!(solver.d_step(&mut shadow, 2.0), 165.0);
    assert_eq!((solver.state, solver.steps, shadow.state), (30.0, 2, 66.0));
}

#[test]
#[should_panic(expected = "a reference in `self` was replaced")]
fn must_keep_its_references() {
    Solver {
        rates: &[1.0],
        name: "",
        state: 0.0,
        steps: 0,
    }
    .d_skip(1.0, 1.0);
}

#[autodiff]
struct Sampled<F>(F);

#[autodiff]
impl<F: Fn(f64) -> f64> Sampled<F> {
    fn at(&self, x: f64) -> f64 {
        self.0(x)
    }
}

#[autodiff(Forward, wrt(x))]
fn wrapped(x: f64) -> f64 {
    use std::ops::ControlFlow::*;
    let outcome = if x > 0.0 { Continue(x) } else { Break(-x) };
    let (Continue(size) | Break(size)) = outcome;
    Sampled(|t: f64| t * x).at(size)
}

#[test]
fn a_type_parameter_is_inferred_from_the_only_field() {
    assert_eq!(d_wrapped(-3.0, 1.0), (-9.0, 6.0));
}
