//! Lines are named in unmarked code too, which the macro reads from its file.

use crate::{marked, says};
use autodiff_runtime::prelude::*;

struct Spring {
    rest: f64,
}

impl Spring {
    #[rustfmt::skip]
    fn energy(&self, x: f64, y: f64) -> f64 {
        let length = (x * x + 1.0).sqrt();
        let length = length * (y * y + 1.0).sqrt();
        if y < 0.0 { // sign
            return 3.0 * y + self.energy(x, 0.0);
        }
        0.5 * (length - self.rest).powi(2)
            + (x * x).sqrt() // root
    }
}

fn total(points: &[f64]) -> f64 {
    let spring = Spring { rest: 1.0 };
    let mut sum = 0.0;
    for pair in points.windows(2) {
        sum += spring.energy(pair[0], pair[1]); // call
    }
    sum
}

#[autodiff(Reverse, wrt(points))]
fn objective(points: &[f64]) -> f64 {
    2.0 * total(points) // objective
}

#[test]
fn from_a_closure_and_from_a_declared_derivative() {
    let root = format!("at {}, in `Spring::energy`", marked!("root"));
    let parts = ["`sqrt(0.0)`", &root, &marked!("call")];
    says(check_derivative!(|x: &[f64]| total(x), &[0.0, 1.0]), &parts);
    let declared = says(
        check_derivative!(d_objective(&[0.0, 1.0], &mut [0.0; 2], 1.0)),
        &parts,
    );
    assert!(declared.contains(&marked!("objective")), "{declared}");
    let tie = check_derivative!(d_objective(&[1.0, 0.0], &mut [0.0; 2], 1.0));
    says(tie, &["`0.0 < 0.0` ties exactly", &marked!("sign")]);
}
