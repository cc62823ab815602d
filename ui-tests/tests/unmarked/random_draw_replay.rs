//! A stateful inactive call runs once per use, and the gradient sees the same draws as the value.
use autodiff_runtime::prelude::*;
use ui_tests::all_close;

struct Draws {
    taken: u32,
}

impl Draws {
    fn shock(&mut self) -> f64 {
        self.taken += 1;
        f64::from(self.taken * self.taken)
    }
}

#[autodiff_reverse(terminal_rev, Active, Const, Active)]
fn terminal(vol: f64, draws: &mut Draws) -> f64 {
    let mut price = 1.0;
    for _ in 0..3 {
        price *= 1.0 + vol * draws.shock();
    }
    price
}

#[test]
fn three_draws() {
    // (1 + v)(1 + 4v)(1 + 9v) at v = 1.
    let mut draws = Draws { taken: 0 };
    let (price, vega) = terminal_rev(1.0, &mut draws, 1.0);
    all_close(&[price, vega], &[100.0, 220.0]);
    assert_eq!(draws.taken, 3);
}
