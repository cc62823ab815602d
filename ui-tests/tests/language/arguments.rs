//! Data that stays in the caller's own types, in functions that are marked one by one.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;
use std::collections::HashMap;

#[autodiff]
#[derive(Clone, Copy)]
enum Activation {
    Relu,
    Elu { steps: u32 },
}

#[autodiff]
impl Activation {
    fn apply(&self, v: f64) -> f64 {
        match *self {
            Self::Relu => v.max(0.0),
            Self::Elu { steps } if v < 0.0 => f64::from(steps) * v.exp_m1(),
            Self::Elu { .. } => v,
        }
    }
}

#[autodiff]
#[derive(Clone)]
struct Layer {
    weights: Vec<Vec<f64>>,
    bias: Vec<f64>,
    activation: Activation,
    name: String,
}

#[autodiff]
#[derive(Clone)]
struct Network {
    layers: Vec<Layer>,
    gain: f64,
}

#[autodiff]
impl Network {
    #[autodiff(Reverse, wrt(self), engine = compiled)]
    #[autodiff(Forward, wrt(input), engine = compiled, name = along_input)]
    fn loss(&self, input: &[f64]) -> f64 {
        let mut signal = input.to_vec();
        for layer in &self.layers {
            assert_eq!(layer.weights[0].len(), signal.len(), "in {}", layer.name);
            let rows = layer.weights.iter().zip(&layer.bias);
            signal = rows
                .map(|(row, bias)| layer.activation.apply(dot(row, &signal) + bias))
                .collect();
        }
        self.gain * dot(&signal, &signal)
    }
}

#[autodiff]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn a_network_of_layers_with_enums_and_names() {
    let layer = |activation| Layer {
        weights: vec![vec![0.5, -0.7], vec![0.3, 0.9]],
        bias: vec![0.1, -0.2],
        activation,
        name: "dense".into(),
    };
    let network = Network {
        layers: vec![layer(Activation::Elu { steps: 2 }), layer(Activation::Relu)],
        gain: 1.5,
    };
    let mut shadow = network.clone();
    check_derivative!(Network::d_loss(&network, &mut shadow, &[0.4, 0.8], 1.0)).unwrap();
    check_derivative!(Network::along_input(&network, &[0.4, 0.8], &[1.0, 2.0])).unwrap();
}

enum Boundary {
    Periodic,
    Fixed(f64),
}

struct Settings {
    boundary: Boundary,
    dt: f64,
    limit: Option<f64>,
    sources: HashMap<usize, f64>,
    pause: std::time::Duration,
    profile: Box<dyn Fn(usize) -> f64>,
}

impl Settings {
    fn steps(&self) -> usize {
        (0.3 / self.dt).round() as usize
    }
}

#[autodiff(Reverse, wrt(u, k), engine = compiled)]
#[autodiff(Forward, wrt(u, k), engine = compiled, width = 2, name = diffuse_along)]
fn diffuse(u: &mut [f64], k: f64, settings: &Settings) {
    let N = u.len();
    for step in 0..settings.steps() {
        let (left, right) = match settings.boundary {
            Boundary::Periodic => (u[N - 1], u[0]),
            Boundary::Fixed(level) => (level, level),
        };
        let old = u.to_vec();
        for i in 0..N {
            let before = if i == 0 { left } else { old[i - 1] };
            let after = old.get(i + 1).copied().unwrap_or(right);
            u[i] += settings.dt * k * (before - 2.0 * old[i] + after) * (settings.profile)(i);
            if let Some(source) = settings.sources.get(&i) {
                u[i] += source * (settings.pause * step as u32).as_secs_f64();
            }
            if let Some(limit) = settings.limit {
                u[i] = u[i].min(limit);
            }
        }
    }
}

#[test]
fn unmarked_settings_of_many_types() {
    for boundary in [Boundary::Periodic, Boundary::Fixed(0.5)] {
        let settings = Settings {
            boundary,
            dt: 0.1,
            limit: Some(1.5),
            sources: HashMap::from([(1, 0.25)]),
            pause: std::time::Duration::from_millis(500),
            profile: Box::new(|i| 1.0 + i as f64),
        };
        let (u, k) = ([0.3, 2.0, -0.4], 0.7);
        check_derivative!(d_diffuse(
            &mut u.clone(),
            &mut [1.0, 2.0, 3.0],
            k,
            &settings
        ))
        .unwrap();
        check_derivative!(diffuse_along(
            &mut u.clone(),
            &mut [1.0; 3],
            &mut [0.5; 3],
            k,
            1.0,
            2.0,
            &settings
        ))
        .unwrap();
    }
}

