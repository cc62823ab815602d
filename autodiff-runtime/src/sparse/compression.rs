//! A sparse matrix from a few of its products, one for each colour.

use super::colouring;
use super::graph::{Order, narrow};
use super::lists::Lists;
use super::pattern::Pattern;
use super::probing::irregular;
use crate::Error;

/// How many colours go through a sweep together.
pub(crate) const WIDTH: usize = 8;

pub(crate) type Lanes = [f64; WIDTH];

/// What a vector is multiplied by.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Product {
    Jacobian,
    Transpose,
    Hessian,
}

/// One evaluation of a function, which can multiply by its derivatives there.
pub(crate) trait Sweeps {
    /// Overwrites `found` with the product of each lane of `seeds`.
    fn multiply(&mut self, by: Product, seeds: &[Lanes], found: &mut [Lanes]) -> Result<(), Error>;
}

/// The colours of one kind of product, and the entries that each of its sweeps gives.
struct Side {
    product: Product,
    colours: Vec<usize>,
    /// For each sweep, the numbers of some entries, and their places among the floats that it finds.
    reads: Lists<(u32, usize)>,
    found: usize,
}

impl Side {
    /// Each read is an entry's number, the line that is seeded for it, and the line that it is found in.
    fn new(
        product: Product,
        colours: Vec<usize>,
        found: usize,
        reads: impl Iterator<Item = (usize, usize, usize)> + Clone,
    ) -> Side {
        let sweeps = colours.iter().max().map_or(0, |it| it / WIDTH + 1);
        let reads = reads.map(|(entry, seeded, line)| {
            let (sweep, lane) = (colours[seeded] / WIDTH, colours[seeded] % WIDTH);
            (sweep, (narrow(entry), line * WIDTH + lane))
        });
        Side {
            product,
            reads: Lists::grouped(sweeps, reads),
            colours,
            found,
        }
    }
}

pub(crate) struct Compression {
    sides: Vec<Side>,
    seeds: Vec<Lanes>,
    found: Vec<Lanes>,
}

impl Compression {
    pub fn new(pattern: &Pattern, order: Order) -> Compression {
        Compression {
            sides: match order {
                Order::Jacobian => columns_and_rows(pattern).into(),
                Order::Hessian => vec![symmetric(pattern)],
            },
            seeds: Vec::new(),
            found: Vec::new(),
        }
    }

    /// Right only if the pattern has every entry that the products depend on.
    pub fn evaluate(&mut self, sweeps: &mut impl Sweeps, values: &mut [f64]) -> Result<(), Error> {
        for side in &self.sides {
            for sweep in (0..side.reads.count()).filter(|&it| !side.reads[it].is_empty()) {
                let seed = |&colour: &usize| {
                    std::array::from_fn(|lane| f64::from(colour == sweep * WIDTH + lane))
                };
                self.seeds.clear();
                self.seeds.extend(side.colours.iter().map(seed));
                self.found.resize(side.found, [0.0; WIDTH]);
                sweeps.multiply(side.product, &self.seeds, &mut self.found)?;
                for &(entry, place) in &side.reads[sweep] {
                    values[entry as usize] = self.found.as_flattened()[place];
                }
            }
        }
        Ok(())
    }
}

fn columns_and_rows(pattern: &Pattern) -> [Side; 2] {
    let (is_reversed, size) = (
        colouring::reversed_rows(pattern),
        [pattern.ncols(), pattern.nrows()],
    );
    [false, true].map(|reverse| {
        let entries = pattern.entries().enumerate();
        let own = entries.filter(|(_, (row, _))| is_reversed[*row] == reverse);
        let reads = own.map(|(entry, (row, column))| match reverse {
            true => (entry, row, column),
            false => (entry, column, row),
        });
        let (product, seeded, found) = match reverse {
            true => (Product::Transpose, size[1], size[0]),
            false => (Product::Jacobian, size[0], size[1]),
        };
        let lines = Lists::grouped(
            seeded,
            reads.clone().map(|(_, line, across)| (line, across)),
        );
        let mut side = Side::new(product, colouring::disjoint(&lines, found), found, reads);
        // A row that is taken forward has entries too, which must stay out of the reverse sweeps.
        for line in (0..seeded).filter(|&line| lines[line].is_empty()) {
            side.colours[line] = usize::MAX;
        }
        side
    })
}

fn symmetric(lower: &Pattern) -> Side {
    let colours = colouring::star(lower);
    let reads = lower
        .entries()
        .enumerate()
        .map(|(entry, (a, b))| match colours[a] < colours[b] {
            true => (entry, a, b),
            false => (entry, b, a),
        });
    Side::new(Product::Hessian, colours.clone(), lower.nrows(), reads)
}

/// A row where the assembled matrix and the sweeps disagree on a product with a fixed, irregular vector.
pub(crate) fn row_in_doubt(
    (pattern, values): (&Pattern, &[f64]),
    order: Order,
    sweeps: &mut impl Sweeps,
) -> Result<Option<usize>, Error> {
    /// Above the rounding of single precision.
    const TOLERANCE: f64 = 1e-5;
    let seeds = Vec::from_iter((0..pattern.ncols()).map(|it| [irregular(it); WIDTH]));
    let mut found = vec![[0.0; WIDTH]; pattern.nrows()];
    let product = match order {
        Order::Jacobian => Product::Jacobian,
        Order::Hessian => Product::Hessian,
    };
    sweeps.multiply(product, &seeds, &mut found)?;
    let mut sizes = vec![0.0; pattern.nrows()];
    for ((row, column), value) in pattern.entries().zip(values) {
        let mirror = (order == Order::Hessian && row != column).then_some((column, row));
        for (row, column) in [(row, column)].into_iter().chain(mirror) {
            found[row][0] -= value * irregular(column);
            sizes[row] += value.abs();
        }
    }
    let finite = sizes.iter().copied().filter(|it| it.is_finite());
    let noise = 1e3 * f64::EPSILON * finite.fold(0.0, f64::max);
    Ok((0..sizes.len()).find(|&row| found[row][0].abs() > TOLERANCE * sizes[row] + noise))
}
