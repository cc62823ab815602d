//! Compiled code calls rules, and functions outside the numeric core, through their twins.
use autodiff_runtime::{prelude::*, special};
use std::collections::LinkedList;
use ui_tests::all_close;

#[autodiff]
#[derive(Clone, Debug, PartialEq)]
struct Body {
    mass: f32,
    tag: u8,
    velocity: Vec<f64>,
}

#[autodiff]
enum Law {
    Linear(f64),
    Square,
}

#[autodiff]
fn by_table(x: f64, count: u32) -> f64 {
    let table: LinkedList<f64> = (1..=count).map(|n| x.powi(n as i32)).collect();
    table.iter().sum()
}

#[autodiff]
impl Body {
    fn drag(&mut self, law: &Law, rate: f64) -> [f64; 2] {
        let mut speeds = LinkedList::new();
        for v in &mut self.velocity {
            *v *= match law {
                Law::Linear(k) => k * rate,
                Law::Square => rate * rate,
            };
            speeds.push_back(*v);
        }
        [
            speeds.pop_front().unwrap(),
            speeds.pop_front().unwrap() * f64::from(self.mass),
        ]
    }
}

#[autodiff]
extern "autodiff" {
    fn cube_all(x: &mut [f64], gain: f64) {
        x.iter_mut().for_each(|v| *v = gain * v.powi(3));
    }

    #[autodiff(Reverse, Duplicated, Active)]
    fn cube_all_back(x: &mut [f64], dx: &mut [f64], gain: f64) -> f64 {
        let by_gain = x.iter().zip(&*dx).map(|(v, d)| d * v.powi(3)).sum();
        dx.iter_mut()
            .zip(x)
            .for_each(|(d, v)| *d *= 3.0 * gain * *v * *v);
        by_gain
    }
}

#[autodiff(Reverse, wrt(x), name = mixed_compiled, engine = compiled)]
#[autodiff(Reverse, wrt(x), name = mixed_wide, engine = compiled, width = 2)]
#[autodiff(Forward, wrt(x), name = mixed_along, engine = compiled, width = 2)]
#[autodiff(Reverse, wrt(x), name = mixed_lifted, engine = lifted)]
fn mixed(x: &[f64], law: &Law) -> f64 {
    let mut body = Body {
        mass: x[0] as f32,
        tag: 7,
        velocity: x.to_vec(),
    };
    let mut total = by_table(0.5, 2);
    for step in 1..4 {
        let [first, second] = body.drag(law, x[1]);
        total += first * second + by_table(total.sin(), step) * f64::from(body.tag);
        cube_all(&mut body.velocity[1..], if step == 2 { x[2] } else { 1.5 });
    }
    total + special::log_sum_exp(&body.velocity) * special::erf(x[0])
}

#[test]
fn rules_maps_and_methods_in_a_loop() {
    let x = [0.5, 0.75, 1.25];
    for law in [Law::Linear(1.25), Law::Square] {
        let [mut got, mut want, mut once, mut twice] = [[0.0; 3]; 4];
        assert_eq!(mixed_compiled(&x, &mut got, &law, 1.0), mixed(&x, &law));
        mixed_lifted(&x, &mut want, &law, 1.0);
        mixed_wide(&x, &mut once, &mut twice, &law, [1.0, 2.0]);
        let [_, second, third] = mixed_along(&x, &[0.0, 1.0, 0.0], &[0.0, 0.0, 1.0], &law);
        // The first goes through an `f32`.
        assert!((got[0] / want[0] - 1.0).abs() < 1e-6, "{got:?} {want:?}");
        all_close(&got[1..], &want[1..]);
        all_close(&once, &got);
        all_close(&twice, &got.map(|it| 2.0 * it));
        all_close(&[second, third], &want[1..]);
    }
}

#[test]
fn captures_stay_where_they_are() {
    let (weights, mut calls) = (Vec::from([2.0, 3.0]), 0);
    let (_, gradient) = gradient!(
        |x: &[f64]| {
            calls += 1;
            x.iter().zip(&weights).map(|(x, w)| x * w).sum::<f64>() * f64::from(calls)
        },
        &[1.0, 1.0]
    );
    assert_eq!((gradient, calls), (weights, 1));
}

#[autodiff]
struct Fit {
    targets: Vec<f64>,
}

#[autodiff]
impl Fit {
    fn misfit(&self, x: &[f64]) -> f64 {
        x.iter()
            .zip(&self.targets)
            .map(|(x, t)| (x - t).powi(2))
            .sum()
    }
}

#[test]
fn a_captured_value_has_its_methods() {
    let fit = Box::new(Fit {
        targets: vec![1.0, 5.0],
    });
    assert_eq!(
        gradient!(|x: &[f64]| fit.misfit(x), &[2.0, 3.0]),
        (5.0, vec![2.0, -4.0])
    );
    let (_, _, hessian) = hessian!(|x: &[f64]| fit.misfit(x), &[2.0, 3.0]);
    assert_eq!(hessian.as_slice(), [2.0, 0.0, 0.0, 2.0]);
}