#[autodiff(Reverse, wrt(m), engine = compiled)]
fn determinant<const N: usize>(mut m: [[f64; N]; N]) -> f64 {
    let mut product = 1.0;
    for k in 0..N {
        let pivot = (k..N)
            .max_by(|&a, &b| m[a][k].abs().total_cmp(&m[b][k].abs()))
            .unwrap();
        if pivot != k {
            m.swap(pivot, k);
            product = -product;
        }
        product *= m[k][k];
        let (done, rest) = m.split_at_mut(k + 1);
        for row in rest {
            let factor = row[k] / done[k][k];
            row.iter_mut()
                .zip(done[k])
                .for_each(|(a, b)| *a -= factor * b);
        }
    }
    product
}

#[test]
fn the_gradient_of_a_determinant_is_its_cofactors() {
    let (value, gradient) = d_determinant([[1.0, 2.0], [4.0, 3.0]], 1.0);
    assert_eq!((value, gradient), (-5.0, [[3.0, -4.0], [-2.0, 1.0]]));
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn single(x: &[f32], order: Vec<usize>, labels: &[(bool, f32)], floor: Option<f32>) -> f32 {
    let kept = order.clone();
    let count = consume(order);
    let mut total = 0.0;
    for (&i, &(is_on, weight)) in kept.iter().zip(labels) {
        total += if is_on {
            weight * x[i].powi(2)
        } else {
            0.1 * x[i]
        };
    }
    total / count as f32 + floor.unwrap_or(0.0) * x[0]
}

fn consume(order: Vec<usize>) -> usize {
    order.into_iter().count()
}

#[test]
fn single_precision_and_an_argument_that_is_given_away() {
    let mut dx = [0.0; 2];
    let value = d_single(
        &[2.0, 3.0],
        &mut dx,
        vec![1, 0],
        &[(true, 0.5), (false, 9.0)],
        Some(1.0),
        1.0,
    );
    assert_eq!((value, dx), (4.35, [1.05, 1.5]));
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn logged(
    x: &[f64],
    history: &mut Vec<usize>,
    progress: &mut impl FnMut(usize),
    stop: &dyn Fn(usize) -> bool,
) -> f64 {
    let mut total = 1.0;
    for (i, v) in x.iter().enumerate() {
        if stop(i) {
            break;
        }
        history.push(history.len() + i);
        progress(i);
        total *= v + history[i] as f64;
    }
    total
}

#[test]
fn callbacks_and_a_history() {
    let (mut dx, mut history, mut seen) = ([0.0; 3], Vec::new(), Vec::new());
    let value = d_logged(
        &[2.0, 3.0, 4.0],
        &mut dx,
        &mut history,
        &mut |i| seen.push(i),
        &|i| i == 2,
        1.0,
    );
    assert_eq!((value, dx), (10.0, [5.0, 2.0, 0.0]));
    assert_eq!((history, seen), (vec![0, 2], vec![0, 1]));
}

#[autodiff(Reverse, wrt(p), engine = compiled)]
fn smooth(p: &[f64], steps: usize) -> f64 {
    use autodiff_runtime::special::{erf, lgamma, log_sum_exp};
    let y = autodiff_runtime::checkpoint(p[0], p, steps, |y, p, _| *y = erf(*y * p[1]) + 0.1 * *y);
    log_sum_exp(&[y, lgamma(p[1]), p[0]])
}

#[autodiff(Forward, wrt(p), engine = compiled, name = smooth_forward)]
#[autodiff(Reverse, wrt(p), engine = compiled, name = smooth_reverse)]
fn smooth_slope(p: &[f64], steps: usize) -> f64 {
    let mut gradient = [0.0; 2];
    d_smooth(p, &mut gradient, steps, 1.0);
    gradient[0] + 2.0 * gradient[1]
}

#[test]
fn library_functions_stay_compiled_at_second_order() {
    let p = [0.4, 1.3];
    check_derivative!(smooth_forward(&p, &[1.0, -1.0], 11)).unwrap();
    check_derivative!(smooth_reverse(&p, &mut [0.0; 2], 11, 1.0)).unwrap();
    assert_eq!(d_smooth(&p, &mut [0.0; 2], 11, 1.0), smooth(&p, 11));
}
