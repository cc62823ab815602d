//! Holds a program's derivatives against finite differences.

/// Checks both modes of `function` at `point`.
///
/// Each must return the function's own value, bit for bit. The gradient must match central
/// differences, and each tangent must match the gradient to rounding.
#[track_caller]
pub fn check_both_modes(
    point: &[f64],
    function: impl Fn(&[f64]) -> f64,
    reverse: impl Fn(&[f64], &mut [f64], f64) -> f64,
    forward: impl Fn(&[f64], &[f64]) -> (f64, f64),
) {
    let (value, mut gradient) = (function(point), vec![0.0; point.len()]);
    assert_eq!(
        reverse(point, &mut gradient, 1.0),
        value,
        "reverse mode's value"
    );
    let size = gradient
        .iter()
        .fold(0.0, |size: f64, it| size.max(it.abs()));
    assert!(
        size > 0.0 && size.is_finite(),
        "a gradient of {gradient:?} tests nothing"
    );
    for (index, &slope) in gradient.iter().enumerate() {
        let step = 1e-6 * point[index].abs().max(1e-2);
        let shifted = |by: f64| {
            let mut point = point.to_vec();
            point[index] += by;
            function(&point)
        };
        let estimate = (shifted(step) - shifted(-step)) / (2.0 * step);
        assert!(
            (slope - estimate).abs() <= 1e-5 * size,
            "input {index}: {slope} against {estimate} by differences"
        );

        let mut direction = vec![0.0; point.len()];
        direction[index] = 1.0;
        let (forward_value, tangent) = forward(point, &direction);
        assert_eq!(forward_value, value, "forward mode's value");
        assert!(
            (slope - tangent).abs() <= 1e-10 * size,
            "input {index}: {slope} in reverse, {tangent} forward"
        );
    }
}
