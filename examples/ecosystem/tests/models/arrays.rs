//! ndarray. A result's strides are compared too, since they decide the order of later sums.

use crate::harness::{Bits, Inputs};
use crate::ndarray::Readable;

mod library {
    pub use ::ndarray::*;
}

mod model {
    pub use crate::ndarray::*;

    macro_rules! cuts {
        ($($range:expr $(; $step:expr)?),*) =>
            { ($(crate::arrays::model::cut!($range $(; $step)?),)*) };
    }
    macro_rules! cut {
        ($range:expr) => {
            $range
        };
        ($range:expr; $step:expr) => {
            Stepped($range, $step)
        };
    }
    pub(super) use {cut, cuts as s};
}

/// The strides of an empty array have no effect, and nor has that of a single element.
fn summary(
    shape: &[usize],
    strides: Vec<usize>,
    elements: Vec<f64>,
) -> (Vec<usize>, Vec<usize>, Vec<f64>) {
    (
        shape.to_vec(),
        if elements.len() > 1 {
            strides
        } else {
            Vec::new()
        },
        elements,
    )
}

fn of_model(array: &impl Readable<Element = f64>) -> (Vec<usize>, Vec<usize>, Vec<f64>) {
    summary(
        array.shape(),
        model::Dimension::slice(&array.layout().strides).to_vec(),
        array.iter().copied().collect(),
    )
}

bits! {
    [S: library::Data<Elem = f64>, D: library::Dimension] library::ArrayBase<S, D>,
        |a| summary(a.shape(), a.strides().iter().map(|&s| s as usize).collect(),
            a.iter().copied().collect());
    [D: model::Dimension] model::Array<f64, D>, |a| of_model(a);
    [D: model::Dimension] model::ArrayView<'_, f64, D>, |a| of_model(a);
}

fn length(inputs: &mut Inputs) -> usize {
    inputs.pick(&[1, 1, 2, 3, 7, 8, 9, 17])
}

/// A closure whose results depend on the order of its calls.
fn running() -> impl FnMut(f64) -> f64 {
    let mut state = 0.0;
    move |x| {
        state = 0.5 * state + x;
        state
    }
}

same! { constructors, |inputs| {
        let (m, n, t) = (length(inputs), length(inputs), inputs.float());
        let x = inputs.floats(m * n);
    }
    [Array2::zeros((m, n)), Array2::ones([m, n]), Array2::from_elem((m, n), t), Array2::eye(n),
     arr2(&[[t, 1.0], [2.0, 3.0]])];
    [arr1(&x), Array1::from(x.clone()), x.iter().copied().collect(), Array1::linspace(t, x[0], n)];
    [Array2::from_shape_vec((m, n), x.clone()).ok(),
     Array2::from_shape_vec((m, 2), x.clone()).ok()];
    [ArrayView2::from_shape((m, n), &x).ok(), ArrayView2::from_shape((m, 2), &x).ok()];
    (aview1(&x).insert_axis(Axis(0)), arr1(&x).insert_axis(Axis(1)),
     ArrayView1::from(&x[..]).to_vec());
    arr1(&x).into_shape_with_order((m,
        n)).unwrap().reversed_axes().into_shape_with_order(m * n).ok();
}

/// Cases for `a` and `b`, which are views of one shape with random strides, and their owners.
macro_rules! any_rank {
    ($name:ident, |$inputs:ident, $a:ident, $b:ident| { $($setup:tt)* } $($case:expr;)*) => {
        same! { $name, |$inputs| {
                $($setup)*
                let (t, owned) = ($inputs.float(), $a.to_owned());
            }
            ($a, $a.t(), &owned);
            ($a.dim(), $a.shape(), $a.len());
            ($a.sum(), $a.mean(), owned.sum());
            ($a.mapv(running()), $a.fold(0.0, |sum, x| 0.5 * sum + x));
            [$a.abs(), $a.exp(), $a.sqrt(), $a.powi(3)];
            $a.indexed_iter().collect::<Vec<_>>();
            [&$a + &$b, &$a - &$b, &$a * &$b, &owned / &$b];
            [owned.clone() - &$b, owned.clone() - $b, &$b - owned.clone(),
             owned.clone() / $b.to_owned()];
            [&$a + t, t - &$a, &owned * t, t / &owned, -&$a, owned.clone() - t];
            [after!(owned, owned -= &$b), after!(owned, owned /= t),
             after!(owned, owned.scaled_add(t, &$b))];
            [after!(owned, owned.assign(&$b)), after!(owned, owned.fill(t)),
             owned.clone().mapv_into(running())];
            after!(owned, owned.iter_mut().zip($b.iter()).for_each(|(x, y)| *x += y));
            Zip::from($a).and(&$b).fold(0.0, |sum, x, y| 0.5 * sum + x * y);
            Zip::from(&$a).and($b).and($b).and(&owned).map_collect(|w, x, y, z| w * x + y * z);
            Zip::indexed($a).map_collect(|index, x| x + index.bits()[0] as f64);
            after!(owned, { let mut f =
                running(); Zip::from(&mut owned).and($b).for_each(|x, &y| *x += f(y)) });
            $($case;)*
        }
    };
}

