//! Unmarked traits: on floats, behind bounds, as objects, and beside inherent methods.
use autodiff_runtime::prelude::*;

mod shapes {
    pub trait Squared: Copy {
        fn squared(self) -> Self;
    }

    impl Squared for f64 {
        fn squared(self) -> f64 {
            self * self
        }
    }

    pub trait Shape {
        fn area(&self) -> f64;

        fn weight(&self, density: f64) -> f64 {
            density * self.area()
        }
    }

    pub struct Square(f64);
    struct Unit;

    impl Shape for Square {
        fn area(&self) -> f64 {
            self.0.squared()
        }
    }

    impl Shape for Unit {
        fn area(&self) -> f64 {
            1.0
        }
    }

    impl Square {
        /// Outside this module, the trait's method is meant.
        #[allow(dead_code)]
        fn weight(&self, _: f64) -> f64 {
            f64::NAN
        }
    }

    impl From<f64> for Square {
        fn from(side: f64) -> Square {
            Square(side)
        }
    }

    pub fn both(side: f64) -> Vec<Box<dyn Shape>> {
        vec![Box::new(Square(side)), Box::new(Unit)]
    }

    pub fn heavy<S: Shape>(shape: &S, density: f64) -> f64 {
        2.0 * shape.weight(density)
    }

    pub struct Powers(pub f64, pub f64);

    impl Iterator for Powers {
        type Item = f64;

        fn next(&mut self) -> Option<f64> {
            self.1 = times(self.1, self.0);
            Some(self.1)
        }
    }

    fn times(a: f64, b: f64) -> f64 {
        a * b
    }

    pub fn apply(laws: &[fn(f64) -> f64], x: f64) -> f64 {
        laws.iter().map(|law| law(x)).sum()
    }
}

use shapes::{Shape, Square, Squared as _};

#[autodiff(Reverse, wrt(x))]
fn weights(x: f64) -> f64 {
    let square: Square = x.into();
    let objects: f64 = shapes::both(x).iter().map(|it| it.weight(x)).sum();
    x.squared() + square.weight(x) + shapes::heavy(&square, 1.0) + objects
}

#[test]
fn each_call_means_what_it_does_in_the_function() {
    // x² + x³ + 2x² + x³ + x
    assert_eq!(d_weights(2.0, 1.0), (30.0, 37.0));
}

fn cube(x: f64) -> f64 {
    x * x * x
}

#[autodiff(Forward, wrt(x))]
fn indirect(x: f64) -> f64 {
    shapes::Powers(x, 1.0).take(2).sum::<f64>() + shapes::apply(&[cube, |x| 2.0 * x], x)
}

#[test]
fn iterators_and_function_pointers() {
    assert_eq!(d_indirect(2.0, 1.0), (18.0, 19.0));
}

#[derive(Debug, PartialEq)]
enum Failure {
    Negative(f64),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Failure::Negative(x) = self;
        write!(out, "{x} is negative")
    }
}

impl std::error::Error for Failure {}

fn checked_root(x: f64) -> Result<f64, Failure> {
    if x < 0.0 {
        Err(Failure::Negative(x))
    } else {
        Ok(x.sqrt())
    }
}

#[autodiff(Reverse, wrt(x))]
fn twice_the_root(x: f64) -> Result<f64, Failure> {
    Ok(2.0 * checked_root(x)?)
}

#[autodiff(Reverse, wrt(x))]
fn boxed_error(x: f64) -> Result<f64, Box<dyn std::error::Error>> {
    Ok(2.0 * checked_root(x)?)
}

#[test]
fn an_error_may_hold_an_active_float() {
    assert_eq!(d_twice_the_root(4.0, Ok(1.0)), (Ok(4.0), 0.5));
    assert_eq!(
        d_twice_the_root(-4.0, Ok(1.0)),
        (Err(Failure::Negative(-4.0)), 0.0)
    );
    assert_eq!(d_boxed_error(4.0, Ok(1.0)).1, 0.5);
    let error = d_boxed_error(-4.0, Ok(1.0)).0.unwrap_err();
    assert_eq!(error.to_string(), "-4 is negative");
}

mod lines {
    pub mod prelude {
        pub use super::{Flat, Segment};
    }

    pub trait Line {
        type Point;

        fn end(&self) -> Self::Point;
    }

    pub trait Flat {
        type Point;

        fn tip(&self) -> Self::Point;
    }

    pub trait Drawn {
        type Point;
    }

    impl<L: Line> Flat for L {
        type Point = L::Point;

        fn tip(&self) -> Self::Point {
            self.end()
        }
    }

    impl<L: Line> Drawn for L {
        type Point = L::Point;
    }

    pub struct Segment(pub f64);

    impl Line for Segment {
        type Point = f64;

        fn end(&self) -> f64 {
            self.0 * self.0
        }
    }

    pub fn drawn_end<L: Line>(line: &L) -> <L as Drawn>::Point {
        line.end()
    }
}

#[autodiff(Reverse, wrt(x))]
fn by_prelude(x: f64) -> f64 {
    use lines::prelude::*;
    Segment(x).tip() + lines::drawn_end(&Segment(x))
}

#[test]
fn a_glob_in_a_body_brings_traits_whose_types_share_a_name() {
    assert_eq!(d_by_prelude(3.0, 1.0), (18.0, 12.0));
}

mod indicators {
    pub trait Next {
        type Output;

        fn next(&self, price: f64) -> Self::Output;
    }

    pub struct Band;

    pub struct Bounds {
        pub upper: f64,
    }

    impl Next for Band {
        type Output = Bounds;

        fn next(&self, price: f64) -> Bounds {
            Self::Output {
                upper: price * price,
            }
        }
    }

    pub struct Total(pub f64);

    impl Total {
        fn new() -> Total {
            Total(0.0)
        }
    }

    impl FromIterator<f64> for Total {
        fn from_iter<I: IntoIterator<Item = f64>>(prices: I) -> Total {
            let mut total = Total::new();
            prices.into_iter().for_each(|it| total.0 += it);
            total
        }
    }
}

#[test]
fn a_struct_is_made_by_its_associated_name() {
    use indicators::Next;
    let upper = gradient!(
        |x: f64| indicators::Band.next(x).upper,
        3.0,
        engine = lifted
    );
    let total = gradient!(
        |x: f64| [x, x].into_iter().collect::<indicators::Total>().0,
        3.0,
        engine = lifted
    );
    assert_eq!((upper, total), ((9.0, 6.0), (6.0, 2.0)));
}
