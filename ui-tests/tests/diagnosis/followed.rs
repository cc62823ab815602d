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

#[derive(Clone)]
struct Wind {
    name: String,
    gain: Gain,
    parts: Vec<f64>,
}

#[derive(Clone)]
struct Gain(f64);

impl Wind {
    fn new(gain: f64, parts: [f64; 2]) -> Wind {
        Wind {
            name: "west".to_owned(),
            gain: Gain(gain),
            parts: parts.to_vec(),
        }
    }

    #[autodiff(Reverse, wrt(self))]
    fn drag(&self) -> f64 {
        let speed = (self.parts[0].powi(2) + self.parts[1].powi(2)).sqrt(); // speed
        self.gain.0 * speed * self.name.len() as f64
    }
}

#[autodiff(Forward, wrt(wind))]
fn gust(wind: &mut Wind) {
    let gain = wind.gain.0;
    wind.gain.0 = if gain == 2.0 { 4.0 } else { gain * gain }; // short cut
}

#[autodiff(Reverse, wrt(gain))]
fn damped(gain: Gain) -> Gain {
    Gain(gain.0.sqrt())
}

#[test]
fn arguments_of_unmarked_types_are_checked() {
    let (calm, brisk, mut shadow) = (
        Wind::new(2.0, [0.0; 2]),
        Wind::new(3.0, [3.0, 4.0]),
        Wind::new(7.0, [7.0; 2]),
    );
    check_derivative!(Wind::d_drag(&brisk, &mut shadow, 1.0)).unwrap();
    says(
        check_derivative!(Wind::d_drag(&calm, &mut shadow, 1.0)),
        &["`self[1]`", "`sqrt(0.0)`", &marked!("speed")],
    );
    check_derivative!(|wind: &Wind| wind.drag(), &brisk).unwrap();
    says(
        check_derivative!(|wind: &Wind| wind.drag(), &calm),
        &["`wind[1]`", &marked!("speed")],
    );

    check_derivative!(d_gust(&mut brisk.clone(), &mut shadow)).unwrap();
    says(
        check_derivative!(d_gust(&mut calm.clone(), &mut shadow)),
        &["ties exactly", &marked!("short cut")],
    );
    assert_eq!((shadow.gain.0, shadow.parts), (7.0, vec![7.0; 2]));

    check_derivative!(d_damped(Gain(4.0), Gain(1.0))).unwrap();
    says(
        check_derivative!(d_damped(Gain(0.0), Gain(1.0))),
        &["`sqrt(0.0)`"],
    );
}

#[autodiff(Reverse, wrt(gain))]
fn repeated<const N: usize>(gain: &Gain) -> f64 {
    gain.0.powi(N as i32)
}

#[test]
fn a_check_that_reaches_no_float_fails() {
    says(
        check_derivative!(d_repeated::<2>(&Gain(1.0), &mut Gain(0.0), 1.0)),
        &["the floats of `gain` are out of reach"],
    );
}

fn truncated(x: f64) -> f64 {
    f64::from_bits(x.to_bits() & !1) // bits
}

#[test]
fn a_refusal_gives_its_line() {
    ui_tests::assert_refused(&marked!("bits"), || gradient!(|x: f64| truncated(x), 1.0));
}
