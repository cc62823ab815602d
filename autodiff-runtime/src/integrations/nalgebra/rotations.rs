//! Rotations by little or nothing, where optimisers start.
//!
//! There nalgebra returns a constant, or divides by the angle and loses the derivatives' digits.
//! The rules give its values the derivatives of formulas that are smooth.

use super::kernels::dense;
use super::nalgebra::{Quaternion, RealField, Rotation, Rotation3, Unit, UnitQuaternion, Vector3};
use super::series::{SMALL, cosh_of_square, series, sinhc_of_square};
use crate::integrations::call::{Rule, method};
use crate::integrations::precision::epsilon;
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

pub fn values<E: Engine, F: Float + RealField>(
    rotation: &UnitQuaternion<Real<E, F>>,
) -> UnitQuaternion<F> {
    Unit::new_unchecked(Quaternion::from(rotation.coords.map(|part| part.value)))
}

fn matrix_values<E: Engine, F: Float + RealField>(
    rotation: &Rotation3<Real<E, F>>,
) -> Rotation3<F> {
    Rotation::from_matrix_unchecked(rotation.matrix().map(|element| element.value))
}

pub fn as_quaternion<E: Engine, F: Float + RealField>(
    smooth: Quaternion<Real<E, F>>,
    value: UnitQuaternion<F>,
) -> UnitQuaternion<Real<E, F>> {
    Unit::new_unchecked(Quaternion::from(
        smooth.coords.zip_map(&value.coords, Scalar::with_value),
    ))
}

pub fn as_rotation<E: Engine, F: Float + RealField>(
    smooth: Quaternion<Real<E, F>>,
    value: Rotation3<F>,
) -> Rotation3<Real<E, F>> {
    let matrix = Unit::new_unchecked(smooth)
        .to_rotation_matrix()
        .into_inner();
    Rotation::from_matrix_unchecked(matrix.zip_map(value.matrix(), Scalar::with_value))
}

/// The rotation with this scaled axis, if it is a small one.
fn small_exponential<E: Engine, F: Float + RealField>(
    axis: &Vector3<Real<E, F>>,
) -> Option<Quaternion<Real<E, F>>> {
    let square = axis.dot(axis);
    (square.to_f64() < SMALL).then(|| {
        let half = square * F::narrow(-0.25);
        Quaternion::from_parts(
            cosh_of_square(half),
            axis * (sinhc_of_square(half) * F::narrow(0.5)),
        )
    })
}

pub fn exponential<E: Engine, F: Float + RealField>(
    axis: Vector3<Real<E, F>>,
) -> UnitQuaternion<Real<E, F>> {
    match small_exponential(&axis) {
        Some(smooth) => as_quaternion(smooth, UnitQuaternion::new(axis.map(|part| part.value))),
        None => UnitQuaternion::new(axis),
    }
}

pub fn matrix_exponential<E: Engine, F: Float + RealField>(
    axis: Vector3<Real<E, F>>,
) -> Rotation3<Real<E, F>> {
    match small_exponential(&axis) {
        Some(smooth) => as_rotation(smooth, Rotation3::new(axis.map(|part| part.value))),
        None => Rotation3::new(axis),
    }
}

/// The scaled axis of the rotation that a quaternion of any length stands for, if it is a small one.
fn small_logarithm<E: Engine, F: Float + RealField>(
    rotation: &Quaternion<Real<E, F>>,
) -> Option<Vector3<Real<E, F>>> {
    let tangent = rotation.imag() / rotation.w;
    let square = tangent.dot(&tangent);
    (square.to_f64() < SMALL).then(|| {
        let arctangent = series(square, |k| {
            Real::from_f64((1.0 - 2.0 * k) / (1.0 + 2.0 * k))
        });
        tangent * (arctangent + arctangent)
    })
}

/// The axis of a rotation matrix, times the sine of its angle.
fn sine<E: Engine, F: Float + RealField>(rotation: &Rotation3<Real<E, F>>) -> Vector3<Real<E, F>> {
    let skew = (rotation.matrix() - rotation.matrix().transpose()) * Real::from_f64(0.5);
    Vector3::new(skew[(2, 1)], skew[(0, 2)], skew[(1, 0)])
}

fn small_matrix_logarithm<E: Engine, F: Float + RealField>(
    rotation: &Rotation3<Real<E, F>>,
) -> Option<Vector3<Real<E, F>>> {
    (3.0 - rotation.matrix().trace().to_f64() < SMALL).then(|| {
        let (sine, ratio) = (sine(rotation), |k: f64| {
            (2.0 * k - 1.0).powi(2) / (2.0 * k * (2.0 * k + 1.0))
        });
        sine * series(sine.dot(&sine), |k| Real::from_f64(ratio(k)))
    })
}

