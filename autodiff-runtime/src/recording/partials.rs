//! The first and second partials that a recording keeps for one operation.

use crate::lifted::number::{Engine, Forward, Plain, Real};
use crate::scalar::{Partial, Scalar, ties};

/// A number on which a slope gives its own derivative, and tells whether it has one at all.
pub type Probe = Real<Forward<Plain, 1>>;

/// A second partial that is zero everywhere. Unlike one that happens to be zero, it absorbs an
/// infinite tangent, which would otherwise spread NaN to every input of a sum.
pub const STRAIGHT: f64 = -0.0;

#[inline(always)]
pub fn is_straight(second: f64) -> bool {
    ties::is_negative_zero(second)
}

#[derive(Clone, Copy)]
pub struct Partials {
    /// By `a` and by `b`.
    pub first: [f64; 2],
    /// By `aa`, `ab` and `bb`.
    pub second: [f64; 3],
}

impl Partials {
    #[inline(always)]
    pub fn linear(first: [f64; 2]) -> Partials {
        let second = [STRAIGHT; 3];
        Partials { first, second }
    }

    /// Whether a second partial by operands that vary is zero all around the point.
    #[inline(always)]
    pub fn has_straight(&self, [a, b]: [bool; 2]) -> bool {
        let mut pairs = [a, a && b, b].into_iter().zip(self.second);
        pairs.any(|(varies, second)| varies && is_straight(second))
    }

    /// Makes a plain zero of each second partial that an ordinary point has. The slopes of `hypot` are
    /// constants at the origin alone, and a pattern must not depend on that.
    pub fn curve_as_elsewhere(
        &mut self,
        point: [f64; 2],
        varies: [bool; 2],
        slopes: &impl Fn([Probe; 2]) -> [Partial<Probe>; 2],
    ) {
        let ordinary = [0, 1].map(|side| {
            if varies[side] {
                [0.6, 0.7][side]
            } else {
                point[side]
            }
        });
        let elsewhere = in_units([1.0; 2], ordinary, varies, slopes).second;
        for (second, elsewhere) in self.second.iter_mut().zip(elsewhere) {
            if is_straight(*second) && !is_straight(elsewhere) {
                *second = 0.0;
            }
        }
    }

    #[inline(always)]
    fn are_finite(&self) -> bool {
        self.first
            .iter()
            .chain(&self.second)
            .all(|it| it.is_finite())
    }
}

#[inline(always)]
pub fn varying(value: f64, tangent: f64) -> Probe {
    Probe::constant(value).with_lane(0, Real::constant(tangent))
}

/// The partials at `point` by the operands that vary, and the unit in which each operand is measured.
///
/// The second partial of `ln` overflows at `1e-200` and underflows at `1e200`. In units of the
/// operand it is -1.
#[inline]
pub fn in_range(
    point: [f64; 2],
    varies: [bool; 2],
    slopes: impl Fn([Probe; 2]) -> [Partial<Probe>; 2],
) -> (Partials, [f64; 2]) {
    const LARGE: f64 = 1e9;
    let plain = in_units([1.0; 2], point, varies, &slopes);
    let overflows = !plain.are_finite();
    let units = [0, 1].map(|side| {
        let size = point[side].abs();
        match varies[side] && size.is_normal() && (overflows || size > LARGE) {
            true => power_of_two_below(size),
            false => 1.0,
        }
    });
    let scaled = (units != [1.0; 2]).then(|| in_units(units, point, varies, &slopes));
    match scaled.filter(Partials::are_finite) {
        Some(scaled) => (scaled, units),
        None => (plain, [1.0; 2]),
    }
}

#[inline]
fn in_units(
    units: [f64; 2],
    point: [f64; 2],
    varies: [bool; 2],
    slopes: &impl Fn([Probe; 2]) -> [Partial<Probe>; 2],
) -> Partials {
    let mut partials = Partials::linear([0.0; 2]);
    for moved in (0..2).filter(|&side| varies[side]) {
        let mut operands = point.map(Probe::constant);
        operands[moved] = varying(point[moved], units[moved]);
        let slopes = slopes(operands);
        for side in (moved..2).filter(|&side| varies[side]) {
            let slope = slopes[side].apply(Probe::constant(units[side]), Scalar::scale);
            partials.first[side] = slope.value;
            if Forward::varies(slope) {
                partials.second[moved + side] = slope.lane(0).value;
            }
        }
    }
    partials
}

/// Scaling by it rounds nothing.
fn power_of_two_below(size: f64) -> f64 {
    f64::from_bits(size.to_bits() & f64::INFINITY.to_bits())
}
