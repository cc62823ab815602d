//! The iterations. They use no derivatives, so plain and differentiated code find the same bits.

use super::lu::Lu;
use super::slopes::{LARGE, Slopes, full_pattern};
use crate::Error;
use crate::scalar::Scalar;
use crate::sparse::{Pattern, colouring, probing};

type Function<'a> = &'a dyn Fn(&[f64]) -> Vec<f64>;

const NEWTON_STEPS: usize = 1000;
/// After this many steps, a sparse Jacobian may be lacking an entry.
const SLOW: usize = 8;
/// Up to this many unknowns, a sparse iteration that has failed is followed by a dense one.
const LARGEST_DENSE: usize = 2000;
const FIXED_POINT_STEPS: usize = 100_000;
/// How often a Newton step is halved in search of a smaller residual.
const HALVINGS: i32 = 60;
/// How many iterations without a smaller change show that only rounding errors are left.
/// A slow map gets more, as its change shrinks by less than a rounding error at a time.
const PATIENCE: usize = 32;

/// What the user's function is to do at the solution.
#[derive(Clone, Copy)]
pub(super) enum Equation {
    Root,
    FixedPoint,
}

impl Equation {
    pub(super) fn name(self) -> &'static str {
        match self {
            Equation::Root => "root",
            Equation::FixedPoint => "fixed_point",
        }
    }

    /// What is zero at the solution, where the user's function takes `x` to `image`.
    pub(super) fn residual<S: Scalar>(self, x: &[S], image: Vec<S>) -> Vec<S> {
        match self {
            Equation::Root => image,
            Equation::FixedPoint => image.iter().zip(x).map(|(&y, &x)| y - x).collect(),
        }
    }

    /// `rounded` gives the nearest point that the unknown's type can hold.
    pub(super) fn solve(
        self,
        guess: Vec<f64>,
        rounded: Function,
        function: Function,
    ) -> Result<Vec<f64>, Error> {
        let function = |x: &[f64]| {
            let image = function(x);
            assert!(
                image.len() == x.len(),
                "the closure given to `{}` returns {} numbers for {} unknowns",
                self.name(),
                image.len(),
                x.len()
            );
            image
        };
        let fine = vec![1.0 + f64::EPSILON; guess.len()];
        let epsilon = match rounded(&fine) == fine {
            true => f64::EPSILON,
            false => f32::EPSILON.into(),
        };
        let unit = match norm(&guess) {
            0.0 => 1.0,
            size => size.min(1.0),
        };
        let mut solver = Solver {
            function: &function,
            epsilon,
            unit,
            terms: None,
            pattern: full_pattern(0),
        };
        let (x, converged) = match self {
            Equation::Root => solver.root(guess),
            Equation::FixedPoint => solver.iterate(guess),
        };
        match converged {
            true => Ok(rounded(&x)),
            false => Err(Error::NotConverged {
                residual: norm(&self.residual(&x, function(&x))),
            }),
        }
    }
}

struct Solver<'a> {
    function: Function<'a>,
    /// The precision of the unknown's type.
    epsilon: f64,
    /// The size against which a solution counts as zero.
    unit: f64,
    /// The size of the terms that cancel in each equation, once Newton's method has stalled.
    terms: Option<Vec<f64>>,
    /// The entries of the Jacobian that Newton's method works with.
    pattern: Pattern,
}

