//! Chemistry: the energy of a molecule after a few steps of dynamics, written in modules.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    pub mod units {
        pub type Real = f64;
        pub const BOLTZMANN: Real = 0.008_314;
        pub const CUTOFF: Real = 2.5;
    }

    pub mod geometry {
        use super::units::Real;

        #[derive(Clone, Copy, Default, Debug)]
        pub struct Point(pub Real, pub Real);

        impl std::ops::Sub for &Point {
            type Output = Point;
            fn sub(self, other: Self) -> Point {
                Point(self.0 - other.0, self.1 - other.1)
            }
        }

        impl std::ops::AddAssign<(Real, Point)> for Point {
            fn add_assign(&mut self, (scale, Point(x, y)): (Real, Point)) {
                self.0 += scale * x;
                self.1 += scale * y;
            }
        }

        impl From<&[Real]> for Point {
            fn from(pair: &[Real]) -> Self {
                Point(pair[0], pair[1])
            }
        }

        pub fn length(p: Point) -> Real {
            Real::hypot(p.0, p.1)
        }
    }

    mod forces {
        use super::geometry::{self, Point as P};
        use super::units::*;

        pub(super) fn pair_potential(r: Real) -> (Real, Real) {
            if r > CUTOFF {
                return (0.0, 0.0);
            }
            let s6 = r.powi(-6);
            (4.0 * s6 * (s6 - 1.0), 24.0 * s6 * (2.0 * s6 - 1.0) / r)
        }

        pub fn evaluate(atoms: &[P], forces: &mut Vec<P>) -> Real {
            forces.clear();
            forces.resize(atoms.len(), P::default());
            let mut energy = 0 as Real;
            for (i, a) in atoms.iter().enumerate() {
                for (j, b) in atoms[..i].iter().enumerate() {
                    let gap = a - b;
                    let r = geometry::length(gap);
                    let (potential, push) = pair_potential(r);
                    energy += potential;
                    forces[i] += (push / r, gap);
                    forces[j] += (-push / r, gap);
                }
            }
            energy
        }
    }

    use geometry::{Point, length};

    pub fn objective(coordinates: &[f64]) -> f64 {
        let mut atoms: Vec<Point> = coordinates.chunks(2).map(Point::from).collect();
        let mut velocities = vec![Point::default(); atoms.len()];
        let (mut pushes, dt) = (Vec::new(), 5e-3);
        let mut potential = forces::evaluate(&atoms, &mut pushes);
        for _ in 0..20 {
            for ((atom, velocity), &push) in atoms.iter_mut().zip(&mut velocities).zip(&pushes) {
                *velocity += (dt, push);
                *atom += (dt, *velocity);
            }
            potential = forces::evaluate(&atoms, &mut pushes);
        }
        let kinetic: units::Real = velocities
            .into_iter()
            .map(length)
            .map(|speed| 0.5 * speed * speed)
            .sum();
        potential + 0.01 * kinetic / (atoms.len() as units::Real * units::BOLTZMANN)
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.0, 0.1, 1.15, 0.05, 0.5, 1.1, 1.7, 1.2];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
