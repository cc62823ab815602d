//! Interpolation between rotations or directions that are equal or close.

use super::nalgebra::{Isometry3, Quaternion, RealField, Rotation3, SVector, Unit, UnitQuaternion};
use super::rotations::{SMALL, as_quaternion, geometry_rule, series, values};
use crate::integrations::call::{Rule, method};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

/// The point at `t` on the arc between two directions, if that is short.
fn on_short_arc<E: Engine, F: Float + RealField, const N: usize>(
    from: &SVector<Real<E, F>, N>,
    to: &SVector<Real<E, F>, N>,
    t: Real<E, F>,
) -> Option<SVector<Real<E, F>, N>> {
    let one = Real::from_f64(1.0);
    let shortfall = from.dot(to) - one;
    // This is `sin(t angle) / sin(angle)`, in powers of `cos(angle) - 1`.
    let weight = |t: Real<E, F>| {
        t * series(shortfall, |k| {
            (t * t - F::narrow(k * k)) / F::narrow(k * (2.0 * k + 1.0))
        })
    };
    let reach = t.to_f64().abs() + 1.0;
    (shortfall.to_f64().abs() * reach * reach < SMALL)
        .then(|| from * weight(one - t) + to * weight(t))
}

fn on_short_turn<E: Engine, F: Float + RealField>(
    from: &UnitQuaternion<Real<E, F>>,
    to: &UnitQuaternion<Real<E, F>>,
    t: Real<E, F>,
) -> Option<Quaternion<Real<E, F>>> {
    let to = to.coords * from.coords.dot(&to.coords).signum();
    on_short_arc(&from.coords, &to, t).map(Quaternion::from)
}

geometry_rule!(
    slerp[const N: usize] Unit<SVector<Real<E, F>, N>> => Unit<SVector<Real<E, F>, N>>,
    |from, (to, t): (&'a Unit<SVector<Real<E, F>, N>>, Real<E, F>)| {
        let Some(smooth) = on_short_arc(from, to, t) else {
            return from.slerp(to, t);
        };
        let [from, to] = [from, to].map(|unit| Unit::new_unchecked(unit.map(|part| part.value)));
        Unit::new_unchecked(smooth.zip_map(&from.slerp(&to, t.value), Scalar::with_value))
    }
);

geometry_rule!(
    slerp[] UnitQuaternion<Real<E, F>> => UnitQuaternion<Real<E, F>>,
    |from, (to, t): (&'a UnitQuaternion<Real<E, F>>, Real<E, F>)| match on_short_turn(from, to, t) {
        Some(smooth) => as_quaternion(smooth, values(from).slerp(&values(to), t.value)),
        None => from.slerp(to, t),
    }
);

geometry_rule!(
    try_slerp[] UnitQuaternion<Real<E, F>> => Option<UnitQuaternion<Real<E, F>>>,
    |from, (to, t, tolerance): (&'a UnitQuaternion<Real<E, F>>, Real<E, F>, Real<E, F>)| match on_short_turn(from, to, t) {
        Some(smooth) => Some(as_quaternion(smooth, values(from).try_slerp(&values(to), t.value, tolerance.value)?)),
        None => from.try_slerp(to, t, tolerance),
    }
);

geometry_rule!(
    slerp[] Rotation3<Real<E, F>> => Rotation3<Real<E, F>>,
    |from, (to, t): (&'a Rotation3<Real<E, F>>, Real<E, F>)| {
        Rule::<E, method::slerp, _>::apply(&UnitQuaternion::from(*from), (&UnitQuaternion::from(*to), t)).into()
    }
);

geometry_rule!(
    lerp_slerp[] Isometry3<Real<E, F>> => Isometry3<Real<E, F>>,
    |from, (to, t): (&'a Isometry3<Real<E, F>>, Real<E, F>)| {
        let translation = from.translation.vector.lerp(&to.translation.vector, t);
        Isometry3::from_parts(translation.into(), Rule::<E, method::slerp, _>::apply(&from.rotation, (&to.rotation, t)))
    }
);
