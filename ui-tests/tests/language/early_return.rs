//! Code after an early `return` leaves no trace in first or second derivatives.
use autodiff_runtime::prelude::*;
use ui_tests::close;

#[autodiff_reverse(growth_rev, Active, Const, Active)]
fn growth(rate: f64, years: u32) -> f64 {
    if years == 0 {
        return rate * rate;
    }
    let mut balance = 1.0;
    for _ in 0..years {
        balance *= 1.0 + rate;
        if balance > 10.0 {
            return balance;
        }
    }
    2.0 * balance
}

#[autodiff_forward(convexity, Dual, Const, Dual)]
fn duration(rate: f64, years: u32) -> f64 {
    growth_rev(rate, years, 1.0).1
}

#[test]
fn each_exit() {
    for (years, first, second) in [(0, 4.0, 2.0), (2, 12.0, 4.0), (9, 27.0, 18.0)] {
        close(growth_rev(2.0, years, 1.0).1, first);
        close(convexity(2.0, 1.0, years).1, second);
    }
}
