//! A shadow struct receives derivatives in its float fields only, at either precision.
use autodiff_runtime::prelude::*;
use ui_tests::all_close;

#[autodiff]
struct Bond {
    periods: u8,
    coupon: f32,
    factors: Vec<f64>,
}

#[autodiff]
impl Bond {
    #[autodiff_reverse(price_rev, Duplicated, Active, Active)]
    fn price(&self, face: f64) -> f64 {
        assert!(self.periods > 0, "a bond needs a period");
        let mut total = 0.0;
        for i in 0..self.periods as usize {
            total += face * self.coupon as f64 * self.factors[i];
        }
        total
    }
}

#[test]
fn shadow_of_self() {
    let bond = Bond {
        periods: 2,
        coupon: 0.25,
        factors: vec![0.75, 0.5, 0.125],
    };
    let mut shadow = Bond {
        periods: 2,
        coupon: 0.0,
        factors: vec![0.0; 3],
    };
    let (price, d_face) = bond.price_rev(&mut shadow, 8.0, 1.0);
    all_close(&[price, d_face], &[2.5, 0.3125]);
    all_close(&shadow.factors, &[2.0, 2.0, 0.0]);
    assert!(
        (shadow.coupon / 10.0 - 1.0).abs() < 1e-5,
        "{}",
        shadow.coupon
    );
    assert_eq!(shadow.periods, 2);
}
