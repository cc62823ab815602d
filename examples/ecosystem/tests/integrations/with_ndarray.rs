use crate::point;
use autodiff_runtime::prelude::*;
use ndarray::{Array1, Array2, ArrayRef1, ArrayView2, Axis, Slice, array};
use ui_tests::all_close;

#[autodiff]
fn weigh(matrix: &Array2<f64>) -> f64 {
    matrix
        .iter()
        .enumerate()
        .map(|(i, x)| (i as f64 + 1.0).cos() * x)
        .sum()
}

#[autodiff(Reverse, wrt(x), name = reverse)]
#[autodiff(Forward, wrt(x), name = forward)]
fn operation(x: &[f64], case: &str) -> f64 {
    let n = (x.len() / 2).isqrt();
    let a = Array2::from_shape_fn((n, n), |(i, j)| x[i * n + j]);
    let b = Array2::from_shape_vec((n, n), x[n * n..].to_vec()).unwrap();
    match case {
        "product" => weigh(&a.dot(&b)),
        "transposed" => weigh(&a.t().dot(&b.t())) + weigh(&a.dot(&a.t())),
        "strided" => {
            let even_rows = a.slice_axis(Axis(0), Slice::new(0, None, 2));
            let upside_down = b.slice_axis(Axis(0), Slice::new(0, None, -1));
            weigh(&even_rows.dot(&upside_down.slice_axis(Axis(1), Slice::from(1..))))
        }
        "vectors" => a.dot(&b.column(0)).dot(&b.row(1).dot(&a)) + a.column(1).dot(&b.row(0)),
        "elements" => (2.0 * &a - &b * a[[0, 1]] + 1.0 / (3.0 + &b))
            .mapv(f64::tanh)
            .sum(),
        "statistics" => a.mean_axis(Axis(0)).unwrap().std(1.0) + b.exp().mean().unwrap(),
        _ => unreachable!(),
    }
}

crate::checks!();

#[test]
fn operations() {
    for n in [2, 11] {
        for case in [
            "product",
            "transposed",
            "strided",
            "vectors",
            "elements",
            "statistics",
        ] {
            check(&point(2 * n * n), case);
        }
    }
}

#[autodiff(Reverse, wrt(w))]
#[autodiff(Forward, wrt(data), name = by_view)]
fn squares(w: &ArrayRef1<f64>, data: ArrayView2<'_, f64>) -> f64 {
    0.5 * data.dot(w).mapv(|y| y * y).sum()
}

#[test]
fn references_and_views_as_arguments() {
    let (data, w) = (
        array![[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]],
        array![0.5, -1.0],
    );
    let mut shadow = Array1::zeros(2);
    d_squares(&w, &mut shadow, data.view(), 1.0);
    assert_eq!(shadow, data.t().dot(&data.dot(&w)));
}

#[test]
#[should_panic = "a view of a matrix or an array cannot have a shadow"]
fn an_active_view_is_refused() {
    by_view(&array![1.0], array![[1.0]].view(), array![[1.0]].view());
}

#[test]
fn a_shadow_may_be_stored_in_another_order() {
    #[autodiff(Reverse, wrt(a))]
    fn corner(a: &Array2<f64>) -> f64 {
        a[[0, 1]]
    }
    let mut shadow = Array2::zeros((2, 2)).reversed_axes();
    d_corner(&Array2::ones((2, 2)), &mut shadow, 1.0);
    assert_eq!(shadow, array![[0.0, 1.0], [0.0, 0.0]]);
}

#[test]
fn captured_arrays_are_constants() {
    let a = Array2::from_shape_vec((3, 2), point(6)).unwrap();
    let (_, jacobian) = jacobian!(|x: &Array1<f64>| a.dot(x), &array![1.0, 2.0]);
    all_close(
        Array2::from(jacobian).as_slice().unwrap(),
        a.as_slice().unwrap(),
    );
}
