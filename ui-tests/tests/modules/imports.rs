//! Marked code is found across files, modules, renames and re-exports.
use autodiff_runtime::prelude::*;
use ui_tests::close;

mod geometry;
mod solve;

use geometry::{Area, Circle as Disc, Interval, Kind, scaled as times};
pub use solve::solve;

mod facade {
    pub use super::geometry::*;
}

#[autodiff(Reverse, wrt(x))]
fn across_files(x: f64) -> f64 {
    let disc = Disc { radius: x };
    let Interval(low, high) = Interval::around(x, 1.0);
    let kind = if low > 0.0 {
        Kind::Scaled { by: high }
    } else {
        Kind::Plain
    };
    let gain = match kind {
        Kind::Plain => 1.0,
        Kind::Scaled { by } => by,
    };
    let sizes = [x].map(facade::halved);
    times(&disc, gain).radius
        + disc.area()
        + solve(sizes[0])
        + solve::solve(x)
        + geometry::unmarked(2.0)
        + facade::UNIT.area()
}

#[test]
fn one_by_one() {
    close(d_across_files(2.0, 1.0).1, 5.0 + 12.0 + 1.5 + 3.0);
}

#[autodiff]
mod user {
    use super::facade::{Interval as Span, scaled};
    use super::geometry::{Area, Circle, Unmarked};

    struct Ring(Circle, Circle);

    impl Area for Ring {
        fn area(&self) -> f64 {
            self.0.area() - self.1.area()
        }
    }

    impl Circle {
        fn grown(&self) -> Self {
            scaled(self, 2.0)
        }
    }

    fn width<T: Copy + std::ops::Sub<Output = T>>(span: &Span<T>) -> T {
        span.1 - span.0
    }

    #[autodiff(Forward, wrt(x))]
    pub fn ring(x: f64) -> f64 {
        let inner = Circle { radius: x };
        Ring(inner.grown(), inner).area() * width(&Span::around(x, 0.5)) * Unmarked::new(1.0).0
    }
}

#[test]
fn from_a_marked_module() {
    close(user::d_ring(2.0, 1.0).1, 36.0);
}

mod hidden {
    use super::geometry::*;
    use autodiff_runtime::prelude::*;

    fn halved(x: f64) -> f64 {
        x / 4.0
    }

    #[autodiff(Forward, wrt(x))]
    pub fn quarter(x: f64, of: f64) -> f64 {
        x * halved(of) + UNIT.radius
    }
}

#[test]
fn an_unmarked_function_hides_a_marked_one() {
    assert_eq!(hidden::d_quarter(1.0, 1.0, 2.0), (1.5, 0.5));
}

#[autodiff]
mod heat {
    pub fn heat(x: f64) -> f64 {
        x * x
    }
    pub fn twice(x: f64) -> f64 {
        2.0 * heat(x)
    }
}
use heat::heat;

#[autodiff(Reverse, wrt(x))]
fn warm(x: f64) -> f64 {
    heat(x) + heat::heat(x) + heat::twice(x)
}

#[test]
fn a_function_named_as_its_module() {
    close(d_warm(3.0, 1.0).1, 24.0);
}

#[test]
fn items_inside_a_function() {
    #[autodiff]
    #[derive(Clone, Copy)]
    struct Length(f64);

    #[autodiff]
    fn path(length: Length) -> f64 {
        length.0 * length.0
    }

    #[autodiff(Reverse, wrt(x))]
    fn outer(x: f64) -> f64 {
        struct Doubled {
            value: f64,
        }
        impl Doubled {
            fn of(x: f64) -> Self {
                Doubled { value: 2.0 * x }
            }
        }
        fn heat(x: f64) -> f64 {
            -x
        }
        path(Length(Doubled::of(x).value)) + heat(x)
    }
    close(d_outer(3.0, 1.0).1, 23.0);
}
