//! Judges the derivatives of one program, at a few points, without knowing what it computes.

mod draws;
mod point;
mod slope;

use super::program::Random;
pub use draws::draw;
use draws::take_draws;
pub use point::{Float, Point};
pub use slope::shaken;

/// A program and its derivatives.
pub struct Case<T: Float = f64> {
    pub seed: u64,
    /// Which of `x`, `c`, `y` and `s` have shadows.
    pub active: [bool; 4],
    /// Those of the least precise float that it uses.
    pub tolerances: Tolerances,
    pub primal: Primal<T>,
    /// The same program, unmarked and all in `f64`, with each expression passed through [`shaken`].
    pub model: Primal<f64>,
    /// The first is in forward mode and the second in reverse. The others must match them.
    pub derivatives: &'static [Derivative<T>],
    pub hessian_times: Option<HessianTimes<T>>,
}

/// How far numbers may differ, as fractions of the largest.
#[derive(Clone, Copy, PartialEq)]
pub struct Tolerances {
    /// One rounding.
    epsilon: f64,
    /// Between two applications of the chain rule.
    chain_rule: f64,
    /// Between the chain rule and differences.
    differences: f64,
    /// Beyond this size a value or slope has lost too many digits to rounding for two methods to be compared.
    wild: f64,
}

impl Tolerances {
    pub const F64: Self = Self {
        epsilon: f64::EPSILON,
        chain_rule: 1e-9,
        differences: 1e-5,
        wild: 1e4,
    };
    pub const F32: Self = Self {
        epsilon: f32::EPSILON as f64,
        chain_rule: 2e-4,
        differences: 2e-3,
        wild: 1e3,
    };
}

pub type Primal<T> = fn(&[T], &[T], &mut [T], T, usize) -> T;

/// Takes a point and a direction, and adds the gradient and its tangent to the last two.
pub type HessianTimes<T> = fn(&mut Point<T>, &mut Point<T>, &mut Point<T>, &mut Point<T>);

pub struct Derivative<T> {
    pub name: &'static str,
    pub reverse: bool,
    pub with_value: bool,
    pub width: usize,
    /// Takes a point and a shadow of it for each lane.
    pub call: fn(&mut Point<T>, &mut [Point<T>; 2]),
}

impl<T: Float> Derivative<T> {
    /// The point and the shadows as the call leaves them.
    fn run(&self, point: &Point, shadows: [&Point; 2]) -> (Point, [Point; 2]) {
        let (mut point, mut shadows) = (point.cast(), shadows.map(Point::cast));
        take_draws();
        (self.call)(&mut point, &mut shadows);
        (point.cast(), shadows.map(|shadow| shadow.cast()))
    }
}

/// How many points each check was applied at.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub values: usize,
    pub derivatives: usize,
    pub differences: usize,
    pub hessians: usize,
}

impl std::ops::AddAssign for Coverage {
    fn add_assign(&mut self, other: Self) {
        self.values += other.values;
        self.derivatives += other.derivatives;
        self.differences += other.differences;
        self.hessians += other.hessians;
    }
}

const POINTS: usize = 4;
/// An optimiser computes a function such as `tanh` itself where it sees a constant argument, and may round it otherwise
/// than the library does. So two copies of one program agree only to rounding, and only at steady points.
const IS_OPTIMISED: bool = !cfg!(debug_assertions);

/// An error names the check that failed, then after a colon gives the numbers.
pub fn check<T: Float>(case: &Case<T>) -> Result<Coverage, String> {
    let (mut random, mut coverage) = (Random::new(case.seed), Coverage::default());
    for _ in 0..POINTS {
        let point = Point::random::<T>(&mut random);
        let [directions, seeds] =
            [(); 2].map(|()| [(); 2].map(|()| Point::random::<T>(&mut random).masked(case.active)));
        let trial = Trial::new(case, point);
        if !IS_OPTIMISED || trial.is_steady() {
            trial.run(&directions, &seeds, &mut coverage)?;
        }
    }
    Ok(coverage)
}

/// The checks at one point.
struct Trial<'a, T: Float> {
    case: &'a Case<T>,
    point: Point,
    after: Point,
    draws: Vec<usize>,
}

impl<'a, T: Float> Trial<'a, T> {
    fn new(case: &'a Case<T>, point: Point) -> Self {
        let after = evaluate(case.primal, &point);
        Self {
            case,
            point,
            after,
            draws: take_draws(),
        }
    }

    fn run(
        &self,
        directions: &[Point; 2],
        seeds: &[Point; 2],
        coverage: &mut Coverage,
    ) -> Result<(), String> {
        let [forward, reverse, ..] = self.case.derivatives else {
            panic!("a case has both modes")
        };
        let Tolerances {
            chain_rule,
            differences,
            wild,
            ..
        } = self.case.tolerances;
        let tangents = self.every_lane(forward, directions)?;
        let adjoints = self.every_lane(reverse, seeds)?;
        let forward_size = largest(&[self.after.outputs(true), tangents.concat()].concat());
        let size = largest(&[&[forward_size][..], &adjoints.concat()].concat());
        // A NaN tangent comes from a value that overflowed on the way. A NaN adjoint alone comes
        // from a discarded value, and is a fault.
        let tame = forward_size < wild && (size < wild || size.is_nan());
        for derivative in &self.case.derivatives[2..] {
            let (shadows, wanted) = if derivative.reverse {
                (seeds, &adjoints)
            } else {
                (directions, &tangents)
            };
            let got = self.every_lane(derivative, shadows)?;
            if tame {
                agree(
                    &format!("{} against the lifted engine", derivative.name),
                    &got.concat(),
                    &wanted.concat(),
                    chain_rule * size,
                )?;
            }
        }
        coverage.values += 1;
        if !tame {
            return Ok(());
        }
        let with_y = self.case.active[2];
        let by_forward = dot(&seeds[0].outputs(with_y), &tangents[0]);
        let by_reverse = dot(&adjoints[0], &directions[0].inputs());
        agree(
            "forward against reverse",
            &[by_forward],
            &[by_reverse],
            chain_rule * size,
        )?;
        coverage.derivatives += 1;

        if let Some(wanted) = self.steady_slope(&directions[0]) {
            agree(
                "forward against differences",
                &tangents[0],
                &wanted,
                differences * size,
            )?;
            coverage.differences += 1;
        }
        coverage.hessians += usize::from(self.check_hessian(directions)?);
        Ok(())
    }

