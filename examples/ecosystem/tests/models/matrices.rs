//! nalgebra's matrices, of fixed and of dynamic size.

use crate::harness::Bits;
use crate::nalgebra::{self as model, Grid};
use ::nalgebra as library;

fn elements(size: (usize, usize), at: impl Fn(usize, usize) -> f64) -> ((usize, usize), Vec<f64>) {
    (
        size,
        (0..size.0 * size.1)
            .map(|k| at(k % size.0, k / size.0))
            .collect(),
    )
}

fn grid(matrix: &impl Grid<Element = f64>) -> ((usize, usize), Vec<f64>) {
    elements(matrix.size(), |i, j| *matrix.at(i, j))
}

bits! {
    [R: library::Dim, C: library::Dim, S: library::RawStorage<f64, R, C>]
        library::Matrix<f64, R, C, S>, |m| elements(m.shape(), |i, j| m[(i, j)]);
    [const R: usize, const C: usize] model::SMatrix<f64, R, C>, |m| grid(m);
    [const R: usize, const C: usize] model::FixedView<f64, R, C>, |m| grid(m);
    [] model::DVector<f64>, |m| grid(m);
    [] model::RowDVector<f64>, |m| grid(m);
    [] model::DMatrix<f64>, |m| grid(m);
    [O] model::Block<'_, f64, O>, |m| grid(m);
}

/// Sums change their order at 2, 3 and 4 rows, and with each group of eight.
macro_rules! sizes {
    ($($name:ident $R:literal $C:literal)*) => {$(
        same! { $name, |inputs| {
                let [a, b] = [0; 2].map(|_| SMatrix::<f64, $R, $C>::from_fn(|_, _| inputs.float()));
            }
            a.dot(&b);
            [a.norm(), a.norm_squared(), a.metric_distance(&b)];
            [a.sum(), a.product(), a.mean()];
            a.tr_mul(&b);
            a * b.transpose();
        }
    )*};
}

sizes!(one 1 1 two 2 1 three 3 1 four 4 1 seven 7 1 eight 8 1 long 17 1 row 1 4 wide 4 3 tall 9 2);

same! { constructors, |inputs| {
        let x = inputs.floats(12);
        let (v, w) = (Vector3::new(x[0], x[1], x[2]), Vector3::from([x[3], x[4], x[5]]));
    }
    [Matrix2x3::new(x[0], x[1], x[2], x[3], x[4], x[5]),
     Matrix2x3::from_rows(&[v.transpose(), w.transpose()])];
    [Matrix3x4::from_column_slice(&x), Matrix3x4::from_row_slice(&x), Matrix3x4::identity(),
     Matrix3x4::zeros()];
    [Matrix3::from_diagonal(&v), Matrix3::from_columns(&[v, w, v]),
     Matrix3::from_diagonal_element(x[0])];
    [Matrix2::from([[x[0], x[1]], [x[2], x[3]]]), Matrix2::repeat(x[0]),
     Matrix2::from_element(x[1]), Matrix2::default()];
    [Vector3::<f64>::x(), Vector3::y(), Vector3::z(), *Vector3::x_axis(), *Vector3::y_axis(),
     *Vector3::z_axis()];
    (<[f64; 3]>::from(v), v.xy().push(x[7]), v.push(x[8]).xyz());
}

same! { fixed_arithmetic, |inputs| {
        let [a, b] = [0; 2].map(|_| Matrix3::<f64>::from_fn(|_, _| inputs.float()));
        let [v, w] = [0; 2].map(|_| Vector3::<f64>::from_fn(|_, _| inputs.float()));
        let (big, t) = (Matrix4::<f64>::from_fn(|_, _| inputs.float()), inputs.float());
    }
    [a + b, a - b, a * t, t * a, a / t, -a];
    [after!(a, a += b), after!(a, a -= b), after!(a, a *= b), after!(a, a *= t), after!(a, a /= t)];
    [a.component_mul(&b), a.component_div(&b), a.abs(), a.add_scalar(t), a.scale(t), a.unscale(t)];
    (a[5], a[(2, 1)], after!(a, a[7] = t));
    (a.as_slice(), a.iter().collect::<Vec<_>>(),
     after!(a, a.iter_mut().take(4).for_each(|x| *x = t)));
    ([a.max(), a.min(), a.amax()], after!(a, a.apply(|x| *x -= t)));
    (a.trace(), a.diagonal(), after!(a, a.fill(t)));
    (v.cross(&w), v.transpose().cross(&w.transpose()), v.cross_matrix());
    (v.xy().perp(&w.xy()), v.angle(&w));
    (v.normalize(), v.try_normalize(0.5), after!(v, v.normalize_mut()));
    [v.lerp(&w, t), after!(v, v.axpy(0.3, &w, t))];
    [[v, w].iter().sum::<Vector3<f64>>(), [v, w].into_iter().sum()];
    (Matrix1::new(t).determinant(), Matrix1::new(t).try_inverse());
    (a.fixed_view::<2, 2>(1, 0).determinant(), a.fixed_view::<2, 2>(1, 0).try_inverse());
    (a.determinant(), a.try_inverse());
    big.try_inverse();
    (a.row(1), a.column(2), a.column(1).dot(&v));
    (big.fixed_rows::<2>(1), big.fixed_columns::<3>(1).into_owned());
    after!(big, big.fixed_view_mut::<3, 3>(1, 0).copy_from(&a));
    after!(a, a.fixed_rows_mut::<2>(1).copy_from(&b.fixed_rows::<2>(0)));
    after!(a, { let mut view = a.column_mut(1); view += v; view *= t; });
    [after!(a, a.set_column(1, &v)), after!(a, a.set_row(2, &b.row(0))),
     after!(a, a.row_mut(0).fill(t))];
}

