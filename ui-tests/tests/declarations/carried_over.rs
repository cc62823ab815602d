//! Generics, lifetimes, patterns, `cfg` and visibility pass from a primal to its derivatives.

use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x))]
fn norm_squared<const N: usize>(x: &[f64; N]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

#[autodiff(Reverse, wrt(a))]
#[allow(clippy::needless_lifetimes)]
fn first_of<'a, 'b>(a: &'a [f64], b: &'b [f64]) -> f64
where
    'b: 'a,
{
    a[0] * b[0]
}

#[autodiff(Forward, Duplicated, Const, Duplicated, Duplicated)]
fn patterns((a, b): (f64, f64), _: u8, mut r#in: f64, &c: &f64) -> f64 {
    r#in *= a;
    r#in * b + c
}

#[autodiff(Forward, wrt(x))]
const fn doubled(x: f64) -> f64 {
    2.0 * x
}

#[autodiff]
mod conditional {
    #[cfg(not(test))]
    #[autodiff(Forward, wrt(x))]
    pub fn scaled(x: Missing) -> Missing {
        x
    }

    #[cfg(test)]
    #[autodiff(Forward, wrt(x))]
    #[cfg_attr(not(test), autodiff(Reverse, wrt(x), name = gradient, width = 2))]
    #[cfg_attr(test, inline, autodiff(Reverse, wrt(x), name = gradient))]
    pub fn scaled(x: f64) -> f64 {
        3.0 * x
    }

    #[test]
    fn a_test_inside_is_left_alone() {
        assert_eq!(scaled(1.0).to_bits(), 3.0_f64.to_bits());
    }
}

#[autodiff_runtime::prelude::autodiff(Forward, wrt(x), name = by_path)]
#[autodiff_runtime::prelude::autodiff_reverse(also_by_path, Active, Active)]
fn cube(x: f64) -> f64 {
    x * x * x
}

macro_rules! power {
    ($name:ident, $derivative:ident, $float:ty, $exponent:expr) => {
        #[autodiff(Reverse, wrt(x), name = $derivative)]
        fn $name(x: &$float) -> $float {
            x.powi($exponent)
        }
    };
}
power!(fourth, fourth_gradient, f32, 2 + 2);

#[test]
fn generics_and_lifetimes() {
    let mut dx = [0.0; 2];
    assert_eq!(d_norm_squared(&[1.0, 2.0], &mut dx, 1.0), 5.0);
    assert_eq!(dx, [2.0, 4.0]);
    d_first_of(&[1.0, 2.0], &mut dx, &[7.0], 1.0);
    assert_eq!(dx, [9.0, 4.0]);
}

#[test]
fn parameter_patterns() {
    let got = d_patterns((2.0, 3.0), (1.0, 0.0), 0, 5.0, 1.0, &7.0, &100.0);
    assert_eq!(got, (37.0, 121.0));
}

#[test]
fn a_const_primal_stays_const() {
    const FOUR: f64 = doubled(2.0);
    assert_eq!(d_doubled(FOUR, 1.0), (8.0, 2.0));
}

#[test]
fn conditions() {
    assert_eq!(conditional::d_scaled(2.0, 1.0), (6.0, 3.0));
    assert_eq!(conditional::gradient(2.0, 1.0), (6.0, 3.0));
}

#[test]
fn attributes_spelt_by_path() {
    assert_eq!(by_path(2.0, 1.0), (8.0, 12.0));
    assert_eq!(also_by_path(2.0, 1.0), (8.0, 12.0));
}

#[test]
fn declared_by_a_macro() {
    let mut dx = 0.0;
    assert_eq!((fourth_gradient(&2.0, &mut dx, 1.0), dx), (16.0, 32.0));
}

#[test]
fn declared_inside_a_function() {
    #[autodiff(Forward, wrt(x))]
    fn local(x: f64) -> f64 {
        x * x
    }
    assert_eq!(d_local(3.0, 1.0), (9.0, 6.0));
}
