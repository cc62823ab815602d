//! Fits a damped oscillation to noisy measurements by gradient descent.
//!
//! Run it with `cargo run --example fit`.

use autodiff_runtime::prelude::*;

#[derive(Clone, Copy, Debug, Default)]
struct Wave {
    amplitude: f64,
    decay: f64,
    frequency: f64,
}

fn height(wave: &Wave, t: f64) -> f64 {
    wave.amplitude * (-wave.decay * t).exp() * (wave.frequency * t).cos()
}

/// The mean squared error. The attribute adds `d_loss`, which also computes the gradient.
#[autodiff(Reverse, wrt(wave))]
fn loss(wave: &Wave, data: &[(f64, f64)]) -> f64 {
    let squares = data.iter().map(|&(t, y)| (height(wave, t) - y).powi(2));
    squares.sum::<f64>() / data.len() as f64
}

const TRUTH: Wave = Wave {
    amplitude: 2.0,
    decay: 0.5,
    frequency: 3.0,
};

fn measurements() -> Vec<(f64, f64)> {
    let noise = |i: i32| 0.05 * f64::from(i * i).sin();
    let measure = |i: i32| {
        let t = f64::from(i) / 50.0;
        (t, height(&TRUTH, t) + noise(i))
    };
    (0..200).map(measure).collect()
}

fn fit(data: &[(f64, f64)]) -> Wave {
    const RATE: f64 = 0.5;
    let mut wave = Wave {
        amplitude: 1.0,
        decay: 1.0,
        frequency: 2.0,
    };
    println!("step      loss  amplitude  decay  frequency");
    for step in 0..=100 {
        let mut gradient = Wave::default();
        let loss = d_loss(&wave, &mut gradient, data, 1.0);
        if step % 10 == 0 {
            let Wave {
                amplitude,
                decay,
                frequency,
            } = wave;
            println!("{step:4}  {loss:8.6}  {amplitude:9.3}  {decay:5.3}  {frequency:9.3}");
        }
        wave.amplitude -= RATE * gradient.amplitude;
        wave.decay -= RATE * gradient.decay;
        wave.frequency -= RATE * gradient.frequency;
    }
    wave
}

fn main() {
    let wave = fit(&measurements());
    println!("\nfitted: {wave:.3?}\n  true: {TRUTH:.3?}");
}

#[test]
fn finds_the_wave_behind_the_noise() {
    let wave = fit(&measurements());
    assert!((wave.amplitude - TRUTH.amplitude).abs() < 0.03, "{wave:?}");
    assert!((wave.decay - TRUTH.decay).abs() < 0.01, "{wave:?}");
    assert!((wave.frequency - TRUTH.frequency).abs() < 0.01, "{wave:?}");
}
