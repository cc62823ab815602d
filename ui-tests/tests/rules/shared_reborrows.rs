//! A `&mut` may be passed to a rule twice as a `&`.
use autodiff_runtime::prelude::*;

#[autodiff]
extern "autodiff" {
    fn firsts(a: &[f64], b: &[f64]) -> f64 {
        a[0] * b[0]
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Duplicated)]
    fn firsts_reverse(a: &[f64], da: &mut [f64], b: &[f64], db: &mut [f64], seed: f64) {
        da[0] += seed * b[0];
        db[0] += seed * a[0];
    }
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn twice(x: &[f64]) -> f64 {
    let mut copy = x.to_vec();
    let y = &mut copy[..];
    firsts(y, y)
}

#[test]
fn in_two_arguments() {
    let mut dx = [0.0; 2];
    assert_eq!(d_twice(&[3.0, 2.0], &mut dx, 1.0), 9.0);
    assert_eq!(dx, [6.0, 0.0]);
}
