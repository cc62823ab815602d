//! Sparse linear systems whose right-hand sides may carry derivatives.
//!
//! It is Gilbert and Peierls's method, in an order found by George's nested dissection. The libraries
//! that have it are optional dependencies, and `root` needs none of them.

use super::slopes::Slopes;
use crate::scalar::Scalar;
use crate::sparse::lists::Lists;

/// A diagonal entry is the pivot if it is this share of the column's largest, which keeps the order's low fill.
const DIAGONAL_PREFERENCE: f64 = 0.1;
const UNUSED: usize = usize::MAX;

/// Step `k` eliminates column `columns[k]` with row `rows[k]`.
pub(super) struct SparseLu {
    columns: Vec<usize>,
    rows: Vec<usize>,
    pivots: Vec<f64>,
    /// For each step, the multipliers of the rows that come later, and the entries in those that came before.
    lower: Lists<(usize, f64)>,
    upper: Lists<(usize, f64)>,
}

impl SparseLu {
    pub fn new(matrix: &Slopes) -> SparseLu {
        let size = matrix.size();
        let mut lu = SparseLu {
            columns: dissection(matrix),
            rows: Vec::new(),
            pivots: Vec::new(),
            lower: Lists::empty(0),
            upper: Lists::empty(0),
        };
        let (mut step_of, mut last_seen) = (vec![UNUSED; size], vec![UNUSED; size]);
        let (mut x, mut spare_rows) = (vec![0.0; size], 0..size);
        for step in 0..size {
            let column = lu.columns[step];
            let mut is_new = |row: usize| std::mem::replace(&mut last_seen[row], step) != step;
            let mut reached = Vec::from_iter(
                matrix
                    .column(column)
                    .map(|it| it.0)
                    .filter(|&it| is_new(it)),
            );
            let mut next = 0;
            while let Some(&row) = reached.get(next) {
                if step_of[row] != UNUSED {
                    reached.extend(
                        lu.lower[step_of[row]]
                            .iter()
                            .map(|it| it.0)
                            .filter(|&it| is_new(it)),
                    );
                }
                next += 1;
            }
            reached.sort_unstable_by_key(|&row| step_of[row]);
            let (used, free) =
                reached.split_at(reached.partition_point(|&it| step_of[it] != UNUSED));

            matrix
                .column(column)
                .for_each(|(row, value)| x[row] = value);
            for &row in used {
                let value = std::mem::take(&mut x[row]);
                (lu.lower[step_of[row]].iter())
                    .for_each(|&(below, factor)| x[below] -= factor * value);
                lu.upper.items.push((row, value));
            }
            let merit = |row: usize| {
                x[row].abs()
                    / if row == column {
                        DIAGONAL_PREFERENCE
                    } else {
                        1.0
                    }
            };
            let best = free
                .iter()
                .copied()
                .max_by(|&a, &b| merit(a).total_cmp(&merit(b)));
            // A singular matrix gets a zero pivot, and so a solution that is not finite.
            let best = best.or_else(|| spare_rows.find(|&it| step_of[it] == UNUSED));
            let best = best.expect("there is a row for each column");
            let pivot = std::mem::take(&mut x[best]);
            let others = free.iter().filter(|&&row| row != best);
            (lu.lower.items).extend(others.map(|&row| (row, std::mem::take(&mut x[row]) / pivot)));
            step_of[best] = step;
            lu.rows.push(best);
            lu.pivots.push(pivot);
            lu.lower.close();
            lu.upper.close();
        }
        lu
    }

    pub fn solve<S: Scalar>(&self, mut right: Vec<S>) -> Vec<S> {
        let subtract = |right: &mut [S], entries: &[(usize, f64)], value: S| {
            (entries.iter())
                .for_each(|&(row, it)| right[row] = right[row] - value * S::from_f64(it))
        };
        for (step, &row) in self.rows.iter().enumerate() {
            let value = right[row];
            subtract(&mut right, &self.lower[step], value);
        }
        let mut solution = right.clone();
        for (step, &row) in self.rows.iter().enumerate().rev() {
            let value = right[row] / S::from_f64(self.pivots[step]);
            subtract(&mut right, &self.upper[step], value);
            solution[self.columns[step]] = value;
        }
        solution
    }
}

/// An order of the unknowns in which each part of the problem comes before what joins it to the others.
fn dissection(matrix: &Slopes) -> Vec<usize> {
    let size = matrix.size();
    let neighbours = Lists::grouped(
        size,
        matrix.entries().flat_map(|(a, b, _)| [(a, b), (b, a)]),
    );
    let is_hub = |it: &usize| neighbours[*it].len() > 10 * size.isqrt();
    // It is built backwards, so separators come first.
    let (mut order, mut starts): (Vec<_>, Vec<_>) = (0..size).partition(is_hub);
    let (mut last_search, mut searches) = (vec![0; size], 0);
    order.iter().for_each(|&it| last_search[it] = UNUSED);
    while let Some(start) = starts.pop() {
        if last_search[start] == UNUSED {
            continue;
        }
        let mut levels_from = |start: usize| {
            searches += 1;
            last_search[start] = searches;
            let mut levels = vec![vec![start]];
            loop {
                let mut next = Vec::new();
                for &it in levels[levels.len() - 1]
                    .iter()
                    .flat_map(|&it| &neighbours[it])
                {
                    if last_search[it] < searches {
                        last_search[it] = searches;
                        next.push(it);
                    }
                }
                if next.is_empty() {
                    return levels;
                }
                levels.push(next);
            }
        };
        let farthest = levels_from(start).pop().map_or(start, |it| it[0]);
        let levels = levels_from(farthest);
        let mut left = levels.iter().map(Vec::len).sum::<usize>() / 2;
        let middle = levels.iter().position(|it| {
            left = left.saturating_sub(it.len());
            left == 0
        });
        let separator = &levels[middle.unwrap_or(0).min(levels.len().saturating_sub(2))];
        separator.iter().for_each(|&it| last_search[it] = UNUSED);
        order.extend(separator);
        starts.push(start);
    }
    order.reverse();
    order
}
