//! An inner derivative does not pick up the perturbation of the outer one, in any pairing of modes.
use autodiff_runtime::prelude::*;
use ui_tests::close;

#[autodiff_forward(lagrangian_fwd, Const, Dual, Dual)]
#[autodiff_reverse(lagrangian_rev, Const, Active, Active)]
fn lagrangian(q: f64, v: f64) -> f64 {
    q * q * v * v + q * q * q
}

// Both evaluate q * dL/dv at v = q, which is 2 q^4.
#[autodiff_forward(fwd_over_fwd, Dual, Dual)]
#[autodiff_reverse(rev_over_fwd, Active, Active)]
fn action_by_fwd(q: f64) -> f64 {
    q * lagrangian_fwd(q, q, 1.0).1
}

#[autodiff_forward(fwd_over_rev, Dual, Dual)]
#[autodiff_reverse(rev_over_rev, Active, Active)]
fn action_by_rev(q: f64) -> f64 {
    q * lagrangian_rev(q, q, 1.0).1
}

#[test]
fn forward_outside() {
    close(fwd_over_fwd(1.5, 1.0).1, 27.0);
    close(fwd_over_rev(1.5, 1.0).1, 27.0);
}

#[test]
fn reverse_outside() {
    close(rev_over_fwd(1.5, 1.0).1, 27.0);
    close(rev_over_rev(1.5, 1.0).1, 27.0);
}
