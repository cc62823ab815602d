//! The reverse sweep covers exactly the statements that ran before a `break` or `continue`.
use autodiff_runtime::prelude::*;
use ui_tests::{all_close, close};

#[autodiff_forward(paid_fwd, Dual, Const, Dual)]
#[autodiff_reverse(paid_rev, Duplicated, Const, Active)]
fn paid(claims: &[f64], limit: f64) -> f64 {
    let mut total = 0.0;
    'years: for year in 0..2 {
        for k in 0..3 {
            let claim = claims[3 * year + k];
            if claim < 0.0 {
                continue;
            }
            total += claim * claim;
            if total > limit {
                break 'years;
            }
            total += claim;
        }
    }
    total
}

#[test]
fn stops_first_midway_or_never() {
    let claims = [1.0, -2.0, 3.0, 4.0, 5.0, -6.0];
    for (limit, want) in [
        (0.5, [2.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
        (20.0, [3.0, 0.0, 7.0, 8.0, 0.0, 0.0]),
        (999.0, [3.0, 0.0, 7.0, 9.0, 11.0, 0.0]),
    ] {
        let mut d = [0.0; 6];
        paid_rev(&claims, &mut d, limit, 1.0);
        all_close(&d, &want);
        close(paid_fwd(&claims, &[1.0; 6], limit).1, want.iter().sum());
    }
}
