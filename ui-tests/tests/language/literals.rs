//! A literal has the type that rustc gives it, however far away that is written.
//!
//! The terms are multiples of a billion, which an `i32` would not survive.
use autodiff_runtime::prelude::*;
use std::ops::Range;

#[autodiff]
fn series<F>(term: F) -> f64
where
    F: Fn(u64) -> f64,
{
    (0..5).map(term).sum()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn by_a_bound(x: f64) -> f64 {
    series(|k| x * (k * 1_000_000_000) as f64)
}

#[autodiff]
fn indices() -> impl Iterator<Item = u64> {
    (0..5).rev()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn by_an_item(x: f64) -> f64 {
    indices().map(|k| x * (k * 1_000_000_000) as f64).sum()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn by_a_range(x: f64) -> f64 {
    let range: Range<u64> = 0..5;
    range.map(|k| x * (k * 1_000_000_000) as f64).sum()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn by_a_chain(x: f64) -> f64 {
    (0..4)
        .chain(4..5u64)
        .map(|k| x * (k * 1_000_000_000) as f64)
        .sum()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn by_another_call(x: f64) -> f64 {
    let term = |k| x * (k * 1_000_000_000) as f64;
    term(7) + term(3u64)
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn by_an_empty_option(x: f64) -> f64 {
    let mut first: Option<u64> = None;
    let mut second = None::<u64>;
    if x > 0.0 {
        (first, second) = (Some(5), Some(5));
    }
    x * ((first.unwrap() * 1_000_000_000) as f64 + (second.unwrap() * 1_000_000_000) as f64)
}

#[autodiff]
struct Series<F>(F);

#[autodiff]
impl<F: Fn(u64) -> f64> Series<F> {
    fn at_ten(&self) -> f64 {
        (self.0)(10)
    }
}

#[autodiff(Reverse, wrt(x))]
fn by_the_bound_of_a_field(x: f64) -> f64 {
    Series(|k| x * (k * 1_000_000_000) as f64).at_ten()
}

#[autodiff(Reverse, wrt(x))]
fn by_a_type_outside_the_core(x: f64) -> f64 {
    let k: u128 = 10;
    x * (k * 1_000_000_000) as f64
}

#[test]
fn none_is_taken_for_an_i32() {
    let derivatives = [
        d_by_a_bound,
        d_by_an_item,
        d_by_a_range,
        d_by_a_chain,
        d_by_another_call,
        d_by_an_empty_option,
        d_by_the_bound_of_a_field,
        d_by_a_type_outside_the_core,
    ];
    assert_eq!(derivatives.map(|it| it(2.0, 1.0)), [(2e10, 1e10); 8]);
}

#[autodiff(Reverse, wrt(x))]
fn converted(x: f64) -> f64 {
    let mut n = 0;
    n -= 1;
    x * u32::try_from(n).unwrap_or(7) as f64
}

#[test]
fn a_conversion_leaves_its_argument_a_type_of_its_own() {
    assert_eq!(d_converted(1.0, 1.0), (7.0, 7.0));
}

#[autodiff]
struct Extent<T = u64> {
    rows: T,
    columns: T,
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn by_a_type_argument(x: f64) -> f64 {
    let by_default: Extent = Extent {
        rows: 3,
        columns: 1,
    };
    let by_a_field = Extent {
        rows: 4,
        columns: 1u64,
    };
    let by_a_variant = Some::<u64>(5);
    x * ((by_default.rows * 1_000_000_000) as f64
        + (by_a_field.rows * 1_000_000_000) as f64
        + by_a_variant.map_or(0.0, |it| (it * 1_000_000_000) as f64))
        * (by_default.columns as f64 * by_a_field.columns as f64)
}

#[test]
fn a_type_argument_types_a_literal() {
    assert_eq!(d_by_a_type_argument(1.0, 1.0), (12e9, 12e9));
}
