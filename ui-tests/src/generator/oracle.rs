//! Judges the derivatives of one program, at a few points, without knowing what it computes.

use super::program::{Inputs, Random};
use std::cell::RefCell;

/// A program and its derivatives.
pub struct Case {
    pub seed: u64,
    /// Which of `x`, `c`, `y` and `s` have shadows.
    pub active: [bool; 4],
    pub primal: Primal,
    /// The first is in forward mode and the second in reverse. The others must match them.
    pub derivatives: &'static [Derivative],
    pub hessian_times: Option<HessianTimes>,
}

pub type Primal = fn(&[f64], &[f64], &mut [f64], f64, usize) -> f64;

/// Takes a point and a direction, and adds the gradient and its tangent to the last two.
pub type HessianTimes = fn(&mut Point, &mut Point, &mut Point, &mut Point);

pub struct Derivative {
    pub name: &'static str,
    pub reverse: bool,
    pub with_value: bool,
    pub width: usize,
    /// Takes a point and a shadow of it for each lane.
    pub call: fn(&mut Point, &mut [Point; 2]),
}

/// The arguments and the result of a call, or a shadow of them.
#[derive(Clone)]
pub struct Point {
    pub x: Vec<f64>,
    pub c: Vec<f64>,
    pub y: Vec<f64>,
    pub s: f64,
    pub n: usize,
    pub result: f64,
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

thread_local!(static DRAWS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });

/// A passive function with a side effect. Repeating, dropping or moving a call changes the log and later results.
pub fn draw(tag: usize) -> f64 {
    DRAWS.with_borrow_mut(|draws| {
        draws.push(tag);
        (draws.len() as f64).sin()
    })
}

const POINTS: usize = 4;
/// Beyond this size a value or slope has lost too many digits to rounding for two methods to be compared.
const WILD: f64 = 1e4;
const ROUNDING: f64 = 1e-9;

/// An error names the check that failed, then after a colon gives the numbers.
pub fn check(case: &Case) -> Result<Coverage, String> {
    let (mut random, mut coverage) = (Random::new(case.seed), Coverage::default());
    for _ in 0..POINTS {
        let point = Point::new(&mut random);
        let [directions, seeds] =
            [(); 2].map(|()| [(); 2].map(|()| Point::new(&mut random).masked(case.active)));
        Trial::new(case, point).run(&directions, &seeds, &mut coverage)?;
    }
    Ok(coverage)
}

impl Point {
    fn new(random: &mut Random) -> Self {
        let Inputs { x, c, y, s, n } = Inputs::new(random);
        Self {
            x,
            c,
            y,
            s,
            n,
            result: random.real(),
        }
    }

    fn masked(mut self, active: [bool; 4]) -> Self {
        let parts = [
            &mut self.x[..],
            &mut self.c,
            &mut self.y,
            std::slice::from_mut(&mut self.s),
        ];
        parts
            .into_iter()
            .zip(active)
            .filter(|(_, active)| !active)
            .for_each(|(part, _)| part.fill(0.0));
        self
    }

    fn moved(&self, step: f64, direction: &Self) -> Self {
        let along = |from: &[f64], by: &[f64]| {
            from.iter()
                .zip(by)
                .map(|(from, by)| from + step * by)
                .collect()
        };
        let (x, c, y) = (
            along(&self.x, &direction.x),
            along(&self.c, &direction.c),
            along(&self.y, &direction.y),
        );
        Self {
            x,
            c,
            y,
            s: self.s + step * direction.s,
            ..*self
        }
    }

    fn inputs(&self) -> Vec<f64> {
        [&self.x[..], &self.c, &self.y, &[self.s]].concat()
    }

    /// The result, and what is left in `y` if `with_y`.
    fn outputs(&self, with_y: bool) -> Vec<f64> {
        [&[self.result][..], if with_y { &self.y[..] } else { &[] }].concat()
    }
}

/// The checks at one point.
struct Trial<'a> {
    case: &'a Case,
    point: Point,
    after: Point,
    draws: Vec<usize>,
}

