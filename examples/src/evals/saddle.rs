//! Finds a saddle point: a derivative of a descent whose steps are derivatives.

use autodiff_runtime::prelude::*;
pub use model::*;

/// How one level of a nested derivative is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Forward,
    Reverse,
}

/// The outer and inner modes under GradBench's names for them.
pub const NESTINGS: [(&str, Mode, Mode); 4] = [
    ("ff", Mode::Forward, Mode::Forward),
    ("fr", Mode::Forward, Mode::Reverse),
    ("rf", Mode::Reverse, Mode::Forward),
    ("rr", Mode::Reverse, Mode::Reverse),
];

#[autodiff]
mod model {
    fn squared_norm<const N: usize>(x: [f64; N]) -> f64 {
        x.iter().map(|x| x * x).sum()
    }

    /// Gradient descent that doubles its rate after ten good steps and halves it after a bad one.
    pub fn argmin<const N: usize>(
        f: impl Fn([f64; N]) -> f64,
        gradient: impl Fn([f64; N]) -> [f64; N],
        start: [f64; N],
    ) -> [f64; N] {
        const TOLERANCE: f64 = 1e-5;
        let (mut x, mut value, mut slope) = (start, f(start), gradient(start));
        let (mut rate, mut good_steps) = (1e-5, 0);
        while squared_norm(slope).sqrt() > TOLERANCE {
            if good_steps == 10 {
                (rate, good_steps) = (2.0 * rate, 0);
            }
            let next: [f64; N] = std::array::from_fn(|i| x[i] - rate * slope[i]);
            let step: [f64; N] = std::array::from_fn(|i| x[i] - next[i]);
            if squared_norm(step).sqrt() <= TOLERANCE {
                break;
            }
            let next_value = f(next);
            if next_value < value {
                (x, value, slope) = (next, next_value, gradient(next));
                good_steps += 1;
            } else {
                (rate, good_steps) = (0.5 * rate, 0);
            }
        }
        x
    }

    fn payoff(x: [f64; 2], y: [f64; 2]) -> f64 {
        squared_norm(x) - squared_norm(y)
    }

    #[autodiff(Forward, DuplicatedNoNeed, Const, Duplicated, name = regret_forward, width = 2)]
    #[autodiff(Reverse, DuplicatedNoNeed, Const, Active, name = regret_reverse)]
    #[inline]
    fn regret(x: [f64; 2], y: [f64; 2]) -> f64 {
        -payoff(x, y)
    }

    /// The `y` that maximises the payoff against `x`.
    pub fn best_reply(x: [f64; 2], start: [f64; 2], reverse: bool) -> [f64; 2] {
        let slope = |y: [f64; 2]| {
            if reverse {
                regret_reverse(x, y, 1.0)
            } else {
                regret_forward(x, y, [1.0, 0.0], [0.0, 1.0])
            }
        };
        argmin(|y| regret(x, y), slope, start)
    }

    /// The payoff of `x` against the best reply to it.
    #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const, Const, name = worst_case_forward, width = 2)]
    #[autodiff(Reverse, DuplicatedNoNeed, Active, Const, Const, name = worst_case_reverse)]
    pub fn worst_case(x: [f64; 2], start: [f64; 2], reverse: bool) -> f64 {
        payoff(x, best_reply(x, start, reverse))
    }
}

/// The saddle point `[x, y]`, with every descent beginning at `start`.
pub fn solve(start: [f64; 2], outer: Mode, inner: Mode) -> [[f64; 2]; 2] {
    let reverse = inner == Mode::Reverse;
    let slope = |x| match outer {
        Mode::Forward => worst_case_forward(x, [1.0, 0.0], [0.0, 1.0], start, reverse),
        Mode::Reverse => worst_case_reverse(x, start, reverse, 1.0),
    };
    let x = argmin(|x| worst_case(x, start, reverse), slope, start);
    [x, best_reply(x, start, reverse)]
}
