//! Unmarked functions take passive values of every shape, and never lose an active one.
use autodiff_runtime::prelude::*;
use ui_tests::{all_close, close};

fn mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}
fn advance(time: &mut f64, step: f64) {
    *time += step;
}
fn grid(points: usize, end: f64) -> Vec<f64> {
    (1..=points)
        .map(|i| end * i as f64 / points as f64)
        .collect()
}
fn midpoint_rule(f: impl Fn(f64) -> f64, end: f64) -> f64 {
    end * f(end / 2.0)
}
fn square<T: Copy + std::ops::Mul<Output = T>>(x: T) -> T {
    x * x
}
fn bounds(values: &[f32]) -> Option<(f32, f32)> {
    Some((*values.first()?, *values.last()?))
}
fn refuse(why: &str) -> ! {
    panic!("{why}")
}
fn link(eta: f64) -> f64 {
    eta.exp()
}

#[autodiff(Reverse, wrt(x))]
fn centred(x: f64, samples: &[f64], gain: f64) -> f64 {
    if samples.is_empty() {
        refuse("no samples");
    }
    let scale = if gain >= 0.0 {
        link(gain)
    } else {
        refuse("negative gain")
    };
    scale * (x - mean(samples)).powi(2)
}

#[test]
fn const_parameters_as_arguments() {
    close(d_centred(5.0, &[1.0, 3.0], 0.0, 1.0).1, 6.0);
}

#[autodiff(Forward, wrt(x))]
fn stepped(x: f64) -> f64 {
    let (mut time, mut total) = (0.0, 0.0);
    let mut weights = vec![0.0; 2];
    for (weight, node) in weights.iter_mut().zip(grid(2, 4.0)) {
        advance(&mut time, 0.5);
        *weight = time * node;
    }
    for weight in &weights {
        total += x * weight;
    }
    let mut single: f32 = 0.0;
    single += 2.0;
    let (low, high) = bounds(&[single, 5.0]).unwrap();
    let rate = time;
    total * mean(&weights) + x * f64::from(high - low) + x * midpoint_rule(|t| rate * t * 3.0, 2.0)
}

#[test]
fn passive_locals_as_arguments() {
    close(d_stepped(1.0, 1.0).1, 5.0 * 2.5 + 3.0 + 6.0);
}

#[autodiff(Reverse, wrt(x))]
fn through_generic(x: f64) -> f64 {
    square(x) + square(2.0)
}

#[test]
fn generic_code_takes_active_values() {
    assert_eq!(d_through_generic(3.0, 1.0), (13.0, 6.0));
}

#[autodiff]
fn average(samples: &[f64]) -> f64 {
    mean(samples)
}

#[autodiff(Reverse, wrt(x), name = by_factor)]
#[autodiff(Reverse, wrt(samples), name = by_samples)]
fn scaled_average(x: f64, samples: &[f64]) -> f64 {
    x * average(samples)
}

#[test]
fn a_helper_may_hand_on_what_is_passive_in_this_call() {
    assert_eq!(by_factor(2.0, &[1.0, 3.0], 1.0), (4.0, 2.0));
}

#[test]
fn and_is_followed_where_it_is_active() {
    let mut gradient = [0.0; 2];
    assert_eq!(by_samples(2.0, &[1.0, 3.0], &mut gradient, 1.0), 4.0);
    assert_eq!(gradient, [1.0, 1.0]);
}

#[autodiff(Reverse, wrt(x))]
fn detached(x: &[f64]) -> f64 {
    let frozen = detach(x.to_vec());
    x[0] * mean(&frozen) + link(detach(x[1]))
}

#[test]
fn detached_values_are_passive() {
    let mut dx = [0.0; 2];
    close(d_detached(&[4.0, 0.0], &mut dx, 1.0), 9.0);
    all_close(&dx, &[2.0, 0.0]);
}

