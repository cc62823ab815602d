//! Elementary functions on lanes, for values that only derivatives depend on.
//!
//! Each formula is straight-line arithmetic in `f64`, which LLVM turns into vectors, and is within
//! a few ulp of the library's function. No crate fits: `wide` fixes its instruction set when it is
//! compiled, `sleef` needs nightly Rust, and `pulp` and `fearless_simd` have no such functions.

use super::Lanes;
use crate::scalar::{Float, Scalar};
use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LOG2_E};
use multiversion::{multiversion, target::target_cfg_f};

/// Defines each function from its formula. Lanes outside the formula's domain go to the library.
macro_rules! on_lanes {
    ($($name:ident = $formula:ident $(, if $is_in_domain:ident else $library:expr)?;)*) => {$(
        #[inline(never)]
        pub fn $name<T: Float, const W: usize, A>(lanes: &Lanes<T, W, A>) -> Lanes<T, W, A> {
            with_arithmetic(
                #[inline(always)]
                |arithmetic| {
                    $(if !lanes.0.iter().fold(true, |all, it| all & $is_in_domain(it.widen())) {
                        return Lanes(lanes.0.map(|it| T::narrow($library(it.widen()))), []);
                    })?
                    let mut results = lanes.0;
                    for lane in &mut results {
                        *lane = T::narrow(arithmetic.$formula(lane.widen()));
                    }
                    Lanes(results, [])
                },
            )
        }
    )*};
}

on_lanes! {
    exp = exp;
    ln = ln, if is_positive_and_normal else Scalar::ln;
    tanh = tanh;
    sin = sin, if is_moderate else Scalar::sin;
    cos = cos, if is_moderate else Scalar::cos;
    sin_slope = cos, if is_moderate else Scalar::cos;
    cos_slope = minus_sin, if is_moderate else |x: f64| -Scalar::sin(x);
    tanh_slope = sech_squared;
}

/// Of these functions only `tanh` beats the library on a single number.
#[inline(never)]
pub fn scalar_tanh<T: Float>(x: T) -> T {
    with_arithmetic(
        #[inline(always)]
        |arithmetic| T::narrow(arithmetic.tanh(x.widen())),
    )
}

/// As [`dispatch`](super::dispatch), and tells `work` whether its instruction set can fuse.
#[multiversion(targets("x86_64+avx+avx2+fma+avx512f+avx512dq+avx512vl", "x86_64+avx+avx2+fma"))]
fn with_arithmetic<R, F: FnOnce(Arithmetic) -> R>(work: F) -> R {
    let fuses = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    work(Arithmetic { fuses })
}

#[inline(always)]
fn is_positive_and_normal(x: f64) -> bool {
    (f64::MIN_POSITIVE..=f64::MAX).contains(&x)
}

/// Whether its count of quarter turns fits in 20 bits.
#[inline(always)]
fn is_moderate(x: f64) -> bool {
    x.abs() < 1e6
}

/// Adding this rounds a small number to an integer, which the sum's low bits then hold.
const ROUNDER: f64 = (3u64 << 51) as f64;
const MANTISSA_BITS: u32 = 52;
const EXPONENT_BIAS: u64 = 1023;

// All but the last part of each constant end in 20 zero bits, so their small multiples are exact.
const LN_2: [f64; 2] = [0.6931471803691238, 1.9082149292705877e-10];
const QUARTER_TURN: [f64; 3] = [
    1.5707963267341256,
    6.077100506303966e-11,
    2.0222662487959506e-21,
];

/// `1 / first!`, `1 / (first + step)!` and so on.
const fn inverse_factorials<const N: usize>(first: usize, step: usize) -> [f64; N] {
    let (mut terms, mut factorial, mut n) = ([0.0; N], 1.0, 1);
    while n <= first + step * (N - 1) {
        factorial *= n as f64;
        if n >= first && (n - first).is_multiple_of(step) {
            terms[(n - first) / step] = 1.0 / factorial;
        }
        n += 1;
    }
    terms
}

#[inline(always)]
fn power_of_two(biased_exponent: u64) -> f64 {
    f64::from_bits(biased_exponent << MANTISSA_BITS)
}

#[derive(Clone, Copy)]
struct Arithmetic {
    /// Whether the instruction set has a fused multiply-add. In software that would be slow.
    fuses: bool,
}

impl Arithmetic {
    #[inline(always)]
    fn mul_add(self, a: f64, b: f64, c: f64) -> f64 {
        if self.fuses { a.fused(b, c) } else { a * b + c }
    }

