//! A crate's own traits for its numbers, which active numbers must have too.
use autodiff_runtime::prelude::*;

mod algebra {
    use std::ops::{Add, Div};

    pub trait One {
        fn one() -> Self;
    }

    impl One for f64 {
        fn one() -> f64 {
            1.0
        }
    }

    pub trait Exact {}

    impl Exact for f64 {}

    pub trait Field: Copy + One + Exact + Add<Output = Self> + Div<Output = Self> {}

    impl<T: Copy + One + Exact + Add<Output = T> + Div<Output = T>> Field for T {}

    pub fn inverse<T: One + Div<Output = T>>(x: T) -> T {
        T::one() / x
    }

    pub fn doubled<T: Field>(x: T) -> T {
        x + x
    }

    pub struct Pair<T: Field>(pub T, pub T);

    impl<T: Field> Pair<T> {
        pub fn total(&self) -> T {
            self.0 + self.1
        }
    }
}

#[autodiff(Reverse, wrt(x))]
#[autodiff(Reverse, wrt(x), name = on_tape, engine = lifted)]
fn mixed(x: f64) -> f64 {
    algebra::inverse(x) + algebra::doubled(x) + algebra::Pair(x, 3.0 * x).total()
}

#[test]
fn bounds_hold_though_no_method_is_called_on_an_active_number() {
    assert_eq!(d_mixed(2.0, 1.0), (12.5, 5.75));
    assert_eq!(on_tape(2.0, 1.0), (12.5, 5.75));
    assert_eq!(hessian!(|x: f64| algebra::inverse(x), 2.0).2[(0, 0)], 0.25);
}

mod blends {
    use std::marker::PhantomData;
    use std::ops::{Add, Mul};

    pub trait Blend<F> {
        fn blend(&self, other: &Self, share: F) -> Self;
    }

    impl<T: Mul<F, Output = T> + Add<Output = T> + Copy, F> Blend<F> for T {
        fn blend(&self, other: &T, share: F) -> T {
            *self * share + *other
        }
    }

    pub trait Number: Copy + Add<Output = Self> + Mul<Output = Self> {
        fn of(value: f64) -> Self;
    }

    impl Number for f64 {
        fn of(value: f64) -> f64 {
            value
        }
    }

    fn cast<T: Number>(value: f64) -> T {
        T::of(value)
    }

    pub struct World;

    pub struct Point<T, Space>(T, PhantomData<Space>);

    pub struct Segment<T>(Point<T, World>);

    impl<T: Number + Blend<T>> Segment<T> {
        pub fn new(end: T) -> Self {
            Segment(Point(end, PhantomData))
        }

        pub fn blended(&self) -> T {
            let half = cast(0.5);
            self.0.0.blend(&half, self.0.0) * half
        }
    }
}

#[autodiff(Reverse, wrt(x))]
#[autodiff(Reverse, wrt(x), name = blended_on_tape, engine = lifted)]
fn blended(x: f64) -> f64 {
    blends::Segment::new(x).blended()
}

#[test]
fn blanket_impls_casts_and_tags() {
    assert_eq!(d_blended(3.0, 1.0), (4.75, 3.0));
    assert_eq!(blended_on_tape(3.0, 1.0), (4.75, 3.0));
}

#[derive(Clone, Copy)]
struct Arrow([f64; 2]);

impl std::ops::Mul<Arrow> for f64 {
    type Output = Arrow;

    fn mul(self, arrow: Arrow) -> Arrow {
        Arrow(arrow.0.map(|it| self * it))
    }
}

#[autodiff(Reverse, wrt(arrow), engine = fully_compiled)]
fn stretched(arrow: &Arrow) -> f64 {
    (arrow.0[0] * *arrow).0[1]
}

#[test]
fn an_operator_on_a_float_is_compiled() {
    let mut slopes = Arrow([0.0; 2]);
    assert_eq!(d_stretched(&Arrow([2.0, 3.0]), &mut slopes, 1.0), 6.0);
    assert_eq!(slopes.0, [3.0, 2.0]);
}
