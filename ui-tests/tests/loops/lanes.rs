//! Iterations that run side by side give the primal's value bit for bit, at every remainder.
use autodiff_runtime::prelude::*;
use ui_tests::all_close;

#[autodiff(Reverse, wrt(w), name = fit_compiled, engine = compiled)]
#[autodiff(Reverse, wrt(w), name = fit_lifted, engine = lifted)]
fn fit(w: &[f64], times: &[f64]) -> f64 {
    let mut powers = vec![0.0; w.len()];
    let mut total = 0.0;
    for &t in times {
        let mut power = 1.0;
        for slot in powers.iter_mut() {
            power *= t;
            *slot = power;
        }
        let model: f64 = powers.iter().zip(w).map(|(p, w)| p * w * w).sum();
        total += if model > 0.5 {
            model.abs()
        } else {
            model * model
        };
    }
    total
}

#[test]
fn every_remainder() {
    let w = [0.7, -1.1, 0.4, 0.9, 0.2];
    for count in 0..20 {
        let times = Vec::from_iter((0..count).map(|it| 0.1 + 0.07 * f64::from(it)));
        let [mut got, mut want] = [[0.0; 5]; 2];
        let value = fit_compiled(&w, &mut got, &times, 0.5);
        fit_lifted(&w, &mut want, &times, 0.5);
        assert_eq!(value.to_bits(), fit(&w, &times).to_bits());
        all_close(&got, &want);
    }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn differences(x: &[f64]) -> f64 {
    let mut squares = vec![0.0; x.len()];
    for i in 1..x.len() - 1 {
        squares[i] = x[i - 1] * x[i + 1] + x[i];
    }
    squares.iter().sum()
}

#[test]
fn a_stencil_gathers_from_every_neighbour() {
    let mut dx = [0.0; 5];
    d_differences(&[1.0, 2.0, 3.0, 4.0, 5.0], &mut dx, 1.0);
    assert_eq!(dx, [3.0, 5.0, 7.0, 3.0, 3.0]);
}
