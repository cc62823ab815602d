use ndarray::Zip;
use ndarray::prelude::*;

table! { |x|
    broadcasting_and_axis_sums {
        let a = Array2::from_shape_fn((3, 4), |(i, j)| x[4 * i + j]);
        let centred = &a - &a.mean_axis(Axis(0)).unwrap();
        centred.mapv(f64::sin).sum_axis(Axis(1)).dot(&a.column(2))
    }
    slices_and_zips {
        let a = Array2::from_shape_vec((3, 4), x.to_vec()).unwrap();
        let mut b = Array2::zeros(a.raw_dim());
        b.slice_mut(s![.., 1..3]).assign(&a.slice(s![.., ..;2]));
        Zip::from(&mut b).and(&a).for_each(|b, &a| *b = (*b + a) * a);
        b.t().iter().fold(0.0, |sum, v| 0.5 * sum + v)
    }
    mutable_rows {
        let mut a = Array2::from_shape_vec((3, 4), x.to_vec()).unwrap();
        for mut row in a.rows_mut() {
            let total = row.mapv(f64::exp).sum();
            row /= total;
        }
        a.axis_iter_mut(Axis(1)).enumerate().for_each(|(j, mut column)| column[0] *= j as f64);
        a.sum()
    }
    product_by_its_rule {
        let a = Array2::from_shape_vec((3, 4), x.to_vec()).unwrap();
        a.dot(&a.t()).mapv(f64::sin).sum()
    }
}

mod layouts {
    use autodiff_runtime::prelude::*;
    use ndarray::prelude::*;

    #[autodiff(Reverse, wrt(a), engine = compiled)]
    fn corner(a: &Array2<f64>) -> f64 {
        a[[0, 1]] * a[[0, 1]]
    }

    #[test]
    fn a_shadow_may_lie_in_another_order() {
        let a = array![[1.0, 2.0], [3.0, 4.0]];
        for mut shadow in [Array2::zeros((2, 2)), Array2::zeros((2, 2).f())] {
            assert_eq!(d_corner(&a, &mut shadow, 1.0), 4.0);
            assert_eq!(shadow, array![[0.0, 4.0], [0.0, 0.0]]);
        }
    }
}
