//! Gaussian elimination with complete pivoting, which leaves the smallest pivots for last.

use super::{Dense, Floats, Layout};
use crate::integrations::precision::{exponent, times_power_of_two};
use crate::lifted::number::Engine;

/// A row or a column of the matrix, which is divided by a power of two to keep all products in range.
#[derive(Clone, Copy)]
pub struct Line {
    pub index: usize,
    pub exponent: i32,
}

pub struct Elimination {
    /// The rows and the columns, in the order of the pivots.
    pub rows: Vec<Line>,
    pub columns: Vec<Line>,
    /// `L` and `U` of the matrix that those make.
    pub factors: Floats,
    /// The number of pivots that are not exactly zero.
    pub rank: usize,
    /// Whether there was an odd number of exchanges.
    pub is_odd: bool,
}

impl Elimination {
    /// That of a square matrix of finite numbers.
    pub fn new(matrix: &Floats) -> Self {
        let (size, (mut rows, mut columns)) = (matrix.layout.rows, equilibrate(matrix));
        let mut a = arranged(matrix, &rows, &columns).into_values();
        let (mut rank, mut is_odd) = (0, false);
        while let Some((row, column)) = pivot(&a, &rows, &columns, rank) {
            let k = rank;
            rows.swap(k, row);
            columns.swap(k, column);
            (0..size).for_each(|j| a.swap(k + j * size, row + j * size));
            (0..size).for_each(|i| a.swap(i + k * size, i + column * size));
            is_odd ^= (row != k) ^ (column != k);

            let (done, rest) = a.split_at_mut((k + 1) * size);
            let (pivot, multipliers) = done[k * size + k..]
                .split_first_mut()
                .expect("there is a pivot");
            multipliers
                .iter_mut()
                .for_each(|element| *element /= *pivot);
            for column in rest.chunks_mut(size) {
                let top = column[k];
                let below = column[k + 1..].iter_mut().zip(&*multipliers);
                below.for_each(|(element, multiplier)| *element -= multiplier * top);
            }
            rank += 1;
        }
        let factors = Dense::constant(Layout::by_columns((size, size)), a);
        Elimination {
            rows,
            columns,
            factors,
            rank,
            is_odd,
        }
    }
}

/// The matrix that these lines make of `matrix`.
pub fn arranged<E: Engine>(matrix: &Dense<E>, rows: &[Line], columns: &[Line]) -> Dense<E> {
    Dense::from_fn(matrix.shape(), |i, j| {
        let (row, column) = (rows[i], columns[j]);
        times_power_of_two(
            matrix.at::<f64>(row.index, column.index),
            -row.exponent - column.exponent,
        )
    })
}

/// Scales the largest element of each row, and then of each column, to about one.
fn equilibrate(matrix: &Floats) -> (Vec<Line>, Vec<Line>) {
    let size = matrix.layout.rows;
    let at = |row, column| exponent(matrix.at(row, column).value);
    let lines = |element: &dyn Fn(usize, usize) -> Option<i32>| {
        Vec::from_iter((0..size).map(|index| {
            let exponent = (0..size).filter_map(|other| element(index, other)).max();
            Line {
                index,
                exponent: exponent.unwrap_or(0),
            }
        }))
    };
    let rows = lines(&at);
    let columns = lines(&|column, row| Some(at(row, column)? - rows[row].exponent));
    (rows, columns)
}

/// The place of the largest element that is left, unless all are zero.
///
/// It goes by the sizes before scaling, because that is where tangents are of a size with one another.
fn pivot(a: &[f64], rows: &[Line], columns: &[Line], start: usize) -> Option<(usize, usize)> {
    let weights =
        |lines: &[Line]| Vec::from_iter(lines.iter().map(|line| libm::scalbn(1.0, line.exponent)));
    let (size, by_row, by_column) = (rows.len(), weights(rows), weights(columns));
    let (mut largest, mut place) = ((0.0, 0.0), None);
    for j in start..size {
        for i in start..size {
            // The scaled size decides where the true one underflows.
            let scaled = a[i + j * size].abs();
            let sizes = (scaled * by_column[j] * by_row[i], scaled);
            if sizes > largest {
                (largest, place) = (sizes, Some((i, j)));
            }
        }
    }
    place
}
