//! Solves, inverses, determinants and Cholesky factors.

use super::attach::{Operation, Point, attach};
use super::{Dense, Floats, Kernels, Layout};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use std::rc::Rc;

/// The part of a square matrix that a substitution reads.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub lower: bool,
    /// Whether the diagonal counts as ones.
    pub unit: bool,
}

impl Triangle {
    const LOWER: Triangle = Triangle {
        lower: true,
        unit: false,
    };

    fn transposed(self) -> Triangle {
        Triangle {
            lower: !self.lower,
            ..self
        }
    }
}

/// The factors that a library found for a matrix, which serve every later solve with it.
pub struct Factors {
    /// Row `i` of the factors' product is row `rows[i]` of the matrix.
    rows: Vec<usize>,
    triangles: Vec<(Floats, Triangle)>,
}

impl Factors {
    /// Only the factors' own triangles are read, so they may share their storage.
    pub fn lu(lower: Floats, upper: Floats, rows: Vec<usize>) -> Rc<Factors> {
        let triangles = vec![
            (
                lower,
                Triangle {
                    lower: true,
                    unit: true,
                },
            ),
            (upper, Triangle::LOWER.transposed()),
        ];
        Rc::new(Factors { rows, triangles })
    }

    pub fn cholesky(lower: Floats) -> Rc<Factors> {
        let upper = (lower.transposed(), Triangle::LOWER.transposed());
        Self::unpivoted(vec![(lower, Triangle::LOWER), upper])
    }

    /// Those of a matrix that is lower triangular itself.
    pub fn lower(matrix: Floats) -> Rc<Factors> {
        Self::unpivoted(vec![(matrix, Triangle::LOWER)])
    }

    fn unpivoted(triangles: Vec<(Floats, Triangle)>) -> Rc<Factors> {
        Rc::new(Factors {
            rows: Vec::new(),
            triangles,
        })
    }

    fn solve(&self, kernels: impl Kernels, transposed: bool, right: Floats) -> Floats {
        let gather = |matrix: Floats, rows: &[usize]| match rows {
            [] => matrix,
            _ => Dense::from_fn(matrix.shape(), |row, column| {
                matrix.at::<f64>(rows[row], column)
            }),
        };
        let triangles = self.triangles.iter();
        if !transposed {
            return triangles.fold(gather(right, &self.rows), |x, (matrix, triangle)| {
                kernels.substitute(matrix, *triangle, &x)
            });
        }
        let mut places = self.rows.clone();
        for (place, &row) in self.rows.iter().enumerate() {
            places[row] = place;
        }
        let solved = triangles.rfold(right, |x, (matrix, triangle)| {
            kernels.substitute(&matrix.transposed(), triangle.transposed(), &x)
        });
        gather(solved, &places)
    }

    /// Whether the rows were exchanged an odd number of times.
    pub fn is_odd(&self) -> bool {
        let (mut rows, mut is_odd) = (self.rows.clone(), false);
        for place in 0..rows.len() {
            while rows[place] != place {
                let home = rows[place];
                rows.swap(place, home);
                is_odd = !is_odd;
            }
        }
        is_odd
    }

    fn is_singular(&self) -> bool {
        let has_zero =
            |matrix: &Floats| (0..matrix.layout.rows).any(|k| matrix.at::<f64>(k, k).value == 0.0);
        self.triangles
            .iter()
            .any(|(matrix, triangle)| !triangle.unit && has_zero(matrix))
    }
}