impl Solver<'_> {
    /// A large system starts with the entries that show at the guess, and gains others on the way.
    fn root(&mut self, guess: Vec<f64>) -> (Vec<f64>, bool) {
        let size = guess.len();
        if size >= LARGE {
            self.pattern = self.pattern_near(&guess);
            let (mut x, mut converged) = self.newton(guess.clone());
            // Without an entry, the iteration stops short of full precision.
            while self.widen_pattern(&x) {
                self.terms = None;
                (x, converged) = self.newton(x);
            }
            if converged || size > LARGEST_DENSE {
                return (x, converged);
            }
        }
        (self.pattern, self.terms) = (full_pattern(size), None);
        self.newton(guess)
    }

    /// Says whether `x` shows any new entry.
    fn widen_pattern(&mut self, x: &[f64]) -> bool {
        let before = self.pattern.len();
        if before < x.len().saturating_pow(2) {
            self.pattern = self.pattern.union(&self.pattern_near(x));
        }
        self.pattern.len() > before
    }

    /// Steps until nothing is gained. That is a root if the full step has become negligible.
    fn newton(&mut self, mut x: Vec<f64>) -> (Vec<f64>, bool) {
        let (mut residual, mut moved) = ((self.function)(&x), vec![0.0; x.len()]);
        for steps in 0..NEWTON_STEPS {
            if norm(&residual) == 0.0 || !norm(&residual).is_finite() {
                break;
            }
            if steps >= SLOW && steps.is_power_of_two() {
                self.widen_pattern(&x);
            }
            let slopes = self.differences(&x, &residual, &moved, 1.0);
            let jacobian = Lu::new(&slopes);
            let step = jacobian.solve(residual.clone());
            let is_met = self.meets_each_equation(&x, &residual, &slopes);
            let is_last = is_met && norm(&step) <= self.epsilon.sqrt() * norm(&x);
            let tries = if is_last { 2 } else { HALVINGS };
            let better = (0..tries).find_map(|halvings| {
                let next = minus(&x, &step, 0.5_f64.powi(halvings));
                let found = (self.function)(&next);
                // The second measure is blind to the units of the equations.
                let gains = (!is_last && norm(&found) < norm(&residual))
                    || norm(&jacobian.solve(found.clone())) < 0.5 * norm(&step);
                (gains && norm(&next).is_finite()).then_some((next, found))
            });
            let Some((next, found)) = better else {
                // A jump across zero looks like a steep root, but from one side only.
                let other_side = self.differences(&x, &residual, &moved, -1.0);
                let check = norm(&Lu::new(&other_side).solve(residual.clone()));
                let converged = is_met
                    && norm(&step) <= self.negligible(&x, self.epsilon.sqrt())
                    && check <= self.negligible(&x, self.epsilon.powf(0.25));
                if converged || self.terms.is_some() {
                    return (x, converged);
                }
                // For an unknown near zero, the differences may have been mere rounding errors.
                self.terms = Some(slopes.term_sizes(&x));
                moved.fill(self.epsilon * norm(&x));
                continue;
            };
            (moved, x, residual) = (minus(&next, &x, 1.0), next, found);
            // Where an unknown is zero at the root, every step gains until the numbers underflow.
            let tiny = self.unit * self.epsilon.powi(4);
            if norm(&moved) <= tiny && (is_last || norm(&x) <= tiny) {
                return (x, true);
            }
        }
        (x, norm(&residual) == 0.0)
    }

    /// Whether a negligible change of its own unknowns would make up each equation's residual.
    /// The size of the whole step cannot tell, as a large unknown hides a small one.
    fn meets_each_equation(&self, x: &[f64], residual: &[f64], slopes: &Slopes) -> bool {
        let noise = self.negligible(x, self.epsilon.powf(0.75));
        let changes = Vec::from_iter(x.iter().map(|x| self.epsilon.sqrt() * x.abs() + noise));
        let mut equations = residual.iter().zip(slopes.term_sizes(&changes));
        equations.all(|(residual, leeway)| residual.abs() <= leeway)
    }

    /// The entries that show near `x`. One that is missed only slows the iteration.
    fn pattern_near(&self, x: &[f64]) -> Pattern {
        let moved = |x: &[f64], by: &dyn Fn(usize) -> f64| {
            let step = |x: f64| self.epsilon.powf(0.25) * x.abs().max(self.unit);
            Vec::from_iter(x.iter().enumerate().map(|(at, &x)| x + by(at) * step(x)))
        };
        // At the guess itself, a product of two zeros would show neither.
        let start = moved(x, &|at| probing::irregular(at + x.len()));
        let residual = (self.function)(&start);
        let mut change = |by: &[f64]| {
            minus(
                &(self.function)(&moved(&start, &|at| by[at])),
                &residual,
                1.0,
            )
        };
        probing::entries(x.len(), &mut change).0
    }

    /// The Jacobian by finite differences towards the side that `sign` gives. Columns with no row in
    /// common move together.
    fn differences(&self, x: &[f64], residual: &[f64], moved: &[f64], sign: f64) -> Slopes {
        let (pattern, mut nearby) = (self.pattern.clone(), x.to_vec());
        let mut values = vec![0.0; pattern.len()];
        let rounding = |row: usize| {
            let terms = self.terms.as_ref().map_or(0.0, |terms| terms[row]);
            1e3 * self.epsilon * (residual[row].abs() + terms)
        };
        let first_offset = |column: usize| {
            let scale = match x[column].abs().max(moved[column].abs()) {
                0.0 => self.unit,
                scale => scale,
            };
            sign * scale * self.epsilon.sqrt()
        };
        let groups = colouring::groups(pattern.columns(), x.len());
        for group in 0..groups.count() {
            let mut pending =
                Vec::from_iter(groups[group].iter().map(|&it| (it, first_offset(it))));
            for _ in 0..HALVINGS {
                if pending.is_empty() {
                    break;
                }
                (pending.iter()).for_each(|&(column, offset)| nearby[column] = x[column] + offset);
                let change = minus(&(self.function)(&nearby), residual, 1.0);
                pending.retain_mut(|(column, offset)| {
                    let step = std::mem::replace(&mut nearby[*column], x[*column]) - x[*column];
                    let rows = pattern.column(*column);
                    if rows.iter().any(|&row| !change[row].is_finite()) {
                        // That left the function's domain: try nearer, on the other side.
                        *offset *= -0.5;
                    } else if rows.iter().all(|&row| change[row].abs() <= rounding(row)) {
                        // The change was lost in rounding.
                        *offset *= 16.0;
                    } else {
                        let entries = values[pattern.column_starts()[*column]..].iter_mut();
                        (entries.zip(rows)).for_each(|(it, &row)| *it = change[row] / step);
                        return false;
                    }
                    true
                });
            }
        }
        Slopes { pattern, values }
    }

    fn iterate(&self, mut x: Vec<f64>) -> (Vec<f64>, bool) {
        let (mut least, mut stalled) = (f64::INFINITY, 0);
        for iteration in 0..FIXED_POINT_STEPS {
            let next = (self.function)(&x);
            let change = minus(&next, &x, 1.0);
            let size = norm(&change);
            if !size.is_finite() {
                break;
            }
            stalled = if size < least { 0 } else { stalled + 1 };
            (x, least) = (next, least.min(size));
            let is_near = size <= self.negligible(&x, self.epsilon.powf(0.75));
            if self.is_rounding(&change, &x) || (is_near && stalled >= PATIENCE + iteration / 16) {
                return (x, true);
            }
        }
        (x, false)
    }

    /// Whether each component of `change` is within the rounding of that of `x`.
    fn is_rounding(&self, change: &[f64], x: &[f64]) -> bool {
        let floor = self.unit * self.epsilon.powi(3);
        let mut pairs = change.iter().zip(x);
        pairs.all(|(change, x)| change.abs() <= self.epsilon * (x.abs() + floor))
    }

    /// The largest change of `x` that does not count, at this relative tolerance.
    fn negligible(&self, x: &[f64], tolerance: f64) -> f64 {
        tolerance * norm(x) + 64.0 * self.epsilon * self.unit
    }
}

/// The largest magnitude, or NaN if there is one.
fn norm(x: &[f64]) -> f64 {
    let magnitudes = x.iter().map(|x| x.abs());
    magnitudes.max_by(f64::total_cmp).unwrap_or(0.0)
}

fn minus(x: &[f64], step: &[f64], fraction: f64) -> Vec<f64> {
    x.iter().zip(step).map(|(x, s)| x - fraction * s).collect()
}
