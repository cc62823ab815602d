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

#[autodiff(Reverse, wrt(centres), name = nearest_compiled, engine = compiled)]
#[autodiff(Reverse, wrt(centres), name = nearest_lifted, engine = lifted)]
fn nearest(centres: &[f64], points: &[f64], is_counted: &[bool], d: usize) -> f64 {
    let mut total = 0.0;
    for i in 0..is_counted.len() {
        let mut least = 100.0_f64;
        for c in 0..centres.len() / d {
            let mut square = 0.0;
            for j in 0..d {
                square += (points[i * d + j] - centres[c * d + j]).powi(2);
            }
            least = least.min(square);
        }
        total += if is_counted[i] { least } else { 0.0 };
    }
    total
}

#[test]
fn each_lane_keeps_its_own_row_and_its_own_winner() {
    let centres = [0.1, 0.9, -0.3, -0.8, 0.2, 0.5, 0.7, -0.6, 0.4];
    let points = Vec::from_iter((0..57).map(|it| f64::from(it).sin()));
    let is_counted = Vec::from_iter((0..19).map(|it| it % 3 != 1));
    let [mut got, mut want] = [[0.0; 9]; 2];
    let value = nearest_compiled(&centres, &mut got, &points, &is_counted, 3, 0.5);
    nearest_lifted(&centres, &mut want, &points, &is_counted, 3, 0.5);
    assert_eq!(value, nearest(&centres, &points, &is_counted, 3));
    all_close(&got, &want);
    // Without a centre no point is read, so none need exist.
    assert_eq!(
        nearest_compiled(&[], &mut [], &[], &[true; 8], 3, 1.0),
        800.0
    );
}

#[autodiff(Reverse, DuplicatedNoNeed, Duplicated, name = waves_gradient, engine = compiled)]
#[autodiff(Reverse, wrt(x), name = waves_compiled, engine = compiled)]
fn waves(x: &[f64]) -> f64 {
    let term = |x: &f64| x.exp() * x.ln() + x.sin() * x.cos() + x.tanh().powi(2);
    x.iter().map(term).sum()
}

#[autodiff(Reverse, DuplicatedNoNeed, Duplicated, engine = compiled)]
fn log_sum_exp(x: &[f32]) -> f32 {
    x.iter().map(|x| x.exp()).sum::<f32>().ln()
}

#[test]
fn functions_run_as_vectors_only_without_the_value() {
    let x = Vec::from_iter((1..44).map(|it| 0.11 * f64::from(it)));
    let slope = |x: &f64| {
        x.exp() * (x.ln() + 1.0 / x) + (2.0 * x).cos() + 2.0 * x.tanh() / x.cosh().powi(2)
    };
    let mut got = vec![0.0; x.len()];
    waves_gradient(&x, &mut got, 1.0);
    for (got, x) in got.iter().zip(&x) {
        assert!((got / slope(x) - 1.0).abs() < 1e-14, "at {x}");
    }
    for x in x.iter().map(|&x| [x; 8]) {
        assert_eq!(waves_compiled(&x, &mut [0.0; 8], 1.0), waves(&x));
    }
}

#[test]
fn a_term_that_underflows_has_no_share() {
    let (mut x, mut shares) = ([0.0; 10], [0.0; 10]);
    (x[2], x[9]) = (f32::NEG_INFINITY, -1e30);
    d_log_sum_exp(&x, &mut shares, 1.0);
    assert_eq!(shares, x.map(|x| if x == 0.0 { 0.125 } else { 0.0 }));
}

#[autodiff_forward(d_blend, 16, Dualv, Const, Dualv, engine = compiled)]
fn blend(angles: &[f64], weights: &[f64], out: &mut [f64]) {
    let parts = Vec::from_iter(angles.iter().map(|a| [*a, a * a, a * a * a, 2.0 * a]));
    for (out, weights) in out.iter_mut().zip(weights.chunks_exact(parts.len())) {
        let mut sum = 0.0;
        for (part, w) in parts.iter().zip(weights) {
            sum += w * part[0] + w * part[1] + w * part[2] + w * part[3];
        }
        *out = sum;
    }
}

#[test]
fn zero_directions_stay_zero_beside_an_infinite_weight() {
    // Direction 0 moves the first angle, direction 1 the last, and none the middle one.
    let (angles, mut directions) = ([1.0, 2.0, 3.0], [[0.0; 3]; 16]);
    (directions[0][0], directions[1][2]) = (1.0, 1.0);
    let weights = [0.5, f64::NAN, 2.0, f64::INFINITY, 1.0, 1.0];
    let (mut got, mut want) = ([[0.0; 2]; 16], [[0.0; 2]; 16]);
    let (directions, tangents) = (directions.as_flattened(), got.as_flattened_mut());
    d_blend(&angles, directions, &weights, &mut [0.0; 2], tangents);
    (want[0], want[1]) = ([4.0, f64::INFINITY], [72.0, 36.0]);
    assert_eq!(got, want);
}