/// A substitution that spends most of its time in the library's product.
pub(super) fn substitute_by_blocks(
    kernels: impl Kernels,
    matrix: &Floats,
    triangle: Triangle,
    right: &Floats,
) -> Floats {
    const BLOCK: usize = 32;
    let (size, width) = right.shape();
    // The unknowns are kept row after row in the order of their solution.
    let place = |step: usize| {
        if triangle.lower {
            step
        } else {
            size - 1 - step
        }
    };
    let coefficient = |step, earlier| matrix.at::<f64>(place(step), place(earlier)).value;
    let block = if width < 8 { size.max(1) } else { BLOCK };

    let mut solved = Rc::new(Vec::<f64>::with_capacity(size * width));
    for start in (0..size).step_by(block) {
        let end = size.min(start + block);
        let known = (start > 0).then(|| {
            let panel = Dense::from_fn((start, end - start), |earlier, step| {
                coefficient(start + step, earlier)
            });
            let earlier = Dense::constant(Layout::by_columns((width, start)), solved.clone());
            kernels.multiply(&earlier, &panel).stored(false)
        });
        let solved = Rc::make_mut(&mut solved);
        for step in start..end {
            solved.extend((0..width).map(|column| right.at::<f64>(place(step), column).value));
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
        return Dense::constant(layout, solved);
    }
    Dense::from_lines(
        layout,
        solved
            .chunks(width.max(1))
            .rev()
            .map(|row| row.iter().copied()),
    )
}

impl<E: Engine> Dense<E> {
    /// The solution for `right`, whose value is known. `factors` are those of `self`.
    pub fn solution(
        &self,
        kernels: impl Kernels,
        factors: &Rc<Factors>,
        right: &Self,
        value: Floats,
    ) -> Self {
        attach(Solve::new(kernels, factors), [self, right], value)
    }

    /// The same, where `self` is the Cholesky factor of the matrix.
    pub fn cholesky_solution(&self, kernels: impl Kernels, right: &Self, value: Floats) -> Self {
        let solve = Solve::new(kernels, &Factors::lower(self.floats()));
        attach(
            solve.transposed(),
            [&self.transposed(), &solve.run(self, right)],
            value,
        )
    }

    /// The inverse, whose value is known.
    pub fn inverse(&self, kernels: impl Kernels, value: Floats) -> Self {
        attach(Inverse(kernels), [self], value)
    }

    /// The determinant, whose value is known. `factors` are those of `self`.
    pub fn determinant<F: Float>(
        &self,
        kernels: impl Kernels,
        factors: &Rc<Factors>,
        value: F,
    ) -> Real<E, F> {
        attach(
            Determinant(Solve::new(kernels, factors)),
            [self],
            Dense::scalar(value.widen()),
        )
        .at(0, 0)
    }

    /// The lower Cholesky factor of a [mirrored](Dense::mirrored) matrix, whose value is known.
    pub fn cholesky(&self, kernels: impl Kernels, value: Floats) -> Self {
        attach(
            Cholesky(Solve::new(kernels, &Factors::lower(value.clone()))),
            [self],
            value,
        )
    }

    /// The lower triangle, with half of the diagonal.
    fn half(&self) -> Self {
        Self::from_fn(self.shape(), |row, column| match row.cmp(&column) {
            std::cmp::Ordering::Less => Real::constant(0.0),
            std::cmp::Ordering::Equal => self.at::<f64>(row, column) * 0.5,
            std::cmp::Ordering::Greater => self.at(row, column),
        })
    }
}

#[derive(Clone)]
struct Solve<K> {
    kernels: K,
    factors: Rc<Factors>,
    /// Whether the first input is the transpose of what was factored.
    transposed: bool,
}

impl<K: Kernels> Solve<K> {
    fn new(kernels: K, factors: &Rc<Factors>) -> Self {
        Solve {
            kernels,
            factors: factors.clone(),
            transposed: false,
        }
    }

    fn transposed(&self) -> Self {
        Solve {
            transposed: !self.transposed,
            ..self.clone()
        }
    }

    fn run<E: Engine>(&self, matrix: &Dense<E>, right: &Dense<E>) -> Dense<E> {
        attach(
            self.clone(),
            [matrix, right],
            self.factors
                .solve(self.kernels, self.transposed, right.floats()),
        )
    }
}

impl<K: Kernels> Operation<2> for Solve<K> {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 2>,
        seed: Dense<E>,
        wanted: [bool; 2],
    ) -> [Option<Dense<E>>; 2] {
        let by_right = self.transposed().run(&at.inputs[0].transposed(), &seed);
        let by_matrix = wanted[0].then(|| {
            by_right
                .negated()
                .times(self.kernels, &at.output.transposed())
        });
        [by_matrix, wanted[1].then_some(by_right)]
    }

    fn pushforward<E: Engine>(
        &self,
        at: &Point<E, 2>,
        [da, db]: [Option<Dense<E>>; 2],
    ) -> Dense<E> {
        let residual = Dense::total([
            da.map(|da| da.times(self.kernels, &at.output.negated())),
            db,
        ]);
        self.run(&at.inputs[0], &residual)
    }
}

