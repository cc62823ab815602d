//! Interpolation between rotations or directions that are equal or close.

use super::nalgebra::{
    Isometry, Isometry3, IsometryMatrix3, Quaternion, RealField, Rotation3, SVector, Unit,
    UnitQuaternion,
};
use super::rotations::{as_quaternion, geometry_rule, values};
use super::series::{SMALL, series};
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
    try_slerp[const N: usize] Unit<SVector<Real<E, F>, N>> => Option<Unit<SVector<Real<E, F>, N>>>,
    |from, (to, t, tolerance): (&'a Unit<SVector<Real<E, F>, N>>, Real<E, F>, Real<E, F>)| {
        let [plain_from, plain_to] = [from, to].map(|unit| Unit::new_unchecked(unit.map(|part| part.value)));
        let value = plain_from.try_slerp(&plain_to, t.value, tolerance.value)?;
        let smooth = Rule::<E, method::slerp, _>::apply(from, (to, t));
        Some(Unit::new_unchecked(smooth.zip_map(&value, Scalar::with_value)))
    }
);

geometry_rule!(
    slerp[const N: usize] SVector<Real<E, F>, N> => SVector<Real<E, F>, N>,
    |from, (to, t): (&'a SVector<Real<E, F>, N>, Real<E, F>)| {
        Rule::<E, method::slerp, _>::apply(&Unit::new_normalize(*from), (&Unit::new_normalize(*to), t)).into_inner()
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
    try_slerp[] Rotation3<Real<E, F>> => Option<Rotation3<Real<E, F>>>,
    |from, (to, t, tolerance): (&'a Rotation3<Real<E, F>>, Real<E, F>, Real<E, F>)| {
        let [from, to] = [*from, *to].map(UnitQuaternion::from);
        Rule::<E, method::try_slerp, _>::apply(&from, (&to, t, tolerance)).map(Into::into)
    }
);

macro_rules! poses {
    ($($kind:ident)*) => {$(
        geometry_rule!(lerp_slerp[] $kind<Real<E, F>> => $kind<Real<E, F>>, |from, (to, t): (&'a $kind<Real<E, F>>, Real<E, F>)| {
            let rotation = Rule::<E, method::slerp, _>::apply(&from.rotation, (&to.rotation, t));
            Isometry::from_parts(from.translation.vector.lerp(&to.translation.vector, t).into(), rotation)
        });
        geometry_rule!(
            try_lerp_slerp[] $kind<Real<E, F>> => Option<$kind<Real<E, F>>>,
            |from, (to, t, tolerance): (&'a $kind<Real<E, F>>, Real<E, F>, Real<E, F>)| {
                let rotation = Rule::<E, method::try_slerp, _>::apply(&from.rotation, (&to.rotation, t, tolerance))?;
                Some(Isometry::from_parts(from.translation.vector.lerp(&to.translation.vector, t).into(), rotation))
            }
        );
    )*};
}

poses!(Isometry3 IsometryMatrix3);
