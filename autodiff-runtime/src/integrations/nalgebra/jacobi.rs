//! A slow and sure SVD, for the matrices of low rank at which nalgebra's vectors go wrong.

use super::nalgebra::{DMatrix, Matrix2, Rotation2};

/// The thin SVD of a finite matrix that is not zero: its values in no order, and its left and right vectors as columns.
pub fn svd(matrix: &DMatrix<f64>) -> (Vec<f64>, [DMatrix<f64>; 2]) {
    const SWEEPS: usize = 60;
    if matrix.nrows() < matrix.ncols() {
        let (values, [right, left]) = svd(&matrix.transpose());
        return (values, [left, right]);
    }
    let (size, scale) = (matrix.ncols(), matrix.amax());
    let (mut left, mut middle) = matrix.unscale(scale).qr().unpack();
    let mut right = DMatrix::identity(size, size);
    for _ in 0..SWEEPS {
        let mut is_diagonal = true;
        for (p, q) in (0..size).flat_map(|q| (0..q).map(move |p| (p, q))) {
            let block = Matrix2::new(
                middle[(p, p)],
                middle[(p, q)],
                middle[(q, p)],
                middle[(q, q)],
            );
            if block.m12.abs().max(block.m21.abs()) <= f64::EPSILON {
                continue;
            }
            is_diagonal = false;
            let [by_left, by_right] = turns(block);
            turn_columns(&mut left, [p, q], by_left);
            turn_columns(&mut right, [p, q], by_right);
            turn_columns(&mut middle, [p, q], by_right);
            for mut column in middle.column_iter_mut() {
                [column[p], column[q]] = turned([column[p], column[q]], by_left);
            }
            (middle[(p, q)], middle[(q, p)]) = (0.0, 0.0);
        }
        if is_diagonal {
            break;
        }
    }
    for (k, mut column) in left.column_iter_mut().enumerate() {
        column *= middle[(k, k)].signum();
    }
    let values = Vec::from_iter(middle.diagonal().iter().map(|value| value.abs() * scale));
    (values, [left, right])
}

/// The smallest rotations `U` and `V` for which `Uᵀ block V` is diagonal.
fn turns(block: Matrix2<f64>) -> [Rotation2<f64>; 2] {
    let angle = |y: f64, x: f64| if y == 0.0 { 0.0 } else { (y / x).atan() };
    let rotation = angle(block.m21 - block.m12, block.m11 + block.m22);
    let reflection = angle(block.m21 + block.m12, block.m11 - block.m22);
    [reflection + rotation, reflection - rotation].map(|twice| Rotation2::new(twice / 2.0))
}

fn turned(pair: [f64; 2], turn: Rotation2<f64>) -> [f64; 2] {
    turn.inverse_transform_vector(&pair.into()).into()
}

fn turn_columns(matrix: &mut DMatrix<f64>, [p, q]: [usize; 2], turn: Rotation2<f64>) {
    for mut row in matrix.row_iter_mut() {
        [row[p], row[q]] = turned([row[p], row[q]], turn);
    }
}
