//! A name means what it means to rustc.
use autodiff_runtime::prelude::*;
use std::ops::{Index, IndexMut};

#[autodiff]
trait Figure {
    fn size(&self) -> f64;
    fn doubled(&self) -> f64 {
        2.0 * self.size()
    }
}

#[autodiff]
struct Circle(f64);

#[autodiff]
struct Square(f64);

#[autodiff]
impl Figure for Circle {
    fn size(&self) -> f64 {
        3.0 * self.0
    }
}

#[autodiff]
impl Figure for Square {
    fn size(&self) -> f64 {
        match self.0 > 1.0 {
            true => Circle(self.0 / 2.0).doubled(),
            false => self.0 * self.0,
        }
    }
}

#[autodiff(Reverse, wrt(x))]
fn nested_default(x: f64) -> f64 {
    Square(x).doubled()
}

#[test]
fn a_default_that_runs_for_two_types_is_no_recursion() {
    assert_eq!(d_nested_default(2.0, 1.0), (12.0, 6.0));
}

#[autodiff]
trait Power {
    fn pow(self, n: u32) -> f64;
}

#[autodiff]
impl Power for f64 {
    fn pow(self, n: u32) -> f64 {
        self.powi(n as i32)
    }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn powers(x: f64) -> f64 {
    x.pow(3) + f64::pow(x, 2)
}

#[test]
fn a_float_has_no_methods_of_integers() {
    assert_eq!(d_powers(2.0, 1.0), (12.0, 16.0));
}

#[autodiff]
#[derive(Default)]
struct Point {
    x: f64,
}

#[autodiff]
impl Point {
    fn default() -> Point {
        Point { x: 100.0 }
    }

    fn double(&mut self) {
        self.x *= 2.0;
    }
}

#[autodiff]
impl From<&Point> for Point {
    fn from(point: &Point) -> Point {
        Point {
            x: point.x * point.x,
        }
    }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn standard_traits(x: f64) -> f64 {
    let (derived, squared): (Point, Point) = (Default::default(), (&Point { x }).into());
    derived.x + Point::default().x + squared.x
}

#[test]
fn into_and_default_take_the_right_impl() {
    assert_eq!(d_standard_traits(3.0, 1.0), (109.0, 6.0));
}

#[autodiff]
struct Tracked {
    points: [Point; 1],
    writes: usize,
}

#[autodiff]
impl Index<usize> for Tracked {
    type Output = Point;

    fn index(&self, at: usize) -> &Point {
        &self.points[at]
    }
}

#[autodiff]
impl IndexMut<usize> for Tracked {
    fn index_mut(&mut self, at: usize) -> &mut Point {
        self.writes += 1;
        &mut self.points[at]
    }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn changed_element(x: f64) -> f64 {
    let mut tracked = Tracked {
        points: [Point { x }],
        writes: 0,
    };
    tracked[0].double();
    tracked[0].x * tracked.writes as f64
}

#[test]
fn a_method_that_changes_an_element_goes_through_index_mut() {
    assert_eq!(d_changed_element(3.0, 1.0), (6.0, 2.0));
}

const N: usize = 5;

#[autodiff]
fn ones<const N: usize>() -> [f64; N] {
    [1.0; N]
}

#[autodiff]
fn total(terms: [f64; 3]) -> f64 {
    terms.iter().sum()
}

#[autodiff(Reverse, wrt(x))]
fn inferred_length(x: f64) -> f64 {
    let ones = ones();
    x * total(ones) * (ones.len() + N) as f64
}

#[autodiff(Reverse, wrt(x))]
#[allow(non_snake_case, reason = "the variable must have a constant's name")]
fn hidden_variable(x: f64) -> f64 {
    let K = 2usize;
    x * K as f64 + {
        const K: usize = 7;
        x * K as f64
    }
}

#[test]
fn the_innermost_name_wins() {
    assert_eq!(d_inferred_length(1.0, 1.0), (24.0, 24.0));
    assert_eq!(d_hidden_variable(1.0, 1.0), (9.0, 9.0));
}

#[autodiff(Reverse, wrt(x))]
fn fallible_arrays(x: f64) -> f64 {
    let list = [x, x];
    let product = match <[f64; 2]>::try_from(&list[..]) {
        Err(_) => 0.0,
        Ok([a, b]) => a * b,
    };
    product + <[f64; 3]>::try_from(&list[..]).unwrap_or([x; 3])[0]
}

#[test]
fn a_conversion_that_is_not_unwrapped_may_fail() {
    assert_eq!(d_fallible_arrays(3.0, 1.0), (12.0, 7.0));
}

mod other_units {
    pub trait Weighted {
        const GAIN: f64;
        fn weighted(&self) -> f64;
    }

    impl Weighted for [f64] {
        const GAIN: f64 = 100.0;
        fn weighted(&self) -> f64 {
            Self::GAIN * self[0]
        }
    }
}

#[autodiff]
mod own_units {
    trait Weighted {
        const GAIN: f64;
        fn weighted(&self) -> f64;
    }

    impl Weighted for [f64] {
        const GAIN: f64 = 3.0;
        fn weighted(&self) -> f64 {
            Self::GAIN * self[1]
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn load(x: &[f64]) -> f64 {
        x.weighted()
    }
}

#[test]
fn a_trait_that_is_not_in_scope_takes_no_call() {
    let (x, mut gradient) = ([1.0, 2.0], [0.0; 2]);
    assert_eq!(other_units::Weighted::weighted(&x[..]), 100.0);
    assert_eq!(own_units::d_load(&x, &mut gradient, 1.0), 6.0);
    assert_eq!(gradient, [0.0, 3.0]);
}