any_rank! { one_axis, |inputs, a, b| {
        let n = length(inputs) - inputs.below(2);
        let [x, y] = [0; 2].map(|_| Array1::from_vec(inputs.floats(2 * n + 2)));
        let [a, b] = [&x,
            &y].map(|x| { let step = 1 + inputs.below(2); x.slice(s![1..1 + n * step; step]) });
    }
    [a.dot(&b), x.dot(&y), a.dot(&b.to_owned()), x[1]];
    [x.slice(s![1..-1]), x.slice(s![-2..]), x.slice(s![..n]), x.slice(s![0..=n]),
     x.slice(s![1..=-1]), x.slice(s![n..0])];
}

any_rank! { two_axes, |inputs, a, b| {
        let (m, n) = (length(inputs), length(inputs));
        let [(x, i, j), (y, k, l)] = [0; 2].map(|_| {
            let [i, j] = [0; 2].map(|_| inputs.pick(&[1, 1, 2]));
            let shape = (m * i + inputs.below(3) / 2, n * j + inputs.below(3) / 2);
            match inputs.below(2) {
                0 => (Array2::from_shape_fn(shape, |_| inputs.float()), i, j),
                _ => (Array2::from_shape_fn((shape.1, shape.0),
                    |_| inputs.float()).reversed_axes(), i, j),
            }
        });
        let (a, b) = (x.slice(s![..m * i; i, ..n * j; j]), y.slice(s![..m * k; k, ..n * l; l]));
        let (row, column) = (b.row(0), b.slice(s![.., ..1]));
    }
    (a[[m - 1, 0]], a[(0, n - 1)], after!(x, x[[0, n - 1]] = 2.0));
    [x.sum_axis(Axis(0)), x.sum_axis(Axis(1)), a.sum_axis(Axis(0)), a.sum_axis(Axis(1))];
    (a.mean_axis(Axis(0)), a.to_owned().mean_axis(Axis(1)),
     x.slice(s![..0, ..]).mean_axis(Axis(0)));
    [&a - &row, &row - &a, &a - &column, &column - &row, &column.t() - &column];
    [a.to_owned() - &row, row.to_owned() - &a, column.to_owned() - &a, &a - column.to_owned(),
     &row - a.to_owned()];
    [a.dot(&row), b.column(0).dot(&a), x.dot(&x.row(0).to_owned()), x.column(0).to_owned().dot(&x)];
    (a.rows().into_iter().collect::<Vec<_>>(), a.columns().into_iter().collect::<Vec<_>>(),
     a.outer_iter().collect::<Vec<_>>());
    [a.slice(s![-1, ..]), a.slice(s![1.., 0]), a.index_axis(Axis(1), n - 1)];
    after!(x, x.slice_mut(s![..m * i; i, ..n * j; j]).mapv_inplace(running()));
    after!(y, { y.slice_mut(s![..m, ..n]).assign(&a.row(0)); let mut view =
        y.column_mut(0); view *= 3.0; view[0] = 1.0 });
    after!(x, Zip::from(x.slice_mut(s![..m, ..n])).and(&b).for_each(|x, y| *x -= y));
}

any_rank! { three_axes, |inputs, a, b| {
        let [l, m, n] = [0; 3].map(|_| inputs.pick(&[1, 2, 3, 9]));
        let [x, y] = [0; 2].map(|_| {
            let [l, m, n] = [l, m, n].map(|len| len + inputs.below(4) / 3);
            match inputs.below(2) {
                0 => Array3::from_shape_fn((l, m, n), |_| inputs.float()),
                _ => Array3::from_shape_fn((n, m, l), |_| inputs.float()).reversed_axes(),
            }
        });
        let (a, b) = (x.slice(s![..l, ..m, ..n]), y.slice(s![..l, ..m, ..n]));
    }
    [0, 1, 2].map(|k| (a.sum_axis(Axis(k)), x.sum_axis(Axis(k)), a.to_owned().mean_axis(Axis(k))));
    (a[[l - 1, 0, n - 1]], a.slice(s![.., 0, 1..]), a.slice(s![0, .., -1]));
    [&a * &b.index_axis(Axis(0), 0), &a * &b.index_axis(Axis(1), 0).insert_axis(Axis(1))];
    a.rows().into_iter().collect::<Vec<_>>();
    after!(x, x.slice_mut(s![..;2, ..m, ..]).mapv_inplace(running()));
}

/// The model multiplies copies of two views, and relies on this.
#[test]
fn products_do_not_depend_on_strides() {
    let mut inputs = Inputs::new(4);
    for size in [2, 5, 9, 40] {
        let a = library::Array2::from_shape_fn((2 * size, size), |_| inputs.float());
        let (left, right) = (a.t(), a.slice(library::s![.., ..;2]));
        assert_eq!(
            left.dot(&right),
            left.as_standard_layout().dot(&right.to_owned())
        );
    }
}
