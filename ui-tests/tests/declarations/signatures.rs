//! Each row of the signature table, in both dialects, at width 1 and above.

use autodiff_runtime::prelude::*;

#[autodiff_forward(value_only, Dual, Const, Const)]
#[autodiff_forward(dual, Dual, Const, Dual)]
#[autodiff_forward(dual_only, DualOnly, Const, DualOnly)]
#[autodiff_forward(two_lanes, 2, Dual, Dual, Dual)]
#[autodiff_forward(packed, 2, Dualv, Const, DualvOnly)]
#[autodiff_reverse(constant_result, Duplicated, Active, Const)]
#[autodiff_reverse(gradient_only, Const, Active, ActiveOnly)]
#[autodiff_reverse(one_seed, 2, Duplicated, Const, Active)]
#[autodiff(Reverse, wrt(x, a), name = two_seeds, width = 2)]
#[autodiff(Reverse, DuplicatedNoNeed, wrt(a), name = lanes_alone, width = 3)]
fn f(x: &[f64], a: f64) -> f64 {
    a * x[0] * x[1]
}

#[autodiff_forward(scale_packed, 2, Dualv, Dualv)]
fn scale(x: &[f64], y: &mut [f64]) {
    y[0] = x[0] * x[1];
}

#[autodiff(Forward, Duplicated, Duplicated, Const, of = f)]
fn declared_forward(x: &[f64], dx: &[f64], a: f64) -> (f64, f64);

#[autodiff(Forward, Const, Duplicated, of = f, width = 2)]
fn declared_implied(x: &[f64], a: f64, da: f64, ea: f64) -> [f64; 3];

#[autodiff(Reverse, wrt(a), of = f, width = 2)]
fn declared_by_name(x: &[f64], a: f64, seed: [f64; 2]) -> (f64, [f64; 2]);

#[autodiff(Reverse, Duplicated, Duplicated, of = scale)]
fn declared_without_result(x: &[f64], dx: &mut [f64], y: &mut [f64], dy: &mut [f64]);

const X: [f64; 2] = [2.0, 3.0];

#[test]
fn forward() {
    assert_eq!(value_only(&X, &[1.0, 0.0], 5.0), 30.0);
    assert_eq!(dual(&X, &[1.0, 0.0], 5.0), (30.0, 15.0));
    assert_eq!(dual_only(&X, &[0.0, 1.0], 5.0), 10.0);
    let lanes = two_lanes(&X, &[1.0, 0.0], &[0.0; 2], 5.0, 0.0, 1.0);
    assert_eq!(lanes, [30.0, 15.0, 6.0]);
}

#[test]
fn packed_lanes() {
    assert_eq!(packed(&X, &[1.0, 0.0, 0.0, 1.0], 5.0), [15.0, 10.0]);
    let (mut y, mut dy) = ([0.0], [9.0; 2]);
    scale_packed(&X, &[1.0, 0.0, 0.0, 1.0], &mut y, &mut dy);
    assert_eq!((y, dy), ([6.0], [3.0, 2.0]));
}

#[test]
#[should_panic(expected = "`x`")]
fn packed_lanes_of_the_wrong_length() {
    packed(&X, &[1.0, 0.0], 5.0);
}

#[test]
fn reverse() {
    let (mut dx, mut ex) = ([0.0; 2], [0.0; 2]);
    assert_eq!(
        (constant_result(&X, &mut dx, 5.0), dx),
        ((30.0, 0.0), [0.0; 2])
    );
    assert_eq!(gradient_only(&X, 5.0, 2.0), 12.0);
    assert_eq!(one_seed(&X, &mut dx, &mut ex, 5.0, 1.0), 30.0);
    assert_eq!([dx, ex], [[15.0, 10.0]; 2]);
}

#[test]
fn a_seed_and_a_gradient_per_lane() {
    let (mut dx, mut ex) = ([0.0; 2], [0.0; 2]);
    assert_eq!(
        two_seeds(&X, &mut dx, &mut ex, 5.0, [1.0, 2.0]),
        (30.0, [6.0, 12.0])
    );
    assert_eq!([dx, ex], [[15.0, 10.0], [30.0, 20.0]]);
    assert_eq!(lanes_alone(&X, 5.0, [1.0, 0.0, -1.0]), [6.0, 0.0, -6.0]);
}

#[test]
fn declarations_of_a_primal_out_of_sight() {
    assert_eq!(declared_forward(&X, &[1.0, 0.0], 5.0), (30.0, 15.0));
    assert_eq!(declared_implied(&X, 5.0, 1.0, 2.0), [30.0, 6.0, 12.0]);
    assert_eq!(declared_by_name(&X, 5.0, [1.0, 2.0]), (30.0, [6.0, 12.0]));
    let mut dx = [0.0; 2];
    declared_without_result(&X, &mut dx, &mut [0.0], &mut [1.0]);
    assert_eq!(dx, [3.0, 2.0]);
}
