//! The potential energy of a disc of stars by a quadtree: `Box`, and recursion that allocates.

use super::{Case, numbers};
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    const OPENING_ANGLE: f64 = 0.7;
    const SOFTENING: f64 = 0.05;

    #[derive(Clone, Copy, Default)]
    struct Body {
        position: [f64; 2],
        mass: f64,
    }

    impl Body {
        fn distance(&self, other: &Body) -> f64 {
            let dx = self.position[0] - other.position[0];
            let dy = self.position[1] - other.position[1];
            (dx * dx + dy * dy + SOFTENING * SOFTENING).sqrt()
        }
    }

    enum Tree {
        Leaf(Vec<Body>),
        Cell {
            total: Body,
            width: f64,
            children: Box<[Tree; 4]>,
        },
    }

    fn centre_of_mass(bodies: &[Body]) -> Body {
        let mass: f64 = bodies.iter().map(|body| body.mass).sum();
        let moment = |axis: usize| {
            bodies
                .iter()
                .map(|b| b.mass * b.position[axis])
                .sum::<f64>()
        };
        Body {
            position: [moment(0) / mass, moment(1) / mass],
            mass,
        }
    }

    impl Tree {
        fn build(bodies: Vec<Body>, corner: [f64; 2], width: f64) -> Tree {
            if bodies.len() <= 4 {
                return Tree::Leaf(bodies);
            }
            let half = width / 2.0;
            let mut quadrants: [Vec<Body>; 4] = Default::default();
            for body in &bodies {
                let east = body.position[0] >= corner[0] + half;
                let north = body.position[1] >= corner[1] + half;
                quadrants[usize::from(east) + 2 * usize::from(north)].push(*body);
            }
            let children = std::array::from_fn(|k| {
                let corner = [
                    corner[0] + half * (k % 2) as f64,
                    corner[1] + half * (k / 2) as f64,
                ];
                Tree::build(std::mem::take(&mut quadrants[k]), corner, half)
            });
            Tree::Cell {
                total: centre_of_mass(&bodies),
                width,
                children: Box::new(children),
            }
        }

        fn potential(&self, at: &Body) -> f64 {
            match self {
                Tree::Leaf(bodies) => bodies
                    .iter()
                    .map(|body| -body.mass / body.distance(at))
                    .sum(),
                Tree::Cell {
                    total,
                    width,
                    children,
                } => {
                    let distance = total.distance(at);
                    if *width < OPENING_ANGLE * distance {
                        -total.mass / distance
                    } else {
                        children.iter().map(|child| child.potential(at)).sum()
                    }
                }
            }
        }
    }

    #[autodiff(Reverse, wrt(positions))]
    pub fn objective(positions: &[f64], masses: &[f64]) -> f64 {
        let bodies: Vec<Body> = positions
            .chunks_exact(2)
            .zip(masses)
            .map(|(p, &mass)| Body {
                position: [p[0], p[1]],
                mass,
            })
            .collect();
        let tree = Tree::build(bodies.clone(), [-1.0, -1.0], 2.0);
        // The tree holds each body itself, at the softening length.
        let energy = |body: &Body| body.mass * (tree.potential(body) + body.mass / SOFTENING);
        0.5 * bodies.iter().map(energy).sum::<f64>()
    }
}

pub fn case() -> Case {
    let masses = numbers(400, 0.5..1.5);
    case!(numbers(800, -0.99..0.99), &masses)
}
