//! Determinants at any rank and scale, against Laplace's expansion.

use crate::point;
use autodiff_runtime::prelude::*;
use nalgebra::DMatrix;

/// `x` holds the columns of a square matrix.
#[autodiff(Reverse, wrt(x), name = reverse)]
#[autodiff(Forward, DuplicatedNoNeed, wrt(x), name = forward)]
fn determinant(x: &[f64], library: &str) -> f64 {
    let n = x.len().isqrt();
    match library {
        "nalgebra" => DMatrix::from_column_slice(n, n, x).determinant(),
        "lu" => DMatrix::from_column_slice(n, n, x).lu().determinant(),
        "faer" => faer::Mat::from_fn(n, n, |i, j| x[i + n * j]).determinant(),
        _ => unreachable!(),
    }
}

#[autodiff(Forward, DuplicatedNoNeed, wrt(x), name = second)]
fn slope(x: &[f64], u: &[f64], library: &str) -> f64 {
    forward(x, u, library)
}

#[autodiff(Forward, DuplicatedNoNeed, wrt(x), name = third)]
fn curvature(x: &[f64], u: &[f64], v: &[f64], library: &str) -> f64 {
    second(x, v, u, library)
}

fn laplace(a: &DMatrix<f64>) -> f64 {
    let term =
        |j| [1.0, -1.0][j % 2] * a[(0, j)] * laplace(&a.clone().remove_row(0).remove_column(j));
    if a.is_empty() {
        1.0
    } else {
        (0..a.ncols()).map(term).sum()
    }
}

/// A determinant is linear in each column, so its derivative by an element has a unit vector for that column.
fn partial(a: &DMatrix<f64>, places: &[usize]) -> f64 {
    let (mut a, n) = (a.clone(), a.nrows());
    for (k, &place) in places.iter().enumerate() {
        if places[..k].iter().any(|earlier| earlier / n == place / n) {
            return 0.0;
        }
        a.column_mut(place / n).fill(0.0);
        a[place] = 1.0;
    }
    laplace(&a)
}

fn unit(length: usize, place: usize) -> Vec<f64> {
    (0..length).map(|k| f64::from(k == place)).collect()
}

/// Holds the first two derivatives in each mode to `tolerance`, which is given the elements that they are by.
#[track_caller]
fn check(a: &DMatrix<f64>, tolerance: impl Fn(&[usize]) -> f64) {
    let (x, length) = (a.as_slice(), a.len());
    for library in ["nalgebra", "lu", "faer"] {
        let agree = |got: f64, places: &[usize]| {
            let want = partial(a, places);
            assert!(
                (got - want).abs() <= tolerance(places),
                "{library} by {places:?}: got {got:e}, want {want:e} at {x:?}"
            );
        };
        let mut gradient = vec![0.0; length];
        reverse(x, &mut gradient, library, 1.0);
        let (_, _, hessian) = hessian!(|x: &[f64]| determinant(x, library), x);
        let recording = record!(|x: &[f64]| determinant(x, library), x);
        for p in 0..length {
            agree(gradient[p], &[p]);
            agree(forward(x, &unit(length, p), library), &[p]);
            let (column, q) = (
                recording.hvp(&unit(length, p)).unwrap(),
                (7 * p + 6) % length,
            );
            agree(
                second(x, &unit(length, p), &unit(length, q), library),
                &[p, q],
            );
            for q in 0..length {
                agree(hessian[(p, q)], &[p, q]);
                agree(column[q], &[p, q]);
            }
        }
    }
}

/// A matrix of this rank but for rounding, and for an offset in its last element.
fn of_rank(n: usize, rank: usize, offset: f64) -> DMatrix<f64> {
    let factors = point(2 * n * rank);
    let (left, right) = factors.split_at(n * rank);
    let mut a =
        DMatrix::from_column_slice(n, rank, left) * DMatrix::from_column_slice(rank, n, right);
    a[(n - 1, n - 1)] += offset;
    a
}

fn diagonal(elements: &[f64]) -> DMatrix<f64> {
    DMatrix::from_diagonal(&elements.to_vec().into())
}

#[test]
fn singular_but_for_rounding() {
    for (n, rank) in [
        (2, 1),
        (4, 4),
        (4, 3),
        (4, 2),
        (4, 1),
        (5, 4),
        (5, 3),
        (5, 1),
    ] {
        for offset in [0.0, 1e-14, 1e-8] {
            check(&of_rank(n, rank, offset), |_| 1e-12);
        }
    }
}

#[test]
fn exactly_singular() {
    let elements = [
        [1.0, 2.0, 0.0, 3.0],
        [0.0, 2.0, 0.0, 3.0],
        [0.0, 2.0, 0.0, 0.0],
        [0.0; 4],
    ];
    for a in elements
        .iter()
        .map(|elements| diagonal(elements))
        .chain([DMatrix::repeat(4, 4, 1.0)])
    {
        check(&a, |_| 1e-14);
    }
    check(&DMatrix::from_fn(4, 4, |i, j| (i + 4 * j) as f64), |_| {
        1e-11
    });
}

#[test]
fn each_element_keeps_its_digits_at_any_scale() {
    let extremes = [
        [1e-90; 4],
        [1e90; 4],
        [1e150, 1e-150, 1e150, 1e-150],
        [1.0, 1e-200, 1e-14, 1e30],
    ];
    for elements in extremes {
        let a = diagonal(&elements);
        check(&a, |places| match *places {
            // A determinant is linear in each element, but that zero is a difference of two terms.
            [p, q] if p == q && a[p] != 0.0 => 1e-14 * (partial(&a, &[p]) / a[p]).abs(),
            _ => 1e-14 * partial(&a, places).abs(),
        });
    }
    for scale in [1e-90, 1e90] {
        let a = of_rank(4, 4, 0.0) * scale;
        let (_, gradient) = gradient!(|x: &[f64]| determinant(x, "nalgebra"), a.as_slice());
        assert!((0..16).all(|p| (gradient[p] / partial(&a, &[p]) - 1.0).abs() < 1e-11));
    }
}

#[test]
fn third_order_at_low_rank() {
    for rank in [5, 4, 3, 2] {
        let a = of_rank(5, rank, 0.0);
        for places in [[0, 6, 12], [24, 18, 3], [24, 24, 18], [4, 8, 21]] {
            let [u, v, w] = places.map(|place| unit(25, place));
            let error = third(a.as_slice(), &w, &u, &v, "nalgebra") - partial(&a, &places);
            assert!(error.abs() < 1e-12, "rank {rank} by {places:?}: {error:e}");
        }
    }
}

#[test]
fn a_value_that_underflows_in_single_precision() {
    let (_, gradient) = gradient!(
        |a: &DMatrix<f32>| a.determinant(),
        &DMatrix::from_diagonal_element(4, 4, 1e-12)
    );
    assert!((gradient[(0, 0)] / 1e-36 - 1.0).abs() < 1e-5, "{gradient}");
    let tiny = faer::Mat::from_fn(4, 4, |i, j| f32::from(i == j) * 1e-12);
    let (_, gradient) = gradient!(|a: &faer::Mat<f32>| a.determinant(), &tiny);
    assert!(
        (gradient[(0, 0)] / 1e-36 - 1.0).abs() < 1e-5,
        "{gradient:?}"
    );
}
