//! A value that a branch or `max` discards contributes nothing, even when it or its slope is infinite or NaN.
use autodiff_runtime::prelude::*;
use ui_tests::close;

#[autodiff_forward(flow_fwd, Dual, Dual)]
#[autodiff_reverse(flow_rev, Active, Active)]
fn flow(head: f64) -> f64 {
    let turbulent = head.sqrt();
    let laminar = 0.5 * head;
    if head > 4.0 { turbulent } else { laminar }
}

#[autodiff_forward(floored_fwd, Dual, Dual)]
#[autodiff_reverse(floored_rev, Active, Active)]
fn floored(p: f64) -> f64 {
    p.ln().max(-30.0) + 2.0 * p
}

#[autodiff_reverse(charged_rev, Active, Const, Active)]
fn charged(amount: f64, cap: f64) -> f64 {
    let headroom = cap * amount;
    if cap.is_finite() {
        headroom
    } else {
        3.0 * amount
    }
}

#[test]
fn computed_before_the_branch() {
    for (head, want) in [(0.0, 0.5), (-1.0, 0.5), (16.0, 0.125)] {
        close(flow_rev(head, 1.0).1, want);
        close(flow_fwd(head, 1.0).1, want);
    }
}

#[test]
fn loser_of_max() {
    close(floored_rev(0.0, 1.0).1, 2.0);
    close(floored_fwd(0.0, 1.0).1, 2.0);
}

#[test]
fn infinite_constant() {
    close(charged_rev(2.0, f64::INFINITY, 1.0).1, 3.0);
}
