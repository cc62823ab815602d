//! Rotations by little or nothing, where optimisers start.
//!
//! There nalgebra returns a constant, or divides by the angle and loses the derivatives' digits.
//! The rules give its values the derivatives of formulas that are smooth.

use super::kernels::{dense, floats, plain, revalued};
use super::nalgebra::allocator::Allocator;
use super::nalgebra::{
    Const, DefaultAllocator, Dim, Isometry3, Matrix, Matrix3, OMatrix, Quaternion, RealField,
    Rotation, Rotation3, Storage, U3, Unit, UnitQuaternion, Vector, Vector3,
};
use super::refine::orthogonal_factor;
use crate::integrations::call::{Rule, method};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

/// Below this square of an angle the rules use series.
pub const SMALL: f64 = 1e-2;

/// A power series that starts with 1, from the ratio of coefficient `k` to the one before it.
pub fn series<E: Engine, F: Float>(x: Real<E, F>, ratio: impl Fn(f64) -> Real<E, F>) -> Real<E, F> {
    const TERMS: u8 = 10;
    let one = Real::from_f64(1.0);
    (1..=TERMS).rfold(one, |rest, k| one + ratio(k.into()) * x * rest)
}

pub fn values<E: Engine, F: Float + RealField>(
    rotation: &UnitQuaternion<Real<E, F>>,
) -> UnitQuaternion<F> {
    Unit::new_unchecked(Quaternion::from(rotation.coords.map(|part| part.value)))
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
        let cosine = series(square, |k| Real::from_f64(-0.125 / (k * (2.0 * k - 1.0))));
        let sinc = series(square, |k| Real::from_f64(-0.125 / (k * (2.0 * k + 1.0))));
        Quaternion::from_parts(cosine, axis * (sinc * F::narrow(0.5)))
    })
}

fn exponential<E: Engine, F: Float + RealField>(
    axis: Vector3<Real<E, F>>,
) -> UnitQuaternion<Real<E, F>> {
    match small_exponential(&axis) {
        Some(smooth) => as_quaternion(smooth, UnitQuaternion::new(axis.map(|part| part.value))),
        None => UnitQuaternion::new(axis),
    }
}

/// The shortest rotation from one direction to another, if it is a small one.
fn small_arc<E: Engine, F: Float + RealField>(
    from: &Vector<Real<E, F>, U3, impl Storage<Real<E, F>, U3>>,
    to: &Vector<Real<E, F>, U3, impl Storage<Real<E, F>, U3>>,
) -> Option<Quaternion<Real<E, F>>> {
    let (from, to) = (from.normalize(), to.normalize());
    let cosine = from.dot(&to);
    (1.0 - cosine.to_f64() < SMALL)
        .then(|| Quaternion::from_parts(cosine + F::narrow(1.0), from.cross(&to)).normalize())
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

geometry_rule!(new_unit_quaternion[] Vector3<Real<E, F>> => UnitQuaternion<Real<E, F>>, |axis, (): ()| exponential(*axis));

geometry_rule!(new_isometry[] Vector3<Real<E, F>> => Isometry3<Real<E, F>>, |translation, axis: Vector3<Real<E, F>>| {
    Isometry3::from_parts((*translation).into(), exponential(axis))
});

geometry_rule!(new_rotation[] Vector3<Real<E, F>> => Rotation3<Real<E, F>>, |axis, (): ()| match small_exponential(axis) {
    Some(smooth) => as_rotation(smooth, Rotation3::new(axis.map(|part| part.value))),
    None => Rotation3::new(*axis),
});

geometry_rule!(
    rotation_about[S: Storage<Real<E, F>, U3>] Unit<Vector<Real<E, F>, U3, S>> => Rotation3<Real<E, F>>,
    |axis, angle: Real<E, F>| match angle.value == F::ZERO {
        true => as_rotation(*UnitQuaternion::from_axis_angle(axis, angle), Rotation3::identity()),
        false => Rotation3::from_axis_angle(axis, angle),
    }
);

macro_rules! between {
    ($($name:ident: $kind:ident, $revalue:ident;)*) => {$(
        geometry_rule!(
            $name[S: Storage<Real<E, F>, U3>, S2: Storage<Real<E, F>, U3>] Vector<Real<E, F>, U3, S> => Option<$kind<Real<E, F>>>,
            |from, to: &'a Vector<Real<E, F>, U3, S2>| match small_arc(from, to) {
                Some(smooth) => {
                    let value = $kind::rotation_between(&from.map(|part| part.value), &to.map(|part| part.value));
                    Some($revalue(smooth, value?))
                }
                None => $kind::rotation_between(from, to),
            }
        );
    )*};
}

