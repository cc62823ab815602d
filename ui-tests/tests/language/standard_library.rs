//! The corners of the language and of `std` that numeric code reaches into.
use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};
use ui_tests::{check_both_modes, close};

thread_local!(static CLOCK: Cell<f64> = const { Cell::new(0.0) });
static CALLS: AtomicUsize = AtomicUsize::new(0);
static NODES: LazyLock<Vec<f64>> = LazyLock::new(|| vec![0.25, 0.75]);
static SCALE: OnceLock<f64> = OnceLock::new();
const TABLE: [[f64; 2]; 2] = [[1.0, 2.0], [3.0, 4.0]];
const WIDTH: usize = 2;

#[autodiff(Reverse, wrt(x))]
fn with_statics(x: f64) -> f64 {
    CALLS.fetch_add(1, Ordering::Relaxed);
    CLOCK.with(|clock| clock.set(clock.get() + 0.5));
    CLOCK.set(CLOCK.get() * 2.0);
    let row = &TABLE[1];
    let scale = *SCALE.get_or_init(|| 2.0_f64.sqrt().powi(2).round());
    let column: Vec<f64> = TABLE.iter().map(|row| row[WIDTH - 1]).collect();
    x * (row[0] + column[1] + NODES.iter().sum::<f64>() + NODES[0] + scale + CLOCK.get())
}

#[test]
fn constants_and_statics() {
    close(d_with_statics(1.0, 1.0).1, 11.25);
    assert_eq!((CALLS.load(Ordering::Relaxed), CLOCK.get()), (1, 1.0));
}

#[autodiff(Reverse, wrt(x))]
#[autodiff(Forward, wrt(x), name = sundry_along)]
#[allow(non_snake_case, clippy::all)]
fn sundry(x: &[f64]) -> f64 {
    let [first, .., last] = x else { unreachable!() };
    let (mut a, mut b);
    (a, b) = (*first, *last);
    std::mem::swap(&mut a, &mut b);
    [a, b] = [a + 1e0, b * 2f64];
    let E = std::mem::replace(&mut a, 0.5);
    let mut sorted = x.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let at = sorted.partition_point(|&v| v < 1.0);
    let running = x.iter().scan(0.0, |sum, v| {
        *sum += v;
        Some(*sum)
    });
    let (even, odd): (Vec<_>, Vec<f64>) = running.enumerate().map(|(i, v)| (i % 2 == 0, v)).unzip();
    let halving = std::iter::successors(Some(E), |v| (v.abs() > 0.3).then(|| v / 2.0))
        .last()
        .unwrap();
    let found = 'search: {
        for v in x {
            if (1.0..2.0).contains(v) {
                break 'search *v;
            }
        }
        -1.0
    };
    let kind = match x[1] {
        0.0 => 0,
        v if v.is_nan() => 1,
        -1.0..=1.0 => 2,
        _ => 3,
    };
    assert!(
        matches!(x.first(), Some(v) if *v > 0.0) && even[0],
        "{a:8.3e} and {0}",
        b
    );
    assert_eq!((a, kind), (0.5, 3));
    assert_ne!(x, &[0.0; 3]);
    let mut count = 0_u32;
    let mut tally = |v: f64| {
        count += 1;
        v * count as f64
    };
    let tallied = tally(b) + tally(found);
    let largest = x.iter().copied().reduce(f64::max).unwrap_or(f64::MIN);
    let cell = Cell::new(0.0);
    x.iter().for_each(|v| cell.set(cell.get() + v % 0.4));
    let boxed: Box<[f64]> = [odd, vec![<f64>::from(3_u8)]].concat().into();
    let unit = if let Some(&v) = boxed.get(3)
        && v > 0.0
    {
        v / 3.0
    } else {
        f64::NAN
    };
    let bits = f64::from_bits(1.5_f64.to_bits())
        + size_of::<f64>() as f64
        + f64::from(f32::MANTISSA_DIGITS)
        + (E > 0.0) as u8 as f64;
    sorted[at] * halving
        + tallied * largest * unit
        + cell.take()
        + boxed[1] * bits
        + x[2].to_degrees().rem_euclid(7.0) * -b
}

#[test]
fn sundry_constructs() {
    check_both_modes(&[0.3, 1.7, 2.9], sundry, d_sundry, sundry_along);
}

macro_rules! horner {
    ($x:expr; $last:expr) => { $last };
    ($x:expr; $first:expr, $($rest:expr),+) => {{ let t = $x; $first + t * horner!(t; $($rest),+) }};
}

macro_rules! declare {
    ($name:ident = $value:expr) => {
        let t: f64 = $value;
        let $name = t * t;
    };
}

#[autodiff(Forward, wrt(t))]
fn hygienic(t: f64) -> f64 {
    declare!(square = t + 1.0);
    horner!(2.0 * t; 1.0, t, 3.0) + square * t
}

#[test]
fn macros_keep_their_variables_apart() {
    // 1 + 2t² + 12t² + t (t + 1)².
    assert_eq!(d_hygienic(2.0, 1.0), (75.0, 77.0));
}

macro_rules! power_function {
    ($name:ident, $derivative:ident, $float:ty, $power:expr) => {
        #[autodiff(Reverse, wrt(x), name = $derivative)]
        fn $name(x: $float) -> $float {
            (0..$power).fold(1.0, |product, _| product * x) * 1.0
        }
    };
}
power_function!(cube, d_cube, f32, 1 + 2);

#[test]
fn functions_made_by_a_macro() {
    assert_eq!((cube(2.0), d_cube(2.0, 1.0).1), (8.0, 12.0));
}

#[autodiff(Reverse, wrt(x))]
fn right_side_first(x: f64) -> f64 {
    let (mut slots, mut at) = (vec![1.0, 2.0, 3.0], 0);
    slots[{
        at *= 2;
        at
    }] += {
        at += 1;
        x * slots[at]
    };
    slots[2] * x
}

#[test]
fn a_compound_assignment_evaluates_its_right_side_first() {
    assert_eq!(d_right_side_first(5.0, 1.0), (right_side_first(5.0), 23.0));
}

macro_rules! long_sum {
    ([] $x:ident $($terms:tt)*) => {
        #[autodiff(Reverse, wrt($x), engine = lifted)]
        fn long($x: f64) -> f64 { 0.0 $($terms)* }
    };
    ([$doubling:tt $($more:tt)*] $x:ident $($terms:tt)*) => { long_sum!([$($more)*] $x $($terms)* $($terms)*); };
}
long_sum!([1 2 3 4 5 6 7 8 9 10] x + 0.5 * x * x - x);

#[test]
fn a_sum_of_two_thousand_terms() {
    assert_eq!((long(4.0), d_long(4.0, 1.0)), (4096.0, (4096.0, 3072.0)));
}
