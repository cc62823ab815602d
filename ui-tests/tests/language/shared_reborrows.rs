//! A `&mut` that is passed as a `&` can still be read, during the call and after it.
use autodiff_runtime::prelude::*;
use linalg::*;

#[autodiff]
mod linalg {
    pub fn dot(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    pub fn tail(a: &[f64]) -> &[f64] {
        &a[1..]
    }

    pub struct Metric(pub f64);

    impl Metric {
        pub fn inner(&self, a: &[f64], b: &[f64]) -> f64 {
            self.0 * dot(a, b)
        }

        pub fn euclidean(a: &[f64], b: &[f64]) -> f64 {
            dot(a, b)
        }
    }
}

#[autodiff(Reverse, wrt(x))]
fn twice(x: &[f64]) -> f64 {
    let mut copy = x.to_vec();
    let y = &mut copy[..];
    let product = |a: &[f64], b: &[f64]| dot(a, b);
    dot(y, y) + Metric(2.0).inner(y, y) + Metric::euclidean(y, y) + product(y, y)
}

#[test]
fn in_two_arguments() {
    // 5 (a² + b²)
    let mut dx = [0.0; 2];
    assert_eq!(d_twice(&[1.0, 2.0], &mut dx, 1.0), 25.0);
    assert_eq!(dx, [10.0, 20.0]);
}

#[autodiff(Reverse, wrt(x))]
fn meanwhile(x: &[f64]) -> f64 {
    let mut copy = x.to_vec();
    let y = &mut copy[..];
    let rest = tail(y);
    let mut sum = y[0] * rest[0];
    for item in y.iter() {
        sum += item * dot(y, &[1.0, 1.0]);
    }
    sum + dot(y, &y[1..])
}

#[test]
fn beside_other_borrows() {
    // 2 a b + (a + b)²
    let mut dx = [0.0; 2];
    assert_eq!(d_meanwhile(&[1.0, 2.0], &mut dx, 1.0), 13.0);
    assert_eq!(dx, [10.0, 8.0]);
}

#[autodiff(Reverse, wrt(x))]
fn rows(x: &[f64]) -> f64 {
    let mut copy = x.to_vec();
    let rows: Vec<&mut [f64]> = copy.chunks_mut(1).collect();
    dot(rows[0], rows[1])
}

#[test]
fn from_a_list_of_them() {
    let mut dx = [0.0; 2];
    assert_eq!(d_rows(&[3.0, 2.0], &mut dx, 1.0), 6.0);
    assert_eq!(dx, [2.0, 3.0]);
}

fn overwrite(to: &mut [f64], from: &[f64]) {
    to[0] = from[0];
}

#[autodiff(Reverse, wrt(x))]
fn halves(x: f64) -> f64 {
    let mut scales = [1.0, 2.0].to_vec();
    let (low, high) = scales.split_at_mut(1);
    overwrite(low, high);
    x * scales[0]
}

#[test]
fn halves_of_a_list_into_unmarked_code() {
    assert_eq!(d_halves(3.0, 1.0), (6.0, 2.0));
}
