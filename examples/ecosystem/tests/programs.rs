//! Holds the gradient of each program in the benchmark against central differences.

#[path = "../benches/programs/cases/mod.rs"]
mod cases;

/// Small enough that no program takes another branch within it.
const STEP: f64 = 1e-7;

#[test]
fn gradients_match_differences() {
    for (name, cases::Case { point, run }) in cases::all() {
        let mut gradient = vec![0.0; point.len()];
        assert_eq!(
            run(&point, Some(&mut gradient)),
            run(&point, None),
            "{name}: the value"
        );
        let size = gradient
            .iter()
            .map(|slope| slope * slope)
            .sum::<f64>()
            .sqrt();
        assert!(
            size > 0.0 && size.is_finite(),
            "{name}: a gradient of length {size}"
        );

        // Each direction has no structure, so it sees a wrong element anywhere.
        for seed in 0..4 {
            let direction: Vec<f64> = ecosystem::noise(seed).take(point.len()).collect();
            let at = |step: f64| {
                let shifted = point.iter().zip(&direction).map(|(x, d)| x + step * d);
                run(&Vec::from_iter(shifted), None)
            };
            let estimate = (at(STEP) - at(-STEP)) / (2.0 * STEP);
            let slope: f64 = gradient.iter().zip(&direction).map(|(g, d)| g * d).sum();
            assert!(
                (slope - estimate).abs() <= 1e-6 * size,
                "{name}: {slope} against {estimate} by differences"
            );
        }
    }
}