    /// The tangents of the outputs, or the adjoints of the inputs, for each of the two shadows.
    fn every_lane(
        &self,
        derivative: &Derivative<T>,
        shadows: &[Point; 2],
    ) -> Result<Vec<Vec<f64>>, String> {
        let mut lanes = Vec::new();
        for first in (0..2).step_by(derivative.width) {
            let given = [&shadows[first], &shadows[1 - first]];
            let (point, shadows) = derivative.run(&self.point, given);
            self.check_effects(derivative, point)?;
            for (shadow, given) in shadows.into_iter().zip(given).take(derivative.width) {
                // Reverse mode adds to what the shadows of `x` and `c` held.
                let held = given.clone().masked([true, true, false, false]);
                lanes.push(if derivative.reverse {
                    shadow.moved(-1.0, &held).inputs()
                } else {
                    shadow.outputs(self.case.active[2])
                });
            }
        }
        Ok(lanes)
    }

    fn check_effects(&self, derivative: &Derivative<T>, mut point: Point) -> Result<(), String> {
        if !derivative.with_value {
            point.result = self.after.result;
        }
        let (got, wanted) = (point.outputs(true), self.after.outputs(true));
        let is_same =
            |(a, b): (&f64, &f64)| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
        let agrees = if IS_OPTIMISED {
            self.are_near(&got, &wanted)
        } else {
            got.iter().zip(&wanted).all(is_same)
        };
        if !agrees {
            return Err(format!(
                "{} changes the value: {got:?} for {wanted:?}",
                derivative.name
            ));
        }
        match take_draws() {
            draws if draws == self.draws => Ok(()),
            draws => Err(format!(
                "{} changes the side effects: {draws:?} for {:?}",
                derivative.name, self.draws
            )),
        }
    }

    /// Whether there was a Hessian to check.
    fn check_hessian(&self, [u, v]: &[Point; 2]) -> Result<bool, String> {
        let Some(hessian_times) = self.case.hessian_times else {
            return Ok(false);
        };
        let tolerances = self.case.tolerances;
        let zero = self.point.clone().masked([false; 4]);
        let times = |direction: &Point| {
            let mut product = zero.cast();
            take_draws();
            hessian_times(
                &mut self.point.cast(),
                &mut direction.cast(),
                &mut zero.cast(),
                &mut product,
            );
            product.cast::<f64>().inputs()
        };
        let (hu, hv) = (times(u), times(v));
        let size = largest(&[&hu[..], &hv].concat());
        if size >= tolerances.wild {
            return Ok(false);
        }
        agree(
            "symmetry of the Hessian",
            &[dot(&v.inputs(), &hu)],
            &[dot(&u.inputs(), &hv)],
            10.0 * tolerances.chain_rule * size,
        )?;
        let seed = Point {
            result: 1.0,
            ..zero
        };
        let gradient = |step| {
            let (_, [shadow, _]) =
                self.case.derivatives[1].run(&self.point.moved(step, u), [&seed; 2]);
            shadow.inputs()
        };
        // A gradient in `f32` has too few digits to take differences of.
        if tolerances == Tolerances::F64
            && let Some(wanted) = slope::difference(gradient)
        {
            agree(
                "the Hessian against differences",
                &hu,
                &wanted,
                tolerances.differences * size,
            )?;
        }
        Ok(true)
    }
}

fn evaluate<T: Float>(function: Primal<T>, point: &Point) -> Point {
    let mut point = point.cast::<T>();
    take_draws();
    point.result = function(&point.x, &point.c, &mut point.y, point.s, point.n);
    point.cast()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The largest magnitude, at least 1, and NaN if any is.
fn largest(numbers: &[f64]) -> f64 {
    numbers
        .iter()
        .map(|x| x.abs())
        .chain([1.0])
        .max_by(f64::total_cmp)
        .unwrap_or(1.0)
}

fn agree(check: &str, got: &[f64], wanted: &[f64], tolerance: f64) -> Result<(), String> {
    match got
        .iter()
        .zip(wanted)
        .position(|(got, wanted)| !(0.0..=tolerance).contains(&(got - wanted).abs()))
    {
        Some(i) => Err(format!(
            "{check}: entry {i} is {:e}, not {:e}",
            got[i], wanted[i]
        )),
        None => Ok(()),
    }
}

/// Checks the case, and prints one line for a campaign to read.
pub fn report<T: Float>(case: &Case<T>) {
    match check(case) {
        Ok(Coverage {
            values,
            derivatives,
            differences,
            hessians,
        }) => println!("ok {values} {derivatives} {differences} {hessians}"),
        Err(fault) => println!("{fault}"),
    }
}
