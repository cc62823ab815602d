//! Every spelling of every kernel gives the same value, and a gradient that matches finite differences.

use autodiff_kernels::inputs::Input;
use autodiff_kernels::{KERNELS, SPELLINGS};

#[test]
fn gradients_match_central_differences() {
    const STEP: f64 = 1e-6;
    for kernel in KERNELS {
        let Input { x, data, n } = (kernel.input)(5);
        let reference = |i: usize, step: f64| {
            let mut x = x.clone();
            x[i] += step;
            (kernel.spellings[0].objective)(&x, &data, n)
        };
        let wanted: Vec<f64> = (0..x.len())
            .map(|i| (reference(i, STEP) - reference(i, -STEP)) / (2.0 * STEP))
            .collect();
        let scale = wanted
            .iter()
            .fold(0.0, |largest: f64, slope| largest.max(slope.abs()));
        for (spelling, style) in kernel.spellings.iter().zip(SPELLINGS) {
            let name = format!("{} ({style})", kernel.name);
            let value = (spelling.objective)(&x, &data, n);
            assert!(
                (value / reference(0, 0.0) - 1.0).abs() < 1e-12,
                "{name}: another function"
            );
            let mut gradient = vec![0.0; x.len()];
            assert_eq!(
                (spelling.gradient)(&x, &mut gradient, &data, n, 1.0),
                value,
                "{name}"
            );
            for (i, (got, wanted)) in gradient.iter().zip(&wanted).enumerate() {
                assert!(
                    (got - wanted).abs() < 1e-7 * scale,
                    "{name}: slope {i} is {got}, not {wanted}"
                );
            }
        }
    }
}
