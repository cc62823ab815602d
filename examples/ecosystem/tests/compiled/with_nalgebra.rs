use nalgebra::{DMatrix, DVector, Isometry3, Matrix3, Point3, Rotation3, UnitQuaternion, Vector3};

table! { |x|
    fixed_size {
        let (matrix, v) = (Matrix3::from_column_slice(&x[..9]), Vector3::from_column_slice(&x[9..]));
        let mut sum = Vector3::zeros();
        sum += matrix.transpose() * v.normalize();
        sum.z *= matrix.determinant();
        matrix.try_inverse().map_or(0.0, |inverse| (inverse * sum).cross(&v).norm())
    }
    poses {
        let vector = |at: usize| Vector3::from_column_slice(&x[at..at + 3]);
        let error = Isometry3::new(vector(0), vector(3)).inv_mul(&Isometry3::new(vector(6), vector(9)));
        error.rotation.scaled_axis().dot(&(error * Point3::new(1.0, 2.0, 3.0)).coords)
    }
    rotations_at_the_identity {
        let step = Vector3::from_column_slice(&x[..3]) - Vector3::new(1f64.sin(), 4f64.sin(), 9f64.sin());
        let there_and_back = UnitQuaternion::from_scaled_axis(step).scaled_axis();
        (Rotation3::new(step) * Vector3::new(x[3], x[4], x[5])).dot(&Vector3::new(1.0, 0.0, 0.5)) + there_and_back.sum()
    }
    dynamic_size {
        let (mut matrix, v) = (DMatrix::from_row_slice(3, 3, &x[..9]), DVector::from_column_slice(&x[9..]));
        matrix[(0, 1)] *= v[2];
        matrix.column_mut(0).copy_from(&v.map(f64::sin));
        (&matrix * &v + matrix.row(1).transpose()).component_mul(&v).norm()
    }
}

/// The gradient of an argument comes back in the library's own type.
#[test]
fn library_types_as_arguments() {
    use autodiff_runtime::prelude::*;

    #[autodiff(Reverse, wrt(a, v), engine = compiled)]
    fn form(a: &DMatrix<f64>, v: &Vector3<f64>) -> f64 {
        (0..3).map(|i| a[(i, 1)] * v[i] * v.x).sum()
    }

    let (a, v) = (
        DMatrix::from_fn(3, 2, |i, j| (i + 3 * j) as f64),
        Vector3::new(2.0, 3.0, 5.0),
    );
    let (mut da, mut dv) = (DMatrix::zeros(3, 2), Vector3::zeros());
    assert_eq!(d_form(&a, &mut da, &v, &mut dv, 1.0), 86.0);
    assert_eq!(da.as_slice(), [0.0, 0.0, 0.0, 4.0, 6.0, 10.0]);
    assert_eq!(dv, Vector3::new(49.0, 8.0, 10.0));
}
