//! Triangular solves, for libraries whose own are slow.

use super::pool::{self, Pooled};
use super::{Dense, Floats, Kernels, Layout, Triangle};
use std::sync::Arc;

pub fn substitute(
    kernels: impl Kernels,
    matrix: &Floats,
    triangle: Triangle,
    right: &Floats,
) -> Floats {
    let (size, width) = right.shape();
    if width >= 8 {
        return by_blocks(kernels, matrix, triangle, right);
    }
    let mut solution = right.stored(false).into_values();
    for column in solution.chunks_mut(size.max(1)) {
        in_place(matrix, triangle, column);
    }
    Dense::constant(Layout::by_columns((size, width)), solution)
}

/// Solves for one column, reading the matrix in the order in which it is stored.
fn in_place(matrix: &Floats, triangle: Triangle, x: &mut [f64]) {
    let size = x.len();
    for step in 0..size {
        let k = if triangle.lower {
            step
        } else {
            size - 1 - step
        };
        let line = &matrix.values()[k * size..][..size];
        let (solved, waiting) = if triangle.lower {
            (0..k, k + 1..size)
        } else {
            (k + 1..size, 0..k)
        };
        if matrix.layout.by_rows {
            x[k] -= line[solved.clone()]
                .iter()
                .zip(&x[solved])
                .map(|(a, x)| a * x)
                .sum::<f64>();
        }
        if !triangle.unit {
            x[k] /= line[k];
        }
        if !matrix.layout.by_rows {
            let known = x[k];
            x[waiting.clone()]
                .iter_mut()
                .zip(&line[waiting])
                .for_each(|(x, a)| *x -= a * known);
        }
    }
}

/// This one spends most of its time in the library's product.
fn by_blocks(kernels: impl Kernels, matrix: &Floats, triangle: Triangle, right: &Floats) -> Floats {
    const BLOCK: usize = 32;
    let ((size, width), right) = (right.shape(), right.reader::<f64>());
    // The unknowns are kept row after row in the order of their solution.
    let place = |step: usize| {
        if triangle.lower {
            step
        } else {
            size - 1 - step
        }
    };
    let at = matrix.reader::<f64>();
    let coefficient = |step, earlier| at(place(step), place(earlier)).value;

    let mut solved = Arc::new(Pooled(pool::with_capacity::<f64>(size * width)));
    for start in (0..size).step_by(BLOCK) {
        let end = size.min(start + BLOCK);
        let known = (start > 0).then(|| {
            let panel = Dense::from_fn((start, end - start), |earlier, step| {
                coefficient(start + step, earlier)
            });
            let earlier = Dense::sharing(Layout::by_columns((width, start)), &solved);
            kernels.multiply(&earlier, &panel).stored(false)
        });
        let solved = Arc::make_mut(&mut solved);
        for step in start..end {
            solved.extend((0..width).map(|column| right(place(step), column).value));
            let (earlier, row) = solved.split_at_mut(step * width);
            let mut subtract = |factor: f64, other: &[f64]| {
                row.iter_mut()
                    .zip(other)
                    .for_each(|(x, other)| *x -= factor * other)
            };
            if let Some(known) = &known {
                subtract(1.0, &known.values[(step - start) * width..]);
            }
            (start..step)
                .for_each(|other| subtract(coefficient(step, other), &earlier[other * width..]));
            if !triangle.unit {
                let reciprocal = coefficient(step, step).recip();
                row.iter_mut().for_each(|x| *x *= reciprocal);
            }
        }
    }
    let layout = Layout::by_rows((size, width));
    if triangle.lower {
        return Dense::sharing(layout, &solved);
    }
    Dense::from_lines(
        layout,
        solved
            .chunks(width.max(1))
            .rev()
            .map(|row| row.iter().copied()),
    )
}