/// A power of the rotation that a quaternion of any length stands for, if that rotation is small.
pub fn small_power<E: Engine, F: Float + RealField>(
    rotation: &Quaternion<Real<E, F>>,
    exponent: Real<E, F>,
) -> Option<Quaternion<Real<E, F>>> {
    small_logarithm(rotation).map(|axis| exponential(axis * exponent).into_inner())
}

/// The rule for a method or a constructor.
macro_rules! geometry_rule {
    ($name:ident[$($generics:tt)*] $receiver:ty => $output:ty, |$this:ident, $argument:tt: $given:ty| $body:expr) => {
        impl<'a, E: Engine, F: Float + RealField, $($generics)*> Rule<E, method::$name, $given> for $receiver {
            type Output = $output;
            type Accepted = $given;

            fn apply(&self, $argument: $given) -> $output {
                let $this = self;
                $body
            }
        }
    };
}
pub(super) use geometry_rule;

geometry_rule!(scaled_axis[] UnitQuaternion<Real<E, F>> => Vector3<Real<E, F>>, |rotation, (): ()| {
    match small_logarithm(rotation) {
        Some(smooth) => smooth.zip_map(&values(rotation).scaled_axis(), Scalar::with_value),
        None => rotation.scaled_axis(),
    }
});

geometry_rule!(scaled_axis[] Rotation3<Real<E, F>> => Vector3<Real<E, F>>, |rotation, (): ()| {
    match small_matrix_logarithm(rotation) {
        Some(smooth) => smooth.zip_map(&matrix_values(rotation).scaled_axis(), Scalar::with_value),
        None => rotation.scaled_axis(),
    }
});

geometry_rule!(ln[] UnitQuaternion<Real<E, F>> => Quaternion<Real<E, F>>, |rotation, (): ()| {
    Quaternion::from_imag(Rule::<E, method::scaled_axis, ()>::apply(rotation, ()))
});

geometry_rule!(powf[] UnitQuaternion<Real<E, F>> => UnitQuaternion<Real<E, F>>, |rotation, exponent: Real<E, F>| {
    match small_power(rotation, exponent) {
        Some(smooth) => as_quaternion(smooth, values(rotation).powf(exponent.value)),
        None => rotation.powf(exponent),
    }
});

geometry_rule!(powf[] Rotation3<Real<E, F>> => Rotation3<Real<E, F>>, |rotation, exponent: Real<E, F>| {
    match small_matrix_logarithm(rotation) {
        Some(axis) => as_rotation(*exponential(axis * exponent), matrix_values(rotation).powf(exponent.value)),
        None => rotation.powf(exponent),
    }
});

geometry_rule!(exp[] Quaternion<Real<E, F>> => Quaternion<Real<E, F>>, |quaternion, (): ()| {
    let (value, length) = (Quaternion::from(quaternion.coords.map(|part| part.value)).exp(), quaternion.w.exp());
    // Without an imaginary part nalgebra gives 1 whatever the real part is, and that has no derivative.
    let is_exponential = (value.norm().widen() / length.to_f64() - 1.0).abs() < epsilon::<F>().sqrt();
    match small_exponential(&(quaternion.imag() * Real::from_f64(2.0))).filter(|_| is_exponential) {
        Some(turn) => Quaternion::from((turn.coords * length).zip_map(&value.coords, Scalar::with_value)),
        None => quaternion.exp(),
    }
});

/// An angle of nothing has the kink of a zero norm, where nalgebra's formulas have infinite slopes.
macro_rules! angles {
    ($($kind:ident: $values:ident, $sine:expr;)*) => {$(
        geometry_rule!(angle[] $kind<Real<E, F>> => Real<E, F>, |rotation, (): ()| {
            match $values(rotation).angle() == F::ZERO {
                true => dense::<E, _, _, _, _>(&$sine(rotation)).norm_at_zero().cast(),
                false => rotation.angle(),
            }
        });
        geometry_rule!(angle_to[] $kind<Real<E, F>> => Real<E, F>, |from, to: &'a $kind<Real<E, F>>| {
            Rule::<E, method::angle, ()>::apply(&from.rotation_to(to), ())
        });
    )*};
}

angles! {
    UnitQuaternion: values, Quaternion::<Real<E, F>>::imag;
    Rotation3: matrix_values, sine;
}
