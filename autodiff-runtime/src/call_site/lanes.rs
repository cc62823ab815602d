//! Jacobians and Hessians from compiled code, a few columns per run. Its side effects are all in
//! calls that a [`Journal`] makes once.

use super::{Matrix, Point};
use crate::compiled::Journal;
use crate::lifted::number::Real;
use std::array::from_fn;
use std::borrow::{Borrow, BorrowMut};

/// The width at which the macros compile a Hessian.
const COMPILED_LANES: usize = 4;

/// The unit directions from number `first` on. Those past the end are zero.
#[inline(always)]
fn directions<X: Point + ?Sized, const W: usize>(point: &X, first: usize) -> [X::Owned; W] {
    let mut directions: [X::Owned; W] = from_fn(|_| point.with([]));
    for (wanted, direction) in (first..).zip(&mut directions) {
        let mut position = 0;
        X::update(direction.borrow_mut(), &mut |zero| {
            position += 1;
            if position == wanted + 1 {
                Real::constant(1.0)
            } else {
                zero
            }
        });
    }
    directions
}

#[inline]
fn set_columns<'a, Y: Point + ?Sized + 'a>(
    matrix: &mut Matrix,
    first: usize,
    columns: impl IntoIterator<Item = &'a Y>,
) {
    for (column, floats) in (first..matrix.ncols()).zip(columns) {
        let mut row = 0;
        Y::visit(floats, &mut |number| {
            matrix[(row, column)] = number.value;
            row += 1;
        });
    }
}

/// `run` gives the value, then a tangent for each direction. Returns `None` if the Jacobian
/// may be so wide that reverse sweeps over a recording are quicker.
pub fn jacobian_by_lanes<X: Point + ?Sized, Y: Point, const W: usize, const RESULTS: usize>(
    point: &X,
    may_record: bool,
    has_effects: bool,
    mut run: impl FnMut(&X, [&X; W], &Journal) -> [Y; RESULTS],
) -> Option<(Y, Matrix)> {
    /// About how many compiled columns cost as much as one recorded row.
    const COLUMNS_PER_ROW: usize = 16;
    let columns = point.count();
    let is_too_wide =
        |rows: usize| may_record && columns > COLUMNS_PER_ROW * rows.max(super::LANES);
    // Only a run tells the rows, and after a side effect it is too late to start again.
    if has_effects && is_too_wide(0) {
        return None;
    }
    let journal = Journal::default();
    let mut run = |first| {
        run(
            point,
            directions(point, first).each_ref().map(Borrow::borrow),
            journal.rewind(),
        )
    };
    let results = run(0);
    let rows = results[0].count();
    if is_too_wide(rows) {
        return None;
    }
    let mut matrix = Matrix::zeros(rows, columns);
    set_columns(&mut matrix, 0, &results[1..]);
    for first in (W..columns).step_by(W) {
        set_columns(&mut matrix, first, &run(first)[1..]);
    }
    Some((results.into_iter().next()?, matrix))
}

/// `run` takes the point and its directions, adds to the gradient and its tangents, and gives the value.
pub fn hessian_by_lanes<X: Point + ?Sized, F>(
    point: &X,
    mut run: impl FnMut(&X, [&X; COMPILED_LANES], &mut X, [&mut X; COMPILED_LANES], &Journal) -> F,
) -> (F, X::Owned, Matrix) {
    let (size, journal) = (point.count(), Journal::default());
    let (mut matrix, mut first) = (Matrix::zeros(size, size), 0);
    loop {
        let (mut gradient, mut columns) = (point.with([]), from_fn(|_| point.with([])));
        let value = run(
            point,
            directions(point, first).each_ref().map(Borrow::borrow),
            gradient.borrow_mut(),
            columns.each_mut().map(BorrowMut::borrow_mut),
            journal.rewind(),
        );
        set_columns::<X>(&mut matrix, first, columns.each_ref().map(Borrow::borrow));
        first += COMPILED_LANES;
        if first >= size {
            return (value, gradient, matrix);
        }
    }
}