    #[inline(always)]
    fn cubic(self, [a, b, c, d]: [f64; 4], x: f64) -> f64 {
        self.mul_add(self.mul_add(d, x, c), x * x, self.mul_add(b, x, a))
    }

    /// Horner's rule on four coefficients at a time, which shortens the chain of dependent steps.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: &[f64; N], x: f64) -> f64 {
        let (groups, fourth_power) = (coefficients.as_chunks::<4>().0, (x * x) * (x * x));
        let mut left = groups.len() - 1;
        let mut sum = self.cubic(groups[left], x);
        while left > 0 {
            left -= 1;
            sum = self.mul_add(sum, fourth_power, self.cubic(groups[left], x));
        }
        sum
    }

    /// The integer nearest to `x * factor`, as a float and in two's complement.
    #[inline(always)]
    fn nearest_integer(self, x: f64, factor: f64) -> (f64, u64) {
        let sum = self.mul_add(x, factor, ROUNDER);
        (sum - ROUNDER, sum.to_bits().wrapping_sub(ROUNDER.to_bits()))
    }

    /// `k` and `q`, such that `exp(x)` is `2ᵏ (1 + q)`.
    #[inline(always)]
    fn split_exp(self, x: f64) -> (u64, f64) {
        const SERIES: [f64; 12] = inverse_factorials(2, 1);
        let (doublings, k) = self.nearest_integer(x, LOG2_E);
        let rest = self.mul_add(doublings, -LN_2[0], x);
        let rest = self.mul_add(doublings, -LN_2[1], rest);
        let series = self.polynomial(&SERIES, rest);
        (k, self.mul_add(rest * rest, series, rest))
    }

    #[inline(always)]
    fn exp(self, x: f64) -> f64 {
        // Beyond these the result is zero or infinite.
        let (k, q) = self.split_exp(x.clamp(-746.0, 710.0));
        // In two factors, since 2ᵏ itself may be out of range.
        let both = k.wrapping_add(2 * EXPONENT_BIAS);
        let (first, second) = (power_of_two(both / 2), power_of_two(both - both / 2));
        self.mul_add(q, first, first) * second
    }

    #[inline(always)]
    fn tanh(self, x: f64) -> f64 {
        // Beyond 20 the result rounds to 1.
        let (k, q) = self.split_exp(2.0 * x.abs().clamp(0.0, 20.0));
        let power = power_of_two(k.wrapping_add(EXPONENT_BIAS));
        let exp_m1 = self.mul_add(power, q, power - 1.0);
        (exp_m1 / (exp_m1 + 2.0)).copysign(x)
    }

    #[inline(always)]
    fn sech_squared(self, x: f64) -> f64 {
        let decay = self.exp(-2.0 * x.abs());
        4.0 * decay / self.mul_add(decay, 2.0 + decay, 1.0)
    }

    /// With `x = 2ᵏ (1 + f)` and `s = f / (2 + f)`, it is `k ln 2 + 2 atanh s`.
    #[inline(always)]
    fn ln(self, x: f64) -> f64 {
        const SERIES: [f64; 12] = {
            let (mut terms, mut n) = ([0.0; 12], 0);
            while n < terms.len() {
                terms[n] = 2.0 / (2 * n + 3) as f64;
                n += 1;
            }
            terms
        };
        // The offset puts `1 + f` between √½ and √2.
        let offset = 1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits();
        let k = ((x.to_bits() + offset) >> MANTISSA_BITS).wrapping_sub(EXPONENT_BIAS);
        let f = f64::from_bits(x.to_bits().wrapping_sub(k << MANTISSA_BITS)) - 1.0;
        let doublings = f64::from_bits(ROUNDER.to_bits().wrapping_add(k)) - ROUNDER;
        let s = f / (2.0 + f);
        // `2s` is `f - s f`, which keeps the rounding of `s` out of the leading term.
        let excess = self.mul_add(-s * s, self.polynomial(&SERIES, s * s), f);
        let tail = self.mul_add(-s, excess, doublings * LN_2[1]);
        self.mul_add(doublings, LN_2[0], f + tail)
    }

    /// The sine of `x` plus so many quarter turns.
    #[inline(always)]
    fn sine_after(self, quarters: u64, x: f64) -> f64 {
        const SINE: [f64; 8] = inverse_factorials(3, 2);
        const COSINE: [f64; 8] = inverse_factorials(2, 2);
        let (turns, k) = self.nearest_integer(x, FRAC_2_PI);
        let rest = self.mul_add(turns, -QUARTER_TURN[0], x);
        let rest = self.mul_add(turns, -QUARTER_TURN[1], rest);
        let rest = self.mul_add(turns, -QUARTER_TURN[2], rest);
        let (quadrant, z) = (k.wrapping_add(quarters), -rest * rest);
        let sine = self.mul_add(rest * z, self.polynomial(&SINE, z), rest);
        let cosine = self.mul_add(z, self.polynomial(&COSINE, z), 1.0);
        // The sum alone would lose the sign of a zero.
        let sine = sine.copysign(rest);
        let size = if quadrant & 1 == 0 { sine } else { cosine };
        if quadrant & 2 == 0 { size } else { -size }
    }

    #[inline(always)]
    fn sin(self, x: f64) -> f64 {
        self.sine_after(0, x)
    }

    #[inline(always)]
    fn cos(self, x: f64) -> f64 {
        self.sine_after(1, x)
    }

    #[inline(always)]
    fn minus_sin(self, x: f64) -> f64 {
        self.sine_after(2, x)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Function<T> = fn(&Lanes<T, 8, ()>) -> Lanes<T, 8, ()>;

    /// Edges, every magnitude, a fine grid, and the neighbours of zeros and of changes of formula.
    fn points() -> impl Iterator<Item = f64> {
        let edges = [0.0, 5e-324, 709.78, 709.79, 745.1, 745.2, f64::MAX];
        let magnitudes = (-3200..3080).map(|it| 10.0_f64.powf(f64::from(it) / 10.0));
        let grid = (0..20_000).map(|it| f64::from(it).powi(2) * 1.9e-6);
        let steps = [1.0, core::f64::consts::FRAC_PI_4, 0.25 / LOG2_E];
        let multiples = (1..200).chain((200..1_300_000).step_by(997));
        let marks = multiples.flat_map(move |it| steps.map(|step| step * f64::from(it)));
        let near_marks = marks.flat_map(|it| [it.next_down(), it, it.next_up()]);
        let sizes = edges.into_iter().chain([f64::INFINITY, f64::NAN]);
        (sizes.chain(magnitudes).chain(grid).chain(near_marks)).flat_map(|it| [it, -it])
    }

    #[track_caller]
    fn assert_within(ulps: u64, function: Function<f64>, library: fn(f64) -> f64) {
        for x in points() {
            // The other lanes are in every domain, and must not decide for this one.
            let mut lanes = Lanes::splat(1.0);
            lanes.0[5] = x;
            let (got, want) = (function(&lanes).0[5], library(x));
            let is_close = got.to_bits().abs_diff(want.to_bits()) <= ulps;
            let are_nan = got.is_nan() && want.is_nan();
            assert!(is_close || are_nan, "at {x:e}: {got:e}, not {want:e}");
        }
    }

    #[test]
    fn values_are_close_to_the_librarys() {
        assert_within(1, exp, f64::exp);
        assert_within(1, ln, f64::ln);
        assert_within(2, sin, f64::sin);
        assert_within(2, cos, f64::cos);
        assert_within(4, tanh, f64::tanh);
    }

    #[test]
    fn so_they_are_without_fused_operations() {
        const PLAIN: Arithmetic = Arithmetic { fuses: false };
        fn each(lanes: &Lanes<f64, 8, ()>, formula: fn(f64) -> f64) -> Lanes<f64, 8, ()> {
            lanes.0.map(formula).into()
        }
        assert_within(1, |it| each(it, |x| PLAIN.exp(x)), f64::exp);
        assert_within(4, |it| each(it, |x| PLAIN.tanh(x)), f64::tanh);
    }

    #[test]
    fn slopes_are_close_to_the_librarys() {
        assert_within(2, sin_slope, f64::cos);
        assert_within(2, cos_slope, |x| -x.sin());
        assert_within(6, tanh_slope, |x| x.cosh().recip().powi(2));
    }

    #[test]
    fn simple_points_are_exact() {
        let at = |function: Function<f64>, x| function(&Lanes::splat(x)).0[0];
        assert_eq!([at(exp, 0.0), at(cos, 0.0), at(tanh, 30.0)], [1.0; 3]);
        assert_eq!([at(ln, 1.0), at(sin, 0.0), at(exp, -1e3)], [0.0; 3]);
    }

    #[test]
    fn single_precision_overflows_where_it_should() {
        let lanes = Lanes::from([-200.0, -100.0, -1.0, 0.0, 0.5, 88.0, 89.0, 1e30]);
        let function: Function<f32> = exp;
        assert_eq!(function(&lanes).0, lanes.0.map(f32::exp));
    }
}
