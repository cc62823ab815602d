//! Minimises a function of 100 variables by Newton's method, without ever forming its Hessian.
//!
//! Each step evaluates the function once, into a recording. Conjugate gradients then ask that
//! recording for as many Hessian-vector products as they need.
//!
//! Run it with `cargo run --example newton_cg`.

use autodiff_runtime::{Error, Recording, prelude::*};

/// Rosenbrock's valley, once for each pair of variables. Its minimum is at (1, 1, ..).
fn valleys(x: &[f64]) -> f64 {
    let valley = |p: &[f64]| 100.0 * (p[1] - p[0] * p[0]).powi(2) + (1.0 - p[0]).powi(2);
    x.chunks(2).map(valley).sum()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `a + factor * b`.
fn moved(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

/// Solves `H step = gradient`, more closely as the gradient shrinks.
fn newton_step(recording: &Recording<[f64], f64>, gradient: &[f64]) -> Result<Vec<f64>, Error> {
    let mut square = dot(gradient, gradient);
    let tolerance = square * square.sqrt().min(0.01);
    let mut step = vec![0.0; gradient.len()];
    let (mut residual, mut direction) = (gradient.to_vec(), gradient.to_vec());
    for iteration in 0..gradient.len() {
        let product = recording.hvp(&direction)?;
        let curvature = dot(&direction, &product);
        if curvature <= 0.0 {
            // The quadratic model has no minimum this way, but what was found so far leads down.
            return Ok(if iteration == 0 { direction } else { step });
        }
        step = moved(&step, square / curvature, &direction);
        residual = moved(&residual, -square / curvature, &product);
        let next = dot(&residual, &residual);
        if next <= tolerance {
            break;
        }
        (direction, square) = (moved(&residual, next / square, &direction), next);
    }
    Ok(step)
}

fn main() -> Result<(), Error> {
    let mut x = Vec::from_iter((0..100).map(|i| f64::from(i).sin()));
    for iteration in 0..200 {
        let recording = record!(|x: &[f64]| valleys(x), &x);
        let (value, gradient) = (recording.value(), recording.gradient());
        let steepness = dot(&gradient, &gradient).sqrt();
        println!("step {iteration:3}: value {value:.3e}, gradient {steepness:.3e}");
        if steepness < 1e-9 {
            break;
        }
        let step = newton_step(&recording, &gradient)?;
        let mut length = 1.0;
        while valleys(&moved(&x, -length, &step)) > value - 1e-4 * length * dot(&gradient, &step) {
            length /= 2.0;
        }
        x = moved(&x, -length, &step);
    }
    assert!(x.iter().all(|x| (x - 1.0).abs() < 1e-8));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
