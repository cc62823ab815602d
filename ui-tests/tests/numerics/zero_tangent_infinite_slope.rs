//! An input that is not perturbed contributes zero even where its slope is infinite, lane by lane.
use autodiff_runtime::prelude::*;
use ui_tests::close;

#[autodiff_forward(spread_fwd, Dual, Dual, Dual)]
#[autodiff_forward(spread_wide, 2, Dual, Dual, Dual)]
#[autodiff_reverse(spread_rev, Active, Active, Active)]
fn spread(drift: f64, variance: f64) -> f64 {
    drift * drift + variance.sqrt()
}

#[test]
fn one_direction() {
    close(spread_fwd(1.5, 1.0, 0.0, 0.0).1, 3.0);
    close(spread_rev(1.5, 0.0, 1.0).1, 3.0);
}

#[test]
fn a_singular_lane_leaves_its_neighbour_alone() {
    let [value, by_drift, _by_variance] = spread_wide(1.5, 1.0, 0.0, 0.0, 0.0, 1.0);
    close(value, 2.25);
    close(by_drift, 3.0);
}