between! {
    quaternion_between: UnitQuaternion, as_quaternion;
    rotation_between: Rotation3, as_rotation;
}

macro_rules! nearest {
    ($($size:literal)*) => {$(
        geometry_rule!(
            nearest_rotation[] OMatrix<Real<E, F>, Const<$size>, Const<$size>> => Rotation<Real<E, F>, $size>,
            |matrix, (): ()| {
                let value = Rotation::<F, $size>::from_matrix(&plain::<E, _, _, _, _>(matrix)).into_inner();
                Rotation::from_matrix_unchecked(revalued(&orthogonal_factor::<E, F>(&dense(matrix), &floats(&value)), &value))
            }
        );
    )*};
}

nearest!(2 3);

geometry_rule!(nearest_quaternion[] Matrix3<Real<E, F>> => UnitQuaternion<Real<E, F>>, |matrix, (): ()| {
    Rule::<E, method::nearest_rotation, ()>::apply(matrix, ()).into()
});

geometry_rule!(scaled_axis[] UnitQuaternion<Real<E, F>> => Vector3<Real<E, F>>, |rotation, (): ()| {
    let tangent = rotation.imag() / rotation.w;
    let square = tangent.dot(&tangent);
    if square.to_f64() < SMALL {
        let arctangent = series(square, |k| Real::from_f64((1.0 - 2.0 * k) / (1.0 + 2.0 * k)));
        return (tangent * (arctangent + arctangent)).zip_map(&values(rotation).scaled_axis(), Scalar::with_value);
    }
    rotation.scaled_axis()
});

geometry_rule!(scaled_axis[] Rotation3<Real<E, F>> => Vector3<Real<E, F>>, |rotation, (): ()| {
    let matrix = rotation.matrix();
    if 3.0 - matrix.trace().to_f64() < SMALL {
        let skew = (matrix - matrix.transpose()) * Real::from_f64(0.5);
        let sine = Vector3::new(skew[(2, 1)], skew[(0, 2)], skew[(1, 0)]);
        let arcsine = series(sine.dot(&sine), |k| Real::from_f64((2.0 * k - 1.0).powi(2) / (2.0 * k * (2.0 * k + 1.0))));
        let value = Rotation3::from_matrix_unchecked(matrix.map(|element| element.value)).scaled_axis();
        return (sine * arcsine).zip_map(&value, Scalar::with_value);
    }
    rotation.scaled_axis()
});

// Where the user asks, a vector that is too short is a branch like any other.
impl<E: Engine, F: Float + RealField, R: Dim, C: Dim, S> Rule<E, method::try_new_unit, Real<E, F>>
    for Matrix<Real<E, F>, R, C, S>
where
    S: Storage<Real<E, F>, R, C>,
    DefaultAllocator: Allocator<R, C>,
{
    type Output = Option<Unit<OMatrix<Real<E, F>, R, C>>>;
    type Accepted = Real<E, F>;

    fn apply(&self, shortest: Real<E, F>) -> Self::Output {
        Unit::try_new(plain::<E, _, _, _, _>(self), shortest.value)?;
        Some(Unit::new_normalize(self.clone_owned()))
    }
}
