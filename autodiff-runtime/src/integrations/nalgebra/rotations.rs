//! Rotations by nothing, where optimisers start and nalgebra returns a constant.
//!
//! There the rules use series, which are exact to the highest order of derivative.

use super::nalgebra::{Isometry3, Quaternion, RealField, Rotation3, UnitQuaternion, Vector3};
use crate::integrations::call::{Entry, Rule, method};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

/// The square of a vector that nalgebra takes for zero.
fn negligible_square<E: Engine, F: Float + RealField>(
    vector: &Vector3<Real<E, F>>,
) -> Option<Real<E, F>> {
    let (square, threshold) = (vector.dot(vector), F::narrow(2.0) * F::default_epsilon());
    (square.value <= threshold * threshold).then_some(square)
}

fn series<E: Engine, F: Float>(x: Real<E, F>, coefficients: &[f64]) -> Real<E, F> {
    coefficients
        .iter()
        .rfold(Real::default(), |sum, &coefficient| {
            sum * x + F::narrow(coefficient)
        })
}

fn exponential<E: Engine, F: Float + RealField>(
    axis: Vector3<Real<E, F>>,
) -> UnitQuaternion<Real<E, F>> {
    let Some(square) = negligible_square(&axis) else {
        return UnitQuaternion::from_scaled_axis(axis);
    };
    let cosine = series(square, &[1.0, -1.0 / 8.0, 1.0 / 384.0, -1.0 / 46080.0]);
    let vector = axis * series(square, &[0.5, -1.0 / 48.0, 1.0 / 3840.0]);
    UnitQuaternion::new_unchecked(Quaternion::from_parts(
        cosine,
        vector.map(|part| part.with_value(F::ZERO)),
    ))
}

/// The rule for a constructor, whose scaled axis stands as the receiver.
macro_rules! constructor {
    ($name:ident[$($other:ident)?] -> $output:ident, |$axis:ident, $argument:tt: $given:ty as $accepted:ty| $body:expr) => {
        impl<E: Engine, F: Float + RealField, T: Entry<E, Float = F> $(, $other: Entry<E, Float = F>)?> Rule<E, method::$name, $given> for Vector3<T> {
            type Output = $output<Real<E, F>>;
            type Accepted = $accepted;

            fn apply(&self, $argument: $given) -> Self::Output {
                let $axis = self.map(T::real);
                $body
            }
        }
    };
}

constructor!(new_unit_quaternion[] -> UnitQuaternion, |axis, (): () as ()| exponential(axis));

constructor!(new_isometry[U] -> Isometry3, |axis, translation: Vector3<U> as Vector3<T>| {
    Isometry3::from_parts(translation.map(U::real).into(), exponential(axis))
});

constructor!(new_rotation[] -> Rotation3, |axis, (): () as ()| {
    if negligible_square(&axis).is_none() {
        return Rotation3::new(axis);
    }
    let value = Rotation3::new(axis.map(|part| part.value));
    let matrix = exponential(axis).to_rotation_matrix().into_inner();
    Rotation3::from_matrix_unchecked(matrix.zip_map(value.matrix(), Scalar::with_value))
});

impl<E: Engine, F: Float + RealField> Rule<E, method::scaled_axis, ()>
    for UnitQuaternion<Real<E, F>>
{
    type Output = Vector3<Real<E, F>>;
    type Accepted = ();

    fn apply(&self, (): ()) -> Self::Output {
        let tangent = self.imag() / self.w;
        let Some(square) = negligible_square(&tangent) else {
            return self.scaled_axis();
        };
        let value =
            UnitQuaternion::new_unchecked(Quaternion::from(self.coords.map(|part| part.value)))
                .scaled_axis();
        (tangent * series(square, &[2.0, -2.0 / 3.0, 2.0 / 5.0]))
            .zip_map(&value, Scalar::with_value)
    }
}