#[test]
fn named_elements() {
    let (real, ours) = (
        library::Matrix4::from_fn(|i, j| (i + 4 * j) as f64),
        model::Matrix4::from_fn(|i, j| (i + 4 * j) as f64),
    );
    assert_eq!(
        [real.m12, real.m31, real.m44],
        [*ours.field_m12(), *ours.field_m31(), *ours.field_m44()]
    );
    let (real, ours) = (real.column(1).into_owned(), ours.column(1));
    assert_eq!(
        [real.x, real.z, real.w],
        [*ours.field_x(), *ours.field_z(), *ours.field_w()]
    );
    let (real, ours) = (
        library::Quaternion::new(1.0, 2.0, 3.0, 4.0),
        model::Quaternion::new(1.0, 2.0, 3.0, 4.0),
    );
    assert_eq!(
        [real.w, real.i, real.k],
        [*ours.field_w(), *ours.field_i(), *ours.field_k()]
    );
}

same! { dynamic, |inputs| {
        let [m, n] = [0; 2].map(|_| inputs.pick(&[2, 3, 4, 5, 6, 7, 8, 9, 17]));
        let (x, t) = (inputs.floats(m * n), inputs.float());
        let (a, b) =
            (DMatrix::from_row_slice(m, n, &x), DMatrix::from_fn(m, n, |_, _| inputs.float()));
        let (u, v, w) = (DVector::from_vec(inputs.floats(m)), DVector::from_vec(inputs.floats(n)),
            DVector::from_vec(inputs.floats(n)));
    }
    [DMatrix::from_column_slice(m, n, &x), DMatrix::identity(m, n), DMatrix::zeros(m, n),
     DMatrix::from_diagonal(&v)];
    [DVector::from_column_slice(&x), DVector::from_iterator(n, v.iter().copied()),
     DVector::repeat(n, t)];
    [&a + &b, &a - &b, &a * t, t * &a, &a / t, -&a, a.transpose()];
    [after!(a, a += &b), after!(a, a -= &b), after!(a, a *= t), after!(a, a /= t),
     after!(a, a.fill(t))];
    [a.component_mul(&b), a.component_div(&b), a.abs(), a.add_scalar(t), a.normalize(),
     a.map(f64::sin)];
    [a.dot(&b), v.dot(&w), a.row(1).dot(&b.row(0)), a.column(1).dot(&u)];
    [a.norm(), v.norm(), a.row(1).norm(), a.view((1, 1), (m - 1, n - 1)).norm_squared()];
    [a.sum(), a.mean(), DVector::<f64>::zeros(0).mean(), DMatrix::from_diagonal(&v).trace()];
    ([a[3], a[(1, 0)], v[1], a.row(1)[1]], after!(a, a[3] = t), after!(v, v[1] = t));
    [&a * &v, &b * &a.row(0).transpose(), &a.columns(0, 2) * &v.rows(0, 2),
     &a.columns(0, 0) * &v.rows(0, 0)];
    (a.tr_mul(&u), &u * &v.transpose(), (&v.transpose() * &w, &u.transpose() * &a));
    (a.rows(1, m - 1), &v.rows(1, n - 1) - &w.rows(0, n - 1), v.fixed_rows::<2>(n - 2).norm());
    (a.row_iter().map(|row| row.iter().sum()).collect::<Vec<f64>>(),
     a.column_iter().map(|column| column.iter().sum()).collect::<Vec<f64>>());
    [after!(a, a.column_mut(1).copy_from(&u)), after!(a, a.set_row(1, &b.row(0))),
     after!(a, a.view_mut((1, 0), (1, 2)).fill(t))];
    [after!(a, a.scale_mut(t)), after!(a, a.add_scalar_mut(t)),
     after!(a, a.component_mul_assign(&b)), after!(a, a.component_div_assign(&b))];
    after!(a, for (j, mut column) in a.column_iter_mut().enumerate() {
        column.component_mul_assign(&u);
        column *= v[j];
    });
    after!(a, { let mut view = a.row_mut(1); view -= &b.row(0); view[1] = t; });
    [after!(v, v.axpy(0.3, &w, t)), after!(v, v.rows_mut(0, 2).copy_from(&Vector2::new(t, 1.0)))];
    after!(v, v.fixed_rows_mut::<2>(n - 2).copy_from(&w.rows(0, 2)));
}
