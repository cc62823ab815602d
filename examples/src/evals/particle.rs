//! Steers a charged particle to the origin: a derivative of a simulation whose forces are derivatives.

use super::saddle::{Mode, argmin};
use autodiff_runtime::prelude::*;
pub use model::*;

#[autodiff]
mod model {
    fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
        ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
    }

    #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const, name = potential_forward, width = 2)]
    #[autodiff(Reverse, DuplicatedNoNeed, Active, Const, name = potential_reverse)]
    fn potential(x: [f64; 2], w: f64) -> f64 {
        1.0 / distance(x, [10.0, 10.0 - w]) + 1.0 / distance(x, [10.0, 0.0])
    }

    /// The squared distance from the origin at which the particle lands, with one charge lowered by `w`.
    #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const, name = miss_forward)]
    #[autodiff(Reverse, DuplicatedNoNeed, Active, Const, name = miss_reverse)]
    pub fn miss(w: f64, reverse: bool) -> f64 {
        const STEP: f64 = 0.1;
        let (mut x, mut v) = ([0.0, 8.0], [0.75, 0.0]);
        loop {
            let field = if reverse {
                potential_reverse(x, w, 1.0)
            } else {
                potential_forward(x, [1.0, 0.0], [0.0, 1.0], w)
            };
            x = [x[0] + STEP * v[0], x[1] + STEP * v[1]];
            if x[1] <= 0.0 {
                return (x[0] - v[0] * x[1] / v[1]).powi(2);
            }
            v = [v[0] - STEP * field[0], v[1] - STEP * field[1]];
        }
    }
}

/// The `w` that minimises [`miss`], by descent from `start`.
pub fn solve(start: f64, outer: Mode, inner: Mode) -> f64 {
    let reverse = inner == Mode::Reverse;
    let slope = |[w]: [f64; 1]| match outer {
        Mode::Forward => [miss_forward(w, 1.0, reverse)],
        Mode::Reverse => [miss_reverse(w, reverse, 1.0)],
    };
    argmin(|[w]| miss(w, reverse), slope, [start])[0]
}