impl<'a> Trial<'a> {
    fn new(case: &'a Case, point: Point) -> Self {
        let after = evaluate(case, point.clone());
        Self {
            case,
            point,
            after,
            draws: DRAWS.take(),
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
        let tangents = self.every_lane(forward, directions)?;
        let adjoints = self.every_lane(reverse, seeds)?;
        let forward_size = largest(&[self.after.outputs(true), tangents.concat()].concat());
        let size = largest(&[&[forward_size][..], &adjoints.concat()].concat());
        // A NaN tangent comes from a value that overflowed on the way. A NaN adjoint alone comes
        // from a discarded value, and is a fault.
        let tame = forward_size < WILD && (size < WILD || size.is_nan());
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
                    ROUNDING * size,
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
            ROUNDING * size,
        )?;
        coverage.derivatives += 1;

        if let Some(wanted) = difference(|step| {
            evaluate(self.case, self.point.moved(step, &directions[0])).outputs(with_y)
        }) {
            agree(
                "forward against differences",
                &tangents[0],
                &wanted,
                1e-5 * size,
            )?;
            coverage.differences += 1;
        }
        coverage.hessians += usize::from(self.check_hessian(directions)?);
        Ok(())
    }

    /// The tangents of the outputs, or the adjoints of the inputs, for each of the two shadows.
    fn every_lane(
        &self,
        derivative: &Derivative,
        shadows: &[Point; 2],
    ) -> Result<Vec<Vec<f64>>, String> {
        let mut lanes = Vec::new();
        for first in (0..2).step_by(derivative.width) {
            let given = [shadows[first].clone(), shadows[1 - first].clone()];
            let (mut point, mut shadows) = (self.point.clone(), given.clone());
            DRAWS.take();
            (derivative.call)(&mut point, &mut shadows);
            self.check_effects(derivative, point)?;
            for (shadow, given) in shadows.into_iter().zip(given).take(derivative.width) {
                // Reverse mode adds to what the shadows of `x` and `c` held.
                let held = given.masked([true, true, false, false]);
                lanes.push(if derivative.reverse {
                    shadow.moved(-1.0, &held).inputs()
                } else {
                    shadow.outputs(self.case.active[2])
                });
            }
        }
        Ok(lanes)
    }

    fn check_effects(&self, derivative: &Derivative, mut point: Point) -> Result<(), String> {
        if !derivative.with_value {
            point.result = self.after.result;
        }
        let (got, wanted) = (point.outputs(true), self.after.outputs(true));
        if !got
            .iter()
            .zip(&wanted)
            .all(|(a, b)| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()))
        {
            return Err(format!(
                "{} changes the value: {got:?} for {wanted:?}",
                derivative.name
            ));
        }
        match DRAWS.take() {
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
        let zero = self.point.clone().masked([false; 4]);
        let times = |direction: &Point| {
            let mut product = zero.clone();
            DRAWS.take();
            hessian_times(
                &mut self.point.clone(),
                &mut direction.clone(),
                &mut zero.clone(),
                &mut product,
            );
            product.inputs()
        };
        let (hu, hv) = (times(u), times(v));
        let size = largest(&[&hu[..], &hv].concat());
        if size >= WILD {
            return Ok(false);
        }
        agree(
            "symmetry of the Hessian",
            &[dot(&v.inputs(), &hu)],
            &[dot(&u.inputs(), &hv)],
            10.0 * ROUNDING * size,
        )?;
        let gradient = |step| {
            let mut shadows = [(); 2].map(|()| Point {
                result: 1.0,
                ..zero.clone()
            });
            DRAWS.take();
            (self.case.derivatives[1].call)(&mut self.point.moved(step, u), &mut shadows);
            shadows[0].inputs()
        };
        match difference(gradient) {
            Some(wanted) => {
                agree("the Hessian against differences", &hu, &wanted, 1e-5 * size).map(|()| true)
            }
            None => Ok(true),
        }
    }
}

fn evaluate(case: &Case, mut point: Point) -> Point {
    DRAWS.take();
    point.result = (case.primal)(&point.x, &point.c, &mut point.y, point.s, point.n);
    point
}

/// The slope of `f` at zero, unless differences from the two sides or over two steps show a kink or a jump there.
fn difference(f: impl Fn(f64) -> Vec<f64>) -> Option<Vec<f64>> {
    let slope = |from: f64, to: f64| {
        f(to)
            .iter()
            .zip(f(from))
            .map(|(b, a)| (b - a) / (to - from))
            .collect::<Vec<_>>()
    };
    let fine = slope(-1e-6, 1e-6);
    let size = largest(&fine);
    let smooth = agree("", &slope(-7e-6, 7e-6), &fine, 1e-6 * size).is_ok()
        && agree("", &slope(0.0, 1e-7), &fine, 5e-6 * size).is_ok();
    smooth.then_some(fine)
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

/// The `main` of a batch: checks the case whose number is the first argument, and prints one line.
pub fn report(cases: &[(usize, Case)]) {
    let wanted = std::env::args()
        .nth(1)
        .and_then(|number| number.parse().ok());
    let (_, case) = cases
        .iter()
        .find(|(number, _)| Some(*number) == wanted)
        .expect("the argument numbers a case");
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
