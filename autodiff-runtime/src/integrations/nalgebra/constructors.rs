//! The constructors of transformations that hold a rotation by little or nothing.

use super::kernels::{dense, floats, plain, revalued};
use super::nalgebra::allocator::Allocator;
use super::nalgebra::{
    Const, DefaultAllocator, Dim, Isometry, Isometry3, IsometryMatrix3, Matrix, Matrix3, Matrix4,
    OMatrix, Point3, Quaternion, RealField, Rotation, Rotation3, Similarity, Similarity3,
    SimilarityMatrix3, Storage, U3, Unit, UnitQuaternion, Vector, Vector3,
};
use super::refine::orthogonal_factor;
use super::rotations::{
    as_quaternion, as_rotation, exponential, geometry_rule, matrix_exponential, small_power,
};
use super::series::SMALL;
use crate::integrations::call::{Rule, method};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

/// The constructors that take a scaled axis, for one kind of rotation.
macro_rules! from_scaled_axis {
    ($exponential:ident: $new:ident -> $kind:ident, $pose:ident $turn:ident -> $isometry:ident, $scaled:ident -> $similarity:ident) => {
        geometry_rule!(
            $new[S: Storage<Real<E, F>, U3>] Vector<Real<E, F>, U3, S> => $kind<Real<E, F>>,
            |axis, (): ()| $exponential(axis.clone_owned())
        );
        geometry_rule!($pose[] Vector3<Real<E, F>> => $isometry<Real<E, F>>, |translation, axis: Vector3<Real<E, F>>| {
            Isometry::from_parts((*translation).into(), $exponential(axis))
        });
        geometry_rule!($turn[] Vector3<Real<E, F>> => $isometry<Real<E, F>>, |axis, (): ()| {
            Isometry::from_parts(Vector3::zeros().into(), $exponential(*axis))
        });
        geometry_rule!(
            $scaled[] Vector3<Real<E, F>> => $similarity<Real<E, F>>,
            |translation, (axis, scaling): (Vector3<Real<E, F>>, Real<E, F>)| {
                Similarity::from_parts((*translation).into(), $exponential(axis), scaling)
            }
        );
    };
}

from_scaled_axis!(exponential: new_unit_quaternion -> UnitQuaternion,
    new_isometry isometry_rotation -> Isometry3, new_similarity -> Similarity3);
from_scaled_axis!(matrix_exponential: new_rotation -> Rotation3,
    new_isometry_matrix isometry_matrix_rotation -> IsometryMatrix3, new_similarity_matrix -> SimilarityMatrix3);

geometry_rule!(homogeneous_rotation[] Vector3<Real<E, F>> => Matrix4<Real<E, F>>, |axis, (): ()| {
    matrix_exponential(*axis).to_homogeneous()
});

geometry_rule!(rotation_wrt_point[] Vector3<Real<E, F>> => Matrix4<Real<E, F>>, |axis, centre: Point3<Real<E, F>>| {
    Isometry::rotation_wrt_point(matrix_exponential(*axis), centre).to_homogeneous()
});

/// The shortest rotation from one direction to another, to this power, if it is a small one.
fn small_arc<E: Engine, F: Float + RealField>(
    from: &Vector<Real<E, F>, U3, impl Storage<Real<E, F>, U3>>,
    to: &Vector<Real<E, F>, U3, impl Storage<Real<E, F>, U3>>,
    power: Real<E, F>,
) -> Option<Quaternion<Real<E, F>>> {
    let (from, to) = (from.normalize(), to.normalize());
    let cosine = from.dot(&to);
    let arc = Quaternion::from_parts(cosine + F::narrow(1.0), from.cross(&to));
    small_power(&arc, power).filter(|_| 1.0 - cosine.to_f64() < SMALL)
}

/// The rules for the rotation between two directions, which `$wrap` makes of vectors.
macro_rules! between {
    ($($whole:ident, $scaled:ident: $kind:ident::$library:ident($direction:ident, $wrap:expr), $revalue:ident;)*) => {$(
        geometry_rule!(
            $scaled[S: Storage<Real<E, F>, U3>, S2: Storage<Real<E, F>, U3>] $direction<E, F, S> => Option<$kind<Real<E, F>>>,
            |from, (to, power): (&'a $direction<E, F, S2>, Real<E, F>)| match small_arc(from, to, power) {
                Some(smooth) => {
                    let [from, to] = [from.map(|part| part.value), to.map(|part| part.value)].map($wrap);
                    Some($revalue(smooth, $kind::$library(&from, &to, power.value)?))
                }
                None => $kind::$library(from, to, power),
            }
        );
        geometry_rule!(
            $whole[S: Storage<Real<E, F>, U3>, S2: Storage<Real<E, F>, U3>] $direction<E, F, S> => Option<$kind<Real<E, F>>>,
            |from, to: &'a $direction<E, F, S2>| Rule::<E, method::$scaled, _>::apply(from, (to, Real::from_f64(1.0)))
        );
    )*};
}

type Direction<E, F, S> = Vector<Real<E, F>, U3, S>;
type Axis<E, F, S> = Unit<Direction<E, F, S>>;

between! {
    quaternion_between, scaled_quaternion_between:
        UnitQuaternion::scaled_rotation_between(Direction, core::convert::identity), as_quaternion;
    quaternion_between, scaled_quaternion_between:
        UnitQuaternion::scaled_rotation_between_axis(Axis, Unit::new_unchecked), as_quaternion;
    rotation_between, scaled_rotation_between:
        Rotation3::scaled_rotation_between(Direction, core::convert::identity), as_rotation;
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

type UnitAndLength<E, F, R, C> = (Unit<OMatrix<Real<E, F>, R, C>>, Real<E, F>);

// Where the user asks, a vector that is too short is a branch like any other.
impl<E: Engine, F: Float + RealField, R: Dim, C: Dim, S>
    Rule<E, method::try_unit_and_length, Real<E, F>> for Matrix<Real<E, F>, R, C, S>
where
    S: Storage<Real<E, F>, R, C>,
    DefaultAllocator: Allocator<R, C>,
{
    type Output = Option<UnitAndLength<E, F, R, C>>;
    type Accepted = Real<E, F>;

    fn apply(&self, shortest: Real<E, F>) -> Self::Output {
        Unit::try_new(plain::<E, _, _, _, _>(self), shortest.value)?;
        Some(Unit::new_and_get(self.clone_owned()))
    }
}

impl<E: Engine, F: Float + RealField, R: Dim, C: Dim, S> Rule<E, method::try_new_unit, Real<E, F>>
    for Matrix<Real<E, F>, R, C, S>
where
    S: Storage<Real<E, F>, R, C>,
    DefaultAllocator: Allocator<R, C>,
{
    type Output = Option<Unit<OMatrix<Real<E, F>, R, C>>>;
    type Accepted = Real<E, F>;

    fn apply(&self, shortest: Real<E, F>) -> Self::Output {
        Some(Rule::<E, method::try_unit_and_length, _>::apply(self, shortest)?.0)
    }
}
