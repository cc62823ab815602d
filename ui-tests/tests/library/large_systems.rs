//! `root` keeps the Jacobian of a large system sparse. Each system is made to have a known solution.

use crate::modes::near;
use autodiff_runtime::implicit::root;
use autodiff_runtime::prelude::*;

autodiff_runtime::autodiff! {
    /// A grid with one dense row, a term that is off at the guess, and its equations out of order.
    fn operator(y: &[f64], width: usize) -> Vec<f64> {
        let size = y.len();
        let equation = |i: usize| match i {
            0 => 2.0 * y[0] + y.iter().sum::<f64>() / size as f64,
            _ => {
                let around = y[i - 1] + y[(i + 1) % size] + y[(i + width) % size];
                4.0 * y[i] + y[i].powi(3) - around + 5.0 * (y[(i + 3) % size] - 0.2).max(0.0)
            }
        };
        (0..size).map(|i| equation((i + 7) % size)).collect()
    }

    /// Solves for `scale` times a known profile, and gives the scale back.
    fn recovered(scale: f64, size: usize, width: usize) -> f64 {
        let profile = |i: usize| 1.0 + 0.1 * (i as f64).sin();
        let wanted = Vec::from_iter((0..size).map(|i| scale * profile(i)));
        let right = operator(&wanted, width);
        let solution = root(vec![0.0; size], &right, |y, right| {
            operator(y, width).iter().zip(right).map(|(a, b)| a - b).collect()
        });
        solution.unwrap()[size / 2] / profile(size / 2)
    }

    #[autodiff(Forward, wrt(x), name = along)]
    #[autodiff(Reverse, wrt(x), name = back)]
    fn square(x: f64) -> f64 {
        recovered(x * x, 120, 11)
    }

    /// A rod, whose dense Jacobian would take 800 MB.
    #[autodiff(Reverse, wrt(load))]
    fn middle_of_a_rod(load: f64) -> f64 {
        const SIZE: usize = 9_999;
        let solution = root(vec![0.0; SIZE], &load, |u, load| {
            let at = |i: usize| if (1..=SIZE).contains(&i) { u[i - 1] } else { 0.0 };
            (1..=SIZE).map(|i| 2.0 * at(i) - at(i - 1) - at(i + 1) - 1e-8 * load).collect()
        });
        solution.unwrap()[SIZE / 2]
    }
}

#[test]
fn each_engine_finds_the_same_entries() {
    near("forward", along(0.9, 1.0).1, 1.8, 1e-12);
    near("reverse", back(0.9, 1.0).1, 1.8, 1e-12);
    let recording = record!(|x: f64| square(x), 0.9);
    near("recording", recording.gradient(), 1.8, 1e-12);
    near("second order", recording.hvp(&1.0).unwrap(), 2.0, 1e-11);
}

#[test]
fn ten_thousand_unknowns() {
    let (deflection, slope) = d_middle_of_a_rod(3.0, 1.0);
    near("value", deflection, 3.0 / 8.0, 1e-7);
    near("slope", slope, 1.0 / 8.0, 1e-7);
}
