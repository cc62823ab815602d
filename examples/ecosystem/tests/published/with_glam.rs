use crate::assert_close;
use autodiff_runtime::prelude::*;
use glam::{DMat3, DQuat, DVec2, DVec3};

#[autodiff(Reverse, wrt(angle))]
#[autodiff(Forward, wrt(angle), engine = lifted, name = by_tangent)]
fn height(angle: f64, arm: DVec3) -> f64 {
    let turn = DQuat::from_axis_angle(DVec3::Z, angle);
    (turn * arm + DMat3::from_quat(turn) * arm).y
}

#[test]
fn a_quaternion_and_its_matrix_turn_a_vector() {
    let (angle, arm) = (0.3_f64, DVec3::new(2.0, 0.0, 1.0));
    for (value, slope) in [d_height(angle, arm, 1.0), by_tangent(angle, 1.0, arm)] {
        assert_close(value, 4.0 * angle.sin());
        assert_close(slope, 4.0 * angle.cos());
    }
}

#[autodiff(Reverse, wrt(points))]
fn perimeter(points: &[DVec2]) -> f64 {
    points.windows(2).map(|it| it[0].distance(it[1])).sum()
}

#[test]
fn vectors_are_parameters_and_shadows() {
    let mut gradient = [DVec2::ZERO; 2];
    assert_eq!(
        d_perimeter(&[DVec2::ZERO, DVec2::new(3.0, 4.0)], &mut gradient, 1.0),
        5.0
    );
    assert!(gradient[1].abs_diff_eq(DVec2::new(0.6, 0.8), 1e-12));
    assert_eq!(gradient[0], -gradient[1]);
}

#[test]
fn the_hessian_of_a_triple_product() {
    let (value, _, hessian) = hessian!(
        |x: &[f64]| DVec3::new(x[0], 0.0, 0.0)
            .cross(DVec3::Y * x[1])
            .dot(DVec3::splat(3.0)),
        &[2.0, 5.0]
    );
    assert_eq!((value, hessian[(0, 0)], hessian[(0, 1)]), (30.0, 0.0, 3.0));
}