#[autodiff(Reverse, wrt(x))]
fn forced(x: f64, force: impl Fn(f64) -> f64, mut log: impl FnMut(usize, &[f64])) -> f64 {
    log(1, &[0.5]);
    x * x * force(2.0)
}

#[autodiff(Reverse, wrt(x))]
fn applied(x: f64, f: &dyn Fn(f64) -> f64) -> f64 {
    f(x)
}

#[test]
fn a_callback_from_plain_code_takes_passive_values() {
    let mut seen = Vec::new();
    assert_eq!(
        d_forced(
            3.0,
            |t| t + 1.0,
            |step, values| seen.push((step, values[0])),
            1.0
        ),
        (27.0, 18.0)
    );
    assert_eq!(seen, [(1, 0.5)]);
}

#[test]
#[should_panic(expected = "the closure `f`, which comes from outside marked code")]
fn and_refuses_active_ones() {
    d_applied(3.0, &f64::sin, 1.0);
}

#[autodiff(Reverse, wrt(x))]
fn through_libm(x: f64) -> f64 {
    libm::pow(libm::log(x), 2.0) + f64::from(libm::fabsf(-2.0))
}

#[test]
fn the_functions_of_libm_are_followed() {
    let (value, slope) = d_through_libm(3.0, 1.0);
    assert_eq!(value, through_libm(3.0));
    close(slope, 2.0 * 3.0_f64.ln() / 3.0);
}

fn pad(values: &mut Vec<f64>, count: usize) {
    values.resize(values.len() + count, 1.0);
}

#[autodiff(Reverse, wrt(x))]
fn padded(x: f64, padded: &mut Vec<f64>) -> f64 {
    pad(padded, padded.len());
    x * padded.iter().sum::<f64>()
}

#[test]
fn a_lent_buffer_may_be_measured_and_named_as_its_function() {
    let mut values = vec![2.0, 3.0];
    assert_eq!(d_padded(2.0, &mut values, 1.0), (14.0, 7.0));
    assert_eq!(values, [2.0, 3.0, 1.0, 1.0]);
}

fn take(rest: &mut &[f64]) -> f64 {
    let (first, others) = rest.split_first().unwrap();
    *rest = others;
    *first
}
fn append(values: &mut Vec<f64>, value: f64) {
    values.push(value);
}
fn sum_of(terms: impl Iterator<Item = f64>, rows: &[&[f64]], more: Option<&[f64]>) -> f64 {
    terms.sum::<f64>() + rows[1][0] + more.map_or(0.0, mean)
}

#[autodiff]
fn grow(values: &mut Vec<f64>) {
    append(values, 2.0 * values[0]);
}

#[autodiff(Reverse, wrt(x))]
fn reshaped(x: f64, data: &[f64]) -> f64 {
    let (mut rest, mut values) = (data, vec![1.0]);
    let gain = take(&mut rest);
    grow(&mut values);
    let scaled = |t: f64| gain * t;
    let linked: Vec<f64> = [0.0].into_iter().map(link).collect();
    let nodes: f64 = grid(2, 4.0).iter().map(|node| node * node).sum();
    let parts = sum_of(
        values.iter().map(|v| v * gain),
        &[&values, rest],
        Some(data),
    );
    x * (midpoint_rule(scaled, 2.0) + linked[0] + nodes + parts)
}

#[test]
fn cursors_closures_iterators_and_nested_references() {
    close(
        d_reshaped(1.0, &[3.0, 5.0], 1.0).1,
        6.0 + 1.0 + 20.0 + (9.0 + 5.0 + 4.0),
    );
}

mod damp {
    #[autodiff_runtime::prelude::autodiff]
    pub fn damp(x: f64) -> f64 {
        x * x
    }
}
use damp::damp;

#[autodiff(Forward, wrt(x))]
fn damped(x: f64) -> f64 {
    damp(x) + damp::damp(x)
}

#[test]
fn a_marked_function_named_as_its_unmarked_module() {
    assert_eq!(d_damped(3.0, 1.0), (18.0, 12.0));
}