#[derive(Clone)]
struct Inverse<K>(K);

impl<K: Kernels> Inverse<K> {
    fn sandwich<E: Engine>(&self, outer: &Dense<E>, inner: &Dense<E>) -> Dense<E> {
        outer.times(self.0, &inner.negated()).times(self.0, outer)
    }
}

impl<K: Kernels> Operation<1> for Inverse<K> {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 1>,
        seed: Dense<E>,
        _: [bool; 1],
    ) -> [Option<Dense<E>>; 1] {
        [Some(self.sandwich(&at.output.transposed(), &seed))]
    }

    fn pushforward<E: Engine>(
        &self,
        at: &Point<E, 1>,
        [tangent]: [Option<Dense<E>>; 1],
    ) -> Dense<E> {
        self.sandwich(&at.output, &Dense::total([tangent, None]))
    }
}

#[derive(Clone)]
struct Determinant<K>(Solve<K>);

impl<K: Kernels> Determinant<K> {
    fn inverse_transpose<E: Engine>(&self, matrix: &Dense<E>) -> Dense<E> {
        assert!(
            !self.0.factors.is_singular(),
            "the determinant of an exactly singular matrix cannot be differentiated through its LU factors"
        );
        self.0
            .run(matrix, &Dense::identity(matrix.layout.rows))
            .transposed()
    }
}

impl<K: Kernels> Operation<1> for Determinant<K> {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 1>,
        seed: Dense<E>,
        _: [bool; 1],
    ) -> [Option<Dense<E>>; 1] {
        let factor = seed.at::<f64>(0, 0).scale(at.output.at(0, 0));
        [Some(
            self.inverse_transpose(&at.inputs[0])
                .map(|partial| factor * partial),
        )]
    }

    fn pushforward<E: Engine>(
        &self,
        at: &Point<E, 1>,
        [tangent]: [Option<Dense<E>>; 1],
    ) -> Dense<E> {
        let relative = Dense::total([tangent, None]).weigh(&self.inverse_transpose(&at.inputs[0]));
        Dense::scalar(relative.scale(at.output.at(0, 0)))
    }
}

/// It holds the solve with its own output.
#[derive(Clone)]
struct Cholesky<K>(Solve<K>);

impl<K: Kernels> Operation<1> for Cholesky<K> {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 1>,
        seed: Dense<E>,
        _: [bool; 1],
    ) -> [Option<Dense<E>>; 1] {
        let (solve, upper) = (self.0.transposed(), at.output.transposed());
        let middle = upper.times(solve.kernels, &seed).half();
        // This is the adjoint's transpose, which is as good for a mirrored input.
        [Some(
            solve.run(&upper, &solve.run(&upper, &middle).transposed()),
        )]
    }

    fn pushforward<E: Engine>(
        &self,
        at: &Point<E, 1>,
        [tangent]: [Option<Dense<E>>; 1],
    ) -> Dense<E> {
        let (solve, lower) = (&self.0, &at.output);
        let middle = solve.run(
            lower,
            &solve
                .run(lower, &Dense::total([tangent, None]))
                .transposed(),
        );
        lower.times(solve.kernels, &middle.half())
    }
}
